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
  bool m4 = 0;
  uint m5 = 0;
  uint m6 = 0;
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
    m4 = v14;
    m0_resume_at = 0u;
    m1_key = 0u;
  } exit0:;
  bool v15 = m4;
  {
    uint v16 = m2_skipping;
    bool v17 = v16 == 2u;
    if (v17) {
      m2_skipping = 0u;
      return;
    }
    {
      for (;;) {
        uint v18 = m2_skipping;
        bool v19 = v18 == 0u;
        bool v20 = !v19;
        {
          if (v20) {
            goto exit1;
          }
          m1_key = 0u;
          {
            uint v21 = m0_resume_at;
            bool v22 = v21 == 0u;
            uint v23 = v21 - 1u;
            bool v24 = v23 < 1u;
            bool v25 = v23 < 1u;
            bool v26 = v22 ? v15 : v24;
            bool v27 = v22 | v25;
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
          m5 = v32;
          uint v33 = get_local_id(0);
          bool v34 = v33 == 0u;
          if (v34) {
            ((__local uint*)local_memory)[2ul] = v32;
          }
        } exit1:;
        uint v35 = m5;
        uint v36 = m2_skipping;
        bool v37 = v36 == 1u;
        ulong v38 = m3_flag;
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
        m3_flag = v41;
        uint v42 = m2_skipping;
        bool v43 = v42 == 3u;
        if (v43) {
          goto exit3;
        }
        {
          uint v44 = ((__local uint*)local_memory)[2ul];
          m6 = v44;
          bool v45 = v35 != v44;
          if (v45) {
            atomic_xchg(&b1_fault_codes[v3_fault_slot], 1u);
            m2_skipping = 1u;
            goto exit4;
          }
        } exit4:;
        uint v46 = m6;
        uint v47 = m2_skipping;
        bool v48 = v47 == 1u;
        ulong v49 = m3_flag;
        if (v48) {
          ((__local uint*)local_memory)[v49] = 1u;
        }
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        uint v50 = ((__local uint*)local_memory)[v49];
        bool v51 = v50 != 0u;
        if (v51) {
          return;
        }
        ulong v52 = v49 ^ 1ul;
        m3_flag = v52;
        {
          bool v53 = v46 == 0u;
          if (v53) {
            m2_skipping = 3u;
            goto exit5;
          }
        } exit5:;
      }
    } exit3:;
  } exit6:;
  uint v54 = m2_skipping;
  bool v55 = v54 == 3u;
  if (v55) {
    m2_skipping = 0u;
  }
}
