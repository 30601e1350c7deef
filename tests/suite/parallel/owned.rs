//! Own rows, own elements of a view, and scattered writes.

use sycl::prelude::*;
use sycl::{f16, local};

use crate::harness::{Outcome, expect_error};

tests! {
    on_each_device:
        each_item_owns_one_row,
        an_index_past_the_own_row_is_a_fault,
        a_view_gives_its_rectangle_and_leaves_the_rest,
        a_view_suits_a_kernel_without_an_item,
        a_view_outside_its_buffer_is_refused,
        checked_and_unchecked_accesses_reach_any_element;
}

/// Running sums along the row, and then a mark in one column.
#[kernel]
pub fn accumulate(item: Item<2>, marked: usize, row: &mut [u16]) {
    let mut sum = 0;
    for element in row.iter_mut() {
        sum += *element;
        *element = sum;
    }
    if !row.is_empty() {
        row[marked] = (item.linear_id() + row.len()) as u16;
    }
}

fn each_item_owns_one_row(queue: &Queue) -> Outcome {
    for (range, width) in [([1, 1], 9), ([3, 91], 3), ([5, 1], 1), ([2, 2], 0), ([0, 3], 0)] {
        let mut expected = Vec::from_iter(0..(range[0] * range[1] * width) as u16);
        let mut rows = Buffer::from_slice(queue, &expected)?;
        queue.parallel_for(range, accumulate::bind(0, &mut rows))?.wait()?;
        for (id, row) in expected.chunks_mut(width.max(1)).enumerate() {
            accumulate(Item::new([id / range[1], id % range[1]], range).unwrap(), 0, row);
        }
        assert_eq!(rows.to_vec()?, expected, "{range:?} rows of {width}");
    }
    Ok(())
}

fn an_index_past_the_own_row_is_a_fault(queue: &Queue) -> Outcome {
    let (mut rows, mut copy) = (Buffer::zeroed(queue, 12)?, Buffer::zeroed(queue, 12)?);
    queue.parallel_for([2, 2], accumulate::bind(3, &mut rows))?;
    queue.copy(&rows, &mut copy)?;
    expect_error(queue.wait(), Errc::Kernel, &["`accumulate`", "index out of bounds"]);
    assert_eq!(copy.to_vec()?, [0; 12]);
    Ok(())
}

#[kernel]
pub fn blend(item: Item<2>, from: &[u8; 3], whole: &u32, to: &mut u32) {
    let [row, column] = item.id();
    *to += u32::from(from[2]) * 1_000_000 + whole * 1000 + (row * 10 + column) as u32;
}

/// The two views and the whole buffer each have a pitch of their own.
fn a_view_gives_its_rectangle_and_leaves_the_rest(queue: &Queue) -> Outcome {
    let from = Buffer::from_slice(queue, &Vec::from_iter((0..6 * 11).map(|i| [0, 0, i])))?;
    for (rows, columns) in [(1..4, 2..7), (0..5, 7..8), (4..5, 0..8), (2..2, 1..3), (0..5, 8..8)] {
        let [height, width] = [rows.len(), columns.len()];
        let whole = Buffer::from_slice(queue, &Vec::from_iter(0..(height * width) as u32))?;
        // The three elements past the last whole row are in no view.
        let mut expected = vec![500; 5 * 8 + 3];
        let mut to = Buffer::from_slice(queue, &expected)?;
        let target = to.view_mut(8, rows.clone(), columns.clone())?;
        assert_eq!(target.extents(), [height, width]);
        let source = from.view(11, 1..=height, 11 - width..)?;
        queue.parallel_for([height, width], blend::bind(source, &whole, target))?;
        for (y, x) in (0..height).flat_map(|y| (0..width).map(move |x| (y, x))) {
            let read = (1 + y) * 11 + 11 - width + x;
            expected[(rows.start + y) * 8 + columns.start + x] +=
                (read * 1_000_000 + (y * width + x) * 1000 + y * 10 + x) as u32;
        }
        assert_eq!(to.to_vec()?, expected, "rows {rows:?}, columns {columns:?}");
    }
    Ok(())
}

