//! Neighbouring work-items share wide accesses, whatever the length and the start of their buffers.

use std::fmt::Debug;

use sycl::prelude::*;
use sycl::{Element, f16, overwrite};

use crate::harness::{Outcome, expect_error};

tests! {
    on_each_device:
        elements_of_each_width_are_right_at_any_start_and_length,
        an_element_that_an_item_does_not_store_stays,
        a_slice_that_ends_inside_the_range_faults,
        a_reduction_counts_each_element_at_any_start_and_length;
}

/// Around a pack, and around a group of packs of bytes.
fn lengths(queue: &Queue) -> &'static [usize] {
    if queue.device().has(Aspect::Emulated) { &[17] } else { &[1, 15, 16, 17, 4095, 4096, 4113] }
}

/// Where an input and an output start in their buffers.
const STARTS: [[usize; 2]; 5] = [[0, 0], [1, 0], [0, 3], [2, 2], [16, 32]];

/// The elements around a slice, which must stay as they are.
const MARGIN: usize = 64;

#[kernel]
fn exchange<A: Element, B: Element>(a: &mut A, from_a: &mut A, b: &B, from_b: &mut B) {
    *from_b = *b;
    std::mem::swap(a, from_a);
}

fn expect_exchanges<A, B>(queue: &Queue, a: fn(usize) -> A, b: fn(usize) -> B) -> Outcome
where
    A: Element + PartialEq + Debug,
    B: Element + PartialEq + Debug,
{
    for (&len, [from, to]) in lengths(queue).iter().flat_map(|len| STARTS.map(|it| (len, it))) {
        let all = 0..len + MARGIN;
        let [mut a1, mut a2] = [0, 7].map(|skew| Vec::from_iter(all.clone().map(|i| a(i + skew))));
        let [b1, mut b2] = [0, 7].map(|skew| Vec::from_iter(all.clone().map(|i| b(i + skew))));
        let mut of_a = [Buffer::from_slice(queue, &a1)?, Buffer::from_slice(queue, &a2)?];
        let mut of_b = [Buffer::from_slice(queue, &b1)?, Buffer::from_slice(queue, &b2)?];
        let (from, to, [first, second], [input, output]) =
            (from..from + len, to..to + len, &mut of_a, &mut of_b);
        queue.parallel_for(
            len,
            exchange::<A, B>::bind(
                &mut first.slice_mut(from.clone())?,
                &mut second.slice_mut(to.clone())?,
                &input.slice(from.clone())?,
                &mut output.slice_mut(to.clone())?,
            ),
        )?;
        a1[from.clone()].swap_with_slice(&mut a2[to.clone()]);
        b2[to.clone()].copy_from_slice(&b1[from.clone()]);
        let results = (first.to_vec()?, second.to_vec()?, output.to_vec()?);
        assert!(results == (a1, a2, b2), "from {from:?} to {to:?}");
    }
    Ok(())
}

fn elements_of_each_width_are_right_at_any_start_and_length(queue: &Queue) -> Outcome {
    expect_exchanges(queue, |i| i as u8, |i| !i as i8)?;
    expect_exchanges(queue, |i| f16::from_bits(i as u16), |i| i as u8)?;
    expect_exchanges(queue, |i| i as u8, |i| i as f32)?;
    expect_exchanges(queue, |i| (i as u64) << 31, |i| i as u16)
}

#[kernel]
fn mark_some(item: Item<1>, mark: &[u8], out: &mut u8) {
    if item.linear_id().is_multiple_of(3) {
        *out = mark[0];
    }
}

fn an_element_that_an_item_does_not_store_stays(queue: &Queue) -> Outcome {
    let mark = Buffer::filled(queue, 1, 9)?;
    for &len in lengths(queue) {
        let mut out = Buffer::filled(queue, len, 5)?;
        queue.parallel_for(len, mark_some::bind(&mark, &mut out))?;
        let expected = (0..len).map(|id| if id % 3 == 0 { 9 } else { 5 });
        assert!(out.to_vec()?.into_iter().eq(expected), "{len} items");
    }
    Ok(())
}

#[kernel]
fn copy_what_there_is(item: Item<1>, is_strict: u32, from: &[u8], to: &mut u8) {
    let id = item.linear_id();
    *to = if is_strict == 1 || id < from.len() { from[id] } else { 0 };
}

fn a_slice_that_ends_inside_the_range_faults(queue: &Queue) -> Outcome {
    let whole = Buffer::filled(queue, 64, 1)?;
    for len in [0, 1, 48, 63] {
        let (from, mut to) = (whole.slice(..len)?, Buffer::filled(queue, 64, 2)?);
        queue.parallel_for(64, copy_what_there_is::bind(0, &from, &mut to))?;
        assert!(to.to_vec()?.into_iter().eq((0..64).map(|id| u8::from(id < len))), "{len}");
        queue.parallel_for(64, copy_what_there_is::bind(1, &from, &mut to))?;
        expect_error(queue.wait(), Errc::Kernel, &["index out of bounds"]);
    }
    Ok(())
}

#[kernel]
fn sum_of_products(a: &u8, b: &u16, sum: &mut Reducer<u64, Plus>) {
    sum.combine(u64::from(*a) * u64::from(*b));
}

fn a_reduction_counts_each_element_at_any_start_and_length(queue: &Queue) -> Outcome {
    // The last is longer than one step of all groups.
    let long = if queue.device().has(Aspect::Gpu) { 5_000_011 } else { 1_009 };
    let a = Vec::from_iter((0..long.max(4113) + MARGIN).map(|i| (i % 251) as u8));
    let b = Vec::from_iter((0..a.len()).map(|i| (i % 65_521) as u16));
    let (of_a, of_b) = (Buffer::from_slice(queue, &a)?, Buffer::from_slice(queue, &b)?);
    let mut sum = Buffer::zeroed(queue, 1)?;
    for &len in lengths(queue).iter().chain([&long]) {
        for [i, j] in STARTS {
            let (x, y) = (of_a.slice(i..i + len)?, of_b.slice(j..j + len)?);
            queue.parallel_for(len, sum_of_products::bind(&x, &y, overwrite(&mut sum)))?;
            let products = (0..len).map(|k| u64::from(a[i + k]) * u64::from(b[j + k]));
            assert_eq!(sum.to_vec()?, [products.sum::<u64>()], "{len} from {i} and {j}");
        }
    }
    Ok(())
}
