//! A device calls the method that rustc chose, or refuses the call. `tests/messages` has the
//! refusals that rustc makes.

use std::cmp::Ordering;
use std::ops::Index;
use std::sync::atomic::{AtomicI32, Ordering::Relaxed};

use sycl::prelude::*;

use super::data::{digest, pairs};
use super::oracle::{equal, operations, subject};
use super::refusals::refused;
use crate::harness::{Outcome, expect_error};

tests! {
    on_each_device:
        a_standard_method_that_hides_a_marked_one_is_refused,
        an_unmarked_inherent_method_that_hides_a_traits_is_refused,
        an_unmarked_impl_for_a_reference_is_refused,
        a_method_named_like_one_of_a_trait_out_of_scope_is_refused,
        an_inherent_method_of_one_instance_is_refused,
        what_a_macro_or_the_host_decides_is_refused,
        blanket_and_conditional_impls_work,
        an_impl_in_a_function_holds_for_an_outer_type,
        the_cures_give_the_hosts_values,
        a_numbers_own_method_and_a_traits_are_told_apart;
}

#[device]
#[allow(clippy::wrong_self_convention, reason = "it is named for a method that kernels lack")]
trait Tools {
    fn as_mut_ptr(self);
}

#[device]
impl Tools for &mut [i32] {
    fn as_mut_ptr(self) {
        if self[0] < self[1] {
            self.swap(0, 1);
        }
    }
}

#[device]
trait Strict {
    fn strict_add(self, other: Self) -> Self;
}

#[device]
impl Strict for i32 {
    fn strict_add(self, other: i32) -> i32 {
        (self + other) >> 1
    }
}

// Each call must stay on one line, which the error names.
#[rustfmt::skip]
fn a_standard_method_that_hides_a_marked_one_is_refused(queue: &Queue) -> Outcome {
    refused!(queue, |x| { let mut all = [*x, 1]; let _ = all.as_mut_slice().as_mut_ptr(); all[0] }, ["`as_mut_ptr`", "Trait::as_mut_ptr"]);
    refused!(queue, |x| (-*x).strict_add(0), ["`strict_add`", "Trait::strict_add"]);
    refused!(queue, |x| i32::strict_add(*x, 0), ["strict_add"]);
    Ok(())
}

#[device]
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Pixel(i32, i32);

impl Pixel {
    fn clamp(self, low: Self, high: Self) -> Self {
        Self(self.0.clamp(low.0, high.0), self.1.clamp(low.1, high.1))
    }

    fn strict_add(self, _: Self) -> Self {
        self
    }
}

#[device]
impl Pixel {
    fn max(self, other: Self) -> Self {
        Self(self.0.max(other.0), self.1.max(other.1))
    }
}

#[device]
impl Strict for Pixel {
    fn strict_add(self, other: Self) -> Self {
        Self(Strict::strict_add(self.0, other.0), other.1)
    }
}

// Each call must stay on one line, which the error names.
#[rustfmt::skip]
fn an_unmarked_inherent_method_that_hides_a_traits_is_refused(queue: &Queue) -> Outcome {
    refused!(queue, |x| Pixel(*x, 50).clamp(Pixel(0, 0), Pixel(9, 9)).1, ["`clamp`", "`Pixel`", "#[device]"]);
    refused!(queue, |x| Pixel(*x, 50).strict_add(Pixel(0, 0)).1, ["`strict_add`", "`Pixel`", "#[device]"]);
    refused!(queue, |x| Pixel::clamp(Pixel(*x, 50), Pixel(0, 0), Pixel(9, 9)).1, ["clamp", "#[device]"]);
    Ok(())
}

impl PartialEq<Pixel> for &Pixel {
    fn eq(&self, _: &Pixel) -> bool {
        true
    }
}

impl PartialOrd<&Pixel> for &mut Pixel {
    fn partial_cmp(&self, _: &&Pixel) -> Option<Ordering> {
        None
    }
}

#[device]
impl Index<usize> for Pixel {
    type Output = i32;

    fn index(&self, _: usize) -> &i32 {
        &self.0
    }
}

impl Index<usize> for &Pixel {
    type Output = i32;

    fn index(&self, _: usize) -> &i32 {
        &self.1
    }
}

