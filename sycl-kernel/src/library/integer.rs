//! The methods of integers.

use super::{Parts, Signed, Unsigned, Whole};

#[sycl_macros::library]
mod integer {
    #[kind(Integer, IntegerReceiver)]
    impl<T: Whole> T {
        pub fn wrapping_add(self, other: T) -> T {
            self + other
        }

        pub fn wrapping_sub(self, other: T) -> T {
            self - other
        }

        pub fn wrapping_mul(self, other: T) -> T {
            self * other
        }

        pub fn wrapping_neg(self) -> T {
            -self
        }

        pub fn wrapping_div(self, other: T) -> T {
            assert!(other != 0, "attempt to divide by zero");
            quotient(self, self.safe_divisor(other))
        }

        pub fn wrapping_rem(self, other: T) -> T {
            assert!(other != 0, "attempt to calculate the remainder with a divisor of zero");
            remainder(self, self.safe_divisor(other))
        }

        pub fn wrapping_div_euclid(self, other: T) -> T {
            self.div_euclid(select(other == 0, other, self.safe_divisor(other)))
        }

        pub fn wrapping_rem_euclid(self, other: T) -> T {
            self.rem_euclid(select(other == 0, other, self.safe_divisor(other)))
        }

        pub fn unbounded_shl(self, amount: u32) -> T {
            select(amount < bits_of(self), self << amount, 0)
        }

        pub fn unbounded_shr(self, amount: u32) -> T {
            select(amount < bits_of(self), self >> amount, -like(self < 0, self))
        }

        pub fn wrapping_shl(self, amount: u32) -> T {
            self << amount
        }

        pub fn wrapping_shr(self, amount: u32) -> T {
            self >> amount
        }

        pub fn wrapping_pow(self, exponent: u32) -> T {
            self.overflowing_pow(exponent).0
        }

        pub fn overflowing_add(self, other: T) -> (T, bool) {
            (self + other, overflows_add(self, other))
        }

        pub fn overflowing_sub(self, other: T) -> (T, bool) {
            (self - other, overflows_sub(self, other))
        }

        pub fn overflowing_mul(self, other: T) -> (T, bool) {
            (self * other, overflows_mul(self, other))
        }

        pub fn overflowing_div(self, other: T) -> (T, bool) {
            (self.wrapping_div(other), self.divides_badly(other))
        }

        pub fn overflowing_rem(self, other: T) -> (T, bool) {
            (self.wrapping_rem(other), self.divides_badly(other))
        }

        pub fn overflowing_div_euclid(self, other: T) -> (T, bool) {
            (self.wrapping_div_euclid(other), self.divides_badly(other))
        }

        pub fn overflowing_rem_euclid(self, other: T) -> (T, bool) {
            (self.wrapping_rem_euclid(other), self.divides_badly(other))
        }

        pub fn overflowing_shl(self, amount: u32) -> (T, bool) {
            (self << amount, amount >= bits_of(self))
        }

        pub fn overflowing_shr(self, amount: u32) -> (T, bool) {
            (self >> amount, amount >= bits_of(self))
        }

        pub fn overflowing_neg(self) -> (T, bool) {
            like(0, self).overflowing_sub(self)
        }

        pub fn overflowing_pow(self, mut exponent: u32) -> (T, bool) {
            let (mut product, mut square, mut overflowed) = (like(1, self), self, false);
            loop {
                if exponent & 1 == 1 {
                    overflowed |= overflows_mul(product, square);
                    product *= square;
                }
                exponent >>= 1;
                if exponent == 0 {
                    return (product, overflowed);
                }
                overflowed |= overflows_mul(square, square);
                square *= square;
            }
        }

        pub fn checked_add(self, other: T) -> Option<T> {
            checked(self.overflowing_add(other))
        }

        pub fn checked_sub(self, other: T) -> Option<T> {
            checked(self.overflowing_sub(other))
        }

