extern __shared__ __attribute__((aligned(16))) unsigned long long local_memory[];
extern "C" __global__ void divergent_barrier(
    unsigned* __restrict__ b0_value,
    unsigned long long v0_extent,
    unsigned long long v1_group_extent,
    unsigned long long v2_local_bytes,
    unsigned* b1_fault_codes,
    unsigned v3_fault_slot) {
  unsigned m0_resume_at = 0;
  unsigned m1_key = 0;
  unsigned m2_skipping = 0;
  unsigned long long m3_flag = 0;
  unsigned m4 = 0;
  bool m5 = 0;
  unsigned m6 = 0;
  unsigned m7 = 0;
  unsigned v4 = threadIdx.x;
  bool v5 = v4 == 0u;
  if (v5) {
    ((unsigned*)local_memory)[0ull] = 0u;
    ((unsigned*)local_memory)[1ull] = 0u;
  }
  __syncthreads();
  m2_skipping = 0u;
  {
    unsigned long long v6 = (unsigned long long)blockIdx.y * gridDim.x + blockIdx.x;
    unsigned v7 = threadIdx.x;
    m4 = v7;
    unsigned long long v8 = v0_extent / v1_group_extent;
    bool v9 = v6 >= v8;
    if (v9) {
      m2_skipping = 2u;
      goto exit0;
    }
    unsigned long long v10 = (unsigned long long)v7;
    unsigned long long v11 = v6 * v1_group_extent;
    unsigned long long v12_linear_id = v11 + v10;
    unsigned v13 = b0_value[v12_linear_id];
    bool v14 = v13 > 0u;
    m5 = v14;
    m0_resume_at = 0u;
    m1_key = 0u;
  } exit0:;
  unsigned v15 = m4;
  bool v16 = m5;
  {
    unsigned v17 = m2_skipping;
    bool v18 = v17 == 2u;
    if (v18) {
      m2_skipping = 0u;
      return;
    }
    {
      for (;;) {
        unsigned v19 = m2_skipping;
        bool v20 = v19 == 0u;
        bool v21 = !v20;
        {
          if (v21) {
            goto exit1;
          }
          m1_key = 0u;
          {
            unsigned v22 = m0_resume_at;
            bool v23 = v22 == 0u;
            unsigned v24 = v22 - 1u;
            bool v25 = v24 < 1u;
            bool v26 = v23 ? v16 : v25;
            bool v27 = v23 | v25;
            if (v27) {
              if (v26) {
                unsigned v28 = m0_resume_at;
                bool v29 = v28 == 0u;
                if (v29) {
                  m0_resume_at = 1u;
                  m1_key = 4u;
                  goto exit2;
                }
                unsigned v30 = m0_resume_at;
                bool v31 = v30 == 1u;
                if (v31) {
                  m0_resume_at = 0u;
                }
              }
            }
          } exit2:;
          unsigned v32 = m1_key;
          m6 = v32;
          bool v33 = v15 == 0u;
          if (v33) {
            ((unsigned*)local_memory)[2ull] = v32;
          }
        } exit1:;
        unsigned v34 = m6;
        unsigned v35 = m2_skipping;
        bool v36 = v35 == 1u;
        unsigned long long v37 = m3_flag;
        if (v36) {
          ((unsigned*)local_memory)[v37] = 1u;
        }
        __syncthreads();
        unsigned v38 = ((unsigned*)local_memory)[v37];
        bool v39 = v38 != 0u;
        if (v39) {
          return;
        }
        unsigned long long v40 = v37 ^ 1ull;
        m3_flag = v40;
        unsigned v41 = m2_skipping;
        bool v42 = v41 == 3u;
        if (v42) {
          goto exit3;
        }
        {
          unsigned v43 = ((unsigned*)local_memory)[2ull];
          m7 = v43;
          bool v44 = v34 != v43;
          if (v44) {
            b1_fault_codes[v3_fault_slot] = 1u;
            m2_skipping = 1u;
            goto exit4;
          }
        } exit4:;
        unsigned v45 = m7;
        unsigned v46 = m2_skipping;
        bool v47 = v46 == 1u;
        unsigned long long v48 = m3_flag;
        if (v47) {
          ((unsigned*)local_memory)[v48] = 1u;
        }
        __syncthreads();
        unsigned v49 = ((unsigned*)local_memory)[v48];
        bool v50 = v49 != 0u;
        if (v50) {
          return;
        }
        unsigned long long v51 = v48 ^ 1ull;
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
  unsigned v53 = m2_skipping;
  bool v54 = v53 == 3u;
  if (v54) {
    m2_skipping = 0u;
  }
}
