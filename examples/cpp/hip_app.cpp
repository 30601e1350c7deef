// A HIP host program with its own stream, memory and graph, and Rust kernels among its commands.
#include <iostream>
#include <stdexcept>
#include <vector>

#include <hip/hip_runtime_api.h>

#include <kernels.hpp>
#include <sycl/ext/oneapi/backend/hip.hpp>

#include "plate.hpp"

namespace {

namespace rust = sycl::ext::rust;
constexpr auto hip_backend = sycl::backend::ext_oneapi_hip;
constexpr std::size_t count = 1 << 20, bytes = count * sizeof(float);

void check(hipError_t status) {
  if (status != hipSuccess) {
    throw std::runtime_error(hipGetErrorName(status));
  }
}

// A Rust kernel runs between two of the application's copies.
void first_launch(hipStream_t stream, sycl::queue &queue) {
  float *x = nullptr, *y = nullptr;
  check(hipMalloc(&x, bytes));
  check(hipMalloc(&y, bytes));
  std::vector<float> host(count, 3);

  check(hipMemcpyAsync(x, host.data(), bytes, hipMemcpyHostToDevice, stream));
  check(hipMemcpyAsync(y, x, bytes, hipMemcpyDeviceToDevice, stream));
  kernels::saxpy(queue, count, 2.0F, {x, count}, {y, count});
  check(hipMemcpyAsync(host.data(), y, bytes, hipMemcpyDeviceToHost, stream));

  check(hipStreamSynchronize(stream));
  queue.throw_asynchronous();
  if (host != std::vector<float>(count, 9)) {
    throw std::runtime_error("the first launch is wrong");
  }
  check(hipFree(x));
  check(hipFree(y));
}

// The Rust stencil works on the application's pitched arrays, and calls its `conductivity`. Two
// recorded steps become one node of the application's graph. That needs HIP 6.
void diffuse_in_a_graph(hipStream_t stream, sycl::queue &queue) {
  using plate::columns, plate::row_bytes, plate::rows;
  std::vector<float> host = plate::initial();
  float *arrays[2] = {};
  std::size_t pitch = 0;
  for (float *&array : arrays) {
    check(hipMallocPitch(reinterpret_cast<void **>(&array), &pitch, row_bytes, rows));
    check(hipMemcpy2DAsync(array, pitch, host.data(), row_bytes, row_bytes, rows,
                           hipMemcpyHostToDevice, stream));
  }

  sycl::ext::oneapi::experimental::command_graph recording(queue);
  recording.begin_recording(queue);
  for (const int from : {0, 1}) {
    const auto old = rust::pitched(arrays[from], pitch, rows, columns);
    const auto next = rust::pitched(arrays[1 - from], pitch, rows, columns);
    const auto interior = next.slice(0, 1, rows - 2).slice(1, 1, columns - 2);
    kernels::diffuse(queue, interior.range(), old, interior);
  }
  recording.end_recording();
  const auto steps = recording.finalize();

  hipGraph_t cooling = nullptr, round = nullptr;
  float *const cooled = arrays[0] + plate::cooled_row * pitch / sizeof(float) + 1;
  check(hipStreamBeginCapture(stream, hipStreamCaptureModeThreadLocal));
  check(hipMemsetD32Async(cooled, 0, columns - 2, stream));
  check(hipStreamEndCapture(stream, &cooling));

  hipGraphNode_t first = nullptr, second = nullptr;
  hipGraphExec_t executable = nullptr;
  check(hipGraphCreate(&round, 0));
  check(hipGraphAddChildGraphNode(&first, round, nullptr, 0, cooling));
  check(hipGraphAddChildGraphNode(&second, round, &first, 1,
                                  rust::get_native<hip_backend>(steps, queue)));
  check(hipGraphInstantiateWithFlags(&executable, round, 0));
  for (int done = 0; done < plate::rounds; done++) {
    check(hipGraphLaunch(executable, stream));
  }
  check(hipMemcpy2DAsync(host.data(), row_bytes, arrays[0], pitch, row_bytes, rows,
                         hipMemcpyDeviceToHost, stream));
  queue.wait_and_throw();
  plate::expect_solution(host);

  check(hipGraphExecDestroy(executable));
  check(hipGraphDestroy(round));
  check(hipGraphDestroy(cooling));
  check(hipFree(arrays[0]));
  check(hipFree(arrays[1]));
}

} // namespace

int main() try {
  hipStream_t stream = nullptr;
  check(hipSetDevice(0));
  check(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
  {
    // The stream stays the application's.
    const sycl::context context(sycl::make_device<hip_backend>(0));
    sycl::queue queue = sycl::make_queue<hip_backend>(stream, context);
    first_launch(stream, queue);
    diffuse_in_a_graph(stream, queue);
  }
  check(hipStreamDestroy(stream));
  std::cout << "right\n";
} catch (const std::exception &error) {
  std::cerr << error.what() << '\n';
  return 1;
}
