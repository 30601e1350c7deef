//! The transcendental functions, which are each device's own and so only close to the host's.

use std::f64::consts::{FRAC_PI_2, LN_2};

use sycl::prelude::*;
use sycl::{bf16, f16};

use super::floats::{self, to_word};
use super::oracle::{Random, Subject, operations, subject};
use crate::harness::{Outcome, need};

tests! {
    on_each_device:
        f32_functions_are_within_the_documented_error,
        f64_functions_are_within_the_documented_error,
        half_functions_are_within_one_place;
}

/// The bound that docs/kernels.md states.
const MAX_ULPS: u64 = 16;

macro_rules! functions {
    ($kernel:ident $(<$t:ident>)?, $texts:ident, $ty:ty) => {
        operations!(fn $kernel $(<$t: Float>)?, $texts(a, b: $ty) -> $ty {
            a.cbrt(); a.hypot(b); a.powf(b); a.powi(b.to_f32() as i32); a.powi(3);
            a.exp(); a.exp2(); a.exp_m1(); a.ln(); a.ln_1p(); a.log(b); a.log2(); a.log10();
            a.sin(); a.cos(); a.sin_cos().0; a.sin_cos().1; a.tan();
            a.asin(); a.acos(); a.atan(); a.atan2(b);
            a.sinh(); a.cosh(); a.tanh(); a.asinh(); a.acosh(); a.atanh(); sycl::erf(a);
        });
    };
}
functions!(single, SINGLE, f32);
functions!(generic<T>, GENERIC, T);

/// Adds the arguments at which functions lose digits, overflow or underflow.
fn pairs<T: Float>() -> Vec<(T, T)> {
    let (mut pairs, mut random) = (floats::pairs(), Random::seeded(4));
    let mut unit = move || random.bits() as i64 as f64 / (1_u64 << 63) as f64;
    for bit in 0..53 * 4 {
        let small = unit() * 0.5_f64.powi(bit / 4);
        let turns = (unit() * 2_f64.powi(bit / 8)).round() * FRAC_PI_2;
        for a in [small, 1.0 + small, small - 1.0, turns, unit() * 110.0, unit() * 760.0] {
            pairs.push((T::constant(a), T::constant(unit() * 2_f64.powi(bit / 8))));
        }
    }
    pairs
}

/// How many numbers lie from one to the other. An infinity is the one after the greatest.
fn ulps<T: Float>(a: T, b: T) -> u64 {
    match (a.is_nan(), b.is_nan()) {
        (true, true) => 0,
        (false, false) if a.is_sign_negative() == b.is_sign_negative() => {
            to_word(a).abs_diff(to_word(b))
        }
        _ => u64::MAX,
    }
}

/// The true value, where the host's formula overflows or cancels and a device's function does not.
fn better_than_the_host(text: &str, x: f64) -> Option<f64> {
    let is_huge = x.abs() > 1e30;
    match text {
        "a.asinh()" if is_huge => Some((x.abs().ln() + LN_2).copysign(x)),
        "a.acosh()" if is_huge => Some(x.ln() + LN_2),
        "a.acosh()" if x < 1.1 => Some((x - 1.0 + ((x - 1.0) * (x + 1.0)).sqrt()).ln_1p()),
        "a.atanh()" if x < -0.9 => Some(-(-x).atanh()),
        _ => None,
    }
}

fn compare<T: Float>(queue: &Queue, subject: Subject<T, T>, texts: &[&str], most: u64) -> Outcome {
    subject.compare_by_operands(queue, texts, &pairs(), |text, (a, _), host, device| {
        let is_close = |expected| ulps(expected, device) <= most;
        is_close(host)
            || better_than_the_host(text, a.to_f64()).map(T::constant).is_some_and(is_close)
    })
}

fn f32_functions_are_within_the_documented_error(queue: &Queue) -> Outcome {
    compare(queue, subject!(single), SINGLE, MAX_ULPS)
}

fn f64_functions_are_within_the_documented_error(queue: &Queue) -> Outcome {
    need(queue.device().has(Aspect::Fp64), "fp64")?;
    compare(queue, subject!(generic::<f64>), GENERIC, MAX_ULPS)
}

fn half_functions_are_within_one_place(queue: &Queue) -> Outcome {
    compare(queue, subject!(generic::<f16>), GENERIC, 1)?;
    compare(queue, subject!(generic::<bf16>), GENERIC, 1)
}
