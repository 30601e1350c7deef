use sycl::prelude::*;

static mut TOTAL: u32 = 0;

#[kernel]
fn with_mutable_static(x: &u32) {
    unsafe { TOTAL = *x };
}

fn main() {}
