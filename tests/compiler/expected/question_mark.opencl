#pragma OPENCL FP_CONTRACT OFF
__kernel void question_mark(
    __global ulong* restrict b0_values,
    ulong v0_len,
    __global ulong* restrict b1_out,
    ulong v1_extent) {
  ulong m0 = 0;
  uint m1 = 0;
  ulong m2 = 0;
  uint m3 = 0;
  ulong m4 = 0;
  ulong m5_doubled = 0;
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
    {
      {
        bool v11 = 0ul < v0_len;
        if (v11) {
          {
            m0 = 0ul;
            goto exit0;
          } exit0:;
          ulong v12 = m0;
          m1 = 1u;
          m2 = v12;
        } else {
          m1 = 0u;
        }
        ulong v13 = m2;
        uint v14 = m1;
        bool v15 = v14 == 0u;
        if (v15) {
          m3 = 0u;
          goto exit1;
        }
        ulong v16 = b0_values[v13];
        ulong v17 = v16 * 2ul;
        m3 = 1u;
        m4 = v17;
      } exit1:;
      ulong v18_doubled = m4;
      uint v19 = m3;
      {
        {
          bool v20 = v19 == 1u;
          bool v21 = !v20;
          if (v21) {
            goto exit2;
          }
          m5_doubled = v18_doubled;
          goto exit3;
        } exit2:;
        goto exit4;
      } exit3:;
      ulong v22 = m5_doubled;
      b1_out[v10_linear_id] = v22;
    } exit4:;
  }
}
