//! The conversions and the inherent methods of `f16` and `bf16`.

use sycl::prelude::*;
use sycl::{bf16, f16};

use super::digest::digests;
use super::floats;
use super::oracle::{equal, subject};
use crate::harness::Outcome;

tests! {
    on_each_device:
        every_half_widens_exactly,
        f32_rounds_to_the_nearest_half_and_ties_to_even,
        f16_methods_give_the_hosts_bits,
        bf16_methods_give_the_hosts_bits;
}

digests!(fn widen, WIDEN(bits, _unused: u16) {} {
    f16::from_bits(*bits).to_f32().to_bits(); f32::from(bf16::from_bits(*bits)).to_bits();
    ((-f16::from_bits(*bits)).to_bits(), (-bf16::from_bits(*bits)).to_bits());
    (f16::from_bits(*bits).to_f32() * 2.0, bf16::from_bits(*bits).to_f32() * 1.0);
    (f16::from_bits(*bits).classify(), bf16::from_bits(*bits).classify());
});

fn every_half_widens_exactly(queue: &Queue) -> Outcome {
    let pairs: Vec<_> = (0..=u16::MAX).map(|bits| (bits, 0)).collect();
    subject!(widen).compare(queue, WIDEN, &pairs, equal)
}

digests!(fn narrow, NARROW(x, y: f32) {} {
    f16::from_f32(*x).to_bits(); bf16::from_f32(*y).to_bits(); f16::from_f32(*y).to_bits();
    (f16::from_f32(x * 2.0), bf16::from_f32(y * 2.0));
    (f16::from_f32(0.1).to_bits(), bf16::from_f32(f32::from_bits(0xFF81_0000)).to_bits());
});

fn f32_rounds_to_the_nearest_half_and_ties_to_even(queue: &Queue) -> Outcome {
    let mut pairs = floats::pairs();
    for bits in 0..=u16::MAX {
        let half = f16::from_bits(bits).to_f32();
        // Half of a last place, which below the normal numbers stays the same.
        let power = f32::from_bits(half.to_bits() & f32::INFINITY.to_bits());
        let tie = half + (power.max(f16::MIN_POSITIVE.to_f32()) / 2048.0).copysign(half);
        let brain = u32::from(bits) << 16;
        pairs.push((half, f32::from_bits(brain)));
        for step in [-1, 0, 1] {
            let near = |tie: u32| f32::from_bits(tie.wrapping_add_signed(step));
            pairs.push((near(tie.to_bits()), near(brain | 0x8000)));
        }
    }
    subject!(narrow).compare(queue, NARROW, &pairs, equal)
}

macro_rules! gives_the_hosts_bits {
    ($test:ident, $ty:ident) => {
        fn $test(queue: &Queue) -> Outcome {
            digests!(fn $test, TEXTS(x, y: $ty) { let (a, b) = (*x, *y); } {
                a + b; a - b; a * b; a / b; a % b; -a; a * b + a; [x + y, x * b, a - y, -x];
                { let mut c = a; c += b; c *= y; c };
                [a < b, a <= b, a == b, a != b, a >= b, a > b]; a.partial_cmp(&b); a.total_cmp(&b);
                a.min(b) + $ty::ZERO; a.max(b) + $ty::ZERO; a.clamp(b, $ty::PI);
                a.signum(); a.copysign(b); a.abs(); a.sqrt();
                [a.is_nan(), a.is_finite(), a.is_infinite(), a.is_normal()];
                (a.is_sign_positive(), a.is_sign_negative()); a.to_bits();
                [a.to_le_bytes(), a.to_be_bytes(), b.to_ne_bytes()];
                $ty::from_le_bytes(a.to_be_bytes()); $ty::from_be_bytes(a.to_le_bytes());
                [$ty::default(), $ty::NEG_ZERO, $ty::MAX, $ty::MIN_POSITIVE_SUBNORMAL];
                [a, b, a].iter().sum::<$ty>(); [a, b, a].iter().product::<$ty>();
                { let wide: f32 = a.into(); $ty::from_f32(wide * 0.1) };
            });
            subject!($test).compare(queue, TEXTS, &floats::pairs(), equal)
        }
    };
}
gives_the_hosts_bits!(f16_methods_give_the_hosts_bits, f16);
gives_the_hosts_bits!(bf16_methods_give_the_hosts_bits, bf16);
