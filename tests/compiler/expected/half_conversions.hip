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
template <class T, int N> struct __attribute__((may_alias)) alignas(sizeof(T) * N) sycl_vector { T elements[N]; };
extern "C" __global__ void half_conversions(
    unsigned char* __restrict__ b0_x,
    float* __restrict__ b1_copy,
    unsigned char* __restrict__ b2_double,
    unsigned long long v0_extent) {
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
  unsigned long long v12 = (unsigned long long)b1_copy;
  unsigned long long v13 = v12 & 15ull;
  bool v14 = v13 == 0ull;
  bool v15 = v11 & v14;
  unsigned long long v16 = (unsigned long long)b2_double;
  unsigned long long v17 = v16 & 7ull;
  bool v18 = v17 == 0ull;
  bool v19 = v15 & v18;
  unsigned long long v20 = v0_extent / 4ull;
  unsigned long long v21 = v19 ? v20 : 0ull;
  unsigned long long v22 = v21 * 4ull;
  m0 = v7;
  {
    for (;;) {
      unsigned long long v23 = m0;
      bool v24 = v23 >= v21;
      if (v24) {
        goto exit0;
      }
      unsigned long long v25 = v23 + v8;
      m0 = v25;
      unsigned long long v26 = v23 * 4ull;
      { sycl_vector<unsigned, 2> words = *(sycl_vector<unsigned, 2>*)&((unsigned short*)b0_x)[v26]; m1_x[0] = (words.elements[0] >> 0); m1_x[1] = (words.elements[0] >> 16); m1_x[2] = (words.elements[1] >> 0); m1_x[3] = (words.elements[1] >> 16); }
      unsigned short v27 = m1_x[0ull];
      float v28 = sycl_widen(v27);
      short v29 = (short)v27;
      unsigned v30 = (unsigned)v29;
      unsigned v31 = v30 << 13u;
      unsigned v32 = v31 | 2143289344u;
      float v33 = __uint_as_float(v32);
      bool v34 = v28 != v28;
      float v35 = v34 ? v33 : v28;
      m2_copy[0ull] = v35;
      float v36 = sycl_widen(v27);
      float v37 = v36 * 2.0f;
      unsigned short v38 = sycl_round_to_bf16(v37);
      m3_double[0ull] = v38;
      unsigned short v39 = m1_x[1ull];
      float v40 = sycl_widen(v39);
      short v41 = (short)v39;
      unsigned v42 = (unsigned)v41;
      unsigned v43 = v42 << 13u;
      unsigned v44 = v43 | 2143289344u;
      float v45 = __uint_as_float(v44);
      bool v46 = v40 != v40;
      float v47 = v46 ? v45 : v40;
      m2_copy[1ull] = v47;
      float v48 = sycl_widen(v39);
      float v49 = v48 * 2.0f;
      unsigned short v50 = sycl_round_to_bf16(v49);
      m3_double[1ull] = v50;
      unsigned short v51 = m1_x[2ull];
      float v52 = sycl_widen(v51);
      short v53 = (short)v51;
      unsigned v54 = (unsigned)v53;
      unsigned v55 = v54 << 13u;
      unsigned v56 = v55 | 2143289344u;
      float v57 = __uint_as_float(v56);
      bool v58 = v52 != v52;
      float v59 = v58 ? v57 : v52;
      m2_copy[2ull] = v59;
      float v60 = sycl_widen(v51);
      float v61 = v60 * 2.0f;
      unsigned short v62 = sycl_round_to_bf16(v61);
      m3_double[2ull] = v62;
      unsigned short v63 = m1_x[3ull];
      float v64 = sycl_widen(v63);
      short v65 = (short)v63;
      unsigned v66 = (unsigned)v65;
      unsigned v67 = v66 << 13u;
      unsigned v68 = v67 | 2143289344u;
      float v69 = __uint_as_float(v68);
      bool v70 = v64 != v64;
      float v71 = v70 ? v69 : v64;
      m2_copy[3ull] = v71;
      float v72 = sycl_widen(v63);
      float v73 = v72 * 2.0f;
      unsigned short v74 = sycl_round_to_bf16(v73);
      m3_double[3ull] = v74;
      *(sycl_vector<float, 4>*)&b1_copy[v26] = *(sycl_vector<float, 4>*)m2_copy;
      *(sycl_vector<unsigned short, 4>*)&((unsigned short*)b2_double)[v26] = *(sycl_vector<unsigned short, 4>*)m3_double;
    }
  } exit0:;
  unsigned long long v75 = v22 + v7;
  m4 = v75;
  {
    for (;;) {
      unsigned long long v76 = m4;
      bool v77 = v76 >= v0_extent;
      if (v77) {
        goto exit1;
      }
      unsigned long long v78 = v76 + v8;
      m4 = v78;
      unsigned long long v79_linear_id = (unsigned long long)v76;
      unsigned short v80 = ((unsigned short*)b0_x)[v79_linear_id];
      float v81 = sycl_widen(v80);
      short v82 = (short)v80;
      unsigned v83 = (unsigned)v82;
      unsigned v84 = v83 << 13u;
      unsigned v85 = v84 | 2143289344u;
      float v86 = __uint_as_float(v85);
      bool v87 = v81 != v81;
      float v88 = v87 ? v86 : v81;
      b1_copy[v79_linear_id] = v88;
      float v89 = sycl_widen(v80);
      float v90 = v89 * 2.0f;
      unsigned short v91 = sycl_round_to_bf16(v90);
      ((unsigned short*)b2_double)[v79_linear_id] = v91;
    }
  } exit1:;
}
