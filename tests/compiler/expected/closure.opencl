#pragma OPENCL FP_CONTRACT OFF
__kernel void closure(
    ulong v0_a,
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
    ulong v11 = 2ul * v0_a;
    ulong v12_amount = b0_out[v10_linear_id];
    ulong v13 = v12_amount * v0_a;
    ulong v14 = v11 + v13;
    b0_out[v10_linear_id] = v14;
  }
}
