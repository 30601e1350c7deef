//! Where the host would call a standard trait's impl that a kernel cannot, the library refuses.

use std::cmp::Ordering;
use std::iter::{Product, Sum};

use sycl::prelude::*;

use super::refusals::refused;
use crate::harness::{Outcome, expect_error};

tests! {
    on_each_device:
        a_users_sum_or_product_is_refused,
        a_users_clone_order_or_conversion_is_refused,
        the_rest_of_a_users_iterator_is_refused;
}

#[device]
#[derive(Copy, PartialEq, Eq, PartialOrd)]
#[expect(clippy::derive_ord_xor_partial_ord)]
enum Coin {
    Nickel,
    Quarter,
}

impl Sum<Coin> for i32 {
    fn sum<I: Iterator<Item = Coin>>(coins: I) -> i32 {
        coins.fold(1, |sum, coin| sum + 5 + 20 * coin as i32)
    }
}

impl<'a> Product<&'a Coin> for i32 {
    fn product<I: Iterator<Item = &'a Coin>>(coins: I) -> i32 {
        coins.count() as i32
    }
}

impl Sum<i32> for Coin {
    fn sum<I: Iterator<Item = i32>>(_: I) -> Coin {
        Coin::Quarter
    }
}

fn a_users_sum_or_product_is_refused(queue: &Queue) -> Outcome {
    refused!(queue, |x| [Coin::Nickel].into_iter().sum(), ["`sum`", "`fold`"]);
    refused!(queue, |x| None::<Coin>.into_iter().sum(), ["`sum`", "`fold`"]);
    refused!(queue, |x| Iterator::sum([Coin::Nickel].into_iter()), ["`sum`", "`fold`"]);
    refused!(queue, |x| (0..*x).sum::<Coin>() as i32, ["`sum`", "`fold`"]);
    refused!(queue, |x| [Coin::Nickel].iter().product(), ["`product`", "`fold`"]);
    Ok(())
}

#[expect(clippy::non_canonical_clone_impl)]
impl Clone for Coin {
    fn clone(&self) -> Self {
        Self::Quarter
    }
}

impl Ord for Coin {
    fn cmp(&self, other: &Self) -> Ordering {
        (*self as i32).cmp(&(*other as i32))
    }

    fn max(self, _: Self) -> Self {
        Self::Quarter
    }
}

#[device]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Even(i32);

impl TryFrom<i32> for Even {
    type Error = ();

    fn try_from(x: i32) -> Result<Self, ()> {
        if x % 2 == 0 { Ok(Self(x)) } else { Err(()) }
    }
}

// Each call must stay on one line, which the error names.
#[rustfmt::skip]
#[expect(clippy::clone_on_copy)]
fn a_users_clone_order_or_conversion_is_refused(queue: &Queue) -> Outcome {
    refused!(queue, |x| Coin::Nickel.clone() as i32, ["`Clone`", "Coin", "#[device]"]);
    refused!(queue, |x| { let mut all = [Coin::Nickel; 2]; all.fill(Coin::Nickel); all[0] as i32 }, ["`Clone`"]);
    refused!(queue, |x| Coin::Nickel.max(Coin::Nickel) as i32, ["`Ord`", "Coin", "#[device]"]);
    refused!(queue, |x| Even::try_from(*x).is_ok() as i32, ["`try_from`", "#[device]"]);
    Ok(())
}

/// Only its `Iterator` is marked.
#[device]
struct Countdown(i32);

#[device]
impl Iterator for Countdown {
    type Item = i32;

    fn next(&mut self) -> Option<i32> {
        self.0 = self.0.max(0) - 1;
        (self.0 >= 0).then_some(self.0)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.0.max(0) as usize, Some(self.0.max(0) as usize))
    }
}

impl ExactSizeIterator for Countdown {}

impl DoubleEndedIterator for Countdown {
    fn next_back(&mut self) -> Option<i32> {
        None
    }
}

impl IntoIterator for &Countdown {
    type Item = i32;
    type IntoIter = std::ops::Range<i32>;

    fn into_iter(self) -> Self::IntoIter {
        0..self.0
    }
}

impl IntoIterator for Even {
    type Item = i32;
    type IntoIter = std::ops::Range<i32>;

    fn into_iter(self) -> Self::IntoIter {
        0..self.0
    }
}

// Each call must stay on one line, which the error names.
#[rustfmt::skip]
fn the_rest_of_a_users_iterator_is_refused(queue: &Queue) -> Outcome {
    refused!(queue, |x| Countdown(*x).rev().sum(), ["`next_back`"]);
    refused!(queue, |x| Countdown(*x).len() as i32, ["`len`"]);
    refused!(queue, |x| Countdown(*x).skip(1).filter(|x| *x > 0).count() as i32, ["`size_hint`"]);
    refused!(queue, |x| { let mut sum = 0; for x in &Countdown(*x) { sum += x } sum }, ["`&Countdown`"]);
    refused!(queue, |x| (0..3).chain(&Countdown(*x)).sum(), ["`&Countdown`"]);
    refused!(queue, |x| Even(*x).into_iter().start, ["`into_iter`", "Even"]);
    Ok(())
}
