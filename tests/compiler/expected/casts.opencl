#pragma OPENCL FP_CONTRACT OFF
__kernel void casts(
    float v0_a,
    __global ulong* restrict b0_out,
    ulong v1_extent) {
  uint v2 = get_local_size(0);
  ulong v3 = (ulong)v2;
  ulong v4 = (ulong)get_group_id(1) * get_num_groups(0) + get_group_id(0);
  uint v5 = get_local_id(0);
  ulong v6 = (ulong)v5;
  ulong v7 = v4 * v3;
  ulong v8 = v7 + v6;
  bool v9 = v8 < v1_extent;
  if (v9) {
    ulong v10_linear_id = (ulong)v8;
    bool v11 = v0_a >= 0.0f;
    bool v12 = v0_a < 256.0f;
    bool v13 = v11 & v12;
    float v14 = v13 ? v0_a : 0.0f;
    bool v15 = v0_a < 0.0f;
    bool v16 = v0_a >= 256.0f;
    uint v17 = as_uint(v0_a);
    ulong v18 = (ulong)v17;
    uchar v19 = (uchar)v14;
    uchar v20 = v15 ? ((uchar)(0u)) : v19;
    uchar v21 = v16 ? ((uchar)(255u)) : v20;
    ulong v22 = (ulong)v21;
    ulong v23 = v22 + v18;
    b0_out[v10_linear_id] = v23;
  }
}
