// The workloads in SYCL, for DPC++ on Intel's OpenCL CPU. The functions are as in gpu.cu.
#include <cmath>
#include <cstdint>

#include <sycl/sycl.hpp>

#define WORKLOAD(name) extern "C" void name(void *const *m, size_t n, size_t)

namespace {

constexpr size_t TILE = 16, PADDED = TILE + 2, BINS = 256, ITERATIONS = 20;
constexpr size_t GROUP = 256, HISTOGRAM_GROUPS = 64;

int intels_cpu(const sycl::device &device) {
  const auto platform = device.get_platform().get_info<sycl::info::platform::name>();
  return device.is_cpu() && platform.rfind("Intel", 0) == 0 ? 1 : -1;
}

sycl::queue &queue() {
  static auto *only = new sycl::queue(intels_cpu, sycl::property::queue::in_order());
  return *only;
}

auto sum_into(float *total) {
  return sycl::reduction(total, sycl::plus<float>(),
                         sycl::property::reduction::initialize_to_identity());
}

template <class T, class Operation> void stream(void *const *m, size_t n, Operation operation) {
  T *a = static_cast<T *>(m[0]);
  const T *b = static_cast<T *>(m[1]), *c = static_cast<T *>(m[2]), scale = 3;
  queue().parallel_for(n, [=](size_t at) [[intel::kernel_args_restrict]] {
    a[at] = operation(b + at, c + at, scale);
  });
}

template <class Space> void add_relaxed(unsigned &to, unsigned value) {
  sycl::atomic_ref<unsigned, sycl::memory_order::relaxed, Space::scope, Space::space>(to).fetch_add(
      value);
}

struct in_group {
  static constexpr auto scope = sycl::memory_scope::work_group;
  static constexpr auto space = sycl::access::address_space::local_space;
};

struct on_device {
  static constexpr auto scope = sycl::memory_scope::device;
  static constexpr auto space = sycl::access::address_space::global_space;
};

} // namespace

extern "C" void *create(const void *data, size_t size) {
  void *memory = sycl::malloc_device(size, queue());
  queue().memcpy(memory, data, size).wait();
  return memory;
}

extern "C" void fetch(void *to, const void *memory, size_t size) {
  queue().memcpy(to, memory, size).wait();
}
extern "C" void destroy(void *memory) { sycl::free(memory, queue()); }

extern "C" bool finish() {
  queue().wait_and_throw();
  return true;
}

#define STREAMING(name, T)                                                                         \
  WORKLOAD(copy_##name) {                                                                          \
    stream<T>(m, n, [](const T *b, const T *, T) -> T { return *b; });                             \
  }                                                                                                \
  WORKLOAD(mul_##name) {                                                                           \
    stream<T>(m, n, [](const T *b, const T *, T scale) -> T { return scale * *b; });               \
  }                                                                                                \
  WORKLOAD(add_##name) {                                                                           \
    stream<T>(m, n, [](const T *b, const T *c, T) -> T { return *b + *c; });                       \
  }                                                                                                \
  WORKLOAD(triad_##name) {                                                                         \
    stream<T>(m, n, [](const T *b, const T *c, T scale) -> T { return *b + scale * *c; });         \
  }
STREAMING(u8, std::uint8_t)
STREAMING(f16, sycl::half)
STREAMING(f32, float)
STREAMING(f64, double)

WORKLOAD(sum) {
  const auto *b = static_cast<float *>(m[1]);
  queue().parallel_for(sycl::range(n), sum_into(static_cast<float *>(m[0])),
                       [=](sycl::id<1> at, auto &total) { total += b[at]; });
}

WORKLOAD(dot) {
  const auto *b = static_cast<float *>(m[1]), *c = static_cast<float *>(m[2]);
  queue().parallel_for(sycl::range(n), sum_into(static_cast<float *>(m[0])),
                       [=](sycl::id<1> at, auto &total) { total += b[at] * c[at]; });
}

WORKLOAD(matmul) {
  auto *c = static_cast<float *>(m[0]);
  const auto *a = static_cast<float *>(m[1]), *b = static_cast<float *>(m[2]);
  queue().submit([&](sycl::handler &group) {
    const sycl::local_accessor<float, 2> a_tile({TILE, TILE}, group), b_tile({TILE, TILE}, group);
    group.parallel_for(sycl::nd_range<2>({n, n}, {TILE, TILE}), [=](sycl::nd_item<2> item) {
      const size_t row = item.get_global_id(0), column = item.get_global_id(1);
      const size_t y = item.get_local_id(0), x = item.get_local_id(1);
      float sum = 0;
      for (size_t start = 0; start < n; start += TILE) {
        a_tile[y][x] = a[row * n + start + x];
        b_tile[y][x] = b[(start + y) * n + column];
        sycl::group_barrier(item.get_group());
        for (size_t i = 0; i < TILE; i++) {
          sum += a_tile[y][i] * b_tile[i][x];
        }
        sycl::group_barrier(item.get_group());
      }
      c[row * n + column] = sum;
    });
  });
}

