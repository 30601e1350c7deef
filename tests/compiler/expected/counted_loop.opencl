#pragma OPENCL FP_CONTRACT OFF
__kernel void counted_loop(
    uint v0_n,
    __global uint* restrict b0_out,
    ulong v1_extent) {
  uint m0 = 0;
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
    {
      for (;;) {
        uint v11_step = m0;
        bool v12 = v11_step >= v0_n;
        if (v12) {
          goto exit0;
        }
        uint v13 = v11_step + 1u;
        m0 = v13;
        uint v14 = b0_out[v10_linear_id];
        uint v15 = v14 ^ v11_step;
        b0_out[v10_linear_id] = v15;
      }
    } exit0:;
  }
}
