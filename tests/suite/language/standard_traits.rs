//! Comparisons, clones, conversions and iterators, implemented for the user's types.

use std::cmp::Ordering;

use sycl::prelude::*;

use super::data::{pairs, wrap};
use super::oracle::{equal, operations, subject};
use crate::harness::Outcome;

tests! {
    on_each_device: standard_traits_call_their_impls;
}

/// Ordered by magnitude, largest first.
#[device]
#[derive(Clone, Copy, Eq)]
struct Rank(i32);

#[device]
impl PartialEq for Rank {
    fn eq(&self, other: &Self) -> bool {
        self.0.abs() == other.0.abs()
    }
}

#[device]
impl PartialEq<i32> for Rank {
    fn eq(&self, other: &i32) -> bool {
        self.0 == other + 1
    }
}

#[device]
impl Ord for Rank {
    fn cmp(&self, other: &Self) -> Ordering {
        other.0.abs().cmp(&self.0.abs())
    }
}

#[device]
impl PartialOrd for Rank {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

#[device]
#[derive(PartialEq, PartialOrd)]
struct Entry(Rank, i32);

/// Counts how often it has been cloned.
#[device]
struct Generation(i32);

#[device]
impl Clone for Generation {
    fn clone(&self) -> Self {
        Self(self.0 + 1)
    }
}

#[device]
impl From<Rank> for i32 {
    fn from(rank: Rank) -> i32 {
        rank.0 * 2
    }
}

/// Its `Ord` runs against its `PartialOrd`, so that a result shows which was used.
#[device]
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd)]
#[expect(clippy::derive_ord_xor_partial_ord)]
struct Cost(i32);

#[device]
impl Ord for Cost {
    fn cmp(&self, other: &Self) -> Ordering {
        other.0.cmp(&self.0)
    }
}

/// A negative one may be compared only with zero, as `clamp` does when that is its minimum.
#[device]
#[derive(PartialEq, Eq, Ord)]
#[expect(clippy::derive_ord_xor_partial_ord)]
struct Fussy(i32);

#[device]
#[allow(clippy::non_canonical_partial_ord_impl)]
impl PartialOrd for Fussy {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        assert!(self.0 >= 0 || other.0 == 0, "compared needlessly");
        self.0.partial_cmp(&other.0)
    }
}

#[device]
struct Collatz(i32);

#[device]
impl Iterator for Collatz {
    type Item = i32;

    fn next(&mut self) -> Option<Self::Item> {
        self.0 = if self.0 % 2 == 0 { self.0 / 2 } else { 3 * self.0 + 1 };
        (self.0 > 4).then_some(self.0)
    }
}

#[device]
fn smaller<T: PartialOrd>(a: T, b: T) -> T {
    if b < a { b } else { a }
}

#[device]
fn widen(x: impl Into<i32>) -> i32 {
    x.into()
}

fn standard_traits_call_their_impls(queue: &Queue) -> Outcome {
    operations!(fn standard, TEXTS(a, b: i32) -> i32 {
        { let (r, s) = (Rank(a), Rank(b)); (r == s) as i32 + 2 * (r < s) as i32 + 4 * (&r >= &s) as i32 + 8 * (r != b) as i32 };
        Rank(a).max(Rank(b)).0 * 400 + Rank(a).min(Rank(b)).0 * 20 + smaller(Rank(a), Rank(b)).0;
        (Entry(Rank(a), 1) < Entry(Rank(b), 2)) as i32 + 2 * (Some([Rank(a)]) == Some([Rank(b)])) as i32;
        [Rank(a), Rank(b), Rank(-2)].iter().max().unwrap().0 + 20 * [Rank(a)].contains(&Rank(b)) as i32;
        [Generation(a)].iter().cloned().map(|g| g.0).sum::<i32>();
        [Cost(a), Cost(b)].iter().max().unwrap().0 * 20 + [Cost(a), Cost(b)].into_iter().min().unwrap().0;
        Cost(a).max(Cost(b)).0 * 20 + Fussy(a - b).clamp(Fussy(0), Fussy(3)).0;
        i32::from(Rank(a)) + widen(Rank(b)) + widen(a as u8);
        { let mut sum = 0; for x in Collatz(a) { sum += x; } sum };
        { let mut all = Collatz(a); let head: i32 = all.by_ref().take(wrap(b, 4)).sum(); head * 100 + all.zip(1..).map(|(x, i)| x % i).count() as i32 };
    });
    subject!(standard).compare(queue, TEXTS, &pairs(queue), equal)
}
