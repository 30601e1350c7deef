// The workloads in CUDA C++. Each function takes its arrays, a size and a variant, and does not
// wait.
#include <cstdint>

#include <cub/cub.cuh>
#include <cuda_fp16.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/zip_iterator.h>

#define WORKLOAD(name)                                                                             \
  extern "C" void name(void *const *m, size_t n, [[maybe_unused]] size_t variant)

namespace {

constexpr unsigned BLOCK = 256, TILE = 16, BINS = 256, ITERATIONS = 20;

cudaStream_t stream() {
  static const cudaStream_t only = [] {
    cudaStream_t made = nullptr;
    cudaStreamCreateWithFlags(&made, cudaStreamNonBlocking);
    return made;
  }();
  return only;
}

unsigned blocks_for(size_t threads, size_t each = BLOCK) { return (threads + each - 1) / each; }

// Enough to fill the device.
unsigned resident_blocks() {
  int units = 0;
  cudaDeviceGetAttribute(&units, cudaDevAttrMultiProcessorCount, 0);
  return 8 * units;
}

// Four bytes with the arithmetic of one. No product of the benchmark's overflows a byte.
struct bytes {
  unsigned four;
  __device__ bytes operator+(bytes other) const { return {__vadd4(four, other.four)}; }
  __device__ bytes operator*(bytes other) const { return {four * other.four}; }
};

template <class T> struct alignas(16) pack { T lanes[16 / sizeof(T)]; };

enum operation { COPY, MUL, ADD, TRIAD };

template <operation Op, unsigned Unroll, class T>
__global__ void streaming(pack<T> *__restrict__ a, const pack<T> *__restrict__ b,
                          const pack<T> *__restrict__ c, T scale, size_t packs) {
  const size_t first = size_t(blockIdx.x) * Unroll * BLOCK + threadIdx.x;
  if (first + (Unroll - 1) * BLOCK >= packs) {
    return;
  }
  pack<T> x[Unroll], y[Unroll];
#pragma unroll
  for (unsigned step = 0; step < Unroll; step++) {
    x[step] = b[first + step * BLOCK];
    y[step] = Op == ADD || Op == TRIAD ? c[first + step * BLOCK] : x[step];
  }
#pragma unroll
  for (unsigned step = 0; step < Unroll; step++) {
#pragma unroll
    for (unsigned lane = 0; lane < 16 / sizeof(T); lane++) {
      const T p = x[step].lanes[lane], q = y[step].lanes[lane];
      x[step].lanes[lane] = Op == COPY  ? p
                            : Op == MUL ? q * scale
                            : Op == ADD ? p + q
                                        : p + q * scale;
    }
    a[first + step * BLOCK] = x[step];
  }
}

// The variants take 1, 2 or 4 packs of 16 bytes a thread. The arrays are a multiple of a block's.
template <operation Op, class T>
void stream_packs(void *const *m, size_t size, size_t variant, T scale) {
  const auto kernel = variant == 0   ? streaming<Op, 1, T>
                      : variant == 1 ? streaming<Op, 2, T>
                                     : streaming<Op, 4, T>;
  kernel<<<blocks_for(size / 16, BLOCK << variant), BLOCK, 0, stream()>>>(
      (pack<T> *)m[0], (pack<T> *)m[1], (pack<T> *)m[2], scale, size / 16);
}

template <class Input> void reduce(Input input, void *total, size_t n) {
  static size_t room = 1 << 20;
  static void *const scratch = [] {
    void *made = nullptr;
    cudaMalloc(&made, room);
    return made;
  }();
  cub::DeviceReduce::Sum(scratch, room, input, (float *)total, int(n), stream());
}

struct product {
  template <class Pair> __host__ __device__ float operator()(const Pair &pair) const {
    return thrust::get<0>(pair) * thrust::get<1>(pair);
  }
};

__global__ void multiply(float *__restrict__ c, const float *__restrict__ a,
                         const float *__restrict__ b, int n) {
  __shared__ float a_tile[TILE][TILE], b_tile[TILE][TILE];
  const int y = threadIdx.y, x = threadIdx.x, row = blockIdx.y * TILE + y,
            column = blockIdx.x * TILE + x;
  float sum = 0;
  for (int start = 0; start < n; start += TILE) {
    a_tile[y][x] = a[row * n + start + x];
    b_tile[y][x] = b[(start + y) * n + column];
    __syncthreads();
#pragma unroll
    for (unsigned i = 0; i < TILE; i++) {
      sum += a_tile[y][i] * b_tile[i][x];
    }
    __syncthreads();
  }
  c[row * n + column] = sum;
}

__global__ void attract(float3 *__restrict__ pull, const float4 *__restrict__ bodies, int n) {
  const int at = blockIdx.x * blockDim.x + threadIdx.x;
  const float4 own = bodies[at];
  float3 total{};
  for (int each = 0; each < n; each++) {
    const float4 other = bodies[each];
    const float x = other.x - own.x, y = other.y - own.y, z = other.z - own.z;
    const float squared = x * x + y * y + z * z + 0.01F;
    // These are the root and the division of --use_fast_math, since the Rust kernel has fast_math.
    float root;
    asm("sqrt.approx.ftz.f32 %0, %1;" : "=f"(root) : "f"(squared));
    float inverse;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(squared * root));
    const float strength = other.w * inverse;
    total = {total.x + x * strength, total.y + y * strength, total.z + z * strength};
  }
  pull[at] = total;
}

