#pragma OPENCL FP_CONTRACT OFF
__kernel void printing(
    __global uint* restrict b0_value,
    ulong v0_extent,
    __global ulong* b1_log,
    __global uint* b2_fault_codes,
    uint v1_fault_slot) {
  uint v2 = get_local_size(0);
  ulong v3 = (ulong)v2;
  ulong v4 = (ulong)get_group_id(1) * get_num_groups(0) + get_group_id(0);
  uint v5 = get_local_id(0);
  ulong v6 = (ulong)v5;
  ulong v7 = v4 * v3;
  ulong v8 = v7 + v6;
  bool v9 = v8 < v0_extent;
  if (v9) {
    ulong v10_linear_id = (ulong)v8;
    ulong v11 = (ulong)v1_fault_slot;
    ulong v12 = v11 << 32ul;
    uint v13 = b0_value[v10_linear_id];
    ulong v14 = (ulong)v13;
    uint v15 = atomic_add(&((__global uint*)b1_log)[0ul], 0u);
    ulong v16 = (ulong)v15;
    bool v17 = v16 < 524288ul;
    if (v17) {
      uint v18 = atomic_add(&((__global uint*)b1_log)[0ul], 2u);
      ulong v19 = (ulong)v18;
      ulong v20 = v19 + 1ul;
      bool v21 = v20 < 524288ul;
      if (v21) {
        b1_log[v20] = v12;
      }
      ulong v22 = v19 + 2ul;
      bool v23 = v22 < 524288ul;
      if (v23) {
        b1_log[v22] = v14;
      }
    }
  }
}
