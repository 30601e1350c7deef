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
  unsigned m0 = 0;
  unsigned m1_skipping = 0;
  unsigned long long m2_flag = 0;
  unsigned long long m3 = 0;
  unsigned long long m4_linear_id = 0;
  unsigned v6 = threadIdx.x;
  bool v7 = v6 == 0u;
  if (v7) {
    ((unsigned*)local_memory)[0ull] = 0u;
    ((unsigned*)local_memory)[1ull] = 0u;
  }
  __syncthreads();
  m1_skipping = 0u;
  unsigned long long v8 = v1_len * 4ull;
  unsigned long long v9 = v8 + v0_shared;
  unsigned long long v10 = v9 + 7ull;
  unsigned long long v11 = v0_shared / 8ull;
  unsigned v12 = (unsigned)v11;
  unsigned long long v13 = v10 / 8ull;
  unsigned v14 = (unsigned)v13;
  unsigned v15 = threadIdx.x;
  unsigned v16 = blockDim.x;
  m0 = v12;
  {
    for (;;) {
      unsigned v17 = m0;
      bool v18 = v17 >= v14;
      if (v18) {
        goto exit0;
      }
      unsigned v19 = v17 + v16;
      unsigned v20 = v17 + v15;
      bool v21 = v20 < v14;
      m0 = v19;
      if (v21) {
        unsigned long long v22 = (unsigned long long)v20;
        local_memory[v22] = 0ull;
      }
    }
  } exit0:;
  __syncthreads();
  {
    unsigned long long v23 = v0_shared & 18446744073709551600ull;
    unsigned long long v24 = v23 / 4ull;
    m3 = v24;
    unsigned long long v25 = (unsigned long long)blockIdx.y * gridDim.x + blockIdx.x;
    unsigned long long v26 = v2_extent / v3_group_extent;
    bool v27 = v25 >= v26;
    if (v27) {
      m1_skipping = 2u;
      goto exit1;
    }
    unsigned long long v28 = (unsigned long long)v15;
    unsigned long long v29 = v25 * v3_group_extent;
    unsigned long long v30_linear_id = v29 + v28;
    m4_linear_id = v30_linear_id;
    bool v31 = v28 >= v1_len;
    unsigned long long v32 = v28 + v24;
    if (v31) {
      b1_fault_codes[v5_fault_slot] = 1u;
      m1_skipping = 1u;
      goto exit1;
    }
    unsigned v33 = b0_out[v30_linear_id];
    ((unsigned*)local_memory)[v32] = v33;
  } exit1:;
  unsigned long long v34 = m3;
  unsigned long long v35_linear_id = m4_linear_id;
  unsigned v36 = m1_skipping;
  bool v37 = v36 == 1u;
  unsigned long long v38 = m2_flag;
  if (v37) {
    ((unsigned*)local_memory)[v38] = 1u;
  }
  __syncthreads();
  unsigned v39 = ((unsigned*)local_memory)[v38];
  bool v40 = v39 != 0u;
  if (v40) {
    return;
  }
  unsigned long long v41 = v38 ^ 1ull;
  m2_flag = v41;
  unsigned v42 = m1_skipping;
  bool v43 = v42 == 2u;
  if (v43) {
    m1_skipping = 0u;
    return;
  }
  {
    bool v44 = 0ull >= v1_len;
    if (v44) {
      b1_fault_codes[v5_fault_slot] = 2u;
      m1_skipping = 1u;
      goto exit2;
    }
    unsigned v45 = ((unsigned*)local_memory)[v34];
    b0_out[v35_linear_id] = v45;
  } exit2:;
  unsigned v46 = m1_skipping;
  bool v47 = v46 == 1u;
  if (v47) {
    m1_skipping = 0u;
    return;
  }
}
