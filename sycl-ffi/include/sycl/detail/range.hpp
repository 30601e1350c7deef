// The work-items of a launch. The last dimension is the contiguous one.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <functional>
#include <type_traits>

namespace sycl {
inline namespace rust_v1 {

template <int Dimensions = 1> class range {
  static_assert(Dimensions >= 1 && Dimensions <= 3, "a range has one, two or three dimensions");
  template <int Wanted> using if_has = std::enable_if_t<Wanted == Dimensions>;

public:
  static constexpr int dimensions = Dimensions;

  template <int D = 1, class = if_has<D>> range(std::size_t a) : extents_{a} {}
  template <class Float, class = std::enable_if_t<std::is_floating_point_v<Float>>>
  range(Float) = delete;
  template <int D = 2, class = if_has<D>> range(std::size_t a, std::size_t b) : extents_{a, b} {}
  template <int D = 3, class = if_has<D>>
  range(std::size_t a, std::size_t b, std::size_t c) : extents_{a, b, c} {}

  std::size_t get(int dimension) const { return extents_.at(static_cast<std::size_t>(dimension)); }
  std::size_t operator[](int dimension) const { return get(dimension); }
  std::size_t &operator[](int dimension) {
    return extents_.at(static_cast<std::size_t>(dimension));
  }

  std::size_t size() const {
    std::size_t items = 1;
    for (const std::size_t extent : extents_) {
      items *= extent;
    }
    return items;
  }

  friend range operator+(range a, const range &b) { return a.combined(b, std::plus<>()); }
  friend range operator+(range a, std::size_t b) { return a.combined(a.filled(b), std::plus<>()); }
  friend range operator-(range a, const range &b) { return a.combined(b, std::minus<>()); }
  friend range operator-(range a, std::size_t b) { return a.combined(a.filled(b), std::minus<>()); }
  friend range operator*(range a, const range &b) { return a.combined(b, std::multiplies<>()); }
  friend range operator*(range a, std::size_t b) {
    return a.combined(a.filled(b), std::multiplies<>());
  }
  friend range operator/(range a, const range &b) { return a.combined(b, std::divides<>()); }
  friend range operator/(range a, std::size_t b) {
    return a.combined(a.filled(b), std::divides<>());
  }
  friend bool operator==(const range &a, const range &b) { return a.extents_ == b.extents_; }
  friend bool operator!=(const range &a, const range &b) { return !(a == b); }

private:
  range filled(std::size_t extent) const {
    range all = *this;
    all.extents_.fill(extent);
    return all;
  }

  template <class Operation> range combined(const range &other, Operation operation) {
    std::transform(extents_.begin(), extents_.end(), other.extents_.begin(), extents_.begin(),
                   operation);
    return *this;
  }

  std::array<std::size_t, static_cast<std::size_t>(Dimensions)> extents_;
};

range(std::size_t)->range<1>;
range(std::size_t, std::size_t)->range<2>;
range(std::size_t, std::size_t, std::size_t)->range<3>;

template <int Dimensions = 1> class nd_range {
public:
  static constexpr int dimensions = Dimensions;

  nd_range(range<Dimensions> global, range<Dimensions> local) : global_(global), local_(local) {}

  range<Dimensions> get_global_range() const { return global_; }
  range<Dimensions> get_local_range() const { return local_; }

private:
  range<Dimensions> global_, local_;
};

} // namespace rust_v1
} // namespace sycl
