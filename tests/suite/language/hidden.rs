//! A device calls the method that rustc chose, or refuses the call. `tests/messages` has the
//! refusals that rustc makes.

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
        the_cures_give_the_hosts_values;
}

#[device]
trait Tools {
    fn sort(self);
}

#[device]
impl Tools for &mut [i32] {
    fn sort(self) {
        if self[0] < self[1] {
            self.swap(0, 1);
        }
    }
}

#[device]
trait Halfway {
    fn midpoint(self, other: Self) -> Self;
}

#[device]
impl Halfway for i32 {
    fn midpoint(self, other: i32) -> i32 {
        (self + other) >> 1
    }
}

// Each call must stay on one line, which the error names.
#[rustfmt::skip]
fn a_standard_method_that_hides_a_marked_one_is_refused(queue: &Queue) -> Outcome {
    refused!(queue, |x| { let mut all = [*x, 1]; all.as_mut_slice().sort(); all[0] }, ["`sort`", "Trait::sort"]);
    refused!(queue, |x| (-*x).midpoint(0), ["`midpoint`", "Trait::midpoint"]);
    refused!(queue, |x| i32::midpoint(*x, 0), ["midpoint"]);
    Ok(())
}

#[device]
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Pixel(i32, i32);

impl Pixel {
    fn clamp(self, low: Self, high: Self) -> Self {
        Self(self.0.clamp(low.0, high.0), self.1.clamp(low.1, high.1))
    }

    fn midpoint(self, _: Self) -> Self {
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
impl Halfway for Pixel {
    fn midpoint(self, other: Self) -> Self {
        Self(Halfway::midpoint(self.0, other.0), other.1)
    }
}

// Each call must stay on one line, which the error names.
#[rustfmt::skip]
fn an_unmarked_inherent_method_that_hides_a_traits_is_refused(queue: &Queue) -> Outcome {
    refused!(queue, |x| Pixel(*x, 50).clamp(Pixel(0, 0), Pixel(9, 9)).1, ["`clamp`", "`Pixel`", "#[device]"]);
    refused!(queue, |x| Pixel(*x, 50).midpoint(Pixel(0, 0)).1, ["`midpoint`", "`Pixel`", "#[device]"]);
    refused!(queue, |x| Pixel::clamp(Pixel(*x, 50), Pixel(0, 0), Pixel(9, 9)).1, ["clamp", "#[device]"]);
    Ok(())
}

impl PartialEq<Pixel> for &Pixel {
    fn eq(&self, _: &Pixel) -> bool {
        true
    }
}

fn an_unmarked_impl_for_a_reference_is_refused(queue: &Queue) -> Outcome {
    refused!(queue, |x| (&Pixel(*x, 0) == Pixel(2, 0)) as i32, ["`eq`", "#[device]"]);
    Ok(())
}

/// Its bound gives the method, so the type's own does not hide it here.
#[device]
fn halfway<T: Halfway>(a: T, b: T) -> T {
    a.midpoint(b)
}

fn the_cures_give_the_hosts_values(queue: &Queue) -> Outcome {
    operations!(fn cures, TEXTS(a, b: i32) -> i32 {
        { let mut all = [a, b]; Tools::sort(all.as_mut_slice()); digest(&all) };
        Halfway::midpoint(a, b);
        halfway(a, b) * 50 + halfway(Pixel(a, 1), Pixel(b, 2)).0;
        Ord::clamp(Pixel(a, b), Pixel(0, 0), Pixel(3, 3)).1;
        Pixel(a, b).max(Pixel(b, 0)).1 * 50 + Pixel(a, b).min(Pixel(b, 0)).1;
    });
    subject!(cures).compare(queue, TEXTS, &pairs(queue), equal)
}
