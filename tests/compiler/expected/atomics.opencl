#pragma OPENCL FP_CONTRACT OFF
__kernel void atomics(
    __global uint* restrict b0_value,
    __global uint* b1_largest,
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
    bool v12 = 0ul >= v0_len;
    if (v12) {
      atomic_xchg(&b2_fault_codes[v2_fault_slot], 1u);
      return;
    }
    uint v13 = b0_value[v11_linear_id];
    mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    uint v14 = atomic_max(&b1_largest[0ul], v13);
    mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  }
}
