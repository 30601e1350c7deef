#pragma OPENCL FP_CONTRACT OFF
__kernel void assertion(
    __global ulong* restrict b0_value,
    ulong v0_extent,
    __global uint* b1_fault_codes,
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
    ulong v11 = b0_value[v10_linear_id];
    bool v12 = v11 == 0ul;
    if (v12) {
      atomic_xchg(&b1_fault_codes[v1_fault_slot], 1u);
      return;
    }
  }
}
