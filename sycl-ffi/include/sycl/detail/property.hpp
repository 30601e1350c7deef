// Properties.
#pragma once

#include <utility>

#include "exception.hpp"

namespace sycl {
inline namespace rust_v1 {

class queue;

namespace detail {
// The base of every property. Each has a bit of its own.
template <unsigned Bit> struct property_with { static constexpr unsigned bit = Bit; };
} // namespace detail

namespace property::queue {
// Every queue here is in order, whether or not it says so.
struct in_order : detail::property_with<1> {};
struct enable_profiling : detail::property_with<2> {};
} // namespace property::queue

template <class T, class = void> struct is_property : std::false_type {};
template <class T> struct is_property<T, std::void_t<decltype(T::bit)>> : std::true_type {};
template <class T> inline constexpr bool is_property_v = is_property<T>::value;

template <class Property, class Class> struct is_property_of : std::false_type {};
template <> struct is_property_of<property::queue::in_order, queue> : std::true_type {};
template <> struct is_property_of<property::queue::enable_profiling, queue> : std::true_type {};
template <class Property, class Class>
inline constexpr bool is_property_of_v = is_property_of<Property, Class>::value;

class property_list {
public:
  template <class... Properties, class = std::void_t<decltype(Properties::bit)...>>
  property_list(const Properties &...given) : bits_((0U | ... | Properties::bit)) {
    (keep(given), ...);
  }

  template <class Property> bool has_property() const noexcept { return bits_ & Property::bit; }

  template <class Property> Property get_property() const {
    if constexpr (std::is_empty_v<Property>) {
      if (has_property<Property>()) {
        return {};
      }
    }
    for (const auto &[bit, value] : values_) {
      if (bit == Property::bit) {
        return *static_cast<const Property *>(value.get());
      }
    }
    detail::fail(errc::invalid, "the object lacks this property. Ask `has_property` first.");
  }

private:
  template <class Property> void keep(const Property &given) {
    if constexpr (!std::is_empty_v<Property>) {
      values_.emplace_back(Property::bit, std::make_shared<const Property>(given));
    }
  }

  unsigned bits_;
  // The properties that have a value, each with its bit.
  std::vector<std::pair<unsigned, std::shared_ptr<const void>>> values_;
};

} // namespace rust_v1
} // namespace sycl
