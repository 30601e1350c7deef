// A block of 256 fills 32 KiB of shared memory, and each thread reads one word of it.

extern "C" __global__ void __launch_bounds__(256)
    overwrite_tile(const unsigned *__restrict__ x, unsigned *__restrict__ y) {
  __shared__ unsigned tile[8192];
  const int t = threadIdx.x, i = blockIdx.x * 256 + t;
  const unsigned own = x[i];
#pragma unroll
  for (int j = 0; j < 32; j++) {
    tile[j * 256 + t] = own ^ j;
  }
  __syncthreads();
  y[i] = tile[own % 8192];
}
