#pragma OPENCL FP_CONTRACT OFF
__kernel void device_question(
    __global ulong* restrict b0_out,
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
    b0_out[v9_linear_id] = 1ul;
  }
}
