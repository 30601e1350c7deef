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
  uint m3 = 0;
  double m4 = 0;
  uint m5 = 0;
  ulong m6 = 0;
  ulong m7 = 0;
  double m8_value[2];
  ulong m9 = 0;
  ulong m10 = 0;
  bool v5 = v3_is_second != 0ul;
  m0_total = 0.0;
  if (v5) {
    uint v6 = get_local_id(0);
    ulong v7 = (ulong)v6;
    m2 = v7;
    {
      for (;;) {
        ulong v8 = m2;
        bool v9 = v8 >= v2_groups;
        if (v9) {
          goto exit0;
        }
        double v10 = m0_total;
        uint v11 = get_local_size(0);
        ulong v12 = (ulong)v11;
        ulong v13 = v8 + v12;
        ulong v14 = b2_partial_results[v8];
        double v15 = as_double(v14);
        double v16 = v10 + v15;
        m0_total = v16;
        double v17 = m1_total;
        double v18 = m0_total;
        double v19 = v17 + v18;
        double v20 = v19 - v17;
        double v21 = v18 - v20;
        double v22 = fabs(v21);
        bool v23 = v22 < as_double(0x7ff0000000000000ul);
        double v24 = v23 ? v21 : 0.0;
        m1_total = v19;
        m0_total = v24;
        m2 = v13;
      }
    } exit0:;
    double v25 = m1_total;
    double v26 = m0_total;
    double v27 = v25 + v26;
    ulong v28 = as_ulong(v27);
    ulong v29 = v7 + 2ul;
    local_memory[v29] = v28;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    uint v30 = get_local_size(0);
    m3 = v30;
    {
      for (;;) {
        uint v31 = m3;
        uint v32 = v31 + 1u;
        uint v33 = v32 >> 1u;
        uint v34 = v6 + v33;
        bool v35 = v34 < v31;
        if (v35) {
          ulong v36 = (ulong)v34;
          ulong v37 = v36 + 2ul;
          ulong v38 = local_memory[v29];
          double v39 = as_double(v38);
          ulong v40 = local_memory[v37];
          double v41 = as_double(v40);
          double v42 = v39 + v41;
          ulong v43 = as_ulong(v42);
          local_memory[v29] = v43;
        }
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        bool v44 = v33 == 1u;
        m3 = v33;
        if (v44) {
          goto exit1;
        }
      }
    } exit1:;
    ulong v45 = local_memory[2ul];
    double v46 = as_double(v45);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    bool v47 = v6 == 0u;
    m4 = v46;
    if (v47) {
      bool v48 = v0_overwrite == 0ul;
      if (v48) {
        double v49 = b1_total[0ul];
        double v50 = v49 + v46;
        m4 = v50;
      }
      double v51 = m4;
      b1_total[0ul] = v51;
    }
  } else {
    uint v52 = get_local_size(0);
    ulong v53 = (ulong)v52;
    ulong v54 = (ulong)get_group_id(1) * get_num_groups(0) + get_group_id(0);
    uint v55 = get_local_id(0);
    ulong v56 = (ulong)v55;
    ulong v57 = v54 * v53;
    ulong v58 = v57 + v56;
    ulong v59 = v2_groups * v53;
    ulong v60 = (ulong)b0_value;
    ulong v61 = v60 & 15ul;
    bool v62 = v61 == 0ul;
    ulong v63 = v1_extent / 2ul;
    ulong v64 = v62 ? v63 : 0ul;
    ulong v65 = v59 * 32ul;
    m6 = v58;
    {
      for (;;) {
        ulong v66 = m6;
        bool v67 = v66 >= v64;
        if (v67) {
          goto exit2;
        }
        ulong v68 = v66 + v65;
        m6 = v68;
        bool v69 = v68 < v64;
        ulong v70 = v69 ? v68 : v64;
        m7 = v66;
        {
          for (;;) {
            ulong v71 = m7;
            bool v72 = v71 >= v70;
            if (v72) {
              goto exit3;
            }
            ulong v73 = v71 + v59;
            m7 = v73;
            ulong v74 = v71 * 2ul;
            vstore2(*(__global double2*)&b0_value[v74], 0, m8_value);
            double v75 = m0_total;
            double v76 = m8_value[0ul];
            double v77 = v75 + v76;
            m0_total = v77;
            double v78 = m0_total;
            double v79 = m8_value[1ul];
            double v80 = v78 + v79;
            m0_total = v80;
          }
        } exit3:;
        double v81 = m1_total;
        double v82 = m0_total;
        double v83 = v81 + v82;
        double v84 = v83 - v81;
        double v85 = v82 - v84;
        double v86 = fabs(v85);
        bool v87 = v86 < as_double(0x7ff0000000000000ul);
        double v88 = v87 ? v85 : 0.0;
        m1_total = v83;
        m0_total = v88;
      }
    } exit2:;
    ulong v89 = v64 * 2ul;
    ulong v90 = v89 + v58;
    ulong v91 = v59 * 64ul;
    m9 = v90;
    {
      for (;;) {
        ulong v92 = m9;
        bool v93 = v92 >= v1_extent;
        if (v93) {
          goto exit4;
        }
        ulong v94 = v92 + v91;
        m9 = v94;
        bool v95 = v94 < v1_extent;
        ulong v96 = v95 ? v94 : v1_extent;
        m10 = v92;
        {
          for (;;) {
            ulong v97 = m10;
            bool v98 = v97 >= v96;
            if (v98) {
              goto exit5;
            }
            ulong v99 = v97 + v59;
            m10 = v99;
            ulong v100_linear_id = (ulong)v97;
            double v101 = m0_total;
            double v102 = b0_value[v100_linear_id];
            double v103 = v101 + v102;
            m0_total = v103;
          }
        } exit5:;
        double v104 = m1_total;
        double v105 = m0_total;
        double v106 = v104 + v105;
        double v107 = v106 - v104;
        double v108 = v105 - v107;
        double v109 = fabs(v108);
        bool v110 = v109 < as_double(0x7ff0000000000000ul);
        double v111 = v110 ? v108 : 0.0;
        m1_total = v106;
        m0_total = v111;
      }
    } exit4:;
    double v112 = m1_total;
    double v113 = m0_total;
    double v114 = v112 + v113;
    ulong v115 = as_ulong(v114);
    ulong v116 = v56 + 2ul;
    local_memory[v116] = v115;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    m5 = v52;
    {
      for (;;) {
        uint v117 = m5;
        uint v118 = v117 + 1u;
        uint v119 = v118 >> 1u;
        uint v120 = v55 + v119;
        bool v121 = v120 < v117;
        if (v121) {
          ulong v122 = (ulong)v120;
          ulong v123 = v122 + 2ul;
          ulong v124 = local_memory[v116];
          double v125 = as_double(v124);
          ulong v126 = local_memory[v123];
          double v127 = as_double(v126);
          double v128 = v125 + v127;
          ulong v129 = as_ulong(v128);
          local_memory[v116] = v129;
        }
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        bool v130 = v119 == 1u;
        m5 = v119;
        if (v130) {
          goto exit6;
        }
      }
    } exit6:;
    ulong v131 = local_memory[2ul];
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    bool v132 = v55 == 0u;
    if (v132) {
      b2_partial_results[v54] = v131;
    }
  }
}
