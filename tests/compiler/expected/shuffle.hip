extern "C" __global__ void shuffle(
    unsigned* __restrict__ b0_values,
    unsigned long long v0_len,
    unsigned* __restrict__ b1_out,
    unsigned long long v1_extent,
    unsigned long long v2_group_extent,
    unsigned long long v3_local_bytes,
    unsigned* b2_fault_codes,
    unsigned v4_fault_slot) {
  unsigned long long m0 = 0;
  unsigned m1 = 0;
  unsigned m2_skipping = 0;
  unsigned long long m3_linear_id = 0;
  unsigned m4 = 0;
  unsigned m5 = 0;
  m2_skipping = 0u;
  {
    unsigned long long v5 = (unsigned long long)blockIdx.y * gridDim.x + blockIdx.x;
    unsigned v6 = threadIdx.x;
    unsigned long long v7 = v1_extent / v2_group_extent;
    bool v8 = v5 >= v7;
    if (v8) {
      m2_skipping = 2u;
      goto exit0;
    }
    unsigned long long v9 = (unsigned long long)v6;
    unsigned long long v10 = v5 * v2_group_extent;
    unsigned long long v11_linear_id = v10 + v9;
    m3_linear_id = v11_linear_id;
    bool v12 = v11_linear_id >= v0_len;
    unsigned v13 = min((int)(blockDim.x - threadIdx.x / warpSize * warpSize), (int)warpSize);
    unsigned long long v14 = (unsigned long long)v13;
    unsigned v15 = threadIdx.x % warpSize;
    unsigned v16 = min((int)(blockDim.x - threadIdx.x / warpSize * warpSize), (int)warpSize);
    if (v12) {
      b2_fault_codes[v4_fault_slot] = 1u;
      m2_skipping = 1u;
      goto exit0;
    }
    unsigned v17 = b0_values[v11_linear_id];
    m4 = v17;
    m0 = v14;
    unsigned long long v18 = m0;
    unsigned long long v19 = 2ull * v18;
    bool v20 = v19 < 1ull;
    unsigned long long v21 = v20 ? v19 : 1ull;
    unsigned v22 = (unsigned)v21;
    unsigned v23 = v15 ^ v22;
    bool v24 = v23 < v16;
    unsigned v25 = v24 ? v23 : v15;
    m5 = v25;
  } exit0:;
  unsigned long long v26_linear_id = m3_linear_id;
  unsigned v27 = m4;
  unsigned v28 = m5;
  unsigned v29 = m2_skipping;
  bool v30 = v29 == 1u;
  bool v31 = __any(v30);
  if (v31) {
    return;
  }
  unsigned v32 = m2_skipping;
  bool v33 = v32 == 2u;
  if (v33) {
    m2_skipping = 0u;
    return;
  }
  unsigned v34 = __shfl(v27, v28);
  m1 = v34;
  unsigned v35 = m1;
  b1_out[v26_linear_id] = v35;
}
