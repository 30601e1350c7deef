// A block of 256 for each row, in three passes with 16-byte accesses.

// Combines the values of a block, with one barrier. Each call needs a `partial` of its own.
template <class Op> __device__ inline float block_reduce(float v, float *partial, Op op) {
#pragma unroll
  for (int step = 16; step > 0; step /= 2) {
    v = op(v, __shfl_xor_sync(~0u, v, step));
  }
  if (threadIdx.x % 32 == 0) {
    partial[threadIdx.x / 32] = v;
  }
  __syncthreads();
  float total = partial[0];
#pragma unroll
  for (int warp = 1; warp < 8; warp++) {
    total = op(total, partial[warp]);
  }
  return total;
}

extern "C" __global__ void __launch_bounds__(256)
    softmax(int cols, const float4 *__restrict__ x, float4 *__restrict__ y) {
  __shared__ __align__(16) float partial[2][8];
  const int c4 = cols / 4, base = blockIdx.x * c4;
  float most = __uint_as_float(0xff800000u); // Minus infinity.
#pragma unroll 4
  for (int i = threadIdx.x; i < c4; i += 256) {
    const float4 v = x[base + i];
    most = fmaxf(most, fmaxf(fmaxf(v.x, v.y), fmaxf(v.z, v.w)));
  }
  most = block_reduce(most, partial[0], [](float a, float b) { return fmaxf(a, b); });
  float sum = 0;
#pragma unroll 4
  for (int i = threadIdx.x; i < c4; i += 256) {
    const float4 v = x[base + i];
    sum += expf(v.x - most) + expf(v.y - most) + expf(v.z - most) + expf(v.w - most);
  }
  const float scale = 1.0f / block_reduce(sum, partial[1], [](float a, float b) { return a + b; });
#pragma unroll 4
  for (int i = threadIdx.x; i < c4; i += 256) {
    const float4 v = x[base + i];
    y[base + i] = make_float4(expf(v.x - most) * scale, expf(v.y - most) * scale,
                              expf(v.z - most) * scale, expf(v.w - most) * scale);
  }
}
