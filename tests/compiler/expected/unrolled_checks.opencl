#pragma OPENCL FP_CONTRACT OFF
__kernel void unrolled_checks(
    __global float* restrict b0_signal,
    ulong v0_len,
    __global float* restrict b1_out,
    ulong v1_extent,
    __global uint* b2_fault_codes,
    uint v2_fault_slot) {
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
    ulong v13 = v11_linear_id + 1ul;
    bool v14 = v13 >= v0_len;
    bool v15 = v12 | v14;
    if (v15) {
      atomic_xchg(&b2_fault_codes[v2_fault_slot], 1u);
      return;
    }
    float v16 = b0_signal[v11_linear_id];
    float v17 = 0.0f + v16;
    float v18 = b0_signal[v13];
    float v19 = v17 + v18;
    b1_out[v11_linear_id] = v19;
  }
}
