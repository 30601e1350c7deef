extern "C" __global__ void __launch_bounds__(64) warp_functions(
    unsigned char* __restrict__ b0_bytes,
    unsigned* __restrict__ b1_count,
    unsigned long long v0_extent,
    unsigned long long v1_group_extent,
    unsigned long long v2_local_bytes,
    unsigned* b2_fault_codes,
    unsigned v3_fault_slot) {
  unsigned m0 = 0;
  unsigned m1 = 0;
  unsigned long long v4 = v0_extent / 64ull;
  unsigned long long v5 = (unsigned long long)blockIdx.y * gridDim.x + blockIdx.x;
  unsigned v6 = threadIdx.x;
  bool v7 = v5 >= v4;
  if (v7) {
    return;
  }
  unsigned long long v8 = (unsigned long long)v6;
  unsigned long long v9 = v5 * 64ull;
  unsigned long long v10_linear_id = v9 + v8;
  unsigned long long v11 = v10_linear_id * 4ull;
  unsigned long long v12 = 1ull + v11;
  unsigned long long v13 = 2ull + v11;
  unsigned long long v14 = 3ull + v11;
  unsigned v15 = min((int)(blockDim.x - threadIdx.x / warpSize * warpSize), (int)warpSize);
  unsigned long long v16 = (unsigned long long)v15;
  bool v17 = v16 < 1ull;
  int v18 = (int)v15;
  int v19 = v17 ? v18 : 1;
  unsigned long long v20 = (unsigned long long)v19;
  unsigned v21 = (unsigned)v20;
  unsigned v22 = threadIdx.x % warpSize;
  unsigned v23 = v22 + v21;
  bool v24 = v23 < v15;
  unsigned v25 = v24 ? v23 : v22;
  unsigned char v26 = b0_bytes[v11];
  unsigned char v27 = b0_bytes[v12];
  unsigned char v28 = b0_bytes[v13];
  unsigned char v29 = b0_bytes[v14];
  unsigned v30 = (unsigned)v26;
  unsigned v31 = (unsigned)v27;
  unsigned v32 = v31 << 8u;
  unsigned v33 = v30 | v32;
  unsigned v34 = (unsigned)v28;
  unsigned v35 = v34 << 16u;
  unsigned v36 = v33 | v35;
  unsigned v37 = (unsigned)v29;
  unsigned v38 = v37 << 24u;
  unsigned v39 = v36 | v38;
  unsigned v40 = __shfl(v39, v25);
  unsigned char v41 = (unsigned char)v40;
  unsigned v42 = v40 >> 8u;
  unsigned char v43 = (unsigned char)v42;
  unsigned v44 = v40 >> 16u;
  unsigned char v45 = (unsigned char)v44;
  unsigned v46 = v40 >> 24u;
  unsigned char v47 = (unsigned char)v46;
  b0_bytes[v11] = v41;
  b0_bytes[v12] = v43;
  b0_bytes[v13] = v45;
  b0_bytes[v14] = v47;
  bool v48 = (__builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront"), __builtin_amdgcn_wave_barrier(), __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront"), false);
  unsigned v49 = b1_count[v10_linear_id];
  bool v50 = v49 > 0u;
  unsigned long long v51 = __ballot(v50);
  unsigned v52 = (unsigned)v51;
  unsigned v53 = warpSize;
  m0 = v52;
  m1 = 1u;
  {
    for (;;) {
      unsigned v54 = m1;
      bool v55 = v54 >= v53;
      if (v55) {
        goto exit0;
      }
      unsigned v56 = m0;
      unsigned v57 = v22 + v54;
      bool v58 = v57 < v15;
      unsigned v59 = v58 ? v57 : v22;
      unsigned v60 = __shfl(v56, v59);
      bool v61 = v60 < v56;
      unsigned v62 = v61 ? v56 : v60;
      unsigned v63 = v58 ? v62 : v56;
      unsigned v64 = v54 * 2u;
      m0 = v63;
      m1 = v64;
    }
  } exit0:;
  unsigned v65 = m0;
  unsigned v66 = __shfl(v65, 0u);
  b1_count[v10_linear_id] = v66;
}
