// Each thread takes eight bf16.

// The two bf16 of a word.
__device__ inline float low(unsigned pair) { return __uint_as_float(pair << 16); }
__device__ inline float high(unsigned pair) { return __uint_as_float(pair & 0xffff0000u); }

__device__ inline unsigned pack(float low, float high) {
  unsigned pair;
  asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
  return pair;
}

__device__ inline float gelu_f32(float v) {
  return 0.5f * v * (1.0f + tanhf(0.7978846f * (v + 0.044715f * v * v * v)));
}

__device__ inline unsigned gelu_pair(unsigned v) {
  return pack(gelu_f32(low(v)), gelu_f32(high(v)));
}

extern "C" __global__ void __launch_bounds__(256)
    gelu(int n8, const uint4 *__restrict__ x, uint4 *__restrict__ y) {
  const int i = blockIdx.x * 256 + threadIdx.x;
  if (i < n8) {
    const uint4 v = x[i];
    y[i] = make_uint4(gelu_pair(v.x), gelu_pair(v.y), gelu_pair(v.z), gelu_pair(v.w));
  }
}
