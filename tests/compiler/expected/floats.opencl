#pragma OPENCL FP_CONTRACT OFF
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
__kernel void floats(
    __global double* restrict b0_out,
    ulong v0_extent) {
  uint v1 = get_local_size(0);
  ulong v2 = (ulong)v1;
  ulong v3 = (ulong)get_group_id(1) * get_num_groups(0) + get_group_id(0);
  uint v4 = get_local_id(0);
  ulong v5 = (ulong)v4;
  ulong v6 = v3 * v2;
  ulong v7 = v6 + v5;
  bool v8 = v7 < v0_extent;
  if (v8) {
    ulong v9_linear_id = (ulong)v7;
    double v10 = b0_out[v9_linear_id];
    double v11 = sqrt(v10);
    double v12 = b0_out[v9_linear_id];
    double v13 = sin(v12);
    double v14 = fma(v11, 0.5, v13);
    double v15 = fmod(v14, as_double(0x7ff0000000000000ul));
    b0_out[v9_linear_id] = v15;
  }
}
