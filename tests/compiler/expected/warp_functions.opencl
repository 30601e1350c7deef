#pragma OPENCL FP_CONTRACT OFF
__kernel __attribute__((reqd_work_group_size(64, 1, 1))) void warp_functions(
    __global uchar* restrict b0_bytes,
    __global uint* restrict b1_count,
    ulong v0_extent,
    ulong v1_group_extent,
    ulong v2_local_bytes,
    __global uint* b2_fault_codes,
    uint v3_fault_slot) {
  uchar m0[4];
  ulong m1 = 0;
  ulong m2 = 0;
  uint m3 = 0;
  ulong v4 = (ulong)get_group_id(1) * get_num_groups(0) + get_group_id(0);
  uint v5 = get_local_id(0);
  ulong v6 = v0_extent / v1_group_extent;
  bool v7 = v4 >= v6;
  if (v7) {
    return;
  }
  ulong v8 = (ulong)v5;
  ulong v9 = v4 * v1_group_extent;
  ulong v10_linear_id = v9 + v8;
  ulong v11 = v10_linear_id * 4ul;
  ulong v12 = 1ul + v11;
  ulong v13 = 2ul + v11;
  ulong v14 = 3ul + v11;
  uchar v15 = b0_bytes[v11];
  uchar v16 = b0_bytes[v12];
  uchar v17 = b0_bytes[v13];
  uchar v18 = b0_bytes[v14];
  m0[0ul] = v15;
  m0[1ul] = v16;
  m0[2ul] = v17;
  m0[3ul] = v18;
  uchar v19 = m0[0ul];
  uchar v20 = m0[1ul];
  uchar v21 = m0[2ul];
  uchar v22 = m0[3ul];
  b0_bytes[v11] = v19;
  ulong v23 = 1ul + v11;
  b0_bytes[v23] = v20;
  ulong v24 = 2ul + v11;
  b0_bytes[v24] = v21;
  ulong v25 = 3ul + v11;
  b0_bytes[v25] = v22;
  uint v26 = b1_count[v10_linear_id];
  bool v27 = v26 > 0u;
  ulong v28 = (ulong)v27;
  ulong v29 = v28 << 0ul;
  m2 = v29;
  ulong v30 = m2;
  m1 = v30;
  ulong v31 = m1;
  uint v32 = (uint)v31;
  m3 = v32;
  uint v33 = m3;
  b1_count[v10_linear_id] = v33;
}
