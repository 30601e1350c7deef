extern __shared__ __attribute__((aligned(16))) unsigned long long local_memory[];
extern "C" __global__ void local_memory(
    unsigned long long v0_shared,
    unsigned long long v1_len,
    unsigned* __restrict__ b0_out,
    unsigned long long v2_extent,
    unsigned long long v3_group_extent,
    unsigned long long v4_local_bytes,
    unsigned* b1_fault_codes,
    unsigned v5_fault_slot) {
  unsigned long long m0 = 0;
  unsigned m1_skipping = 0;
  unsigned long long m2_flag = 0;
  unsigned long long m3 = 0;
  unsigned long long m4 = 0;
  unsigned m5 = 0;
  unsigned long long m6_linear_id = 0;
  unsigned v6 = threadIdx.x;
  bool v7 = v6 == 0u;
  if (v7) {
    ((unsigned*)local_memory)[0ull] = 0u;
    ((unsigned*)local_memory)[1ull] = 0u;
  }
  __syncthreads();
  m1_skipping = 0u;
  {
    unsigned long long v8 = v0_shared & 18446744073709551600ull;
    unsigned long long v9 = v8 / 4ull;
    m3 = v9;
    unsigned long long v10 = (unsigned long long)blockIdx.y * gridDim.x + blockIdx.x;
    m4 = v10;
    unsigned v11 = threadIdx.x;
    m5 = v11;
    unsigned long long v12 = v2_extent / v3_group_extent;
    bool v13 = v10 >= v12;
    if (v13) {
      m1_skipping = 2u;
      goto exit0;
    }
    unsigned long long v14 = v0_shared / 8ull;
    unsigned long long v15 = v4_local_bytes / 8ull;
    unsigned v16 = threadIdx.x;
    unsigned long long v17 = (unsigned long long)v16;
    unsigned long long v18 = v14 + v17;
    m0 = v18;
    {
      for (;;) {
        unsigned long long v19 = m0;
        bool v20 = v19 < v15;
        if (v20) {
          unsigned long long v21 = m0;
          unsigned v22 = blockDim.x;
          unsigned long long v23 = (unsigned long long)v22;
          unsigned long long v24 = m0;
          unsigned long long v25 = v24 + v23;
          local_memory[v21] = 0ull;
          m0 = v25;
        } else {
          goto exit1;
        }
      }
    } exit1:;
  } exit0:;
  unsigned long long v26 = m3;
  unsigned long long v27 = m4;
  unsigned v28 = m5;
  unsigned v29 = m1_skipping;
  bool v30 = v29 == 2u;
  if (v30) {
    m1_skipping = 0u;
    return;
  }
  __syncthreads();
  {
    unsigned long long v31 = (unsigned long long)v28;
    unsigned long long v32 = v27 * v3_group_extent;
    unsigned long long v33_linear_id = v32 + v31;
    m6_linear_id = v33_linear_id;
    unsigned long long v34 = (unsigned long long)v28;
    bool v35 = v34 >= v1_len;
    unsigned long long v36 = v34 + v26;
    if (v35) {
      b1_fault_codes[v5_fault_slot] = 1u;
      m1_skipping = 1u;
      goto exit2;
    }
    unsigned v37 = b0_out[v33_linear_id];
    ((unsigned*)local_memory)[v36] = v37;
  } exit2:;
  unsigned long long v38_linear_id = m6_linear_id;
  unsigned v39 = m1_skipping;
  bool v40 = v39 == 1u;
  unsigned long long v41 = m2_flag;
  if (v40) {
    ((unsigned*)local_memory)[v41] = 1u;
  }
  __syncthreads();
  unsigned v42 = ((unsigned*)local_memory)[v41];
  bool v43 = v42 != 0u;
  if (v43) {
    return;
  }
  unsigned long long v44 = v41 ^ 1ull;
  m2_flag = v44;
  {
    bool v45 = 0ull >= v1_len;
    if (v45) {
      b1_fault_codes[v5_fault_slot] = 2u;
      m1_skipping = 1u;
      goto exit3;
    }
    unsigned v46 = ((unsigned*)local_memory)[v26];
    b0_out[v38_linear_id] = v46;
  } exit3:;
  unsigned v47 = m1_skipping;
  bool v48 = v47 == 1u;
  if (v48) {
    m1_skipping = 0u;
    return;
  }
}
