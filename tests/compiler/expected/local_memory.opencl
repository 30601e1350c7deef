#pragma OPENCL FP_CONTRACT OFF
__kernel void local_memory(
    ulong v0_shared,
    ulong v1_len,
    __global uint* restrict b0_out,
    ulong v2_extent,
    ulong v3_group_extent,
    ulong v4_local_bytes,
    __global uint* b1_fault_codes,
    uint v5_fault_slot,
    __local ulong* local_memory) {
  uint m0 = 0;
  uint m1_skipping = 0;
  ulong m2_flag = 0;
  ulong m3_linear_id = 0;
  uint v6 = get_local_id(0);
  bool v7 = v6 == 0u;
  if (v7) {
    ((__local uint*)local_memory)[0ul] = 0u;
    ((__local uint*)local_memory)[1ul] = 0u;
  }
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  m1_skipping = 0u;
  ulong v8 = v0_shared & 18446744073709551600ul;
  ulong v9 = v8 / 4ul;
  ulong v10 = v1_len * 4ul;
  ulong v11 = v10 + v0_shared;
  ulong v12 = v11 + 7ul;
  ulong v13 = v0_shared / 8ul;
  uint v14 = (uint)v13;
  ulong v15 = v12 / 8ul;
  uint v16 = (uint)v15;
  uint v17 = get_local_id(0);
  uint v18 = get_local_size(0);
  m0 = v14;
  {
    for (;;) {
      uint v19 = m0;
      bool v20 = v19 >= v16;
      if (v20) {
        goto exit0;
      }
      uint v21 = v19 + v18;
      uint v22 = v19 + v17;
      bool v23 = v22 < v16;
      m0 = v21;
      if (v23) {
        ulong v24 = (ulong)v22;
        local_memory[v24] = 0ul;
      }
    }
  } exit0:;
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  {
    ulong v25 = (ulong)get_group_id(1) * get_num_groups(0) + get_group_id(0);
    ulong v26 = v2_extent / v3_group_extent;
    bool v27 = v25 >= v26;
    if (v27) {
      m1_skipping = 2u;
      goto exit1;
    }
    ulong v28 = (ulong)v17;
    ulong v29 = v25 * v3_group_extent;
    ulong v30_linear_id = v29 + v28;
    m3_linear_id = v30_linear_id;
    bool v31 = v28 >= v1_len;
    ulong v32 = v28 + v9;
    if (v31) {
      atomic_xchg(&b1_fault_codes[v5_fault_slot], 1u);
      m1_skipping = 1u;
      goto exit1;
    }
    uint v33 = b0_out[v30_linear_id];
    ((__local uint*)local_memory)[v32] = v33;
  } exit1:;
  ulong v34_linear_id = m3_linear_id;
  uint v35 = m1_skipping;
  bool v36 = v35 == 1u;
  ulong v37 = m2_flag;
  if (v36) {
    ((__local uint*)local_memory)[v37] = 1u;
  }
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  uint v38 = ((__local uint*)local_memory)[v37];
  bool v39 = v38 != 0u;
  if (v39) {
    return;
  }
  ulong v40 = v37 ^ 1ul;
  m2_flag = v40;
  uint v41 = m1_skipping;
  bool v42 = v41 == 2u;
  if (v42) {
    m1_skipping = 0u;
    return;
  }
  {
    bool v43 = 0ul >= v1_len;
    if (v43) {
      atomic_xchg(&b1_fault_codes[v5_fault_slot], 2u);
      m1_skipping = 1u;
      goto exit2;
    }
    uint v44 = ((__local uint*)local_memory)[v9];
    b0_out[v34_linear_id] = v44;
  } exit2:;
  uint v45 = m1_skipping;
  bool v46 = v45 == 1u;
  if (v46) {
    m1_skipping = 0u;
    return;
  }
}
