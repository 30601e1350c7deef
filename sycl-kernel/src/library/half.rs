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

    /// The `f32` that equals a 16-bit float. As in the `half` crate, a NaN keeps its sign and its payload, and
    /// becomes quiet.
    fn widen(half: _) {
        let (wide, shift) = (widen_operand(half), select(is_a(half, "f16"), 13_u32, 16_u32));
        fix_nan(wide, wide, from_word((signed(half.0) as u32) << shift | 0x7FC0_0000, 0_f32))
    }

    /// Converts an `f32` to the 16-bit type of `to`, rounding to the nearest and ties to even. As in the `half`
    /// crate, a NaN keeps its sign and the top of its payload, and becomes quiet.
    fn narrow(wide: _, to: _) {
        let bits = unsigned(wide);
        let nan = if is_a(to, "f16") {
            bits >> 16 & 0x8000 | bits >> 13 & 0x1FF | 0x7E00
        } else {
            bits >> 16 | 0x40
        };
        from_word(fix_nan(wide, narrow_result(wide, to).0, nan as u16), to)
    }

    /// Converts a 16-bit float to an `f32`, as an operand of arithmetic. Unlike `widen` and `narrow`, this
    /// and `narrow_result` may change a NaN's sign or payload, as a device's instructions do. Rust's arithmetic
    /// does not promise to keep either.
    ///
    /// Both convert a constant without the instruction, so that the result is a constant too.
    fn widen_operand(half: _) {
        let bits = half.0 as u32;
        if is_a(half, "bf16") {
            return from_word(bits << 16, 0_f32);
        }
        let (sign, magnitude) = ((bits & 0x8000) << 16, bits & 0x7FFF);
        let subnormal = unsigned(magnitude as f32 * (1.0_f32 / 16_777_216.0));
        let bias = select(magnitude >= 0x7C00, 0x7000_0000_u32, 0x3800_0000_u32);
        let emulated = sign | select(magnitude < 0x400, subnormal, (magnitude << 13) + bias);
        let is_native = feature::half_conversion() & !is_constant(bits);
        select(is_native, widen_bits(half.0), from_word(emulated, 0_f32))
    }

    fn narrow_result(wide: _, to: _) {
        let bits = unsigned(wide);
        let (sign, magnitude) = (bits >> 16 & 0x8000, bits & 0x7FFF_FFFF);
        let (has_instruction, native, rounded) = if is_a(to, "bf16") {
            (feature::bf16_rounding(), round_to_bf16(wide), shift_rounding(bits, 16))
        } else {
            // The last bit of 0.5 as an `f32` is worth 2^-24, the step between subnormal `f16`s. So adding 0.5
            // rounds to that step.
            let subnormal = unsigned(from_word(magnitude, 0_f32) + 0.5) - unsigned(0.5_f32);
            let normal = shift_rounding(magnitude - 0x3800_0000, 13).min(0x7C00_u32);
            let rounded = sign | select(magnitude < 0x3880_0000, subnormal, normal);
            (feature::half_conversion(), narrow_to_bits(wide), rounded)
        };
        let emulated = select(wide.is_nan(), 0x7FFF_u16, rounded as u16);
        from_word(select(has_instruction & !is_constant(wide), native, emulated), to)
    }

    fn negate_half(half: _) {
        from_word(half.0 ^ 0x8000, half)
    }

    /// Shifts `bits` right by `amount`, rounding to the nearest and ties to even.
    fn shift_rounding(bits: _, amount: _) {
        (bits + (1_u32 << (amount - 1)) - 1 + (bits >> amount & 1)) >> amount
    }
}
