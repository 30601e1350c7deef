#pragma OPENCL FP_CONTRACT OFF
float sycl_widen(ushort bits) { return vload_half(0, (const half*)&bits); }
ushort sycl_narrow(float wide) {
  ushort bits;
  vstore_half_rte(wide, 0, (half*)&bits);
  return bits;
}
__kernel void half_conversions(
    __global uchar* restrict b0_x,
    __global float* restrict b1_copy,
    __global uchar* restrict b2_double,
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
    ushort v10 = ((__global ushort*)b0_x)[v9_linear_id];
    float v11 = sycl_widen(v10);
    short v12 = (short)v10;
    uint v13 = (uint)v12;
    uint v14 = v13 << 13u;
    uint v15 = v14 | 2143289344u;
    float v16 = as_float(v15);
    bool v17 = v11 != v11;
    float v18 = v17 ? v16 : v11;
    b1_copy[v9_linear_id] = v18;
    ushort v19 = ((__global ushort*)b0_x)[v9_linear_id];
    float v20 = sycl_widen(v19);
    float v21 = v20 * 2.0f;
    uint v22 = as_uint(v21);
    uint v23 = v22 + 32768u;
    uint v24 = v23 - 1u;
    uint v25 = v22 >> 16u;
    uint v26 = v25 & 1u;
    uint v27 = v24 + v26;
    uint v28 = v27 >> 16u;
    bool v29 = v21 != v21;
    ushort v30 = (ushort)v28;
    ushort v31 = v29 ? ((ushort)(32767u)) : v30;
    ((__global ushort*)b2_double)[v9_linear_id] = v31;
  }
}