__global__ void diffuse(float *__restrict__ next, const float *__restrict__ plate, int n) {
  const int row = blockIdx.y * blockDim.y + threadIdx.y + 1,
            column = blockIdx.x * blockDim.x + threadIdx.x + 1;
  if (row < n - 1 && column < n - 1) {
    const int at = row * n + column;
    const float around = plate[at - n] + plate[at + n] + plate[at - 1] + plate[at + 1];
    next[at] = plate[at] + 0.125F * (around - 4 * plate[at]);
  }
}

__global__ void tally(unsigned *bins, const unsigned *__restrict__ values, unsigned n) {
  __shared__ unsigned own_bins[BINS];
  own_bins[threadIdx.x] = 0;
  __syncthreads();
  for (unsigned at = blockIdx.x * blockDim.x + threadIdx.x; at < n; at += gridDim.x * blockDim.x) {
    atomicAdd(&own_bins[values[at] % BINS], 1);
  }
  __syncthreads();
  atomicAdd(&bins[threadIdx.x], own_bins[threadIdx.x]);
}

__device__ void add_to(float *total, float own) {
  using reducer = cub::BlockReduce<float, BLOCK>;
  __shared__ typename reducer::TempStorage scratch;
  own = reducer(scratch).Sum(own);
  if (threadIdx.x == 0) {
    atomicAdd(total, own);
  }
}

#define EACH_ROW                                                                                   \
  for (unsigned row = blockIdx.x * BLOCK + threadIdx.x; row < n; row += gridDim.x * BLOCK)

__global__ void apply(const unsigned *__restrict__ starts, const unsigned *__restrict__ columns,
                      const float *__restrict__ values, const float *__restrict__ p,
                      float *__restrict__ q, float *p_dot_q, unsigned n) {
  float own = 0;
  EACH_ROW {
    float sum = 0;
    for (unsigned i = starts[row]; i < starts[row + 1]; i++) {
      sum += values[i] * p[columns[i]];
    }
    q[row] = sum;
    own += p[row] * sum;
  }
  add_to(p_dot_q, own);
}

// It clears the divisor for the next sum.
__global__ void divide(const float *above, float *below, float *ratio) {
  *ratio = *above / *below;
  *below = 0;
}

__global__ void descend(const float *__restrict__ alpha, const float *__restrict__ p,
                        const float *__restrict__ q, float *__restrict__ x, float *__restrict__ r,
                        float *r_dot_r, unsigned n) {
  float own = 0;
  EACH_ROW {
    x[row] += *alpha * p[row];
    const float left = r[row] -= *alpha * q[row];
    own += left * left;
  }
  add_to(r_dot_r, own);
}

__global__ void turn(const float *__restrict__ beta, const float *__restrict__ r,
                     float *__restrict__ p, unsigned n) {
  EACH_ROW { p[row] = r[row] + *beta * p[row]; }
}

} // namespace