        pub fn checked_mul(self, other: T) -> Option<T> {
            checked(self.overflowing_mul(other))
        }

        pub fn checked_neg(self) -> Option<T> {
            checked(self.overflowing_neg())
        }

        pub fn checked_pow(self, exponent: u32) -> Option<T> {
            checked(self.overflowing_pow(exponent))
        }

        pub fn checked_div(self, other: T) -> Option<T> {
            if self.divides_badly(other) { None } else { Some(quotient(self, other)) }
        }

        pub fn checked_rem(self, other: T) -> Option<T> {
            if self.divides_badly(other) { None } else { Some(remainder(self, other)) }
        }

        pub fn checked_div_euclid(self, other: T) -> Option<T> {
            if self.divides_badly(other) { None } else { Some(self.div_euclid(other)) }
        }

        pub fn checked_rem_euclid(self, other: T) -> Option<T> {
            if self.divides_badly(other) { None } else { Some(self.rem_euclid(other)) }
        }

        pub fn checked_shl(self, amount: u32) -> Option<T> {
            checked(self.overflowing_shl(amount))
        }

        pub fn checked_shr(self, amount: u32) -> Option<T> {
            checked(self.overflowing_shr(amount))
        }

        pub fn checked_ilog2(self) -> Option<u32> {
            checked((bits_of(self) - 1 - self.leading_zeros(), self <= 0))
        }

        pub fn checked_ilog10(self) -> Option<u32> {
            self.checked_ilog(like(10, self))
        }

        pub fn checked_ilog(self, base: T) -> Option<u32> {
            if (self <= 0) | (base < 2) {
                return None;
            }
            let (limit, mut power, mut exponent) = (quotient(self, base), like(1, self), 0_u32);
            while power <= limit {
                (power, exponent) = (power * base, exponent + 1);
            }
            Some(exponent)
        }

        pub fn saturating_add(self, other: T) -> T {
            saturate(self.overflowing_add(other), other < 0)
        }

        pub fn saturating_sub(self, other: T) -> T {
            saturate(self.overflowing_sub(other), other > 0)
        }

        pub fn saturating_mul(self, other: T) -> T {
            saturate(self.overflowing_mul(other), (self < 0) != (other < 0))
        }

        pub fn saturating_pow(self, exponent: u32) -> T {
            saturate(self.overflowing_pow(exponent), (self < 0) & (exponent & 1 == 1))
        }

        pub fn saturating_div(self, other: T) -> T {
            saturate(self.overflowing_div(other), false)
        }

        pub fn pow(self, exponent: u32) -> T {
            let (power, overflowed) = self.overflowing_pow(exponent);
            assert!(!(overflow_checks() & overflowed), "attempt to multiply with overflow");
            power
        }

        pub fn div_euclid(self, other: T) -> T {
            let truncated = self / other;
            select(
                remainder(self, other) < 0,
                select(other > 0, truncated - 1, truncated + 1),
                truncated,
            )
        }

        pub fn rem_euclid(self, other: T) -> T {
            let rest = self % other;
            select(rest < 0, select(other > 0, rest + other, rest - other), rest)
        }

        pub fn abs_diff(self, other: T) -> T::Unsigned {
            unsigned(select(self < other, other - self, self - other))
        }

        pub fn ilog2(self) -> u32 {
            self.checked_ilog2().expect("argument of integer logarithm must be positive")
        }

        pub fn ilog10(self) -> u32 {
            self.ilog(like(10, self))
        }

        pub fn ilog(self, base: T) -> u32 {
            assert!(base >= 2, "base of integer logarithm must be at least 2");
            self.checked_ilog(base).expect("argument of integer logarithm must be positive")
        }

