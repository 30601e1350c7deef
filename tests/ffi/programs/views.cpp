// Views, 2-D copies and vector types from C++ and C, on the default device.
#include <complex>
#include <numeric>

#include <kernels.hpp>

#include "expect.h"

namespace rust = sycl::ext::rust;
using floats = std::vector<float>;

// These are declared as CUDA and HIP declare them.
struct alignas(8) float2 {
  float x, y;
};
struct alignas(8) int2 {
  int x, y;
};
struct __half {
  unsigned short bits;
};
struct alignas(4) __half2 { // NOLINT(bugprone-reserved-identifier)
  __half x, y;
};
template <class T, unsigned N> struct HIP_vector_type { T data[N]; };

namespace {

struct swapped {
  float y, x;
};

struct bit_fields {
  int x : 16, y : 16;
};

template <class Yours, class Its> constexpr bool converts = rust::stands_for<Yours, Its>::value;
static_assert(converts<float2, std::array<float, 2>> && converts<float2, kernels::Point>);
static_assert(converts<std::complex<double>, std::array<double, 2>>);
static_assert(converts<__half2, std::array<sycl::half, 2>>);
static_assert(converts<HIP_vector_type<int, 4>, std::array<std::int32_t, 4>>);
static_assert(!converts<int2, kernels::Point> && !converts<float2, double>);
static_assert(!converts<swapped, kernels::Point> && !converts<float2, std::array<float, 4>>);
static_assert(!converts<bit_fields, std::array<std::int16_t, 2>>);

// A column-major matrix that is shaped like `std::mdspan`.
template <class Reference = float &> struct columns {
  using reference = Reference;
  static constexpr std::size_t rank() { return 2; }
  float *const &data_handle() const { return first; }
  int extent(std::size_t axis) const { return axis == 0 ? height : width; }
  int stride(std::size_t axis) const { return axis == 0 ? 1 : height; }
  float *first;
  int height, width;
};
static_assert(std::is_convertible_v<columns<>, rust::view<const float, 2>>);
static_assert(!std::is_convertible_v<columns<float>, rust::view<const float, 2>>);
static_assert(!std::is_convertible_v<columns<>, rust::view<float, 3>>);
static_assert(!std::is_convertible_v<rust::view<const float, 2>, rust::span<float>>);

floats counting(std::size_t count) {
  floats numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0.0F);
  return numbers;
}

// A grid of 3 by 4, whose rows are 6 elements apart.
void pitched_memory(const sycl::queue &queue) {
  constexpr std::size_t pitch = 6 * sizeof(float), width = 4 * sizeof(float);
  float *memory = sycl::malloc_device<float>(18, queue),
        *other = sycl::malloc_device<float>(12, queue);
  floats host = counting(12);
  const auto fetched = [&] {
    queue.ext_oneapi_copy2d(memory, 6, host.data(), 4, 4, 3).wait();
    return host;
  };
  queue.ext_oneapi_memcpy2d(memory, pitch, host.data(), width, width, 3);
  const auto grid = rust::pitched(memory, pitch, 3, 4);

  kernels::saxpy(queue, 3, 100, grid.index_axis(1, 2).reverse(0), grid.index_axis(1, 0));
  EXPECT(fetched() == floats{1000, 1, 2, 3, 604, 5, 6, 7, 208, 9, 10, 11});
  queue.ext_oneapi_copy2d(memory + 1, 6, memory, 6, 1, 3);
  queue.submit([&](sycl::handler &group) {
    kernels::flip(group, grid.range(), grid, rust::view<float, 2>(other, {4, 3}));
  });
  kernels::saxpy(queue, grid.range(), 10, columns<>{other, 3, 4}, grid);
  EXPECT(fetched() == floats{11, 11, 22, 33, 55, 55, 66, 77, 99, 99, 110, 121});

  floats packed(4);
  queue.ext_oneapi_copy2d(host.data() + 5, 4, packed.data(), 2, 2, 2).wait();
  EXPECT(packed == floats{55, 66, 99, 110});

  using line = rust::view<float, 1>;
  EXPECT_THROW(kernel_argument, "writes `y`, which overlaps `x`",
               kernels::saxpy(queue, 3, 1, {memory + 6, 3}, grid.index_axis(1, 2)))
  EXPECT_THROW(kernel_argument, "overlaps itself",
               kernels::saxpy(queue, 3, 1, {other, 3}, line(memory, {3}, {0})))
  EXPECT_THROW(kernel_argument, "too large",
               kernels::saxpy(queue, 3, 1, {other, 3}, line(memory, {3}, {PTRDIFF_MAX})))
  EXPECT_THROW(kernel_argument, "a view of [3, 4], but the range is [4, 3]",
               kernels::saxpy(queue, sycl::range(4, 3), 1, {other, 12}, grid))
  EXPECT_THROW(kernel_argument, "is null",
               kernels::saxpy(queue, 3, 1, {other, 3}, line(static_cast<float *>(nullptr), {3})))
  auto *odd = reinterpret_cast<float *>(reinterpret_cast<char *>(memory) + 2);
  EXPECT_THROW(kernel_argument, "multiple of 4",
               kernels::saxpy(queue, 3, 1, {other, 3}, line(odd, {3}, {2})))
  EXPECT_THROW(invalid, "pitch of 22 bytes", rust::pitched(memory, 22, 3, 4))
  EXPECT_THROW(invalid, "has 4 indices", static_cast<void>(grid.slice(1, 3, 2)))
  EXPECT_THROW(invalid, "longer than its pitch", queue.ext_oneapi_copy2d(memory, 3, other, 4, 4, 3))
  EXPECT_THROW(invalid, "overlap", queue.ext_oneapi_copy2d(memory, 6, memory + 1, 6, 2, 3))
  kernels::saxpy(queue, 0, 1, line(static_cast<float *>(nullptr), {0}), line(memory, {0})).wait();
  sycl::free(memory, queue);
  sycl::free(other, queue);
}

