//! Operators and methods on every integer type.

use sycl::prelude::*;

use super::oracle::{all_pairs, equal, operations, subject};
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

macro_rules! agrees {
    ($test:ident, $ty:ident, |$a:ident, $b:ident| $($extra:expr;)*) => {
        fn $test(queue: &Queue) -> Outcome {
            operations!(fn $test, TEXTS($a, $b: $ty) -> $ty {
                $a + $b; $a - $b; $a * $b; $a / $b; $a % $b; $a / 7; $a % 10;
                $a & $b; $a | $b; $a ^ $b; !$a;
                $a << $b; $a >> $b; $a << 3; $a >> ($b as i8); $a << ($b as u64);
                ($a < $b) as _; ($a <= $b) as _; ($a == $b) as _;
                ($a != $b) as _; ($a >= $b) as _; ($a > $b) as _;
                $a.min($b); $a.max($b); $a.clamp($b, 100);
                $a.wrapping_add($b); $a.wrapping_sub($b); $a.wrapping_mul($b);
                // C would widen the sum before it divides.
                $a.wrapping_add($b) / 3;
                { let mut x = $a; x ^= $b; x >>= 1; x |= 5; x %= 99; x &= $b; x };
                $a ^ $ty::MIN; $a ^ $ty::MAX;
                $($extra;)*
            });
            let mut values: Vec<_> = edges().map(|x| x as $ty).collect();
            values.sort();
            values.dedup();
            subject!($test).compare(queue, TEXTS, &all_pairs(&values), equal)
        }
    };
}

macro_rules! signed {
    ($($test:ident $ty:ident,)*) => {
        $(agrees!($test, $ty, |a, b| -a; a.abs(); a / -1; a % -1; a.wrapping_add(-128););)*
    };
}
signed!(i8_agrees i8, i16_agrees i16, i32_agrees i32, i64_agrees i64, isize_agrees isize,);

macro_rules! unsigned {
    ($($test:ident $ty:ident,)*) => {
        $(agrees!($test, $ty, |a, b|);)*
    };
}
unsigned!(u8_agrees u8, u16_agrees u16, u32_agrees u32, u64_agrees u64, usize_agrees usize,);
