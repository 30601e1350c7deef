//! The user's own traits, and which method a call means.

use sycl::prelude::*;

use super::data::{Point, digest, pairs};
use super::oracle::{equal, operations, subject};
use crate::harness::Outcome;

tests! {
    on_each_device: traits_dispatch_as_on_the_host, a_name_means_the_method_that_rust_chooses;
}

#[device]
trait Solid {
    fn volume(&self) -> i32;

    fn density(&self) -> i32 {
        2
    }

    fn mass(&self) -> i32 {
        self.volume() * self.density()
    }
}

#[device]
trait Growing: Solid + Sized {
    type Step: Copy;

    fn seed() -> Self;
    fn grow(&mut self, step: Self::Step);

    fn grown<const TIMES: usize>(step: Self::Step) -> i32 {
        let mut solid = Self::seed();
        for _ in 0..TIMES {
            solid.grow(step);
        }
        solid.mass()
    }
}

#[device]
struct Cube(i32);

#[device]
impl Solid for Cube {
    fn volume(&self) -> i32 {
        self.0.pow(3)
    }
}

#[device]
impl Growing for Cube {
    type Step = i32;

    fn seed() -> Self {
        Self(1)
    }

    fn grow(&mut self, step: i32) {
        self.0 += step;
    }
}

#[device]
impl Solid for Point {
    fn volume(&self) -> i32 {
        self.x * self.y
    }

    fn density(&self) -> i32 {
        7
    }
}

#[device]
impl<A: Solid, B: Solid> Solid for (A, B) {
    fn volume(&self) -> i32 {
        self.0.mass() - self.1.mass()
    }
}

#[device]
impl<T: Solid, const N: usize> Solid for [T; N] {
    fn volume(&self) -> i32 {
        self.iter().map(T::volume).sum()
    }
}

#[device]
trait Heavy {
    fn is_heavy(&self) -> bool;
}

#[device]
impl<T: Solid> Heavy for T {
    fn is_heavy(&self) -> bool {
        self.mass() > 20
    }
}

#[device]
trait Scale<By> {
    fn scale(self, by: By) -> i32;
}

#[device]
impl Scale<i32> for Point {
    fn scale(self, by: i32) -> i32 {
        self.x * by
    }
}

#[device]
impl Scale<f32> for Point {
    fn scale(self, by: f32) -> i32 {
        (self.y as f32 * by) as i32
    }
}

/// A dual number, whose `+` reaches its parts' through a supertrait.
#[device]
#[derive(Clone, Copy)]
struct Dual<T>(T, T);

#[device]
trait Ring: Copy + std::ops::Add<Output = Self> {
    fn one() -> Self;
}

#[device]
impl Ring for i32 {
    fn one() -> Self {
        1
    }
}

#[device]
impl<T: Ring> Ring for Dual<T> {
    fn one() -> Self {
        Dual(T::one(), T::one())
    }
}

#[device]
impl<T: Ring> std::ops::Add for Dual<T> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Dual(self.0 + other.0, self.1 + other.1)
    }
}

#[device]
fn successor<T: Ring>(x: T) -> T {
    x + T::one()
}

#[device]
fn heavier(a: &impl Solid, b: &impl Solid) -> i32 {
    a.mass().max(b.mass())
}

#[device]
fn some_solid(side: i32) -> impl Solid {
    (Cube(side), Cube(1))
}

fn traits_dispatch_as_on_the_host(queue: &Queue) -> Outcome {
    operations!(fn dispatch, TEXTS(a, b: i32) -> i32 {
        Cube(a).mass() + Point { x: a, y: b }.mass();
        Solid::density(&Cube(a)) + <Point as Solid>::mass(&Point { x: a, y: b }) + Cube::volume(&Cube(b));
        Cube::grown::<2>(a) + <Cube as Growing>::grown::<0>(b);
        (Cube(a), (Point { x: b, y: 2 }, Cube(1))).mass();
        [Cube(a), Cube(b)].mass();
        Cube(a).is_heavy() as i32 + 2 * (&&Point { x: a, y: b }).is_heavy() as i32;
        { let p = Point { x: a, y: b }; p.scale(3) * 100 + p.scale(0.5_f32) };
        successor(a) + (Dual(a, b) + Dual::one()).0;
        heavier(&some_solid(a), &Cube(b)) + some_solid(b).volume();
    });
    subject!(dispatch).compare(queue, TEXTS, &pairs(queue), equal)
}

