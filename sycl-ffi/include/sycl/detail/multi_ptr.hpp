// The pointer that an accessor gives. On the host it is a plain one, whatever its address space.
#pragma once

#include <cstddef>
#include <iterator>
#include <type_traits>

namespace sycl {
inline namespace rust_v1 {

namespace access {
enum class address_space { global_space, local_space, private_space, generic_space };
enum class decorated { no, yes, legacy };
} // namespace access

template <class T, access::address_space Space,
          access::decorated Decorated = access::decorated::legacy>
class multi_ptr {
public:
  static constexpr bool is_decorated = Decorated == access::decorated::yes;
  static constexpr access::address_space address_space = Space;
  using value_type = T;
  using pointer = T *;
  using reference = std::add_lvalue_reference_t<T>;
  using iterator_category = std::random_access_iterator_tag;
  using difference_type = std::ptrdiff_t;

  multi_ptr(std::nullptr_t = nullptr) noexcept {}
  explicit multi_ptr(pointer raw) noexcept : raw_(raw) {}

  pointer get() const noexcept { return raw_; }
  pointer get_raw() const noexcept { return raw_; }
  pointer get_decorated() const noexcept { return raw_; }
  pointer operator->() const noexcept { return raw_; }
  // Indexing, comparisons and differences are those of the plain pointer.
  operator pointer() const noexcept { return raw_; }

  multi_ptr &operator+=(difference_type count) noexcept { return *this = *this + count; }
  multi_ptr &operator-=(difference_type count) noexcept { return *this = *this - count; }
  multi_ptr &operator++() noexcept { return *this += 1; }
  multi_ptr &operator--() noexcept { return *this -= 1; }
  // NOLINTBEGIN(cert-dcl21-cpp): SYCL gives these their types.
  multi_ptr operator++(int) noexcept { return multi_ptr(raw_++); }
  multi_ptr operator--(int) noexcept { return multi_ptr(raw_--); }
  // NOLINTEND(cert-dcl21-cpp)
  template <class N, class = std::enable_if_t<std::is_integral_v<N>>>
  multi_ptr operator+(N count) const noexcept {
    return multi_ptr(raw_ + count);
  }
  template <class N, class = std::enable_if_t<std::is_integral_v<N>>>
  multi_ptr operator-(N count) const noexcept {
    return multi_ptr(raw_ - count);
  }

private:
  pointer raw_ = nullptr;
};

template <class T, access::decorated Decorated = access::decorated::legacy>
using global_ptr = multi_ptr<T, access::address_space::global_space, Decorated>;

} // namespace rust_v1
} // namespace sycl
