#![allow(unused)]

use sycl::prelude::*;

#[device]
trait Shape {
    fn area(&self) -> f32;
}

trait Unmarked {
    fn area(&self) -> f32;
}

#[device]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
struct Square<T>(T);

struct Planar;

#[device(indirectly_callable, indirectly_callable_in(Planar))]
impl Shape for Square<u8> {
    fn area(&self) -> f32 {
        0.0
    }
}

#[device(indirectly_callable)]
impl<T> Shape for Square<[T; 2]> {
    fn area(&self) -> f32 {
        0.0
    }
}

#[device(indirectly_callable)]
impl Shape for f32 {
    fn area(&self) -> f32 {
        0.0
    }
}

#[device]
fn of_unmarked_trait(object: &dyn Unmarked) -> f32 {
    object.area()
}

fn main() {
    sycl::ObjectVec::<dyn Shape>::new().push(Square(1_u8));
}
