//! Iterators call closures and the user's impls as often as on the host, and in the same order.

use std::iter::FusedIterator;

use sycl::prelude::*;

use super::digest::{Digest, append, digests, drain};
use super::oracle::{all_pairs, equal, subject};
use crate::harness::Outcome;

tests! {
    on_each_device:
        zip_runs_the_closures_that_the_host_runs,
        skipping_runs_the_closures_that_the_host_runs,
        chain_and_flatten_ask_an_ended_iterator_as_the_host_does;
    // The native CPU runs `core` itself, which walks where it counts on the optimiser.
    on_each_device(|device| !device.has(Aspect::Native)): skipping_does_not_walk;
}

/// Adds the item to a record of the calls so far.
#[device]
pub fn note(trace: &mut u64, item: u64) -> u64 {
    *trace = append(*trace, item + 1);
    item
}

/// Gives `None` on every third call, and goes on afterwards.
#[device]
pub struct Stutter(pub u64);

#[device]
impl Iterator for Stutter {
    type Item = u64;

    fn next(&mut self) -> Option<u64> {
        self.0 += 1;
        (!self.0.is_multiple_of(3)).then_some(self.0)
    }
}

/// Counts its calls, even those after its end.
#[device]
struct Ending(u64);

#[device]
impl Iterator for Ending {
    type Item = u64;

    fn next(&mut self) -> Option<u64> {
        self.0 += 1;
        (self.0 < 3).then_some(self.0)
    }
}

impl FusedIterator for Ending {}

/// The lengths and counts that the kernels combine.
fn counts() -> Vec<(u64, u64)> {
    all_pairs(&[0, 1, 2, 3, 5, 6, 9, u64::MAX])
}

digests!(fn zips, ZIPS(a, b: u64) {
    let (n, m, mut trace) = (*a as usize, *b as usize, 0);
    let (row, mut other) = ([4, 5, 6, 7, 8, 9, 1, 2], 0..*a % 8);
    let (short, noted) = (&row[..n % 8], (0..6_u32).map(|x| note(&mut trace, x.into())));
} {
    { let three = [1, 2, 3]; drain((0..8).map(|i| three[i]).zip(short.iter().take(3))) };
    { let three = [1, 2, 3]; drain((0..8).map(|i| three[i]).zip(&row[..n % 4])) };
    (drain(noted.zip(short)), trace); (noted.zip(short).nth(m), trace);
    (drain(noted.zip(short).rev().take(m)), trace); (drain(noted.skip(m).zip(short)), trace);
    (drain(noted.rev().zip(short)), trace); (noted.rev().zip(short).count(), trace);
    (drain(noted.zip([1, 2, 3])), trace); (noted.skip(m).zip([1, 2, 3]).count(), trace);
    (noted.zip(other.by_ref()).count(), trace, other.start);
    (noted.zip(short.iter().filter(|x| **x > 4)).count(), trace);
    (noted.flat_map(|x| [x, x]).zip(short).count(), trace);
    (noted.flat_map(|_| &row[..2]).zip(short).count(), trace);
    { let mut all = noted.zip(short).zip(0..m); (all.next_back(), all.nth(1), trace) };
});

fn zip_runs_the_closures_that_the_host_runs(queue: &Queue) -> Outcome {
    subject!(zips).compare(queue, ZIPS, &counts(), equal)
}

digests!(fn skips, SKIPS(a, b: u64) {
    let (n, m, mut trace) = (*a as usize, *b as usize, 0);
    let (mut range, mut closed) = (*a as u8..*b as u8, *a as u8..=*b as u8);
    let noted = (0..6_u32).map(|x| note(&mut trace, x.into()));
} {
    (noted.skip(n).nth(m), trace); (noted.skip(n).take(m).count(), trace);
    (noted.take(n).rev().nth(m), trace); (noted.skip(n).rev().nth(m), trace);
    (noted.step_by(n).nth(m % 7), trace); (noted.step_by(n).rev().last(), trace);
    (noted.enumerate().skip(n).last(), trace);
    (noted.take(n).chain(0..3).nth(m), trace);
    (noted.skip_while(|x| x < a).zip(0..m).count(), trace);
    { let mut it = Stutter(0).take(n % 7); (it.by_ref().count(), it.by_ref().count(), it.next()) };
    { let mut it = Stutter(*a % 3).step_by(2); (it.nth(m % 7), it.next()) };
    (range.by_ref().step_by(2).next(), range.start); (range.by_ref().step_by(2).last(), range.start);
    (range.by_ref().rev().nth(3), range.start, range.end);
    (closed.nth(3), *closed.start(), *closed.end());
    (closed.by_ref().rev().nth(3), *closed.start(), *closed.end());
    { let mut at = n..=m; (at.nth(2), [1, 2, 3, 4, 5, 6].get(at)) };
    { let mut open = *a as u8..; (open.nth(m % 300), open.start) };
});

