#pragma OPENCL FP_CONTRACT OFF
__kernel void share(
    uint v0_total,
    __global uint* restrict b0_parts,
    ulong v1_extent,
    __global uint* b1_fault_codes,
    uint v2_fault_slot) {
  uint v3 = get_local_size(0);
  ulong v4 = (ulong)v3;
  ulong v5 = (ulong)get_group_id(1) * get_num_groups(0) + get_group_id(0);
  uint v6 = get_local_id(0);
  ulong v7 = (ulong)v6;
  ulong v8 = v5 * v4;
  ulong v9 = v8 + v7;
  bool v10 = v9 < v1_extent;
  if (v10) {
    ulong v11_linear_id = (ulong)v9;
    uint v12 = b0_parts[v11_linear_id];
    bool v13 = v12 < 9u;
    uint v14 = v13 ? v12 : 9u;
    bool v15 = v14 == 0u;
    if (v15) {
      atomic_xchg(&b1_fault_codes[v2_fault_slot], 1u);
      return;
    }
    uint v16 = v0_total / v14;
    b0_parts[v11_linear_id] = v16;
  }
}
