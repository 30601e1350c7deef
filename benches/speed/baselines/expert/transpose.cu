// A block of 32 by 8 moves a tile of 32 by 32, whose rows are padded against bank conflicts.

extern "C" __global__ void __launch_bounds__(256)
    transpose(int rows, int cols, const float *__restrict__ from, float *__restrict__ to) {
  __shared__ float tile[32][33];
  const int by = blockIdx.y, bx = blockIdx.x, ty = threadIdx.y, tx = threadIdx.x;
#pragma unroll
  for (int j = 0; j < 32; j += 8) {
    tile[ty + j][tx] = from[(by * 32 + ty + j) * cols + bx * 32 + tx];
  }
  __syncthreads();
#pragma unroll
  for (int j = 0; j < 32; j += 8) {
    to[(bx * 32 + ty + j) * rows + by * 32 + tx] = tile[tx][ty + j];
  }
}
