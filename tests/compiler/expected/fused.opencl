#pragma OPENCL EXTENSION cl_khr_fp64 : enable
__kernel void fused(
    double v0_a,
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
    double v11 = b0_out[v10_linear_id];
    double v12 = v11 * v0_a;
    double v13 = v12 + 1.0;
    b0_out[v10_linear_id] = v13;
  }
}
