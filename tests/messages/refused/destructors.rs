use sycl::prelude::*;

#[device]
struct Guard(u32);

impl Drop for Guard {
    fn drop(&mut self) {}
}

#[device]
struct Owner {
    values: Vec<u32>,
}

struct Marked;

#[device]
impl Drop for Marked {
    fn drop(&mut self) {}
}

fn main() {}
