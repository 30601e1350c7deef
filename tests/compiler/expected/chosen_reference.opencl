#pragma OPENCL FP_CONTRACT OFF
__kernel void chosen_reference(
    uint v0_side,
    __global ulong* restrict b0_left,
    __global ulong* restrict b1_right,
    ulong v1_extent) {
  uint m0 = 0;
  ulong m1 = 0;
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
      m0 = 0u;
      m1 = v10_linear_id;
    } else {
      m0 = 1u;
      m1 = v10_linear_id;
    }
    ulong v12 = m1;
    uint v13 = m0;
    {
      bool v14 = v13 == 0u;
      if (v14) {
        b0_left[v12] = 1ul;
        goto exit0;
      }
      b1_right[v12] = 1ul;
    } exit0:;
  }
}
