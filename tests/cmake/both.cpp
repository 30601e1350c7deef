// Two crates' kernels of one name, on one queue and one buffer.
#include <iostream>

#include <scale.hpp>
#include <test-kernels.hpp>

int main() try {
  const sycl::queue queue;
  sycl::ext::rust::buffer<float> x(queue, {1}), y(queue, {1000});
  scale::saxpy(queue, 1, 2.0F, x);
  test_kernels::saxpy(queue, 1, 3.0F, x, y);

  // It wraps only if the crate's own [profile] has turned the overflow checks off.
  sycl::ext::rust::buffer<unsigned> largest(queue, {~0U});
  scale::next(queue, 1, largest);
  std::cout << y.to_vector()[0] << ' ' << largest.to_vector()[0] << '\n';
  return 0;
} catch (const std::exception &error) {
  std::cerr << error.what() << '\n';
  return 1;
}
