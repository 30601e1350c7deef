__device__ inline float sycl_widen(unsigned short bits) { return __builtin_bit_cast(_Float16, bits); }
__device__ inline unsigned short sycl_narrow(float wide) { return __builtin_bit_cast(unsigned short, (_Float16)wide); }
template <class T, int N> struct alignas(sizeof(T) * N) sycl_vector { T elements[N]; };
extern "C" __global__ void halves(
    unsigned short v0_a,
    double* __restrict__ b0_out,
    unsigned long long v1_extent) {
  unsigned long long m0 = 0;
  alignas(16) double m1_out[2];
  unsigned long long m2 = 0;
  unsigned v2 = blockDim.x;
  unsigned long long v3 = (unsigned long long)v2;
  unsigned long long v4 = (unsigned long long)blockIdx.y * gridDim.x + blockIdx.x;
  unsigned v5 = threadIdx.x;
  unsigned long long v6 = (unsigned long long)v5;
  unsigned long long v7 = v4 * v3;
  unsigned long long v8 = v7 + v6;
  unsigned long long v9 = (unsigned long long)gridDim.y * gridDim.x * blockDim.x;
  unsigned long long v10 = (unsigned long long)b0_out;
  unsigned long long v11 = v10 & 15ull;
  bool v12 = v11 == 0ull;
  bool v13 = v1_extent <= v1_extent;
  bool v14 = v12 & v13;
  unsigned long long v15 = v1_extent / 2ull;
  unsigned long long v16 = v14 ? v15 : 0ull;
  unsigned long long v17 = v16 * 2ull;
  m0 = v8;
  {
    for (;;) {
      unsigned long long v18 = m0;
      bool v19 = v18 >= v16;
      if (v19) {
        goto exit0;
      }
      unsigned long long v20 = v18 + v9;
      m0 = v20;
      unsigned long long v21 = v18 * 2ull;
      short v22 = (short)v0_a;
      unsigned v23 = (unsigned)v22;
      unsigned v24 = v23 << 13u;
      unsigned v25 = v24 | 2143289344u;
      float v26 = sycl_widen(v0_a);
      float v27 = __uint_as_float(v25);
      bool v28 = v26 != v26;
      float v29 = v28 ? v27 : v26;
      double v30 = (double)v29;
      m1_out[0ull] = v30;
      unsigned long long v31 = v21 + 1ull;
      short v32 = (short)v0_a;
      unsigned v33 = (unsigned)v32;
      unsigned v34 = v33 << 13u;
      unsigned v35 = v34 | 2143289344u;
      float v36 = sycl_widen(v0_a);
      float v37 = __uint_as_float(v35);
      bool v38 = v36 != v36;
      float v39 = v38 ? v37 : v36;
      double v40 = (double)v39;
      m1_out[1ull] = v40;
      *(sycl_vector<double, 2>*)&b0_out[v21] = *(sycl_vector<double, 2>*)m1_out;
    }
  } exit0:;
  unsigned long long v41 = v17 + v8;
  m2 = v41;
  {
    for (;;) {
      unsigned long long v42 = m2;
      bool v43 = v42 >= v1_extent;
      if (v43) {
        goto exit1;
      }
      unsigned long long v44 = v42 + v9;
      m2 = v44;
      unsigned long long v45_linear_id = (unsigned long long)v42;
      short v46 = (short)v0_a;
      unsigned v47 = (unsigned)v46;
      unsigned v48 = v47 << 13u;
      unsigned v49 = v48 | 2143289344u;
      float v50 = sycl_widen(v0_a);
      float v51 = __uint_as_float(v49);
      bool v52 = v50 != v50;
      float v53 = v52 ? v51 : v50;
      double v54 = (double)v53;
      b0_out[v45_linear_id] = v54;
    }
  } exit1:;
}
