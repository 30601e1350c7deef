#pragma OPENCL FP_CONTRACT OFF
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
__kernel void halves(
    ushort v0_a,
    __global double* restrict b0_out,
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
    uint v11 = (uint)v0_a;
    uint v12 = v11 & 32768u;
    uint v13 = v12 << 16u;
    uint v14 = v11 & 32767u;
    float v15 = (float)v14;
    float v16 = v15 * 5.9604645e-8f;
    bool v17 = v14 >= 31744u;
    uint v18 = v17 ? 1879048192u : 939524096u;
    bool v19 = v14 < 1024u;
    uint v20 = v14 << 13u;
    uint v21 = v20 + v18;
    uint v22 = as_uint(v16);
    uint v23 = v19 ? v22 : v21;
    uint v24 = v13 | v23;
    float v25 = as_float(v24);
    double v26 = (double)v25;
    b0_out[v10_linear_id] = v26;
  }
}
