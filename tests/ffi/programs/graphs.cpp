// Graphs, native functions and the application's pointers. With an argument it is on a stand-in,
// which runs no kernel.
#include <dlfcn.h>

#include <kernels.hpp>

#include "expect.h"

namespace graphs = sycl::ext::oneapi::experimental;
namespace rust = sycl::ext::rust;
using sycl::backend;
using numbers = std::vector<std::uint32_t>;

namespace {

// The manual quotes this.
void replay(const sycl::queue &queue, rust::buffer<std::uint32_t> &x) {
  graphs::command_graph graph(queue);
  graph.begin_recording(queue);
  kernels::offset(queue, 2, 10, x);
  graph.end_recording();
  const auto step = graph.finalize();
  queue.ext_oneapi_graph(step);
}

void recording(const sycl::queue &queue) {
  const sycl::queue other(queue.get_context(), queue.get_device());
  rust::buffer<std::uint32_t> x(queue, numbers{1, 2});
  graphs::command_graph graph(queue.get_context(), queue.get_device());
  graph.begin_recording({queue, other});
  EXPECT(queue.ext_oneapi_get_state() == graphs::queue_state::recording);
  const sycl::event first = kernels::offset(queue, 2, 10, x);
  other.submit([&](sycl::handler &group) {
    group.depends_on(first);
    kernels::offset(group, 2, 100, x);
  });
  EXPECT_THROW(invalid, "only records", queue.wait())
  EXPECT_THROW(invalid, "only records",
               queue.submit([](sycl::handler &group) { group.host_task([] {}); }))
  EXPECT_THROW(invalid, "went into a graph", first.wait())
  EXPECT_THROW(invalid, "another graph", graphs::command_graph(queue).begin_recording(queue))
  graph.end_recording(other);
  EXPECT(other.ext_oneapi_get_state() == graphs::queue_state::executing);
  const auto shorter = graph.finalize();
  kernels::offset(queue, 2, 1000, x);
  graph.end_recording();
  const graphs::command_graph<graphs::graph_state::executable> longer = graph.finalize();
  EXPECT(x.to_vector() == numbers{1, 2});

  queue.ext_oneapi_graph(shorter);
  other.submit([&](sycl::handler &group) { group.ext_oneapi_graph(longer); });
  replay(queue, x);
  EXPECT(x.to_vector() == numbers{1231, 1232});

  // A graph that goes ends its recording.
  graphs::command_graph(queue).begin_recording(queue);
  queue.wait_and_throw();
}

void accessors(const sycl::queue &queue) {
  numbers from{0, 0}, to{0, 0};
  {
    sycl::buffer source(from), target(to);
    const sycl::host_accessor before(target);
    graphs::command_graph graph(queue);
    graph.begin_recording(queue);
    queue.submit([&](sycl::handler &group) {
      group.copy(sycl::accessor(source, group, sycl::read_only), sycl::accessor(target, group));
    });
    graph.end_recording();
    sycl::host_accessor{source}[1] = 5;
    // It is the replay that waits for a host accessor, and not the recording.
    EXPECT(target.get_host_access()[1] == 0);
    queue.ext_oneapi_graph(graph.finalize());
    EXPECT_THROW(invalid, "wait for ever", target.get_host_access())
  }
  EXPECT(to == numbers{0, 5});
}

void faults(const sycl::queue &queue) {
  rust::buffer<std::uint32_t> indices(queue, numbers{5}), from(queue, 2), to(queue, 1);
  graphs::command_graph graph(queue);
  graph.begin_recording(queue);
  kernels::gather(queue, 1, indices, from, to);
  graph.end_recording();
  EXPECT_THROW(kernel, "`gather` faulted",
               queue.ext_oneapi_graph(graph.finalize()).wait_and_throw())
}

// Calls the driver's function of this name, in the queue's context.
template <class... Arguments>
void call(const sycl::queue &queue, const char *cuda, const char *hip, Arguments... arguments) {
  const bool is_cuda = queue.get_backend() == backend::ext_oneapi_cuda;
  const char *path = getenv(is_cuda ? "SYCL_CUDA_LIBRARY" : "SYCL_HIP_LIBRARY");
  void *library = dlopen(path ? path : is_cuda ? "libcuda.so.1" : "libamdhip64.so", RTLD_NOW);
  const auto function =
      reinterpret_cast<int (*)(Arguments...)>(dlsym(library, is_cuda ? cuda : hip));
  EXPECT(library && function);
  queue.submit([&](sycl::handler &group) {
    group.ext_codeplay_enqueue_native_command([&] { EXPECT(function(arguments...) == 0); });
  });
}

template <backend B, class Instance> void natives(const sycl::queue &queue) {
  const sycl::context context = queue.get_context();
  std::uint32_t *own = nullptr;
  call(queue, "cuMemAlloc_v2", "hipMalloc", &own, sizeof *own * 2);
  EXPECT(sycl::get_pointer_type(own + 1, context) == sycl::usm::alloc::device);
  EXPECT(sycl::get_pointer_device(own + 1, context) == queue.get_device());

  int registers = 0;
  const auto function = rust::get_native<B>(rust::find_kernel("offset"), queue);
  call(queue, "cuFuncGetAttribute", "hipFuncGetAttribute", &registers, 4, function);
  EXPECT(registers > 0);

  rust::buffer<std::uint32_t> x(queue, numbers{1, 2, 3});
  auto *const memory = reinterpret_cast<std::uint32_t *>(x.get_native<B>(queue));
  int commands = 0;
  graphs::command_graph graph(queue);
  graph.begin_recording(queue);
  queue.fill(own, 8U, 2);
  queue.copy(own, memory, 2);
  queue.submit([&](sycl::handler &group) {
    group.ext_codeplay_enqueue_native_command([&](const sycl::interop_handle &lent) {
      commands += sycl::get_native<B>(queue) == lent.get_native_queue<B>();
    });
  });
  graph.end_recording();
  const auto ours = graph.finalize();
  if (!ours.ext_rust_is_native()) {
    EXPECT_THROW(feature_not_supported, "HIP from 6", rust::get_native<B>(ours, queue))
    return;
  }
  Instance instance = nullptr;
  call(queue, "cuGraphInstantiateWithFlags", "hipGraphInstantiateWithFlags", &instance,
       rust::get_native<B>(ours, queue), 0ULL);
  EXPECT(commands == 2);
  EXPECT_THROW(invalid, "null", rust::make_graph<B>(nullptr, context, rust::ownership::keep, x))
  const auto theirs =
      rust::make_graph<B>(instance, context, rust::ownership::transfer, x.slice(0, 2));
  sycl::queue(context, queue.get_device()).ext_oneapi_graph(theirs);
  EXPECT(x.to_vector() == numbers{8, 8, 3});
  EXPECT_THROW(invalid, "imported", rust::get_native<B>(theirs, queue))

  // The write-back of a SYCL buffer follows the application's graph.
  numbers elements{1, 2};
  {
    sycl::buffer standard(elements);
    std::uint32_t *address = nullptr;
    queue.submit([&](sycl::handler &group) {
      const sycl::accessor all(standard, group, sycl::read_only);
      group.ext_codeplay_enqueue_native_command([&address, all](const sycl::interop_handle &lent) {
        address = reinterpret_cast<std::uint32_t *>(lent.get_native_mem<B>(all));
      });
    });
    graphs::command_graph filling(queue);
    filling.begin_recording(queue);
    queue.fill(address, 6U, 1);
    filling.end_recording();
    const auto filled = filling.finalize();
    call(queue, "cuGraphInstantiateWithFlags", "hipGraphInstantiateWithFlags", &instance,
         rust::get_native<B>(filled, queue), 0ULL);
    queue.ext_oneapi_graph(
        rust::make_graph<B>(instance, context, rust::ownership::transfer, standard));
  }
  EXPECT(elements == numbers{6, 2});
}

void sub_devices(const sycl::device &root) {
  using native = sycl::backend_input_t<backend::opencl, sycl::device>;
  using split = int (*)(native, const std::intptr_t *, unsigned, native *, unsigned *);
  EXPECT_THROW(invalid, "no parent", root.get_info<sycl::info::device::parent_device>())
  const auto create =
      reinterpret_cast<split>(dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), "clCreateSubDevices"));
  // One sub-device, by counts, with one compute unit.
  const std::intptr_t how[] = {0x1087, 1, 0, 0};
  native handle = nullptr;
  if (create(sycl::get_native<backend::opencl>(root), how, 1, &handle, nullptr) != 0) {
    puts("skipped: the device cannot be partitioned");
    return;
  }
  const sycl::device part = sycl::make_device<backend::opencl>(handle);
  EXPECT(part.get_info<sycl::info::device::parent_device>() == root);
  const sycl::queue queue(part);
  rust::buffer<std::uint32_t> x(queue, numbers{1, 2});
  replay(queue, x);
  EXPECT(x.to_vector() == numbers{11, 12});
}

} // namespace

int main(int count, char **) try {
  const sycl::queue queue;
  if (count == 1) {
    recording(queue);
    faults(queue);
  }
  accessors(queue);
  EXPECT_THROW(invalid, "has no device", sycl::get_pointer_device(&count, queue.get_context()))
  if (queue.get_backend() == backend::opencl) {
    sub_devices(queue.get_device());
  } else if (queue.get_backend() == backend::ext_oneapi_cuda) {
    natives<backend::ext_oneapi_cuda, CUgraphExec_st *>(queue);
  } else if (queue.get_backend() == backend::ext_oneapi_hip) {
    natives<backend::ext_oneapi_hip, hipGraphExec *>(queue);
  }
} catch (const std::exception &error) {
  expect_at(false, "an exception escaped", error.what(), __LINE__);
}
