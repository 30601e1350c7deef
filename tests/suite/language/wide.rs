//! 128-bit integers, and the methods that carry, or that are defined for every operand.

use std::ops::Mul;

use sycl::prelude::*;

use super::digest::digests;
use super::oracle::{Random, all_pairs, equal, subject};
use crate::harness::Outcome;

tests! {
    on_each_device: u128_agrees, i128_agrees, carries_and_means_agree;
    on_each_device(|device| device.has(Aspect::Fp64)): wide_casts_agree;
}

type Words = [u64; 2];

fn words(x: u128) -> Words {
    [x as u64, (x >> 64) as u64]
}

/// The edges of each word, and random numbers of every length, which take each path of a division.
fn pairs() -> Vec<(Words, Words)> {
    let powers = [1, 7, 32, 63, 64, 96, 127].map(|bit| 1_u128 << bit);
    let edges = powers.iter().flat_map(|&x| [x - 2, x - 1, x, x.wrapping_neg(), !x]);
    let mut pairs = all_pairs(&Vec::from_iter(edges.map(words)));
    let mut random = Random::seeded(128);
    let mut number = || {
        // Digits of all ones or all zeros are those for which a quotient's estimate is wrong.
        let digit =
            |_| [0, u32::MAX, 1 << 31, random.bits() as u32, random.bits() as u32][random.below(5)];
        let digits: [u32; 4] = std::array::from_fn(digit);
        words(bytemuck::cast::<_, u128>(digits) >> random.below(128).saturating_sub(20))
    };
    pairs.extend((0..2000).map(|_| (number(), number())));
    pairs
}

#[device]
fn joined(words: &Words) -> u128 {
    u128::from(words[1]) << 64 | words[0] as u128
}

macro_rules! agrees {
    ($test:ident, $ty:ident, |$a:ident, $b:ident| $($extra:expr;)*) => {
        fn $test(queue: &Queue) -> Outcome {
            digests!(fn $test, TEXTS($a, $b: Words) {
                let (n, $a, $b) = ($b[0] as u32 % 140, joined($a) as $ty, joined($b) as $ty);
            } {
                $a + $b; $a - $b; $a * $b; $a / $b; $a % $b; $a << n; $a >> n; $a >> $b;
                [$a < $b, $a == $b, $a >= $b]; ($a.cmp(&$b), $a.max($b), $a.clamp(3, $ty::MAX - 9));
                [$a & $b, $a | $b, !$a ^ 0x1234_5678_9ABC_DEF0_0FED_CBA9_8765_4321, $a.midpoint($b)];
                [$a.overflowing_add($b), $a.overflowing_sub($b), $a.overflowing_mul($b), $a.overflowing_neg()];
                ($a.saturating_mul($b), $a.abs_diff($b), $a.checked_pow(n % 6));
                [$a.leading_zeros(), $a.trailing_zeros(), $a.count_ones()];
                [$a.rotate_left(n), $a.reverse_bits(), $a.unbounded_shr(n), $ty::from_be_bytes($b.to_le_bytes())];
                (u64::try_from($a).ok(), i8::try_from($a).ok(), $ty::try_from($b as i64).ok());
                match $a { 0 => 1, 1..=0xFFFF_FFFF_FFFF_FFFF_FF => 2, $ty::MAX => 3, _ => 4_u8 };
                $($extra;)*
            });
            subject!($test).compare(queue, TEXTS, &pairs(), equal)
        }
    };
}

agrees!(u128_agrees, u128, |a, b|
    a.carrying_mul_add(b, !a, u128::MAX); a.isqrt(); a.checked_ilog(b); 1_u32 << b; Mul::mul(a, b);
    [a, b].iter().sum::<u128>(); { let mut sum = 0; for x in a..b.min(a | 3) { sum ^= x; } sum };
);
agrees!(i128_agrees, i128, |a, b| -a; a.abs(); a.wrapping_rem_euclid(b); (a.signum(), a < -5););

