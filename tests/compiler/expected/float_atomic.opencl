#pragma OPENCL FP_CONTRACT OFF
__kernel void float_atomic(
    __global float* restrict b0_value,
    __global float* b1_total,
    ulong v0_len,
    ulong v1_extent,
    __global uint* b2_fault_codes,
    uint v2_fault_slot) {
  float m0 = 0;
  uint v3 = get_local_size(0);
  ulong v4 = (ulong)v3;
  ulong v5 = (ulong)get_group_id(1) * get_num_groups(0) + get_group_id(0);
  uint v6 = get_local_id(0);
  ulong v7 = (ulong)v6;
  ulong v8 = v5 * v4;
  ulong v9 = v8 + v7;
  bool v10 = v9 < v1_extent;
  if (v10) {
    ulong v11_linear_id = (ulong)v9;
    bool v12 = 0ul >= v0_len;
    if (v12) {
      atomic_xchg(&b2_fault_codes[v2_fault_slot], 1u);
      return;
    }
    float v13 = b0_value[v11_linear_id];
    {
      uint v14 = atomic_cmpxchg(&((__global uint*)b1_total)[0ul], 0u, 0u);
      float v15 = as_float(v14);
      m0 = v15;
      for (;;) {
        float v16 = m0;
        float v17 = v16 + v13;
        uint v18 = as_uint(v16);
        uint v19 = as_uint(v17);
        uint v20 = atomic_cmpxchg(&((__global uint*)b1_total)[0ul], v18, v19);
        float v21 = as_float(v20);
        ulong v22 = (ulong)v20;
        ulong v23 = (ulong)v18;
        bool v24 = v22 == v23;
        if (v24) {
          goto exit0;
        }
        m0 = v21;
      }
    } exit0:;
  }
}
