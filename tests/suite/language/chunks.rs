//! The methods that cut a slice into parts, or move its elements.

use std::{array, mem};

use sycl::prelude::*;

use super::digest::{Digest, digests, drain};
use super::effects::note;
use super::iterators::from_both_ends;
use super::oracle::{equal, subject};
use super::slices::{Row, cases};
use crate::harness::Outcome;

tests! {
    on_each_device: slices_are_cut_as_on_the_host, elements_move_as_on_the_host;
}

/// The same chunks of a buffer, of a variable or of a constant, whichever `choice` says.
#[device]
fn chunks_anywhere(memory: &[i64], choice: usize) -> u64 {
    let own = [9, memory.len() as i64, 7, 6, 5, 4];
    let all = match choice {
        0 => memory,
        1 => &own[1..],
        _ => &[1, 2, 3, 4, 5],
    };
    let (mut pairs, mut digest) = (all.as_chunks::<2>().0, 0_u64);
    digest ^= (pairs.as_chunks::<2>().0, pairs.as_flattened()).digest();
    while let Some((pair, rest)) = pairs.split_first() {
        (digest, pairs) = ((digest, *pair).digest(), rest);
    }
    digest
}

digests!(fn cut, CUT(a, b: Row) {
    let (s, n, m, mut trace) = (&a[..b[0] as usize], b[1] as usize, b[2] as usize, 0);
    let is_low = |x: &i64| note(&mut trace, (*x + 1) as u64) < n as u64;
} {
    (s.split_at_checked(n), s.as_array::<2>().copied());
    (s.first_chunk::<2>().copied(), s.last_chunk::<6>().copied(), s.first_chunk::<0>().is_some());
    (s.split_first_chunk::<2>(), s.split_last_chunk::<2>().map(|(rest, last)| (rest, *last)));
    (s.as_chunks::<3>(), s.as_rchunks::<3>()); chunks_anywhere(&a[n % 4..], m);
    ([*a, *b][n % 3..].as_flattened(), [[0_u8; 2]; 0].as_flattened().len());
    from_both_ends(s.rchunks(n)); { let it = s.rchunks_exact(n); (it.remainder(), drain(it.skip(m))) };
    { let mut it = s.array_windows::<2>(); (it.nth(n).copied(), it.next_back().map(|[x, y]| x - y)) };
    { let mut it = s.iter(); (it.nth(n), it.next_back(), it.as_slice()) };
    { let part = &a[n % 8..(n % 8 + m % 3).min(7)]; (s.starts_with(part), s.ends_with(part)) };
    (s.strip_prefix(&[3, -1]), s.strip_suffix(&a[n % 8..]));
    { let mut it = s.split(is_low); (it.next_back(), drain(it), trace) };
    (drain(s.rsplit(is_low)), trace); (drain(s.splitn(m, is_low)), trace);
    (drain(s.rsplitn(m, is_low)), trace);
    { let mut it = s.split_inclusive(is_low); (it.nth_back(m % 3), drain(it), trace) };
    {
        let mut it = s.chunk_by(|x, y| note(&mut trace, (x - y + 9) as u64) < 4 * n as u64 % 19);
        ((it.nth(m % 3), it.next_back()), it.last(), trace)
    };
});

fn slices_are_cut_as_on_the_host(queue: &Queue) -> Outcome {
    subject!(cut).compare(queue, CUT, &cases(), equal)
}

digests!(fn shift, SHIFT(a, b: Row) {
    let (mut row, n, m) = (*a, b[1] as usize, b[2] as usize);
    let s = &mut row[..b[0] as usize];
} {
    { s.rotate_left(n); row }; { s.rotate_right(n); row };
    { s.copy_within(n..m, 1); row }; { s.copy_within(n.., m); row };
    { let mut ended = 1..=n % 9; ended.nth(9); s.copy_within(ended, 0); row };
    { s[n..].clone_from_slice(&b[m % 8..]); row };
    { let mut count = 0; s.fill_with(|| { count += 1; count }); row };
    { let (left, right) = s.split_at_mut(n); left.swap_with_slice(right); row };
    { if let Ok([x, y]) = s.get_disjoint_mut([n, m]) { *x -= *y; *y = 50; } row };
    { for [x, y] in &mut s[n..].as_chunks_mut::<2>().0[..] { mem::swap(x, y); } row };
    { if let Some(pair) = s.as_rchunks_mut::<2>().1.get_mut(n) { *pair = [50, 60]; } row };
    { let mut rows = [*a, *b]; rows.as_flattened_mut()[n..].reverse(); rows };
    { if let Some(last) = s.last_chunk_mut::<2>() { last.reverse(); } row };
    { if let Some((x, rest)) = s.split_first_mut() && let Some((y, _)) = rest.split_last_mut() { *x += *y; } row };
    { s.rchunks_exact_mut(n).into_remainder().fill(50); s.chunks_exact_mut(3).into_remainder().reverse(); row };
    { s.split_mut(|x| *x == b[1]).for_each(|part| part.reverse()); row };
    { *row.each_mut()[n] = 50; (row.each_ref(), array::repeat::<_, 3>(m)) };
    {
        let mut rest = s;
        while let Some((first, others)) = mem::take(&mut rest).split_at_mut_checked(2) {
            first.swap(0, 1);
            rest = others;
        }
        row
    };
});

fn elements_move_as_on_the_host(queue: &Queue) -> Outcome {
    subject!(shift).compare(queue, SHIFT, &cases(), equal)
}
