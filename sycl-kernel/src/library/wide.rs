//! `u128` and `i128`, which a kernel holds as the two `u64`s `low` and `high`.
//!
//! Here are their operators, whose last argument says whether to check for overflow, and the primitives of
//! `Numeric`. With those, the methods of other integers serve these too.

#[sycl_macros::library]
mod wide {
    impl Wide {
        /// A number of this type with these words.
        fn with(self, low: _, high: _) {
            if self.is_signed() { I128 { low, high } } else { U128 { low, high } }
        }

        fn add(self, other: _, check: _) {
            assert!(!(check && self.overflows_add(other)), "attempt to add with overflow");
            let (low, carry) = self.low.overflowing_add(other.low);
            self.with(low, self.high + other.high + carry as u64)
        }

        fn sub(self, other: _, check: _) {
            assert!(!(check && self.overflows_sub(other)), "attempt to subtract with overflow");
            self.with(self.low - other.low, self.high - other.high - (self.low < other.low) as u64)
        }

        fn mul(self, other: _, check: _) {
            assert!(!(check && self.overflows_mul(other)), "attempt to multiply with overflow");
            let crossed = self.low * other.high + self.high * other.low;
            self.with(self.low * other.low, self.low.high_product(other.low) + crossed)
        }

        fn div(self, other: _, _: _) {
            assert!(other != 0, "attempt to divide by zero");
            assert!(!self.divides_badly(other), "attempt to divide with overflow");
            self.quotient(other)
        }

        fn rem(self, other: _, _: _) {
            assert!(other != 0, "attempt to calculate the remainder with a divisor of zero");
            assert!(!self.divides_badly(other), "attempt to calculate the remainder with overflow");
            self.remainder(other)
        }

        fn neg(self, check: _) {
            assert!(
                !(check && self.is_signed() && self == self.least()),
                "attempt to negate with overflow"
            );
            0 - self
        }

        fn not(self, _: _) {
            self.with(!self.low, !self.high)
        }

        fn bitand(self, other: _, _: _) {
            self.with(self.low & other.low, self.high & other.high)
        }

        fn bitor(self, other: _, _: _) {
            self.with(self.low | other.low, self.high | other.high)
        }

        fn bitxor(self, other: _, _: _) {
            self.with(self.low ^ other.low, self.high ^ other.high)
        }

        /// A word's shift takes its count modulo 64. So the bits that cross between the words move in two steps,
        /// lest a count of zero move them all.
        fn shl(self, count: _, check: _) {
            assert!(!(check && count as u64 >= 128), "attempt to shift left with overflow");
            let (count, is_short) = (count as u32, count as u32 & 64 == 0);
            let (low, high) = (self.low << count, self.high << count | self.low >> 1 >> !count);
            self.with(select(is_short, low, 0), select(is_short, high, low))
        }

        fn shr(self, count: _, check: _) {
            assert!(!(check && count as u64 >= 128), "attempt to shift right with overflow");
            let (count, is_short, fill) = (count as u32, count as u32 & 64 == 0, self.sign_word());
            let (low, high) =
                (self.low >> count | self.high << 1 << !count, (self.high ^ fill) >> count ^ fill);
            self.with(select(is_short, low, high), select(is_short, high, fill))
        }

        /// All ones for a negative number, and otherwise zero.
        fn sign_word(self) {
            if self.is_signed() { unsigned(signed(self.high) >> 63) } else { 0_u64 }
        }

        fn is_negative(self) {
            self.sign_word() != 0
        }

        /// The bit of `high` that is the sign, if there is one.
        fn sign_bit(self) {
            (self.is_signed() as u64) << 63
        }

        /// Two `u64`s that compare as the numbers do.
        fn deciding_words(self, other: _) {
            let word = |of| select(self.high == other.high, of.low, of.high ^ self.sign_bit());
            (word(self), word(other))
        }

        fn select(self, other: _, is_self: _) {
            self.with(select(is_self, self.low, other.low), select(is_self, self.high, other.high))
        }

        /// `self as T`, where `T` is the scalar type of `to`. A float is rounded once, from the top 64 bits, whose
        /// lowest is set if any below it are.
        fn cast(self, to: _) {
            if !is_a(to, "Float") {
                return like(self.low, to);
            }
            let magnitude = self.unsigned_abs();
            let excess = 64 - clz(magnitude.high);
            let top = magnitude >> excess;
            let rounded = like(top.low | (top << excess != magnitude) as u64, to);
            let float = rounded
                * like(1_u64 << (excess / 2), to)
                * like(1_u64 << (excess - excess / 2), to);
            select(self.is_negative(), -float, float)
        }

        fn bits_of(self) {
            128_u32
        }

        fn is_signed(self) {
            is_a(self, "i128")
        }

        fn least(self) {
            self.with(0_u64, self.sign_bit())
        }

        fn greatest(self) {
            !self.least()
        }

        fn unsigned(self) {
            U128 { low: self.low, high: self.high }
        }

        fn signed(self) {
            I128 { low: self.low, high: self.high }
        }

