//! Sorting, selection and binary search.

use std::cmp::{Ordering, Reverse};

use sycl::prelude::*;

use super::digest::digests;
use super::effects::note;
use super::oracle::{Random, equal, subject};
use crate::harness::Outcome;

tests! {
    on_each_device: slices_are_sorted_and_searched_as_on_the_host;
}

const MOST: usize = 150;

/// The elements, or else a length and an index.
type Row = [u8; MOST];

/// Lengths on both sides of each threshold, with elements that are random, few, ordered, and bad for a pivot.
fn cases() -> Vec<(Row, Row)> {
    let (mut random, mut cases) = (Random::seeded(24), Vec::new());
    for len in [0, 1, 2, 3, 16, 17, 20, 21, 32, 33, 34, 47, 64, 65, 66, 100, MOST] {
        for pattern in 0..7 {
            let elements = std::array::from_fn(|at| match pattern {
                0 | 1 => random.below(256),
                2 => 7 * random.below(3),
                3 => at,
                4 => MOST - at,
                5 => at.min(len.abs_diff(at)),
                _ => at * usize::from(at != len * 2 / 3),
            } as u8);
            for index in [0, len.saturating_sub(1), len / 2, random.below(len + 2)] {
                cases.push((elements, std::array::from_fn(|at| [len, index][at % 2] as u8)));
            }
        }
    }
    cases
}

/// Its order ignores the two low bits, and faults on a pair that is far out of order.
#[device]
#[derive(Clone, Copy, PartialEq)]
struct Coarse(u8);

#[device]
impl PartialOrd for Coarse {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        assert!(self.0.saturating_sub(other.0) < 200, "far out of order");
        (self.0 >> 2).partial_cmp(&(other.0 >> 2))
    }
}

// The keys leave ties. Only a stable sort, or a short slice, has to put those in the host's order.
digests!(fn sorts, SORTS(a, b: Row) {
    let (mut row, len, n, mut trace) = (*a, b[0] as usize, b[1] as usize, 0);
    let mut key = |x: &u8| note(&mut trace, u64::from(*x)) >> 2;
    let s = &mut row[..len];
} {
    { s.sort(); row }; { s.sort_by_key(|x| Reverse(x >> 3)); row };
    { s.sort_unstable(); row }; { s.sort_unstable_by(|x, y| y.cmp(x)); row };
    { s[..len.min(20)].sort_by(|x, y| key(x).cmp(&key(y))); (row, trace) };
    { s[..len.min(20)].sort_unstable_by_key(key); (row, trace) };
    { s[..len.min(16)].select_nth_unstable_by_key(n % 18, key); (row, trace) };
    {
        let (low, middle, high) = s.select_nth_unstable(n);
        let sum = |part: &[u8]| part.iter().map(|x| u64::from(*x).pow(3)).sum::<u64>();
        ((low.iter().max(), high.iter().min()), *middle, (sum(low), sum(high)))
    };
    { let mut nine = a.first_chunk::<9>().unwrap().map(f32::from); *nine.select_nth_unstable_by(4, f32::total_cmp).1 };
    (s.binary_search(&b[1]), s.partition_point(|x| *x < b[1]));
    (s.binary_search_by_key(&(n as u64 >> 2), key), trace);
    (s.is_sorted(), s.is_sorted_by(|x, y| x > y)); (s.is_sorted_by_key(key), trace);
    a.map(Coarse)[..len].is_sorted();
    // A comparison that contradicts itself may leave any order, but no other elements.
    {
        let fickle = |x: &u8, y: &u8| (x % 3).cmp(&(y % 3)).then(Ordering::Less);
        s.select_nth_unstable_by(n, fickle);
        s.iter().map(|x| u64::from(*x).pow(3)).sum::<u64>()
    };
});

fn slices_are_sorted_and_searched_as_on_the_host(queue: &Queue) -> Outcome {
    subject!(sorts).compare(queue, SORTS, &cases(), equal)
}
