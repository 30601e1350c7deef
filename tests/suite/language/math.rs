//! The mathematical functions that Rust's numbers lack.

use sycl::prelude::*;
use sycl::{bf16, dot_acc, erf, f16, rsqrt};

use super::oracle::{Random, all_pairs, equal, operations, subject};
use crate::harness::Outcome;

tests! {
    once:
        dot_acc_extends_each_operand_by_its_own_sign_and_wraps,
        erf_and_rsqrt_have_their_known_values;
    on_each_device:
        dot_acc_gives_the_hosts_result;
}

fn dot_acc_extends_each_operand_by_its_own_sign_and_wraps() -> Outcome {
    assert_eq!(dot_acc([-128_i8, 2, 3, 4], [255_u8, 5, 6, 7], 1), -32640 + 10 + 18 + 28 + 1);
    assert_eq!(dot_acc([1_u8, 0, 0, 0], [1_u8; 4], i32::MAX), i32::MIN);
    Ok(())
}

fn erf_and_rsqrt_have_their_known_values() -> Outcome {
    assert!((erf(1.0_f64) - 0.842_700_792_949_714_9).abs() < 1e-15);
    assert!((erf(-0.5_f32) + 0.520_499_9).abs() < 1e-7);
    assert_eq!((erf(f16::INFINITY), erf(bf16::ZERO)), (f16::ONE, bf16::ZERO));
    assert_eq!((rsqrt(0.25_f32), rsqrt(1e-200_f64), rsqrt(f16::ZERO)), (2.0, 1e100, f16::INFINITY));
    Ok(())
}

#[device]
fn signed(word: u32) -> [i8; 4] {
    word.to_le_bytes().map(|byte| byte as i8)
}

operations!(fn dot, DOT(a, b: u32) -> i32 {
    dot_acc(signed(a), signed(b), a as i32);
    dot_acc(signed(a), b.to_le_bytes(), i32::MIN);
    sycl::dot_acc(a.to_le_bytes(), signed(b), 0);
    dot_acc::<u8, u8>(a.to_le_bytes(), b.to_le_bytes(), i32::MAX);
    dot_acc(signed(a), [1_i8, -2, 3, -128], dot_acc([255_u8; 4], signed(b), 7));
});

fn dot_acc_gives_the_hosts_result(queue: &Queue) -> Outcome {
    let mut pairs = all_pairs(&[0, 1, 0x7F7F_7F7F, 0x8080_8080, 0x0180_FF7F, u32::MAX]);
    let mut random = Random::seeded(4);
    pairs.extend((0..500).map(|_| (random.bits() as u32, random.bits() as u32)));
    subject!(dot).compare(queue, DOT, &pairs, equal)
}
