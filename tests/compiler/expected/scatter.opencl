#pragma OPENCL FP_CONTRACT OFF
__kernel void scatter(
    __global uint* restrict b0_index,
    __global uint* b1_out,
    ulong v0_len,
    ulong v1_extent,
    __global uint* b2_fault_codes,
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
    uint v12 = b0_index[v11_linear_id];
    ulong v13 = (ulong)v12;
    bool v14 = v13 >= v0_len;
    if (v14) {
      atomic_xchg(&b2_fault_codes[v2_fault_slot], 1u);
      return;
    }
    b1_out[v13] = 1u;
  }
}
