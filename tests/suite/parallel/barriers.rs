//! Barriers in loops and branches. A CPU driver turns these inside out, which it can get wrong.

use sycl::local;
use sycl::prelude::*;

use super::group_sizes;
use crate::harness::Outcome;
use crate::language::oracle::Random;

tests! {
    on_each_device:
        barriers_order_loops_and_device_functions,
        barriers_may_be_in_what_a_whole_group_skips;
}

/// Puts one pair of neighbours in order, and says whether the group is still unsorted.
#[device]
fn exchange(item: NdItem<1>, keys: Local<u32>, parity: usize) -> bool {
    let own = item.local_linear_id();
    let has_next = own + 1 < keys.len();
    if own % 2 == parity && has_next {
        let (left, right) = (keys.get(own), keys.get(own + 1));
        keys.set(own, left.min(right));
        keys.set(own + 1, left.max(right));
    }
    item.barrier();
    item.group().any(has_next && keys.get(own) > keys.get(own + 1))
}

/// An odd-even sort, whose number of rounds differs between groups. The result is written in
/// reverse, and read back through global memory.
#[kernel]
fn sort_groups(item: NdItem<1>, key: &mut u32, keys: Local<u32>, reversed: Scatter<u32>) {
    let (own, size) = (item.local_linear_id(), item.group().size());
    keys.set(own, *key);
    item.group().barrier();
    'sort: loop {
        for parity in 0..2 {
            if !exchange(item, keys, parity) {
                break 'sort;
            }
        }
    }
    let first = item.group_linear_id() * size;
    reversed.set(first + size - 1 - own, keys.get(own));
    item.barrier();
    *key = reversed.get(first + own);
}

fn barriers_order_loops_and_device_functions(queue: &Queue) -> Outcome {
    let mut random = Random::seeded(4);
    for &size in group_sizes(queue) {
        // The first group is sorted already.
        let noise = (0..2 * size).map(|_| random.bits() as u32);
        let mut expected = Vec::from_iter((0..size as u32).chain(noise));
        let mut keys = Buffer::from_slice(queue, &expected)?;
        let mut reversed = Buffer::zeroed(queue, keys.len())?;
        let range = NdRange::new(keys.len(), size);
        queue.parallel_for(range, sort_groups::bind(&mut keys, local(size), &mut reversed))?;
        expected.chunks_mut(size).for_each(|group| group.sort_by(|a, b| b.cmp(a)));
        assert_eq!(keys.to_vec()?, expected);
        assert_eq!(reversed.to_vec()?, expected);
    }
    Ok(())
}

/// A tree written by hand, whose loop does not run at all for a group of one.
#[device]
fn fold_tree(
    item: NdItem<1>,
    cells: Local<u32>,
    value: u32,
    combine: impl Fn(u32, u32) -> u32,
) -> u32 {
    let (own, mut active) = (item.local_linear_id(), cells.len());
    cells.set(own, value);
    item.barrier();
    while active > 1 {
        let half = active.div_ceil(2);
        if own + half < active {
            cells.set(own, combine(cells.get(own), cells.get(own + half)));
        }
        item.barrier();
        active = half;
    }
    let result = cells.get(0);
    item.barrier();
    result
}

/// The first group leaves at once, and every other one skips a branch. The last group reaches past
/// the end of `values`.
#[kernel]
fn spread(item: NdItem<1>, values: &[u32], cells: Local<u32>, out: Scatter<[u32; 3]>) {
    let (id, group) = (item.global_linear_id(), item.group_linear_id());
    if group == 0 {
        return;
    }
    let value = if id < values.len() { values[id] } else { 0 };
    let greatest = fold_tree(item, cells, value, |a, b| a.max(b));
    let sum = fold_tree(item, cells, value, |a, b| a + b);
    let parity = if group % 2 == 1 { fold_tree(item, cells, value, |a, b| a ^ b) } else { value };
    if id < out.len() && value % 4 != 1 {
        out.set(id, [greatest, sum, parity]);
    }
}

fn barriers_may_be_in_what_a_whole_group_skips(queue: &Queue) -> Outcome {
    let mut random = Random::seeded(8);
    for &size in group_sizes(queue) {
        let values = Vec::from_iter((0..4 * size - size / 2).map(|_| random.below(1000) as u32));
        let input = Buffer::from_slice(queue, &values)?;
        let mut out = Buffer::zeroed(queue, values.len())?;
        let kernel = spread::bind(&input, local(size), &mut out);
        queue.parallel_for(NdRange::new(4 * size, size), kernel)?;
        for (id, result) in out.to_vec()?.into_iter().enumerate() {
            let group = values.chunks(size).nth(id / size).unwrap().iter().copied();
            let own = values[id];
            let parity = if id / size % 2 == 1 { group.clone().fold(0, |a, b| a ^ b) } else { own };
            let folded = [group.clone().max().unwrap(), group.sum(), parity];
            let expected = if id >= size && own % 4 != 1 { folded } else { [0; 3] };
            assert_eq!(result, expected, "item {id}, groups of {size}");
        }
    }
    Ok(())
}