        /// Only the methods of ranges ask for this, since the others that do are overridden here.
        fn to_word(self) {
            refuse(
                "a kernel cannot skip or count in a range of 128-bit integers: use one of 64 bits",
            )
        }

        fn overflows_add(self, other: _) {
            (self + other < self) ^ other.is_negative()
        }

        fn overflows_sub(self, other: _) {
            (self - other > self) ^ other.is_negative()
        }

        fn overflows_mul(self, other: _) {
            let (a, b) = (self.unsigned_abs(), other.unsigned_abs());
            let is_negative = self.is_negative() ^ other.is_negative();
            let limit = self.greatest().unsigned() + like(is_negative, a);
            (a.high_product(b) != 0) | self.is_signed() & (a * b > limit)
        }

        fn unsigned_abs(self) {
            select(self.is_negative(), -self, self).unsigned()
        }

        fn high_product(self, other: _) {
            let (first, carry) =
                self.high.carrying_mul(other.low, self.low.high_product(other.low));
            let (_, second) = self.low.carrying_mul(other.high, first);
            let (low, high) = self.high.carrying_mul_add(other.high, carry, second);
            U128 { low, high }
        }

        fn quotient(self, other: _) {
            let magnitude = like(divide(self.unsigned_abs(), other.unsigned_abs()), self);
            select(self.is_negative() ^ other.is_negative(), -magnitude, magnitude)
        }

        fn remainder(self, other: _) {
            self - self.quotient(other) * other
        }

        fn clz(self) {
            select(self.high == 0, 64 + clz(self.low), clz(self.high))
        }

        fn popcount(self) {
            popcount(self.low) + popcount(self.high)
        }

        fn swap_bytes(self) {
            self.with(self.high.swap_bytes(), self.low.swap_bytes())
        }

        fn reverse_bits(self) {
            self.with(self.high.reverse_bits(), self.low.reverse_bits())
        }
    }

    /// A 128-bit count of a shift as a `u64`, which is too large if the count is, and has the same low bits.
    fn shift_count(count: _) {
        count.low | ((count.high != 0) as u64) << 63
    }

    /// `scalar as T`, where `T` is the 128-bit type of `to`.
    fn cast_to_wide(scalar: _, to: _) {
        if !is_a(scalar, "Float") {
            let high = if is_signed(scalar) { (scalar as i64 >> 63) as u64 } else { 0_u64 };
            return to.with(scalar as u64, high);
        }
        // Each step is exact, since it only scales by a power of two or drops bits.
        let (magnitude, word) =
            (intrinsic::abs(scalar), like(18_446_744_073_709_551_616.0, scalar));
        let words = magnitude * exact_div(like(1.0, word), word);
        let whole = to.with((magnitude - intrinsic::trunc(words) * word) as u64, words as u64);
        let is_too_large = words >= select(to.is_signed(), word * 0.5, word);
        let lowest = select(is_too_large | !to.is_signed(), to.least(), -whole);
        select(scalar < 0.0, lowest, select(is_too_large, to.greatest(), whole))
    }

    /// The quotient of two `u128`s, of which the second is not zero.
    fn divide(a: _, b: _) {
        if a.high | b.high == 0 {
            return a.with(quotient(a.low, b.low), 0_u64);
        }
        // A divisor of two words gives way to its top 64 bits, whose quotient is at most one too large.
        let (is_long, zeros) = (b.high != 0, clz(b.high));
        let high = if is_long | (a.high < b.low) { 0_u64 } else { quotient(a.high, b.low) };
        let rest = select(is_long, a >> 1, a.with(a.low, a.high - high * b.low));
        let low = divide_by_word(rest, select(is_long, (b << zeros).high, b.low));
        if !is_long {
            return a.with(low, high);
        }
        let estimate = a.with((low >> (63 - zeros)).saturating_sub(1_u64), 0_u64);
        estimate + like(a - estimate * b >= b, a)
    }

    /// The quotient of a `u128` by a `u64` that exceeds its `high` word: long division with two digits of 32 bits.
    fn divide_by_word(dividend: _, divisor: _) {
        let (dividend, divisor) = (dividend << clz(divisor), divisor << clz(divisor));
        let (first, rest) = divide_digit(dividend.high, dividend.low >> 32, divisor);
        first << 32 | divide_digit(rest, dividend.low & 0xFFFF_FFFF, divisor).0
    }

    /// The quotient and the remainder of `rest << 32 | digit` by a `divisor` whose top bit is set. The divisor's
    /// upper half gives an estimate, which is at most two too large.
    fn divide_digit(rest: _, digit: _, divisor: _) {
        let estimate = quotient(rest, divisor >> 32);
        let product = estimate * (divisor & 0xFFFF_FFFF);
        let left = (rest - estimate * (divisor >> 32)) << 32 | digit;
        let excess =
            (product > left) as u64 + ((product > left) & (product - left > divisor)) as u64;
        (estimate - excess, left - product + excess * divisor)
    }
}
