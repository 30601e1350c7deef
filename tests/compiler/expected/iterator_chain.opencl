#pragma OPENCL FP_CONTRACT OFF
__kernel void iterator_chain(
    __global uint* restrict b0_values,
    ulong v0_len,
    __global uint* restrict b1_out,
    ulong v1_extent) {
  uint m0 = 0;
  ulong m1 = 0;
  ulong m2 = 0;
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
    m2 = v0_len;
    {
      for (;;) {
        ulong v11 = m1;
        ulong v12 = m2;
        bool v13 = v11 >= v12;
        if (v13) {
          goto exit0;
        }
        ulong v14 = m1;
        ulong v15 = v14 + 1ul;
        uint v16 = m0;
        m1 = v15;
        uint v17 = b0_values[v14];
        uint v18 = b0_values[v14];
        uint v19 = v17 * v18;
        uint v20 = v16 + v19;
        m0 = v20;
      }
    } exit0:;
    uint v21 = m0;
    b1_out[v10_linear_id] = v21;
  }
}
