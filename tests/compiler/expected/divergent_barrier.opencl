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
  bool v14 = m4;
  {
    uint v15 = m2_skipping;
    bool v16 = v15 == 2u;
    if (v16) {
      m2_skipping = 0u;
      return;
    }
    {
      for (;;) {
        uint v17 = m2_skipping;
        bool v18 = v17 == 0u;
        bool v19 = !v18;
        {
          if (v19) {
            goto exit1;
          }
          m1_key = 0u;
          {
            uint v20 = m0_resume_at;
            bool v21 = v20 == 0u;
            uint v22 = v20 - 1u;
            bool v23 = v22 < 1u;
            bool v24 = v22 < 1u;
            bool v25 = v21 ? v14 : v23;
            bool v26 = v21 | v24;
            if (v26) {
              if (v25) {
                uint v27 = m0_resume_at;
                bool v28 = v27 == 0u;
                if (v28) {
                  m0_resume_at = 1u;
                  m1_key = 2u;
                  goto exit2;
                }
                uint v29 = m0_resume_at;
                bool v30 = v29 == 1u;
                if (v30) {
                  m0_resume_at = 0u;
                }
              }
            }
          } exit2:;
          uint v31 = m1_key;
          m5 = v31;
          uint v32 = get_local_id(0);
          bool v33 = v32 == 0u;
          if (v33) {
            ((__local uint*)local_memory)[2ul] = v31;
          }
        } exit1:;
        uint v31 = m5;
        uint v34 = m2_skipping;
        bool v35 = v34 == 1u;
        ulong v36 = m3_flag;
        if (v35) {
          ((__local uint*)local_memory)[v36] = 1u;
        }
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        uint v37 = ((__local uint*)local_memory)[v36];
        bool v38 = v37 != 0u;
        if (v38) {
          return;
        }
        ulong v39 = v36 ^ 1ul;
        m3_flag = v39;
        uint v40 = m2_skipping;
        bool v41 = v40 == 11u;
        if (v41) {
          goto exit3;
        }
        {
          uint v42 = ((__local uint*)local_memory)[2ul];
          m6 = v42;
          bool v43 = v31 != v42;
          if (v43) {
            bool v44 = v42 == 0u;
            uint v45 = v44 ? v31 : v42;
            bool v46 = v45 == 2u;
            if (v46) {
              atomic_xchg(&b1_fault_codes[v3_fault_slot], 1u);
            }
            m2_skipping = 1u;
            goto exit4;
          }
        } exit4:;
        uint v42 = m6;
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
          bool v53 = v42 == 0u;
          if (v53) {
            m2_skipping = 11u;
            goto exit5;
          }
        } exit5:;
      }
    } exit3:;
  } exit6:;
  uint v54 = m2_skipping;
  bool v55 = v54 == 11u;
  if (v55) {
    m2_skipping = 0u;
  }
}
