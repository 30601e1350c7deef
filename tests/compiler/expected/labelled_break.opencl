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
            bool v13 = v12 == 0u;
            if (v13) {
              uint v14 = m0_n;
              bool v15 = v14 < 8u;
              if (v15) {
                uint v16 = m0_n;
                m1 = v16;
                goto exit0;
              }
              uint v17 = m0_n;
              uint v18 = v17 >> 1u;
              m0_n = v18;
            } else {
              goto exit1;
            }
          }
        } exit1:;
        uint v19 = m0_n;
        uint v20 = v19 + 1u;
        m0_n = v20;
      }
    } exit0:;
    uint v21 = m1;
    b0_out[v9_linear_id] = v21;
  }
}
