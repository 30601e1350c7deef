use sycl::prelude::*;

#[kernel]
fn with_zero(x: &mut u32) {
    #[unroll(0)]
    for i in 0..4 {
        *x += i;
    }
}

#[kernel]
fn with_a_constant_zero(x: &mut u32) {
    #[unroll(2 - 2)]
    for i in 0..4 {
        *x += i;
    }
}

#[kernel]
fn on_a_statement(x: &mut u32) {
    #[unroll]
    let sum: u32 = (0..4).sum();
    *x = sum;
}

#[device]
#[unroll]
fn on_a_function() {}

#[kernel]
fn twice(x: &mut u32) {
    #[unroll]
    #[unroll(2)]
    while *x > 1 {
        *x /= 2;
    }
}

#[kernel]
fn with_two_counts(x: &mut u32) {
    #[unroll(2, 4)]
    while *x > 1 {
        *x /= 2;
    }
}

#[kernel]
fn with_a_string(x: &mut u32) {
    #[unroll("fully")]
    while *x > 1 {
        *x /= 2;
    }
}

const HALF: f32 = 0.5;

#[kernel]
fn with_a_float(x: &mut u32) {
    #[unroll(HALF)]
    while *x > 1 {
        *x /= 2;
    }
}

#[kernel]
fn with_a_variable(copies: u32, x: &mut u32) {
    #[unroll(copies)]
    while *x > 1 {
        *x /= 2;
    }
}

fn main() {}