/// `abs` and `signum` are wrong on purpose, so that a mix-up with the standard ones shows.
#[device]
trait Real: Copy + std::ops::Mul<Output = Self> + std::ops::Add<Output = Self> {
    const HALF: Self;

    fn sqrt(self) -> Self;
    fn floor(self) -> Self;
    fn abs(self) -> Self;

    fn signum(self) -> Self {
        Self::HALF
    }
}

#[device]
impl Real for f32 {
    const HALF: f32 = 0.5;

    fn sqrt(self) -> f32 {
        f32::sqrt(self)
    }

    fn floor(self) -> f32 {
        self.floor()
    }

    fn abs(self) -> f32 {
        self + 100.0
    }
}

#[device]
fn norm<T: Real>(x: T, y: T) -> T {
    (x * x + y * y).sqrt().floor() * T::HALF + x.abs() + T::signum(y)
}

#[device]
impl Cube {
    /// Hides the trait's method.
    fn density(&self) -> i32 {
        11
    }

    /// Has the name of a standard trait's method, but is none.
    fn max(self, other: Self) -> i32 {
        self.0 - other.0
    }
}

#[device]
trait Layered {
    fn layer(self) -> i32;
}

#[device]
impl Layered for Point {
    fn layer(self) -> i32 {
        self.x
    }
}

#[device]
impl Layered for &Point {
    fn layer(self) -> i32 {
        self.y + 100
    }
}

#[device]
impl Layered for &mut Point {
    fn layer(self) -> i32 {
        self.x += 1;
        200
    }
}

/// On an array, Rust prefers this to the method of a slice.
#[device]
trait Ends {
    fn first(&self) -> i32;
}

#[device]
impl Ends for [i32; 2] {
    fn first(&self) -> i32 {
        self[1]
    }
}

#[device]
trait Bits {
    fn count_ones(&self) -> u32;
    fn min(&self) -> i32;
}

#[device]
impl Bits for i16 {
    fn count_ones(&self) -> u32 {
        77
    }

    fn min(&self) -> i32 {
        -5
    }
}

fn a_name_means_the_method_that_rust_chooses(queue: &Queue) -> Outcome {
    operations!(fn resolution, TEXTS(a, b: i32) -> i32 {
        (norm(a as f32, b as f32) * 2.0) as i32;
        { let x = a as f32; (x.abs() + x.signum()) as i32 };
        { let x = a as f32; (&x).abs() as i32 };
        f32::abs(a as f32) as i32;
        <f32>::signum(a as f32) as i32;
        [a as f32].map(f32::abs)[0] as i32;
        (Real::abs(a as f32) + <f32 as Real>::signum(b as f32) * 2.0) as i32;
        Cube(a).density() * 100 + Solid::density(&Cube(a)) + Cube(a).mass() + Cube::density(&Cube(b));
        Cube(a).max(Cube(b));
        { let mut p = Point { x: a, y: b }; digest(&[p.layer(), (&p).layer(), (&mut p).layer(), (&&p).layer(), p.x]) };
        [a, b].first() * 20 + [a, b][..].first().unwrap();
        (a as i16).count_ones() as i32;
        (&(a as i16)).count_ones() as i32;
        Bits::min(&(a as i16)) + Ord::min(a as i16, 2) as i32;
    });
    subject!(resolution).compare(queue, TEXTS, &pairs(queue), equal)
}
