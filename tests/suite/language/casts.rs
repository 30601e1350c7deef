//! `as`, from every number type to every other.

use sycl::prelude::*;

use super::oracle::{equal, operations, subject};
use super::{floats, integers};
use crate::harness::{Outcome, need};

tests! {
    on_each_device: integers_cast_as_on_the_host, f32_casts_as_on_the_host, f64_casts_as_on_the_host;
}

/// Each cast's result, widened without loss. A NaN's bits are not compared.
macro_rules! compare_casts {
    ($queue:ident, $kernel:ident, $ty:ty, $values:expr, |$x:ident| $operand:expr, $($extra:expr;)*) => {{
        operations!(fn $kernel, TEXTS($x, _unused: $ty) -> u64 {
            $operand as i8 as u64; $operand as i16 as u64; $operand as i32 as u64;
            $operand as i64 as u64; $operand as isize as u64;
            $operand as u8 as u64; $operand as u16 as u64; $operand as u32 as u64;
            $operand as u64; $operand as usize as u64;
            if ($operand as f32).is_nan() { 1 } else { ($operand as f32).to_bits() as u64 };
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
    let rounds_once = queue.device().platform().name() != "Oclgrind";
    need(rounds_once, "a driver that, unlike Oclgrind, does not go to f32 by way of f64")?;
    macro_rules! each {
        ($($kernel:ident $ty:ty),*) => {
            $(compare_casts!(queue, $kernel, $ty, hard_to_round(), |x| x, (x > 1) as u64;)?;)*
        };
    }
    each!(from_i8 i8, from_i16 i16, from_i32 i32, from_i64 i64);
    each!(from_u8 u8, from_u16 u16, from_u32 u32, from_u64 u64);
    Ok(())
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
    compare_casts!(queue, from_f32, f32, near_the_ends(), |x| x,)
}

fn f64_casts_as_on_the_host(queue: &Queue) -> Outcome {
    need(queue.device().has(Aspect::Fp64), "fp64")?;
    compare_casts!(queue, from_f64, f64, near_the_ends(), |x| x,
        if x.is_nan() { 1 } else { (x as f32 as f64).to_bits() };
    )?;
    operations!(fn to_f64, TEXTS(x, _unused: i64) -> f64 {
        x as f64; x as u64 as f64; x as i32 as f64; x as u32 as f64; x as i8 as f64; x as u16 as f64;
    });
    let pairs: Vec<_> = hard_to_round().map(|x| (x as i64, 0)).collect();
    subject!(to_f64).compare(queue, TEXTS, &pairs, equal)
}
