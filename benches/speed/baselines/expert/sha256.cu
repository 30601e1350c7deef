// One block of 64 bytes for each thread. The rounds are unrolled, so the constants are immediates.

__device__ inline unsigned rotr(unsigned v, int by) { return __funnelshift_r(v, v, by); }

extern "C" __global__ void __launch_bounds__(256)
    sha256(int n, const uint4 *__restrict__ blocks, uint4 *__restrict__ digests) {
  constexpr unsigned START[8] = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
                                 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};
  constexpr unsigned ROUNDS[64] = {
      0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4,
      0xab1c5ed5, 0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe,
      0x9bdc06a7, 0xc19bf174, 0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f,
      0x4a7484aa, 0x5cb0a9dc, 0x76f988da, 0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7,
      0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967, 0x27b70a85, 0x2e1b2138, 0x4d2c6dfc,
      0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85, 0xa2bfe8a1, 0xa81a664b,
      0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070, 0x19a4c116,
      0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
      0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7,
      0xc67178f2};
  const int at = blockIdx.x * 256 + threadIdx.x;
  if (at >= n) {
    return;
  }
  unsigned w[64];
#pragma unroll
  for (int i = 0; i < 4; i++) {
    const uint4 v = blocks[at * 4 + i];
    w[4 * i] = v.x;
    w[4 * i + 1] = v.y;
    w[4 * i + 2] = v.z;
    w[4 * i + 3] = v.w;
  }
  unsigned a = START[0], b = START[1], c = START[2], d = START[3];
  unsigned e = START[4], f = START[5], g = START[6], h = START[7];
#pragma unroll
  for (int i = 0; i < 64; i++) {
    if (i >= 16) {
      const unsigned s0 = rotr(w[i - 15], 7) ^ rotr(w[i - 15], 18) ^ w[i - 15] >> 3;
      const unsigned s1 = rotr(w[i - 2], 17) ^ rotr(w[i - 2], 19) ^ w[i - 2] >> 10;
      w[i] = w[i - 16] + s0 + w[i - 7] + s1;
    }
    const unsigned s1 = rotr(e, 6) ^ rotr(e, 11) ^ rotr(e, 25);
    const unsigned t1 = h + s1 + ((e & f) ^ (~e & g)) + ROUNDS[i] + w[i];
    const unsigned t2 = (rotr(a, 2) ^ rotr(a, 13) ^ rotr(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
    h = g, g = f, f = e, e = d + t1, d = c, c = b, b = a, a = t1 + t2;
  }
  digests[at * 2] = make_uint4(START[0] + a, START[1] + b, START[2] + c, START[3] + d);
  digests[at * 2 + 1] = make_uint4(START[4] + e, START[5] + f, START[6] + g, START[7] + h);
}
