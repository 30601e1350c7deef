// A warp for each row, and four lanes for each block of 32 bytes.

// A block of weights is aligned to only two bytes, so its bytes load in pairs.
struct Q8 {
  unsigned short d, qs[16];
};

struct Q81 {
  unsigned short d, s;
  int qs[8];
};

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
    q8_naive(int nb, const Q8 *__restrict__ w, const Q81 *__restrict__ x, float *__restrict__ y) {
  const int row = blockIdx.x * 4 + threadIdx.x / 32, lane = threadIdx.x % 32;
  const int part = lane % 4;
  float acc = 0;
#pragma unroll 4
  for (int b = lane / 4; b < nb; b += 8) {
    const Q8 &wb = w[row * nb + b];
    const Q81 &xb = x[b];
    int dot = 0;
#pragma unroll
    for (int j = 0; j < 2; j++) {
      const int four = wb.qs[part * 4 + j * 2] | unsigned(wb.qs[part * 4 + j * 2 + 1]) << 16;
      dot = __dp4a(four, xb.qs[part * 2 + j], dot);
    }
    acc += from_half(wb.d) * from_half(xb.d) * dot;
  }
  acc = warp_sum(acc);
  if (lane == 0) {
    y[row] = acc;
  }
}
