#pragma OPENCL FP_CONTRACT OFF
__kernel void short_circuit(
    uint v0_a,
    uint v1_b,
    __global ulong* restrict b0_out,
    ulong v2_extent) {
  uint v3 = get_local_size(0);
  ulong v4 = (ulong)v3;
  ulong v5 = (ulong)get_group_id(1) * get_num_groups(0) + get_group_id(0);
  uint v6 = get_local_id(0);
  ulong v7 = (ulong)v6;
  ulong v8 = v5 * v4;
  ulong v9 = v8 + v7;
  bool v10 = v9 < v2_extent;
  if (v10) {
    ulong v11_linear_id = (ulong)v9;
    bool v12 = v0_a > 1u;
    bool v13 = v1_b > 2u;
    bool v14 = v12 & v13;
    int v15 = v14 ? 3 : 4;
    ulong v16 = (ulong)v15;
    b0_out[v11_linear_id] = v16;
  }
}
