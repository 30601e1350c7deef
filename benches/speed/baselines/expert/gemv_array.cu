// A warp for each row of bf16, with 16-byte loads.

// The two bf16 of a word.
__device__ inline float low(unsigned pair) { return __uint_as_float(pair << 16); }
__device__ inline float high(unsigned pair) { return __uint_as_float(pair & 0xffff0000u); }

__device__ inline float warp_sum(float v) {
#pragma unroll
  for (int step = 16; step > 0; step /= 2) {
    v += __shfl_xor_sync(~0u, v, step);
  }
  return v;
}

extern "C" __global__ void __launch_bounds__(128)
    gemv_array(int k8, const uint4 *__restrict__ w, const uint4 *__restrict__ x,
               float *__restrict__ y) {
  const int row = blockIdx.x * 4 + threadIdx.x / 32, lane = threadIdx.x % 32;
  float acc = 0;
#pragma unroll 4
  for (int i = lane; i < k8; i += 32) {
    const uint4 a = w[row * k8 + i], b = x[i];
    const unsigned p[4] = {a.x, a.y, a.z, a.w}, q[4] = {b.x, b.y, b.z, b.w};
#pragma unroll
    for (int j = 0; j < 4; j++) {
      acc += low(p[j]) * low(q[j]);
      acc += high(p[j]) * high(q[j]);
    }
  }
  acc = warp_sum(acc);
  if (lane == 0) {
    y[row] = acc;
  }
}
