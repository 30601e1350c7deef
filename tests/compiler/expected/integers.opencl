#pragma OPENCL FP_CONTRACT OFF
__kernel void integers(
    long v0_a,
    __global long* restrict b0_out,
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
    long v11 = (long)((ulong)v0_a * (ulong)3l);
    long v12 = v0_a >> 2l;
    long v13 = (long)((ulong)v11 - (ulong)v12);
    long v14 = (long)~v0_a;
    long v15 = v13 ^ v14;
    ulong v16 = (ulong)v0_a;
    ulong v17 = popcount(v16);
    uint v18 = (uint)v17;
    long v19 = (long)v18;
    long v20 = v15 ^ v19;
    b0_out[v10_linear_id] = v20;
  }
}
