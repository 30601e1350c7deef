// Floats of 16 bits, as Rust's `f16` and `bf16` store them. They compute as `float`.
#pragma once

#include <algorithm>
#include <cmath>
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

private:
  std::uint16_t bits_;
};

} // namespace detail

using half = detail::small_float<10>;

namespace ext::oneapi {
using bfloat16 = detail::small_float<7>;
} // namespace ext::oneapi

} // namespace rust_v1
} // namespace sycl