        pub fn isqrt(self) -> T {
            assert!(self >= 0, "argument of integer square root cannot be negative");
            let square = unsigned(self);
            let (mut root, mut bit) = (like(0, square), like(1, square) << (bits_of(self) / 2 - 1));
            while bit != 0 {
                root |= select((root | bit) * (root | bit) <= square, bit, 0);
                bit >>= 1;
            }
            like(root, self)
        }

        /// The mean of two integers is their common bits and half of the others. That rounds down, and a
        /// negative mean must round up.
        pub fn midpoint(self, other: T) -> T {
            let floor = (self & other) + ((self ^ other) >> 1);
            floor + (like(floor < 0, self) & (self ^ other))
        }

        pub fn count_ones(self) -> u32 {
            popcount(self)
        }

        pub fn count_zeros(self) -> u32 {
            popcount(!self)
        }

        pub fn leading_zeros(self) -> u32 {
            clz(self) - 32_u32.saturating_sub(bits_of(self))
        }

        pub fn leading_ones(self) -> u32 {
            (!self).leading_zeros()
        }

        pub fn trailing_zeros(self) -> u32 {
            popcount(!self & (self - 1))
        }

        pub fn trailing_ones(self) -> u32 {
            (!self).trailing_zeros()
        }

        pub fn rotate_left(self, amount: u32) -> T {
            like(unsigned(self) << amount | unsigned(self) >> -amount, self)
        }

        pub fn rotate_right(self, amount: u32) -> T {
            self.rotate_left(-amount)
        }

        pub fn swap_bytes(self) -> T {
            let word = swap_fields(
                swap_fields(to_word(self), 8, 0x00FF_00FF_00FF_00FF),
                16,
                0xFFFF_0000_FFFF,
            );
            like(word.rotate_left(32_u32) >> (64 - bits_of(self)), self)
        }

        pub fn reverse_bits(self) -> T {
            let word = swap_fields(to_word(self.swap_bytes()), 4, 0x0F0F_0F0F_0F0F_0F0F);
            like(
                swap_fields(swap_fields(word, 2, 0x3333_3333_3333_3333), 1, 0x5555_5555_5555_5555),
                self,
            )
        }

        pub fn to_le(self) -> T {
            self
        }

        pub fn to_be(self) -> T {
            self.swap_bytes()
        }

        /// Whether `self / other` would panic, by a divisor of zero or by overflow.
        fn divides_badly(self, other: _) {
            (other == 0) | (is_signed(self) & (self == least(self)) & (other == -1))
        }

        /// A divisor that a device can use in place of `other`. For `MIN / -1` that is 1, which gives the
        /// wrapped quotient and remainder.
        fn safe_divisor(self, other: _) {
            select(self.divides_badly(other), like(1, other), other)
        }
    }

    #[kind(Integer, IntegerReceiver)]
    impl<T: Signed> T {
        pub fn abs(self) -> T {
            select(self < 0, user_neg(self), self)
        }

        pub fn wrapping_abs(self) -> T {
            select(self < 0, -self, self)
        }

        pub fn overflowing_abs(self) -> (T, bool) {
            (self.wrapping_abs(), self == least(self))
        }

        pub fn checked_isqrt(self) -> Option<T> {
            (self >= 0).then(|| self.isqrt())
        }

        pub fn checked_abs(self) -> Option<T> {
            checked(self.overflowing_abs())
        }

        pub fn saturating_abs(self) -> T {
            saturate(self.overflowing_abs(), false)
        }

        pub fn saturating_neg(self) -> T {
            saturate(self.overflowing_neg(), false)
        }

        pub fn unsigned_abs(self) -> T::Unsigned {
            unsigned(self.wrapping_abs())
        }

        pub fn cast_unsigned(self) -> T::Unsigned {
            unsigned(self)
        }

        pub fn signum(self) -> T {
            like(self > 0, self) - like(self < 0, self)
        }

        pub fn is_positive(self) -> bool {
            self > 0
        }

        pub fn is_negative(self) -> bool {
            self < 0
        }

