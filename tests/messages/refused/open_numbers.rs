//! Rustc sees no inherent method on a number whose type is still open, and calls the trait's.

use sycl::kernel;

trait Rough {
    fn sqrt(self) -> Self;
    fn to_le_bytes(self) -> [u8; 4];
}

impl<T> Rough for T {
    fn sqrt(self) -> T {
        self
    }

    fn to_le_bytes(self) -> [u8; 4] {
        [0; 4]
    }
}

#[kernel]
fn root(x: &mut f32) {
    let open = 16.0;
    *x = open.sqrt();
}

#[kernel]
fn bytes(x: &mut [u8; 4]) {
    let open = 16;
    *x = open.to_le_bytes();
}

fn main() {}