// Each call must stay on one line, which the error names.
#[rustfmt::skip]
#[expect(clippy::op_ref)]
fn an_unmarked_impl_for_a_reference_is_refused(queue: &Queue) -> Outcome {
    refused!(queue, |x| (&mut Pixel(*x, 0) < &Pixel(2, 0)) as i32, ["`impl PartialOrd`"]);
    refused!(queue, |x| { let pixel = &Pixel(*x, 0); pixel[0] }, ["`Index` of its own"]);
    refused!(queue, |x| (&Pixel(*x, 0) == Pixel(2, 0)) as i32, ["`eq`", "#[device]"]);
    Ok(())
}

#[device]
impl std::ops::Add for Pixel {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1)
    }
}

#[device]
impl Pixel {
    fn add(&mut self, other: Self) {
        self.0 -= other.0;
    }
}

/// `Float` is not in scope here.
mod without_float {
    use sycl::{Buffer, Errc, Queue, device, f16, kernel};

    use super::{Outcome, expect_error, refused};

    #[device]
    trait Rough: Copy {
        fn sqrt(&self) -> Self {
            *self
        }

        fn to_f64(&self) -> f64 {
            0.0
        }
    }

    #[device]
    impl Rough for f16 {}

    #[device]
    impl Rough for f32 {}

    pub fn is_refused(queue: &Queue) -> Outcome {
        refused!(queue, |x| f16::from_f32(*x as f32).sqrt().to_bits().into(), ["`sqrt`", "scope"]);
        refused!(queue, |x| (*x as f32).to_f64() as i32, ["`to_f64`", "scope"]);
        Ok(())
    }
}

// Each call must stay on one line, which the error names.
#[rustfmt::skip]
fn a_method_named_like_one_of_a_trait_out_of_scope_is_refused(queue: &Queue) -> Outcome {
    refused!(queue, |x| { let mut sum = Pixel(*x, 0); sum.add(sum); sum.0 }, ["`add`", "not in scope"]);
    without_float::is_refused(queue)
}

#[device]
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Pair<T>(T, T);

#[device]
impl<T> Strict for Pair<T> {
    fn strict_add(self, other: Self) -> Self {
        Self(self.0, other.1)
    }
}

impl Pair<u64> {
    fn max(self, _: Self) -> Self {
        self
    }

    fn strict_add(self, _: Self) -> Self {
        self
    }
}

impl Pixel {
    fn into(self) -> Self {
        Self(self.1, self.0)
    }
}

// Each call must stay on one line, which the error names.
#[rustfmt::skip]
fn an_inherent_method_of_one_instance_is_refused(queue: &Queue) -> Outcome {
    refused!(queue, |x| Pair(*x as u64, 1).max(Pair(9, 9)).1 as i32, ["`max`", "#[device]"]);
    refused!(queue, |x| Pair(*x as u64, 1).strict_add(Pair(9, 9)).1 as i32, ["`strict_add`", "#[device]"]);
    refused!(queue, |x| { let same: Pixel = Pixel(*x, 1).into(); same.0 }, ["`into`", "#[device]"]);
    Ok(())
}

#[device]
trait Weight {
    fn weight(&self) -> i32 {
        1
    }
}

macro_rules! weighs {
    ($weight:expr) => {
        fn weight(&self) -> i32 {
            $weight
        }
    };
}

#[device]
impl Weight for Pixel {
    weighs!(2);
}

impl Default for Pixel {
    fn default() -> Self {
        static MADE: AtomicI32 = AtomicI32::new(0);
        Self(MADE.fetch_add(1, Relaxed), 0)
    }
}

fn what_a_macro_or_the_host_decides_is_refused(queue: &Queue) -> Outcome {
    refused!(queue, |x| Pixel(*x, 0).weight(), ["`Weight`", "macro"]);
    refused!(queue, |x| Pixel::default().0, ["default()", "parameter"]);
    Ok(())
}

#[device]
trait Pipe: Copy {
    fn pipe<R>(self, function: impl FnOnce(Self) -> R) -> R {
        function(self)
    }
}

#[device]
impl<T: Copy> Pipe for T {}

#[device]
impl std::ops::Mul<i32> for Pixel {
    type Output = Self;

    #[cfg(false)]
    fn mul(self, _: i32) -> Self {
        self
    }

    #[cfg(true)]
    fn mul(self, factor: i32) -> Self {
        Self(self.0 * factor, self.1)
    }
}

#[device]
impl From<i32> for Pixel {
    fn from(x: i32) -> Self {
        Self(x, -x)
    }
}

