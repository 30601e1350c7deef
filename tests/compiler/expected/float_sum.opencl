#pragma OPENCL FP_CONTRACT OFF
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
__kernel void float_sum(
    __global double* restrict b0_value,
    __global double* restrict b1_total,
    ulong v0_overwrite,
    ulong v1_extent,
    __global ulong* restrict b2_partial_results,
    ulong v2_groups,
    ulong v3_is_second,
    __global uint* b3_fault_codes,
    uint v4_fault_slot,
    __local ulong* local_memory) {
  double m0_total = 0;
  double m1_total = 0;
  ulong m2 = 0;
  double m3 = 0;
  uint m4 = 0;
  double m5 = 0;
  double m6 = 0;
  uint m7 = 0;
  ulong m8 = 0;
  ulong m9 = 0;
  double m10_value[2];
  ulong m11 = 0;
  ulong m12 = 0;
  bool v5 = v3_is_second != 0ul;
  m0_total = 0.0;
  if (v5) {
    uint v6 = get_local_id(0);
    ulong v7 = (ulong)v6;
    m2 = v7;
    {
      for (;;) {
        ulong v8 = m2;
        bool v9 = v8 < v2_groups;
        if (v9) {
          ulong v10 = m2;
          double v11 = m0_total;
          uint v12 = get_local_size(0);
          ulong v13 = (ulong)v12;
          ulong v14 = m2;
          ulong v15 = v14 + v13;
          ulong v16 = b2_partial_results[v10];
          double v17 = as_double(v16);
          double v18 = v11 + v17;
          m0_total = v18;
          double v19 = m1_total;
          double v20 = m0_total;
          double v21 = v19 + v20;
          double v22 = v21 - v19;
          double v23 = v20 - v22;
          double v24 = fabs(v23);
          bool v25 = v24 < as_double(0x7ff0000000000000ul);
          double v26 = v25 ? v23 : 0.0;
          m1_total = v21;
          m0_total = v26;
          m2 = v15;
        } else {
          goto exit0;
        }
      }
    } exit0:;
    double v27 = m1_total;
    double v28 = m0_total;
    double v29 = v27 + v28;
    uint v30 = get_local_id(0);
    ulong v31 = (ulong)v30;
    ulong v32 = v31 + 2ul;
    ulong v33 = as_ulong(v29);
    local_memory[v32] = v33;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    uint v34 = get_local_id(0);
    uint v35 = get_local_size(0);
    m4 = v35;
    {
      for (;;) {
        uint v36 = m4;
        uint v37 = v36 + 1u;
        uint v38 = v37 >> 1u;
        uint v39 = v34 + v38;
        uint v40 = m4;
        bool v41 = v39 < v40;
        if (v41) {
          ulong v42 = (ulong)v34;
          ulong v43 = v42 + 2ul;
          uint v44 = v34 + v38;
          ulong v45 = (ulong)v44;
          ulong v46 = v45 + 2ul;
          ulong v47 = (ulong)v34;
          ulong v48 = v47 + 2ul;
          ulong v49 = local_memory[v43];
          double v50 = as_double(v49);
          ulong v51 = local_memory[v46];
          double v52 = as_double(v51);
          double v53 = v50 + v52;
          ulong v54 = as_ulong(v53);
          local_memory[v48] = v54;
        }
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        m4 = v38;
        uint v55 = m4;
        bool v56 = v55 == 1u;
        if (v56) {
          goto exit1;
        }
      }
    } exit1:;
    ulong v57 = local_memory[2ul];
    double v58 = as_double(v57);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    uint v59 = get_local_id(0);
    bool v60 = v59 == 0u;
    m3 = v58;
    double v61 = m3;
    m5 = v61;
    if (v60) {
      bool v62 = v0_overwrite == 0ul;
      if (v62) {
        double v63 = m5;
        double v64 = b1_total[0ul];
        double v65 = v64 + v63;
        m5 = v65;
      }
      double v66 = m5;
      b1_total[0ul] = v66;
    }
  } else {
    uint v67 = get_local_size(0);
    ulong v68 = (ulong)v67;
    ulong v69 = (ulong)get_group_id(1) * get_num_groups(0) + get_group_id(0);
    uint v70 = get_local_id(0);
    ulong v71 = (ulong)v70;
    ulong v72 = v69 * v68;
    ulong v73 = v72 + v71;
    ulong v74 = v2_groups * v68;
    ulong v75 = (ulong)b0_value;
    ulong v76 = v75 & 15ul;
    bool v77 = v76 == 0ul;
    bool v78 = v1_extent <= v1_extent;
    bool v79 = v77 & v78;
    ulong v80 = v1_extent / 2ul;
    ulong v81 = v79 ? v80 : 0ul;
    ulong v82 = v81 * 2ul;
    ulong v83 = v74 * 32ul;
    m8 = v73;
    {
      for (;;) {
        ulong v84 = m8;
        bool v85 = v84 >= v81;
        if (v85) {
          goto exit2;
        }
        ulong v86 = v84 + v83;
        m8 = v86;
        ulong v87 = v84 + v83;
        bool v88 = v87 < v81;
        ulong v89 = v88 ? v87 : v81;
        m9 = v84;
        {
          for (;;) {
            ulong v90 = m9;
            bool v91 = v90 >= v89;
            if (v91) {
              goto exit3;
            }
            ulong v92 = v90 + v74;
            m9 = v92;
            ulong v93 = v90 * 2ul;
            vstore2(*(__global double2*)&b0_value[v93], 0, m10_value);
            double v94 = m0_total;
            double v95 = m10_value[0ul];
            double v96 = v94 + v95;
            m0_total = v96;
            ulong v97 = v93 + 1ul;
            double v98 = m0_total;
            double v99 = m10_value[1ul];
            double v100 = v98 + v99;
            m0_total = v100;
          }
        } exit3:;
        double v101 = m1_total;
        double v102 = m0_total;
        double v103 = v101 + v102;
        double v104 = v103 - v101;
        double v105 = v102 - v104;
        double v106 = fabs(v105);
        bool v107 = v106 < as_double(0x7ff0000000000000ul);
        double v108 = v107 ? v105 : 0.0;
        m1_total = v103;
        m0_total = v108;
      }
    } exit2:;
    ulong v109 = v82 + v73;
    ulong v110 = v74 * 64ul;
    m11 = v109;
    {
      for (;;) {
        ulong v111 = m11;
        bool v112 = v111 >= v1_extent;
        if (v112) {
          goto exit4;
        }
        ulong v113 = v111 + v110;
        m11 = v113;
        ulong v114 = v111 + v110;
        bool v115 = v114 < v1_extent;
        ulong v116 = v115 ? v114 : v1_extent;
        m12 = v111;
        {
          for (;;) {
            ulong v117 = m12;
            bool v118 = v117 >= v116;
            if (v118) {
              goto exit5;
            }
            ulong v119 = v117 + v74;
            m12 = v119;
            ulong v120_linear_id = (ulong)v117;
            double v121 = m0_total;
            double v122 = b0_value[v120_linear_id];
            double v123 = v121 + v122;
            m0_total = v123;
          }
        } exit5:;
        double v124 = m1_total;
        double v125 = m0_total;
        double v126 = v124 + v125;
        double v127 = v126 - v124;
        double v128 = v125 - v127;
        double v129 = fabs(v128);
        bool v130 = v129 < as_double(0x7ff0000000000000ul);
        double v131 = v130 ? v128 : 0.0;
        m1_total = v126;
        m0_total = v131;
      }
    } exit4:;
    ulong v132 = (ulong)get_group_id(1) * get_num_groups(0) + get_group_id(0);
    double v133 = m1_total;
    double v134 = m0_total;
    double v135 = v133 + v134;
    uint v136 = get_local_id(0);
    ulong v137 = (ulong)v136;
    ulong v138 = v137 + 2ul;
    ulong v139 = as_ulong(v135);
    local_memory[v138] = v139;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    uint v140 = get_local_id(0);
    uint v141 = get_local_size(0);
    m7 = v141;
    {
      for (;;) {
        uint v142 = m7;
        uint v143 = v142 + 1u;
        uint v144 = v143 >> 1u;
        uint v145 = v140 + v144;
        uint v146 = m7;
        bool v147 = v145 < v146;
        if (v147) {
          ulong v148 = (ulong)v140;
          ulong v149 = v148 + 2ul;
          uint v150 = v140 + v144;
          ulong v151 = (ulong)v150;
          ulong v152 = v151 + 2ul;
          ulong v153 = (ulong)v140;
          ulong v154 = v153 + 2ul;
          ulong v155 = local_memory[v149];
          double v156 = as_double(v155);
          ulong v157 = local_memory[v152];
          double v158 = as_double(v157);
          double v159 = v156 + v158;
          ulong v160 = as_ulong(v159);
          local_memory[v154] = v160;
        }
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        m7 = v144;
        uint v161 = m7;
        bool v162 = v161 == 1u;
        if (v162) {
          goto exit6;
        }
      }
    } exit6:;
    ulong v163 = local_memory[2ul];
    double v164 = as_double(v163);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    uint v165 = get_local_id(0);
    bool v166 = v165 == 0u;
    m6 = v164;
    double v167 = m6;
    if (v166) {
      ulong v168 = as_ulong(v167);
      b2_partial_results[v132] = v168;
    }
  }
}
