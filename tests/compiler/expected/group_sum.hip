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
  unsigned long long v4 = v0_extent / 256ull;
  unsigned long long v5 = (unsigned long long)blockIdx.y * gridDim.x + blockIdx.x;
  unsigned v6 = threadIdx.x;
  bool v7 = v5 >= v4;
  if (v7) {
    return;
  }
  unsigned long long v8 = (unsigned long long)v6;
  unsigned long long v9 = v5 * 256ull;
  unsigned long long v10_linear_id = v9 + v8;
  unsigned v11 = warpSize;
  float v12 = b0_value[v10_linear_id];
  unsigned v13 = v6 / v11;
  unsigned v14 = v13 * v11;
  unsigned v15 = 256u - v14;
  unsigned v16 = v6 % v11;
  unsigned v17 = 256u % v11;
  bool v18 = v17 == 0u;
  bool v19 = v11 < v15;
  unsigned v20 = v19 ? v11 : v15;
  unsigned v21 = v18 ? v11 : v20;
  m0 = v12;
  m1 = 1u;
  {
    for (;;) {
      unsigned v22 = m1;
      bool v23 = v22 >= v11;
      if (v23) {
        goto exit0;
      }
      float v24 = m0;
      unsigned v25 = __float_as_uint(v24);
      unsigned v26 = threadIdx.x % warpSize;
      unsigned v27 = min((int)(blockDim.x - threadIdx.x / warpSize * warpSize), (int)warpSize);
      unsigned v28 = v26 + v22;
      bool v29 = v28 < v27;
      unsigned v30 = v29 ? v28 : v26;
      unsigned v31 = __shfl(v25, v30);
      float v32 = __uint_as_float(v31);
      unsigned v33 = v16 + v22;
      bool v34 = v33 < v21;
      float v35 = v24 + v32;
      float v36 = v34 ? v35 : v24;
      unsigned v37 = v22 * 2u;
      m0 = v36;
      m1 = v37;
    }
  } exit0:;
  float v38 = m0;
  bool v39 = v16 == 0u;
  unsigned v40 = m2_next_half;
  unsigned v41 = v40 ^ 256u;
  m2_next_half = v41;
  if (v39) {
    unsigned v42 = __float_as_uint(v38);
    unsigned v43 = v40 + v13;
    unsigned long long v44 = (unsigned long long)v43;
    unsigned long long v45 = v44 + 4ull;
    ((unsigned*)local_memory)[v45] = v42;
  }
  __syncthreads();
  unsigned v46 = 256u + v11;
  unsigned v47 = v46 - 1u;
  unsigned long long v48 = (unsigned long long)v40;
  unsigned long long v49 = v48 + 4ull;
  unsigned v50 = v47 / v11;
  unsigned v51 = ((unsigned*)local_memory)[v49];
  float v52 = __uint_as_float(v51);
  m3 = v52;
  m4 = 0u;
  {
    #pragma unroll 4
    for (;;) {
      unsigned v53 = m4;
      unsigned v54 = v53 + 4u;
      bool v55 = v54 > v50;
      if (v55) {
        goto exit1;
      }
      unsigned long long v56 = (unsigned long long)v53;
      unsigned long long v57 = v48 + v56;
      unsigned long long v58 = v57 + 4ull;
      unsigned v59 = v53 + 1u;
      unsigned long long v60 = (unsigned long long)v59;
      unsigned long long v61 = v48 + v60;
      unsigned long long v62 = v61 + 4ull;
      unsigned v63 = v53 + 2u;
      unsigned long long v64 = (unsigned long long)v63;
      unsigned long long v65 = v48 + v64;
      unsigned long long v66 = v65 + 4ull;
      unsigned v67 = v63 + 1u;
      unsigned long long v68 = (unsigned long long)v67;
      unsigned long long v69 = v48 + v68;
      unsigned long long v70 = v69 + 4ull;
      bool v71 = v53 == 0u;
      float v72 = m3;
      unsigned v73 = ((unsigned*)local_memory)[v58];
      float v74 = __uint_as_float(v73);
      unsigned v75 = ((unsigned*)local_memory)[v62];
      float v76 = __uint_as_float(v75);
      float v77 = v74 + v76;
      unsigned v78 = ((unsigned*)local_memory)[v66];
      float v79 = __uint_as_float(v78);
      unsigned v80 = ((unsigned*)local_memory)[v70];
      float v81 = __uint_as_float(v80);
      float v82 = v79 + v81;
      float v83 = v77 + v82;
      float v84 = v72 + v83;
      float v85 = v71 ? v83 : v84;
      m3 = v85;
      m4 = v54;
    }
  } exit1:;
  unsigned v86 = m4;
  bool v87 = 1u < v86;
  unsigned v88 = v87 ? v86 : 1u;
  unsigned v89 = v88 + 2u;
  bool v90 = v89 <= v50;
  m4 = v88;
  if (v90) {
    float v91 = m3;
    unsigned long long v92 = (unsigned long long)v88;
    unsigned long long v93 = v48 + v92;
    unsigned long long v94 = v93 + 4ull;
    unsigned v95 = v88 + 1u;
    unsigned long long v96 = (unsigned long long)v95;
    unsigned long long v97 = v48 + v96;
    unsigned long long v98 = v97 + 4ull;
    unsigned v99 = ((unsigned*)local_memory)[v94];
    float v100 = __uint_as_float(v99);
    unsigned v101 = ((unsigned*)local_memory)[v98];
    float v102 = __uint_as_float(v101);
    float v103 = v100 + v102;
    float v104 = v91 + v103;
    m3 = v104;
    m4 = v89;
  }
  unsigned v105 = m4;
  bool v106 = v105 < v50;
  if (v106) {
    float v107 = m3;
    unsigned long long v108 = (unsigned long long)v105;
    unsigned long long v109 = v48 + v108;
    unsigned long long v110 = v109 + 4ull;
    unsigned v111 = ((unsigned*)local_memory)[v110];
    float v112 = __uint_as_float(v111);
    float v113 = v107 + v112;
    m3 = v113;
  }
  float v114 = m3;
  b0_value[v10_linear_id] = v114;
}
