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
  m0 = v7;
  {
    for (;;) {
      unsigned long long v22 = m0;
      bool v23 = v22 >= v21;
      if (v23) {
        goto exit0;
      }
      unsigned long long v24 = v22 + v8;
      m0 = v24;
      unsigned long long v25 = v22 * 4ull;
      { sycl_vector<unsigned, 2> words = *(sycl_vector<unsigned, 2>*)&((unsigned short*)b0_x)[v25]; m1_x[0] = (words.elements[0] >> 0); m1_x[1] = (words.elements[0] >> 16); m1_x[2] = (words.elements[1] >> 0); m1_x[3] = (words.elements[1] >> 16); }
      unsigned short v26 = m1_x[0ull];
      float v27 = sycl_widen(v26);
      short v28 = (short)v26;
      unsigned v29 = (unsigned)v28;
      unsigned v30 = v29 << 13u;
      unsigned v31 = v30 | 2143289344u;
      float v32 = __uint_as_float(v31);
      bool v33 = v27 != v27;
      float v34 = v33 ? v32 : v27;
      m2_copy[0ull] = v34;
      float v35 = sycl_widen(v26);
      float v36 = v35 * 2.0f;
      unsigned short v37 = sycl_round_to_bf16(v36);
      m3_double[0ull] = v37;
      unsigned short v38 = m1_x[1ull];
      float v39 = sycl_widen(v38);
      short v40 = (short)v38;
      unsigned v41 = (unsigned)v40;
      unsigned v42 = v41 << 13u;
      unsigned v43 = v42 | 2143289344u;
      float v44 = __uint_as_float(v43);
      bool v45 = v39 != v39;
      float v46 = v45 ? v44 : v39;
      m2_copy[1ull] = v46;
      float v47 = sycl_widen(v38);
      float v48 = v47 * 2.0f;
      unsigned short v49 = sycl_round_to_bf16(v48);
      m3_double[1ull] = v49;
      unsigned short v50 = m1_x[2ull];
      float v51 = sycl_widen(v50);
      short v52 = (short)v50;
      unsigned v53 = (unsigned)v52;
      unsigned v54 = v53 << 13u;
      unsigned v55 = v54 | 2143289344u;
      float v56 = __uint_as_float(v55);
      bool v57 = v51 != v51;
      float v58 = v57 ? v56 : v51;
      m2_copy[2ull] = v58;
      float v59 = sycl_widen(v50);
      float v60 = v59 * 2.0f;
      unsigned short v61 = sycl_round_to_bf16(v60);
      m3_double[2ull] = v61;
      unsigned short v62 = m1_x[3ull];
      float v63 = sycl_widen(v62);
      short v64 = (short)v62;
      unsigned v65 = (unsigned)v64;
      unsigned v66 = v65 << 13u;
      unsigned v67 = v66 | 2143289344u;
      float v68 = __uint_as_float(v67);
      bool v69 = v63 != v63;
      float v70 = v69 ? v68 : v63;
      m2_copy[3ull] = v70;
      float v71 = sycl_widen(v62);
      float v72 = v71 * 2.0f;
      unsigned short v73 = sycl_round_to_bf16(v72);
      m3_double[3ull] = v73;
      *(sycl_vector<float, 4>*)&b1_copy[v25] = *(sycl_vector<float, 4>*)m2_copy;
      *(sycl_vector<unsigned short, 4>*)&((unsigned short*)b2_double)[v25] = *(sycl_vector<unsigned short, 4>*)m3_double;
    }
  } exit0:;
  unsigned long long v74 = v21 * 4ull;
  unsigned long long v75 = v74 + v7;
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
