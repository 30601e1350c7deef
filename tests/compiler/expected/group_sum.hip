extern __shared__ __attribute__((aligned(16))) unsigned long long local_memory[];
extern "C" __global__ void __launch_bounds__(256) group_sum(
    float* __restrict__ b0_value,
    unsigned long long v0_extent,
    unsigned long long v1_group_extent,
    unsigned long long v2_local_bytes,
    unsigned* b1_fault_codes,
    unsigned v3_fault_slot) {
  float m0 = 0;
  unsigned m1 = 0;
  unsigned m2_next_half = 0;
  float m3 = 0;
  unsigned m4 = 0;
  unsigned m5_skipping = 0;
  unsigned long long m6_linear_id = 0;
  unsigned m7 = 0;
  unsigned m8 = 0;
  unsigned m9 = 0;
  unsigned m10 = 0;
  unsigned m11 = 0;
  float m12 = 0;
  unsigned m13 = 0;
  unsigned m14 = 0;
  unsigned m15_skipping = 0;
  unsigned long long m16_flag = 0;
  unsigned long long m17_linear_id = 0;
  unsigned m18 = 0;
  unsigned m19 = 0;
  unsigned v4 = threadIdx.x;
  bool v5 = v4 == 0u;
  if (v5) {
    ((unsigned*)local_memory)[0ull] = 0u;
    ((unsigned*)local_memory)[1ull] = 0u;
  }
  __syncthreads();
  m15_skipping = 0u;
  {
    m5_skipping = 0u;
    {
      unsigned long long v6 = v0_extent / 256ull;
      unsigned long long v7 = (unsigned long long)blockIdx.y * gridDim.x + blockIdx.x;
      unsigned v8 = threadIdx.x;
      bool v9 = v7 >= v6;
      if (v9) {
        m5_skipping = 2u;
        goto exit0;
      }
      unsigned long long v10 = (unsigned long long)v8;
      unsigned long long v11 = v7 * 256ull;
      unsigned long long v12_linear_id = v11 + v10;
      m6_linear_id = v12_linear_id;
      unsigned v13 = warpSize;
      m7 = v13;
      bool v14 = v13 == 0u;
      if (v14) {
        b1_fault_codes[v3_fault_slot] = 1u;
        m5_skipping = 1u;
        goto exit0;
      }
      float v15 = b0_value[v12_linear_id];
      unsigned v16 = v8 / v13;
      m8 = v16;
      unsigned v17 = v16 * v13;
      unsigned v18 = 256u - v17;
      unsigned v19 = v8 % v13;
      m9 = v19;
      unsigned v20 = 256u % v13;
      bool v21 = v20 == 0u;
      bool v22 = v13 < v18;
      unsigned v23 = v22 ? v13 : v18;
      unsigned v24 = v21 ? v13 : v23;
      m10 = v24;
      m0 = v15;
      m1 = 1u;
    } exit0:;
    unsigned long long v25_linear_id = m6_linear_id;
    m17_linear_id = v25_linear_id;
    unsigned v26 = m7;
    m18 = v26;
    unsigned v27 = m8;
    unsigned v28 = m9;
    unsigned v29 = m10;
    {
      unsigned v30 = m5_skipping;
      bool v31 = v30 == 1u;
      bool v32 = __any(v31);
      if (v32) {
        m15_skipping = 1u;
        goto exit1;
      }
      unsigned v33 = m5_skipping;
      bool v34 = v33 == 2u;
      if (v34) {
        m5_skipping = 0u;
        m15_skipping = 2u;
        goto exit1;
      }
      {
        for (;;) {
          unsigned v35 = m5_skipping;
          bool v36 = v35 == 0u;
          bool v37 = !v36;
          {
            if (v37) {
              goto exit2;
            }
            unsigned v38 = m1;
            m11 = v38;
            bool v39 = v38 >= v26;
            if (v39) {
              m5_skipping = 3u;
              goto exit2;
            }
            float v40 = m0;
            m12 = v40;
            unsigned v41 = __float_as_uint(v40);
            m13 = v41;
            unsigned v42 = threadIdx.x % warpSize;
            unsigned v43 = min((int)(blockDim.x - threadIdx.x / warpSize * warpSize), (int)warpSize);
            unsigned v44 = v42 + v38;
            bool v45 = v44 < v43;
            unsigned v46 = v45 ? v44 : v42;
            m14 = v46;
          } exit2:;
          unsigned v47 = m11;
          float v48 = m12;
          unsigned v49 = m13;
          unsigned v50 = m14;
          unsigned v51 = m5_skipping;
          bool v52 = v51 == 3u;
          if (v52) {
            goto exit3;
          }
          unsigned v53 = __shfl(v49, v50);
          float v54 = __uint_as_float(v53);
          unsigned v55 = v28 + v47;
          bool v56 = v55 < v29;
          float v57 = v48 + v54;
          float v58 = v56 ? v57 : v48;
          unsigned v59 = v47 * 2u;
          m0 = v58;
          m1 = v59;
        }
      } exit3:;
    } exit4:;
    unsigned v60 = m5_skipping;
    bool v61 = v60 == 3u;
    if (v61) {
      m5_skipping = 0u;
    }
    float v62 = m0;
    bool v63 = v28 == 0u;
    unsigned v64 = m2_next_half;
    m19 = v64;
    unsigned v65 = v64 ^ 256u;
    m2_next_half = v65;
    if (v63) {
      unsigned v66 = __float_as_uint(v62);
      unsigned v67 = v64 + v27;
      unsigned long long v68 = (unsigned long long)v67;
      unsigned long long v69 = v68 + 4ull;
      ((unsigned*)local_memory)[v69] = v66;
    }
  } exit1:;
  unsigned long long v70_linear_id = m17_linear_id;
  unsigned v71 = m18;
  unsigned v72 = m19;
  unsigned v73 = m15_skipping;
  bool v74 = v73 == 1u;
  unsigned long long v75 = m16_flag;
  if (v74) {
    ((unsigned*)local_memory)[v75] = 1u;
  }
  __syncthreads();
  unsigned v76 = ((unsigned*)local_memory)[v75];
  bool v77 = v76 != 0u;
  if (v77) {
    return;
  }
  unsigned long long v78 = v75 ^ 1ull;
  m16_flag = v78;
  unsigned v79 = m15_skipping;
  bool v80 = v79 == 2u;
  if (v80) {
    m15_skipping = 0u;
    return;
  }
  unsigned v81 = 256u + v71;
  unsigned v82 = v81 - 1u;
  unsigned long long v83 = (unsigned long long)v72;
  unsigned long long v84 = v83 + 4ull;
  unsigned v85 = v82 / v71;
  unsigned v86 = ((unsigned*)local_memory)[v84];
  float v87 = __uint_as_float(v86);
  m3 = v87;
  m4 = 0u;
  {
    #pragma unroll 4
    for (;;) {
      unsigned v88 = m4;
      unsigned v89 = v88 + 4u;
      bool v90 = v89 > v85;
      if (v90) {
        goto exit5;
      }
      unsigned long long v91 = (unsigned long long)v88;
      unsigned long long v92 = v83 + v91;
      unsigned long long v93 = v92 + 4ull;
      unsigned v94 = v88 + 1u;
      unsigned long long v95 = (unsigned long long)v94;
      unsigned long long v96 = v83 + v95;
      unsigned long long v97 = v96 + 4ull;
      unsigned v98 = v88 + 2u;
      unsigned long long v99 = (unsigned long long)v98;
      unsigned long long v100 = v83 + v99;
      unsigned long long v101 = v100 + 4ull;
      unsigned v102 = v98 + 1u;
      unsigned long long v103 = (unsigned long long)v102;
      unsigned long long v104 = v83 + v103;
      unsigned long long v105 = v104 + 4ull;
      bool v106 = v88 == 0u;
      float v107 = m3;
      unsigned v108 = ((unsigned*)local_memory)[v93];
      float v109 = __uint_as_float(v108);
      unsigned v110 = ((unsigned*)local_memory)[v97];
      float v111 = __uint_as_float(v110);
      float v112 = v109 + v111;
      unsigned v113 = ((unsigned*)local_memory)[v101];
      float v114 = __uint_as_float(v113);
      unsigned v115 = ((unsigned*)local_memory)[v105];
      float v116 = __uint_as_float(v115);
      float v117 = v114 + v116;
      float v118 = v112 + v117;
      float v119 = v107 + v118;
      float v120 = v106 ? v118 : v119;
      m3 = v120;
      m4 = v89;
    }
  } exit5:;
  unsigned v121 = m4;
  bool v122 = 1u < v121;
  unsigned v123 = v122 ? v121 : 1u;
  unsigned v124 = v123 + 2u;
  bool v125 = v124 <= v85;
  m4 = v123;
  if (v125) {
    float v126 = m3;
    unsigned long long v127 = (unsigned long long)v123;
    unsigned long long v128 = v83 + v127;
    unsigned long long v129 = v128 + 4ull;
    unsigned v130 = v123 + 1u;
    unsigned long long v131 = (unsigned long long)v130;
    unsigned long long v132 = v83 + v131;
    unsigned long long v133 = v132 + 4ull;
    unsigned v134 = ((unsigned*)local_memory)[v129];
    float v135 = __uint_as_float(v134);
    unsigned v136 = ((unsigned*)local_memory)[v133];
    float v137 = __uint_as_float(v136);
    float v138 = v135 + v137;
    float v139 = v126 + v138;
    m3 = v139;
    m4 = v124;
  }
  unsigned v140 = m4;
  bool v141 = v140 < v85;
  if (v141) {
    float v142 = m3;
    unsigned long long v143 = (unsigned long long)v140;
    unsigned long long v144 = v83 + v143;
    unsigned long long v145 = v144 + 4ull;
    unsigned v146 = ((unsigned*)local_memory)[v145];
    float v147 = __uint_as_float(v146);
    float v148 = v142 + v147;
    m3 = v148;
  }
  float v149 = m3;
  b0_value[v70_linear_id] = v149;
}
