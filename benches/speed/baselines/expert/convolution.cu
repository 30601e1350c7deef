// A block of 16 by 16 loads its tile with a halo, and each thread filters one pixel.

constexpr int BLOCK = 16, RADIUS = 2, TAPS = 2 * RADIUS + 1, SPAN = BLOCK + 2 * RADIUS;

extern "C" __global__ void __launch_bounds__(256)
    convolution(int height, int width, const float *__restrict__ image,
                const float *__restrict__ weights, float *__restrict__ out) {
  __shared__ float tile[SPAN * SPAN];
  const int top = blockIdx.y * BLOCK, left = blockIdx.x * BLOCK, ty = threadIdx.y, tx = threadIdx.x;
#pragma unroll
  for (int first = 0; first < SPAN * SPAN; first += BLOCK * BLOCK) {
    const unsigned i = first + ty * BLOCK + tx;
    if (i < SPAN * SPAN) {
      // A position before the edge wraps around, and so fails the same comparison as one after it.
      const unsigned y = top + i / SPAN - RADIUS, x = left + i % SPAN - RADIUS;
      tile[i] = y < unsigned(height) && x < unsigned(width) ? image[y * width + x] : 0.0f;
    }
  }
  float w[TAPS * TAPS];
#pragma unroll
  for (int i = 0; i < TAPS * TAPS / 4; i++) {
    const float4 v = reinterpret_cast<const float4 *>(weights)[i];
    w[4 * i] = v.x;
    w[4 * i + 1] = v.y;
    w[4 * i + 2] = v.z;
    w[4 * i + 3] = v.w;
  }
  w[TAPS * TAPS - 1] = weights[TAPS * TAPS - 1];
  __syncthreads();
  float sum = 0;
#pragma unroll
  for (int i = 0; i < TAPS * TAPS; i++) {
    sum += w[i] * tile[(ty + i / TAPS) * SPAN + tx + i % TAPS];
  }
  out[(top + ty) * width + left + tx] = sum;
}
