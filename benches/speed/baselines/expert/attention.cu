// Attention with a running softmax. Each thread has one query, and the grid's y is the head.

// A query, a key or a value is 16 vectors of four floats.
constexpr int VECTORS = 16, KEYS = 16, BLOCK = 128;

extern "C" __global__ void __launch_bounds__(BLOCK)
    attention(int len, const float4 *__restrict__ queries, const float4 *__restrict__ k,
              const float4 *__restrict__ v, float4 *__restrict__ out) {
  __shared__ float4 k_tile[KEYS * VECTORS], v_tile[KEYS * VECTORS];
  const int t = threadIdx.x, first = blockIdx.y * len,
            own = (first + blockIdx.x * BLOCK + t) * VECTORS;
  float4 q[VECTORS], acc[VECTORS] = {};
#pragma unroll
  for (int d = 0; d < VECTORS; d++) {
    const float4 it = queries[own + d];
    q[d] = make_float4(it.x * 0.125f, it.y * 0.125f, it.z * 0.125f, it.w * 0.125f);
  }
  float most = __uint_as_float(0xff800000u), sum = 0; // Minus infinity.
  for (int start = 0; start < len; start += KEYS) {
#pragma unroll
    for (int i = 0; i < KEYS * VECTORS; i += BLOCK) {
      k_tile[i + t] = k[(first + start) * VECTORS + i + t];
      v_tile[i + t] = v[(first + start) * VECTORS + i + t];
    }
    __syncthreads();
    float scores[KEYS] = {}, new_most = most;
#pragma unroll
    for (int j = 0; j < KEYS; j++) {
#pragma unroll
      for (int d = 0; d < VECTORS; d++) {
        const float4 it = k_tile[j * VECTORS + d];
        scores[j] += q[d].x * it.x;
        scores[j] += q[d].y * it.y;
        scores[j] += q[d].z * it.z;
        scores[j] += q[d].w * it.w;
      }
      new_most = fmaxf(new_most, scores[j]);
    }
    const float shrink = expf(most - new_most);
    most = new_most;
    sum *= shrink;
#pragma unroll
    for (int d = 0; d < VECTORS; d++) {
      acc[d] =
          make_float4(acc[d].x * shrink, acc[d].y * shrink, acc[d].z * shrink, acc[d].w * shrink);
    }
#pragma unroll
    for (int j = 0; j < KEYS; j++) {
      const float p = expf(scores[j] - most);
      sum += p;
#pragma unroll
      for (int d = 0; d < VECTORS; d++) {
        const float4 it = v_tile[j * VECTORS + d];
        acc[d].x += p * it.x;
        acc[d].y += p * it.y;
        acc[d].z += p * it.z;
        acc[d].w += p * it.w;
      }
    }
    __syncthreads();
  }
  const float scale = 1.0f / sum;
#pragma unroll
  for (int d = 0; d < VECTORS; d++) {
    out[own + d] =
        make_float4(acc[d].x * scale, acc[d].y * scale, acc[d].z * scale, acc[d].w * scale);
  }
}
