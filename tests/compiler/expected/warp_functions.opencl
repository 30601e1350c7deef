#pragma OPENCL FP_CONTRACT OFF
__kernel __attribute__((reqd_work_group_size(64, 1, 1))) void warp_functions(
    __global uchar* restrict b0_bytes,
    __global uint* restrict b1_count,
    ulong v0_extent,
    ulong v1_group_extent,
    ulong v2_local_bytes,
    __global uint* b2_fault_codes,
    uint v3_fault_slot) {
  ulong v4 = v0_extent / 64ul;
  ulong v5 = (ulong)get_group_id(1) * get_num_groups(0) + get_group_id(0);
  uint v6 = get_local_id(0);
  bool v7 = v5 >= v4;
  if (v7) {
    return;
  }
  ulong v8 = (ulong)v6;
  ulong v9 = v5 * 64ul;
  ulong v10_linear_id = v9 + v8;
  ulong v11 = v10_linear_id * 4ul;
  ulong v12 = 1ul + v11;
  ulong v13 = 2ul + v11;
  ulong v14 = 3ul + v11;
  uchar v15 = b0_bytes[v11];
  uchar v16 = b0_bytes[v12];
  uchar v17 = b0_bytes[v13];
  uchar v18 = b0_bytes[v14];
  b0_bytes[v11] = v15;
  b0_bytes[v12] = v16;
  b0_bytes[v13] = v17;
  b0_bytes[v14] = v18;
  uint v19 = b1_count[v10_linear_id];
  bool v20 = v19 > 0u;
  uint v21 = (uint)v20;
  b1_count[v10_linear_id] = v21;
}
