extern "C" __global__ void __launch_bounds__(64) warp_functions(
    unsigned char* __restrict__ b0_bytes,
    unsigned* __restrict__ b1_count,
    unsigned long long v0_extent,
    unsigned long long v1_group_extent,
    unsigned long long v2_local_bytes,
    unsigned* b2_fault_codes,
    unsigned v3_fault_slot) {
  unsigned m0 = 0;
  unsigned m1 = 0;
  unsigned m2_skipping = 0;
  unsigned long long m3_linear_id = 0;
  unsigned long long m4 = 0;
  unsigned long long m5 = 0;
  unsigned long long m6 = 0;
  unsigned long long m7 = 0;
  unsigned m8 = 0;
  unsigned m9 = 0;
  unsigned m10 = 0;
  unsigned m11 = 0;
  unsigned m12 = 0;
  unsigned m13 = 0;
  unsigned m14 = 0;
  bool m15 = 0;
  unsigned m16 = 0;
  m2_skipping = 0u;
  {
    unsigned long long v4 = v0_extent / 64ull;
    unsigned long long v5 = (unsigned long long)blockIdx.y * gridDim.x + blockIdx.x;
    unsigned v6 = threadIdx.x;
    bool v7 = v5 >= v4;
    if (v7) {
      m2_skipping = 2u;
      goto exit0;
    }
    unsigned long long v8 = (unsigned long long)v6;
    unsigned long long v9 = v5 * 64ull;
    unsigned long long v10_linear_id = v9 + v8;
    m3_linear_id = v10_linear_id;
    unsigned long long v11 = v10_linear_id * 4ull;
    m4 = v11;
    unsigned long long v12 = 1ull + v11;
    m5 = v12;
    unsigned long long v13 = 2ull + v11;
    m6 = v13;
    unsigned long long v14 = 3ull + v11;
    m7 = v14;
    unsigned v15 = min((int)(blockDim.x - threadIdx.x / warpSize * warpSize), (int)warpSize);
    m8 = v15;
    unsigned long long v16 = (unsigned long long)v15;
    bool v17 = v16 < 1ull;
    int v18 = (int)v15;
    int v19 = v17 ? v18 : 1;
    unsigned long long v20 = (unsigned long long)v19;
    unsigned v21 = (unsigned)v20;
    unsigned v22 = threadIdx.x % warpSize;
    m9 = v22;
    unsigned v23 = v22 + v21;
    bool v24 = v23 < v15;
    unsigned v25 = v24 ? v23 : v22;
    m10 = v25;
    unsigned char v26 = b0_bytes[v11];
    unsigned char v27 = b0_bytes[v12];
    unsigned char v28 = b0_bytes[v13];
    unsigned char v29 = b0_bytes[v14];
    unsigned v30 = (unsigned)v26;
    unsigned v31 = (unsigned)v27;
    unsigned v32 = v31 << 8u;
    unsigned v33 = v30 | v32;
    unsigned v34 = (unsigned)v28;
    unsigned v35 = v34 << 16u;
    unsigned v36 = v33 | v35;
    unsigned v37 = (unsigned)v29;
    unsigned v38 = v37 << 24u;
    unsigned v39 = v36 | v38;
    m11 = v39;
  } exit0:;
  unsigned long long v40_linear_id = m3_linear_id;
  unsigned long long v41 = m4;
  unsigned long long v42 = m5;
  unsigned long long v43 = m6;
  unsigned long long v44 = m7;
  unsigned v45 = m11;
  unsigned v46 = m8;
  unsigned v47 = m9;
  unsigned v48 = m10;
  unsigned v49 = m2_skipping;
  bool v50 = v49 == 2u;
  if (v50) {
    m2_skipping = 0u;
    return;
  }
  unsigned v51 = __shfl(v45, v48);
  unsigned char v52 = (unsigned char)v51;
  unsigned v53 = v51 >> 8u;
  unsigned char v54 = (unsigned char)v53;
  unsigned v55 = v51 >> 16u;
  unsigned char v56 = (unsigned char)v55;
  unsigned v57 = v51 >> 24u;
  unsigned char v58 = (unsigned char)v57;
  b0_bytes[v41] = v52;
  b0_bytes[v42] = v54;
  b0_bytes[v43] = v56;
  b0_bytes[v44] = v58;
  bool v59 = (__builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront"), __builtin_amdgcn_wave_barrier(), __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront"), false);
  unsigned v60 = b1_count[v40_linear_id];
  bool v61 = v60 > 0u;
  unsigned long long v62 = __ballot(v61);
  {
    unsigned v63 = (unsigned)v62;
    unsigned v64 = warpSize;
    m12 = v64;
    bool v65 = v64 == 0u;
    if (v65) {
      b2_fault_codes[v3_fault_slot] = 1u;
      m2_skipping = 1u;
      goto exit1;
    }
    m0 = v63;
    m1 = 1u;
  } exit1:;
  unsigned v66 = m12;
  {
    unsigned v67 = m2_skipping;
    bool v68 = v67 == 1u;
    bool v69 = __any(v68);
    if (v69) {
      return;
    }
    {
      for (;;) {
        unsigned v70 = m2_skipping;
        bool v71 = v70 == 0u;
        bool v72 = !v71;
        {
          if (v72) {
            goto exit2;
          }
          unsigned v73 = m1;
          m13 = v73;
          bool v74 = v73 >= v66;
          if (v74) {
            m2_skipping = 3u;
            goto exit2;
          }
          unsigned v75 = m0;
          m14 = v75;
          unsigned v76 = v47 + v73;
          bool v77 = v76 < v46;
          m15 = v77;
          unsigned v78 = v77 ? v76 : v47;
          m16 = v78;
        } exit2:;
        unsigned v79 = m13;
        unsigned v80 = m14;
        bool v81 = m15;
        unsigned v82 = m16;
        unsigned v83 = m2_skipping;
        bool v84 = v83 == 3u;
        if (v84) {
          goto exit3;
        }
        unsigned v85 = __shfl(v80, v82);
        bool v86 = v85 < v80;
        unsigned v87 = v86 ? v80 : v85;
        unsigned v88 = v81 ? v87 : v80;
        unsigned v89 = v79 * 2u;
        m0 = v88;
        m1 = v89;
      }
    } exit3:;
  } exit4:;
  unsigned v90 = m2_skipping;
  bool v91 = v90 == 3u;
  if (v91) {
    m2_skipping = 0u;
  }
  unsigned v92 = m0;
  unsigned v93 = __shfl(v92, 0u);
  b1_count[v40_linear_id] = v93;
}
