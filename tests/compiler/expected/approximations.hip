__device__ inline float sycl_recipf(float x) {
  return __builtin_amdgcn_rcpf(x);
}
__device__ inline float sycl_rsqrtf(float x) {
  return __builtin_amdgcn_rsqf(x);
}
__device__ inline float sycl_expf(float x) {
  return __expf(x);
}
__device__ inline float sycl_logf(float x) {
  return __logf(x);
}
template <class T, int N> struct alignas(sizeof(T) * N) sycl_vector { T elements[N]; };
extern "C" __global__ void approximations(
    float v0_y,
    float* __restrict__ b0_x,
    unsigned long long v1_extent) {
  float m0 = 0;
  unsigned long long m1 = 0;
  alignas(16) float m2_x[4];
  unsigned long long m3 = 0;
  unsigned v2 = blockDim.x;
  unsigned long long v3 = (unsigned long long)v2;
  unsigned long long v4 = (unsigned long long)blockIdx.y * gridDim.x + blockIdx.x;
  unsigned v5 = threadIdx.x;
  unsigned long long v6 = (unsigned long long)v5;
  unsigned long long v7 = v4 * v3;
  unsigned long long v8 = v7 + v6;
  unsigned long long v9 = (unsigned long long)gridDim.y * gridDim.x * blockDim.x;
  unsigned long long v10 = (unsigned long long)b0_x;
  unsigned long long v11 = v10 & 15ull;
  bool v12 = v11 == 0ull;
  bool v13 = v1_extent <= v1_extent;
  bool v14 = v12 & v13;
  unsigned long long v15 = v1_extent / 4ull;
  unsigned long long v16 = v14 ? v15 : 0ull;
  unsigned long long v17 = v16 * 4ull;
  m1 = v8;
  {
    for (;;) {
      unsigned long long v18 = m1;
      bool v19 = v18 >= v16;
      if (v19) {
        goto exit0;
      }
      unsigned long long v20 = v18 + v9;
      m1 = v20;
      unsigned long long v21 = v18 * 4ull;
      *(sycl_vector<float, 4>*)m2_x = *(sycl_vector<float, 4>*)&b0_x[v21];
      bool v22 = v0_y > 0.0f;
      float v23 = m2_x[0ull];
      float v24 = sycl_expf(v23);
      float v25 = sycl_rsqrtf(v0_y);
      float v26 = v24 * v25;
      float v27 = m2_x[0ull];
      float v28 = sycl_logf(v27);
      float v29 = v28 * 0.33333334f;
      float v30 = v26 + v29;
      float v31 = fabsf(v30);
      float v32 = 2.0f * v31;
      float v33 = sycl_expf(v32);
      float v34 = v33 + 1.0f;
      float v35 = sycl_recipf(v34);
      float v36 = 2.0f * v35;
      float v37 = 1.0f - v36;
      bool v38 = v31 < 0.015625f;
      float v39 = copysignf(v37, v30);
      float v40 = v38 ? v30 : v39;
      m0 = v40;
      float v41 = m0;
      float v42 = v41 / v0_y;
      float v43 = truncf(v42);
      float v44 = fmodf(v41, v0_y);
      bool v45 = v44 < 0.0f;
      float v46 = v43 - 1.0f;
      float v47 = v43 + 1.0f;
      float v48 = v22 ? v46 : v47;
      float v49 = v45 ? v48 : v43;
      m2_x[0ull] = v49;
      unsigned long long v50 = v21 + 1ull;
      bool v51 = v0_y > 0.0f;
      float v52 = m2_x[1ull];
      float v53 = sycl_expf(v52);
      float v54 = sycl_rsqrtf(v0_y);
      float v55 = v53 * v54;
      float v56 = m2_x[1ull];
      float v57 = sycl_logf(v56);
      float v58 = v57 * 0.33333334f;
      float v59 = v55 + v58;
      float v60 = fabsf(v59);
      float v61 = 2.0f * v60;
      float v62 = sycl_expf(v61);
      float v63 = v62 + 1.0f;
      float v64 = sycl_recipf(v63);
      float v65 = 2.0f * v64;
      float v66 = 1.0f - v65;
      bool v67 = v60 < 0.015625f;
      float v68 = copysignf(v66, v59);
      float v69 = v67 ? v59 : v68;
      m0 = v69;
      float v70 = m0;
      float v71 = v70 / v0_y;
      float v72 = truncf(v71);
      float v73 = fmodf(v70, v0_y);
      bool v74 = v73 < 0.0f;
      float v75 = v72 - 1.0f;
      float v76 = v72 + 1.0f;
      float v77 = v51 ? v75 : v76;
      float v78 = v74 ? v77 : v72;
      m2_x[1ull] = v78;
      unsigned long long v79 = v21 + 2ull;
      bool v80 = v0_y > 0.0f;
      float v81 = m2_x[2ull];
      float v82 = sycl_expf(v81);
      float v83 = sycl_rsqrtf(v0_y);
      float v84 = v82 * v83;
      float v85 = m2_x[2ull];
      float v86 = sycl_logf(v85);
      float v87 = v86 * 0.33333334f;
      float v88 = v84 + v87;
      float v89 = fabsf(v88);
      float v90 = 2.0f * v89;
      float v91 = sycl_expf(v90);
      float v92 = v91 + 1.0f;
      float v93 = sycl_recipf(v92);
      float v94 = 2.0f * v93;
      float v95 = 1.0f - v94;
      bool v96 = v89 < 0.015625f;
      float v97 = copysignf(v95, v88);
      float v98 = v96 ? v88 : v97;
      m0 = v98;
      float v99 = m0;
      float v100 = v99 / v0_y;
      float v101 = truncf(v100);
      float v102 = fmodf(v99, v0_y);
      bool v103 = v102 < 0.0f;
      float v104 = v101 - 1.0f;
      float v105 = v101 + 1.0f;
      float v106 = v80 ? v104 : v105;
      float v107 = v103 ? v106 : v101;
      m2_x[2ull] = v107;
      unsigned long long v108 = v21 + 3ull;
      bool v109 = v0_y > 0.0f;
      float v110 = m2_x[3ull];
      float v111 = sycl_expf(v110);
      float v112 = sycl_rsqrtf(v0_y);
      float v113 = v111 * v112;
      float v114 = m2_x[3ull];
      float v115 = sycl_logf(v114);
      float v116 = v115 * 0.33333334f;
      float v117 = v113 + v116;
      float v118 = fabsf(v117);
      float v119 = 2.0f * v118;
      float v120 = sycl_expf(v119);
      float v121 = v120 + 1.0f;
      float v122 = sycl_recipf(v121);
      float v123 = 2.0f * v122;
      float v124 = 1.0f - v123;
      bool v125 = v118 < 0.015625f;
      float v126 = copysignf(v124, v117);
      float v127 = v125 ? v117 : v126;
      m0 = v127;
      float v128 = m0;
      float v129 = v128 / v0_y;
      float v130 = truncf(v129);
      float v131 = fmodf(v128, v0_y);
      bool v132 = v131 < 0.0f;
      float v133 = v130 - 1.0f;
      float v134 = v130 + 1.0f;
      float v135 = v109 ? v133 : v134;
      float v136 = v132 ? v135 : v130;
      m2_x[3ull] = v136;
      *(sycl_vector<float, 4>*)&b0_x[v21] = *(sycl_vector<float, 4>*)m2_x;
    }
  } exit0:;
  unsigned long long v137 = v17 + v8;
  m3 = v137;
  {
    for (;;) {
      unsigned long long v138 = m3;
      bool v139 = v138 >= v1_extent;
      if (v139) {
        goto exit1;
      }
      unsigned long long v140 = v138 + v9;
      m3 = v140;
      unsigned long long v141_linear_id = (unsigned long long)v138;
      bool v142 = v0_y > 0.0f;
      float v143 = b0_x[v141_linear_id];
      float v144 = sycl_expf(v143);
      float v145 = sycl_rsqrtf(v0_y);
      float v146 = v144 * v145;
      float v147 = b0_x[v141_linear_id];
      float v148 = sycl_logf(v147);
      float v149 = v148 * 0.33333334f;
      float v150 = v146 + v149;
      float v151 = fabsf(v150);
      float v152 = 2.0f * v151;
      float v153 = sycl_expf(v152);
      float v154 = v153 + 1.0f;
      float v155 = sycl_recipf(v154);
      float v156 = 2.0f * v155;
      float v157 = 1.0f - v156;
      bool v158 = v151 < 0.015625f;
      float v159 = copysignf(v157, v150);
      float v160 = v158 ? v150 : v159;
      m0 = v160;
      float v161 = m0;
      float v162 = v161 / v0_y;
      float v163 = truncf(v162);
      float v164 = fmodf(v161, v0_y);
      bool v165 = v164 < 0.0f;
      float v166 = v163 - 1.0f;
      float v167 = v163 + 1.0f;
      float v168 = v142 ? v166 : v167;
      float v169 = v165 ? v168 : v163;
      b0_x[v141_linear_id] = v169;
    }
  } exit1:;
}
