use sycl::prelude::*;

trait Harmless {
    fn set_unchecked(self, index: usize, value: u32);
}

impl Harmless for Scatter<'_, u32> {
    fn set_unchecked(self, _: usize, _: u32) {}
}

#[kernel]
fn stray(out: Scatter<u32>) {
    out.set_unchecked(1 << 40, 1);
}

fn main() {}
