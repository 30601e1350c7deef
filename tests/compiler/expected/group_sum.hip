extern __shared__ __attribute__((aligned(16))) unsigned long long local_memory[];
extern "C" __global__ void __launch_bounds__(256) group_sum(
    float* __restrict__ b0_value,
    unsigned long long v0_extent,
    unsigned long long v1_group_extent,
    unsigned long long v2_local_bytes,
    unsigned* b1_fault_codes,
    unsigned v3_fault_slot) {
  float m0 = 0;
  float m1 = 0;
  unsigned m2 = 0;
  unsigned m3 = 0;
  unsigned m4_next_half = 0;
  float m5 = 0;
  unsigned m6 = 0;
  float m7 = 0;
  unsigned m8 = 0;
  float m9 = 0;
  unsigned m10_skipping = 0;
  unsigned long long m11_linear_id = 0;
  unsigned m12 = 0;
  unsigned m13 = 0;
  bool m14 = 0;
  unsigned m15 = 0;
  unsigned m16_skipping = 0;
  unsigned long long m17_flag = 0;
  unsigned long long m18_linear_id = 0;
  unsigned m19 = 0;
  unsigned v4 = threadIdx.x;
  bool v5 = v4 == 0u;
  if (v5) {
    ((unsigned*)local_memory)[0ull] = 0u;
    ((unsigned*)local_memory)[1ull] = 0u;
  }
  __syncthreads();
  m16_skipping = 0u;
  {
    m10_skipping = 0u;
    {
      unsigned long long v6 = (unsigned long long)blockIdx.y * gridDim.x + blockIdx.x;
      unsigned v7 = threadIdx.x;
      unsigned long long v8 = v0_extent / v1_group_extent;
      bool v9 = v6 >= v8;
      if (v9) {
        m10_skipping = 2u;
        goto exit0;
      }
      unsigned long long v10 = (unsigned long long)v7;
      unsigned long long v11 = v6 * v1_group_extent;
      unsigned long long v12_linear_id = v11 + v10;
      m11_linear_id = v12_linear_id;
      unsigned v13 = threadIdx.x;
      unsigned v14 = warpSize;
      unsigned v15 = blockDim.x;
      bool v16 = v14 == 0u;
      bool v17 = v14 == 0u;
      unsigned v18 = blockDim.x;
      unsigned v19 = warpSize;
      bool v20 = v19 == 0u;
      unsigned v21 = warpSize;
      bool v22 = v21 == 0u;
      bool v23 = v17 | v20;
      bool v24 = v23 | v22;
      bool v25 = v16 | v24;
      if (v25) {
        if (v16) {
          b1_fault_codes[v3_fault_slot] = 1u;
          m10_skipping = 1u;
          goto exit0;
        }
        b1_fault_codes[v3_fault_slot] = 2u;
        m10_skipping = 1u;
        goto exit0;
      }
      float v26 = b0_value[v12_linear_id];
      unsigned v27 = v13 / v14;
      unsigned v28 = v27 * v14;
      unsigned v29 = v15 - v28;
      unsigned v30 = v13 % v14;
      m12 = v30;
      unsigned v31 = v18 % v19;
      bool v32 = v31 == 0u;
      bool v33 = v14 < v29;
      unsigned v34 = v33 ? v14 : v29;
      unsigned v35 = v32 ? v14 : v34;
      m13 = v35;
      m1 = v26;
      m2 = 1u;
    } exit0:;
    unsigned long long v36_linear_id = m11_linear_id;
    m18_linear_id = v36_linear_id;
    unsigned v37 = m12;
    unsigned v38 = m13;
    {
      unsigned v39 = m10_skipping;
      bool v40 = v39 == 1u;
      bool v41 = __any(v40);
      if (v41) {
        m16_skipping = 1u;
        goto exit1;
      }
      unsigned v42 = m10_skipping;
      bool v43 = v42 == 2u;
      if (v43) {
        m10_skipping = 0u;
        m16_skipping = 2u;
        goto exit1;
      }
      {
        for (;;) {
          unsigned v44 = m10_skipping;
          bool v45 = v44 == 0u;
          bool v46 = !v45;
          {
            if (v46) {
              goto exit2;
            }
            unsigned v47 = m2;
            unsigned v48 = warpSize;
            bool v49 = v47 < v48;
            m14 = v49;
          } exit2:;
          bool v50 = m14;
          unsigned v51 = m10_skipping;
          bool v52 = v51 == 3u;
          if (v52) {
            goto exit3;
          }
          if (v50) {
            float v53 = m1;
            unsigned v54 = m2;
            unsigned v55 = threadIdx.x % warpSize;
            unsigned v56 = min((int)(blockDim.x - threadIdx.x / warpSize * warpSize), (int)warpSize);
            m3 = v54;
            unsigned v57 = __float_as_uint(v53);
            unsigned v58 = m3;
            unsigned v59 = v55 + v58;
            bool v60 = v59 < v56;
            unsigned v61 = v60 ? v59 : v55;
            unsigned v62 = __shfl(v57, v61);
            unsigned v63 = m2;
            unsigned v64 = v37 + v63;
            bool v65 = v64 < v38;
            float v66 = m1;
            float v67 = m1;
            unsigned v68 = m2;
            unsigned v69 = v68 * 2u;
            float v70 = __uint_as_float(v62);
            float v71 = v66 + v70;
            float v72 = v65 ? v71 : v67;
            m1 = v72;
            m2 = v69;
          } else {
            {
              m10_skipping = 3u;
              goto exit4;
            } exit4:;
          }
        }
      } exit3:;
    } exit5:;
    unsigned v73 = m10_skipping;
    bool v74 = v73 == 3u;
    if (v74) {
      m10_skipping = 0u;
    }
    {
      float v75 = m1;
      bool v76 = v37 == 0u;
      unsigned v77 = m4_next_half;
      m15 = v77;
      unsigned v78 = blockDim.x;
      bool v79 = v78 == 1u;
      unsigned v80 = v79 ? 0u : v78;
      unsigned v81 = v77 ^ v80;
      unsigned v82 = threadIdx.x;
      unsigned v83 = warpSize;
      bool v84 = v83 == 0u;
      if (v84) {
        b1_fault_codes[v3_fault_slot] = 1u;
        m10_skipping = 1u;
        goto exit6;
      }
      m0 = v75;
      float v85 = m0;
      m4_next_half = v81;
      unsigned v86 = v82 / v83;
      if (v76) {
        unsigned v87 = v77 + v86;
        unsigned long long v88 = (unsigned long long)v87;
        unsigned long long v89 = v88 + 4ull;
        unsigned v90 = __float_as_uint(v85);
        unsigned long long v91 = (unsigned long long)v90;
        unsigned v92 = (unsigned)v91;
        ((unsigned*)local_memory)[v89] = v92;
      }
    } exit6:;
    unsigned v93 = m15;
    m19 = v93;
    unsigned v94 = m10_skipping;
    bool v95 = v94 == 1u;
    if (v95) {
      m10_skipping = 0u;
      m16_skipping = 1u;
      goto exit1;
    }
  } exit1:;
  unsigned long long v96_linear_id = m18_linear_id;
  unsigned v97 = m19;
  unsigned v98 = m16_skipping;
  bool v99 = v98 == 1u;
  unsigned long long v100 = m17_flag;
  if (v99) {
    ((unsigned*)local_memory)[v100] = 1u;
  }
  __syncthreads();
  unsigned v101 = ((unsigned*)local_memory)[v100];
  bool v102 = v101 != 0u;
  if (v102) {
    return;
  }
  unsigned long long v103 = v100 ^ 1ull;
  m17_flag = v103;
  unsigned v104 = m16_skipping;
  bool v105 = v104 == 2u;
  if (v105) {
    m16_skipping = 0u;
    return;
  }
  {
    unsigned v106 = blockDim.x;
    unsigned v107 = v106 - 1u;
    unsigned v108 = warpSize;
    bool v109 = v108 == 0u;
    if (v109) {
      b1_fault_codes[v3_fault_slot] = 1u;
      m16_skipping = 1u;
      goto exit7;
    }
    unsigned v110 = v107 / v108;
    unsigned v111 = v110 + 1u;
    bool v112 = v111 < 4u;
    if (v112) {
      unsigned long long v113 = (unsigned long long)v97;
      unsigned long long v114 = v113 + 4ull;
      unsigned v115 = ((unsigned*)local_memory)[v114];
      float v116 = __uint_as_float(v115);
      m5 = v116;
      m6 = 1u;
    } else {
      unsigned long long v117 = (unsigned long long)v97;
      unsigned long long v118 = v117 + 4ull;
      unsigned v119 = v97 + 1u;
      unsigned long long v120 = (unsigned long long)v119;
      unsigned long long v121 = v120 + 4ull;
      unsigned v122 = v97 + 2u;
      unsigned long long v123 = (unsigned long long)v122;
      unsigned long long v124 = v123 + 4ull;
      unsigned v125 = v97 + 3u;
      unsigned long long v126 = (unsigned long long)v125;
      unsigned long long v127 = v126 + 4ull;
      unsigned v128 = ((unsigned*)local_memory)[v118];
      float v129 = __uint_as_float(v128);
      unsigned v130 = ((unsigned*)local_memory)[v121];
      float v131 = __uint_as_float(v130);
      float v132 = v129 + v131;
      unsigned v133 = ((unsigned*)local_memory)[v124];
      float v134 = __uint_as_float(v133);
      unsigned v135 = ((unsigned*)local_memory)[v127];
      float v136 = __uint_as_float(v135);
      float v137 = v134 + v136;
      float v138 = v132 + v137;
      m5 = v138;
      m6 = 4u;
    }
    float v139 = m5;
    unsigned v140 = m6;
    m7 = v139;
    m8 = v140;
    {
      for (;;) {
        unsigned v141 = m8;
        unsigned v142 = v141 + 4u;
        bool v143 = v142 <= v111;
        if (v143) {
          float v144 = m7;
          unsigned v145 = m8;
          unsigned v146 = v97 + v145;
          unsigned long long v147 = (unsigned long long)v146;
          unsigned long long v148 = v147 + 4ull;
          unsigned v149 = v145 + 1u;
          unsigned v150 = v97 + v149;
          unsigned long long v151 = (unsigned long long)v150;
          unsigned long long v152 = v151 + 4ull;
          unsigned v153 = v145 + 2u;
          unsigned v154 = v97 + v153;
          unsigned long long v155 = (unsigned long long)v154;
          unsigned long long v156 = v155 + 4ull;
          unsigned v157 = v153 + 1u;
          unsigned v158 = v97 + v157;
          unsigned long long v159 = (unsigned long long)v158;
          unsigned long long v160 = v159 + 4ull;
          unsigned v161 = m8;
          unsigned v162 = v161 + 4u;
          unsigned v163 = ((unsigned*)local_memory)[v148];
          float v164 = __uint_as_float(v163);
          unsigned v165 = ((unsigned*)local_memory)[v152];
          float v166 = __uint_as_float(v165);
          float v167 = v164 + v166;
          unsigned v168 = ((unsigned*)local_memory)[v156];
          float v169 = __uint_as_float(v168);
          unsigned v170 = ((unsigned*)local_memory)[v160];
          float v171 = __uint_as_float(v170);
          float v172 = v169 + v171;
          float v173 = v167 + v172;
          float v174 = v144 + v173;
          m7 = v174;
          m8 = v162;
        } else {
          goto exit8;
        }
      }
    } exit8:;
    {
      for (;;) {
        unsigned v175 = m8;
        bool v176 = v175 < v111;
        if (v176) {
          float v177 = m7;
          unsigned v178 = m8;
          unsigned v179 = v97 + v178;
          unsigned long long v180 = (unsigned long long)v179;
          unsigned long long v181 = v180 + 4ull;
          unsigned v182 = m8;
          unsigned v183 = v182 + 1u;
          unsigned v184 = ((unsigned*)local_memory)[v181];
          float v185 = __uint_as_float(v184);
          float v186 = v177 + v185;
          m7 = v186;
          m8 = v183;
        } else {
          goto exit9;
        }
      }
    } exit9:;
    float v187 = m7;
    m9 = v187;
    float v188 = m9;
    b0_value[v96_linear_id] = v188;
  } exit7:;
  unsigned v189 = m16_skipping;
  bool v190 = v189 == 1u;
  if (v190) {
    m16_skipping = 0u;
    return;
  }
}
