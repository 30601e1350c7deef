#pragma OPENCL FP_CONTRACT OFF
__kernel void private_array(
    ulong v0_index,
    __global ulong* restrict b0_out,
    ulong v1_extent,
    __global uint* b1_fault_codes,
    uint v2_fault_slot) {
  ulong m0_values[3];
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
    bool v12 = v0_index >= 3ul;
    if (v12) {
      atomic_xchg(&b1_fault_codes[v2_fault_slot], 1u);
      return;
    }
    ulong v13 = b0_out[v11_linear_id];
    m0_values[0ul] = 1ul;
    m0_values[1ul] = v13;
    m0_values[2ul] = 3ul;
    m0_values[v0_index] = 0ul;
    ulong v14 = m0_values[1ul];
    b0_out[v11_linear_id] = v14;
  }
}
