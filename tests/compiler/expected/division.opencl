#pragma OPENCL FP_CONTRACT OFF
__kernel void division(
    long v0_divisor,
    __global long* restrict b0_out,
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
    bool v12 = v0_divisor == 0l;
    bool v13 = v0_divisor == (-1l);
    if (v12) {
      atomic_xchg(&b1_fault_codes[v2_fault_slot], 1u);
      return;
    }
    long v14 = b0_out[v11_linear_id];
    bool v15 = v14 == (-9223372036854775807l - 1);
    bool v16 = v15 & v13;
    if (v16) {
      atomic_xchg(&b1_fault_codes[v2_fault_slot], 2u);
      return;
    }
    long v17 = v14 / v0_divisor;
    b0_out[v11_linear_id] = v17;
  }
}
