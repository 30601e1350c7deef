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
  unsigned long long m3_linear_id = 0;
  unsigned v6 = threadIdx.x;
  bool v7 = v6 == 0u;
  if (v7) {
    ((unsigned*)local_memory)[0ull] = 0u;
    ((unsigned*)local_memory)[1ull] = 0u;
  }
  __syncthreads();
  m1_skipping = 0u;
  unsigned long long v8 = v0_shared & 18446744073709551600ull;
  unsigned long long v9 = v8 / 4ull;
  unsigned long long v10 = v1_len * 4ull;
  unsigned long long v11 = v10 + v0_shared;
  unsigned long long v12 = v11 + 7ull;
  unsigned long long v13 = v0_shared / 8ull;
  unsigned v14 = (unsigned)v13;
  unsigned long long v15 = v12 / 8ull;
  unsigned v16 = (unsigned)v15;
  unsigned v17 = threadIdx.x;
  unsigned v18 = blockDim.x;
  m0 = v14;
  {
    for (;;) {
      unsigned v19 = m0;
      bool v20 = v19 >= v16;
      if (v20) {
        goto exit0;
      }
      unsigned v21 = v19 + v18;
      unsigned v22 = v19 + v17;
      bool v23 = v22 < v16;
      m0 = v21;
      if (v23) {
        unsigned long long v24 = (unsigned long long)v22;
        local_memory[v24] = 0ull;
      }
    }
  } exit0:;
  __syncthreads();
  {
    unsigned long long v25 = (unsigned long long)blockIdx.y * gridDim.x + blockIdx.x;
    unsigned long long v26 = v2_extent / v3_group_extent;
    bool v27 = v25 >= v26;
    if (v27) {
      m1_skipping = 2u;
      goto exit1;
    }
    unsigned long long v28 = (unsigned long long)v17;
    unsigned long long v29 = v25 * v3_group_extent;
    unsigned long long v30_linear_id = v29 + v28;
    m3_linear_id = v30_linear_id;
    bool v31 = v28 >= v1_len;
    unsigned long long v32 = v28 + v9;
    if (v31) {
      b1_fault_codes[v5_fault_slot] = 1u;
      m1_skipping = 1u;
      goto exit1;
    }
    unsigned v33 = b0_out[v30_linear_id];
    ((unsigned*)local_memory)[v32] = v33;
  } exit1:;
  unsigned long long v34_linear_id = m3_linear_id;
  unsigned v35 = m1_skipping;
  bool v36 = v35 == 1u;
  unsigned long long v37 = m2_flag;
  if (v36) {
    ((unsigned*)local_memory)[v37] = 1u;
  }
  __syncthreads();
  unsigned v38 = ((unsigned*)local_memory)[v37];
  bool v39 = v38 != 0u;
  if (v39) {
    return;
  }
  unsigned long long v40 = v37 ^ 1ull;
  m2_flag = v40;
  unsigned v41 = m1_skipping;
  bool v42 = v41 == 2u;
  if (v42) {
    m1_skipping = 0u;
    return;
  }
  {
    bool v43 = 0ull >= v1_len;
    if (v43) {
      b1_fault_codes[v5_fault_slot] = 2u;
      m1_skipping = 1u;
      goto exit2;
    }
    unsigned v44 = ((unsigned*)local_memory)[v9];
    b0_out[v34_linear_id] = v44;
  } exit2:;
  unsigned v45 = m1_skipping;
  bool v46 = v45 == 1u;
  if (v46) {
    m1_skipping = 0u;
    return;
  }
}
