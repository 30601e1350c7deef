//! Operands are evaluated in Rust's order, and the impls that Rust calls unasked are called.

use std::ops::{Index, IndexMut};

use sycl::prelude::*;

use super::data::pairs;
use super::oracle::{equal, operations, subject};
use super::refusals::refused;
use crate::harness::{Outcome, expect_error};

tests! {
    on_each_device:
        an_index_may_reassign_what_it_indexes,
        a_mutable_reference_is_passed_on_through_index_mut,
        operators_keep_their_order_and_checks;
}

/// It counts the calls of `index_mut`.
#[device]
struct Counted<T>(T, i32);

#[device]
impl<T> Index<usize> for Counted<T> {
    type Output = T;

    fn index(&self, _: usize) -> &T {
        &self.0
    }
}

#[device]
impl<T> IndexMut<usize> for Counted<T> {
    fn index_mut(&mut self, _: usize) -> &mut T {
        self.1 += 1;
        &mut self.0
    }
}

fn an_index_may_reassign_what_it_indexes(queue: &Queue) -> Outcome {
    operations!(fn indexing, TEXTS(a, b: i32) -> i32 {
        { let all = [a, b, 3]; let mut r = &all[..]; r[..{ r = &r[1..]; 1 }][0] };
        { let (x, y) = (Counted(a, 0), Counted(b, 0)); let mut r = &x; r[{ r = &y; 0 }] };
        { let (x, y) = (([[a]],), ([[b]],)); let mut r = &x; r.0[0][{ r = &y; 0 }] };
    });
    subject!(indexing).compare(queue, TEXTS, &pairs(queue), equal)
}

#[device]
fn set(place: &mut i32, value: i32) {
    *place = value;
}

#[device]
fn replacer(place: &mut i32, value: i32) -> impl FnMut() -> i32 {
    move || std::mem::replace(place, value)
}

#[device]
fn called_as_fn_mut(mut all: Counted<impl FnMut() -> i32>) -> i32 {
    all[0]() * 50 + all.1
}

#[device]
fn only_fn_mut<F: FnMut() -> i32>(function: F) -> F {
    function
}

// Each refused call must stay on one line, which the error names.
#[rustfmt::skip]
#[allow(clippy::redundant_closure)]
fn a_mutable_reference_is_passed_on_through_index_mut(queue: &Queue) -> Outcome {
    operations!(fn passing, TEXTS(a, b: i32) -> i32 {
        { let mut n = a; let mut all = Counted(&mut n, 0); set(all[0], b); all.1 ^ n };
        { let mut n = a; let mut all = Counted(&mut n, 0); let r: &mut i32 = all[0]; let s: &i32 = all[0]; all.1 };
        { let mut n = a; let mut all = Counted(move || { n ^= b; n }, 0); (&mut all[0])() ^ all.1 };
        { let mut n = a; let mut all = Counted(move || { n ^= b; n }, 0); all[0]() * 50 + all[0]() + all.1 };
        { let mut n = a; let r = &mut n; let mut all = Counted(|| std::mem::replace(r, b), 0); all[0]() * 50 + all.1 };
        { let mut n = a; let mut all = Counted(replacer(&mut n, b), 0); all[0]() * 50 + all.1 };
        { let all = Counted(|| a + b, 0); all[0]() * 50 + all.1 };
        { let mut f = only_fn_mut(|| a); let mut all = Counted(move || f(), 0); (&mut all[0])() * 50 + all.1 };
        called_as_fn_mut(Counted(|| a + b, 0));
    });
    subject!(passing).compare(queue, TEXTS, &pairs(queue), equal)?;
    refused!(queue, |x| { let mut add = || *x += 1; Counted(|| add(), 0)[0](); 0 }, ["`IndexMut`", "borrow"]);
    refused!(queue, |x| { let mut one = only_fn_mut(|| 1); Counted(move || one(), 0)[0]() }, ["`IndexMut`", "borrow"]);
    Ok(())
}

#[device]
struct Divisor(i32);

#[device]
impl PartialEq for Divisor {
    fn eq(&self, other: &Self) -> bool {
        10 / self.0 == 10 / other.0
    }
}

#[device]
#[derive(PartialEq)]
enum Scaled {
    Narrow(Divisor, u32),
    Wide(Divisor, usize),
}

fn operators_keep_their_order_and_checks(queue: &Queue) -> Outcome {
    operations!(fn ordered, TEXTS(a, b: i32) -> i32 {
        { let (mut all, mut i) = ([0; 2], 0usize); let values = [&a, &b]; all[i] ^= values[{ i += 1; i } as usize]; all[0] };
        (Scaled::Narrow(Divisor(0), a as u32) == Scaled::Narrow(Divisor(1), b as u32)) as i32;
        (Scaled::Wide(Divisor(a), 1) == Scaled::Wide(Divisor(1), 2)) as i32;
    });
    subject!(ordered).compare(queue, TEXTS, &pairs(queue), equal)?;
    #[allow(arithmetic_overflow, reason = "the count does not fit the operand's type")]
    {
        operations!(fn shifted, TEXTS(a, b: i32) -> i32 { ((a as u8) >> 256) as i32; });
        subject!(shifted).compare(queue, TEXTS, &pairs(queue), equal)
    }
}
