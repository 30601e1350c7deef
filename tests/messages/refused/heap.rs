use sycl::prelude::*;

#[kernel]
fn with_macro(out: &mut u32) {
    *out = vec![1, 2][1];
}

#[kernel]
fn with_constructor(out: &mut u32) {
    *out = *Box::new(1);
}

#[device]
fn with_collect(values: &[u32]) -> usize {
    values.iter().collect::<Vec<_>>().len()
}

fn main() {}
