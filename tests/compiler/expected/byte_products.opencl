#pragma OPENCL FP_CONTRACT OFF
__kernel void byte_products(
    __global uchar* restrict b0_a,
    __global uchar* restrict b1_b,
    __global int* restrict b2_sum,
    ulong v0_extent) {
  char m0[4];
  uchar m1[4];
  int m2 = 0;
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
    ulong v11 = v9_linear_id * 4ul;
    ulong v12 = 1ul + v10;
    ulong v13 = 2ul + v10;
    ulong v14 = 3ul + v10;
    ulong v15 = 1ul + v11;
    ulong v16 = 2ul + v11;
    ulong v17 = 3ul + v11;
    char v18 = ((__global char*)b0_a)[v10];
    char v19 = ((__global char*)b0_a)[v12];
    char v20 = ((__global char*)b0_a)[v13];
    char v21 = ((__global char*)b0_a)[v14];
    m0[0ul] = v18;
    m0[1ul] = v19;
    m0[2ul] = v20;
    m0[3ul] = v21;
    uchar v22 = b1_b[v11];
    uchar v23 = b1_b[v15];
    uchar v24 = b1_b[v16];
    uchar v25 = b1_b[v17];
    m1[0ul] = v22;
    m1[1ul] = v23;
    m1[2ul] = v24;
    m1[3ul] = v25;
    int v26 = b2_sum[v9_linear_id];
    char v27 = m0[0ul];
    int v28 = (int)v27;
    uchar v29 = m1[0ul];
    int v30 = (int)v29;
    int v31 = (int)((uint)v28 * (uint)v30);
    int v32 = (int)((uint)v26 + (uint)v31);
    char v33 = m0[1ul];
    int v34 = (int)v33;
    uchar v35 = m1[1ul];
    int v36 = (int)v35;
    int v37 = (int)((uint)v34 * (uint)v36);
    int v38 = (int)((uint)v32 + (uint)v37);
    char v39 = m0[2ul];
    int v40 = (int)v39;
    uchar v41 = m1[2ul];
    int v42 = (int)v41;
    int v43 = (int)((uint)v40 * (uint)v42);
    int v44 = (int)((uint)v38 + (uint)v43);
    char v45 = m0[3ul];
    int v46 = (int)v45;
    uchar v47 = m1[3ul];
    int v48 = (int)v47;
    int v49 = (int)((uint)v46 * (uint)v48);
    int v50 = (int)((uint)v44 + (uint)v49);
    m2 = v50;
    int v51 = m2;
    b2_sum[v9_linear_id] = v51;
  }
}