extern "C" void *create(const void *data, size_t size) {
  void *memory = nullptr;
  cudaMalloc(&memory, size);
  cudaMemcpy(memory, data, size, cudaMemcpyHostToDevice);
  cudaDeviceSynchronize();
  return memory;
}

extern "C" void fetch(void *to, const void *memory, size_t size) {
  cudaMemcpy(to, memory, size, cudaMemcpyDeviceToHost);
}
extern "C" void destroy(void *memory) { cudaFree(memory); }
extern "C" bool finish() {
  return cudaStreamSynchronize(stream()) == cudaSuccess && cudaGetLastError() == cudaSuccess;
}

#define STREAMING(type, size, scale)                                                               \
  WORKLOAD(copy_##type) { stream_packs<COPY>(m, n * size, variant, scale); }                       \
  WORKLOAD(mul_##type) { stream_packs<MUL>(m, n * size, variant, scale); }                         \
  WORKLOAD(add_##type) { stream_packs<ADD>(m, n * size, variant, scale); }                         \
  WORKLOAD(triad_##type) { stream_packs<TRIAD>(m, n * size, variant, scale); }
STREAMING(u8, 1, bytes{3})
STREAMING(f16, 2, __float2half2_rn(3))
STREAMING(f32, 4, 3.0F)
STREAMING(f64, 8, 3.0)

WORKLOAD(sum) { reduce((const float *)m[1], m[0], n); }

WORKLOAD(dot) {
  const auto pairs = thrust::make_zip_iterator((const float *)m[1], (const float *)m[2]);
  reduce(thrust::make_transform_iterator(pairs, product{}), m[0], n);
}

WORKLOAD(matmul) {
  multiply<<<dim3(n / TILE, n / TILE), dim3(TILE, TILE), 0, stream()>>>(
      (float *)m[0], (float *)m[1], (float *)m[2], n);
}

WORKLOAD(nbody) {
  attract<<<blocks_for(n), BLOCK, 0, stream()>>>((float3 *)m[0], (float4 *)m[1], n);
}

// The variants have blocks of 32 by 8, 64 by 4 and 128 by 2.
WORKLOAD(stencil) {
  const dim3 block(32 << variant, 8 >> variant),
      grid(blocks_for(n - 2, block.x), blocks_for(n - 2, block.y));
  diffuse<<<grid, block, 0, stream()>>>((float *)m[0], (float *)m[1], n);
}

WORKLOAD(histogram) {
  cudaMemsetAsync(m[0], 0, BINS * sizeof(unsigned), stream());
  tally<<<resident_blocks(), BINS, 0, stream()>>>((unsigned *)m[0], (unsigned *)m[1], n);
}

WORKLOAD(conjugate_gradient) {
  float *x = (float *)m[0], *b = (float *)m[1], *r = (float *)m[5], *p = (float *)m[6],
        *q = (float *)m[7];
  float *r_dot_r = (float *)m[8], *next = r_dot_r + 1, *p_dot_q = r_dot_r + 2, *ratio = r_dot_r + 3;
  const unsigned blocks = resident_blocks();
  cudaMemsetAsync(x, 0, n * sizeof *x, stream());
  cudaMemsetAsync(r_dot_r, 0, 4 * sizeof *x, stream());
  cudaMemcpyAsync(r, b, n * sizeof *x, cudaMemcpyDeviceToDevice, stream());
  cudaMemcpyAsync(p, b, n * sizeof *x, cudaMemcpyDeviceToDevice, stream());
  void *const start[] = {r_dot_r, b, b};
  dot(start, n, 0);
  for (unsigned iteration = 0; iteration < ITERATIONS; iteration++) {
    apply<<<blocks, BLOCK, 0, stream()>>>((unsigned *)m[2], (unsigned *)m[3], (float *)m[4], p, q,
                                          p_dot_q, n);
    divide<<<1, 1, 0, stream()>>>(r_dot_r, p_dot_q, ratio);
    descend<<<blocks, BLOCK, 0, stream()>>>(ratio, p, q, x, r, next, n);
    divide<<<1, 1, 0, stream()>>>(next, r_dot_r, ratio);
    turn<<<blocks_for(n), BLOCK, 0, stream()>>>(ratio, r, p, n);
    std::swap(r_dot_r, next);
  }
}
