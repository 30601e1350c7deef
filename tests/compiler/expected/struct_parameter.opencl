#pragma OPENCL FP_CONTRACT OFF
__kernel void struct_parameter(
    ulong v0_shift,
    __global uchar* restrict b0_point,
    ulong v1_extent) {
  float m0[2];
  float m1[2];
  uint v2 = (uint)v0_shift;
  float v3 = as_float(v2);
  ulong v4 = v0_shift >> 32ul;
  uint v5 = (uint)v4;
  float v6 = as_float(v5);
  uint v7 = get_local_size(0);
  ulong v8 = (ulong)v7;
  ulong v9 = (ulong)get_group_id(1) * get_num_groups(0) + get_group_id(0);
  uint v10 = get_local_id(0);
  ulong v11 = (ulong)v10;
  ulong v12 = v9 * v8;
  ulong v13 = v12 + v11;
  bool v14 = v13 < v1_extent;
  if (v14) {
    ulong v15_linear_id = (ulong)v13;
    ulong v16 = v15_linear_id * 2ul;
    ulong v17 = v16 + 1ul;
    vstore2(*(__global float2*)&((__global float*)b0_point)[v16], 0, m0);
    float v18 = m0[0ul];
    float v19 = m0[1ul];
    float v20 = v18 + v3;
    float v21 = v19 + v6;
    m1[0ul] = v20;
    m1[1ul] = v21;
    *(__global float2*)&((__global float*)b0_point)[v16] = vload2(0, m1);
  }
}
