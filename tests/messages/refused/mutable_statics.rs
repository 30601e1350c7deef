use sycl::prelude::*;

static mut TOTAL: u32 = 0;

#[kernel]
fn writing(x: &u32) {
    unsafe { TOTAL = *x };
}

fn main() {}
