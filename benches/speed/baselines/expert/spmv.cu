// A matrix in compressed sparse rows times a vector, with a warp for each row.

__device__ inline float warp_sum(float v) {
#pragma unroll
  for (int step = 16; step > 0; step /= 2) {
    v += __shfl_xor_sync(~0u, v, step);
  }
  return v;
}

extern "C" __global__ void __launch_bounds__(256)
    spmv(const int *__restrict__ starts, const int *__restrict__ columns,
         const float *__restrict__ values, const float *__restrict__ x, float *__restrict__ y) {
  const int row = blockIdx.x * 8 + threadIdx.x / 32, lane = threadIdx.x % 32;
  const int end = starts[row + 1];
  float acc = 0;
  // Rows are short, so a plain unrolled loop would do all its work in the remainder loop.
#pragma unroll 1
  for (int i = starts[row] + lane; i < end; i += 128) {
    int column[4];
    float value[4];
#pragma unroll
    for (int j = 0; j < 4; j++) {
      const bool is_entry = i + 32 * j < end;
      column[j] = is_entry ? columns[i + 32 * j] : 0;
      value[j] = is_entry ? values[i + 32 * j] : 0.0f;
    }
#pragma unroll
    for (int j = 0; j < 4; j++) {
      acc += value[j] * (i + 32 * j < end ? x[column[j]] : 0.0f);
    }
  }
  acc = warp_sum(acc);
  if (lane == 0) {
    y[row] = acc;
  }
}
