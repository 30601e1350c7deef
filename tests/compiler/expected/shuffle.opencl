#pragma OPENCL FP_CONTRACT OFF
__kernel void shuffle(
    __global uint* restrict b0_values,
    ulong v0_len,
    __global uint* restrict b1_out,
    ulong v1_extent,
    ulong v2_group_extent,
    ulong v3_local_bytes,
    __global uint* b2_fault_codes,
    uint v4_fault_slot) {
  ulong v5 = (ulong)get_group_id(1) * get_num_groups(0) + get_group_id(0);
  uint v6 = get_local_id(0);
  ulong v7 = v1_extent / v2_group_extent;
  bool v8 = v5 >= v7;
  if (v8) {
    return;
  }
  ulong v9 = (ulong)v6;
  ulong v10 = v5 * v2_group_extent;
  ulong v11_linear_id = v10 + v9;
  bool v12 = v11_linear_id >= v0_len;
  if (v12) {
    atomic_xchg(&b2_fault_codes[v4_fault_slot], 1u);
    return;
  }
  uint v13 = b0_values[v11_linear_id];
  b1_out[v11_linear_id] = v13;
}
