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
  bool m4 = 0;
  unsigned m5 = 0;
  unsigned m6 = 0;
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
    m4 = v14;
    m0_resume_at = 0u;
    m1_key = 0u;
  } exit0:;
  bool v15 = m4;
  {
    unsigned v16 = m2_skipping;
    bool v17 = v16 == 2u;
    if (v17) {
      m2_skipping = 0u;
      return;
    }
    {
      for (;;) {
        unsigned v18 = m2_skipping;
        bool v19 = v18 == 0u;
        bool v20 = !v19;
        {
          if (v20) {
            goto exit1;
          }
          m1_key = 0u;
          {
            unsigned v21 = m0_resume_at;
            bool v22 = v21 == 0u;
            unsigned v23 = v21 - 1u;
            bool v24 = v23 < 1u;
            bool v25 = v23 < 1u;
            bool v26 = v22 ? v15 : v24;
            bool v27 = v22 | v25;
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
          m5 = v32;
          unsigned v33 = threadIdx.x;
          bool v34 = v33 == 0u;
          if (v34) {
            ((unsigned*)local_memory)[2ull] = v32;
          }
        } exit1:;
        unsigned v35 = m5;
        unsigned v36 = m2_skipping;
        bool v37 = v36 == 1u;
        unsigned long long v38 = m3_flag;
        if (v37) {
          ((unsigned*)local_memory)[v38] = 1u;
        }
        __syncthreads();
        unsigned v39 = ((unsigned*)local_memory)[v38];
        bool v40 = v39 != 0u;
        if (v40) {
          return;
        }
        unsigned long long v41 = v38 ^ 1ull;
        m3_flag = v41;
        unsigned v42 = m2_skipping;
        bool v43 = v42 == 3u;
        if (v43) {
          goto exit3;
        }
        {
          unsigned v44 = ((unsigned*)local_memory)[2ull];
          m6 = v44;
          bool v45 = v35 != v44;
          if (v45) {
            b1_fault_codes[v3_fault_slot] = 1u;
            m2_skipping = 1u;
            goto exit4;
          }
        } exit4:;
        unsigned v46 = m6;
        unsigned v47 = m2_skipping;
        bool v48 = v47 == 1u;
        unsigned long long v49 = m3_flag;
        if (v48) {
          ((unsigned*)local_memory)[v49] = 1u;
        }
        __syncthreads();
        unsigned v50 = ((unsigned*)local_memory)[v49];
        bool v51 = v50 != 0u;
        if (v51) {
          return;
        }
        unsigned long long v52 = v49 ^ 1ull;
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
  unsigned v54 = m2_skipping;
  bool v55 = v54 == 3u;
  if (v55) {
    m2_skipping = 0u;
  }
}
