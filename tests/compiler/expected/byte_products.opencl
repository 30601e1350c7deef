#pragma OPENCL FP_CONTRACT OFF
__kernel void byte_products(
    __global uchar* restrict b0_a,
    __global uchar* restrict b1_b,
    __global int* restrict b2_sum,
    ulong v0_extent) {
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
    ulong v10 = v9_linear_id * 4ul;
    ulong v11 = 1ul + v10;
    ulong v12 = 2ul + v10;
    ulong v13 = 3ul + v10;
    char v14 = ((__global char*)b0_a)[v10];
    char v15 = ((__global char*)b0_a)[v11];
    char v16 = ((__global char*)b0_a)[v12];
    char v17 = ((__global char*)b0_a)[v13];
    uchar v18 = b1_b[v10];
    uchar v19 = b1_b[v11];
    uchar v20 = b1_b[v12];
    uchar v21 = b1_b[v13];
    int v22 = b2_sum[v9_linear_id];
    int v23 = (int)v14;
    int v24 = (int)v18;
    int v25 = (int)((uint)v23 * (uint)v24);
    int v26 = (int)((uint)v22 + (uint)v25);
    int v27 = (int)v15;
    int v28 = (int)v19;
    int v29 = (int)((uint)v27 * (uint)v28);
    int v30 = (int)((uint)v26 + (uint)v29);
    int v31 = (int)v16;
    int v32 = (int)v20;
    int v33 = (int)((uint)v31 * (uint)v32);
    int v34 = (int)((uint)v30 + (uint)v33);
    int v35 = (int)v17;
    int v36 = (int)v21;
    int v37 = (int)((uint)v35 * (uint)v36);
    int v38 = (int)((uint)v34 + (uint)v37);
    b2_sum[v9_linear_id] = v38;
  }
}
