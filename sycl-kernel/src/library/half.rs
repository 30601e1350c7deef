//! `f16` and `bf16`, which a kernel holds as their `u16` bits. For any method that is not here, the elaborator
//! widens the value to an `f32`, calls that type's method, and rounds the result.

#[sycl_macros::library]
mod half {
    impl Half {
        fn to_f32(self) {
            widen(self)
        }

        fn to_bits(self) {
            self.0
        }

        fn is_sign_negative(self) {
            signed(self.0) < 0
        }

        fn is_sign_positive(self) {
            signed(self.0) >= 0
        }

        fn classify(self) {
            classify(self.0, select(is_a(self, "f16"), 0x7C00_u16, 0x7F80_u16))
        }

        fn is_normal(self) {
            matches!(self.classify(), Normal)
        }

        /// `min` and `max` return `self` for two zeros of either sign, as the `half` crate does. The methods
        /// of `f32` may return either zero.
        fn min(self, other: _) {
            choose(self.is_nan() | (other < self), other, self)
        }

        fn max(self, other: _) {
            choose(self.is_nan() | (other > self), other, self)
        }

        fn total_cmp(&self, other: _) {
            total_key(self).cmp(&total_key(other))
        }
    }

    /// The `f32` that equals a 16-bit float.
    fn widen(half: _) {
        let bits = half.0 as u32;
        if is_a(half, "bf16") {
            return from_word(bits << 16, 0_f32);
        }
        let (sign, magnitude) = ((bits & 0x8000) << 16, bits & 0x7FFF);
        let subnormal = unsigned(magnitude as f32 * (1.0_f32 / 16_777_216.0));
        let bias = select(magnitude >= 0x7C00, 0x7000_0000_u32, 0x3800_0000_u32);
        from_word(sign | select(magnitude < 0x400, subnormal, (magnitude << 13) + bias), 0_f32)
    }

    /// Converts an `f32` to the 16-bit type of `to`, rounding to the nearest and ties to even.
    fn narrow(wide: _, to: _) {
        let bits = unsigned(wide);
        let (sign, magnitude) = (bits >> 16 & 0x8000, bits & 0x7FFF_FFFF);
        if is_a(to, "bf16") {
            return from_word(
                sign | select(wide.is_nan(), magnitude >> 16 | 0x40, shift_rounding(magnitude, 16)),
                to,
            );
        }
        // The last bit of 0.5 as an `f32` is worth 2^-24, the step between subnormal `f16`s. So adding 0.5
        // rounds to that step.
        let subnormal = unsigned(intrinsic::abs(wide) + 0.5) - unsigned(0.5_f32);
        let normal = shift_rounding(magnitude - 0x3800_0000, 13).min(0x7C00_u32);
        let finite = select(magnitude < 0x3880_0000, subnormal, normal);
        from_word(sign | select(wide.is_nan(), magnitude >> 13 & 0x3FF | 0x7E00, finite), to)
    }

    /// Converts a 16-bit float to an `f32`, as an operand of arithmetic. Unlike `widen` and `narrow`, this
    /// and `narrow_result` may use the device's own conversion, which can change a NaN's sign or payload.
    /// That is allowed, because Rust's arithmetic does not promise to keep either.
    fn widen_operand(half: _) {
        if is_a(half, "f16") && feature::half_conversion() {
            widen_bits(half.0)
        } else {
            widen(half)
        }
    }

    fn narrow_result(wide: _, to: _) {
        if is_a(to, "f16") && feature::half_conversion() {
            from_word(narrow_to_bits(wide), to)
        } else {
            narrow(wide, to)
        }
    }

    fn negate_half(half: _) {
        narrow(-widen(half), half)
    }

    /// Shifts `bits` right by `amount`, rounding to the nearest and ties to even.
    fn shift_rounding(bits: _, amount: _) {
        (bits + (1_u32 << (amount - 1)) - 1 + (bits >> amount & 1)) >> amount
    }
}
