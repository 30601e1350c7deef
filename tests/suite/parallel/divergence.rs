//! A barrier or a sub-group's function that only some work-items reach is a fault on every device. One
//! that all reach works, whether or not the compiler can prove it.

use std::sync::atomic::Ordering::Relaxed;

use sycl::__private::Kernel;
use sycl::prelude::*;
use sycl::{local, overwrite};

use super::{group_sizes, marked};
use crate::harness::{Outcome, expect_error, need};

tests! {
    once: what_is_proved_uniform_is_not_checked;
    on_each_device:
        a_barrier_that_part_of_a_group_reaches_is_a_fault,
        an_early_return_is_a_fault_only_if_it_splits_a_group,
        a_loop_that_some_leave_early_stays_in_bounds,
        paths_that_agree_in_fact_work,
        another_fault_is_told_as_itself,
        a_function_that_part_of_a_sub_group_reaches_is_a_fault,
        sub_groups_may_take_different_paths_between_barriers;
}

/// One item leaves, waits elsewhere, or waits once more than the others.
#[kernel]
fn diverge(item: NdItem<1>, odd_one: usize, way: u32, out: &mut u32) {
    let is_odd_one = item.global_linear_id() == odd_one;
    if is_odd_one && way == 0 {
        return;
    }
    if is_odd_one && way == 1 {
        *out = item.group().reduce(1, Plus); // Elsewhere.
    } else {
        for _ in 0..1 + u32::from(is_odd_one) {
            item.barrier(); // Common.
            *out += 1;
        }
    }
}

fn a_barrier_that_part_of_a_group_reaches_is_a_fault(queue: &Queue) -> Outcome {
    let (range, mut out) = (NdRange::new(10, 5), Buffer::zeroed(queue, 10)?);
    for (odd_one, way, mark) in [
        (0, 0, "Common."),
        (9, 0, "Common."),
        (5, 1, "Elsewhere."),
        (0, 2, "Common."),
        (7, 2, "Common."),
    ] {
        queue.parallel_for(range, diverge::bind(odd_one, way, &mut out))?;
        let words = ["`diverge`", &marked!(mark), "only some work-items", "guard only"];
        expect_error(queue.wait(), Errc::Kernel, &words);
    }
    queue.fill(&mut out, 0)?;
    queue.parallel_for(range, diverge::bind(10, 0, &mut out))?;
    assert_eq!(out.to_vec()?, [1; 10]);
    Ok(())
}

#[kernel]
fn block_sum(item: NdItem<1>, x: &[u32], tile: Local<u32>, total: &mut Reducer<u32, Plus>) {
    let (id, own) = (item.global_linear_id(), item.local_linear_id());
    if id >= x.len() {
        return;
    }
    tile.set(own, x[id]);
    item.barrier(); // First.
    let mut step = tile.len() / 2;
    while step > 0 {
        if own < step {
            tile.set(own, tile.get(own) + tile.get(own + step));
        }
        item.barrier();
        step /= 2;
    }
    if own == 0 {
        total.combine(tile.get(0));
    }
}

fn an_early_return_is_a_fault_only_if_it_splits_a_group(queue: &Queue) -> Outcome {
    let size = if queue.device().has(Aspect::Emulated) { 4 } else { 64 };
    let sum_of_ones = |len| {
        let (x, mut total) = (Buffer::filled(queue, len, 1)?, Buffer::zeroed(queue, 1)?);
        let kernel = block_sum::bind(&x, local(size), overwrite(&mut total));
        queue.parallel_for(NdRange::new(4 * size, size), kernel)?;
        queue.wait().and_then(|()| total.to_vec())
    };
    for len in [1, size + 1, 4 * size - 1] {
        expect_error(sum_of_ones(len), Errc::Kernel, &[&marked!("First."), "only some work-items"]);
    }
    for len in [size, 4 * size] {
        assert_eq!(sum_of_ones(len)?, [len as u32]);
    }
    Ok(())
}

#[kernel]
fn count_from(item: NdItem<1>, first: &usize, bins: &[Atomic<u32>]) {
    for bin in bins.iter().skip(*first) {
        item.barrier(); // Counting.
        bin.fetch_add(1, Relaxed);
    }
}

