#pragma OPENCL FP_CONTRACT OFF
__kernel __attribute__((reqd_work_group_size(256, 1, 1))) void group_sum(
    __global float* restrict b0_value,
    ulong v0_extent,
    ulong v1_group_extent,
    ulong v2_local_bytes,
    __global uint* b1_fault_codes,
    uint v3_fault_slot,
    __local ulong* local_memory) {
  uint m0 = 0;
  ulong v4 = v0_extent / 256ul;
  ulong v5 = (ulong)get_group_id(1) * get_num_groups(0) + get_group_id(0);
  uint v6 = get_local_id(0);
  bool v7 = v5 >= v4;
  if (v7) {
    return;
  }
  ulong v8 = (ulong)v6;
  ulong v9 = v5 * 256ul;
  ulong v10_linear_id = v9 + v8;
  int v11 = (int)v6;
  int v12 = v11 + 2;
  ulong v13 = (ulong)v12;
  float v14 = b0_value[v10_linear_id];
  uint v15 = as_uint(v14);
  ulong v16 = (ulong)v15;
  local_memory[v13] = v16;
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  m0 = 256u;
  {
    for (;;) {
      uint v17 = m0;
      uint v18 = v17 + 1u;
      uint v19 = v18 >> 1u;
      uint v20 = v6 + v19;
      bool v21 = v20 < v17;
      if (v21) {
        int v22 = (int)v20;
        int v23 = v22 + 2;
        ulong v24 = (ulong)v23;
        ulong v25 = local_memory[v13];
        uint v26 = (uint)v25;
        float v27 = as_float(v26);
        ulong v28 = local_memory[v24];
        uint v29 = (uint)v28;
        float v30 = as_float(v29);
        float v31 = v27 + v30;
        uint v32 = as_uint(v31);
        ulong v33 = (ulong)v32;
        local_memory[v13] = v33;
      }
      barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
      bool v34 = v19 == 1u;
      m0 = v19;
      if (v34) {
        goto exit0;
      }
    }
  } exit0:;
  ulong v35 = local_memory[2ul];
  uint v36 = (uint)v35;
  float v37 = as_float(v36);
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  b0_value[v10_linear_id] = v37;
}
