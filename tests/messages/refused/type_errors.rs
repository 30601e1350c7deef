use sycl::prelude::*;

#[device]
fn half(x: f32) -> f32 {
    x / 2
}

#[kernel]
fn mismatch(x: &f32, out: &mut u32) {
    *out = half(*x);
}

#[kernel]
fn wrong_argument(x: &f32, out: &mut f32) {
    *out = x + half(1_u8);
}

#[kernel]
fn unknown_name(out: &mut f32) {
    *out = missing;
}

#[kernel]
fn unknown_method(out: &mut f32) {
    *out = out.square();
}

#[kernel]
fn immutable(x: &f32) {
    *x = 1.0;
}

fn main() {}
