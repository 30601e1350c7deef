// A CUDA application with its own stream, memory, kernels and graph, and Rust kernels among them.
#include <iostream>
#include <stdexcept>
#include <vector>

#include <cuda_runtime.h>

#include <kernels.hpp>
#include <sycl/ext/oneapi/backend/cuda.hpp>

#include "plate.hpp"

namespace rust = sycl::ext::rust;
constexpr auto cuda_backend = sycl::backend::ext_oneapi_cuda;
const int count = 1 << 20, block = 256;

__global__ void start(float *x, float *y) {
  const unsigned at = blockIdx.x * blockDim.x + threadIdx.x;
  x[at] = at;
  y[at] = 1;
}

__global__ void negate(float *y) { y[blockIdx.x * blockDim.x + threadIdx.x] *= -1; }

__global__ void cool(float *row) { row[threadIdx.x] = 0; }

void check(cudaError_t status) {
  if (status != cudaSuccess) {
    throw std::runtime_error(cudaGetErrorString(status));
  }
}

// A Rust kernel runs between two of the application's.
void first_launch(cudaStream_t stream, sycl::queue &queue) {
  float *x = nullptr, *y = nullptr;
  check(cudaMalloc(&x, count * sizeof(float)));
  check(cudaMalloc(&y, count * sizeof(float)));

  start<<<count / block, block, 0, stream>>>(x, y);
  kernels::saxpy(queue, count, 2.0F, {x, count}, {y, count});
  negate<<<count / block, block, 0, stream>>>(y);

  std::vector<float> result(count);
  check(cudaMemcpyAsync(result.data(), y, count * sizeof(float), cudaMemcpyDeviceToHost, stream));
  check(cudaStreamSynchronize(stream));
  // This throws if the Rust kernel faulted, as with an index out of range.
  queue.throw_asynchronous();
  for (int at = 0; at < count; at++) {
    if (result[at] != -(2.0F * at + 1)) {
      throw std::runtime_error("wrong at " + std::to_string(at));
    }
  }
  check(cudaFree(x));
  check(cudaFree(y));
}

// The Rust stencil works on the application's pitched arrays, and calls its `conductivity`. Two
// recorded steps become one node of the application's graph.
void diffuse_in_a_graph(cudaStream_t stream, sycl::queue &queue) {
  using plate::columns, plate::row_bytes, plate::rows;
  std::vector<float> host = plate::initial();
  float *arrays[2] = {};
  std::size_t pitch = 0;
  for (float *&array : arrays) {
    check(cudaMallocPitch(&array, &pitch, row_bytes, rows));
    check(cudaMemcpy2DAsync(array, pitch, host.data(), row_bytes, row_bytes, rows,
                            cudaMemcpyHostToDevice, stream));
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

  cudaGraph_t cooling = nullptr, round = nullptr;
  float *const cooled = arrays[0] + plate::cooled_row * pitch / sizeof(float) + 1;
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal));
  cool<<<1, columns - 2, 0, stream>>>(cooled);
  check(cudaStreamEndCapture(stream, &cooling));

  cudaGraphNode_t first = nullptr, second = nullptr;
  cudaGraphExec_t executable = nullptr;
  check(cudaGraphCreate(&round, 0));
  check(cudaGraphAddChildGraphNode(&first, round, nullptr, 0, cooling));
  check(cudaGraphAddChildGraphNode(&second, round, &first, 1,
                                   rust::get_native<cuda_backend>(steps, queue)));
  check(cudaGraphInstantiateWithFlags(&executable, round, 0));
  for (int done = 0; done < plate::rounds; done++) {
    check(cudaGraphLaunch(executable, stream));
  }
  check(cudaMemcpy2DAsync(host.data(), row_bytes, arrays[0], pitch, row_bytes, rows,
                          cudaMemcpyDeviceToHost, stream));
  queue.wait_and_throw();
  plate::expect_solution(host);

  check(cudaGraphExecDestroy(executable));
  check(cudaGraphDestroy(round));
  check(cudaGraphDestroy(cooling));
  check(cudaFree(arrays[0]));
  check(cudaFree(arrays[1]));
}

int main() try {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  {
    // The stream stays the application's.
    const sycl::context context(sycl::make_device<cuda_backend>(0));
    sycl::queue queue = sycl::make_queue<cuda_backend>(stream, context);
    first_launch(stream, queue);
    diffuse_in_a_graph(stream, queue);
  }
  check(cudaStreamDestroy(stream));
  std::cout << "right\n";
} catch (const std::exception &error) {
  std::cerr << error.what() << '\n';
  return 1;
}
