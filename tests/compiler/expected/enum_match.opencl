#pragma OPENCL FP_CONTRACT OFF
__kernel void enum_match(
    ulong v0_a,
    __global ulong* restrict b0_out,
    ulong v1_extent) {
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
    {
      {
        if (v11) {
          goto exit0;
        }
        bool v12 = v0_a >= 100ul;
        if (v12) {
          goto exit0;
        }
        ulong v13 = b0_out[v10_linear_id];
        ulong v14 = v13 + v0_a;
        b0_out[v10_linear_id] = v14;
        goto exit1;
      } exit0:;
      b0_out[v10_linear_id] = 0ul;
    } exit1:;
  }
}
