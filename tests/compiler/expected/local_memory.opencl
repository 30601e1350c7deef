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
  ulong m3 = 0;
  ulong m4_linear_id = 0;
  uint v6 = get_local_id(0);
  bool v7 = v6 == 0u;
  if (v7) {
    ((__local uint*)local_memory)[0ul] = 0u;
    ((__local uint*)local_memory)[1ul] = 0u;
  }
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  m1_skipping = 0u;
  ulong v8 = v1_len * 4ul;
  ulong v9 = v8 + v0_shared;
  ulong v10 = v9 + 7ul;
  ulong v11 = v0_shared / 8ul;
  uint v12 = (uint)v11;
  ulong v13 = v10 / 8ul;
  uint v14 = (uint)v13;
  uint v15 = get_local_id(0);
  uint v16 = get_local_size(0);
  m0 = v12;
  {
    for (;;) {
      uint v17 = m0;
      bool v18 = v17 >= v14;
      if (v18) {
        goto exit0;
      }
      uint v19 = v17 + v16;
      uint v20 = v17 + v15;
      bool v21 = v20 < v14;
      m0 = v19;
      if (v21) {
        ulong v22 = (ulong)v20;
        local_memory[v22] = 0ul;
      }
    }
  } exit0:;
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  {
    ulong v23 = v0_shared & 18446744073709551600ul;
    ulong v24 = v23 / 4ul;
    m3 = v24;
    ulong v25 = (ulong)get_group_id(1) * get_num_groups(0) + get_group_id(0);
    ulong v26 = v2_extent / v3_group_extent;
    bool v27 = v25 >= v26;
    if (v27) {
      m1_skipping = 2u;
      goto exit1;
    }
    ulong v28 = (ulong)v15;
    ulong v29 = v25 * v3_group_extent;
    ulong v30_linear_id = v29 + v28;
    m4_linear_id = v30_linear_id;
    bool v31 = v28 >= v1_len;
    ulong v32 = v28 + v24;
    if (v31) {
      atomic_xchg(&b1_fault_codes[v5_fault_slot], 1u);
      m1_skipping = 1u;
      goto exit1;
    }
    uint v33 = b0_out[v30_linear_id];
    ((__local uint*)local_memory)[v32] = v33;
  } exit1:;
  ulong v34 = m3;
  ulong v35_linear_id = m4_linear_id;
  uint v36 = m1_skipping;
  bool v37 = v36 == 1u;
  ulong v38 = m2_flag;
  if (v37) {
    ((__local uint*)local_memory)[v38] = 1u;
  }
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  uint v39 = ((__local uint*)local_memory)[v38];
  bool v40 = v39 != 0u;
  if (v40) {
    return;
  }
  ulong v41 = v38 ^ 1ul;
  m2_flag = v41;
  uint v42 = m1_skipping;
  bool v43 = v42 == 2u;
  if (v43) {
    m1_skipping = 0u;
    return;
  }
  {
    bool v44 = 0ul >= v1_len;
    if (v44) {
      atomic_xchg(&b1_fault_codes[v5_fault_slot], 2u);
      m1_skipping = 1u;
      goto exit2;
    }
    uint v45 = ((__local uint*)local_memory)[v34];
    b0_out[v35_linear_id] = v45;
  } exit2:;
  uint v46 = m1_skipping;
  bool v47 = v46 == 1u;
  if (v47) {
    m1_skipping = 0u;
    return;
  }
}
