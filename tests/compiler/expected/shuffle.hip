extern "C" __global__ void shuffle(
    unsigned* __restrict__ b0_values,
    unsigned long long v0_len,
    unsigned* __restrict__ b1_out,
    unsigned long long v1_extent,
    unsigned long long v2_group_extent,
    unsigned long long v3_local_bytes,
    unsigned* b2_fault_codes,
    unsigned v4_fault_slot) {
  unsigned m0_skipping = 0;
  unsigned long long m1_linear_id = 0;
  unsigned m2 = 0;
  unsigned m3 = 0;
  m0_skipping = 0u;
  {
    unsigned long long v5 = (unsigned long long)blockIdx.y * gridDim.x + blockIdx.x;
    unsigned v6 = threadIdx.x;
    unsigned long long v7 = v1_extent / v2_group_extent;
    bool v8 = v5 >= v7;
    if (v8) {
      m0_skipping = 2u;
      goto exit0;
    }
    unsigned long long v9 = (unsigned long long)v6;
    unsigned long long v10 = v5 * v2_group_extent;
    unsigned long long v11_linear_id = v10 + v9;
    m1_linear_id = v11_linear_id;
    bool v12 = v11_linear_id >= v0_len;
    unsigned v13 = min((int)(blockDim.x - threadIdx.x / warpSize * warpSize), (int)warpSize);
    unsigned long long v14 = (unsigned long long)v13;
    unsigned long long v15 = 2ull * v14;
    bool v16 = v15 < 1ull;
    int v17 = (int)v15;
    int v18 = v16 ? v17 : 1;
    unsigned long long v19 = (unsigned long long)v18;
    unsigned v20 = (unsigned)v19;
    unsigned v21 = threadIdx.x % warpSize;
    unsigned v22 = v21 ^ v20;
    bool v23 = v22 < v13;
    unsigned v24 = v23 ? v22 : v21;
    m2 = v24;
    if (v12) {
      b2_fault_codes[v4_fault_slot] = 1u;
      m0_skipping = 1u;
      goto exit0;
    }
    unsigned v25 = b0_values[v11_linear_id];
    m3 = v25;
  } exit0:;
  unsigned long long v26_linear_id = m1_linear_id;
  unsigned v27 = m3;
  unsigned v28 = m2;
  unsigned v29 = m0_skipping;
  bool v30 = v29 == 1u;
  bool v31 = __any(v30);
  if (v31) {
    return;
  }
  unsigned v32 = m0_skipping;
  bool v33 = v32 == 2u;
  if (v33) {
    m0_skipping = 0u;
    return;
  }
  unsigned v34 = __shfl(v27, v28);
  b1_out[v26_linear_id] = v34;
}
