// The kernels of ../groups in OpenCL C 1.2. That has no group algorithms, so barriers stand in for them.

#define TILE 16
#define PADDED (TILE + 2)
#define BINS 256
#define GROUP 256
#define SYNC() barrier(CLK_LOCAL_MEM_FENCE)

kernel void matmul(global float *c, global const float *a, global const float *b, ulong n) {
  local float a_tile[TILE][TILE], b_tile[TILE][TILE];
  const size_t row = get_global_id(1), column = get_global_id(0);
  const size_t y = get_local_id(1), x = get_local_id(0);
  float sum = 0;
  for (size_t start = 0; start < n; start += TILE) {
    a_tile[y][x] = a[row * n + start + x];
    b_tile[y][x] = b[(start + y) * n + column];
    SYNC();
    for (size_t i = 0; i < TILE; i++) {
      sum += a_tile[y][i] * b_tile[i][x];
    }
    SYNC();
  }
  c[row * n + column] = sum;
}

kernel void histogram(global uint *bins, global const uint *values, ulong n) {
  local uint own_bins[BINS];
  const size_t bin = get_local_id(0);
  own_bins[bin] = 0;
  SYNC();
  for (size_t at = get_global_id(0); at < n; at += get_global_size(0)) {
    atomic_inc(&own_bins[values[at] % BINS]);
  }
  SYNC();
  atomic_add(&bins[bin], own_bins[bin]);
}

// Leaves the group's values, combined, in `partial[0]`.
#define REDUCE(partial, value, combine)                                                            \
  partial[at] = value;                                                                             \
  SYNC();                                                                                          \
  for (size_t stride = get_local_size(0) / 2; stride > 0; stride /= 2) {                           \
    if (at < stride) {                                                                             \
      partial[at] = combine(partial[at], partial[at + stride]);                                    \
    }                                                                                              \
    SYNC();                                                                                        \
  }
#define PLUS(a, b) (a + b)

kernel void tree_reduction(global float *sums, global const float *values, ulong n) {
  local float partial[GROUP];
  const size_t at = get_local_id(0);
  REDUCE(partial, values[get_global_id(0)], PLUS)
  if (at == 0) {
    sums[get_group_id(0)] = partial[0];
  }
}

#define SCAN(name)                                                                                 \
  kernel void name(global uint *prefixes, global const uint *values, ulong n) {                    \
    local uint sums[GROUP];                                                                        \
    const size_t at = get_local_id(0);                                                             \
    sums[at] = values[get_global_id(0)];                                                           \
    SYNC();                                                                                        \
    for (size_t distance = 1; distance < get_local_size(0); distance *= 2) {                       \
      const uint earlier = at >= distance ? sums[at - distance] : 0;                               \
      SYNC();                                                                                      \
      sums[at] += earlier;                                                                         \
      SYNC();                                                                                      \
    }                                                                                              \
    prefixes[get_global_id(0)] = sums[at];                                                         \
  }
SCAN(barrier_scan)
SCAN(library_scan)

kernel void softmax(global float *y, global const float *x, ulong n) {
  local float maxima[GROUP], sums[GROUP];
  const size_t row = get_group_id(0) * n, at = get_local_id(0), step = get_local_size(0);
  float most = -INFINITY, sum = 0;
  for (size_t column = at; column < n; column += step) {
    most = fmax(most, x[row + column]);
  }
  REDUCE(maxima, most, fmax)
  for (size_t column = at; column < n; column += step) {
    sum += exp(x[row + column] - maxima[0]);
  }
  REDUCE(sums, sum, PLUS)
  for (size_t column = at; column < n; column += step) {
    y[row + column] = exp(x[row + column] - maxima[0]) / sums[0];
  }
}

kernel void tiled_stencil(global float *next, global const float *plate, ulong n) {
  local float tile[PADDED * PADDED];
  const size_t row = get_global_id(1), column = get_global_id(0);
  const size_t y = get_local_id(1), x = get_local_id(0), at = (y + 1) * PADDED + x + 1;
  tile[at] = plate[row * n + column];
  if (y == 0) {
    tile[at - PADDED] = plate[(row > 0 ? row - 1 : 0) * n + column];
  }
  if (y == TILE - 1) {
    tile[at + PADDED] = plate[(row + 1 < n ? row + 1 : row) * n + column];
  }
  if (x == 0) {
    tile[at - 1] = plate[row * n + (column > 0 ? column - 1 : 0)];
  }
  if (x == TILE - 1) {
    tile[at + 1] = plate[row * n + (column + 1 < n ? column + 1 : column)];
  }
  SYNC();
  const float around = tile[at - PADDED] + tile[at + PADDED] + tile[at - 1] + tile[at + 1];
  next[row * n + column] = tile[at] + 0.125f * (around - 4 * tile[at]);
}