/// No operator or call in the callers' own code leads to these impls.
#[device]
fn through_bounds(a: impl Into<Pixel>, b: impl std::ops::Mul<i32, Output = Pixel>) -> i32 {
    a.into().1 * 50 + (b * 3).0
}

fn blanket_and_conditional_impls_work(queue: &Queue) -> Outcome {
    operations!(fn impls, TEXTS(a, b: i32) -> i32 {
        a.pipe(|x| x + b) + Pixel(a, b).pipe(|pixel| pixel.1);
        through_bounds(a, Pixel(b, 0));
        { use std::ops::Add; Pixel(a, 1).add(Pixel(b, 2)).0 };
        { let mut sum = Pixel(a, 1); Pixel::add(&mut sum, Pixel(b, 2)); sum.0 };
        { let open = 16.0; let root: f32 = open.sqrt(); root as i32 + a };
        { let mut own = a; Some(&mut own).copied().unwrap_or(b) };
    });
    subject!(impls).compare(queue, TEXTS, &pairs(queue), equal)
}

#[allow(non_local_definitions)]
fn an_impl_in_a_function_holds_for_an_outer_type(queue: &Queue) -> Outcome {
    operations!(fn inner, TEXTS(a, b: i32) -> i32 {
        { #[device] impl Pixel { fn area(self) -> i32 { self.0 * self.1 } } Pixel(a, b).area() };
    });
    subject!(inner).compare(queue, TEXTS, &pairs(queue), equal)
}

/// Its bound gives the method, so the type's own does not hide it here.
#[device]
fn strictly<T: Strict>(a: T, b: T) -> T {
    a.strict_add(b)
}

fn the_cures_give_the_hosts_values(queue: &Queue) -> Outcome {
    operations!(fn cures, TEXTS(a, b: i32) -> i32 {
        { let mut all = [a, b]; Tools::as_mut_ptr(all.as_mut_slice()); digest(&all) };
        Strict::strict_add(a, b);
        strictly(a, b) * 50 + strictly(Pixel(a, 1), Pixel(b, 2)).0;
        Ord::clamp(Pixel(a, b), Pixel(0, 0), Pixel(3, 3)).1;
        Pixel(a, b).max(Pixel(b, 0)).1 * 50 + Pixel(a, b).min(Pixel(b, 0)).1;
    });
    subject!(cures).compare(queue, TEXTS, &pairs(queue), equal)
}

#[device]
trait Bytes: Sized {
    fn to_le_bytes(self) -> [u8; 4];
    fn from_le_bytes(bytes: [u8; 4]) -> Self;
}

#[device]
impl Bytes for i32 {
    fn to_le_bytes(self) -> [u8; 4] {
        (!self).to_le_bytes()
    }

    fn from_le_bytes(bytes: [u8; 4]) -> i32 {
        i32::from_le_bytes(bytes) ^ 5
    }
}

#[device]
trait Accumulate {
    fn mul(&mut self, other: Self) -> Self;
}

#[device]
impl Accumulate for i32 {
    fn mul(&mut self, other: i32) -> i32 {
        *self += other;
        *self
    }
}

#[device]
impl std::ops::Sub<Pixel> for i32 {
    type Output = i32;

    fn sub(self, other: Pixel) -> i32 {
        self - other.1
    }
}

fn a_numbers_own_method_and_a_traits_are_told_apart(queue: &Queue) -> Outcome {
    use std::ops::{Add, Div, Neg, Rem, Sub};
    operations!(fn namesakes, TEXTS(a, b: i32) -> i32 {
        a.rem(b).add(&a).neg() + (&a).sub(3) + 7.div(b) + a.sub(Pixel(1, b));
        (a as f32).div(4.0).add(0.5).neg() as i32 + sycl::f16::from_f32(b as f32).neg().to_f32() as i32;
        { let mut sum = a; sum.mul(b) * 50 + sum };
        { use std::ops::Mul; a.mul(b).mul(1 << 26) };
        i32::from_le_bytes(a.to_le_bytes()) * 50 + <i32 as Bytes>::from_le_bytes(Bytes::to_le_bytes(b));
        (Pixel(a, b) as Pixel).1 + (Some(a) as Option<i32>).unwrap_or(b);
    });
    subject!(namesakes).compare(queue, TEXTS, &pairs(queue), equal)
}
