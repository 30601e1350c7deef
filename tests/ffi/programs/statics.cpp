// Objects in statics of every kind, with work in flight at exit. It is built twice: as a shared
// library with LIBRARY defined, and as the program that calls that.
#include <chrono>
#include <optional>
#include <thread>

#include <kernels.hpp>

namespace rust = sycl::ext::rust;

namespace {

struct resources {
  sycl::queue queue;
  rust::buffer<float> x{queue, 1 << 16}, y{queue, 1 << 16};
  float *pointer = nullptr;
  std::optional<sycl::kernel_bundle<sycl::bundle_state::executable>> bundle;
  sycl::event last;

  resources() {
    if (queue.get_device().has(sycl::aspect::usm_device_allocations)) {
      pointer = sycl::malloc_device<float>(1, queue);
    }
    if (queue.get_backend() == sycl::backend::opencl) {
      bundle = rust::build_source(queue, "kernel void f() {}");
    } else if (queue.get_backend() == sycl::backend::ext_oneapi_cuda) {
      bundle = rust::build_source(queue, "__global__ void f() {}");
    }
  }
  resources(const resources &) = delete;
  resources &operator=(const resources &) = delete;

  void work() {
    last = kernels::saxpy(queue, x.size(), 2, x, y);
    // The next launch is still held back when `main` returns.
    queue.submit([](sycl::handler &group) {
      group.host_task([] { std::this_thread::sleep_for(std::chrono::milliseconds(20)); });
    });
    kernels::saxpy(queue, x.size(), 2, x, y);
  }

  // NOLINTNEXTLINE(bugprone-exception-escape): that would end the program, and fail the test.
  ~resources() {
    last.wait();
    queue.wait_and_throw();
    sycl::free(pointer, queue);
  }
};

// This is destroyed after any driver, which is loaded later.
std::optional<resources> assigned_later;
std::optional<sycl::queue> never_waited_for;

void use_statics() {
  static resources on_first_use;
  on_first_use.work();
  assigned_later.emplace().work();
  kernels::saxpy(never_waited_for.emplace(), 1 << 16, 2, on_first_use.x, on_first_use.y);
}

} // namespace

void use_the_librarys_statics();

#ifdef LIBRARY
void use_the_librarys_statics() { use_statics(); }
#else
// NOLINTNEXTLINE(bugprone-exception-escape): as above.
int main() {
  use_statics();
  use_the_librarys_statics();
}
#endif
