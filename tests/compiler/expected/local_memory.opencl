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
  ulong m0 = 0;
  uint m1_skipping = 0;
  ulong m2_flag = 0;
  ulong m3 = 0;
  ulong m4 = 0;
  uint m5 = 0;
  ulong m6_linear_id = 0;
  uint v6 = get_local_id(0);
  bool v7 = v6 == 0u;
  if (v7) {
    ((__local uint*)local_memory)[0ul] = 0u;
    ((__local uint*)local_memory)[1ul] = 0u;
  }
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  m1_skipping = 0u;
  {
    ulong v8 = v0_shared & 18446744073709551600ul;
    ulong v9 = v8 / 4ul;
    m3 = v9;
    ulong v10 = (ulong)get_group_id(1) * get_num_groups(0) + get_group_id(0);
    m4 = v10;
    uint v11 = get_local_id(0);
    m5 = v11;
    ulong v12 = v2_extent / v3_group_extent;
    bool v13 = v10 >= v12;
    if (v13) {
      m1_skipping = 2u;
      goto exit0;
    }
    ulong v14 = v0_shared / 8ul;
    ulong v15 = v4_local_bytes / 8ul;
    uint v16 = get_local_id(0);
    ulong v17 = (ulong)v16;
    ulong v18 = v14 + v17;
    m0 = v18;
    {
      for (;;) {
        ulong v19 = m0;
        bool v20 = v19 < v15;
        if (v20) {
          ulong v21 = m0;
          uint v22 = get_local_size(0);
          ulong v23 = (ulong)v22;
          ulong v24 = m0;
          ulong v25 = v24 + v23;
          local_memory[v21] = 0ul;
          m0 = v25;
        } else {
          goto exit1;
        }
      }
    } exit1:;
  } exit0:;
  ulong v9 = m3;
  ulong v10 = m4;
  uint v11 = m5;
  uint v26 = m1_skipping;
  bool v27 = v26 == 2u;
  if (v27) {
    m1_skipping = 0u;
    return;
  }
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  {
    ulong v28 = (ulong)v11;
    ulong v29 = v10 * v3_group_extent;
    ulong v30_linear_id = v29 + v28;
    m6_linear_id = v30_linear_id;
    ulong v31 = (ulong)v11;
    bool v32 = v31 >= v1_len;
    ulong v33 = v31 + v9;
    if (v32) {
      atomic_xchg(&b1_fault_codes[v5_fault_slot], 1u);
      m1_skipping = 1u;
      goto exit2;
    }
    uint v34 = b0_out[v30_linear_id];
    ((__local uint*)local_memory)[v33] = v34;
  } exit2:;
  ulong v30_linear_id = m6_linear_id;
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
  {
    bool v41 = 0ul >= v1_len;
    if (v41) {
      atomic_xchg(&b1_fault_codes[v5_fault_slot], 2u);
      m1_skipping = 1u;
      goto exit3;
    }
    uint v42 = ((__local uint*)local_memory)[v9];
    b0_out[v30_linear_id] = v42;
  } exit3:;
  uint v43 = m1_skipping;
  bool v44 = v43 == 1u;
  if (v44) {
    m1_skipping = 0u;
    return;
  }
}
