use sycl::prelude::*;

#[device]
struct Tagged<T: ?Sized> {
    tag: u32,
    value: T,
}

#[device]
struct Row(u32, [f32]);

#[device]
struct Borrowed<'a, T: ?Sized>(&'a T);

fn main() {}