WORKLOAD(nbody) {
  auto *pull = static_cast<float *>(m[0]);
  const auto *bodies = static_cast<sycl::float4 *>(m[1]);
  queue().parallel_for(n, [=](size_t at) {
    const sycl::float4 own = bodies[at];
    float total[3] = {};
    for (size_t each = 0; each < n; each++) {
      const sycl::float4 other = bodies[each];
      const float x = other.x() - own.x(), y = other.y() - own.y(), z = other.z() - own.z();
      const float squared = x * x + y * y + z * z + 0.01F,
                  strength = other.w() / (squared * sycl::sqrt(squared));
      total[0] += x * strength, total[1] += y * strength, total[2] += z * strength;
    }
    pull[3 * at] = total[0], pull[3 * at + 1] = total[1], pull[3 * at + 2] = total[2];
  });
}

WORKLOAD(stencil) {
  auto *next = static_cast<float *>(m[0]);
  const auto *plate = static_cast<float *>(m[1]);
  queue().parallel_for(sycl::range(n - 2, n - 2), [=](sycl::id<2> id) {
    const size_t at = (id[0] + 1) * n + id[1] + 1;
    const float around = plate[at - n] + plate[at + n] + plate[at - 1] + plate[at + 1];
    next[at] = plate[at] + 0.125F * (around - 4 * plate[at]);
  });
}

WORKLOAD(histogram) {
  auto *bins = static_cast<unsigned *>(m[0]);
  const auto *values = static_cast<unsigned *>(m[1]);
  const size_t items = HISTOGRAM_GROUPS * BINS;
  queue().fill(bins, 0U, BINS);
  queue().submit([&](sycl::handler &group) {
    const sycl::local_accessor<unsigned> own_bins(BINS, group);
    group.parallel_for(sycl::nd_range<1>(items, BINS), [=](sycl::nd_item<1> item) {
      const size_t bin = item.get_local_id(0);
      own_bins[bin] = 0;
      sycl::group_barrier(item.get_group());
      for (size_t at = item.get_global_id(0); at < n; at += item.get_global_range(0)) {
        add_relaxed<in_group>(own_bins[values[at] % BINS], 1);
      }
      sycl::group_barrier(item.get_group());
      add_relaxed<on_device>(bins[bin], own_bins[bin]);
    });
  });
}

WORKLOAD(tree_reduction) {
  auto *sums = static_cast<float *>(m[0]);
  const auto *values = static_cast<float *>(m[1]);
  queue().submit([&](sycl::handler &group) {
    const sycl::local_accessor<float> partial(GROUP, group);
    group.parallel_for(sycl::nd_range<1>(n, GROUP), [=](sycl::nd_item<1> item) {
      const size_t at = item.get_local_id(0);
      partial[at] = values[item.get_global_id(0)];
      sycl::group_barrier(item.get_group());
      for (size_t stride = item.get_local_range(0) / 2; stride > 0; stride /= 2) {
        if (at < stride) {
          partial[at] += partial[at + stride];
        }
        sycl::group_barrier(item.get_group());
      }
      if (at == 0) {
        sums[item.get_group(0)] = partial[0];
      }
    });
  });
}

WORKLOAD(barrier_scan) {
  auto *prefixes = static_cast<unsigned *>(m[0]);
  const auto *values = static_cast<unsigned *>(m[1]);
  queue().submit([&](sycl::handler &group) {
    const sycl::local_accessor<unsigned> sums(GROUP, group);
    group.parallel_for(sycl::nd_range<1>(n, GROUP), [=](sycl::nd_item<1> item) {
      const size_t at = item.get_local_id(0);
      sums[at] = values[item.get_global_id(0)];
      sycl::group_barrier(item.get_group());
      for (size_t distance = 1; distance < item.get_local_range(0); distance *= 2) {
        const unsigned earlier = at >= distance ? sums[at - distance] : 0;
        sycl::group_barrier(item.get_group());
        sums[at] += earlier;
        sycl::group_barrier(item.get_group());
      }
      prefixes[item.get_global_id(0)] = sums[at];
    });
  });
}