#[device]
#[derive(Clone, Copy)]
enum Sign {
    Minus = -1,
    Plus = 1,
}

digests!(fn casts, CASTS(a, b: Words) {
    let (wide, scale) = (joined(a), b[0] as u32 % 4);
    let double = (wide as i128 as f64) * [1.0, 0.3, 2.0, f64::INFINITY][scale as usize];
} {
    (wide as f32, wide as i128 as f32); (wide as f64, wide as i128 as f64);
    (double as u128, double as i128); (double as f32 as u128, double as f32 as i128);
    (f64::from_bits(a[0]) as i128, f32::from_bits(a[0] as u32) as u128);
    (a[0] as i8 as u128, a[0] as u16 as i128, (scale == 0) as u128); (wide as i8, wide as u32);
    (if scale == 0 { Sign::Minus } else { Sign::Plus }) as u128;
    { let (x, y) = (f64::from_bits(a[0]), f64::from_bits(b[1])); (x.next_up(), x.next_down(), x.midpoint(y)) };
    { let (x, y) = (f32::from_bits(a[0] as u32), f32::from_bits(b[0] as u32)); (x.next_up(), x.midpoint(y), x.midpoint(f32::MAX)) };
    (double.next_up(), double.next_down(), double.midpoint(f64::MAX));
});

fn wide_casts_agree(queue: &Queue) -> Outcome {
    // Beside a tie between two floats, the lowest bit decides how a number is rounded.
    let ties = [24, 53]
        .into_iter()
        .flat_map(|digits| [70, 126].map(|top| (1_u128 << top, 1 << (top - digits))));
    let near =
        ties.flat_map(|(power, half)| [half - 1, half, half + 1, 3 * half].map(|it| power + it));
    let pairs = near.map(|x| (words(x), [0; 2])).chain(pairs());
    subject!(casts).compare(queue, CASTS, &Vec::from_iter(pairs), equal)
}

digests!(fn carries, CARRIES(a, b: u64) {
    let (a, b, n, carry) = (*a, *b, *b as u32, (*a ^ *b) & 2 == 0);
    let (x, y, p, q) = (a as u8, b as u8, a as i8, b as i8);
} {
    [a.carrying_add(b, carry), a.borrowing_sub(b, carry)]; [x.carrying_add(y, carry), x.borrowing_sub(y, carry)];
    (a.carrying_mul(b, !b), x.carrying_mul_add(y, 255, 255), (a as u32).carrying_mul(n, n));
    (a.midpoint(b), p.midpoint(q), (a as i64).midpoint(b as i64));
    (x.overflowing_sub_signed(q), x.checked_sub_signed(q), [x.wrapping_sub_signed(q), x.saturating_sub_signed(q)]);
    (x.checked_signed_diff(y), x.checked_next_multiple_of(y));
    (p.overflowing_div(q), p.overflowing_div_euclid(q)); (p.overflowing_rem(q), p.overflowing_rem_euclid(q));
    [p.overflowing_shl(n), p.overflowing_shr(n), p.overflowing_abs()];
    (p.unbounded_shl(n), p.unbounded_shr(n), x.unbounded_shr(n));
    a.ilog(b); (p.checked_ilog(q), a.checked_ilog10(), p.checked_isqrt()); (u64::from_be(a), i8::from_le(p));
    f32::from_be(n).to_bits();
});

/// Only integers have a standard `from_be`, so a float's must be free for a user's trait.
#[device]
trait FromWire {
    fn from_be(word: u32) -> Self;
}

#[device]
impl FromWire for f32 {
    fn from_be(word: u32) -> Self {
        u32::from_be_bytes(word.to_le_bytes()) as Self
    }
}

fn carries_and_means_agree(queue: &Queue) -> Outcome {
    let values = Vec::from_iter(super::integers::edges().map(|x| x as u64));
    subject!(carries).compare(queue, CARRIES, &all_pairs(&values), equal)
}
