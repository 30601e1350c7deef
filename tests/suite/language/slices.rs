//! The methods of slices and arrays.

use sycl::prelude::*;

use super::digest::{digests, drain};
use super::iterators::from_both_ends;
use super::oracle::{all_pairs, equal, subject};
use crate::harness::Outcome;

tests! {
    on_each_device: slices_read_as_on_the_host, slices_change_as_on_the_host;
}

pub type Row = [i64; 7];

/// Elements with ties, and beside them a length and two counts, which reach beyond the elements.
pub fn cases() -> Vec<(Row, Row)> {
    let counts = all_pairs(&[0, 1, 2, 3, 6, 7, 8, -1]);
    let case = |len, &(n, m)| ([3, -1, 8, 3, -1, 8, 2], [len, n, m, 4, 5, 6, 7]);
    let of_len = |len| counts.iter().map(move |counts| case(len, counts));
    [0, 1, 2, 6, 7].into_iter().flat_map(of_len).collect()
}

digests!(fn read, READ(a, b: Row) {
    let (s, n, m) = (&a[..b[0] as usize], b[1] as usize, b[2] as usize);
} {
    (s.len(), s.is_empty()); (s.first(), s.last()); s.get(n); s[n];
    s.get(n..m); s.get(n..=m); s.get(n..); s.get(..m); s.get(..=m); s.get(..);
    &s[n..m]; &s[n..]; &s[..m]; &s[n..=m % 9];
    if n >= m || m > s.len() { (0, s) } else {
        // SAFETY: the conditions keep both inside.
        unsafe { (*s.get_unchecked(n), s.get_unchecked(n..m)) }
    };
    s.split_first(); s.split_last(); s.split_at(n); s.contains(&b[1]);
    from_both_ends(s.iter()); from_both_ends(s.chunks(n)); from_both_ends(s.windows(n));
    from_both_ends(s.chunks_exact(n)); s.chunks_exact(n).remainder();
    { let mut chunks = s.chunks_exact(n); (chunks.next_back(), chunks.remainder()) };
    { let mut chunks = s.chunks(n); (chunks.nth(m), chunks.next()) };
    { let mut windows = s.windows(n); (windows.nth(m), windows.len()) };
    { let mut items = s.iter(); (items.nth(n), items.next_back(), items.len()) };
    (s.get(..n) == a.get(3..3 + n % 4), s.cmp(&a[n % 7..]));
    a.map(|x| (x as u8, x > b[1])); a.as_slice().len(); from_both_ends((*a).into_iter().skip(n));
});

fn slices_read_as_on_the_host(queue: &Queue) -> Outcome {
    subject!(read).compare(queue, READ, &cases(), equal)
}

digests!(fn change, CHANGE(a, b: Row) {
    let (mut row, n, m) = (*a, b[1] as usize, b[2] as usize);
    let s = &mut row.as_mut_slice()[..b[0] as usize];
} {
    { if let Some(x) = s.get_mut(n) { *x = 50; } row };
    { if let Some(part) = s.get_mut(n..m) { part.fill(50); } row };
    { if let Some(x) = s.first_mut() { *x += 50; } if let Some(x) = s.last_mut() { *x *= 2; } row };
    // SAFETY: the condition keeps it inside.
    { if n < s.len() { unsafe { *s.get_unchecked_mut(n) = 50 } } row };
    { s.swap(n, m); row }; { s.reverse(); row }; { s[n..].reverse(); row };
    { s[n..].copy_from_slice(&b[m % 8..]); row };
    { let (left, right) = s.split_at_mut(n); left.fill(50); right.reverse(); row };
    {
        let (left, right) = s.split_at_mut(n);
        left.iter_mut().zip(right.iter_mut().rev()).for_each(|(x, y)| std::mem::swap(x, y));
        row
    };
    { for x in s { *x *= 3; } row };
    { for (i, x) in s.iter_mut().enumerate().skip(n).step_by(2) { *x = i as i64; } row };
    { if let Some(x) = s.iter_mut().rev().find(|x| **x > b[1]) { *x = 50; } row };
    { for chunk in s.chunks_mut(n) { chunk.reverse(); } row };
    { for (chunk, x) in s.chunks_exact_mut(n).rev().zip(b) { chunk[0] = *x; } row };
    { let mut count = 0; drain(a.map(|x| { count += x; count }).into_iter()) };
});

fn slices_change_as_on_the_host(queue: &Queue) -> Outcome {
    subject!(change).compare(queue, CHANGE, &cases(), equal)
}
