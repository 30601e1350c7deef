//! One small kernel for each part of the language. Overflow checks are off in every profile.

use sycl_core::prelude::*;
use sycl_core::{f16, this_device_has};

expect_output! {
    share;
    integers;
    division;
    overflow;
    narrow_negation;
    casts;
    floats;
    fused;
    halves;
    approximations;
    half_conversions;
    byte_products;
    short_circuit;
    counted_loop;
    labelled_break;
    enum_match;
    question_mark;
    struct_parameter;
    private_array;
    table;
    chosen_reference;
    closure;
    iterator_chain;
    generic_call = generic_call<i64>, PLAIN;
    virtual_call;
    assertion;
    printing;
    device_question;
}

/// docs/architecture.md follows this kernel through the compiler.
#[kernel]
fn share(total: u32, parts: &mut u32) {
    *parts = total / 9.min(*parts);
}

#[kernel]
fn integers(a: i64, out: &mut i64) {
    *out = (a * 3 - (a >> 2)) ^ !a ^ i64::from(a.count_ones());
}

#[kernel]
fn division(divisor: i64, out: &mut i64) {
    *out /= divisor;
}

#[kernel]
fn overflow(factor: u64, out: &mut u64) {
    *out = out.checked_mul(factor).unwrap_or(0);
}

#[kernel]
fn narrow_negation(a: i16, out: &mut i64) {
    *out = i64::from(-a);
}

#[kernel]
fn casts(a: f32, out: &mut u64) {
    *out = a as u8 as u64 + u64::from(a.to_bits());
}

#[kernel]
fn floats(out: &mut f64) {
    *out = out.sqrt().mul_add(0.5, out.sin()) % f64::INFINITY;
}

#[kernel(fast_math)]
fn fused(a: f64, out: &mut f64) {
    *out = *out * a + 1.0;
}

#[kernel]
fn halves(a: f16, out: &mut f64) {
    *out = f64::from(a.to_f32());
}

#[kernel]
fn short_circuit(a: u32, b: u32, out: &mut u64) {
    *out = if a > 1 && b > 2 { 3 } else { 4 };
}

#[kernel]
fn counted_loop(n: u32, out: &mut u32) {
    for step in 0..n {
        *out ^= step;
    }
}

#[kernel]
fn labelled_break(out: &mut u32) {
    let mut n = *out;
    *out = 'search: loop {
        while n & 1 == 0 {
            if n < 8 {
                break 'search n;
            }
            n >>= 1;
        }
        n += 1;
    };
}

#[device]
enum Step {
    Add(u64),
    Clear,
}

#[kernel]
fn enum_match(a: u64, out: &mut u64) {
    let step = if a == 0 { Step::Clear } else { Step::Add(a) };
    match step {
        Step::Add(amount @ ..100) => *out += amount,
        Step::Add(_) | Step::Clear => *out = 0,
    }
}

#[device]
fn doubled_first(values: &[u64]) -> Option<u64> {
    Some(values.first()? * 2)
}

#[kernel]
fn question_mark(values: &[u64], out: &mut u64) {
    let Some(doubled) = doubled_first(values) else { return };
    *out = doubled;
}

#[device]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(8))]
struct Point {
    x: f32,
    y: f32,
}

#[device]
impl std::ops::Add for Point {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y }
    }
}

#[kernel]
fn struct_parameter(shift: Point, point: &mut Point) {
    *point = *point + shift;
}

#[kernel]
fn private_array(index: usize, out: &mut u64) {
    let mut values = [1, *out, 3];
    values[index] = 0;
    *out = values[1];
}

const PRIMES: [u8; 4] = [2, 3, 5, 7];

#[kernel]
fn table(out: &mut u64) {
    *out = u64::from(PRIMES[*out as usize]);
}

#[kernel]
fn chosen_reference(side: u32, left: &mut u64, right: &mut u64) {
    let chosen = if side == 0 { left } else { right };
    *chosen = 1;
}

#[kernel]
fn closure(a: u64, out: &mut u64) {
    let mut total = 0;
    let mut add = |amount| total += amount * a;
    add(2);
    add(*out);
    *out = total;
}

#[kernel]
fn iterator_chain(values: &[u32], out: &mut u32) {
    *out = values.iter().map(|value| value * value).sum();
}

#[device]
fn squared<T: sycl_core::Number>(value: T) -> T {
    value * value
}

#[kernel]
fn generic_call<T: sycl_core::Number>(out: &mut T) {
    *out = squared(*out);
}

#[device]
trait Shape {
    fn area(&self) -> f32;
}

#[device(indirectly_callable)]
impl Shape for Point {
    fn area(&self) -> f32 {
        self.x * self.y
    }
}

#[kernel(assume_indirect_calls)]
fn virtual_call(item: Item<1>, shapes: &[&dyn Shape], out: &mut f32) {
    *out = shapes[item.linear_id()].area();
}

#[kernel]
fn assertion(value: &u64) {
    assert!(*value != 0, "a value is zero");
}

#[kernel]
fn printing(value: &u32) {
    println!("{value}");
}

#[kernel]
fn device_question(out: &mut u64) {
    *out = if this_device_has(Aspect::Gpu) { 1 } else { 2 };
}

#[kernel]
fn byte_products(a: &[i8; 4], b: &[u8; 4], sum: &mut i32) {
    *sum = sycl_core::dot_acc(*a, *b, *sum);
}

/// Only the first statement can show a NaN's bits.
#[kernel]
fn half_conversions(x: &sycl_core::f16, copy: &mut f32, double: &mut sycl_core::bf16) {
    *copy = x.to_f32();
    *double = sycl_core::bf16::from_f32(x.to_f32() * 2.0);
}

/// Only the division in `div_euclid` stays.
#[kernel(fast_math)]
fn approximations(y: f32, x: &mut f32) {
    *x = (x.exp() / y.sqrt() + x.ln() / 3.0).tanh().div_euclid(y);
}
