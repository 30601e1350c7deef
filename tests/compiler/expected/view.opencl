#pragma OPENCL FP_CONTRACT OFF
__kernel void view(
    float v0_a,
    __global float* restrict b0_x,
    ulong v1_skipped,
    ulong v2_pitch,
    __global float* restrict b1_y,
    ulong v3_skipped,
    ulong v4_pitch,
    ulong v5_extent,
    ulong v6_extent) {
  ulong v7 = v1_skipped / 4ul;
  ulong v8 = v3_skipped / 4ul;
  ulong v9 = v5_extent * v6_extent;
  uint v10 = get_local_size(0);
  ulong v11 = (ulong)v10;
  ulong v12 = (ulong)get_group_id(1) * get_num_groups(0) + get_group_id(0);
  uint v13 = get_local_id(0);
  ulong v14 = (ulong)v13;
  ulong v15 = v12 * v11;
  ulong v16 = v15 + v14;
  bool v17 = v16 < v9;
  if (v17) {
    ulong v18_linear_id = (ulong)v16;
    ulong v19 = v18_linear_id / v6_extent;
    ulong v20 = v18_linear_id % v6_extent;
    ulong v21 = v19 * v2_pitch;
    ulong v22 = v21 + v20;
    ulong v23 = v22 + v7;
    ulong v24 = v19 * v4_pitch;
    ulong v25 = v24 + v20;
    ulong v26 = v25 + v8;
    float v27 = b0_x[v23];
    float v28 = v0_a * v27;
    float v29 = b1_y[v26];
    float v30 = v29 + v28;
    b1_y[v26] = v30;
  }
}
