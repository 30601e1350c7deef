#pragma OPENCL FP_CONTRACT OFF
__kernel __attribute__((reqd_work_group_size(256, 1, 1))) void group_sum(
    __global float* restrict b0_value,
    ulong v0_extent,
    ulong v1_group_extent,
    ulong v2_local_bytes,
    __global uint* b1_fault_codes,
    uint v3_fault_slot,
    __local ulong* local_memory) {
  float m0 = 0;
  uint m1 = 0;
  ulong v4 = (ulong)get_group_id(1) * get_num_groups(0) + get_group_id(0);
  uint v5 = get_local_id(0);
  ulong v6 = v0_extent / v1_group_extent;
  bool v7 = v4 >= v6;
  if (v7) {
    return;
  }
  ulong v8 = (ulong)v5;
  ulong v9 = v4 * v1_group_extent;
  ulong v10_linear_id = v9 + v8;
  uint v11 = get_local_id(0);
  ulong v12 = (ulong)v11;
  ulong v13 = v12 + 2ul;
  float v14 = b0_value[v10_linear_id];
  uint v15 = as_uint(v14);
  ulong v16 = (ulong)v15;
  local_memory[v13] = v16;
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  uint v17 = get_local_id(0);
  uint v18 = get_local_size(0);
  m1 = v18;
  {
    for (;;) {
      uint v19 = m1;
      uint v20 = v19 + 1u;
      uint v21 = v20 >> 1u;
      uint v22 = v17 + v21;
      uint v23 = m1;
      bool v24 = v22 < v23;
      if (v24) {
        ulong v25 = (ulong)v17;
        ulong v26 = v25 + 2ul;
        uint v27 = v17 + v21;
        ulong v28 = (ulong)v27;
        ulong v29 = v28 + 2ul;
        ulong v30 = (ulong)v17;
        ulong v31 = v30 + 2ul;
        ulong v32 = local_memory[v26];
        uint v33 = (uint)v32;
        float v34 = as_float(v33);
        ulong v35 = local_memory[v29];
        uint v36 = (uint)v35;
        float v37 = as_float(v36);
        float v38 = v34 + v37;
        uint v39 = as_uint(v38);
        ulong v40 = (ulong)v39;
        local_memory[v31] = v40;
      }
      barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
      m1 = v21;
      uint v41 = m1;
      bool v42 = v41 == 1u;
      if (v42) {
        goto exit0;
      }
    }
  } exit0:;
  ulong v43 = local_memory[2ul];
  uint v44 = (uint)v43;
  float v45 = as_float(v44);
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  m0 = v45;
  float v46 = m0;
  b0_value[v10_linear_id] = v46;
}
