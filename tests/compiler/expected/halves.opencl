#pragma OPENCL FP_CONTRACT OFF
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
float sycl_widen(ushort bits) { return vload_half(0, (const half*)&bits); }
ushort sycl_narrow(float wide) {
  ushort bits;
  vstore_half_rte(wide, 0, (half*)&bits);
  return bits;
}
__kernel void halves(
    ushort v0_a,
    __global double* restrict b0_out,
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
    short v11 = (short)v0_a;
    uint v12 = (uint)v11;
    uint v13 = v12 << 13u;
    uint v14 = v13 | 2143289344u;
    float v15 = as_float(v14);
    float v16 = sycl_widen(v0_a);
    bool v17 = v16 != v16;
    float v18 = v17 ? v15 : v16;
    double v19 = (double)v18;
    b0_out[v10_linear_id] = v19;
  }
}
