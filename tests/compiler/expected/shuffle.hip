#define SYCL_WARP_REST ((unsigned)(blockDim.x - threadIdx.x / warpSize * warpSize))
#define SYCL_WARP_ITEMS (SYCL_WARP_REST < warpSize ? SYCL_WARP_REST : warpSize)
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
  unsigned long long m1 = 0;
  unsigned long long m2 = 0;
  unsigned m3 = 0;
  unsigned m4_skipping = 0;
  unsigned long long m5_linear_id = 0;
  unsigned m6 = 0;
  unsigned m7 = 0;
  m4_skipping = 0u;
  {
    unsigned long long v5 = (unsigned long long)blockIdx.y * gridDim.x + blockIdx.x;
    unsigned v6 = threadIdx.x;
    unsigned long long v7 = v1_extent / v2_group_extent;
    bool v8 = v5 >= v7;
    if (v8) {
      m4_skipping = 2u;
      goto exit0;
    }
    unsigned long long v9 = (unsigned long long)v6;
    unsigned long long v10 = v5 * v2_group_extent;
    unsigned long long v11_linear_id = v10 + v9;
    m5_linear_id = v11_linear_id;
    bool v12 = v11_linear_id >= v0_len;
    unsigned v13 = threadIdx.x % warpSize;
    unsigned long long v14 = (unsigned long long)v13;
    unsigned v15 = SYCL_WARP_ITEMS;
    unsigned long long v16 = (unsigned long long)v15;
    unsigned v17 = threadIdx.x % warpSize;
    unsigned long long v18 = (unsigned long long)v17;
    if (v12) {
      b2_fault_codes[v4_fault_slot] = 1u;
      m4_skipping = 1u;
      goto exit0;
    }
    unsigned v19 = b0_values[v11_linear_id];
    m0 = v14;
    unsigned long long v20 = m0;
    unsigned long long v21 = v20 ^ 1ull;
    m1 = v16;
    unsigned long long v22 = m1;
    bool v23 = v21 < v22;
    m2 = v18;
    unsigned long long v24 = m2;
    unsigned long long v25 = v23 ? v21 : v24;
    unsigned long long v26 = (unsigned long long)v19;
    unsigned v27 = (unsigned)v26;
    m6 = v27;
    unsigned v28 = (unsigned)v25;
    m7 = v28;
  } exit0:;
  unsigned long long v29_linear_id = m5_linear_id;
  unsigned v30 = m6;
  unsigned v31 = m7;
  unsigned v32 = m4_skipping;
  bool v33 = v32 == 1u;
  bool v34 = __any(v33);
  if (v34) {
    return;
  }
  unsigned v35 = m4_skipping;
  bool v36 = v35 == 2u;
  if (v36) {
    m4_skipping = 0u;
    return;
  }
  unsigned v37 = __shfl(v30, v31);
  unsigned long long v38 = (unsigned long long)v37;
  unsigned v39 = (unsigned)v38;
  m3 = v39;
  unsigned v40 = m3;
  b1_out[v29_linear_id] = v40;
}
