#pragma OPENCL FP_CONTRACT OFF
__kernel void two_dimensions(
    __global ulong* restrict b0_out,
    ulong v0_extent,
    ulong v1_extent) {
  ulong v2 = v0_extent * v1_extent;
  uint v3 = get_local_size(0);
  ulong v4 = (ulong)v3;
  ulong v5 = (ulong)get_group_id(1) * get_num_groups(0) + get_group_id(0);
  uint v6 = get_local_id(0);
  ulong v7 = (ulong)v6;
  ulong v8 = v5 * v4;
  ulong v9 = v8 + v7;
  bool v10 = v9 < v2;
  if (v10) {
    ulong v11_linear_id = (ulong)v9;
    ulong v12_row = v11_linear_id / v1_extent;
    ulong v13_column = v11_linear_id % v1_extent;
    ulong v14 = v12_row ^ v13_column;
    b0_out[v11_linear_id] = v14;
  }
}
