// Tiles of 128 by 128 by 16, and 8 by 8 for each thread. Two blocks fit a multiprocessor.

constexpr int BK = 16;

extern "C" __global__ void __launch_bounds__(256, 2)
    sgemm(int n, const float4 *__restrict__ a, const float4 *__restrict__ b,
          float4 *__restrict__ c) {
  __shared__ __align__(16) float at[BK * 128];
  __shared__ float4 bt[BK * 32];
  const int by = blockIdx.y, bx = blockIdx.x, t = threadIdx.x;
  const int ty = t / 16, tx = t % 16, n4 = n / 4;
  a += (by * 128 + t / 2) * n4 + t % 2;
  b += t / 32 * n4 + bx * 32 + t % 32;
  float acc[8][8] = {};
  for (int k0 = 0; k0 < n; k0 += BK, a += BK / 4, b += BK * n4) {
#pragma unroll
    for (int p = 0; p < BK / 8; p++) {
      const float4 v = a[p * 2];
      float *to = at + (p * 8 + t % 2 * 4) * 128 + t / 2;
      to[0] = v.x;
      to[128] = v.y;
      to[256] = v.z;
      to[384] = v.w;
      bt[p * 256 + t] = b[p * 8 * n4];
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < BK; k++) {
      const float4 *column = reinterpret_cast<const float4 *>(at) + k * 32;
      const float4 a0 = column[ty], a1 = column[16 + ty];
      const float4 b0 = bt[k * 32 + tx], b1 = bt[k * 32 + 16 + tx];
      const float ra[8] = {a0.x, a0.y, a0.z, a0.w, a1.x, a1.y, a1.z, a1.w};
      const float rb[8] = {b0.x, b0.y, b0.z, b0.w, b1.x, b1.y, b1.z, b1.w};
#pragma unroll
      for (int i = 0; i < 8; i++) {
#pragma unroll
        for (int j = 0; j < 8; j++) {
          acc[i][j] += ra[i] * rb[j];
        }
      }
    }
    __syncthreads();
  }
#pragma unroll
  for (int i = 0; i < 8; i++) {
#pragma unroll
    for (int h = 0; h < 2; h++) {
      const float *v = acc[i] + h * 4;
      c[(by * 128 + i / 4 * 64 + ty * 4 + i % 4) * n4 + bx * 32 + h * 16 + tx] =
          make_float4(v[0], v[1], v[2], v[3]);
    }
  }
}
