#pragma OPENCL FP_CONTRACT OFF
__kernel void struct_parameter(
    ulong v0_shift,
    __global uchar* restrict b0_point,
    ulong v1_extent) {
  uint v2 = (uint)v0_shift;
  ulong v3 = v0_shift >> 32ul;
  uint v4 = (uint)v3;
  float v5 = as_float(v2);
  float v6 = as_float(v4);
  uint v7 = get_local_size(0);
  ulong v8 = (ulong)v7;
  ulong v9 = (ulong)get_group_id(1) * get_num_groups(0) + get_group_id(0);
  uint v10 = get_local_id(0);
  ulong v11 = (ulong)v10;
  ulong v12 = v9 * v8;
  ulong v13 = v12 + v11;
  bool v14 = v13 < v1_extent;
  if (v14) {
    ulong v15_linear_id = (ulong)v13;
    ulong v16 = v15_linear_id * 2ul;
    ulong v17 = v15_linear_id * 2ul;
    ulong v18 = v17 + 1ul;
    ulong v19 = v15_linear_id * 2ul;
    float v20 = ((__global float*)b0_point)[v16];
    float v21 = ((__global float*)b0_point)[v18];
    float v22 = v20 + v5;
    float v23 = v21 + v6;
    ((__global float*)b0_point)[v19] = v22;
    ulong v24 = v15_linear_id * 2ul;
    ulong v25 = v24 + 1ul;
    ((__global float*)b0_point)[v25] = v23;
  }
}
