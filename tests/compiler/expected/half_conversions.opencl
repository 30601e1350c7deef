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
    float v19 = sycl_widen(v10);
    float v20 = v19 * 2.0f;
    uint v21 = as_uint(v20);
    uint v22 = v21 + 32768u;
    uint v23 = v22 - 1u;
    uint v24 = v21 >> 16u;
    uint v25 = v24 & 1u;
    uint v26 = v23 + v25;
    uint v27 = v26 >> 16u;
    bool v28 = v20 != v20;
    ushort v29 = (ushort)v27;
    ushort v30 = v28 ? ((ushort)(32767u)) : v29;
    ((__global ushort*)b2_double)[v9_linear_id] = v30;
  }
}
