//! What `fast_math` may approximate is within the bounds that docs/kernels.md states, and the rest stays exact.

use sycl::prelude::*;
use sycl::{bf16, f16, rsqrt};

use super::floats;
use super::oracle::{Random, all_pairs, equal, subject};
use crate::harness::{Outcome, need};

tests! {
    on_each_device:
        approximations_are_within_the_documented_error,
        approximations_keep_zeros_infinities_and_nans,
        exact_code_stays_exact;
}

/// As `operations!`, for a kernel with `fast_math`.
macro_rules! fast_operations {
    (fn $kernel:ident, $texts:ident($a:ident, $b:ident) -> $result:ty { $($expression:expr;)* }) => {
        const $texts: &[&str] = &[$(stringify!($expression)),*];

        #[kernel(fast_math)]
        #[allow(unused_assignments)]
        fn $kernel(mut operation: u32, $a: &f32, $b: &f32, out: &mut $result) {
            let ($a, $b) = (*$a, *$b);
            $(
                if operation == 0 {
                    *out = $expression;
                    return;
                }
                operation -= 1;
            )*
        }
    };
}

fast_operations!(fn approximate, APPROXIMATE(a, b) -> f32 {
    a / b; a / 3.0; a.recip(); a.sqrt(); rsqrt(a); a.sqrt().recip(); b / a.sqrt();
    a.exp(); a.exp2(); a.ln(); a.log2(); a.log10(); a.powf(b); a.powf(b.round()); a.powf(2.0);
    a.sin(); a.cos(); a.tan(); a.tanh();
});

/// The greatest error that the manual allows for this operation, whose true result is `exact`.
fn allowed_error(text: &str, (a, b): (f32, f32), exact: f32) -> f32 {
    let (unit, size) = (2_f32.powi(-20), exact.abs());
    let of_a_sine = unit * a.abs().max(1.0);
    let of_a_power =
        |exponent: f32| size * unit * (1.0 + exponent.abs() * a.abs().log2().abs().max(1.0));
    match text {
        "a.exp()" | "a.exp2()" => size * of_a_sine,
        "a.ln()" | "a.log2()" | "a.log10()" => unit * size.max(1.0),
        "a.powf(b)" => of_a_power(b),
        "a.powf(b.round())" => of_a_power(b.round()),
        "a.powf(2.0)" => of_a_power(2.0),
        "a.sin()" | "a.cos()" => of_a_sine,
        // The errors of the sine and the cosine, carried through their quotient.
        "a.tan()" => 2.0 * of_a_sine * (1.0 + size) / a.cos().abs(),
        "a.tanh()" => size / 1024.0,
        _ => size * unit / 2.0,
    }
}

fn approximations_are_within_the_documented_error(queue: &Queue) -> Outcome {
    let device = queue.device();
    let has_bounds =
        matches!(device.backend().short_name(), "cuda" | "hip") || device.has(Aspect::Cpu);
    need(has_bounds, "CUDA, HIP or a CPU, since other drivers choose their own accuracy")?;
    let mut random = Random::seeded(10);
    let mut number = |most: usize| {
        let unit = random.bits() as i32 as f32 / i32::MAX as f32;
        unit * 2_f32.powi(random.below(most + 12) as i32 - 11)
    };
    let pairs = Vec::from_iter((0..4000).map(|_| (number(6), number(2))));
    subject!(approximate).compare_by_operands(
        queue,
        APPROXIMATE,
        &pairs,
        |text, pair, host, device| {
            (host - device).abs() <= allowed_error(text, pair, host)
                || host.is_nan() && device.is_nan()
        },
    )
}

fn approximations_keep_zeros_infinities_and_nans(queue: &Queue) -> Outcome {
    let finite = [0.0, 0.5, 1.0, 2.0, 3.0, f32::INFINITY];
    let pairs = all_pairs(&[&finite[..], &finite.map(|it| -it), &[f32::NAN]].concat());
    subject!(approximate).compare(queue, APPROXIMATE, &pairs, |text, host, device| {
        let has_absolute_error =
            ["a.ln()", "a.log2()", "a.log10()", "a.sin()", "a.tan()"].contains(&text);
        if host.is_nan() {
            device.is_nan()
        } else if host.is_infinite() || host == 0.0 && !has_absolute_error {
            host.to_bits() == device.to_bits()
        } else {
            (host - device).abs() <= host.abs().max(1.0) / 1024.0
        }
    })
}

/// The number's bits, with all NaNs alike.
#[device]
fn bits(number: f32) -> u64 {
    if number.is_nan() { u64::MAX } else { number.to_bits().into() }
}

fast_operations!(fn exact, EXACT(a, b) -> u64 {
    a as u64; a as i8 as u64; (a * b) as i32 as u64;
    bits(a + b); bits(a * b); bits(a % b); bits(a.div_euclid(b)); bits(a.rem_euclid(b)); bits(a.min(b) + 0.0);
    bits(f16::from_f32(a).to_f32()); bits(bf16::from_f32(a).to_f32());
    [a < b, a >= b, a == b, (a * b).is_nan(), (a + b).is_finite()].iter().fold(0, |all, &it| all * 2 + it as u64);
    [1, 2, 3][a as usize];
});

fn exact_code_stays_exact(queue: &Queue) -> Outcome {
    let mut pairs = floats::pairs();
    // An approximate quotient of these would often fall just short of the whole number.
    pairs.extend((1..200_u8).map(|divisor| (f32::from(divisor) * 7.0, f32::from(divisor))));
    subject!(exact).compare(queue, EXACT, &pairs, equal)
}
