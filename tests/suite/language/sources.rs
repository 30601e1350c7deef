//! The iterators that have state of their own, the methods that stop early or start at the back, and marked sums.

use std::iter::{self, Product, Sum, once, repeat};
use std::num::Wrapping;
use std::ops::ControlFlow;

use sycl::prelude::*;

use super::digest::{digests, drain};
use super::effects::{Stutter, note};
use super::oracle::{all_pairs, equal, subject};
use crate::harness::Outcome;

tests! {
    on_each_device: stateful_iterators_run_the_hosts_closures, consumers_run_the_hosts_closures;
}

/// Each clone is one more than what it is made of.
#[device]
struct Aging(u64);

#[device]
impl Clone for Aging {
    fn clone(&self) -> Self {
        Self(self.0 + 1)
    }
}

fn counts() -> Vec<(u64, u64)> {
    all_pairs(&[0, 1, 2, 3, 5, 6, 9])
}

digests!(fn stateful, STATEFUL(a, b: u64) {
    let (a, b, n, m, mut trace) = (*a, *b, *a as usize, *b as usize, 0);
    let noted = (0..a as u32).map(|x| note(&mut trace, x.into()));
} {
    { let mut it = noted.scan(1, |sum, x| { *sum += x; (*sum != b).then_some(*sum) }); (it.nth(2), drain(it), trace) };
    { let mut it = noted.map_while(|x| (x != b).then_some(x)); (it.by_ref().sum::<u64>(), it.next(), trace) };
    (drain((0..n).inspect(|x| _ = note(&mut trace, *x as u64)).zip(0..m).rev()), trace);
    { let mut it = noted.peekable(); ((it.peek().copied(), it.len()), (it.nth(m), it.next_if_eq(&3)), (it.last(), trace)) };
    { let mut it = noted.peekable(); (it.next_if(|x| *x > b), it.rfind(|x| *x == b), (it.next_back(), it.count(), trace)) };
    { let mut it = noted.peekable(); if let Some(x) = it.peek_mut() { *x = 50; } (drain(it.rev().skip(m)), trace) };
    { let mut it = Stutter(a).peekable(); (it.peek().copied(), it.by_ref().count(), it.next()) };
    { let mut it = Stutter(a).fuse(); (it.nth(m % 3), it.next(), (it.by_ref().count(), it.next())) };
    (drain(noted.fuse().zip(0..m).rev()), trace);
    { let mut it = (0..a).cycle(); (it.nth(m), it.next(), it.take(m).sum::<u64>()) };
    drain(once(Aging(a)).cycle().map(|it| it.0).take(m));
    (drain(repeat(Aging(a)).skip(n).take(m).map(|it| it.0)), drain(repeat(a).take(m).rev().skip(n)));
    { let mut it = iter::repeat_n(Aging(5), n); (it.nth(m).map(|it| it.0), it.len(), it.last().map(|it| it.0)) };
    (iter::repeat_with(|| note(&mut trace, b)).take(n).nth(m), trace);
    (iter::chain(iter::once_with(|| note(&mut trace, 7)), iter::empty::<u64>()).nth(n), trace);
    (iter::successors(Some(a), |x| note(&mut trace, *x).checked_sub(2)).nth(m), trace);
    { let mut at = a; drain(iter::from_fn(|| { at += 1; (at % 4 != 0).then_some(at) }).flat_map(once)) };
});

fn stateful_iterators_run_the_hosts_closures(queue: &Queue) -> Outcome {
    subject!(stateful).compare(queue, STATEFUL, &counts(), equal)
}

#[device]
#[derive(Clone, Copy)]
struct Span(u64, u64);

#[device]
impl Sum for Span {
    fn sum<I: Iterator<Item = Self>>(spans: I) -> Self {
        spans.fold(Self(99, 0), |all, it| Self(all.0.min(it.0), all.1.max(it.1)))
    }
}

#[device]
impl<'a> Sum<&'a Span> for Span {
    fn sum<I>(spans: I) -> Self
    where
        I: Iterator<Item = &'a Span>,
    {
        Self(spans.count() as u64, 0)
    }
}

#[device]
impl Product<Span> for u64 {
    fn product<I: Iterator<Item = Span>>(spans: I) -> u64 {
        spans.map(|it| it.1 - it.0).product()
    }
}

digests!(fn consumers, CONSUMERS(a, b: u64) {
    let (a, b, n, m, mut trace) = (*a, *b, *a as usize, *b as usize, 0);
    let (mut noted, mut other) = ((0..a as u32).map(|x| note(&mut trace, x.into())), 0..b);
    let step = |sum: u64, x: u64| if x == b { Err(sum as u8) } else { Ok(sum * 2 + x) };
} {
    (noted.try_fold(1, step), noted.next(), trace); (noted.try_rfold(1, step), noted.next_back(), trace);
    (noted.try_fold(b, |left, x| left.checked_sub(x)), trace);
    noted.try_for_each(|x| if x > b { ControlFlow::Break(x) } else { ControlFlow::Continue(()) }).break_value();
    (noted.nth_back(m), noted.rfold(1, |sum, x| sum * 3 + x), trace);
    (noted.rposition(|x| x == b), noted.rfind(|x| x % 2 == 0), trace);
    (noted.cmp(other.by_ref()), other.start, trace); (noted.by_ref().partial_cmp([0, 1, b]), noted.len());
    (noted.eq(other), trace); (noted.ne(other.filter(|x| *x != 4)), trace);
    ((0..u64::MAX).map(|x| note(&mut trace, x)).eq(a + 1..), trace);
    ((a as u8..=255).flat_map(|x| [x; 0]).eq(0..b as u8), (a..).flat_map(|x| [x, b]).eq(0..u64::MAX));
    ((a..=u64::MAX).map(|x| note(&mut trace, x)).eq((0..b).chain(b + 7..u64::MAX).chain(0..7)), trace);
    {
        let floats = |last| [1.0, last].into_iter();
        let (x, y) = (a as f32 / b as f32, 2.0);
        [floats(x).lt(floats(y)), floats(x).le(floats(y)), floats(x).gt(floats(y)), floats(x).ge(floats(y))]
    };
    (noted.map(|x| x % (b + 1)).is_sorted(), trace); other.is_sorted_by_key(|x| x ^ a);
    (0..a).map(|x| Span(x + b, x * b)).sum::<Span>().1; [Span(a, b); 3][..n % 4].iter().sum::<Span>().0;
    (0..a).map(|x| Span(x, b)).product::<u64>();
    other.map(|x| Wrapping(x as u8 + 200)).sum::<Wrapping<u8>>().0;
});

fn consumers_run_the_hosts_closures(queue: &Queue) -> Outcome {
    subject!(consumers).compare(queue, CONSUMERS, &counts(), equal)
}
