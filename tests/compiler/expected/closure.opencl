#pragma OPENCL FP_CONTRACT OFF
__kernel void closure(
    ulong v0_a,
    __global ulong* restrict b0_out,
    ulong v1_extent) {
  ulong m0_total = 0;
  ulong m1_add = 0;
  ulong m2_add = 0;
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
    m0_total = 0ul;
    m1_add = v0_a;
    m2_add = 0ul;
    ulong v11 = m2_add;
    ulong v12 = m1_add;
    ulong v13 = 2ul * v12;
    ulong v14 = m0_total;
    ulong v15 = v14 + v13;
    m0_total = v15;
    ulong v16_amount = b0_out[v10_linear_id];
    ulong v17 = m2_add;
    ulong v18 = m1_add;
    ulong v19 = v16_amount * v18;
    ulong v20 = m0_total;
    ulong v21 = v20 + v19;
    m0_total = v21;
    ulong v22 = m0_total;
    b0_out[v10_linear_id] = v22;
  }
}
