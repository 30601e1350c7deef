use sycl::prelude::*;

fn square(x: f32) -> f32 {
    x * x
}

#[kernel]
fn calls_function(x: &mut f32) {
    *x = square(*x);
}

#[device]
struct Point(f32);

impl Point {
    fn origin() -> Self {
        Self(0.0)
    }

    fn norm(&self) -> f32 {
        self.0.abs()
    }
}

#[kernel]
fn calls_method(x: &mut f32) {
    *x = Point(*x).norm();
}

#[kernel]
fn calls_associated_function(x: &mut f32) {
    *x = Point::origin().0;
}

#[kernel]
fn calls_what_the_library_lacks(row: &mut [u32]) {
    row.as_ptr();
}

struct Plain {
    value: f32,
}

#[kernel]
fn makes_struct(x: &mut f32) {
    *x = Plain { value: 1.0 }.value;
}

impl std::ops::Mul<Point> for f32 {
    type Output = f32;

    fn mul(self, point: Point) -> f32 {
        self * point.0
    }
}

#[device]
fn calls_operator_by_name(x: f32) -> f32 {
    use std::ops::Mul;
    x.mul(Point(x))
}

fn main() {}
