#pragma OPENCL FP_CONTRACT OFF
__kernel void row(
    __global uint* restrict b0_out,
    ulong v0_len,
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
    ulong v12 = v11_linear_id * v0_len;
    bool v13 = 0ul >= v0_len;
    bool v14 = 1ul >= v0_len;
    ulong v15 = 1ul + v12;
    bool v16 = v13 | v14;
    if (v16) {
      atomic_xchg(&b1_fault_codes[v2_fault_slot], 1u);
      return;
    }
    uint v17 = b0_out[v12];
    b0_out[v15] = v17;
  }
}
