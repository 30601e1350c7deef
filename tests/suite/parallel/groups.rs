//! Work-groups: positions and local memory.

use std::array;

use bytemuck::{Pod, Zeroable};
use sycl::local;
use sycl::prelude::*;

use super::group_sizes;
use crate::harness::{Outcome, expect_error, need};
use crate::launches::need_speed;

tests! {
    on_each_device:
        an_nd_item_knows_its_place_in_each_number_of_dimensions,
        a_single_task_is_one_item_in_one_group,
        locals_start_zeroed_and_do_not_overlap,
        a_tile_is_transposed_and_tallied,
        groups_past_32_bits_have_an_exact_last_one;
}

/// The global, local and group id, the three ranges, and the three linear ids.
type Place<const D: usize> = [[usize; D]; 9];

#[kernel]
pub fn locate<const D: usize>(item: NdItem<D>, out: &mut [[usize; D]; 9]) {
    assert_eq!(item.group().local_linear_id(), item.local_linear_id());
    assert_eq!(item.group().size(), item.local_range().iter().product::<usize>());
    *out = [
        item.global_id(),
        item.local_id(),
        item.group_id(),
        item.global_range(),
        item.local_range(),
        item.group_range(),
        [item.global_linear_id(); D],
        [item.local_linear_id(); D],
        [item.group_linear_id(); D],
    ];
}

fn place_of<const D: usize>(linear: usize, global: [usize; D], local: [usize; D]) -> Place<D> {
    let id: [_; D] =
        array::from_fn(|d| linear / global[d + 1..].iter().product::<usize>() % global[d]);
    let [in_group, group, groups] = [
        array::from_fn(|d| id[d] % local[d]),
        array::from_fn(|d| id[d] / local[d]),
        array::from_fn(|d| global[d] / local[d]),
    ];
    let flatten =
        |id: [usize; D], range: [usize; D]| [(0..D).fold(0, |sum, d| sum * range[d] + id[d]); D];
    let (in_group_linear, group_linear) = (flatten(in_group, local), flatten(group, groups));
    [id, in_group, group, global, local, groups, [linear; D], in_group_linear, group_linear]
}

fn expect_places<const D: usize>(queue: &Queue, global: [usize; D], local: [usize; D]) -> Outcome {
    let mut out = Buffer::zeroed(queue, global.iter().product())?;
    queue.parallel_for(NdRange::new(global, local), locate::<D>::bind(&mut out))?;
    for (linear, place) in out.to_vec()?.into_iter().enumerate() {
        assert_eq!(place, place_of(linear, global, local), "{global:?} in groups of {local:?}");
    }
    Ok(())
}

fn an_nd_item_knows_its_place_in_each_number_of_dimensions(queue: &Queue) -> Outcome {
    expect_places(queue, [5], [1])?;
    expect_places(queue, [90], [30])?;
    expect_places(queue, [6, 20], [3, 5])?;
    expect_places(queue, [30, 2], [30, 1])?;
    expect_places(queue, [4, 9, 10], [2, 3, 5])?;
    expect_places(queue, [2, 1, 3], [1, 1, 1])?;
    // More than CUDA allows in a block's outermost dimension.
    expect_places(queue, [70, 1, 2], [70, 1, 1])
}

fn a_single_task_is_one_item_in_one_group(queue: &Queue) -> Outcome {
    let mut out = Buffer::zeroed(queue, 1)?;
    queue.single_task(locate::<3>::bind(&mut out))?;
    assert_eq!(out.to_vec()?, [place_of(0, [1; 3], [1; 3])]);

    let mut count = Buffer::filled(queue, 1, 41)?;
    queue.single_task(crate::kernels::increment::bind(&mut count))?;
    assert_eq!(count.to_vec()?, [42]);
    Ok(())
}

#[device]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Record {
    wide: u64,
    real: f32,
    narrow: [u16; 2],
}

#[device]
fn record_of(id: usize) -> Record {
    Record { wide: !(id as u64), real: id as f32 + 0.5, narrow: [id as u16 + 1, 0xffff] }
}

/// Each item fills its place in each local, and reads what the next item left.
#[kernel]
pub fn pass_round(
    item: NdItem<1>,
    bytes: Local<u8>,
    records: Local<Record>,
    triples: Local<[u16; 3]>,
    unused: Local<u32>,
    record: &mut Record,
    small: &mut [u16; 4],
) {
    let (id, own, size) = (item.global_linear_id(), item.local_linear_id(), item.group().size());
    assert!(bytes.len() == size && records.len() == size && unused.is_empty());
    assert_eq!(bytes.get(own), 0);
    assert_eq!(records.get(own), Record { wide: 0, real: 0.0, narrow: [0; 2] });
    assert_eq!(triples.get(own), [0; 3]);
    records.set(own, record_of(id));
    bytes.set(own, !(id as u8));
    triples.set(own, [0xffff, id as u16, 0xfffe]);
    item.barrier();
    let next = (own + 1) % size;
    let [a, b, c] = triples.get(next);
    *record = records.get(next);
    *small = [a, b, c, bytes.get(next).into()];
}

