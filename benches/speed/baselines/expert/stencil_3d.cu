// Each thread takes four neighbouring cells of a row, which has `nx4` such vectors.

extern "C" __global__ void __launch_bounds__(256)
    stencil_3d(int nz, int ny, int nx4, const float4 *__restrict__ u, float4 *__restrict__ next) {
  const int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y, z = blockIdx.z;
  if (x >= nx4 || y >= ny) {
    return;
  }
  const int at = (z * ny + y) * nx4 + x;
  const float4 c = u[at];
  float4 out = c;
  if (y > 0 && z > 0 && y < ny - 1 && z < nz - 1) {
    const float4 n = u[at - nx4], s = u[at + nx4], f = u[at - nx4 * ny], b = u[at + nx4 * ny];
    // The row is not the box's first or last, so both neighbours are in the array.
    const float left = u[at - 1].w, right = u[at + 1].x;
    out.x = x == 0 ? c.x : 0.4f * c.x + 0.1f * (left + c.y + n.x + s.x + f.x + b.x);
    out.y = 0.4f * c.y + 0.1f * (c.x + c.z + n.y + s.y + f.y + b.y);
    out.z = 0.4f * c.z + 0.1f * (c.y + c.w + n.z + s.z + f.z + b.z);
    out.w = x == nx4 - 1 ? c.w : 0.4f * c.w + 0.1f * (c.z + right + n.w + s.w + f.w + b.w);
  }
  next[at] = out;
}
