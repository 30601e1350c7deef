// A block of 256 for each row of bf16. Its two sums share one barrier.

// The two bf16 of a word.
__device__ inline float low(unsigned pair) { return __uint_as_float(pair << 16); }
__device__ inline float high(unsigned pair) { return __uint_as_float(pair & 0xffff0000u); }

__device__ inline unsigned pack(float low, float high) {
  unsigned pair;
  asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
  return pair;
}

__device__ inline float warp_sum(float v) {
#pragma unroll
  for (int step = 16; step > 0; step /= 2) {
    v += __shfl_xor_sync(~0u, v, step);
  }
  return v;
}

extern "C" __global__ void __launch_bounds__(256)
    layernorm(int c8, const uint4 *__restrict__ x, const uint4 *__restrict__ w,
              const uint4 *__restrict__ b, uint4 *__restrict__ y) {
  __shared__ __align__(16) float2 partial[8];
  const int base = blockIdx.x * c8;
  float s = 0, ss = 0;
#pragma unroll 2
  for (int i = threadIdx.x; i < c8; i += 256) {
    const uint4 v = x[base + i];
    const unsigned pairs[4] = {v.x, v.y, v.z, v.w};
#pragma unroll
    for (int j = 0; j < 4; j++) {
      const float p = low(pairs[j]), q = high(pairs[j]);
      s += p + q;
      ss = fmaf(q, q, fmaf(p, p, ss));
    }
  }
  s = warp_sum(s);
  ss = warp_sum(ss);
  if (threadIdx.x % 32 == 0) {
    partial[threadIdx.x / 32] = make_float2(s, ss);
  }
  __syncthreads();
  s = ss = 0;
#pragma unroll
  for (int warp = 0; warp < 8; warp++) {
    s += partial[warp].x;
    ss += partial[warp].y;
  }
  const float n = c8 * 8, mean = s / n, scale = rsqrtf(ss / n - mean * mean + 1e-5f);
  const auto normal = [=](unsigned v, unsigned g, unsigned h) {
    return pack((low(v) - mean) * scale * low(g) + low(h),
                (high(v) - mean) * scale * high(g) + high(h));
  };
#pragma unroll 2
  for (int i = threadIdx.x; i < c8; i += 256) {
    const uint4 v = x[base + i], g = w[i], h = b[i];
    y[base + i] = make_uint4(normal(v.x, g.x, h.x), normal(v.y, g.y, h.y), normal(v.z, g.z, h.z),
                             normal(v.w, g.w, h.w));
  }
}
