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
template <class T, int N> struct __attribute__((may_alias)) alignas(sizeof(T) * N) sycl_vector { T elements[N]; };
extern "C" __global__ void approximations(
    float v0_y,
    float* __restrict__ b0_x,
    unsigned long long v1_extent) {
  unsigned long long m0 = 0;
  alignas(16) float m1_x[4];
  unsigned long long m2 = 0;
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
  unsigned long long v13 = v1_extent / 4ull;
  unsigned long long v14 = v12 ? v13 : 0ull;
  m0 = v8;
  {
    for (;;) {
      unsigned long long v15 = m0;
      bool v16 = v15 >= v14;
      if (v16) {
        goto exit0;
      }
      unsigned long long v17 = v15 + v9;
      m0 = v17;
      unsigned long long v18 = v15 * 4ull;
      *(sycl_vector<float, 4>*)m1_x = *(sycl_vector<float, 4>*)&b0_x[v18];
      bool v19 = v0_y > 0.0f;
      float v20 = m1_x[0ull];
      float v21 = sycl_expf(v20);
      float v22 = sycl_rsqrtf(v0_y);
      float v23 = v21 * v22;
      float v24 = sycl_logf(v20);
      float v25 = v24 * 0.33333334f;
      float v26 = v23 + v25;
      float v27 = fabsf(v26);
      float v28 = 2.0f * v27;
      float v29 = sycl_expf(v28);
      float v30 = v29 + 1.0f;
      float v31 = sycl_recipf(v30);
      float v32 = 2.0f * v31;
      float v33 = 1.0f - v32;
      bool v34 = v27 < 0.015625f;
      float v35 = copysignf(v33, v26);
      float v36 = v34 ? v26 : v35;
      float v37 = v36 / v0_y;
      float v38 = truncf(v37);
      float v39 = fmodf(v36, v0_y);
      bool v40 = v39 < 0.0f;
      float v41 = v38 - 1.0f;
      float v42 = v38 + 1.0f;
      float v43 = v19 ? v41 : v42;
      float v44 = v40 ? v43 : v38;
      m1_x[0ull] = v44;
      float v45 = m1_x[1ull];
      float v46 = sycl_expf(v45);
      float v47 = sycl_rsqrtf(v0_y);
      float v48 = v46 * v47;
      float v49 = sycl_logf(v45);
      float v50 = v49 * 0.33333334f;
      float v51 = v48 + v50;
      float v52 = fabsf(v51);
      float v53 = 2.0f * v52;
      float v54 = sycl_expf(v53);
      float v55 = v54 + 1.0f;
      float v56 = sycl_recipf(v55);
      float v57 = 2.0f * v56;
      float v58 = 1.0f - v57;
      bool v59 = v52 < 0.015625f;
      float v60 = copysignf(v58, v51);
      float v61 = v59 ? v51 : v60;
      float v62 = v61 / v0_y;
      float v63 = truncf(v62);
      float v64 = fmodf(v61, v0_y);
      bool v65 = v64 < 0.0f;
      float v66 = v63 - 1.0f;
      float v67 = v63 + 1.0f;
      float v68 = v19 ? v66 : v67;
      float v69 = v65 ? v68 : v63;
      m1_x[1ull] = v69;
      float v70 = m1_x[2ull];
      float v71 = sycl_expf(v70);
      float v72 = sycl_rsqrtf(v0_y);
      float v73 = v71 * v72;
      float v74 = sycl_logf(v70);
      float v75 = v74 * 0.33333334f;
      float v76 = v73 + v75;
      float v77 = fabsf(v76);
      float v78 = 2.0f * v77;
      float v79 = sycl_expf(v78);
      float v80 = v79 + 1.0f;
      float v81 = sycl_recipf(v80);
      float v82 = 2.0f * v81;
      float v83 = 1.0f - v82;
      bool v84 = v77 < 0.015625f;
      float v85 = copysignf(v83, v76);
      float v86 = v84 ? v76 : v85;
      float v87 = v86 / v0_y;
      float v88 = truncf(v87);
      float v89 = fmodf(v86, v0_y);
      bool v90 = v89 < 0.0f;
      float v91 = v88 - 1.0f;
      float v92 = v88 + 1.0f;
      float v93 = v19 ? v91 : v92;
      float v94 = v90 ? v93 : v88;
      m1_x[2ull] = v94;
      float v95 = m1_x[3ull];
      float v96 = sycl_expf(v95);
      float v97 = sycl_rsqrtf(v0_y);
      float v98 = v96 * v97;
      float v99 = sycl_logf(v95);
      float v100 = v99 * 0.33333334f;
      float v101 = v98 + v100;
      float v102 = fabsf(v101);
      float v103 = 2.0f * v102;
      float v104 = sycl_expf(v103);
      float v105 = v104 + 1.0f;
      float v106 = sycl_recipf(v105);
      float v107 = 2.0f * v106;
      float v108 = 1.0f - v107;
      bool v109 = v102 < 0.015625f;
      float v110 = copysignf(v108, v101);
      float v111 = v109 ? v101 : v110;
      float v112 = v111 / v0_y;
      float v113 = truncf(v112);
      float v114 = fmodf(v111, v0_y);
      bool v115 = v114 < 0.0f;
      float v116 = v113 - 1.0f;
      float v117 = v113 + 1.0f;
      float v118 = v19 ? v116 : v117;
      float v119 = v115 ? v118 : v113;
      m1_x[3ull] = v119;
      *(sycl_vector<float, 4>*)&b0_x[v18] = *(sycl_vector<float, 4>*)m1_x;
    }
  } exit0:;
  unsigned long long v120 = v14 * 4ull;
  unsigned long long v121 = v120 + v8;
  m2 = v121;
  {
    for (;;) {
      unsigned long long v122 = m2;
      bool v123 = v122 >= v1_extent;
      if (v123) {
        goto exit1;
      }
      unsigned long long v124 = v122 + v9;
      m2 = v124;
      unsigned long long v125_linear_id = (unsigned long long)v122;
      bool v126 = v0_y > 0.0f;
      float v127 = b0_x[v125_linear_id];
      float v128 = sycl_expf(v127);
      float v129 = sycl_rsqrtf(v0_y);
      float v130 = v128 * v129;
      float v131 = b0_x[v125_linear_id];
      float v132 = sycl_logf(v131);
      float v133 = v132 * 0.33333334f;
      float v134 = v130 + v133;
      float v135 = fabsf(v134);
      float v136 = 2.0f * v135;
      float v137 = sycl_expf(v136);
      float v138 = v137 + 1.0f;
      float v139 = sycl_recipf(v138);
      float v140 = 2.0f * v139;
      float v141 = 1.0f - v140;
      bool v142 = v135 < 0.015625f;
      float v143 = copysignf(v141, v134);
      float v144 = v142 ? v134 : v143;
      float v145 = v144 / v0_y;
      float v146 = truncf(v145);
      float v147 = fmodf(v144, v0_y);
      bool v148 = v147 < 0.0f;
      float v149 = v146 - 1.0f;
      float v150 = v146 + 1.0f;
      float v151 = v126 ? v149 : v150;
      float v152 = v148 ? v151 : v146;
      b0_x[v125_linear_id] = v152;
    }
  } exit1:;
}
