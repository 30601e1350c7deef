// Each native handle of the default device, out and in again.
#include <future>

#include <sycl/backend/opencl.hpp>
#include <sycl/ext/oneapi/backend/cuda.hpp>
#include <sycl/ext/oneapi/backend/hip.hpp>
#include <sycl/ext/oneapi/backend/level_zero.hpp>
#include <sycl/ext/rust/kernels.hpp>

#include "expect.h"

namespace rust = sycl::ext::rust;
using sycl::backend;

namespace {

template <class T> T only(const T &one) { return one; }
template <class T> T only(const std::vector<T> &list) {
  EXPECT(list.size() == 1);
  return list[0];
}

// What an import takes, to leave the handle with its owner.
template <backend B, class Class, class Native, class... Others>
sycl::backend_input_t<B, Class> kept(Native native, [[maybe_unused]] Others... others) {
  if constexpr (B == backend::ext_oneapi_level_zero) {
    return {native, others..., sycl::ext::oneapi::level_zero::ownership::keep};
  } else {
    return sycl::backend_input_t<B, Class>{native};
  }
}

// Libraries ask for the stream inside the task that is to use it, and behind any earlier one.
template <backend B> void streams_in_tasks(const sycl::device &device) {
  const sycl::queue queue(device);
  int seen = 0;
  const auto look = [&](const sycl::interop_handle &lent) {
    seen += sycl::get_native<B>(queue) == lent.get_native_queue<B>();
    if constexpr (B != backend::ext_oneapi_hip) {
      seen -= lent.get_native_context<B>() != only(sycl::get_native<B>(queue.get_context()));
    }
  };
  queue.submit([&](sycl::handler &group) { group.ext_codeplay_enqueue_native_command(look); });
  std::promise<void> go;
  queue.submit([&](sycl::handler &group) { group.host_task([&] { go.get_future().wait(); }); });
  queue.submit([&](sycl::handler &group) { group.host_task(look); });
  queue.submit([&](sycl::handler &group) { group.ext_codeplay_enqueue_native_command(look); });
  sycl::get_native<B>(queue);
  go.set_value();
  queue.wait_and_throw();
  EXPECT(seen == 3);
}

template <backend B> void native_memory(const sycl::queue &queue) {
  const sycl::context context = queue.get_context();
  std::vector<int> host{1, 2, 3}, seen(1);
  {
    sycl::buffer data(host), sum(seen);
    const sycl::accessor stranger(data);
    if constexpr (B != backend::opencl) {
      int *pointer = sycl::malloc_device<int>(3, queue);
      EXPECT_THROW(invalid, "a device's pointer", sycl::queue(queue).copy(stranger, pointer))
      sycl::free(pointer, queue);
    }
    queue.submit([&](sycl::handler &group) {
      const sycl::accessor last(data, group, 1, 2);
      const sycl::accessor same(data, group, sycl::read_only);
      const sycl::accessor on_host(sum, group, sycl::write_only_host_task);
      group.host_task([=](const sycl::interop_handle &lent) {
        const auto memory = only(lent.get_native_mem<B>(last));
        EXPECT(memory == only(lent.get_native_mem<B>(same)));
        EXPECT_THROW(invalid, "no native memory", lent.get_native_mem<B>(stranger))
        EXPECT_THROW(accessor, "not on the host", last[0] = 0)
        sycl::buffer<int> twin =
            sycl::make_buffer<B, int>(kept<B, sycl::buffer<int>>(memory), context);
        EXPECT(twin.size() >= 3);
        const sycl::host_accessor all(twin);
        on_host[0] = all[0] + all[1] + all[2];
        all[2] = 9;
      });
    });
    const auto lent_memory = only(sycl::get_native<B>(data));
    queue.submit([&](sycl::handler &group) {
      const sycl::accessor all(data, group);
      group.ext_codeplay_enqueue_native_command([=](const sycl::interop_handle &lent) {
        EXPECT(only(lent.get_native_mem<B>(all)) == lent_memory);
      });
    });
    if constexpr (B == backend::opencl) {
      clReleaseMemObject(lent_memory);
    }
  }
  queue.wait_and_throw();
  EXPECT(host == std::vector<int>{1, 2, 9} && seen[0] == 6);
  EXPECT_THROW(invalid, "did not allocate",
               sycl::make_buffer<B, int>(sycl::backend_input_t<B, sycl::buffer<int>>{}, context))
}

template <backend B> void round_trips(const sycl::queue &queue) {
  const sycl::device device = queue.get_device();
  const sycl::context context = queue.get_context();
  EXPECT(sycl::make_platform<B>(sycl::get_native<B>(device.get_platform())) ==
         device.get_platform());
  EXPECT(sycl::make_device<B>(sycl::get_native<B>(device)) == device);
  if constexpr (B != backend::ext_oneapi_hip) {
    const auto native = only(sycl::get_native<B>(context));
    const sycl::context again =
        sycl::make_context<B>(kept<B, sycl::context>(native, context.get_devices()));
    EXPECT(again == context &&
           std::hash<sycl::context>()(again) == std::hash<sycl::context>()(context));
  }

  const auto native = sycl::get_native<B>(queue);
  const sycl::queue twin = sycl::make_queue<B>(kept<B, sycl::queue>(native, device), context);
  EXPECT(sycl::get_native<B>(twin) == native && twin.get_device() == device);
  int seen = 0;
  const auto look = [&](const sycl::interop_handle &lent) {
    seen += lent.get_native_queue<B>() == native &&
            lent.get_native_device<B>() == sycl::get_native<B>(device);
  };
  twin.submit([&](sycl::handler &group) { group.ext_codeplay_enqueue_native_command(look); });
  const sycl::event done = twin.submit([&](sycl::handler &group) { group.host_task(look); });
  sycl::make_event<B>(kept<B, sycl::event>(only(sycl::get_native<B>(done))), context).wait();
  EXPECT(seen == 2);

  const rust::buffer<int> own(queue, std::vector<int>{1, 2, 3});
  EXPECT(rust::make_buffer<B, int>(kept<B, rust::memory>(own.get_native<B>(queue)), 2, queue)
             .to_vector() == std::vector<int>{1, 2});

  if constexpr (B != backend::ext_oneapi_level_zero) {
    const auto built = rust::build_source(
        queue, B == backend::opencl ? "kernel void f() {}" : "extern \"C\" __global__ void f() {}");
    const auto bundle = sycl::make_kernel_bundle<B, sycl::bundle_state::executable>(
        only(sycl::get_native<B>(built)), context);
    const sycl::kernel found = bundle.ext_oneapi_get_kernel("f");
    const sycl::kernel kernel = sycl::make_kernel<B>(sycl::get_native<B>(found), context);
    EXPECT(sycl::get_native<B>(kernel) == sycl::get_native<B>(found) &&
           kernel.get_context() == context);
    queue.single_task(kernel).wait_and_throw();
  }
  twin.wait_and_throw();

  // An imported queue does not wait when it goes, but delivers what it knows.
  sycl::make_queue<B>(kept<B, sycl::queue>(native, device), context,
                      [&](const sycl::exception_list &) { seen++; })
      .submit([](sycl::handler &group) { group.host_task([] { throw 1; }); });
  EXPECT(seen == 3);

  streams_in_tasks<B>(device);
  native_memory<B>(queue);
}

} // namespace

int main() try {
  const sycl::queue queue;
  switch (queue.get_backend()) {
  case backend::opencl:
    round_trips<backend::opencl>(queue);
    break;
  case backend::ext_oneapi_cuda:
    round_trips<backend::ext_oneapi_cuda>(queue);
    break;
  case backend::ext_oneapi_hip:
    round_trips<backend::ext_oneapi_hip>(queue);
    break;
  case backend::ext_oneapi_level_zero:
    round_trips<backend::ext_oneapi_level_zero>(queue);
    break;
  default:
    EXPECT_THROW(backend_mismatch, "native_cpu", sycl::get_native<backend::ext_oneapi_cuda>(queue))
  }
} catch (const std::exception &error) {
  expect_at(false, "an exception escaped", error.what(), __LINE__);
}
