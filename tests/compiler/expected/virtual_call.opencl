#pragma OPENCL FP_CONTRACT OFF
__kernel void virtual_call(
    __global uchar* restrict b0_shapes,
    ulong v0_len,
    __global float* restrict b1_out,
    ulong v1_extent,
    __global uint* b2_fault_codes,
    uint v2_fault_slot) {
  float m0[2];
  uint v3 = get_local_size(0);
  ulong v4 = (ulong)v3;
  ulong v5 = (ulong)get_group_id(1) * get_num_groups(0) + get_group_id(0);
  uint v6 = get_local_id(0);
  ulong v7 = (ulong)v6;
  ulong v8 = v5 * v4;
  ulong v9 = v8 + v7;
  bool v10 = v9 < v1_extent;
  if (v10) {
    ulong v11_linear_id = (ulong)v9;
    bool v12 = v11_linear_id >= v0_len;
    ulong v13 = v11_linear_id * 2ul;
    ulong v14 = v13 + 1ul;
    if (v12) {
      atomic_xchg(&b2_fault_codes[v2_fault_slot], 1u);
      return;
    }
    ulong v15 = ((__global ulong*)b0_shapes)[v14];
    ulong v16 = v15 / 8ul;
    ulong v17 = v16 * 2ul;
    vstore2(*(__global float2*)&((__global float*)b0_shapes)[v17], 0, m0);
    float v18 = m0[0ul];
    float v19 = m0[1ul];
    ulong v20 = v17 + 1ul;
    float v21 = v18 * v19;
    b1_out[v11_linear_id] = v21;
  }
}
