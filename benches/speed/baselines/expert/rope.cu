// Each thread rotates four of a head's 64 pairs of bf16. The grid's y is the token.

// The two bf16 of a word.
__device__ inline float low(unsigned pair) { return __uint_as_float(pair << 16); }
__device__ inline float high(unsigned pair) { return __uint_as_float(pair & 0xffff0000u); }

__device__ inline unsigned pack(float low, float high) {
  unsigned pair;
  asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
  return pair;
}

__device__ inline unsigned rotate(unsigned v, float c, float s) {
  return pack(low(v) * c - high(v) * s, low(v) * s + high(v) * c);
}

extern "C" __global__ void __launch_bounds__(256)
    rope(int heads, const float4 *__restrict__ table, const uint4 *__restrict__ x,
         uint4 *__restrict__ y) {
  const int token = blockIdx.y, i = blockIdx.x * 256 + threadIdx.x;
  if (i < heads * 16) {
    const int at = token * heads * 16 + i, angle = token * 32 + (i & 15) * 2;
    const uint4 v = x[at];
    const float4 p = table[angle], q = table[angle + 1];
    y[at] = make_uint4(rotate(v.x, p.x, p.y), rotate(v.y, p.z, p.w), rotate(v.z, q.x, q.y),
                       rotate(v.w, q.z, q.w));
  }
}
