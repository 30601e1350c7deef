//! A literal has the type that rustc infers for it, from wherever in the function that comes.

use std::ops::Add;

use sycl::prelude::*;

use super::data::pairs;
use super::oracle::{equal, operations, subject};
use super::refusals::refused;
use crate::harness::{Outcome, expect_error};

tests! {
    on_each_device:
        a_returned_impl_trait_gives_types,
        a_literal_that_a_constant_bound_types_is_refused,
        panics_and_casts_give_types;
}

#[device]
fn powers() -> impl Iterator<Item = u32> {
    (0..32).map(|i| 1 << i)
}

#[device]
fn adders(first: i32) -> Option<(u8, impl Iterator<Item = impl Fn(i64) -> i64>)> {
    if first < 0 {
        return None;
    }
    Some((200, (0..3).map(|i| move |a| a + (i << 33))))
}

#[device]
fn large() -> impl Add<i64, Output = i64> + Into<i64> {
    5_000_000_000
}

#[device]
struct Row<T, const N: usize>([T; N]);

#[device]
impl<T, const N: usize> Row<T, N> {
    fn numbered(&self) -> impl Iterator<Item = (&T, i64)> {
        self.0.iter().zip(5_000_000_000..)
    }
}

fn a_returned_impl_trait_gives_types(queue: &Queue) -> Outcome {
    operations!(fn returned, TEXTS(a, b: i32) -> i64 {
        powers().last().unwrap() as i64 + a as i64;
        adders(a).map_or(0, |(small, all)| small as i64 + all.map(|add| add(b as i64)).sum::<i64>());
        large() + a as i64;
        Row([a, b]).numbered().map(|(value, number)| *value as i64 + number).sum::<i64>();
    });
    subject!(returned).compare(queue, TEXTS, &pairs(queue), equal)
}

fn a_literal_that_a_constant_bound_types_is_refused(queue: &Queue) -> Outcome {
    const LEN: usize = 2;
    trait Lanes<const N: usize> {
        type Lane;
    }
    impl<T, const N: usize> Lanes<N> for [T; N] {
        type Lane = T;
    }
    #[device]
    fn lanes() -> impl Lanes<LEN, Lane = u64> {
        [1, 2]
    }
    refused!(queue, |x| (lanes(), 1).1, ["`impl Trait`", "suffix"]);
    Ok(())
}

fn panics_and_casts_give_types(queue: &Queue) -> Outcome {
    operations!(fn typed, TEXTS(a, b: i32) -> i64 {
        { let mask = !0; if a != a { unreachable!("{}", b as u8 & mask) } mask as i64 };
        { let mask = !0; assert!(&(a == a), "{}", (b as u16 & mask).to_string()); mask as i64 };
        { let width = !0 >> 1; assert_eq!(a, a, "{b:width$}"); width as i64 };
        !(const { 3_u16 }) as i64 + a as i64;
        -(const { 200.0 }) as i8 as i64 + a as i64;
        (const { 3_000_000_000 }) as i64 + a as i64;
        ('end: { if a < 0 { break 'end 1; } 3_000_000_000 }) as i64;
    });
    subject!(typed).compare(queue, TEXTS, &pairs(queue), equal)
}
