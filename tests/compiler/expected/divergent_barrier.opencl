#pragma OPENCL FP_CONTRACT OFF
__kernel void divergent_barrier(
    __global uint* restrict b0_value,
    ulong v0_extent,
    ulong v1_group_extent,
    ulong v2_local_bytes,
    __global uint* b1_fault_codes,
    uint v3_fault_slot,
    __local ulong* local_memory) {
  uint m0_resume_at = 0;
  uint m1_key = 0;
  uint m2_skipping = 0;
  ulong m3_flag = 0;
  uint m4 = 0;
  bool m5 = 0;
  uint m6 = 0;
  uint m7 = 0;
  uint v4 = get_local_id(0);
  bool v5 = v4 == 0u;
  if (v5) {
    ((__local uint*)local_memory)[0ul] = 0u;
    ((__local uint*)local_memory)[1ul] = 0u;
  }
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  m2_skipping = 0u;
  {
    ulong v6 = (ulong)get_group_id(1) * get_num_groups(0) + get_group_id(0);
    uint v7 = get_local_id(0);
    m4 = v7;
    ulong v8 = v0_extent / v1_group_extent;
    bool v9 = v6 >= v8;
    if (v9) {
      m2_skipping = 2u;
      goto exit0;
    }
    ulong v10 = (ulong)v7;
    ulong v11 = v6 * v1_group_extent;
    ulong v12_linear_id = v11 + v10;
    uint v13 = b0_value[v12_linear_id];
    bool v14 = v13 > 0u;
    m5 = v14;
    m0_resume_at = 0u;
    m1_key = 0u;
  } exit0:;
  uint v15 = m4;
  bool v16 = m5;
  {
    uint v17 = m2_skipping;
    bool v18 = v17 == 2u;
    if (v18) {
      m2_skipping = 0u;
      return;
    }
    {
      for (;;) {
        uint v19 = m2_skipping;
        bool v20 = v19 == 0u;
        bool v21 = !v20;
        {
          if (v21) {
            goto exit1;
          }
          m1_key = 0u;
          {
            uint v22 = m0_resume_at;
            bool v23 = v22 == 0u;
            uint v24 = v22 - 1u;
            bool v25 = v24 < 1u;
            bool v26 = v23 ? v16 : v25;
            bool v27 = v23 | v25;
            if (v27) {
              if (v26) {
                uint v28 = m0_resume_at;
                bool v29 = v28 == 0u;
                if (v29) {
                  m0_resume_at = 1u;
                  m1_key = 4u;
                  goto exit2;
                }
                uint v30 = m0_resume_at;
                bool v31 = v30 == 1u;
                if (v31) {
                  m0_resume_at = 0u;
                }
              }
            }
          } exit2:;
          uint v32 = m1_key;
          m6 = v32;
          bool v33 = v15 == 0u;
          if (v33) {
            ((__local uint*)local_memory)[2ul] = v32;
          }
        } exit1:;
        uint v34 = m6;
        uint v35 = m2_skipping;
        bool v36 = v35 == 1u;
        ulong v37 = m3_flag;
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
        m3_flag = v40;
        uint v41 = m2_skipping;
        bool v42 = v41 == 3u;
        if (v42) {
          goto exit3;
        }
        {
          uint v43 = ((__local uint*)local_memory)[2ul];
          m7 = v43;
          bool v44 = v34 != v43;
          if (v44) {
            atomic_xchg(&b1_fault_codes[v3_fault_slot], 1u);
            m2_skipping = 1u;
            goto exit4;
          }
        } exit4:;
        uint v45 = m7;
        uint v46 = m2_skipping;
        bool v47 = v46 == 1u;
        ulong v48 = m3_flag;
        if (v47) {
          ((__local uint*)local_memory)[v48] = 1u;
        }
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        uint v49 = ((__local uint*)local_memory)[v48];
        bool v50 = v49 != 0u;
        if (v50) {
          return;
        }
        ulong v51 = v48 ^ 1ul;
        m3_flag = v51;
        {
          bool v52 = v45 == 0u;
          if (v52) {
            m2_skipping = 3u;
            goto exit5;
          }
        } exit5:;
      }
    } exit3:;
  } exit6:;
  uint v53 = m2_skipping;
  bool v54 = v53 == 3u;
  if (v54) {
    m2_skipping = 0u;
  }
}
