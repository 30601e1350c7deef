#pragma OPENCL FP_CONTRACT OFF
__kernel void enum_match(
    ulong v0_a,
    __global ulong* restrict b0_out,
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
    bool v11 = v0_a == 0ul;
    if (v11) {
      m0 = 1u;
    } else {
      m0 = 0u;
      m1 = v0_a;
    }
    ulong v12_amount = m1;
    uint v13 = m0;
    {
      {
        bool v14 = v13 == 0u;
        bool v15 = !v14;
        if (v15) {
          goto exit0;
        }
        bool v16 = v12_amount < 100ul;
        bool v17 = !v16;
        if (v17) {
          goto exit0;
        }
        ulong v18 = b0_out[v10_linear_id];
        ulong v19 = v18 + v12_amount;
        b0_out[v10_linear_id] = v19;
        goto exit1;
      } exit0:;
      {
        {
          bool v20 = v13 == 0u;
          bool v21 = !v20;
          if (v21) {
            goto exit2;
          }
          goto exit3;
        } exit2:;
        goto exit3;
      } exit3:;
      b0_out[v10_linear_id] = 0ul;
    } exit1:;
  }
}