void buffers(const sycl::queue &queue) {
  rust::buffer<float> numbers(queue, counting(12));
  const rust::view<float, 2> grid(numbers, {3, 4});
  kernels::flip(queue, {2, 2}, grid.slice(0, 0, 2).step_by(1, 2),
                rust::view<float, 2>(numbers, {2, 2}, {-4, 2}, 9));
  EXPECT(numbers.to_vector() == floats{0, 1, 2, 3, 4, 2, 6, 6, 8, 0, 10, 4});
  EXPECT_THROW(invalid, "outside its memory of 11",
               rust::view<float, 2>(numbers.slice(1, 11), {3, 4}))
  using line = rust::view<float, 1>;
  EXPECT(line(numbers.slice(1, 11), {3}).size() == 3);
  EXPECT_THROW(invalid, "strided already", line(rust::span<float>(grid), {3}))

  rust::buffer<std::complex<float>> points(queue, {{1, 2}, {3, 4}});
  rust::buffer<std::uint32_t> tags(queue, 2);
  kernels::double_(queue, 2, {}, points, tags);
  EXPECT(points.to_vector()[1] == std::complex<float>(6, 8));
}

void from_c(const sycl::queue &queue) {
  rust::buffer<std::uint32_t> table(queue, {5, 6, 7, 8}), numbers(queue, {0, 9, 2, 9}),
      out(queue, 2);
  sycl_view_t indices{SYCL_ARGUMENT_BUFFER, numbers.ext_rust_handle(), 2, 1, {2}, {-2}};
  sycl_view_t from{SYCL_ARGUMENT_BUFFER, table.ext_rust_handle(), 1, 2, {1, 3}, {77, 1}};
  sycl_argument_t arguments[] = {{SYCL_ARGUMENT_VIEW, SYCL_ARGUMENT_U32, &indices, 1, 4, 0},
                                 {SYCL_ARGUMENT_VIEW, 0, &from, 1, 4, 0},
                                 {SYCL_ARGUMENT_BUFFER, 0, out.ext_rust_handle(), 2, 4, 0}};
  const sycl::kernel gather = rust::find_kernel("gather"), flip = rust::find_kernel("flip");
  const sycl_launch_t launch = rust::any_range(2).launch_of(gather, arguments, 3);
  const auto fails = [&](const char *words) {
    return sycl_queue_launch(queue.ext_rust_handle(), &launch, nullptr) != SYCL_SUCCESS &&
           strstr(sycl_last_error(), words);
  };
  EXPECT(sycl_queue_launch(queue.ext_rust_handle(), &launch, nullptr) == SYCL_SUCCESS);
  EXPECT(out.to_vector() == std::vector<std::uint32_t>{8, 6});
  from.extents[1] = 4;
  EXPECT(fails("`from` has extents [1, 4] and strides [77, 1] from element 1"));
  from.extents[1] = 2, from.strides[1] = 2;
  EXPECT(fails("`from` takes contiguous memory"));
  indices.dimensions = 5;
  EXPECT(fails("has 5 dimensions"));
  arguments[0].data = nullptr;
  EXPECT(fails("`data` is null"));

  rust::buffer<float> a(queue, 4), b(queue, 4);
  const rust::view<float, 2> square(b, {2, 2});
  EXPECT_THROW(kernel_argument, "takes a view",
               rust::target(queue).launch(flip, square.range(), rust::span<float>(a), square))
  EXPECT_THROW(
      kernel_argument, "takes 2 dimensions",
      rust::target(queue).launch(flip, square.range(), rust::view<float, 1>(a, {4}), square))
}

} // namespace

int main() try {
  const sycl::queue queue{sycl::property::queue::in_order()};
  if (queue.get_device().has(sycl::aspect::usm_device_allocations)) {
    pitched_memory(queue);
  }
  buffers(queue);
  from_c(queue);
} catch (const std::exception &error) {
  expect_at(false, "an exception escaped", error.what(), __LINE__);
}
