use sycl::prelude::*;

static mut TOTAL: u32 = 0;

#[kernel]
fn reading(x: &mut u32) {
    *x = unsafe { TOTAL };
}

fn main() {}
