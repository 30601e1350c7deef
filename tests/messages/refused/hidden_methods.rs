//! On the host each call reaches a method without `#[device]`, and not the one that kernels have.

use sycl::prelude::*;

trait Geometry {
    fn len(&self) -> usize;
}

impl Geometry for [u32; 2] {
    fn len(&self) -> usize {
        (self[0] * self[0] + self[1] * self[1]).isqrt() as usize
    }
}

#[device]
fn a_trait_of_arrays_comes_before_the_slice(x: u32) -> usize {
    [x, 4].len()
}

#[device]
#[derive(Clone, Copy)]
struct Vector(u32);

#[device]
impl Vector {
    fn norm(&self) -> u32 {
        self.0
    }
}

trait Norm {
    fn norm(self) -> u32;
}

impl Norm for Vector {
    fn norm(self) -> u32 {
        self.0 * 2
    }
}

#[device]
fn a_trait_by_value_comes_before_a_reference(x: u32) -> u32 {
    Vector(x).norm()
}

#[device]
trait Scale {
    fn scale(&self) -> u32 {
        1
    }
}

#[device]
impl Scale for Vector {}

impl Vector {
    fn scale(self) -> u32 {
        2
    }
}

#[device]
fn an_inherent_method_by_value_comes_before_a_reference(x: u32) -> u32 {
    Vector(x).scale()
}

#[device]
trait Rough {
    fn abs(self) -> Self;
}

#[device]
impl Rough for i32 {
    fn abs(self) -> i32 {
        self
    }
}

#[device]
fn an_integer_of_open_type_has_only_the_traits_method() -> i32 {
    let x = -2;
    x.abs()
}

fn main() {}
