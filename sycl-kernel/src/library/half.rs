//! `f16` and `bf16`, as their bits. Any method that is not here works on the `f32` that holds one.

#[sycl_macros::library]
mod half {
    #[kind(Half)]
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

        /// Of two zeros, `half` keeps the first.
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

    #[kind(Free)]
    impl Free {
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

        /// To the type of `to`, rounding to the nearest and ties to even.
        fn narrow(wide: _, to: _) {
            let bits = unsigned(wide);
            let (sign, magnitude) = (bits >> 16 & 0x8000, bits & 0x7FFF_FFFF);
            if is_a(to, "bf16") {
                return from_word(
                    sign | select(
                        wide.is_nan(),
                        magnitude >> 16 | 0x40,
                        shift_rounding(magnitude, 16),
                    ),
                    to,
                );
            }
            // The last place of 0.5 is that of a subnormal `f16`, so adding it rounds.
            let subnormal = unsigned(fabs(wide) + 0.5) - unsigned(0.5_f32);
            let normal = shift_rounding(magnitude - 0x3800_0000, 13).min(0x7C00_u32);
            let finite = select(magnitude < 0x3880_0000, subnormal, normal);
            from_word(sign | select(wide.is_nan(), magnitude >> 13 & 0x3FF | 0x7E00, finite), to)
        }

        /// These two need not keep a NaN's sign or payload, of which arithmetic promises nothing.
        fn widen_operand(half: _) {
            if is_a(half, "f16") && has_half_conversion() {
                widen_bits(half.0)
            } else {
                widen(half)
            }
        }

        fn narrow_result(wide: _, to: _) {
            if is_a(to, "f16") && has_half_conversion() {
                from_word(narrow_to_bits(wide), to)
            } else {
                narrow(wide, to)
            }
        }

        fn shift_rounding(bits: _, amount: _) {
            (bits + (1_u32 << (amount - 1)) - 1 + (bits >> amount & 1)) >> amount
        }
    }
}
