__device__ inline float sycl_widen(unsigned short bits) { return __builtin_bit_cast(_Float16, bits); }
__device__ inline unsigned short sycl_narrow(float wide) { return __builtin_bit_cast(unsigned short, (_Float16)wide); }
__device__ inline unsigned short sycl_round_to_bf16(float wide) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  unsigned short bits;
  asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(bits) : "f"(wide));
  return bits;
#elif defined(__gfx950__)
  return __builtin_bit_cast(unsigned short, (__bf16)wide);
#else
  unsigned bits = __float_as_uint(wide);
  return wide != wide ? 0x7fffu : (bits + 0x7fffu + (bits >> 16 & 1u)) >> 16;
#endif
}
template <class T, int N> struct alignas(sizeof(T) * N) sycl_vector { T elements[N]; };
extern "C" __global__ void half_conversions(
    unsigned char* __restrict__ b0_x,
    float* __restrict__ b1_copy,
    unsigned char* __restrict__ b2_double,
    unsigned long long v0_extent) {
  b0_x = (unsigned char*)__builtin_assume_aligned(b0_x, 2);
  b2_double = (unsigned char*)__builtin_assume_aligned(b2_double, 2);
  unsigned long long m0 = 0;
  alignas(16) unsigned short m1_x[4];
  alignas(16) float m2_copy[4];
  alignas(16) unsigned short m3_double[4];
  unsigned long long m4 = 0;
  unsigned v1 = blockDim.x;
  unsigned long long v2 = (unsigned long long)v1;
  unsigned long long v3 = (unsigned long long)blockIdx.y * gridDim.x + blockIdx.x;
  unsigned v4 = threadIdx.x;
  unsigned long long v5 = (unsigned long long)v4;
  unsigned long long v6 = v3 * v2;
  unsigned long long v7 = v6 + v5;
  unsigned long long v8 = (unsigned long long)gridDim.y * gridDim.x * blockDim.x;
  unsigned long long v9 = (unsigned long long)b0_x;
  unsigned long long v10 = v9 & 7ull;
  bool v11 = v10 == 0ull;
  bool v12 = v0_extent <= v0_extent;
  bool v13 = v11 & v12;
  unsigned long long v14 = (unsigned long long)b1_copy;
  unsigned long long v15 = v14 & 15ull;
  bool v16 = v15 == 0ull;
  bool v17 = v0_extent <= v0_extent;
  bool v18 = v16 & v17;
  bool v19 = v13 & v18;
  unsigned long long v20 = (unsigned long long)b2_double;
  unsigned long long v21 = v20 & 7ull;
  bool v22 = v21 == 0ull;
  bool v23 = v0_extent <= v0_extent;
  bool v24 = v22 & v23;
  bool v25 = v19 & v24;
  unsigned long long v26 = v0_extent / 4ull;
  unsigned long long v27 = v25 ? v26 : 0ull;
  unsigned long long v28 = v27 * 4ull;
  m0 = v7;
  {
    for (;;) {
      unsigned long long v29 = m0;
      bool v30 = v29 >= v27;
      if (v30) {
        goto exit0;
      }
      unsigned long long v31 = v29 + v8;
      m0 = v31;
      unsigned long long v32 = v29 * 4ull;
      *(sycl_vector<unsigned short, 4>*)m1_x = *(sycl_vector<unsigned short, 4>*)&((unsigned short*)b0_x)[v32];
      unsigned short v33 = m1_x[0ull];
      float v34 = sycl_widen(v33);
      short v35 = (short)v33;
      unsigned v36 = (unsigned)v35;
      unsigned v37 = v36 << 13u;
      unsigned v38 = v37 | 2143289344u;
      float v39 = __uint_as_float(v38);
      bool v40 = v34 != v34;
      float v41 = v40 ? v39 : v34;
      m2_copy[0ull] = v41;
      unsigned short v42 = m1_x[0ull];
      float v43 = sycl_widen(v42);
      float v44 = v43 * 2.0f;
      unsigned short v45 = sycl_round_to_bf16(v44);
      m3_double[0ull] = v45;
      unsigned long long v46 = v32 + 1ull;
      unsigned short v47 = m1_x[1ull];
      float v48 = sycl_widen(v47);
      short v49 = (short)v47;
      unsigned v50 = (unsigned)v49;
      unsigned v51 = v50 << 13u;
      unsigned v52 = v51 | 2143289344u;
      float v53 = __uint_as_float(v52);
      bool v54 = v48 != v48;
      float v55 = v54 ? v53 : v48;
      m2_copy[1ull] = v55;
      unsigned short v56 = m1_x[1ull];
      float v57 = sycl_widen(v56);
      float v58 = v57 * 2.0f;
      unsigned short v59 = sycl_round_to_bf16(v58);
      m3_double[1ull] = v59;
      unsigned long long v60 = v32 + 2ull;
      unsigned short v61 = m1_x[2ull];
      float v62 = sycl_widen(v61);
      short v63 = (short)v61;
      unsigned v64 = (unsigned)v63;
      unsigned v65 = v64 << 13u;
      unsigned v66 = v65 | 2143289344u;
      float v67 = __uint_as_float(v66);
      bool v68 = v62 != v62;
      float v69 = v68 ? v67 : v62;
      m2_copy[2ull] = v69;
      unsigned short v70 = m1_x[2ull];
      float v71 = sycl_widen(v70);
      float v72 = v71 * 2.0f;
      unsigned short v73 = sycl_round_to_bf16(v72);
      m3_double[2ull] = v73;
      unsigned long long v74 = v32 + 3ull;
      unsigned short v75 = m1_x[3ull];
      float v76 = sycl_widen(v75);
      short v77 = (short)v75;
      unsigned v78 = (unsigned)v77;
      unsigned v79 = v78 << 13u;
      unsigned v80 = v79 | 2143289344u;
      float v81 = __uint_as_float(v80);
      bool v82 = v76 != v76;
      float v83 = v82 ? v81 : v76;
      m2_copy[3ull] = v83;
      unsigned short v84 = m1_x[3ull];
      float v85 = sycl_widen(v84);
      float v86 = v85 * 2.0f;
      unsigned short v87 = sycl_round_to_bf16(v86);
      m3_double[3ull] = v87;
      *(sycl_vector<float, 4>*)&b1_copy[v32] = *(sycl_vector<float, 4>*)m2_copy;
      *(sycl_vector<unsigned short, 4>*)&((unsigned short*)b2_double)[v32] = *(sycl_vector<unsigned short, 4>*)m3_double;
    }
  } exit0:;
  unsigned long long v88 = v28 + v7;
  m4 = v88;
  {
    for (;;) {
      unsigned long long v89 = m4;
      bool v90 = v89 >= v0_extent;
      if (v90) {
        goto exit1;
      }
      unsigned long long v91 = v89 + v8;
      m4 = v91;
      unsigned long long v92_linear_id = (unsigned long long)v89;
      unsigned short v93 = ((unsigned short*)b0_x)[v92_linear_id];
      float v94 = sycl_widen(v93);
      short v95 = (short)v93;
      unsigned v96 = (unsigned)v95;
      unsigned v97 = v96 << 13u;
      unsigned v98 = v97 | 2143289344u;
      float v99 = __uint_as_float(v98);
      bool v100 = v94 != v94;
      float v101 = v100 ? v99 : v94;
      b1_copy[v92_linear_id] = v101;
      unsigned short v102 = ((unsigned short*)b0_x)[v92_linear_id];
      float v103 = sycl_widen(v102);
      float v104 = v103 * 2.0f;
      unsigned short v105 = sycl_round_to_bf16(v104);
      ((unsigned short*)b2_double)[v92_linear_id] = v105;
    }
  } exit1:;
}
