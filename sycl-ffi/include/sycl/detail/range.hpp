// Extents and positions, of work-items or of elements. The last dimension is the contiguous one.
#pragma once

#include <array>
#include <cstddef>
#include <type_traits>

namespace sycl {
inline namespace rust_v1 {

namespace detail {

template <class T>
using if_integer = std::enable_if_t<std::is_integral_v<T> ||
                                    (std::is_enum_v<T> && std::is_convertible_v<T, std::size_t>)>;

// What `range` and `id` share: a number for each dimension, and operators that work on each.
template <class Class, int Dimensions> class coordinates {
  static_assert(Dimensions >= 1 && Dimensions <= 3, "there are one, two or three dimensions");
  template <int Wanted> using if_has = std::enable_if_t<Wanted == Dimensions>;

public:
  static constexpr int dimensions = Dimensions;

  coordinates() = default;
  template <int D = 1, class = if_has<D>> coordinates(std::size_t a) : values_{a} {}
  template <class Float, class = std::enable_if_t<std::is_floating_point_v<Float>>>
  coordinates(Float) = delete;
  template <int D = 2, class = if_has<D>>
  coordinates(std::size_t a, std::size_t b) : values_{a, b} {}
  template <int D = 3, class = if_has<D>>
  coordinates(std::size_t a, std::size_t b, std::size_t c) : values_{a, b, c} {}

  std::size_t get(int dimension) const { return values_.at(static_cast<std::size_t>(dimension)); }
  std::size_t operator[](int dimension) const { return get(dimension); }
  std::size_t &operator[](int dimension) { return values_.at(static_cast<std::size_t>(dimension)); }

  friend bool operator==(const Class &a, const Class &b) { return a.values_ == b.values_; }
  friend bool operator!=(const Class &a, const Class &b) { return !(a == b); }

// The forms with an integer are templates, so that they beat the built-in operators, which an
// `id<1>` could also use.
#define SYCL_DETAIL_OPERATOR(op)                                                                   \
  friend Class operator op(Class a, const Class &b) {                                              \
    for (int each = 0; each < Dimensions; each++) {                                                \
      a[each] = static_cast<std::size_t>(a[each] op b[each]);                                      \
    }                                                                                              \
    return a;                                                                                      \
  }                                                                                                \
  template <class N, class = if_integer<N>> friend Class operator op(const Class &a, N b) {        \
    return a op filled(static_cast<std::size_t>(b));                                               \
  }                                                                                                \
  template <class N, class = if_integer<N>> friend Class operator op(N a, const Class &b) {        \
    return filled(static_cast<std::size_t>(a)) op b;                                               \
  }
#define SYCL_DETAIL_OPERATORS(op)                                                                  \
  SYCL_DETAIL_OPERATOR(op)                                                                         \
  friend Class &operator op##=(Class &a, const Class &b) { return a = a op b; }                    \
  template <class N, class = if_integer<N>> friend Class &operator op##=(Class &a, N b) {          \
    return a = a op b;                                                                             \
  }
  SYCL_DETAIL_OPERATORS(+)
  SYCL_DETAIL_OPERATORS(-)
  SYCL_DETAIL_OPERATORS(*)
  SYCL_DETAIL_OPERATORS(/)
  SYCL_DETAIL_OPERATORS(%)
  SYCL_DETAIL_OPERATORS(<<)
  SYCL_DETAIL_OPERATORS(>>)
  SYCL_DETAIL_OPERATORS(&)
  SYCL_DETAIL_OPERATORS(|)
  SYCL_DETAIL_OPERATORS(^)
  SYCL_DETAIL_OPERATOR(&&)
  SYCL_DETAIL_OPERATOR(||)
  SYCL_DETAIL_OPERATOR(<)
  SYCL_DETAIL_OPERATOR(>)
  SYCL_DETAIL_OPERATOR(<=)
  SYCL_DETAIL_OPERATOR(>=)
#undef SYCL_DETAIL_OPERATORS
#undef SYCL_DETAIL_OPERATOR

  friend Class operator+(const Class &a) { return a; }
  friend Class operator-(const Class &a) { return 0 - a; }
  friend Class &operator++(Class &a) { return a += 1; }
  friend Class &operator--(Class &a) { return a -= 1; }
  // NOLINTBEGIN(cert-dcl21-cpp): SYCL gives these their types.
  friend Class operator++(Class &a, int) { return ++a - 1; }
  friend Class operator--(Class &a, int) { return --a + 1; }
  // NOLINTEND(cert-dcl21-cpp)

private:
  static Class filled(std::size_t value) {
    Class all;
    all.values_.fill(value);
    return all;
  }

  std::array<std::size_t, static_cast<std::size_t>(Dimensions)> values_{};
};

// What an `id` of several dimensions converts to in place of a number.
struct no_number {};

} // namespace detail

template <int Dimensions = 1>
class range : public detail::coordinates<range<Dimensions>, Dimensions> {
public:
  using detail::coordinates<range, Dimensions>::coordinates;

  std::size_t size() const {
    std::size_t items = 1;
    for (int each = 0; each < Dimensions; each++) {
      items *= this->get(each);
    }
    return items;
  }
};

range(std::size_t)->range<1>;
range(std::size_t, std::size_t)->range<2>;
range(std::size_t, std::size_t, std::size_t)->range<3>;

template <int Dimensions = 1> class id : public detail::coordinates<id<Dimensions>, Dimensions> {
  template <class N> using if_number = std::enable_if_t<Dimensions == 1, detail::if_integer<N>>;

public:
  using detail::coordinates<id, Dimensions>::coordinates;
  id() = default;
  id(const range<Dimensions> &extents) {
    for (int each = 0; each < Dimensions; each++) {
      (*this)[each] = extents[each];
    }
  }

  operator std::conditional_t<Dimensions == 1, std::size_t, detail::no_number>() const {
    return this->get(0);
  }

  template <class N, class = if_number<N>> friend bool operator==(const id &a, N b) {
    return a[0] == static_cast<std::size_t>(b);
  }
  template <class N, class = if_number<N>> friend bool operator==(N a, const id &b) {
    return b[0] == static_cast<std::size_t>(a);
  }
  template <class N, class = if_number<N>> friend bool operator!=(const id &a, N b) {
    return !(a == b);
  }
  template <class N, class = if_number<N>> friend bool operator!=(N a, const id &b) {
    return !(b == a);
  }
};

id(std::size_t)->id<1>;
id(std::size_t, std::size_t)->id<2>;
id(std::size_t, std::size_t, std::size_t)->id<3>;

template <int Dimensions = 1> class nd_range {
public:
  static constexpr int dimensions = Dimensions;

  nd_range(range<Dimensions> global, range<Dimensions> local) : global_(global), local_(local) {}

  range<Dimensions> get_global_range() const { return global_; }
  range<Dimensions> get_local_range() const { return local_; }
  range<Dimensions> get_group_range() const { return global_ / local_; }

  friend bool operator==(const nd_range &a, const nd_range &b) {
    return a.global_ == b.global_ && a.local_ == b.local_;
  }
  friend bool operator!=(const nd_range &a, const nd_range &b) { return !(a == b); }

private:
  range<Dimensions> global_, local_;
};

} // namespace rust_v1
} // namespace sycl
