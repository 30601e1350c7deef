// A warp for each row. A word holds eight weights of four bits, and 16 words share a scale.

__device__ inline float from_half(unsigned short bits) {
  float v;
  asm("cvt.f32.f16 %0, %1;" : "=f"(v) : "h"(bits));
  return v;
}

__device__ inline float warp_sum(float v) {
#pragma unroll
  for (int step = 16; step > 0; step /= 2) {
    v += __shfl_xor_sync(~0u, v, step);
  }
  return v;
}

extern "C" __global__ void __launch_bounds__(128)
    gemv_q4(int words, const unsigned *__restrict__ w, const unsigned short *__restrict__ scales,
            const uint4 *__restrict__ x, float *__restrict__ y) {
  const int row = blockIdx.x * 4 + threadIdx.x / 32, lane = threadIdx.x % 32;
  w += row * words;
  scales += row * words / 16;
  float acc = 0;
#pragma unroll 4
  for (int i = lane; i < words; i += 32) {
    const unsigned word = w[i];
    const uint4 v = x[i];
    const unsigned pairs[4] = {v.x, v.y, v.z, v.w};
    float dot = 0;
#pragma unroll
    for (int j = 0; j < 8; j++) {
      dot += float(int(word >> 4 * j & 15) - 8) * from_half(pairs[j / 2] >> j % 2 * 16);
    }
    acc += from_half(scales[i >> 4]) * dot;
  }
  acc = warp_sum(acc);
  if (lane == 0) {
    y[row] = acc;
  }
}
