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
  float m5 = 0;
  unsigned m6 = 0;
  unsigned m7_skipping = 0;
  unsigned long long m8_linear_id = 0;
  unsigned m9 = 0;
  unsigned m10 = 0;
  unsigned m11 = 0;
  unsigned m12 = 0;
  unsigned m13 = 0;
  float m14 = 0;
  unsigned m15 = 0;
  unsigned m16 = 0;
  unsigned m17_skipping = 0;
  unsigned long long m18_flag = 0;
  unsigned long long m19_linear_id = 0;
  unsigned m20 = 0;
  unsigned m21 = 0;
  unsigned v4 = threadIdx.x;
  bool v5 = v4 == 0u;
  if (v5) {
    ((unsigned*)local_memory)[0ull] = 0u;
    ((unsigned*)local_memory)[1ull] = 0u;
  }
  __syncthreads();
  m17_skipping = 0u;
  {
    m7_skipping = 0u;
    {
      unsigned long long v6 = v0_extent / 256ull;
      unsigned long long v7 = (unsigned long long)blockIdx.y * gridDim.x + blockIdx.x;
      unsigned v8 = threadIdx.x;
      bool v9 = v7 >= v6;
      if (v9) {
        m7_skipping = 2u;
        goto exit0;
      }
      unsigned long long v10 = (unsigned long long)v8;
      unsigned long long v11 = v7 * 256ull;
      unsigned long long v12_linear_id = v11 + v10;
      m8_linear_id = v12_linear_id;
      unsigned v13 = warpSize;
      m9 = v13;
      bool v14 = v13 == 0u;
      if (v14) {
        b1_fault_codes[v3_fault_slot] = 1u;
        m7_skipping = 1u;
        goto exit0;
      }
      float v15 = b0_value[v12_linear_id];
      unsigned v16 = v8 / v13;
      m10 = v16;
      unsigned v17 = v16 * v13;
      unsigned v18 = 256u - v17;
      unsigned v19 = v8 % v13;
      m11 = v19;
      unsigned v20 = 256u % v13;
      bool v21 = v20 == 0u;
      bool v22 = v13 < v18;
      unsigned v23 = v22 ? v13 : v18;
      unsigned v24 = v21 ? v13 : v23;
      m12 = v24;
      m0 = v15;
      m1 = 1u;
    } exit0:;
    unsigned long long v25_linear_id = m8_linear_id;
    m19_linear_id = v25_linear_id;
    unsigned v26 = m9;
    m20 = v26;
    unsigned v27 = m10;
    unsigned v28 = m11;
    unsigned v29 = m12;
    {
      unsigned v30 = m7_skipping;
      bool v31 = v30 == 1u;
      bool v32 = __any(v31);
      if (v32) {
        m17_skipping = 1u;
        goto exit1;
      }
      unsigned v33 = m7_skipping;
      bool v34 = v33 == 2u;
      if (v34) {
        m7_skipping = 0u;
        m17_skipping = 2u;
        goto exit1;
      }
      {
        for (;;) {
          unsigned v35 = m7_skipping;
          bool v36 = v35 == 0u;
          bool v37 = !v36;
          {
            if (v37) {
              goto exit2;
            }
            unsigned v38 = m1;
            m13 = v38;
            bool v39 = v38 >= v26;
            if (v39) {
              m7_skipping = 3u;
              goto exit2;
            }
            float v40 = m0;
            m14 = v40;
            unsigned v41 = __float_as_uint(v40);
            m15 = v41;
            unsigned v42 = threadIdx.x % warpSize;
            unsigned v43 = min((int)(blockDim.x - threadIdx.x / warpSize * warpSize), (int)warpSize);
            unsigned v44 = v42 + v38;
            bool v45 = v44 < v43;
            unsigned v46 = v45 ? v44 : v42;
            m16 = v46;
          } exit2:;
          unsigned v47 = m13;
          float v48 = m14;
          unsigned v49 = m15;
          unsigned v50 = m16;
          unsigned v51 = m7_skipping;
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
    unsigned v60 = m7_skipping;
    bool v61 = v60 == 3u;
    if (v61) {
      m7_skipping = 0u;
    }
    float v62 = m0;
    bool v63 = v28 == 0u;
    unsigned v64 = m2_next_half;
    m21 = v64;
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
  unsigned long long v70_linear_id = m19_linear_id;
  unsigned v71 = m20;
  unsigned v72 = m21;
  unsigned v73 = m17_skipping;
  bool v74 = v73 == 1u;
  unsigned long long v75 = m18_flag;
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
  m18_flag = v78;
  unsigned v79 = m17_skipping;
  bool v80 = v79 == 2u;
  if (v80) {
    m17_skipping = 0u;
    return;
  }
  unsigned v81 = 256u + v71;
  unsigned v82 = v81 - 1u;
  unsigned v83 = v82 / v71;
  bool v84 = v83 < 4u;
  if (v84) {
    unsigned long long v85 = (unsigned long long)v72;
    unsigned long long v86 = v85 + 4ull;
    unsigned v87 = ((unsigned*)local_memory)[v86];
    float v88 = __uint_as_float(v87);
    m3 = v88;
    m4 = 1u;
  } else {
    unsigned long long v89 = (unsigned long long)v72;
    unsigned long long v90 = v89 + 4ull;
    unsigned long long v91 = v89 + 1ull;
    unsigned long long v92 = v91 + 4ull;
    unsigned long long v93 = v89 + 2ull;
    unsigned long long v94 = v93 + 4ull;
    unsigned long long v95 = v89 + 3ull;
    unsigned long long v96 = v95 + 4ull;
    unsigned v97 = ((unsigned*)local_memory)[v90];
    float v98 = __uint_as_float(v97);
    unsigned v99 = ((unsigned*)local_memory)[v92];
    float v100 = __uint_as_float(v99);
    float v101 = v98 + v100;
    unsigned v102 = ((unsigned*)local_memory)[v94];
    float v103 = __uint_as_float(v102);
    unsigned v104 = ((unsigned*)local_memory)[v96];
    float v105 = __uint_as_float(v104);
    float v106 = v103 + v105;
    float v107 = v101 + v106;
    m3 = v107;
    m4 = 4u;
  }
  float v108 = m3;
  unsigned v109 = m4;
  m5 = v108;
  m6 = v109;
  {
    #pragma unroll 4
    for (;;) {
      unsigned v110 = m6;
      unsigned v111 = v110 + 4u;
      bool v112 = v111 > v83;
      if (v112) {
        goto exit5;
      }
      float v113 = m5;
      unsigned long long v114 = (unsigned long long)v72;
      unsigned long long v115 = (unsigned long long)v110;
      unsigned long long v116 = v114 + v115;
      unsigned long long v117 = v116 + 4ull;
      unsigned v118 = v110 + 1u;
      unsigned long long v119 = (unsigned long long)v118;
      unsigned long long v120 = v114 + v119;
      unsigned long long v121 = v120 + 4ull;
      unsigned v122 = v110 + 2u;
      unsigned long long v123 = (unsigned long long)v122;
      unsigned long long v124 = v114 + v123;
      unsigned long long v125 = v124 + 4ull;
      unsigned v126 = v122 + 1u;
      unsigned long long v127 = (unsigned long long)v126;
      unsigned long long v128 = v114 + v127;
      unsigned long long v129 = v128 + 4ull;
      unsigned v130 = ((unsigned*)local_memory)[v117];
      float v131 = __uint_as_float(v130);
      unsigned v132 = ((unsigned*)local_memory)[v121];
      float v133 = __uint_as_float(v132);
      float v134 = v131 + v133;
      unsigned v135 = ((unsigned*)local_memory)[v125];
      float v136 = __uint_as_float(v135);
      unsigned v137 = ((unsigned*)local_memory)[v129];
      float v138 = __uint_as_float(v137);
      float v139 = v136 + v138;
      float v140 = v134 + v139;
      float v141 = v113 + v140;
      m5 = v141;
      m6 = v111;
    }
  } exit5:;
  unsigned v142 = m6;
  unsigned v143 = v142 + 2u;
  bool v144 = v143 <= v83;
  if (v144) {
    float v145 = m5;
    unsigned long long v146 = (unsigned long long)v72;
    unsigned long long v147 = (unsigned long long)v142;
    unsigned long long v148 = v146 + v147;
    unsigned long long v149 = v148 + 4ull;
    unsigned v150 = v142 + 1u;
    unsigned long long v151 = (unsigned long long)v150;
    unsigned long long v152 = v146 + v151;
    unsigned long long v153 = v152 + 4ull;
    unsigned v154 = ((unsigned*)local_memory)[v149];
    float v155 = __uint_as_float(v154);
    unsigned v156 = ((unsigned*)local_memory)[v153];
    float v157 = __uint_as_float(v156);
    float v158 = v155 + v157;
    float v159 = v145 + v158;
    m5 = v159;
    m6 = v143;
  }
  unsigned v160 = m6;
  bool v161 = v160 < v83;
  if (v161) {
    float v162 = m5;
    unsigned long long v163 = (unsigned long long)v72;
    unsigned long long v164 = (unsigned long long)v160;
    unsigned long long v165 = v163 + v164;
    unsigned long long v166 = v165 + 4ull;
    unsigned v167 = ((unsigned*)local_memory)[v166];
    float v168 = __uint_as_float(v167);
    float v169 = v162 + v168;
    m5 = v169;
  }
  float v170 = m5;
  b0_value[v70_linear_id] = v170;
}
