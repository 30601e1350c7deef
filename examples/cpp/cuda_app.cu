// A CUDA application with its own stream, memory and kernels, and a Rust kernel between two of
// them.
#include <iostream>
#include <stdexcept>
#include <vector>

#include <cuda_runtime.h>

#include <kernels.hpp>
#include <sycl/ext/oneapi/backend/cuda.hpp>

constexpr auto cuda_backend = sycl::backend::ext_oneapi_cuda;
const int count = 1 << 20, block = 256;

__global__ void start(float *x, float *y) {
  const unsigned at = blockIdx.x * blockDim.x + threadIdx.x;
  x[at] = at;
  y[at] = 1;
}

__global__ void negate(float *y) { y[blockIdx.x * blockDim.x + threadIdx.x] *= -1; }

void check(cudaError_t status) {
  if (status != cudaSuccess) {
    throw std::runtime_error(cudaGetErrorString(status));
  }
}

int main() try {
  cudaStream_t stream = nullptr;
  float *x = nullptr, *y = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  check(cudaMalloc(&x, count * sizeof(float)));
  check(cudaMalloc(&y, count * sizeof(float)));
  std::vector<float> result(count);
  {
    // The stream stays the application's.
    const sycl::context context(sycl::make_device<cuda_backend>(0));
    const sycl::queue queue = sycl::make_queue<cuda_backend>(stream, context);

    start<<<count / block, block, 0, stream>>>(x, y);
    kernels::saxpy(queue, count, 2.0F, {x, count}, {y, count});
    negate<<<count / block, block, 0, stream>>>(y);

    check(cudaMemcpyAsync(result.data(), y, count * sizeof(float), cudaMemcpyDeviceToHost, stream));
    check(cudaStreamSynchronize(stream));
    // This throws if the Rust kernel faulted, as with an index out of range.
    queue.throw_asynchronous();
  }
  check(cudaFree(x));
  check(cudaFree(y));
  check(cudaStreamDestroy(stream));

  for (int at = 0; at < count; at++) {
    if (result[at] != -(2.0F * at + 1)) {
      throw std::runtime_error("wrong at " + std::to_string(at));
    }
  }
  std::cout << "right\n";
} catch (const std::exception &error) {
  std::cerr << error.what() << '\n';
  return 1;
}
