__device__ inline float sycl_widen(unsigned short bits) { return __builtin_bit_cast(_Float16, bits); }
__device__ inline unsigned short sycl_narrow(float wide) { return __builtin_bit_cast(unsigned short, (_Float16)wide); }
template <class T, int N> struct __attribute__((may_alias)) alignas(sizeof(T) * N) sycl_vector { T elements[N]; };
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
  unsigned long long v13 = v1_extent / 2ull;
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
      unsigned long long v18 = v15 * 2ull;
      short v19 = (short)v0_a;
      unsigned v20 = (unsigned)v19;
      unsigned v21 = v20 << 13u;
      unsigned v22 = v21 | 2143289344u;
      float v23 = __uint_as_float(v22);
      float v24 = sycl_widen(v0_a);
      bool v25 = v24 != v24;
      float v26 = v25 ? v23 : v24;
      double v27 = (double)v26;
      m1_out[0ull] = v27;
      float v28 = sycl_widen(v0_a);
      bool v29 = v28 != v28;
      float v30 = v29 ? v23 : v28;
      double v31 = (double)v30;
      m1_out[1ull] = v31;
      *(sycl_vector<double, 2>*)&b0_out[v18] = *(sycl_vector<double, 2>*)m1_out;
    }
  } exit0:;
  unsigned long long v32 = v14 * 2ull;
  unsigned long long v33 = v32 + v8;
  m2 = v33;
  {
    for (;;) {
      unsigned long long v34 = m2;
      bool v35 = v34 >= v1_extent;
      if (v35) {
        goto exit1;
      }
      unsigned long long v36 = v34 + v9;
      m2 = v36;
      unsigned long long v37_linear_id = (unsigned long long)v34;
      short v38 = (short)v0_a;
      unsigned v39 = (unsigned)v38;
      unsigned v40 = v39 << 13u;
      unsigned v41 = v40 | 2143289344u;
      float v42 = __uint_as_float(v41);
      float v43 = sycl_widen(v0_a);
      bool v44 = v43 != v43;
      float v45 = v44 ? v42 : v43;
      double v46 = (double)v45;
      b0_out[v37_linear_id] = v46;
    }
  } exit1:;
}