        pub fn overflowing_add_unsigned(self, other: T::Unsigned) -> (T, bool) {
            (self + signed(other), overflows_add(self, signed(other)) ^ (signed(other) < 0))
        }

        pub fn overflowing_sub_unsigned(self, other: T::Unsigned) -> (T, bool) {
            (self - signed(other), overflows_sub(self, signed(other)) ^ (signed(other) < 0))
        }

        pub fn wrapping_add_unsigned(self, other: T::Unsigned) -> T {
            self + signed(other)
        }

        pub fn wrapping_sub_unsigned(self, other: T::Unsigned) -> T {
            self - signed(other)
        }

        pub fn checked_add_unsigned(self, other: T::Unsigned) -> Option<T> {
            checked(self.overflowing_add_unsigned(other))
        }

        pub fn checked_sub_unsigned(self, other: T::Unsigned) -> Option<T> {
            checked(self.overflowing_sub_unsigned(other))
        }

        pub fn saturating_add_unsigned(self, other: T::Unsigned) -> T {
            saturate(self.overflowing_add_unsigned(other), false)
        }

        pub fn saturating_sub_unsigned(self, other: T::Unsigned) -> T {
            saturate(self.overflowing_sub_unsigned(other), true)
        }
    }

    #[kind(Integer, IntegerReceiver)]
    impl<T: Unsigned> T {
        pub fn cast_signed(self) -> T::Signed {
            signed(self)
        }

        pub fn overflowing_add_signed(self, other: T::Signed) -> (T, bool) {
            (self + unsigned(other), overflows_add(self, unsigned(other)) ^ (other < 0))
        }

        pub fn wrapping_add_signed(self, other: T::Signed) -> T {
            self + unsigned(other)
        }

        pub fn checked_add_signed(self, other: T::Signed) -> Option<T> {
            checked(self.overflowing_add_signed(other))
        }

        pub fn saturating_add_signed(self, other: T::Signed) -> T {
            saturate(self.overflowing_add_signed(other), other < 0)
        }

        pub fn overflowing_sub_signed(self, other: T::Signed) -> (T, bool) {
            (self - unsigned(other), overflows_sub(self, unsigned(other)) ^ (other < 0))
        }

        pub fn wrapping_sub_signed(self, other: T::Signed) -> T {
            self - unsigned(other)
        }

        pub fn checked_sub_signed(self, other: T::Signed) -> Option<T> {
            checked(self.overflowing_sub_signed(other))
        }

        pub fn saturating_sub_signed(self, other: T::Signed) -> T {
            saturate(self.overflowing_sub_signed(other), other > 0)
        }

        pub fn checked_signed_diff(self, other: T) -> Option<T::Signed> {
            let difference = signed(self - other);
            checked((difference, (self < other) != (difference < 0)))
        }

        pub fn carrying_add(self, other: T, carry: bool) -> (T, bool) {
            let (sum, is_carried) = (self + other).overflowing_add(like(carry, self));
            (sum, is_carried | overflows_add(self, other))
        }

        pub fn borrowing_sub(self, other: T, borrow: bool) -> (T, bool) {
            let (difference, is_borrowed) = (self - other).overflowing_sub(like(borrow, self));
            (difference, is_borrowed | (self < other))
        }

        pub fn carrying_mul(self, other: T, carry: T) -> (T, T) {
            let (low, is_carried) = (self * other).overflowing_add(carry);
            (low, self.high_product(other) + like(is_carried, self))
        }

        pub fn carrying_mul_add(self, other: T, carry: T, term: T) -> (T, T) {
            let (low, high) = self.carrying_mul(other, carry);
            (low + term, high + like(overflows_add(low, term), self))
        }

        /// The upper half of the whole product.
        fn high_product(self, other: _) {
            if bits_of(self) == 64 {
                intrinsic::mul_high_u64(self, other)
            } else {
                like((self as u64 * other as u64) >> bits_of(self), self)
            }
        }

