//! Operators and methods on every integer type.

use sycl::Integer;
use sycl::prelude::*;

use super::digest::digests;
use super::oracle::{all_pairs, equal, subject};
use crate::harness::Outcome;

tests! {
    on_each_device:
        i8_agrees, i16_agrees, i32_agrees, i64_agrees, isize_agrees,
        u8_agrees, u16_agrees, u32_agrees, u64_agrees, usize_agrees;
}

/// Values on both sides of the boundaries of every width, which `as` wraps into any integer type.
pub fn edges() -> impl Iterator<Item = i128> {
    let around =
        [4, 7, 8, 15, 16, 31, 32, 63].into_iter().flat_map(|bit| [(1 << bit) - 1, 1 << bit]);
    around.chain([0, 1, 2, 3, 7, 8, 31, 32, 63, 64, 0x0123_4567_89AB_CDEF]).flat_map(|x| [x, -x])
}

#[device]
fn generic<T: Integer>(a: T, b: T) -> (T, T, bool) {
    let mut mixed = (a & b | !a) ^ T::ONE;
    mixed %= b.max(T::ONE);
    (mixed, a.min(b).clamp(T::default(), T::ONE + T::ONE), a.cmp(&b).is_lt())
}

#[device]
fn sum_of<T: Integer>(a: T, b: T) -> T {
    [a, T::ZERO, b].iter().sum()
}

/// `$n` is `$b` as a shift or an exponent.
macro_rules! agrees {
    ($test:ident, $ty:ident, |$a:ident, $b:ident, $n:ident| $($extra:expr;)*) => {
        fn $test(queue: &Queue) -> Outcome {
            digests!(fn $test, TEXTS($a, $b: $ty) { let ($a, $b, $n) = (*$a, *$b, *$b as u32); } {
                $a + $b; $a - $b; $a * $b; $a / $b; $a % $b; ($a / 7, $a % 10);
                [$a & $b, $a | $b, $a ^ $b, !$a, $a << 3, $a ^ $ty::MIN, $a ^ $ty::MAX];
                $a << $b; $a >> $b; $a >> ($b as i8); $a << ($b as u64);
                [$a < $b, $a <= $b, $a == $b, $a != $b, $a >= $b, $a > $b];
                ($a.min($b), $a.max($b)); $a.clamp($b, 100); $a.cmp(&$b);
                // C would widen the sum before it divides.
                $a.wrapping_add($b) / 3;
                { let mut x = $a; x ^= $b; x >>= 1; x |= 5; x %= 99; x &= $b; x };
                $a.pow($n); $a.rem_euclid($b); $a.abs_diff($b); $a.checked_mul($b);
                $a.leading_zeros(); $a.rotate_left($n); $a.to_be_bytes(); $ty::BITS;
                generic($a, $b); sum_of($a, $b);
                $($extra;)*
            });
            let mut values: Vec<_> = edges().map(|x| x as $ty).collect();
            values.sort();
            values.dedup();
            subject!($test).compare(queue, TEXTS, &all_pairs(&values), equal)
        }
    };
}

macro_rules! with_methods {
    ($test:ident, $ty:ident, |$a:ident, $b:ident, $n:ident| $($extra:expr;)*) => {
        agrees!($test, $ty, |$a, $b, $n|
            [$a.wrapping_add($b), $a.wrapping_sub($b), $a.wrapping_mul($b), $a.wrapping_neg()];
            $a.wrapping_div($b); $a.wrapping_rem($b); $a.wrapping_pow($n);
            ($a.wrapping_shl($n), $a.wrapping_shr($n));
            [$a.overflowing_add($b), $a.overflowing_sub($b), $a.overflowing_neg()];
            $a.overflowing_mul($b); $a.overflowing_pow($n);
            [$a.checked_add($b), $a.checked_sub($b), $a.checked_neg()];
            ($a.checked_div($b), $a.checked_rem($b));
            ($a.checked_div_euclid($b), $a.checked_rem_euclid($b));
            ($a.checked_shl($n), $a.checked_shr($n)); $a.checked_pow($n); $a.checked_ilog2();
            ($a.saturating_add($b), $a.saturating_sub($b));
            $a.saturating_mul($b); $a.saturating_div($b); $a.saturating_pow($n);
            $a.div_euclid($b); $a.ilog2(); $a.ilog10(); $a.isqrt();
            [$a.count_ones(), $a.count_zeros(), $a.leading_ones()];
            ($a.trailing_zeros(), $a.trailing_ones());
            $a.rotate_right($n); $a.reverse_bits(); [$a.swap_bytes(), $a.to_be(), $a.to_le()];
            ($a.to_le_bytes(), $ty::from_ne_bytes($b.to_ne_bytes()));
            ($ty::from_le_bytes($a.to_be_bytes()), $ty::from_be_bytes($b.to_le_bytes()));
            $($extra;)*
        );
    };
}

macro_rules! signed {
    ($($test:ident $ty:ident,)*) => {$(
        with_methods!($test, $ty, |a, b, n|
            -a; a.abs(); a / -1; a % -1; a.wrapping_add(-128);
            [a.wrapping_abs(), a.saturating_abs(), a.saturating_neg(), a.signum()];
            a.checked_abs(); (a.unsigned_abs(), a.cast_unsigned());
            (a.is_positive(), a.is_negative());
            {
                let b = b.cast_unsigned();
                (a.overflowing_add_unsigned(b), a.overflowing_sub_unsigned(b))
            };
            (a.wrapping_add_unsigned(b as _), a.wrapping_sub_unsigned(b as _));
            (a.checked_add_unsigned(b as _), a.checked_sub_unsigned(b as _));
            (a.saturating_add_unsigned(b as _), a.saturating_sub_unsigned(b as _));
        );
    )*};
}
signed!(i8_agrees i8, i16_agrees i16, i32_agrees i32, i64_agrees i64,);

macro_rules! unsigned {
    ($($test:ident $ty:ident,)*) => {$(
        with_methods!($test, $ty, |a, b, n|
            a.cast_signed(); a.overflowing_add_signed(b.cast_signed());
            (a.wrapping_add_signed(b as _), a.saturating_add_signed(b as _));
            a.checked_add_signed(b as _);
            a.div_ceil(b); a.next_multiple_of(b); a.is_multiple_of(b);
            a.is_power_of_two(); a.next_power_of_two(); a.checked_next_power_of_two();
        );
    )*};
}
unsigned!(u8_agrees u8, u16_agrees u16, u32_agrees u32, u64_agrees u64,);

// These two are 64-bit integers to the compiler, so they take only a sample of the methods.
agrees!(isize_agrees, isize, |a, b, n| -a; a.abs(); a.unsigned_abs(); a / -1;);
agrees!(usize_agrees, usize, |a, b, n| a.div_ceil(b); a.checked_add_signed(b as isize););