/// The rows are longer than a work-group.
fn a_view_suits_a_kernel_without_an_item(queue: &Queue) -> Outcome {
    let mut grid = Buffer::zeroed(queue, 4 * 301)?;
    let interior = grid.view_mut(301, 1..3, 1..300)?;
    queue.parallel_for(interior.extents(), crate::kernels::increment::bind(interior))?;
    queue.parallel_for(4 * 301, crate::kernels::increment::bind(&mut grid))?;
    let is_inside = |i: usize| (1..3).contains(&(i / 301)) && (1..300).contains(&(i % 301));
    assert_eq!(grid.to_vec()?, Vec::from_iter((0..4 * 301).map(|i| 1 + u32::from(is_inside(i)))));
    Ok(())
}

fn a_view_outside_its_buffer_is_refused(queue: &Queue) -> Outcome {
    let mut grid = Buffer::<u32>::zeroed(queue, 14)?;
    let (words, [low, high]) = (["14 elements", "3 whole rows of 4"], [1, 2]);
    expect_error(grid.view(4, ..4, ..), Errc::Invalid, &words);
    expect_error(grid.view(4, .., ..=4), Errc::Invalid, &words);
    expect_error(grid.view(4, high..low, ..), Errc::Invalid, &words);
    expect_error(grid.view_mut(4, .., ..=usize::MAX), Errc::Invalid, &words);
    expect_error(grid.view_mut(0, ..1, ..), Errc::Invalid, &["rows of 0"]);
    Ok(())
}

/// Moves each value to its target through local memory. Neighbouring items write elements that are
/// narrower than a word.
#[kernel]
fn permute(
    item: NdItem<1>,
    target: &usize,
    values: &[f16],
    staged: Local<f16>,
    halves: Scatter<f16>,
    bytes: Scatter<[u8; 3]>,
) {
    let (id, own) = (item.global_linear_id(), item.local_linear_id());
    assert!(id < values.len() && own < staged.len() && *target < halves.len() && !bytes.is_empty());
    // SAFETY: each index is checked above.
    unsafe {
        staged.set_unchecked(own, *values.get_unchecked(id));
        halves.set_unchecked(*target, halves.get_unchecked(*target) + staged.get_unchecked(own));
    }
    let [a, b, _] = bytes.get(*target);
    bytes.set(*target, [b, a, id as u8]);
}

fn checked_and_unchecked_accesses_reach_any_element(queue: &Queue) -> Outcome {
    let targets = Vec::from_iter((0..60).map(|id| id * 7 % 61));
    let values = Vec::from_iter((0..60_u8).map(f16::from));
    let (mut halves, mut bytes) = (vec![f16::ONE; 61], vec![[1, 2, 3]; 61]);
    let (mut new_halves, mut new_bytes) =
        (Buffer::from_slice(queue, &halves)?, Buffer::from_slice(queue, &bytes)?);
    for (id, &target) in targets.iter().enumerate() {
        (halves[target], bytes[target]) = (f16::ONE + values[id], [2, 1, id as u8]);
    }
    let (targets, values) =
        (Buffer::from_slice(queue, &targets)?, Buffer::from_slice(queue, &values)?);
    let range = NdRange::new(60, 20);
    let kernel = permute::bind(&targets, &values, local(20), &mut new_halves, &mut new_bytes);
    queue.parallel_for(range, kernel)?;
    assert_eq!((new_halves.to_vec()?, new_bytes.to_vec()?), (halves, bytes));

    let mut short = Buffer::zeroed(queue, 60)?;
    let kernel = permute::bind(&targets, &values, local(20), &mut new_halves, &mut short);
    queue.parallel_for(range, kernel)?;
    expect_error(queue.wait(), Errc::Kernel, &["`permute`", file!(), "index out of bounds"]);
    Ok(())
}
