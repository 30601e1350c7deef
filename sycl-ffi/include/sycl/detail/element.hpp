// What a launch tells the runtime about the type of a value, or of the elements in memory.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "../sycl.h"
#include "half.hpp"

struct __half;
struct __hip_bfloat16;
struct __nv_bfloat16;
template <class, unsigned> struct HIP_vector_type;

namespace sycl {
inline namespace rust_v1 {

namespace detail {

template <class T> constexpr std::uint32_t type_flag();

// Whether two pointers to members have one type. A static member gives no such pointer, and a
// bit-field or a reference gives none at all, so `offsetof` never meets those.
template <class X, class Other>
using if_alike = std::enable_if_t<std::is_member_object_pointer_v<X> && std::is_same_v<X, Other>>;

// How many of the members `x`, `y`, `z` and `w` a vector has, in that order and of one type.
template <class T, class = void> inline constexpr std::size_t lanes_from_w = 0;
template <class T>
inline constexpr std::size_t lanes_from_w<T, if_alike<decltype(&T::x), decltype(&T::w)>> =
    offsetof(T, w) == 3 * sizeof(T::x) ? 1 : 0;
template <class T, class = void> inline constexpr std::size_t lanes_from_z = 0;
template <class T>
inline constexpr std::size_t lanes_from_z<T, if_alike<decltype(&T::x), decltype(&T::z)>> =
    offsetof(T, z) == 2 * sizeof(T::x) ? 1 + lanes_from_w<T> : 0;

// The type of the numbers in a complex number or a vendor's vector, and `void` for all else. Those
// are known by their members, since CUDA's `float2` is a struct and HIP's is an alias, so that no
// declaration suits both.
template <class T, class = void> struct lane_by_members { using type = void; };
template <class T> struct lane_by_members<T, if_alike<decltype(&T::x), decltype(&T::y)>> {
  static constexpr bool is_vector() {
    if constexpr (std::is_standard_layout_v<T>) {
      return offsetof(T, x) == 0 && offsetof(T, y) == sizeof(T::x) &&
             sizeof(T) == (2 + lanes_from_z<T>)*sizeof(T::x);
    }
    return false;
  }
  using type = std::conditional_t<is_vector(), decltype(T::x), void>;
};
template <template <class> class Complex, class Part>
struct lane_by_members<
    Complex<Part>,
    std::enable_if_t<std::is_same_v<decltype(std::declval<const Complex<Part> &>().imag()), Part> &&
                     sizeof(Complex<Part>) == 2 * sizeof(Part)>> {
  using type = Part;
};

template <class T> struct lane : lane_by_members<T> {};

// Under a host compiler, the members of HIP's vectors are proxies.
template <class T, unsigned N> struct lane<HIP_vector_type<T, N>> {
  using type = std::conditional_t<sizeof(HIP_vector_type<T, N>) == N * sizeof(T), T, void>;
};

// Whether `Yours` is such a type, and `Its` is made of as many of the same numbers.
template <class Yours, class Its> constexpr bool has_same_lanes() {
  using number = typename lane<Yours>::type;
  if constexpr (!std::is_void_v<number> && !std::is_same_v<Yours, Its>) {
    return sizeof(Yours) == sizeof(Its) && type_flag<number>() != 0 &&
           type_flag<number>() == type_flag<Its>();
  }
  return false;
}

} // namespace detail

namespace ext::rust {

// Whether a kernel may take memory of `Yours` for `Its`. Specialise it for types of one layout.
template <class Yours, class Its>
struct stands_for
    : std::bool_constant<std::is_same_v<Yours, Its> || detail::has_same_lanes<Yours, Its>()> {};
template <> struct stands_for<__half, half> : std::true_type {};
template <> struct stands_for<__nv_bfloat16, oneapi::bfloat16> : std::true_type {};
template <> struct stands_for<__hip_bfloat16, oneapi::bfloat16> : std::true_type {};
template <> struct stands_for<long long, std::int64_t> : std::true_type {};
template <> struct stands_for<unsigned long long, std::uint64_t> : std::true_type {};

} // namespace ext::rust

namespace detail {

template <class T> struct is_std_array : std::false_type {};
template <class T, std::size_t N> struct is_std_array<std::array<T, N>> : std::true_type {};

// A generated header declares `sycl_type_code` for each of its structs.
template <class T, class = void> struct has_type_code : std::false_type {};
template <class T>
struct has_type_code<T, std::void_t<decltype(sycl_type_code(std::declval<const T *>()))>>
    : std::true_type {};

// The flag of the number that `T` stands for, or zero unless there is exactly one.
template <class T, class... Numbers> constexpr std::uint32_t flag_among() {
  constexpr int count = (0 + ... + int{ext::rust::stands_for<T, Numbers>::value});
  return count == 1
             ? (0U | ... | (ext::rust::stands_for<T, Numbers>::value ? type_flag<Numbers>() : 0U))
             : 0U;
}

template <class T> constexpr std::uint32_t integer_flag() {
  constexpr bool has_sign = std::is_signed_v<T>;
  switch (sizeof(T)) {
  case 1:
    return has_sign ? SYCL_ARGUMENT_I8 : SYCL_ARGUMENT_U8;
  case 2:
    return has_sign ? SYCL_ARGUMENT_I16 : SYCL_ARGUMENT_U16;
  case 4:
    return has_sign ? SYCL_ARGUMENT_I32 : SYCL_ARGUMENT_U32;
  case 8:
    return has_sign ? SYCL_ARGUMENT_I64 : SYCL_ARGUMENT_U64;
  default:
    return 0;
  }
}

// The type's bits among an argument's flags. They are zero for plain bytes, and for a class of
// which nothing is known.
template <class Qualified> constexpr std::uint32_t type_flag() {
  using T = std::remove_cv_t<std::remove_all_extents_t<Qualified>>;
  if constexpr (std::is_same_v<T, char> || std::is_same_v<T, bool> ||
                std::is_same_v<T, std::byte>) {
    return 0;
  } else if constexpr (std::is_enum_v<T>) {
    return type_flag<std::underlying_type_t<T>>();
  } else if constexpr (std::is_integral_v<T>) {
    return integer_flag<T>();
  } else if constexpr (std::is_same_v<T, half>) {
    return SYCL_ARGUMENT_F16;
  } else if constexpr (std::is_same_v<T, ext::oneapi::bfloat16>) {
    return SYCL_ARGUMENT_BF16;
  } else if constexpr (std::is_floating_point_v<T> && (sizeof(T) == 4 || sizeof(T) == 8)) {
    return sizeof(T) == 4 ? SYCL_ARGUMENT_F32 : SYCL_ARGUMENT_F64;
  } else if constexpr (!std::is_class_v<T> && !std::is_union_v<T> && sizeof(T) == 2 &&
                       std::is_constructible_v<T, float>) {
    // This is a compiler's own 16-bit float, such as `_Float16`. An `f16` can hold 257 exactly and
    // a `bf16` cannot, which tells them apart.
    return static_cast<int>(static_cast<T>(257.0F)) == 257 ? SYCL_ARGUMENT_F16 : SYCL_ARGUMENT_BF16;
  } else if constexpr (is_std_array<T>::value) {
    return type_flag<typename T::value_type>();
  } else if constexpr (has_type_code<T>::value) {
    // A type's code sits above the low bits of the flags, so `SYCL_ARGUMENT_I8` is the code 1.
    return sycl_type_code(static_cast<const T *>(nullptr)) * SYCL_ARGUMENT_I8;
  } else if constexpr (!std::is_void_v<typename lane<T>::type>) {
    return type_flag<typename lane<T>::type>();
  } else {
    return flag_among<T, std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, std::int32_t,
                      std::uint32_t, std::int64_t, std::uint64_t, half, ext::oneapi::bfloat16,
                      float, double>();
  }
}

} // namespace detail

} // namespace rust_v1
} // namespace sycl