/// The bins are the start of a longer buffer, whose rest no work-item may touch.
fn a_loop_that_some_leave_early_stays_in_bounds(queue: &Queue) -> Outcome {
    for &size in group_sizes(queue).iter().filter(|&&size| size > 1) {
        let (range, mut all) = (NdRange::new(size, size), Buffer::zeroed(queue, 400)?);
        for odd_one in [0, size - 1] {
            let firsts = Vec::from_iter((0..size).map(|id| if id == odd_one { 0 } else { 100 }));
            let firsts = Buffer::from_slice(queue, &firsts)?;
            queue.parallel_for(range, count_from::bind(&firsts, &mut all.slice_mut(..8)?))?;
            expect_error(queue.wait(), Errc::Kernel, &[&marked!("Counting.")]);
        }
        let firsts = Buffer::filled(queue, size, 6)?;
        queue.parallel_for(range, count_from::bind(&firsts, &mut all.slice_mut(..8)?))?;
        let expected = (0..400).map(|bin| if (6..8).contains(&bin) { size as u32 } else { 0 });
        assert_eq!(all.to_vec()?, Vec::from_iter(expected));
    }
    Ok(())
}

/// Passes each work-item's value to the one before it.
#[device]
fn rotate(item: NdItem<1>, ring: Local<u32>, value: u32) -> u32 {
    let own = item.local_linear_id();
    ring.set(own, value);
    item.barrier();
    let next = ring.get((own + 1) % ring.len());
    item.barrier();
    next
}

/// Each way rotates the values `turns` times, which is the same for a whole group.
#[kernel]
fn agree_in_fact(item: NdItem<1>, way: u32, turns: &u32, ring: Local<u32>, value: &mut u32) {
    let (own, mut history) = (item.local_linear_id() as u32, [0; 8]);
    match way {
        0 => (own..own + turns).for_each(|_| *value = rotate(item, ring, *value)),
        1 => {
            for round in 0..2 * turns {
                if (round + own).is_multiple_of(2) {
                    continue;
                }
                history[round as usize / 2] = *value;
                *value = rotate(item, ring, history[round as usize / 2]);
            }
        }
        2 => {
            for _ in 0..*turns {
                *value = match own % 3 {
                    0 => rotate(item, ring, *value + 5) - 5,
                    _ => rotate(item, ring, 5 + *value) - 5,
                };
            }
        }
        _ => {
            for round in 0.. {
                for _ in 0..own % 3 {
                    if *turns > 100 {
                        item.barrier();
                    }
                }
                let mut is_last = round == *turns;
                while !is_last {
                    *value = rotate(item, ring, *value);
                    is_last = true;
                }
                if item.group().all(round == *turns) {
                    break;
                }
            }
        }
    }
}

fn paths_that_agree_in_fact_work(queue: &Queue) -> Outcome {
    for &size in group_sizes(queue) {
        let turns = Vec::from_iter((0..4 * size).map(|id| (id / size * 2) as u32));
        let (start, turns) =
            (Vec::from_iter(0..4 * size as u32), Buffer::from_slice(queue, &turns)?);
        let mut expected = start.clone();
        for (group, values) in expected.chunks_mut(size).enumerate() {
            values.rotate_left(2 * group % size);
        }
        for way in 0..4 {
            let mut values = Buffer::from_slice(queue, &start)?;
            let kernel = agree_in_fact::bind(way, &turns, local(size), &mut values);
            queue.parallel_for(NdRange::new(4 * size, size), kernel)?;
            assert_eq!(values.to_vec()?, expected, "way {way}, groups of {size}");
        }
    }
    Ok(())
}

#[kernel]
fn fault_in_a_checked_loop(item: NdItem<1>, rounds: &u32, victim: usize, table: &[u32]) {
    for round in 0..*rounds {
        let is_victim = item.local_linear_id() == victim && round == 1;
        let entry = table[usize::from(is_victim)]; // Outside.
        assert!(item.group().reduce(item.sub_group().reduce(entry, Plus), Plus) == 0);
    }
}

fn another_fault_is_told_as_itself(queue: &Queue) -> Outcome {
    let table = Buffer::zeroed(queue, 1)?;
    for &size in group_sizes(queue) {
        let rounds = Buffer::filled(queue, size, 3)?;
        for victim in [0, size - 1] {
            let kernel = fault_in_a_checked_loop::bind(&rounds, victim, &table);
            queue.parallel_for(NdRange::new(size, size), kernel)?;
            expect_error(queue.wait(), Errc::Kernel, &[&marked!("Outside."), "out of bounds"]);
        }
    }
    Ok(())
}