/// There are more groups than a CPU has cores, so later ones get memory that was written.
fn locals_start_zeroed_and_do_not_overlap(queue: &Queue) -> Outcome {
    for &size in group_sizes(queue) {
        let len = 40 * size;
        let (mut records, mut small) = (Buffer::zeroed(queue, len)?, Buffer::zeroed(queue, len)?);
        let each = local(size);
        let kernel = pass_round::bind(each, each, each, local(0), &mut records, &mut small);
        queue.parallel_for(NdRange::new(len, size), kernel)?;
        let next = (0..len).map(|id| id - id % size + (id + 1) % size);
        assert_eq!(records.to_vec()?, Vec::from_iter(next.clone().map(record_of)));
        let expected = next.map(|id| [0xffff, id as u16, 0xfffe, u16::from(!(id as u8))]);
        assert_eq!(small.to_vec()?, Vec::from_iter(expected));
    }
    Ok(())
}

const TILE: usize = 4;

#[kernel]
fn transpose(item: NdItem<2>, n: usize, from: &[u32], to: Scatter<u32>, tile: Local<u32>) {
    let [row, col] = item.global_id();
    let [y, x] = item.local_id();
    let [group_y, group_x] = item.group_id();
    tile.set(y * TILE + x, from[row * n + col]);
    item.barrier();
    to.set((group_x * TILE + y) * n + group_y * TILE + x, tile.get(x * TILE + y));
}

#[kernel]
pub fn tally(value: &u32, bins: &[Atomic<u32>], total: &mut Reducer<u64, Plus>) {
    bins[(value % 4) as usize].fetch_add(1, Ordering::Relaxed);
    total.combine(*value as u64);
}

/// The example `groups`, which by itself runs on the default device only.
fn a_tile_is_transposed_and_tallied(queue: &Queue) -> Outcome {
    let from = Buffer::from_slice(queue, &Vec::from_iter(0..64))?;
    let mut to = Buffer::zeroed(queue, 64)?;
    let shape = NdRange::new([8, 8], [TILE, TILE]);
    queue.parallel_for(shape, transpose::bind(8, &from, &mut to, local(TILE * TILE)))?;
    assert_eq!(to.to_vec()?, Vec::from_iter((0..64).map(|i| i % 8 * 8 + i / 8)));

    let (mut total, mut bins) = (Buffer::zeroed(queue, 1)?, Buffer::zeroed(queue, 4)?);
    queue.parallel_for(64, tally::bind(&to, &mut bins, &mut total))?;
    assert_eq!((bins.to_vec()?, total.to_vec()?), (vec![16; 4], vec![2016]));

    queue.parallel_for(64, tally::bind(&to, &mut Buffer::zeroed(queue, 3)?, &mut total))?;
    expect_error(queue.wait(), Errc::Kernel, &["kernel `tally`", "index out of bounds"]);
    queue.parallel_for(64, tally::bind(&to, &mut bins, &mut total))?;
    assert_eq!(bins.to_vec()?, [32; 4]);
    Ok(())
}

/// Reports the groups from `first` on.
#[kernel]
fn last_groups(item: NdItem<2>, first: usize, out: Scatter<[usize; 3]>) {
    if item.group_linear_id() >= first && item.local_linear_id() == item.group().size() - 1 {
        let [row, column] = item.group_id();
        out.set(item.group_linear_id() - first, [row, column, item.global_linear_id()]);
    }
}

fn groups_past_32_bits_have_an_exact_last_one(queue: &Queue) -> Outcome {
    let expect_last = |rows: usize, columns: usize, width: usize| {
        let mut out = Buffer::zeroed(queue, 1)?;
        let range = NdRange::new([rows, columns * width], [1, width]);
        queue.parallel_for(range, last_groups::bind(rows * columns - 1, &mut out))?;
        assert_eq!(out.to_vec()?, [[rows - 1, columns - 1, rows * columns * width - 1]]);
        Outcome::Ok(())
    };
    expect_last(3, 5, 2)?;
    need_speed(queue)?;
    expect_last(70_001, 241, 256)?;
    need(queue.device().has(Aspect::Gpu), "a GPU, since a CPU is slow to start a group")?;
    expect_last(70_001, 61_357, 1)
}
