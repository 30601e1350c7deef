// Rust kernels on the best device there is, which may be the CPU.
#include <iostream>
#include <vector>

#include <kernels.hpp>

int main() try {
  const sycl::queue queue;
  std::cout << queue.get_device().get_info<sycl::info::device::name>() << '\n';

  const sycl::ext::rust::buffer<float> x(queue, {1, 2, 3});
  sycl::ext::rust::buffer<float> y(queue, {10, 20, 30});
  kernels::saxpy(queue, x.size(), 2.0F, x, y);

  // Two rows of four, with a work-group of two for each.
  const sycl::ext::rust::buffer<sycl::half> scores(queue, {0, 0, 0, 0, 5, -100, 5, -100});
  sycl::ext::rust::buffer<sycl::half> weights(queue, scores.size());
  kernels::softmax_f16(queue, sycl::nd_range<1>(4, 2), 4, scores, weights);

  const bool is_right =
      y.to_vector() == std::vector<float>{12, 24, 36} &&
      weights.to_vector() == std::vector<sycl::half>{0.25, 0.25, 0.25, 0.25, 0.5, 0, 0.5, 0};
  std::cout << (is_right ? "right\n" : "wrong\n");
  return is_right ? 0 : 1;
} catch (const std::exception &error) {
  std::cerr << error.what() << '\n';
  return 1;
}
