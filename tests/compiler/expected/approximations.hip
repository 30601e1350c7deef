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
  unsigned long long v15 = v14 * 4ull;
  m0 = v8;
  {
    for (;;) {
      unsigned long long v16 = m0;
      bool v17 = v16 >= v14;
      if (v17) {
        goto exit0;
      }
      unsigned long long v18 = v16 + v9;
      m0 = v18;
      unsigned long long v19 = v16 * 4ull;
      *(sycl_vector<float, 4>*)m1_x = *(sycl_vector<float, 4>*)&b0_x[v19];
      bool v20 = v0_y > 0.0f;
      float v21 = m1_x[0ull];
      float v22 = sycl_expf(v21);
      float v23 = sycl_rsqrtf(v0_y);
      float v24 = v22 * v23;
      float v25 = sycl_logf(v21);
      float v26 = v25 * 0.33333334f;
      float v27 = v24 + v26;
      float v28 = fabsf(v27);
      float v29 = 2.0f * v28;
      float v30 = sycl_expf(v29);
      float v31 = v30 + 1.0f;
      float v32 = sycl_recipf(v31);
      float v33 = 2.0f * v32;
      float v34 = 1.0f - v33;
      bool v35 = v28 < 0.015625f;
      float v36 = copysignf(v34, v27);
      float v37 = v35 ? v27 : v36;
      float v38 = v37 / v0_y;
      float v39 = truncf(v38);
      float v40 = fmodf(v37, v0_y);
      bool v41 = v40 < 0.0f;
      float v42 = v39 - 1.0f;
      float v43 = v39 + 1.0f;
      float v44 = v20 ? v42 : v43;
      float v45 = v41 ? v44 : v39;
      m1_x[0ull] = v45;
      float v46 = m1_x[1ull];
      float v47 = sycl_expf(v46);
      float v48 = sycl_rsqrtf(v0_y);
      float v49 = v47 * v48;
      float v50 = sycl_logf(v46);
      float v51 = v50 * 0.33333334f;
      float v52 = v49 + v51;
      float v53 = fabsf(v52);
      float v54 = 2.0f * v53;
      float v55 = sycl_expf(v54);
      float v56 = v55 + 1.0f;
      float v57 = sycl_recipf(v56);
      float v58 = 2.0f * v57;
      float v59 = 1.0f - v58;
      bool v60 = v53 < 0.015625f;
      float v61 = copysignf(v59, v52);
      float v62 = v60 ? v52 : v61;
      float v63 = v62 / v0_y;
      float v64 = truncf(v63);
      float v65 = fmodf(v62, v0_y);
      bool v66 = v65 < 0.0f;
      float v67 = v64 - 1.0f;
      float v68 = v64 + 1.0f;
      float v69 = v20 ? v67 : v68;
      float v70 = v66 ? v69 : v64;
      m1_x[1ull] = v70;
      float v71 = m1_x[2ull];
      float v72 = sycl_expf(v71);
      float v73 = sycl_rsqrtf(v0_y);
      float v74 = v72 * v73;
      float v75 = sycl_logf(v71);
      float v76 = v75 * 0.33333334f;
      float v77 = v74 + v76;
      float v78 = fabsf(v77);
      float v79 = 2.0f * v78;
      float v80 = sycl_expf(v79);
      float v81 = v80 + 1.0f;
      float v82 = sycl_recipf(v81);
      float v83 = 2.0f * v82;
      float v84 = 1.0f - v83;
      bool v85 = v78 < 0.015625f;
      float v86 = copysignf(v84, v77);
      float v87 = v85 ? v77 : v86;
      float v88 = v87 / v0_y;
      float v89 = truncf(v88);
      float v90 = fmodf(v87, v0_y);
      bool v91 = v90 < 0.0f;
      float v92 = v89 - 1.0f;
      float v93 = v89 + 1.0f;
      float v94 = v20 ? v92 : v93;
      float v95 = v91 ? v94 : v89;
      m1_x[2ull] = v95;
      float v96 = m1_x[3ull];
      float v97 = sycl_expf(v96);
      float v98 = sycl_rsqrtf(v0_y);
      float v99 = v97 * v98;
      float v100 = sycl_logf(v96);
      float v101 = v100 * 0.33333334f;
      float v102 = v99 + v101;
      float v103 = fabsf(v102);
      float v104 = 2.0f * v103;
      float v105 = sycl_expf(v104);
      float v106 = v105 + 1.0f;
      float v107 = sycl_recipf(v106);
      float v108 = 2.0f * v107;
      float v109 = 1.0f - v108;
      bool v110 = v103 < 0.015625f;
      float v111 = copysignf(v109, v102);
      float v112 = v110 ? v102 : v111;
      float v113 = v112 / v0_y;
      float v114 = truncf(v113);
      float v115 = fmodf(v112, v0_y);
      bool v116 = v115 < 0.0f;
      float v117 = v114 - 1.0f;
      float v118 = v114 + 1.0f;
      float v119 = v20 ? v117 : v118;
      float v120 = v116 ? v119 : v114;
      m1_x[3ull] = v120;
      *(sycl_vector<float, 4>*)&b0_x[v19] = *(sycl_vector<float, 4>*)m1_x;
    }
  } exit0:;
  unsigned long long v121 = v15 + v8;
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
