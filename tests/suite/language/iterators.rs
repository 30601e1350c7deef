//! Ranges, and the methods of iterators, alone and combined.

use std::iter;

use sycl::prelude::*;

use super::digest::{Digest, append, digests, drain};
use super::oracle::{all_pairs, equal, subject};
use super::slices::{Row, cases};
use crate::harness::Outcome;

tests! {
    on_each_device:
        ranges_agree_up_to_the_ends_of_their_types,
        adapters_give_the_hosts_items,
        consumers_give_the_hosts_results;
}

/// The digest of the items from each end in turn, and of the length before each.
#[device]
pub fn from_both_ends<I>(mut items: I) -> u64
where
    I: DoubleEndedIterator<Item: Digest> + ExactSizeIterator,
{
    let (mut digest, mut is_back) = (1, true);
    loop {
        digest = append(digest, items.len() as u64);
        let item = if is_back { items.next_back() } else { items.next() };
        let Some(item) = item else { return digest };
        (digest, is_back) = (append(digest, item.digest()), !is_back);
    }
}

// Each end is a small distance from one of the type's ends, or from its middle.
digests!(fn ranges, RANGES(a, b: [i64; 2]) {
    let (from, to, n, m) = (a[0], b[0], a[1] as usize, b[1] as usize);
    let (low, high) = (from as u8, to as u8);
} {
    ((low..high).contains(&254), (low..=high).contains(&255));
    ((low..high).is_empty(), (low..=high).is_empty(), (*(low..=high).start(), *(low..=high).end()));
    ((low as i8..high as i8).len(), (low as i8..=high as i8).len(), (from as i32..to as i32).len());
    drain((low..high).take(9)); drain((low..=high).take(9)); drain((low..=high).rev().take(9));
    from_both_ends((low..=high).skip(250)); from_both_ends((low as i8..=high as i8).take(n % 9));
    drain((low..high).step_by(n).take(9)); drain((low as i8..=high as i8).step_by(n).take(9));
    drain((low..=high).step_by(n).rev().take(9)); drain((low..high).rev().step_by(n).take(9));
    drain((from..to).step_by(n).take(4)); drain((from..=to).step_by(n).take(4));
    drain((from as u64..=to as u64).rev().take(4)); drain((from..to).skip(n).take(2));
    { let mut range = from..to; (range.nth(n), range.start, range.end) };
    { let mut range = low as i8..high as i8; (range.nth(n), range.nth(m), range.next_back()) };
    { let mut range = from as u64..=to as u64; (range.nth(n), range.next(), range.is_empty()) };
    { let mut range = low..=high; (range.nth(n), range.next_back(), range.contains(&high)) };
    drain((low..).take(3)); drain((0..n % 4).zip(from..));
    drain((from / 2..).step_by(m % 9).take(3));
    (low..=high).take(3).sum::<u8>(); (from..to).take(2).product::<i64>();
});

fn ranges_agree_up_to_the_ends_of_their_types(queue: &Queue) -> Outcome {
    let ends = [0, 1, 5, 127, 128, -6, -2, -1, i64::MIN, i64::MAX - 2, i64::MAX];
    let operands = ends.into_iter().flat_map(|end| [0, 1, 3, 255, 256, -1].map(|n| [end, n]));
    subject!(ranges).compare(queue, RANGES, &all_pairs(&Vec::from_iter(operands)), equal)
}

digests!(fn adapters, ADAPTERS(a, b: Row) {
    let (s, n, m, limit) = (&a[..b[0] as usize], b[1] as usize, b[2] as usize, b[1]);
} {
    from_both_ends(s.iter().map(|x| x * limit).rev());
    from_both_ends(s.iter().cloned().enumerate());
    from_both_ends(s.iter().step_by(n)); from_both_ends(s.iter().take(n));
    from_both_ends(s.iter().copied().skip(n)); from_both_ends(s.iter().zip(0..n % 9));
    from_both_ends(s.iter().skip(n).take(m)); from_both_ends(s.iter().take(n).skip(m));
    from_both_ends(s.iter().skip(m).step_by(n).enumerate());
    drain(s.iter().enumerate().rev().skip(n).step_by(m)); drain(s.iter().step_by(n).step_by(m % 9));
    drain(s.iter().rev().zip(b.iter().skip(n)).rev()); drain(iter::zip(s, *b).skip(n));
    drain(s.iter().filter(|x| **x > limit)); drain(s.iter().filter(|x| **x != limit).rev().take(m));
    drain(s.iter().filter_map(|x| x.checked_rem(limit)).enumerate());
    drain(s.iter().chain(&b[..n % 8]).skip(m)); drain(s.iter().copied().chain(0..limit).rev());
    drain(s.iter().flat_map(|&x| limit..x).step_by(2)); drain(s.chunks(n).rev().flatten());
    drain(s.iter().map(|x| (*x > limit).then_some(x)).flatten());
    drain(s.iter().take_while(|x| **x != limit)); drain(s.iter().skip_while(|x| **x != limit));
    { let mut items = s.iter(); (drain(items.by_ref().take(n)), drain(items)) };
    { let mut it = s.iter(); (it.by_ref().take_while(|x| **x < limit).count(), it.next()) };
    { let mut items = s.iter(); (drain((0..n % 9).zip(&mut items)), items.len()) };
    // A closure runs once for each item, in the order in which they are taken.
    { let mut sum = 0; (drain(s.iter().map(|x| { sum += x; sum }).rev().take(n)), sum) };
    { let mut calls = 0; (drain(s.iter().map(|x| { calls += 1; x }).skip(n % 9).take(m)), calls) };
});

fn adapters_give_the_hosts_items(queue: &Queue) -> Outcome {
    subject!(adapters).compare(queue, ADAPTERS, &cases(), equal)
}

digests!(fn consumers, CONSUMERS(a, b: Row) {
    let (s, n, limit) = (&a[..b[0] as usize], b[1] as usize, b[1]);
    let mut items = s.iter();
} {
    items.fold(limit, |total, x| total * 3 - x); items.copied().reduce(|total, x| total * 3 - x);
    { let mut total = limit; items.for_each(|x| total = total * 3 - x); total };
    items.sum::<i64>(); items.product::<i64>();
    items.map(|x| (x * limit) as i8).sum::<i8>(); items.map(|&x| x as i8).product::<i8>();
    items.map(|&x| x as f32 / 7.0).sum::<f32>();
    items.filter(|x| **x > limit).count(); items.take(n).last(); items.map(|x| x + 1).nth(n);
    (items.find(|x| **x > limit), items.next()); (items.position(|x| *x == limit), items.len());
    (items.find_map(|x| (x - limit).checked_ilog2()), items.len());
    (items.any(|x| *x > limit), items.len()); (items.all(|x| *x != limit), items.len());
    items.skip(n).min(); items.copied().take(n).max(); items.zip(0..9).max();
    // Of equal items, the least is the first and the greatest is the last.
    items.enumerate().min_by_key(|it| it.1); items.enumerate().max_by_key(|it| it.1 % 5);
    items.enumerate().min_by(|x, y| y.1.cmp(x.1)); items.enumerate().max_by(|x, y| y.1.cmp(x.1));
    items.map(|&x| x as f32 / limit as f32).max_by(f32::total_cmp);
    { let mut ahead = items.clone(); (ahead.nth(n), items.next()) };
    { let mut total = 0; while let Some(x) = items.next_back() { total = total * 3 - x; } total };
});

fn consumers_give_the_hosts_results(queue: &Queue) -> Outcome {
    subject!(consumers).compare(queue, CONSUMERS, &cases(), equal)
}