        pub fn div_ceil(self, other: T) -> T {
            self / other + like(remainder(self, other) != 0, self)
        }

        pub fn next_multiple_of(self, other: T) -> T {
            let rest = self % other;
            user_add(self, select(rest == 0, rest, other - rest))
        }

        pub fn checked_next_multiple_of(self, other: T) -> Option<T> {
            let rest = self.checked_rem(other)?;
            self.checked_add(select(rest == 0, rest, other - rest))
        }

        pub fn is_multiple_of(self, other: T) -> bool {
            if other == 0 { self == 0 } else { remainder(self, other) == 0 }
        }

        pub fn is_power_of_two(self) -> bool {
            popcount(self) == 1
        }

        pub fn next_power_of_two(self) -> T {
            user_add(self.below_next_power_of_two(), 1)
        }

        pub fn checked_next_power_of_two(self) -> Option<T> {
            self.below_next_power_of_two().checked_add(like(1, self))
        }

        fn below_next_power_of_two(self) {
            select(self <= 1, like(0, self), greatest(self) >> (self - 1).leading_zeros())
        }
    }

    /// Every number's receiver is a `FloatReceiver` first, so these serve integers too.
    #[kind(Number, FloatReceiver)]
    impl<T: Parts> T {
        pub fn to_le_bytes(self) -> T::Bytes {
            let word = word_of(self);
            result_array(|index| (word >> (8 * index)) as u8)
        }

        pub fn to_be_bytes(self) -> T::Bytes {
            let (word, last) = (word_of(self), bits_of(self) as u64 - 8);
            result_array(|index| (word >> (last - 8 * index)) as u8)
        }

        pub fn to_ne_bytes(self) -> T::Bytes {
            self.to_le_bytes()
        }
    }

    #[kind(Free)]
    impl<T: Whole> T {
        pub fn from_le(number: T) -> T {
            number
        }

        pub fn from_be(number: T) -> T {
            number.swap_bytes()
        }
    }

    #[kind(Free)]
    impl<T: Parts> T {
        pub fn from_le_bytes(bytes: T::Bytes) -> T {
            from_bytes(bytes.iter().rev(), result_zero())
        }

        pub fn from_be_bytes(bytes: T::Bytes) -> T {
            from_bytes(bytes.iter(), result_zero())
        }

        pub fn from_ne_bytes(bytes: T::Bytes) -> T {
            from_le_bytes(bytes)
        }

        /// The bits of a number, in a `u64` unless it has more.
        fn word_of(number: _) {
            if is_a(number, "Wide") { number } else { to_word(number) }
        }

        /// The number of the type of `zero` that has these `bytes`, the most significant first.
        fn from_bytes(bytes: _, zero: _) {
            let word = bytes.fold(word_of(zero), |word, byte| word << 8 | like(byte, word));
            if is_a(zero, "Wide") { word } else { from_word(word, zero) }
        }

        /// Turns the result of an `overflowing_` method into that of the `checked_` one.
        fn checked((value, overflowed): _) {
            if overflowed { None } else { Some(value) }
        }

        /// Turns the result of an `overflowing_` method into that of the `saturating_` one. An overflow gives
        /// the least value if it went `downwards`, and otherwise the greatest.
        fn saturate((value, overflowed): _, downwards: _) {
            select(overflowed, select(downwards, least(value), greatest(value)), value)
        }

        /// Exchanges the bits under `mask` with those `width` above them.
        fn swap_fields(word: _, width: _, mask: _) {
            (word & mask) << width | (word >> width) & mask
        }
    }

    impl bool {
        pub fn then<U, F: FnOnce() -> U>(self, make: F) -> Option<U> {
            if self { Some(make()) } else { None }
        }

        pub fn then_some<U>(self, value: U) -> Option<U> {
            if self { Some(value) } else { None }
        }
    }
}
