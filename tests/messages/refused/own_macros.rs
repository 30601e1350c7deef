//! An attribute cannot see what a macro expands to, so one with a standard name must be the standard one.

use sycl::prelude::*;

macro_rules! assert {
    ($condition:expr) => {
        if !$condition {
            return 7;
        }
    };
}

#[device]
fn asserts(x: u32) -> u32 {
    assert!(x == 0);
    1
}

macro_rules! panic {
    ($message:literal) => {
        7
    };
}

#[device]
fn panics(x: u32) -> u32 {
    if x == 0 { panic!("zero") } else { x }
}

#[device]
fn leaves_in_a_message(x: u32) -> u32 {
    std::panic!("{}", if x == 0 { return 1 } else { x })
}

fn main() {}
