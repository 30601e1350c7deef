use sycl::prelude::*;

macro_rules! twice {
    ($x:expr) => {
        2 * $x
    };
}

#[kernel]
fn with_macro(x: &mut u32) {
    *x = twice!(*x);
}

#[kernel]
fn with_cfg(x: &mut u32) {
    #[cfg(debug_assertions)]
    let _ = x;
}

#[kernel]
fn with_c_string(x: &mut u32) {
    let _ = (x, c"a");
}

#[kernel]
fn with_pointer(x: &mut u32) {
    let _ = &raw const *x;
}

#[kernel]
fn with_width(x: &u32) {
    println!("{:1$}", x, 5);
}

#[device]
fn with_poll(x: std::task::Poll<Result<u8, u8>>) -> Result<(), u8> {
    Ok(drop(x?))
}

#[allow(non_upper_case_globals)]
const limit: u32 = 3;

#[kernel]
fn with_constant_as_binding(x: &mut u32) {
    if let limit = *x {
        *x = 0;
    }
}

#[kernel]
fn with_cfg_in_a_macro(x: &mut u32) {
    assert!(matches!([#[cfg(any())] 1, *x], [2, ..]));
}

fn main() {}
