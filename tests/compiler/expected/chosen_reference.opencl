#pragma OPENCL FP_CONTRACT OFF
__kernel void chosen_reference(
    uint v0_side,
    __global ulong* restrict b0_left,
    __global ulong* restrict b1_right,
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
    bool v11 = v0_side == 0u;
    if (v11) {
      b0_left[v10_linear_id] = 1ul;
    } else {
      b1_right[v10_linear_id] = 1ul;
    }
  }
}