/// One lane of the last sub-group leaves, votes elsewhere, or shuffles once more than the others.
#[kernel]
fn split_sub_group(item: NdItem<1>, lane: usize, way: u32, out: &mut u32) {
    let sub_group = item.sub_group();
    let is_last =
        item.local_linear_id() - sub_group.local_id() + sub_group.size() == item.group().size();
    let is_odd_one = is_last && sub_group.local_id() == lane;
    if is_odd_one && way == 0 {
        return;
    } else if is_odd_one && way == 1 {
        *out = u32::from(sub_group.any(*out == 0)); // Voting.
        return;
    }
    for _ in 0..1 + u32::from(is_odd_one) {
        *out = sub_group.reduce(*out + 1, Plus); // Summing.
    }
}

fn a_function_that_part_of_a_sub_group_reaches_is_a_fault(queue: &Queue) -> Outcome {
    let size = if queue.device().has(Aspect::Emulated) { 6 } else { 102 };
    let (range, mut out) = (NdRange::new(size, size), Buffer::zeroed(queue, size)?);
    queue.parallel_for(range, split_sub_group::bind(size, 0, &mut out))?;
    let sizes = out.to_vec()?;
    assert_eq!(sizes.iter().filter(|&&it| it == sizes[0]).count() % sizes[0] as usize, 0);
    need(sizes[size - 1] > 1, "sub-groups of several work-items")?;
    for (lane, way, mark) in [
        (0, 0, "Summing."),
        (1, 0, "Summing."),
        (0, 1, "Voting."),
        (0, 2, "Summing."),
        (1, 2, "Summing."),
    ] {
        queue.parallel_for(range, split_sub_group::bind(lane, way, &mut out))?;
        expect_error(queue.wait(), Errc::Kernel, &[&marked!(mark), "of a sub-group", "neutral"]);
    }
    Ok(())
}

/// In each round, a sub-group sums ones as often as its first work-item's number says.
#[kernel]
fn own_paths(item: NdItem<1>, rounds: &u32, out: &mut [u32; 2]) {
    let sub_group = item.sub_group();
    let repeats = (item.local_linear_id() - sub_group.local_id()) as u32 % 3;
    for _ in 0..*rounds {
        for _ in 0..repeats {
            out[0] +=
                sub_group.reduce(1, Plus) + u32::from(sub_group.any(sub_group.local_id() == 0));
        }
        out[0] += item.group().reduce(1000, Plus);
    }
    out[1] = rounds * (repeats * (sub_group.size() as u32 + 1) + 1000 * item.group().size() as u32);
}

fn sub_groups_may_take_different_paths_between_barriers(queue: &Queue) -> Outcome {
    for &size in group_sizes(queue) {
        let (rounds, mut out) = (Buffer::filled(queue, size, 2)?, Buffer::zeroed(queue, size)?);
        queue.parallel_for(NdRange::new(size, size), own_paths::bind(&rounds, &mut out))?;
        for [counted, expected] in out.to_vec()? {
            assert!(counted == expected && counted > 0, "{counted}, not {expected}, of {size}");
        }
    }
    Ok(())
}

/// Each barrier and shuffle here depends only on what the whole group or sub-group shares.
#[kernel]
fn provable(item: NdItem<2>, starts: &[usize], tile: Local<f32>, out: &mut f32) {
    let (group, sub_group, row) = (item.group(), item.sub_group(), item.group_id()[0]);
    if row + 1 >= starts.len() {
        return;
    }
    for (index, _) in (starts[row]..starts[row + 1]).step_by(item.local_range()[1]).enumerate() {
        for own in (item.local_linear_id()..tile.len()).step_by(group.size()) {
            if own == index {
                break;
            }
            tile.set(own, *out);
        }
        item.barrier();
    }
    while group.any(*out > 1.0) && group.reduce(*out, Maximum) > group.broadcast(*out, 0) {
        *out /= 2.0;
    }
    if sub_group.id() == 0 && sub_group.all(*out > 0.0) {
        while sub_group.reduce(*out, Plus) < 9.0 {
            *out += sub_group.shuffle_xor(*out, 1);
        }
    }
}

fn checks_of<K: Kernel>() -> usize {
    let faults = &K::entry().program(false).unwrap().ir.faults;
    faults.iter().filter(|site| site.message.contains("only some work-items")).count()
}

fn what_is_proved_uniform_is_not_checked() -> Outcome {
    assert_eq!([checks_of::<provable>(), checks_of::<block_sum>()], [0, 2]);
    Ok(())
}
