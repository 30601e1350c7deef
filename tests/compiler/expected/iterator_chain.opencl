#pragma OPENCL FP_CONTRACT OFF
__kernel void iterator_chain(
    __global uint* restrict b0_values,
    ulong v0_len,
    __global uint* restrict b1_out,
    ulong v1_extent) {
  uint m0 = 0;
  ulong m1 = 0;
  uint v2 = get_local_size(0);
  ulong v3 = (ulong)v2;
  ulong v4 = (ulong)get_group_id(1) * get_num_groups(0) + get_group_id(0);
  uint v5 = get_local_id(0);
  ulong v6 = (ulong)v5;
  ulong v7 = v4 * v3;
  ulong v8 = v7 + v6;
  bool v9 = v8 < v1_extent;
  if (v9) {
    ulong v10_linear_id = (ulong)v8;
    m0 = 0u;
    m1 = 0ul;
    {
      for (;;) {
        ulong v11 = m1;
        bool v12 = v11 >= v0_len;
        if (v12) {
          goto exit0;
        }
        ulong v13 = v11 + 1ul;
        uint v14 = m0;
        m1 = v13;
        uint v15 = b0_values[v11];
        uint v16 = v15 * v15;
        uint v17 = v14 + v16;
        m0 = v17;
      }
    } exit0:;
    uint v18 = m0;
    b1_out[v10_linear_id] = v18;
  }
}
