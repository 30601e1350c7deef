// Floats of 16 bits, as Rust's `f16` and `bf16` store them. They compute as `float`.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>

namespace sycl {
inline namespace rust_v1 {

namespace detail {

template <int Mantissa> class small_float {
  static constexpr int bias = (1 << (14 - Mantissa)) - 1;
  static constexpr int one = 1 << Mantissa, sign = 0x8000, infinity = sign - one;

public:
  small_float() = default;

  // Rounds to the nearest, and to the even one of two.
  small_float(float value) {
    int bits = std::isnan(value) ? infinity + one / 2 : infinity;
    if (std::isfinite(value)) {
      const int exponent = value == 0 ? 1 - bias : std::max(std::ilogb(value), 1 - bias);
      const float steps = std::nearbyint(std::ldexp(std::fabs(value), Mantissa - exponent));
      bits = std::min((exponent + bias - 1) * one + static_cast<int>(steps), infinity);
    }
    bits_ = static_cast<std::uint16_t>(bits + (std::signbit(value) ? sign : 0));
  }

  operator float() const {
    const int bits = bits_ % sign, exponent = std::max(bits / one, 1);
    float size =
        std::ldexp(static_cast<float>(bits - (exponent - 1) * one), exponent - bias - Mantissa);
    if (bits >= infinity) {
      using limits = std::numeric_limits<float>;
      size = bits == infinity ? limits::infinity() : limits::quiet_NaN();
    }
    return bits_ >= sign ? -size : size;
  }

  small_float &operator+=(float other) { return *this = *this + other; }
  small_float &operator-=(float other) { return *this = *this - other; }
  small_float &operator*=(float other) { return *this = *this * other; }
  small_float &operator/=(float other) { return *this = *this / other; }

private:
  friend class std::numeric_limits<small_float>;
  constexpr small_float(int bits, std::nullptr_t) : bits_(static_cast<std::uint16_t>(bits)) {}

  std::uint16_t bits_;
};

} // namespace detail

using half = detail::small_float<10>;

namespace ext::oneapi {
using bfloat16 = detail::small_float<7>;
} // namespace ext::oneapi

} // namespace rust_v1
} // namespace sycl

template <int Mantissa>
class std::numeric_limits<sycl::detail::small_float<Mantissa>> : public std::numeric_limits<float> {
  using T = sycl::detail::small_float<Mantissa>;

public:
  static constexpr int digits = Mantissa + 1, digits10 = Mantissa * 301 / 1000,
                       max_digits10 = digits10 + 2;
  static constexpr int min_exponent = 2 - T::bias, max_exponent = T::bias + 1;
  static constexpr int min_exponent10 = (1 - T::bias) * 301 / 1000,
                       max_exponent10 = max_exponent * 301 / 1000;

  static constexpr T min() noexcept { return {T::one, nullptr}; }
  static constexpr T max() noexcept { return {T::infinity - 1, nullptr}; }
  static constexpr T lowest() noexcept { return {T::sign + T::infinity - 1, nullptr}; }
  static constexpr T epsilon() noexcept { return {(T::bias - Mantissa) * T::one, nullptr}; }
  static constexpr T round_error() noexcept { return {(T::bias - 1) * T::one, nullptr}; }
  static constexpr T infinity() noexcept { return {T::infinity, nullptr}; }
  static constexpr T quiet_NaN() noexcept { return {T::infinity + T::one / 2, nullptr}; }
  static constexpr T signaling_NaN() noexcept { return {T::infinity + 1, nullptr}; }
  static constexpr T denorm_min() noexcept { return {1, nullptr}; }
};
