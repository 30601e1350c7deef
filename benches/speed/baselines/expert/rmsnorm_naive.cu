// A block of 256 for each row, with 16-byte accesses.

__device__ inline float warp_sum(float v) {
#pragma unroll
  for (int step = 16; step > 0; step /= 2) {
    v += __shfl_xor_sync(~0u, v, step);
  }
  return v;
}

// The sum over a block of 256, with one barrier. Each call needs a `partial` of its own.
__device__ inline float block_sum(float v, float *partial) {
  v = warp_sum(v);
  if (threadIdx.x % 32 == 0) {
    partial[threadIdx.x / 32] = v;
  }
  __syncthreads();
  float total = partial[0];
#pragma unroll
  for (int warp = 1; warp < 8; warp++) {
    total += partial[warp];
  }
  return total;
}

extern "C" __global__ void __launch_bounds__(256)
    rmsnorm_naive(int cols, const float4 *__restrict__ x, const float4 *__restrict__ w,
                  float4 *__restrict__ y) {
  __shared__ __align__(16) float partial[8];
  const int c4 = cols / 4, base = blockIdx.x * c4;
  float ss = 0;
#pragma unroll 4
  for (int i = threadIdx.x; i < c4; i += 256) {
    const float4 v = x[base + i];
    ss += v.x * v.x + v.y * v.y + v.z * v.z + v.w * v.w;
  }
  const float scale = rsqrtf(block_sum(ss, partial) / cols + 1e-5f);
#pragma unroll 4
  for (int i = threadIdx.x; i < c4; i += 256) {
    const float4 v = x[base + i], g = w[i];
    y[base + i] =
        make_float4(v.x * scale * g.x, v.y * scale * g.y, v.z * scale * g.z, v.w * scale * g.w);
  }
}
