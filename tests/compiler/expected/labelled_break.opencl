#pragma OPENCL FP_CONTRACT OFF
__kernel void labelled_break(
    __global uint* restrict b0_out,
    ulong v0_extent) {
  uint m0_n = 0;
  uint m1 = 0;
  uint v1 = get_local_size(0);
  ulong v2 = (ulong)v1;
  ulong v3 = (ulong)get_group_id(1) * get_num_groups(0) + get_group_id(0);
  uint v4 = get_local_id(0);
  ulong v5 = (ulong)v4;
  ulong v6 = v3 * v2;
  ulong v7 = v6 + v5;
  bool v8 = v7 < v0_extent;
  if (v8) {
    ulong v9_linear_id = (ulong)v7;
    uint v10_n = b0_out[v9_linear_id];
    m0_n = v10_n;
    {
      for (;;) {
        {
          for (;;) {
            uint v11 = m0_n;
            uint v12 = v11 & 1u;
            bool v13 = v12 != 0u;
            if (v13) {
              goto exit0;
            }
            bool v14 = v11 < 8u;
            if (v14) {
              m1 = v11;
              goto exit1;
            }
            uint v15 = v11 >> 1u;
            m0_n = v15;
          }
        } exit0:;
        uint v16 = m0_n;
        uint v17 = v16 + 1u;
        m0_n = v17;
      }
    } exit1:;
    uint v18 = m1;
    b0_out[v9_linear_id] = v18;
  }
}
