//! Operators and methods on floats.

use sycl::prelude::*;

use super::oracle::{Random, all_pairs, operations, subject};
use crate::harness::{Outcome, need};

tests! {
    on_each_device:
        f32_arithmetic_gives_the_hosts_bits,
        f64_arithmetic_gives_the_hosts_bits,
        f32_functions_are_within_the_documented_error,
        f64_functions_are_within_the_documented_error;
}

/// The bound that docs/kernels.md states.
const MAX_ULPS: u64 = 16;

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

macro_rules! float_tests {
    ($ty:ident, $bits:ty, $exact:ident, $close:ident) => {
        fn $exact(queue: &Queue) -> Outcome {
            need(size_of::<$ty>() == 4 || queue.device().has(Aspect::Fp64), "fp64")?;
            operations!(fn $exact, TEXTS(a, b: $ty) -> $ty {
                a + b; a - b; a * b; a / b; a % b; -a; a.sqrt(); a.recip();
                // The first must not be fused, and the second must.
                a * b + a; a.mul_add(b, a);
                a / 3.0; a * 0.1; a + 0.0; a - a; a * 1e-40; a + $ty::INFINITY; a * $ty::MAX;
                a.abs(); a.signum(); if b.is_nan() { a } else { a.copysign(b) };
                a.floor(); a.ceil(); a.round(); a.round_ties_even(); a.trunc(); a.fract();
                // Either zero may come from `min` and `max`.
                a.min(b) + 0.0; a.max(b) + 0.0; a.clamp(b, 2.0);
                a.to_degrees(); a.to_radians();
                if a.is_nan() { 0.0 } else { (a.to_bits() % 1021) as $ty };
                (a < b) as u8 as $ty; (a <= b) as u8 as $ty; (a == b) as u8 as $ty;
                (a != b) as u8 as $ty; (a >= b) as u8 as $ty; (!(a > b)) as u8 as $ty;
                a.is_nan() as u8 as $ty; a.is_finite() as u8 as $ty; a.is_infinite() as u8 as $ty;
            });
            let mut random = Random::seeded(2);
            let mut any = || $ty::from_bits(random.bits() as $bits);
            let mut pairs = all_pairs(&EDGES.map(|x| x as $ty));
            // A signalling NaN may come out of `min` and `max`, on the host too.
            pairs.extend((0..1000).map(|_| (any(), any())).filter(|(a, b)| !(a + b).is_nan()));
            pairs.extend(moderate().map(|(a, b)| (a as $ty, b as $ty)));
            subject!($exact).compare(queue, TEXTS, &pairs, |_, host, device| {
                host.to_bits() == device.to_bits() || host.is_nan() && device.is_nan()
            })
        }

        fn $close(queue: &Queue) -> Outcome {
            need(size_of::<$ty>() == 4 || queue.device().has(Aspect::Fp64), "fp64")?;
            operations!(fn $close, TEXTS(a, b: $ty) -> $ty {
                a.cbrt(); a.hypot(b); a.powf(b); a.powi(b as i32 % 9); a.powi(3);
                a.exp(); a.exp2(); a.exp_m1(); a.ln(); a.ln_1p(); a.log(b); a.log2(); a.log10();
                a.sin(); a.cos(); a.tan(); a.asin(); a.acos(); a.atan(); a.atan2(b);
                a.sinh(); a.cosh(); a.tanh(); a.asinh(); a.acosh(); a.atanh();
            });
            let special = [0.0, -0.0, 1.0, -1.0, 2.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];
            let pairs = all_pairs(&special).into_iter().chain(moderate());
            let pairs: Vec<_> = pairs.map(|(a, b)| (a as $ty, b as $ty)).collect();
            subject!($close).compare(queue, TEXTS, &pairs, |_, host, device| {
                let ulps = u64::from(host.to_bits().abs_diff(device.to_bits()));
                host.is_finite() && ulps <= MAX_ULPS || host == device || host.is_nan() && device.is_nan()
            })
        }
    };
}

/// Pairs within ±8, where products and sums round.
fn moderate() -> impl Iterator<Item = (f64, f64)> {
    let mut random = Random::seeded(3);
    let mut next = move || random.bits() as i64 as f64 / (1_u64 << 60) as f64;
    (0..500).map(move |_| (next(), next()))
}

float_tests!(
    f32,
    u32,
    f32_arithmetic_gives_the_hosts_bits,
    f32_functions_are_within_the_documented_error
);
float_tests!(
    f64,
    u64,
    f64_arithmetic_gives_the_hosts_bits,
    f64_functions_are_within_the_documented_error
);
