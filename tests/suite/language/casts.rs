//! `as` and `From`, from every number type to every other.

use sycl::prelude::*;
use sycl::{bf16, f16};

use super::digest::digests;
use super::oracle::{equal, operations, subject};
use super::{floats, integers};
use crate::harness::{Outcome, need};

tests! {
    on_each_device:
        integers_cast_as_on_the_host, f32_casts_as_on_the_host, f64_casts_as_on_the_host;
}

/// Each cast's result, widened without loss. A NaN's bits are not compared.
macro_rules! compare_casts {
    ($queue:ident, $kernel:ident, $ty:ty, $values:expr, |$x:ident| $($extra:expr;)*) => {{
        operations!(fn $kernel, TEXTS($x, _unused: $ty) -> u64 {
            $x as i8 as u64; $x as i16 as u64; $x as i32 as u64;
            $x as i64 as u64; $x as isize as u64;
            $x as u8 as u64; $x as u16 as u64; $x as u32 as u64;
            $x as u64; $x as usize as u64;
            if ($x as f32).is_nan() { 1 } else { ($x as f32).to_bits() as u64 };
            $($extra;)*
        });
        let pairs: Vec<_> = $values.into_iter().map(|x| (x as $ty, x as $ty)).collect();
        subject!($kernel).compare($queue, TEXTS, &pairs, equal)
    }};
}

/// Integers that round up, down and to even as an `f32` or an `f64`.
fn hard_to_round() -> impl Iterator<Item = i128> {
    let ties = [(24, 0), (30, 6), (53, 0), (62, 38), (62, 9), (63, 39), (63, 10)];
    let near = |(top, half): (i32, i32)| [1, 3].map(|odd| (1 << top) + (odd << half));
    let values = ties.into_iter().flat_map(near).flat_map(|x: i128| [x - 1, x, x + 1, -x]);
    values.chain(integers::edges())
}

fn integers_cast_as_on_the_host(queue: &Queue) -> Outcome {
    macro_rules! from_each {
        ($($ty:ident)*) => {
            digests!(fn from_integers, TEXTS(x, _unused: i64) { let x = *x; } {
                $([
                    x as $ty as i8 as u64, x as $ty as i16 as u64, x as $ty as i32 as u64,
                    x as $ty as i64 as u64, x as $ty as isize as u64,
                    x as $ty as u8 as u64, x as $ty as u16 as u64, x as $ty as u32 as u64,
                    x as $ty as u64, x as $ty as usize as u64, (x > 1) as $ty as u64,
                ];)*
                (i16::from(x as i8), i16::from(x as u8)); (u16::from(x as u8), u32::from(x as u16));
                (i32::from(x as i16), i32::from(x as u16));
                (i64::from(x as i32), i64::from(x as u32));
                (u64::from(x as u32), usize::from(x as u16)); (isize::from(x as i16), i64::from(x));
                (u8::from(x > 1), i64::from(x > 1)); f32::from(x > 1);
                [f32::from(x as i8), f32::from(x as u8), f32::from(x as i16), f32::from(x as u16)];
                (f16::from(x as i8), f16::from(x as u8));
                (bf16::from(x as i8), bf16::from(x as u8));
                { let wide: (i64, f32) = ((x as i8).into(), (x as u16).into()); wide };
                [x as u8, 7].map(u32::from); Some(x as i16).map(Into::<i64>::into);
                (u8::try_from(x).ok(), i32::try_from(x as u64).ok(), u64::try_from(x as i8).ok());
                $(x as $ty as f32;)*
            });
        };
    }
    from_each!(i8 i16 i32 u8 u16 u32 i64 u64 isize usize);
    // Oclgrind takes 64-bit integers, the last four, to `f32` by way of `f64`, and so rounds twice.
    let left_out = if queue.device().platform().name() == "Oclgrind" { 4 } else { 0 };
    let pairs: Vec<_> = hard_to_round().map(|x| (x as i64, 0)).collect();
    subject!(from_integers).compare(queue, &TEXTS[..TEXTS.len() - left_out], &pairs, equal)
}

/// Floats on both sides of each integer type's ends.
fn near_the_ends() -> Vec<f64> {
    let ends = integers::edges().chain([1 << 64]).map(|x| x as f64);
    let around = |x: f64| {
        let single = x as f32;
        [
            x,
            x - 0.5,
            x + 0.5,
            x.next_up(),
            x.next_down(),
            single.next_up() as _,
            single.next_down() as _,
        ]
    };
    ends.flat_map(around).chain(floats::EDGES).collect()
}

fn f32_casts_as_on_the_host(queue: &Queue) -> Outcome {
    compare_casts!(queue, from_f32, f32, near_the_ends(), |x|)
}

fn f64_casts_as_on_the_host(queue: &Queue) -> Outcome {
    need(queue.device().has(Aspect::Fp64), "fp64")?;
    compare_casts!(queue, from_f64, f64, near_the_ends(), |x|
        if x.is_nan() { 1 } else { (x as f32 as f64).to_bits() };
    )?;
    digests!(fn to_f64, TEXTS(x, _unused: i64) { let x = *x; } {
        x as f64; x as u64 as f64; x as isize as f64; x as usize as f64;
        [x as i32 as f64, x as u32 as f64, x as i16 as f64, x as u16 as f64, x as i8 as f64];
        [f64::from(x as i32), f64::from(x as u32), f64::from(x as u8), f64::from(x > 1)];
        f64::from(f32::from_bits(x as u32)); f32::from_bits(x as u32).to_f64();
        f64::from(f16::from_bits(x as u16)); f16::from_bits(x as u16).to_f64();
        f64::from(bf16::from_bits(x as u16)); bf16::from_bits(x as u16).to_f64();
        (f32::constant(x as f64 / 3.0), f16::constant(x as f64 / 3.0));
    });
    let pairs: Vec<_> = hard_to_round().map(|x| (x as i64, 0)).collect();
    subject!(to_f64).compare(queue, TEXTS, &pairs, equal)
}
