extern "C" __global__ void __launch_bounds__(64) warp_functions(
    unsigned char* __restrict__ b0_bytes,
    unsigned* __restrict__ b1_count,
    unsigned long long v0_extent,
    unsigned long long v1_group_extent,
    unsigned long long v2_local_bytes,
    unsigned* b2_fault_codes,
    unsigned v3_fault_slot) {
  unsigned long long m0 = 0;
  alignas(16) unsigned char m1[4];
  unsigned long long m2 = 0;
  unsigned m3 = 0;
  unsigned m4 = 0;
  unsigned m5 = 0;
  unsigned m6 = 0;
  unsigned m7 = 0;
  unsigned m8_skipping = 0;
  unsigned long long m9_linear_id = 0;
  unsigned long long m10 = 0;
  unsigned m11 = 0;
  unsigned m12 = 0;
  unsigned m13 = 0;
  unsigned m14 = 0;
  bool m15 = 0;
  m8_skipping = 0u;
  {
    unsigned long long v4 = (unsigned long long)blockIdx.y * gridDim.x + blockIdx.x;
    unsigned v5 = threadIdx.x;
    unsigned long long v6 = v0_extent / v1_group_extent;
    bool v7 = v4 >= v6;
    if (v7) {
      m8_skipping = 2u;
      goto exit0;
    }
    unsigned long long v8 = (unsigned long long)v5;
    unsigned long long v9 = v4 * v1_group_extent;
    unsigned long long v10_linear_id = v9 + v8;
    m9_linear_id = v10_linear_id;
    unsigned long long v11 = v10_linear_id * 4ull;
    m10 = v11;
    unsigned long long v12 = 1ull + v11;
    unsigned long long v13 = 2ull + v11;
    unsigned long long v14 = 3ull + v11;
    unsigned v15 = min((int)(blockDim.x - threadIdx.x / warpSize * warpSize), (int)warpSize);
    unsigned long long v16 = (unsigned long long)v15;
    unsigned v17 = threadIdx.x % warpSize;
    unsigned v18 = min((int)(blockDim.x - threadIdx.x / warpSize * warpSize), (int)warpSize);
    unsigned char v19 = b0_bytes[v11];
    unsigned char v20 = b0_bytes[v12];
    unsigned char v21 = b0_bytes[v13];
    unsigned char v22 = b0_bytes[v14];
    unsigned v23 = (unsigned)v19;
    unsigned v24 = (unsigned)v20;
    unsigned v25 = v24 << 8u;
    unsigned v26 = v23 | v25;
    unsigned v27 = (unsigned)v21;
    unsigned v28 = v27 << 16u;
    unsigned v29 = v26 | v28;
    unsigned v30 = (unsigned)v22;
    unsigned v31 = v30 << 24u;
    unsigned v32 = v29 | v31;
    m11 = v32;
    m0 = v16;
    unsigned long long v33 = m0;
    bool v34 = v33 < 1ull;
    unsigned long long v35 = v34 ? v33 : 1ull;
    unsigned v36 = (unsigned)v35;
    unsigned v37 = v17 + v36;
    bool v38 = v37 < v18;
    unsigned v39 = v38 ? v37 : v17;
    m12 = v39;
  } exit0:;
  unsigned long long v40_linear_id = m9_linear_id;
  unsigned long long v41 = m10;
  unsigned v42 = m11;
  unsigned v43 = m12;
  unsigned v44 = m8_skipping;
  bool v45 = v44 == 2u;
  if (v45) {
    m8_skipping = 0u;
    return;
  }
  unsigned v46 = __shfl(v42, v43);
  {
    unsigned char v47 = (unsigned char)v46;
    unsigned v48 = v46 >> 8u;
    unsigned char v49 = (unsigned char)v48;
    unsigned v50 = v46 >> 16u;
    unsigned char v51 = (unsigned char)v50;
    unsigned v52 = v46 >> 24u;
    unsigned char v53 = (unsigned char)v52;
    m1[0ull] = v47;
    m1[1ull] = v49;
    m1[2ull] = v51;
    m1[3ull] = v53;
    unsigned char v54 = m1[0ull];
    unsigned char v55 = m1[1ull];
    unsigned char v56 = m1[2ull];
    unsigned char v57 = m1[3ull];
    b0_bytes[v41] = v54;
    unsigned long long v58 = 1ull + v41;
    b0_bytes[v58] = v55;
    unsigned long long v59 = 2ull + v41;
    b0_bytes[v59] = v56;
    unsigned long long v60 = 3ull + v41;
    b0_bytes[v60] = v57;
    unsigned v61 = warpSize;
    bool v62 = v61 == 0u;
    unsigned v63 = threadIdx.x % warpSize;
    m13 = v63;
    unsigned v64 = min((int)(blockDim.x - threadIdx.x / warpSize * warpSize), (int)warpSize);
    m14 = v64;
    if (v62) {
      b2_fault_codes[v3_fault_slot] = 1u;
      m8_skipping = 1u;
      goto exit1;
    }
  } exit1:;
  unsigned v65 = m13;
  unsigned v66 = m14;
  unsigned v67 = m8_skipping;
  bool v68 = v67 == 1u;
  bool v69 = __any(v68);
  if (v69) {
    return;
  }
  bool v70 = (__builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront"), __builtin_amdgcn_wave_barrier(), __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront"), false);
  unsigned v71 = b1_count[v40_linear_id];
  bool v72 = v71 > 0u;
  unsigned long long v73 = __ballot(v72);
  m2 = v73;
  unsigned long long v74 = m2;
  unsigned v75 = (unsigned)v74;
  m5 = v75;
  m6 = 1u;
  {
    {
      for (;;) {
        unsigned v76 = m8_skipping;
        bool v77 = v76 == 0u;
        bool v78 = !v77;
        {
          if (v78) {
            goto exit2;
          }
          unsigned v79 = m6;
          unsigned v80 = warpSize;
          bool v81 = v79 < v80;
          m15 = v81;
        } exit2:;
        bool v82 = m15;
        unsigned v83 = m8_skipping;
        bool v84 = v83 == 3u;
        if (v84) {
          goto exit3;
        }
        if (v82) {
          unsigned v85 = m5;
          unsigned v86 = m6;
          unsigned v87 = threadIdx.x % warpSize;
          unsigned v88 = min((int)(blockDim.x - threadIdx.x / warpSize * warpSize), (int)warpSize);
          m7 = v86;
          unsigned v89 = m7;
          unsigned v90 = v87 + v89;
          bool v91 = v90 < v88;
          unsigned v92 = v91 ? v90 : v87;
          unsigned v93 = __shfl(v85, v92);
          unsigned v94 = m6;
          unsigned v95 = v65 + v94;
          bool v96 = v95 < v66;
          unsigned v97 = m5;
          bool v98 = v93 < v97;
          unsigned v99 = v98 ? v97 : v93;
          unsigned v100 = m5;
          unsigned v101 = v96 ? v99 : v100;
          unsigned v102 = m6;
          unsigned v103 = v102 * 2u;
          m5 = v101;
          m6 = v103;
        } else {
          {
            m8_skipping = 3u;
            goto exit4;
          } exit4:;
        }
      }
    } exit3:;
  } exit5:;
  unsigned v104 = m8_skipping;
  bool v105 = v104 == 3u;
  if (v105) {
    m8_skipping = 0u;
  }
  unsigned v106 = m5;
  unsigned v107 = __shfl(v106, 0u);
  m4 = v107;
  unsigned v108 = m4;
  m3 = v108;
  unsigned v109 = m3;
  b1_count[v40_linear_id] = v109;
}
