// Properties.
#pragma once

#include "exception.hpp"

namespace sycl {
inline namespace rust_v1 {

namespace detail {
template <unsigned Bit> struct flag_property { static constexpr unsigned bit = Bit; };
} // namespace detail

namespace property::queue {
// Every queue here is in order, whether or not it says so.
struct in_order : detail::flag_property<1> {};
struct enable_profiling : detail::flag_property<2> {};
} // namespace property::queue

template <class T, class = void> struct is_property : std::false_type {};
template <class T> struct is_property<T, std::void_t<decltype(T::bit)>> : std::true_type {};
template <class T> inline constexpr bool is_property_v = is_property<T>::value;

class property_list {
public:
  template <class... Properties, class = std::void_t<decltype(Properties::bit)...>>
  property_list(Properties...) : bits_((0U | ... | Properties::bit)) {}

  template <class Property> bool has_property() const noexcept { return bits_ & Property::bit; }

  template <class Property> Property get_property() const {
    if (!has_property<Property>()) {
      detail::fail(errc::invalid, "the object lacks this property. Ask `has_property` first.");
    }
    return {};
  }

private:
  unsigned bits_;
};

} // namespace rust_v1
} // namespace sycl
