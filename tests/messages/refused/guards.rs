use sycl::prelude::*;

#[kernel]
fn choosing(x: &mut u32) {
    *x = match (Some((*x, 2)), (3, 4)) {
        (Some((a, _) | (_, a)), (b, _) | (_, b)) if a + b == 5 => a,
        _ => 0,
    };
}

fn main() {}