fn skipping_runs_the_closures_that_the_host_runs(queue: &Queue) -> Outcome {
    subject!(skips).compare(queue, SKIPS, &counts(), equal)
}

digests!(fn joins, JOINS(a, b: u64) {
    let (n, m, mut trace) = (*a as usize, *b as usize, 0);
    let noted = (0..*a % 7).map(|x| note(&mut trace, x));
} {
    { let mut it = Stutter(*a % 3).flat_map(|x| 0..x); (it.nth(m), it.next(), it.next()) };
    { let mut rows = Ending(0); let mut it = rows.by_ref().flat_map(Some); (it.nth(m), it.next(), rows.0) };
    { let mut it = Stutter(0).chain(Stutter(*a % 3)); (it.nth(m), it.next(), it.next()) };
    { let mut it = noted.chain(0..3); (it.next_back(), it.nth(m), trace) };
    (noted.flat_map(|x| 0..x).take(0).chain(0..3).nth(m), trace);
    (noted.flat_map(Some).take(0).chain(0..3).nth(m), trace);
    (drain(noted.flat_map(|x| 0..x).rev().skip(m)), trace);
    { let mut it = noted.flat_map(|x| [x, x + 9]); (it.nth(m), it.next_back(), drain(it)) };
    drain((0..4).flat_map(|x| u8::try_from(x * (n % 200))));
});

fn chain_and_flatten_ask_an_ended_iterator_as_the_host_does(queue: &Queue) -> Outcome {
    subject!(joins).compare(queue, JOINS, &counts(), equal)
}

const FAR: u64 = 1 << 60;

/// None of these ends if it makes the items that it passes over.
#[kernel]
#[expect(clippy::iter_skip_next)]
fn jumps(far: u64, out: &mut [u64; 12]) {
    let (long, half) = (0..far, far as usize / 2);
    let flipped = long.clone().map(|x| x ^ 1);
    *out = [
        (long.clone().last(), long.clone().max(), (0..=far).count()).digest(),
        long.clone().rev().skip(half).step_by(half / 2).sum(),
        (0..far as usize).step_by(2).rev().nth(half - 1).digest(),
        long.clone().enumerate().skip(half).take(half).last().digest(),
        long.clone().chain(0..=far).nth(half * 3).digest(),
        long.clone().chain(0..=far).count().digest(),
        (1..3).flat_map(|x| x..far).skip(half * 3).next().digest(),
        (far..).skip(half).step_by(half).nth(1).digest(),
        long.clone().by_ref().take(half).nth(half - 1).digest(),
        flipped.clone().skip(half).step_by(half / 2).sum(),
        flipped.clone().zip(5..far).nth(half).digest(),
        flipped.step_by(4).count().digest(),
    ];
}

fn skipping_does_not_walk(queue: &Queue) -> Outcome {
    let (half, mut out) = (FAR / 2, Buffer::zeroed(queue, 1)?);
    queue.parallel_for(1, jumps::bind(FAR, &mut out))?;
    let expected = [
        (Some(FAR - 1), Some(FAR - 1), FAR + 1).digest(),
        half - 1 + half / 2 - 1,
        Some(0).digest(),
        Some((FAR - 1, FAR - 1)).digest(),
        Some(half).digest(),
        2 * FAR + 1,
        Some(half + 3).digest(),
        Some(2 * FAR).digest(),
        Some(half - 1).digest(),
        half + 1 + half + half / 2 + 1,
        Some((half + 1, half + 5)).digest(),
        FAR / 4,
    ];
    assert_eq!(out.to_vec()?, [expected]);
    Ok(())
}
