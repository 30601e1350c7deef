#pragma OPENCL FP_CONTRACT OFF
__kernel void overflow(
    ulong v0_factor,
    __global ulong* restrict b0_out,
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
    ulong v11 = b0_out[v10_linear_id];
    ulong v12 = v11 * v0_factor;
    ulong v13 = mul_hi(v11, v0_factor);
    bool v14 = v13 != 0ul;
    if (v14) {
      m0 = 0u;
    } else {
      m0 = 1u;
      m1 = v12;
    }
    ulong v15 = m1;
    uint v16 = m0;
    {
      {
        bool v17 = v16 == 1u;
        bool v18 = !v17;
        if (v18) {
          goto exit0;
        }
        m2 = v15;
        goto exit1;
      } exit0:;
      m2 = 0ul;
    } exit1:;
    ulong v19 = m2;
    b0_out[v10_linear_id] = v19;
  }
}