WORKLOAD(library_scan) {
  auto *prefixes = static_cast<unsigned *>(m[0]);
  const auto *values = static_cast<unsigned *>(m[1]);
  queue().parallel_for(sycl::nd_range<1>(n, GROUP), [=](sycl::nd_item<1> item) {
    const size_t at = item.get_global_id(0);
    prefixes[at] = sycl::inclusive_scan_over_group(item.get_group(), values[at], sycl::plus<>());
  });
}

WORKLOAD(softmax) {
  auto *y = static_cast<float *>(m[0]);
  const auto *x = static_cast<float *>(m[1]);
  queue().parallel_for(sycl::nd_range<1>(n * GROUP, GROUP), [=](sycl::nd_item<1> item) {
    const size_t row = item.get_group(0) * n;
    const size_t first = item.get_local_id(0), step = item.get_local_range(0);
    float most = -INFINITY, sum = 0;
    for (size_t column = first; column < n; column += step) {
      most = sycl::fmax(most, x[row + column]);
    }
    most = sycl::reduce_over_group(item.get_group(), most, sycl::maximum<>());
    for (size_t column = first; column < n; column += step) {
      sum += sycl::exp(x[row + column] - most);
    }
    sum = sycl::reduce_over_group(item.get_group(), sum, sycl::plus<>());
    for (size_t column = first; column < n; column += step) {
      y[row + column] = sycl::exp(x[row + column] - most) / sum;
    }
  });
}

WORKLOAD(tiled_stencil) {
  auto *next = static_cast<float *>(m[0]);
  const auto *plate = static_cast<float *>(m[1]);
  queue().submit([&](sycl::handler &group) {
    const sycl::local_accessor<float> tile(PADDED * PADDED, group);
    group.parallel_for(sycl::nd_range<2>({n, n}, {TILE, TILE}), [=](sycl::nd_item<2> item) {
      const size_t row = item.get_global_id(0), column = item.get_global_id(1);
      const size_t y = item.get_local_id(0), x = item.get_local_id(1);
      const size_t at = (y + 1) * PADDED + x + 1;
      tile[at] = plate[row * n + column];
      if (y == 0) {
        tile[at - PADDED] = plate[(row > 0 ? row - 1 : 0) * n + column];
      }
      if (y == TILE - 1) {
        tile[at + PADDED] = plate[sycl::min(row + 1, n - 1) * n + column];
      }
      if (x == 0) {
        tile[at - 1] = plate[row * n + (column > 0 ? column - 1 : 0)];
      }
      if (x == TILE - 1) {
        tile[at + 1] = plate[row * n + sycl::min(column + 1, n - 1)];
      }
      sycl::group_barrier(item.get_group());
      const float around = tile[at - PADDED] + tile[at + PADDED] + tile[at - 1] + tile[at + 1];
      next[row * n + column] = tile[at] + 0.125F * (around - 4 * tile[at]);
    });
  });
}

WORKLOAD(conjugate_gradient) {
  const auto floats = [&](size_t at) { return static_cast<float *>(m[at]); };
  const auto *starts = static_cast<unsigned *>(m[2]), *columns = static_cast<unsigned *>(m[3]);
  float *x = floats(0), *b = floats(1), *values = floats(4), *r = floats(5), *p = floats(6),
        *q = floats(7);
  float *r_dot_r = floats(8), *next = r_dot_r + 1, *p_dot_q = r_dot_r + 2, *ratio = r_dot_r + 3;
  queue().fill(x, 0.0F, n);
  queue().copy(b, r, n);
  queue().copy(b, p, n);
  void *const start[] = {r_dot_r, b, b};
  dot(start, n, 0);
  for (size_t iteration = 0; iteration < ITERATIONS; iteration++) {
    queue().parallel_for(sycl::range(n), sum_into(p_dot_q), [=](sycl::id<1> row, auto &total) {
      float sum = 0;
      for (size_t i = starts[row]; i < starts[row + 1]; i++) {
        sum += values[i] * p[columns[i]];
      }
      q[row] = sum;
      total += p[row] * sum;
    });
    queue().single_task([=] { *ratio = *r_dot_r / *p_dot_q; });
    queue().parallel_for(sycl::range(n), sum_into(next), [=](sycl::id<1> row, auto &total) {
      x[row] += *ratio * p[row];
      const float left = r[row] -= *ratio * q[row];
      total += left * left;
    });
    queue().single_task([=] { *ratio = *next / *r_dot_r; });
    queue().parallel_for(n, [=](size_t row) { p[row] = r[row] + *ratio * p[row]; });
    std::swap(r_dot_r, next);
  }
}
