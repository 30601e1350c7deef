#![allow(unused)]

use sycl::prelude::*;

struct Filter;

impl Filter {
    #[kernel]
    fn with_self(&self, x: &mut f32) {}

    #[device]
    fn alone(&self) {}
}

#[kernel]
fn with_result() -> u32 {
    1
}

#[kernel]
unsafe fn is_unsafe() {}

#[kernel]
async fn is_async() {}

#[kernel]
fn with_two_items(a: Item<1>, b: NdItem<1>) {}

#[kernel]
fn with_lifetime<'a>(x: &'a f32) {}

#[kernel(fastmath)]
fn with_unknown_option() {}

#[kernel]
fn local_without_groups(tile: Local<f32>) {}

#[kernel]
fn with_large_value(table: [u64; 113]) {}

fn main() {}
