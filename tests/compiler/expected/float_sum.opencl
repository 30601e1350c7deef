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
    __local ulong* local_memory) {
  double m0_total = 0;
  double m1_total = 0;
  ulong m2 = 0;
  uint m3 = 0;
  double m4 = 0;
  uint m5 = 0;
  ulong m6 = 0;
  ulong m7 = 0;
  double m8_value[2];
  ulong m9 = 0;
  ulong m10 = 0;
  bool v4 = v3_is_second != 0ul;
  m0_total = 0.0;
  if (v4) {
    uint v5 = get_local_id(0);
    ulong v6 = (ulong)v5;
    m2 = v6;
    {
      for (;;) {
        ulong v7 = m2;
        bool v8 = v7 < v2_groups;
        if (v8) {
          ulong v9 = m2;
          double v10 = m0_total;
          uint v11 = get_local_size(0);
          ulong v12 = (ulong)v11;
          ulong v13 = m2;
          ulong v14 = v13 + v12;
          ulong v15 = b2_partial_results[v9];
          double v16 = as_double(v15);
          double v17 = v10 + v16;
          m0_total = v17;
          double v18 = m1_total;
          double v19 = m0_total;
          double v20 = v18 + v19;
          double v21 = v20 - v18;
          double v22 = v19 - v21;
          double v23 = fabs(v22);
          bool v24 = v23 < as_double(0x7ff0000000000000ul);
          double v25 = v24 ? v22 : 0.0;
          m1_total = v20;
          m0_total = v25;
          m2 = v14;
        } else {
          goto exit0;
        }
      }
    } exit0:;
    double v26 = m1_total;
    double v27 = m0_total;
    double v28 = v26 + v27;
    uint v29 = get_local_id(0);
    ulong v30 = (ulong)v29;
    ulong v31 = v30 + 2ul;
    ulong v32 = as_ulong(v28);
    local_memory[v31] = v32;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    uint v33 = get_local_id(0);
    uint v34 = get_local_size(0);
    m3 = v34;
    {
      for (;;) {
        uint v35 = m3;
        uint v36 = v35 + 1u;
        uint v37 = v36 >> 1u;
        uint v38 = v33 + v37;
        uint v39 = m3;
        bool v40 = v38 < v39;
        if (v40) {
          ulong v41 = (ulong)v33;
          ulong v42 = v41 + 2ul;
          uint v43 = v33 + v37;
          ulong v44 = (ulong)v43;
          ulong v45 = v44 + 2ul;
          ulong v46 = (ulong)v33;
          ulong v47 = v46 + 2ul;
          ulong v48 = local_memory[v42];
          double v49 = as_double(v48);
          ulong v50 = local_memory[v45];
          double v51 = as_double(v50);
          double v52 = v49 + v51;
          ulong v53 = as_ulong(v52);
          local_memory[v47] = v53;
        }
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        m3 = v37;
        uint v54 = m3;
        bool v55 = v54 == 1u;
        if (v55) {
          goto exit1;
        }
      }
    } exit1:;
    ulong v56 = local_memory[2ul];
    double v57 = as_double(v56);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    uint v58 = get_local_id(0);
    bool v59 = v58 == 0u;
    m4 = v57;
    if (v59) {
      bool v60 = v0_overwrite == 0ul;
      if (v60) {
        double v61 = m4;
        double v62 = b1_total[0ul];
        double v63 = v62 + v61;
        m4 = v63;
      }
      double v64 = m4;
      b1_total[0ul] = v64;
    }
  } else {
    uint v65 = get_local_size(0);
    ulong v66 = (ulong)v65;
    ulong v67 = (ulong)get_group_id(1) * get_num_groups(0) + get_group_id(0);
    uint v68 = get_local_id(0);
    ulong v69 = (ulong)v68;
    ulong v70 = v67 * v66;
    ulong v71 = v70 + v69;
    ulong v72 = v2_groups * v66;
    ulong v73 = (ulong)b0_value;
    ulong v74 = v73 & 15ul;
    bool v75 = v74 == 0ul;
    bool v76 = v1_extent <= v1_extent;
    bool v77 = v75 & v76;
    ulong v78 = v1_extent / 2ul;
    ulong v79 = v77 ? v78 : 0ul;
    ulong v80 = v79 * 2ul;
    ulong v81 = v72 * 32ul;
    m6 = v71;
    {
      for (;;) {
        ulong v82 = m6;
        bool v83 = v82 >= v79;
        if (v83) {
          goto exit2;
        }
        ulong v84 = v82 + v81;
        m6 = v84;
        ulong v85 = v82 + v81;
        bool v86 = v85 < v79;
        ulong v87 = v86 ? v85 : v79;
        m7 = v82;
        {
          for (;;) {
            ulong v88 = m7;
            bool v89 = v88 >= v87;
            if (v89) {
              goto exit3;
            }
            ulong v90 = v88 + v72;
            m7 = v90;
            ulong v91 = v88 * 2ul;
            vstore2(*(__global double2*)&b0_value[v91], 0, m8_value);
            double v92 = m0_total;
            double v93 = m8_value[0ul];
            double v94 = v92 + v93;
            m0_total = v94;
            ulong v95 = v91 + 1ul;
            double v96 = m0_total;
            double v97 = m8_value[1ul];
            double v98 = v96 + v97;
            m0_total = v98;
          }
        } exit3:;
        double v99 = m1_total;
        double v100 = m0_total;
        double v101 = v99 + v100;
        double v102 = v101 - v99;
        double v103 = v100 - v102;
        double v104 = fabs(v103);
        bool v105 = v104 < as_double(0x7ff0000000000000ul);
        double v106 = v105 ? v103 : 0.0;
        m1_total = v101;
        m0_total = v106;
      }
    } exit2:;
    ulong v107 = v80 + v71;
    ulong v108 = v72 * 64ul;
    m9 = v107;
    {
      for (;;) {
        ulong v109 = m9;
        bool v110 = v109 >= v1_extent;
        if (v110) {
          goto exit4;
        }
        ulong v111 = v109 + v108;
        m9 = v111;
        ulong v112 = v109 + v108;
        bool v113 = v112 < v1_extent;
        ulong v114 = v113 ? v112 : v1_extent;
        m10 = v109;
        {
          for (;;) {
            ulong v115 = m10;
            bool v116 = v115 >= v114;
            if (v116) {
              goto exit5;
            }
            ulong v117 = v115 + v72;
            m10 = v117;
            ulong v118_linear_id = (ulong)v115;
            double v119 = m0_total;
            double v120 = b0_value[v118_linear_id];
            double v121 = v119 + v120;
            m0_total = v121;
          }
        } exit5:;
        double v122 = m1_total;
        double v123 = m0_total;
        double v124 = v122 + v123;
        double v125 = v124 - v122;
        double v126 = v123 - v125;
        double v127 = fabs(v126);
        bool v128 = v127 < as_double(0x7ff0000000000000ul);
        double v129 = v128 ? v126 : 0.0;
        m1_total = v124;
        m0_total = v129;
      }
    } exit4:;
    ulong v130 = (ulong)get_group_id(1) * get_num_groups(0) + get_group_id(0);
    double v131 = m1_total;
    double v132 = m0_total;
    double v133 = v131 + v132;
    uint v134 = get_local_id(0);
    ulong v135 = (ulong)v134;
    ulong v136 = v135 + 2ul;
    ulong v137 = as_ulong(v133);
    local_memory[v136] = v137;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    uint v138 = get_local_id(0);
    uint v139 = get_local_size(0);
    m5 = v139;
    {
      for (;;) {
        uint v140 = m5;
        uint v141 = v140 + 1u;
        uint v142 = v141 >> 1u;
        uint v143 = v138 + v142;
        uint v144 = m5;
        bool v145 = v143 < v144;
        if (v145) {
          ulong v146 = (ulong)v138;
          ulong v147 = v146 + 2ul;
          uint v148 = v138 + v142;
          ulong v149 = (ulong)v148;
          ulong v150 = v149 + 2ul;
          ulong v151 = (ulong)v138;
          ulong v152 = v151 + 2ul;
          ulong v153 = local_memory[v147];
          double v154 = as_double(v153);
          ulong v155 = local_memory[v150];
          double v156 = as_double(v155);
          double v157 = v154 + v156;
          ulong v158 = as_ulong(v157);
          local_memory[v152] = v158;
        }
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        m5 = v142;
        uint v159 = m5;
        bool v160 = v159 == 1u;
        if (v160) {
          goto exit6;
        }
      }
    } exit6:;
    ulong v161 = local_memory[2ul];
    double v162 = as_double(v161);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    uint v163 = get_local_id(0);
    bool v164 = v163 == 0u;
    if (v164) {
      ulong v165 = as_ulong(v162);
      b2_partial_results[v130] = v165;
    }
  }
}
