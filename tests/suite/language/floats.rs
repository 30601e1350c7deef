//! The operators and methods of floats that give the host's bits.

use std::num::FpCategory;

use sycl::prelude::*;
use sycl::{Number, bf16, f16};

use super::digest::digests;
use super::oracle::{Random, all_pairs, equal, operations, subject};
use crate::harness::{Outcome, need};

tests! {
    on_each_device:
        f32_arithmetic_gives_the_hosts_bits,
        f64_arithmetic_gives_the_hosts_bits,
        generic_code_gives_the_hosts_bits_up_to_f32,
        generic_code_gives_the_hosts_bits_for_f64;
}

pub const EDGES: [f64; 24] = [
    0.0,
    -0.0,
    1.0,
    -1.0,
    0.5,
    -0.5,
    1.5,
    2.5,
    -2.5,
    0.499_999_97,
    0.1,
    3.0,
    -7.25,
    8_388_607.5,
    1e-40,
    -1e-310,
    1e30,
    f32::MAX as f64,
    f32::MIN_POSITIVE as f64,
    f64::MAX,
    f64::MIN_POSITIVE,
    f64::INFINITY,
    f64::NEG_INFINITY,
    f64::NAN,
];

/// The number whose bits are the low ones of `word`.
pub fn from_word<T: Float>(word: u64) -> T {
    bytemuck::pod_read_unaligned(&word.to_le_bytes()[..size_of::<T>()])
}

pub fn to_word<T: Float>(number: T) -> u64 {
    bytemuck::bytes_of(&number).iter().rfold(0, |word, &byte| word << 8 | u64::from(byte))
}

/// Every pair of edges, pairs of any bits, and pairs within ±8, where products and sums round.
pub fn pairs<T: Float>() -> Vec<(T, T)> {
    let own = [T::MAX, T::MIN, T::MIN_POSITIVE, T::EPSILON, from_word(1)];
    let mut pairs = all_pairs(&[&EDGES.map(T::constant)[..], &own].concat());
    let mut random = Random::seeded(2);
    let mut any = || from_word::<T>(random.bits());
    // A signalling NaN may come out of `min` and `max`, on the host too.
    pairs.extend((0..1000).map(|_| (any(), any())).filter(|&(a, b)| !a.is_nan() && !b.is_nan()));
    let mut moderate = || T::constant(random.bits() as i64 as f64 / (1_u64 << 60) as f64);
    pairs.extend((0..500).map(|_| (moderate(), moderate())));
    pairs
}

macro_rules! gives_the_hosts_bits {
    ($test:ident, $ty:ident) => {
        fn $test(queue: &Queue) -> Outcome {
            need(size_of::<$ty>() == 4 || queue.device().has(Aspect::Fp64), "fp64")?;
            digests!(fn $test, TEXTS(a, b: $ty) { let (a, b) = (*a, *b); } {
                a + b; a - b; a * b; a / b; a % b; -a; a.sqrt(); a.recip();
                // The first must not be fused, and the second must.
                a * b + a; a.mul_add(b, a);
                a / 3.0; a * 0.1; a + 0.0; a - a; a * 1e-40; a + $ty::INFINITY; a * $ty::MAX;
                a.abs(); a.signum(); a.copysign(b); a.div_euclid(b); a.rem_euclid(b);
                a.floor(); a.ceil(); a.round(); a.round_ties_even(); a.trunc(); a.fract();
                // Either zero may come from `min` and `max`.
                a.min(b) + 0.0; a.max(b) + 0.0; a.clamp(b, 2.0);
                a.to_degrees(); a.to_radians(); a * std::$ty::consts::PI;
                [a < b, a <= b, a == b, a != b, a >= b, a > b, !(a > b)];
                a.partial_cmp(&b); a.total_cmp(&b);
                // The sign of a computed NaN is among its exempt bits.
                (!a.is_nan()).then(|| (-a).total_cmp(&b));
                [a.is_nan(), a.is_finite(), a.is_infinite(), a.is_normal(), a.is_subnormal()];
                (a.is_sign_positive(), a.is_sign_negative());
                (a.classify(), a.classify() == FpCategory::Zero);
                a.to_bits(); $ty::from_bits(a.to_bits() ^ b.to_bits() >> 1);
                [a.to_le_bytes(), a.to_be_bytes(), b.to_ne_bytes()];
                $ty::from_le_bytes(a.to_be_bytes()); $ty::from_be_bytes(a.to_le_bytes());
                $ty::from_ne_bytes(a.to_ne_bytes());
                [a, b].iter().sum::<$ty>(); [a, b, a].into_iter().product::<$ty>();
                [a, b].iter().take(0).sum::<$ty>(); [a, b].into_iter().fold(1.0, $ty::max);
                $ty::default(); (a..b).contains(&1.0); (a..=b).is_empty();
            });
            subject!($test).compare(queue, TEXTS, &pairs(), equal)
        }
    };
}
gives_the_hosts_bits!(f32_arithmetic_gives_the_hosts_bits, f32);
gives_the_hosts_bits!(f64_arithmetic_gives_the_hosts_bits, f64);

/// The flags as a binary number, which even a `bf16` holds.
#[device]
fn binary<T: Number, const N: usize>(flags: [bool; N]) -> T {
    flags.iter().fold(T::ZERO, |sum, &flag| sum + sum + if flag { T::ONE } else { T::default() })
}

operations!(fn generic<T: Float>, GENERIC(a, b: T) -> T {
    a + b; a - b; a * b; a / b; a % b; -a; a.sqrt(); a.recip(); a * b + a; a.mul_add(b, a);
    sycl::rsqrt(a);
    { let mut x = a; x += b; x *= b; x -= a; x /= b; x %= a; x };
    a.abs(); a.signum(); a.copysign(b); a.div_euclid(b); a.rem_euclid(b);
    a.floor(); a.ceil(); a.round(); a.round_ties_even(); a.trunc(); a.fract();
    a.min(b) + T::ZERO; a.max(b) + T::ZERO; a.clamp(b, T::constant(2.0));
    a.to_degrees(); a.to_radians(); a * T::constant(0.1); T::from_f32(a.to_f32() * 0.3);
    a * T::PI + T::EPSILON; a * T::MAX; a * T::MIN; a * T::MIN_POSITIVE;
    a + T::INFINITY; a + T::NEG_INFINITY; a + T::NAN;
    binary([a < b, a <= b, a == b, a != b, a >= b, a > b, a.partial_cmp(&b).is_none()]);
    binary([a.is_nan(), a.is_finite(), a.is_infinite(), a.is_normal()]);
    binary([a.is_sign_positive(), a.is_sign_negative()]);
    [a, b, a].iter().sum(); [a, b, a].into_iter().product(); [a].into_iter().sum();
});

fn compare_generic<T: Float>(queue: &Queue) -> Outcome {
    let subject = subject!(generic::<T>);
    subject.compare(queue, GENERIC, &pairs(), |_, host, device| {
        to_word(host) == to_word(device) || host.is_nan() && device.is_nan()
    })
}

fn generic_code_gives_the_hosts_bits_up_to_f32(queue: &Queue) -> Outcome {
    compare_generic::<f16>(queue)?;
    compare_generic::<bf16>(queue)?;
    compare_generic::<f32>(queue)
}

fn generic_code_gives_the_hosts_bits_for_f64(queue: &Queue) -> Outcome {
    need(queue.device().has(Aspect::Fp64), "fp64")?;
    compare_generic::<f64>(queue)
}
