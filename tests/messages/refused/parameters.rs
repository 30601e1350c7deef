#![allow(unused)]

use sycl::prelude::*;

#[kernel]
fn with_bool(flag: bool) {}

#[device]
#[derive(Clone, Copy)]
struct NotPod(f32);

#[kernel]
fn with_struct(value: &NotPod) {}

fn main() {}
