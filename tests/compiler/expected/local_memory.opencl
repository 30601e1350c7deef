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
  ulong v26 = m3;
  ulong v27 = m4;
  uint v28 = m5;
  uint v29 = m1_skipping;
  bool v30 = v29 == 2u;
  if (v30) {
    m1_skipping = 0u;
    return;
  }
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  {
    ulong v31 = (ulong)v28;
    ulong v32 = v27 * v3_group_extent;
    ulong v33_linear_id = v32 + v31;
    m6_linear_id = v33_linear_id;
    ulong v34 = (ulong)v28;
    bool v35 = v34 >= v1_len;
    ulong v36 = v34 + v26;
    if (v35) {
      atomic_xchg(&b1_fault_codes[v5_fault_slot], 1u);
      m1_skipping = 1u;
      goto exit2;
    }
    uint v37 = b0_out[v33_linear_id];
    ((__local uint*)local_memory)[v36] = v37;
  } exit2:;
  ulong v38_linear_id = m6_linear_id;
  uint v39 = m1_skipping;
  bool v40 = v39 == 1u;
  ulong v41 = m2_flag;
  if (v40) {
    ((__local uint*)local_memory)[v41] = 1u;
  }
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  uint v42 = ((__local uint*)local_memory)[v41];
  bool v43 = v42 != 0u;
  if (v43) {
    return;
  }
  ulong v44 = v41 ^ 1ul;
  m2_flag = v44;
  {
    bool v45 = 0ul >= v1_len;
    if (v45) {
      atomic_xchg(&b1_fault_codes[v5_fault_slot], 2u);
      m1_skipping = 1u;
      goto exit3;
    }
    uint v46 = ((__local uint*)local_memory)[v26];
    b0_out[v38_linear_id] = v46;
  } exit3:;
  uint v47 = m1_skipping;
  bool v48 = v47 == 1u;
  if (v48) {
    m1_skipping = 0u;
    return;
  }
}
