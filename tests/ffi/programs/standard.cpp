// Host code in plain SYCL 2020, for an OpenCL CPU. DPC++ builds it as it is, and prints the same.
#include <atomic>
#include <iostream>
#include <numeric>
#include <stdexcept>
#include <unordered_set>
#include <vector>

#include <sycl/sycl.hpp>

#include <sycl/backend/opencl.hpp>

namespace {

constexpr auto opencl = sycl::backend::opencl;

template <class... Values> void say(const char *what, const Values &...values) {
  std::cout << what << ':';
  ((std::cout << ' ' << values), ...);
  std::cout << '\n';
}

template <class Action>
void say_whether_it_fails(const char *what, sycl::errc code, Action action) {
  try {
    action();
    say(what, "no error");
  } catch (const sycl::exception &error) {
    say(what, error.code() == code, error.category() == sycl::sycl_category(),
        error.category().name());
  }
}

void describe(const sycl::device &device) {
  namespace info = sycl::info::device;
  const sycl::platform platform = device.get_platform();
  say("device platform", platform.get_info<sycl::info::platform::name>(),
      platform.get_info<sycl::info::platform::vendor>());
  say("device vendor", device.get_info<info::vendor>(), device.get_info<info::driver_version>());
  say("device sizes", device.get_info<info::max_compute_units>(),
      device.get_info<info::max_work_group_size>(), device.get_info<info::global_mem_size>(),
      device.get_info<info::local_mem_size>(), device.get_info<info::sub_group_sizes>().size());
  say("type", device.is_cpu(), device.is_gpu(),
      device.get_info<info::device_type>() == sycl::info::device_type::cpu);
  say("aspects", device.has(sycl::aspect::fp64), device.has(sycl::aspect::usm_shared_allocations),
      platform.has(sycl::aspect::accelerator));
  const std::vector<sycl::device> all = sycl::device::get_devices(sycl::info::device_type::cpu);
  say("listed", std::unordered_set<sycl::device>(all.begin(), all.end()).count(device),
      sycl::platform::get_platforms().empty());
  say("selected", sycl::device(sycl::cpu_selector_v) == device,
      sycl::device(sycl::default_selector_v) == device,
      sycl::device(sycl::aspect_selector(sycl::aspect::cpu, sycl::aspect::fp64)) == device);
  say_whether_it_fails("no GPU", sycl::errc::runtime,
                       [] { const sycl::queue none(sycl::gpu_selector_v); });
}

void memory(sycl::queue &queue) {
  constexpr std::size_t count = 1000;
  int *device = sycl::malloc_device<int>(count, queue);
  int *host = sycl::malloc_host<int>(count, queue.get_context());
  auto *shared = static_cast<int *>(
      sycl::malloc_shared(count * sizeof(int), queue.get_device(), queue.get_context()));
  std::iota(host, host + count, 0);
  std::vector<int> plain(count);

  sycl::queue other(queue.get_context(), queue.get_device());
  const sycl::event copied = other.memcpy(device, host, count * sizeof(int));
  const sycl::event filled = other.fill(device + 10, 7, 5, copied);
  const sycl::event cleared = other.memset(device + 500, 0, 100 * sizeof(int), {copied, filled});
  queue.submit([&](sycl::handler &group) {
    group.depends_on(cleared);
    group.copy(device, shared, count);
  });
  queue.submit([&](sycl::handler &group) { group.host_task([=] { shared[0] = -1; }); });
  queue.memcpy(plain.data(), shared, count * sizeof(int)).wait();
  say("memory", plain[0], plain[14], plain[15], std::accumulate(plain.begin(), plain.end(), 0));
  say("kinds", sycl::get_pointer_type(device + 1, queue.get_context()) == sycl::usm::alloc::device,
      sycl::get_pointer_type(host, queue.get_context()) == sycl::usm::alloc::host,
      sycl::get_pointer_type(plain.data(), queue.get_context()) == sycl::usm::alloc::unknown);
  for (int *pointer : {device, host, shared}) {
    sycl::free(pointer, queue);
  }

  using allocator = sycl::usm_allocator<double, sycl::usm::alloc::shared>;
  std::vector<double, allocator> grown(3, 0.5, allocator(queue));
  grown.resize(100);
  queue.fill(grown.data() + 2, 2.5, 98).wait();
  say("vector", grown[1], grown[99]);
}

void events_and_errors(const sycl::device &device) {
  std::atomic<int> caught = 0;
  const auto on_error = [&](const sycl::exception_list &errors) {
    for (const std::exception_ptr &error : errors) {
      try {
        std::rethrow_exception(error);
      } catch (const std::out_of_range &own) {
        say("handler", own.what(), ++caught);
      }
    }
  };
  sycl::queue queue(device, on_error, {sycl::property::queue::enable_profiling()});
  say("properties", queue.is_in_order(),
      queue.has_property<sycl::property::queue::enable_profiling>());
  queue.submit([](sycl::handler &group) {
    group.host_task([] { throw std::out_of_range("from a task"); });
  });
  queue.wait();
  say("after wait", caught.load());
  queue.wait_and_throw();
  queue.wait_and_throw();
  say("after wait_and_throw", caught.load());

  char *bytes = sycl::malloc_device<char>(1 << 20, queue);
  sycl::event event = queue.memset(bytes, 1, 1 << 20);
  event.wait();
  namespace times = sycl::info::event_profiling;
  say("event",
      event.get_info<sycl::info::event::command_execution_status>() ==
          sycl::info::event_command_status::complete,
      event.get_profiling_info<times::command_start>() <=
          event.get_profiling_info<times::command_end>());
  sycl::free(bytes, queue);
}

void interop(const sycl::device &device) {
  cl_device_id id = sycl::get_native<opencl>(device);
  cl_context native_context = clCreateContext(nullptr, 1, &id, nullptr, nullptr, nullptr);
  cl_command_queue native_queue =
      clCreateCommandQueueWithProperties(native_context, id, nullptr, nullptr);
  const char *source = "kernel void square(global int *x, int add) { int i = get_global_id(0); "
                       "x[i] = i * i + add; }";
  cl_program program = clCreateProgramWithSource(native_context, 1, &source, nullptr, nullptr);
  clBuildProgram(program, 1, &id, "-cl-kernel-arg-info", nullptr, nullptr);
  cl_kernel native_kernel = clCreateKernel(program, "square", nullptr);
  cl_event gate = clCreateUserEvent(native_context, nullptr);
  {
    const sycl::context context = sycl::make_context<opencl>(native_context);
    sycl::queue queue = sycl::make_queue<opencl>(native_queue, context);
    const sycl::kernel square = sycl::make_kernel<opencl>(native_kernel, context);
    cl_command_queue lent = sycl::get_native<opencl>(queue);
    say("round trips", lent == native_queue, sycl::make_device<opencl>(id) == device,
        queue.get_context() == context,
        sycl::make_platform<opencl>(sycl::get_native<opencl>(device.get_platform())) ==
            device.get_platform());
    clReleaseCommandQueue(lent);

    int *x = sycl::malloc_shared<int>(8, queue);
    const sycl::event opened = sycl::make_event<opencl>({gate}, context);
    const sycl::event launched = queue.submit([&](sycl::handler &group) {
      group.depends_on(opened);
      group.set_args(x, 100);
      group.parallel_for(sycl::nd_range<1>(8, 4), square);
    });
    clSetUserEventStatus(gate, CL_COMPLETE);
    for (cl_event native : sycl::get_native<opencl>(launched)) {
      clWaitForEvents(1, &native);
      clReleaseEvent(native);
    }
    say("kernel", x[0], x[7]);
    queue.wait();
    sycl::free(x, context);
  }
  say("released", clReleaseEvent(gate), clReleaseKernel(native_kernel), clReleaseProgram(program),
      clReleaseCommandQueue(native_queue), clReleaseContext(native_context));
}

} // namespace

int main() try {
  const auto on_opencl = [](const sycl::device &it) { return it.get_backend() == opencl ? 1 : -1; };
  sycl::queue queue{on_opencl, sycl::property::queue::in_order{}};
  say("queue", queue.is_in_order(),
      queue.get_info<sycl::info::queue::device>() == queue.get_device());
  say("spelling", queue.get_backend(), (sycl::range(2, 3) * sycl::range(4, 5) + 1).size(),
      float(std::numeric_limits<sycl::half>::max()),
      sycl::exception(queue.get_context(), sycl::errc::invalid).get_context() ==
          queue.get_context());
  describe(queue.get_device());
  memory(queue);
  events_and_errors(queue.get_device());
  interop(queue.get_device());
} catch (const std::exception &error) {
  std::cerr << error.what() << '\n';
  return 1;
}
