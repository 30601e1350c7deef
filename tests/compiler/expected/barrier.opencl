#pragma OPENCL FP_CONTRACT OFF
__kernel __attribute__((reqd_work_group_size(64, 1, 1))) void barrier(
    __global uint* restrict b0_out,
    ulong v0_extent,
    ulong v1_group_extent,
    ulong v2_local_bytes,
    __local ulong* local_memory) {
  ulong v3 = v0_extent / 64ul;
  ulong v4 = (ulong)get_group_id(1) * get_num_groups(0) + get_group_id(0);
  uint v5 = get_local_id(0);
  bool v6 = v4 >= v3;
  if (v6) {
    return;
  }
  ulong v7 = (ulong)v5;
  ulong v8 = v4 * 64ul;
  ulong v9_linear_id = v8 + v7;
  uint v10_before = b0_out[v9_linear_id];
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  uint v11 = v10_before + 1u;
  b0_out[v9_linear_id] = v11;
}
