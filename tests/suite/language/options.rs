//! The methods of `Option`, `Result`, `bool` and `Ordering`, and those that any type may have.

use std::cmp::{self, Ordering};
use std::{array, convert, mem};

use sycl::prelude::*;

use super::digest::{digests, drain};
use super::oracle::{all_pairs, equal, subject};
use crate::harness::Outcome;

tests! {
    on_each_device: options_and_results_agree, comparisons_and_free_functions_agree;
}

const VALUES: [i32; 8] = [i32::MIN, -3, -1, 0, 1, 2, 3, i32::MAX];

// A closure that divides by `b` shows by its fault whether it ran.
digests!(fn options, OPTIONS(a, b: i32) {
    let (a, b) = (*a, *b);
    let (mut x, y) = (if a % 2 == 0 { None } else { Some(a) }, if b < 0 { None } else { Some(b) });
    let result: Result<i32, u8> = if a > 0 { Ok(a) } else { Err(a as u8) };
} {
    (a < b).then(|| a / b); (a < b).then_some(a);
    (x.is_some(), x.is_none()); x.is_some_and(|x| x / b > 0); x.is_none_or(|x| x / b > 0);
    x.unwrap(); x.expect("it is even"); x.unwrap_or(b); x.unwrap_or_else(|| 6 / b);
    (x.unwrap_or_default(), x.map(|x| x as f32).unwrap_or_default());
    x.map(|x| (x / b, x as u8)); x.map_or(7, |x| x / b); x.map_or_else(|| 6 / b, |x| x % b);
    x.and(y); x.and_then(|x| x.checked_div(b)); x.or(y); x.or_else(|| Some(6 / b)); x.xor(y);
    x.filter(|&x| x > b); x.zip(y); x.map(|_| y).flatten(); x.ok_or(b).err();
    (x.as_ref().copied(), y.as_ref().cloned());
    { if let Some(x) = x.as_mut() { *x ^= b; } x };
    (x.take(), x); (x.replace(b), x);
    { *x.insert(b) ^= 8; x }; { *x.get_or_insert(b) ^= 8; x };
    drain(x.iter().chain(&y)); drain(x.into_iter().chain(y).rev()); x.iter().len();
    [x == y, x != y, x < y, x >= y]; x.cmp(&y); x.max(y); Option::<i32>::default().or(x);
    (result.is_ok(), result.is_err()); (result.ok(), result.err());
    result.unwrap(); result.expect("it is not positive"); result.unwrap_or(b);
    result.unwrap_or_else(|error| i32::from(error) / b); result.map(|x| x / b).ok();
    result == Ok(b);
});

fn options_and_results_agree(queue: &Queue) -> Outcome {
    subject!(options).compare(queue, OPTIONS, &all_pairs(&VALUES), equal)
}

digests!(fn general, GENERAL(x, y: i32) {
    let (mut a, mut b) = (*x, *y);
    let (order, mut p, mut q) = (a.cmp(&b), (a & 1, b), (b & 1, a));
} {
    [order.is_eq(), order.is_ne(), order.is_lt(), order.is_le(), order.is_gt(), order.is_ge()];
    order.reverse(); order.then(a.cmp(&1)); order.then_with(|| (6 / b).cmp(&2));
    (order == Ordering::Less, order < Ordering::Greater, order as i8);
    (a.partial_cmp(&b), (a > 0).cmp(&(b > 0))); (a > 0).max(b > 0);
    p.cmp(&q); p.partial_cmp(&q); (p.min(q), p.max(q)); p.clamp(q, (1, 2));
    [a & 1, b].cmp(&[b & 1, a]); [a, b].max([b, 0]); (x.min(y), x.max(y));
    (1, a as f32 / b as f32).partial_cmp(&(1, 0.5));
    (cmp::min(a, b), cmp::max(a, b)); (cmp::min(p, q), cmp::max(p, q)); Ord::max(a, b);
    { mem::swap(&mut a, &mut b); (a, b) }; { mem::swap(&mut p, &mut q); (p, q) };
    { mem::swap(&mut p.0, &mut p.1); p };
    (mem::replace(&mut a, b), a); (mem::replace(&mut p, q), p);
    { drop(a..b); convert::identity(a) };
    { let mut copy = [p, q].clone(); copy[0].1 = 9; (copy, p.clone(), x.clone()) };
    array::from_fn::<_, 4, _>(|index| a.wrapping_mul(index as i32));
    { let running: [i32; 3] = array::from_fn(|_| { a = a.wrapping_add(b); a }); (running, a) };
    (u8::default(), bool::default(), <(i64, [f32; 2])>::default());
    { let zero: i32 = Default::default(); a.max(zero) };
});

fn comparisons_and_free_functions_agree(queue: &Queue) -> Outcome {
    subject!(general).compare(queue, GENERAL, &all_pairs(&VALUES), equal)
}
