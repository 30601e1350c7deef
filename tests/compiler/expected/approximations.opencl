__kernel void approximations(
    float v0_y,
    __global float* restrict b0_x,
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
    bool v11 = v0_y > 0.0f;
    float v12 = b0_x[v10_linear_id];
    float v13 = native_exp(v12);
    float v14 = native_rsqrt(v0_y);
    float v15 = v13 * v14;
    float v16 = b0_x[v10_linear_id];
    float v17 = native_log(v16);
    float v18 = v17 * 0.33333334f;
    float v19 = v15 + v18;
    float v20 = fabs(v19);
    float v21 = 2.0f * v20;
    float v22 = native_exp(v21);
    float v23 = v22 + 1.0f;
    float v24 = native_recip(v23);
    float v25 = 2.0f * v24;
    float v26 = 1.0f - v25;
    bool v27 = v20 < 0.015625f;
    float v28 = copysign(v26, v19);
    float v29 = v27 ? v19 : v28;
    float v30 = v29 / v0_y;
    float v31 = trunc(v30);
    float v32 = fmod(v29, v0_y);
    bool v33 = v32 < 0.0f;
    float v34 = v31 - 1.0f;
    float v35 = v31 + 1.0f;
    float v36 = v11 ? v34 : v35;
    float v37 = v33 ? v36 : v31;
    b0_x[v10_linear_id] = v37;
  }
}
