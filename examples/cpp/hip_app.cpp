// A HIP host program with its own stream and memory, and a Rust kernel between two of its copies.
#include <iostream>
#include <stdexcept>
#include <vector>

#include <hip/hip_runtime_api.h>

#include <kernels.hpp>
#include <sycl/ext/oneapi/backend/hip.hpp>

namespace {

constexpr auto hip_backend = sycl::backend::ext_oneapi_hip;
constexpr std::size_t count = 1 << 20, bytes = count * sizeof(float);

void check(hipError_t status) {
  if (status != hipSuccess) {
    throw std::runtime_error(hipGetErrorName(status));
  }
}

} // namespace

int main() try {
  hipStream_t stream = nullptr;
  float *x = nullptr, *y = nullptr;
  check(hipSetDevice(0));
  check(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
  check(hipMalloc(&x, bytes));
  check(hipMalloc(&y, bytes));
  std::vector<float> host(count, 3);
  {
    // The stream stays the application's.
    const sycl::context context(sycl::make_device<hip_backend>(0));
    const sycl::queue queue = sycl::make_queue<hip_backend>(stream, context);

    check(hipMemcpyAsync(x, host.data(), bytes, hipMemcpyHostToDevice, stream));
    check(hipMemcpyAsync(y, x, bytes, hipMemcpyDeviceToDevice, stream));
    kernels::saxpy(queue, count, 2.0F, {x, count}, {y, count});
    check(hipMemcpyAsync(host.data(), y, bytes, hipMemcpyDeviceToHost, stream));

    check(hipStreamSynchronize(stream));
    queue.throw_asynchronous();
  }
  check(hipFree(x));
  check(hipFree(y));
  check(hipStreamDestroy(stream));

  const bool is_right = host == std::vector<float>(count, 9);
  std::cout << (is_right ? "right\n" : "wrong\n");
  return is_right ? 0 : 1;
} catch (const std::exception &error) {
  std::cerr << error.what() << '\n';
  return 1;
}
