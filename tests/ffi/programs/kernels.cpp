// Kernels from C++, on the default device. With an argument, they come from that bundle file.
#include <future>
#include <numeric>

#include <kernels.hpp>

#include "expect.h"

namespace rust = sycl::ext::rust;
using words = std::vector<std::uint32_t>;

namespace {

void buffers_and_groups(const sycl::queue &queue) {
  rust::buffer<std::uint32_t> x(queue, words{0, 1, 2, 3, 4, 5, 6, 7}), bins(queue, 4),
      total(queue, words{100});
  kernels::reverse_groups(queue, {8, 4}, x, rust::local<std::uint32_t>(4));
  EXPECT(x.to_vector() == words{3, 2, 1, 0, 7, 6, 5, 4});
  EXPECT_THROW(nd_range, "do not divide",
               kernels::reverse_groups(queue, {8, 3}, x, rust::local<std::uint32_t>(3)))
  EXPECT_THROW(nd_range, "empty",
               kernels::reverse_groups(queue, {8, 0}, x, rust::local<std::uint32_t>(3)))

  kernels::tally(queue, 8, x, bins, total);
  EXPECT(total.to_vector() == words{128});
  // Another queue follows by the buffers alone.
  const sycl::queue other(queue.get_context(), queue.get_device());
  other.submit([&](sycl::handler &group) {
    kernels::tally(group, 3, x.slice(4, 3), bins, rust::overwrite(total));
  });
  EXPECT(total.to_vector() == words{18} && bins.to_vector() == words{2, 3, 3, 3});

  rust::buffer<std::array<std::uint32_t, 2>> ids(queue, 6);
  kernels::number(queue, {2, 3}, ids);
  EXPECT(ids.to_vector()[5] == std::array<std::uint32_t, 2>{1, 2});

  kernels::offset(queue, 1, 2, total);
  EXPECT(total.to_vector() == words{20});

  const sycl::device device = queue.get_device();
  kernels::ask(queue, {}, total);
  EXPECT(total.to_vector()[0] ==
         (device.has(sycl::aspect::fp16) ? 16U : 32U) + (device.is_gpu() ? 100U : 200U));
}

void structs(const sycl::queue &queue) {
  static_assert(alignof(kernels::Motion) == 16 && sizeof(kernels::Point) == 8);
  rust::buffer<kernels::Point> points(queue, {{1, 2}, {3, 4}});
  rust::buffer<std::uint32_t> tags(queue, 2);
  kernels::Motion motion{};
  motion.by = {10, 20};
  motion.default_ = {5, 6};
  motion.gr_e = 0.5F;
  kernels::double_(queue, 2, motion, points, tags);
  const kernels::Point last = points.to_vector()[1];
  EXPECT(last._0 == 16 && last._1 == 18 && tags.to_vector() == words{6, 6});
}

template <class To, class From> To bit_cast(const From &from) {
  To to;
  memcpy(static_cast<void *>(&to), &from, sizeof to);
  return to;
}

// The header's conversions must be Rust's: on every 16-bit value, and on floats of every exponent,
// ties included.
template <class Half, class Launcher> void halves(const sycl::queue &queue, Launcher convert) {
  constexpr std::uint32_t count = 1 << 16;
  std::vector<float> wide(count);
  std::vector<Half> every(count);
  for (std::uint32_t bits = 0; bits < count; bits++) {
    wide[bits] = bit_cast<float>((bits << 16) + (bits / 3 % 16 << 12) + (bits % 3 == 0 ? 1 : 0));
    every[bits] = bit_cast<Half>(static_cast<std::uint16_t>(bits));
  }
  rust::buffer<Half> narrow(queue, count), others(queue, every);
  rust::buffer<float> widened(queue, count);
  convert(queue, count, rust::buffer<float>(queue, wide), narrow, others, widened);
  const auto same = [](float a, float b) {
    return std::isnan(a) ? std::isnan(b) : bit_cast<std::uint32_t>(a) == bit_cast<std::uint32_t>(b);
  };
  using limits = std::numeric_limits<Half>;
  EXPECT(std::isinf(Half(limits::max() * 1.01F)) && limits::lowest() == -limits::max() &&
         std::isinf(limits::infinity()));
  EXPECT(Half(1 + limits::epsilon()) > 1 && Half(1 + limits::epsilon() / 2) == 1);
  const std::vector<Half> rounded = narrow.to_vector();
  const std::vector<float> exact = widened.to_vector();
  for (std::uint32_t each = 0; each < count; each++) {
    EXPECT(same(rounded[each], Half(wide[each])) && same(exact[each], every[each]));
  }
}

void pointers(const sycl::queue &queue) {
  if (!queue.get_device().has(sycl::aspect::usm_device_allocations)) {
    EXPECT_THROW(feature_not_supported, "Use a buffer", sycl::malloc_device(4, queue))
    return;
  }
  std::vector<float> host(1000);
  std::iota(host.begin(), host.end(), 0.0F);
  float *x = sycl::malloc_device<float>(1000, queue), *y = sycl::malloc_device<float>(1000, queue);
  queue.copy(host.data(), x, 1000);
  // A number becomes the elements' type, unless the call names another.
  float last = 0;
  queue.fill(y, 2.5, 1000);
  queue.copy(y + 999, &last, 1).wait();
  EXPECT(last == 2.5F);
  queue.fill<unsigned>(y, 0x40400000, 1000);
  queue.copy(y + 999, &last, 1).wait();
  EXPECT(last == 3);
  queue.fill(y, 1, 1000);
  const sycl::event launched = kernels::saxpy(queue, 1000, 2, {x, 1000}, {y, 1000});
  sycl::queue(queue.get_context(), queue.get_device()).copy(y, host.data(), 1000, launched).wait();
  EXPECT(host[0] == 1 && host[999] == 1999);
  kernels::saxpy(sycl::ext::rust::without_event(queue), 1000, 1, {x, 1000}, {y, 1000});
  queue.copy(y + 999, &last, 1).wait();
  EXPECT(last == 2998);
  EXPECT(sycl::malloc_device<float>(SIZE_MAX / 2, queue) == nullptr);
  sycl::free(x, queue);
  sycl::free(y, queue);
}

void errors(const sycl::queue &plain) {
  rust::buffer<std::uint32_t> indices(plain, words{9}), to(plain, 1);
  const auto fault = [&](const sycl::queue &queue) {
    return kernels::gather(queue, 1, indices, indices, to);
  };
  // With no handler they are thrown, one at a time, and a plain wait keeps them.
  fault(plain);
  fault(plain).wait();
  plain.wait();
  EXPECT_THROW(kernel, "`gather` faulted", plain.wait_and_throw())
  EXPECT_THROW(kernel, "`gather` faulted", plain.throw_asynchronous())
  plain.wait_and_throw();

  std::size_t handled = 0;
  {
    const sycl::queue queue(plain.get_device(),
                            [&](const sycl::exception_list &all) { handled += all.size(); });
    fault(queue).wait_and_throw();
    EXPECT(handled == 1);
    fault(queue);
    queue.submit([](sycl::handler &group) { group.host_task([] { throw 1; }); });
  }
  EXPECT(handled == 3);
  {
    // A queue has its context's handler.
    const sycl::queue first(
        sycl::context(plain.get_device(), [&](const sycl::exception_list &) { handled++; }),
        plain.get_device());
    fault(sycl::queue(first.get_context(), plain.get_device()));
    EXPECT(handled == 4);
  }

  const auto throws = [](const sycl::device &) -> int {
    throw sycl::exception(sycl::errc::accessor, "mine");
  };
  EXPECT_THROW(invalid, "one command", plain.submit([](sycl::handler &group) {
    group.ext_oneapi_barrier();
    group.ext_oneapi_barrier();
  }))
  EXPECT_THROW(accessor, "mine", sycl::device{throws})
  EXPECT_THROW(kernel_argument, "overlaps", kernels::gather(plain, 1, indices, to, to))
  EXPECT_THROW(kernel_argument, "has a type of 4 bytes",
               rust::target(plain).launch(rust::find_kernel("saxpy"), 1, 2.0, 0, 0))
}

// A launch that is checked at run time tells types of one size apart.
void types(const sycl::queue &queue) {
  using bfloat16 = sycl::ext::oneapi::bfloat16;
  const rust::target on(queue);
  const sycl::kernel saxpy = rust::find_kernel("saxpy"), offset = rust::find_kernel("offset");
  rust::buffer<float> x(queue, {1}), y(queue, {10});
  rust::buffer<std::uint32_t> word(queue, {1}), bins(queue, 4);
  rust::buffer<int> number(queue, {1});
  const auto all = [](auto &buffer) { return buffer.slice(0, buffer.size()); };

  EXPECT_THROW(kernel_argument, "`a` takes `f32`, and is given `i32`",
               on.launch(saxpy, 1, 2, all(x), all(y)))
  EXPECT_THROW(kernel_argument, "`x` takes `f32`",
               on.launch(saxpy, 1, 2.0F, rust::span<const int>(all(number)), all(y)))
  EXPECT_THROW(kernel_argument, "given `i32`", queue.submit([&](sycl::handler &group) {
    group.set_args(2, all(x), all(y));
    group.parallel_for(1, saxpy);
  }))
  on.launch(saxpy, 1, 2.0F, all(x), all(y));
  EXPECT(y.to_vector()[0] == 12);

  // An integer may have the other signedness if it is a value of both types.
  on.launch(offset, 1, 2, all(word));
  EXPECT(word.to_vector() == words{3});
  EXPECT_THROW(kernel_argument, "given `i32`", on.launch(offset, 1, -2, all(word)))
  EXPECT_THROW(kernel_argument, "given `f32`", on.launch(offset, 1, 2.0F, all(word)))
  EXPECT_THROW(kernel_argument, "`x` takes `u32`", on.launch(offset, 1, 2U, all(number)))

  rust::buffer<sycl::half> narrow(queue, 1);
  rust::buffer<bfloat16> other(queue, 1);
  EXPECT_THROW(
      kernel_argument, "`narrow` takes `bf16`, and is given `f16`",
      on.launch(rust::find_kernel("convert_bf16"), 1, all(x), all(narrow), all(other), all(y)))
  EXPECT_THROW(kernel_argument, "`tile` takes `u32`",
               on.launch(rust::find_kernel("reverse_groups"), sycl::nd_range<1>(1, 1), all(word),
                         rust::local<float>(1)))
  EXPECT_THROW(kernel_argument, "`total` takes `u32`",
               on.launch(rust::find_kernel("tally"), 1, all(word), all(bins), rust::overwrite(y)))

  // Arrays and structs go by what they are made of.
  const sycl::kernel move = rust::find_kernel("double");
  rust::buffer<std::array<float, 2>> pairs(queue, {{1, 2}});
  rust::buffer<std::array<int, 2>> whole_pairs(queue, 1);
  rust::buffer<kernels::Point> points(queue, 1);
  on.launch(move, 1, kernels::Motion{}, all(pairs), all(word));
  EXPECT(pairs.to_vector()[0] == std::array<float, 2>{2, 4});
  EXPECT_THROW(kernel_argument, "given `i32`",
               on.launch(move, 1, kernels::Motion{}, all(whole_pairs), all(word)))
  EXPECT_THROW(kernel_argument, "given `f32`",
               on.launch(move, 1, std::array<float, 4>{}, all(pairs), all(word)))
  EXPECT_THROW(kernel_argument, "takes `[u32; 2]`",
               on.launch(rust::find_kernel("number"), sycl::range<2>(1, 1), all(points)))
}

void lists(const sycl::queue &queue) {
  EXPECT(rust::buffer<int>(queue, {7}).to_vector() == std::vector<int>{7});
  EXPECT(rust::buffer<int>(queue, {7, 8}).to_vector() == std::vector<int>{7, 8});
  EXPECT(rust::buffer<std::size_t>(queue, {0}, sycl::usm::alloc::device).size() == 1);
  EXPECT(rust::buffer<sycl::half>(queue, {7}).size() == 1);
  EXPECT(rust::buffer<int>(queue, {}).size() == 0 && rust::buffer<int>(queue, 7).size() == 7);
  EXPECT_THROW(invalid, "from null", rust::buffer<int>(queue, nullptr, 5))
  const rust::buffer<char> odd(queue, 6);
  EXPECT_THROW(invalid, "no whole number",
               rust::buffer<int>::ext_rust_from_handle(odd.ext_rust_handle()))
}

// A queue that wraps a C handle leaves the errors that it was not asked for to the handle's owner.
void wrappers(const sycl::queue &plain) {
  rust::buffer<std::uint32_t> indices(plain, {9}), to(plain, 1);
  const auto fault = [&](const sycl::queue &queue) {
    return kernels::gather(queue, 1, indices, indices, to);
  };
  sycl_queue_t *raw = nullptr;
  EXPECT(sycl_queue_create(plain.get_context().ext_rust_handle(),
                           plain.get_device().ext_rust_handle(), SYCL_QUEUE_PROFILING,
                           &raw) == SYCL_SUCCESS);
  int handled = 0;
  const auto count = [](void *total, sycl_status_t, const char *) { ++*static_cast<int *>(total); };
  EXPECT(sycl_queue_set_error_handler(raw, count, &handled, nullptr) == SYCL_SUCCESS);
  const auto wrapper = [&] { return sycl::queue::ext_rust_from_handle(raw); };
  EXPECT(wrapper().has_property<sycl::property::queue::enable_profiling>());

  fault(wrapper()).wait();
  fault(wrapper()).wait();
  EXPECT_THROW(kernel, "faulted", wrapper().wait_and_throw())
  EXPECT(sycl_queue_wait(raw) == SYCL_ERROR_KERNEL);
  EXPECT(sycl_queue_wait(raw) == SYCL_SUCCESS);

  // A task may throw before its wrapper goes, or after. Going does not wait for it.
  const auto task = [](const std::shared_future<void> &ready) {
    return [=](sycl::handler &group) {
      group.host_task([=] {
        ready.wait();
        throw sycl::exception(sycl::errc::accessor, "mine");
      });
    };
  };
  std::promise<void> go;
  const std::shared_future<void> ready = go.get_future().share();
  wrapper().submit(task(ready));
  go.set_value();
  wrapper().submit(task(ready)).wait();
  for (int each = 0; each < 2; each++) {
    EXPECT(sycl_queue_wait(raw) == SYCL_ERROR_ACCESSOR && strstr(sycl_last_error(), "mine"));
  }

  const sycl::event failed = fault(wrapper());
  EXPECT_THROW(kernel, "faulted", failed.wait_and_throw())
  EXPECT_THROW(kernel, "faulted",
               sycl::event::ext_rust_from_handle(failed.ext_rust_handle()).wait_and_throw())
  static_cast<void>(sycl_queue_wait(raw));
  fault(wrapper()).wait();
  EXPECT(sycl_release(raw) == SYCL_SUCCESS && handled == 1);

  const sycl::queue owner(plain.get_device(), [&](const sycl::exception_list &) { handled++; });
  fault(owner).wait();
  sycl::queue::ext_rust_from_handle(owner.ext_rust_handle()).wait();
  owner.wait_and_throw();
  EXPECT(handled == 2);
}

void other_languages(const sycl::queue &queue) {
  const sycl::backend backend = queue.get_backend();
  if (backend == sycl::backend::ext_oneapi_level_zero ||
      backend == sycl::backend::ext_oneapi_native_cpu) {
    EXPECT_THROW(backend_mismatch, "cannot compile", rust::build_source(queue, "void f() {}"))
    return;
  }
  const char *source =
      backend == sycl::backend::opencl
          ? "__attribute__((reqd_work_group_size(1, 1, 1)))\n"
            "kernel void add(uint by, global uint *x) { x[get_global_id(0)] += by * SCALE; }"
          : "extern \"C\" __global__ void add(unsigned by, unsigned *x) {"
            "x[blockIdx.x * blockDim.x + threadIdx.x] += by * SCALE; }";
  const sycl::kernel add =
      rust::build_source(queue, source, {"-DSCALE=2"}).ext_oneapi_get_kernel("add");
  rust::buffer<std::uint32_t> x(queue, 257);
  rust::target(queue).launch(add, 257, 3U, rust::span<std::uint32_t>(x));
  EXPECT(x.to_vector() == words(257, 6));

  // A pointer may be anywhere in its allocation.
  auto *all = sycl::aligned_alloc_device<std::uint32_t>(4096, 4, queue);
  words host(4);
  queue.fill(all, 1U, 4);
  rust::target(queue).launch(add, 2, 3U, all + 1);
  queue.copy(all, host.data(), 4).wait();
  EXPECT(host == words{1, 7, 7, 1});
  sycl::free(all, queue);
}

} // namespace

int main(int count, char **arguments) try {
  if (count > 1) {
    rust::install_bundle(arguments[1]);
  }
  const sycl::queue queue;
  buffers_and_groups(queue);
  structs(queue);
  halves<sycl::half>(queue, kernels::convert_f16);
  halves<sycl::ext::oneapi::bfloat16>(queue, kernels::convert_bf16);
  pointers(queue);
  errors(queue);
  types(queue);
  lists(queue);
  wrappers(queue);
  other_languages(queue);
  if (count > 1) {
    EXPECT_THROW(build, "it prints", kernels::greet(queue, {}))
  }
} catch (const std::exception &error) {
  expect_at(false, "an exception escaped", error.what(), __LINE__);
}
