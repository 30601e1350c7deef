//! A barrier or a sub-group's function that only some work-items reach is a fault on every device. One
//! that all reach works, whether or not the compiler can prove it.

use std::sync::atomic::Ordering::Relaxed;

use sycl::__private::Kernel;
use sycl::prelude::*;
use sycl::{Number, Operation, local, overwrite};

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
        sub_groups_may_take_different_paths_between_barriers,
        waiting_at_a_uniform_barrier_for_a_divergent_one_is_a_fault,
        waiting_at_a_uniform_shuffle_for_a_divergent_one_is_a_fault,
        all_copies_of_a_sub_groups_call_are_one_call,
        work_items_may_reach_a_call_in_different_rounds,
        a_result_varies_if_work_items_get_it_from_different_rounds,
        a_generic_call_is_one_call_unless_its_own_types_differ,
        each_work_item_may_name_another_to_broadcast_from;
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

/// Runs a kernel in two groups of four, and returns each work-item's result.
macro_rules! results {
    ($queue:expr, $kernel:ident($($argument:expr),*)) => {{
        let mut out = Buffer::<u32>::zeroed($queue, 8)?;
        $queue.parallel_for(NdRange::new(8, 4), $kernel::bind($($argument,)* &mut out))?;
        $queue.wait().and_then(|()| out.to_vec())
    }};
}

/// The `return` puts the barrier that all reach into the code that is checked.
#[kernel]
fn skip_a_barrier(item: NdItem<1>, skipper: usize, len: usize, out: &mut u32) {
    if len != 0 {
        if item.local_linear_id() != skipper {
            item.barrier(); // Skipped.
        }
        item.barrier(); // Reached.
        if item.global_linear_id() >= len {
            return;
        }
    }
    item.barrier();
    *out = 7;
}

fn waiting_at_a_uniform_barrier_for_a_divergent_one_is_a_fault(queue: &Queue) -> Outcome {
    for (skipper, mark) in [(0, "Reached."), (1, "Skipped.")] {
        let result = results!(queue, skip_a_barrier(skipper, 8));
        expect_error(result, Errc::Kernel, &[&marked!(mark), "only some work-items"]);
    }
    assert_eq!(results!(queue, skip_a_barrier(4, 8))?, [7; 8]);
    Ok(())
}

#[kernel]
fn skip_a_shuffle(item: NdItem<1>, skipper: usize, way: u32, out: &mut u32) {
    let sub_group = item.sub_group();
    let takes_part = sub_group.local_id() != skipper;
    if way == 0 {
        for _ in 0..sub_group.broadcast(*out + 1, 0) {
            if takes_part {
                *out = sub_group.reduce(1, Plus);
            }
            *out = sub_group.shuffle_xor(*out, 1);
            item.barrier();
        }
    } else {
        if takes_part {
            *out = sub_group.reduce(1, Plus);
        }
        *out = sub_group.shuffle_xor(*out, 1);
        if *out > 100 {
            return;
        }
    }
    *out = sub_group.reduce(*out, Maximum);
}

fn waiting_at_a_uniform_shuffle_for_a_divergent_one_is_a_fault(queue: &Queue) -> Outcome {
    let sizes = results!(queue, skip_a_shuffle(4, 0))?;
    need(sizes[0] > 1, "sub-groups of several work-items")?;
    for (skipper, way) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
        let result = results!(queue, skip_a_shuffle(skipper, way));
        expect_error(result, Errc::Kernel, &["only some work-items of a sub-group"]);
    }
    Ok(())
}

/// The mean of the sub-group's values. Each value takes two shuffles.
#[device]
fn mean(item: NdItem<1>, value: u64) -> u32 {
    let sum = item.sub_group().reduce(value << 31, Plus);
    (sum >> 31) as u32 / item.sub_group().size() as u32
}

/// Each way has one call in the source, of which work-items reach different inlined copies.
#[kernel]
#[allow(clippy::if_same_then_else)]
fn copied_call(item: NdItem<1>, way: u32, out: &mut u32) {
    let (sub_group, own) = (item.sub_group(), item.local_linear_id() as u32);
    let (size, is_even) = (sub_group.size() as u32, own.is_multiple_of(2));
    match (way, if is_even { Ok(4) } else { Err(4) }) {
        (0, Ok(value) | Err(value)) if value > 0 => *out = sub_group.reduce(value, Plus) / size,
        (1, _) => (own..4).chain(0..own).for_each(|_| *out += sub_group.reduce(1, Plus) / size),
        (2, _) => *out = if is_even { mean(item, 3) + 1 } else { 1 + mean(item, 3) },
        _ if is_even => *out = mean(item, 4),
        _ => {
            mean(item, 4);
            *out = 4;
        }
    }
}

fn all_copies_of_a_sub_groups_call_are_one_call(queue: &Queue) -> Outcome {
    for way in 0..4 {
        assert_eq!(results!(queue, copied_call(way))?, [4; 8], "way {way}");
    }
    Ok(())
}

#[device]
fn total<T: Number, Op: Operation<T>>(item: NdItem<1>, value: T, operation: Op) -> T {
    item.group().reduce(value, operation) // Generic.
}

/// Each work-item takes part in one sum, but at a time of its own.
#[kernel]
fn take_turns(item: NdItem<1>, way: u32, out: &mut u32) {
    let own = item.local_linear_id() as u32;
    if way == 0 {
        for round in 0..4 {
            if round == own {
                *out = item.group().reduce(round, Plus);
            }
        }
    } else {
        if own < 2 {
            *out = total(item, own, Plus);
        }
        if own >= 2 {
            *out += total(item, own, Plus);
        }
    }
}

fn work_items_may_reach_a_call_in_different_rounds(queue: &Queue) -> Outcome {
    for way in 0..2 {
        assert_eq!(results!(queue, take_turns(way))?, [6; 8], "way {way}");
    }
    Ok(())
}

/// All reach the middle `total`, but there the first work-item is at its second sum, and the others at their first.
#[kernel]
fn out_of_step(item: NdItem<1>, is_on: u32, early: u32, out: &mut u32) {
    let (is_first, mut rounds) = (item.local_linear_id() == 0, 0);
    if is_on != 0 {
        if is_first {
            total(item, early, Maximum);
        }
        rounds = total(item, 1_u32, Maximum);
        if !is_first {
            total(item, 1_u32, Maximum);
        }
    }
    for _ in 0..rounds {
        item.barrier(); // Rounds.
        *out += 1;
    }
}

fn a_result_varies_if_work_items_get_it_from_different_rounds(queue: &Queue) -> Outcome {
    assert_eq!(results!(queue, out_of_step(1, 1))?, [1; 8]);
    expect_error(results!(queue, out_of_step(1, 2)), Errc::Kernel, &[&marked!("Rounds.")]);
    Ok(())
}

#[device]
fn wait_and_give<const N: u32>(item: NdItem<1>) -> u32 {
    item.barrier();
    N
}

#[kernel]
fn mix_instances(item: NdItem<1>, way: u32, out: &mut u32) {
    *out = match (way, item.local_linear_id().is_multiple_of(2)) {
        (0, true) => wait_and_give::<1>(item),
        (0, false) => wait_and_give::<2>(item),
        (1, true) => total(item, 1, Maximum),
        (2, true) => total(item, 1.0_f32, Plus) as u32,
        _ => total(item, 1, Plus),
    };
}

fn a_generic_call_is_one_call_unless_its_own_types_differ(queue: &Queue) -> Outcome {
    assert_eq!(results!(queue, mix_instances(0))?, [1, 2].repeat(4));
    for way in [1, 2] {
        expect_error(results!(queue, mix_instances(way)), Errc::Kernel, &[&marked!("Generic.")]);
    }
    assert_eq!(results!(queue, mix_instances(3))?, [4; 8]);
    Ok(())
}

#[kernel]
fn gather(item: NdItem<1>, way: u32, out: &mut u32) {
    let (group, sub_group, own) = (item.group(), item.sub_group(), item.local_linear_id());
    let next = group.broadcast(own as u32, (own + 1) % 4);
    *out = 10 * next + group.broadcast(next, 3 - own);
    let opposite = sub_group.size() - 1 - sub_group.local_id();
    assert!(sub_group.broadcast(sub_group.local_id(), opposite) == opposite);
    for _ in 0..way * next {
        item.barrier(); // Gathered.
    }
}

fn each_work_item_may_name_another_to_broadcast_from(queue: &Queue) -> Outcome {
    assert_eq!(results!(queue, gather(0))?, [10, 23, 32, 1].repeat(2));
    expect_error(results!(queue, gather(1)), Errc::Kernel, &[&marked!("Gathered.")]);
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
    let faults = K::entry().program(sycl_abi::plan::Variant::PLAIN).unwrap().plan.faults;
    faults.iter().filter(|site| site.message.contains("only some work-items")).count()
}

fn what_is_proved_uniform_is_not_checked() -> Outcome {
    assert_eq!([checks_of::<provable>(), checks_of::<block_sum>()], [0, 2]);
    Ok(())
}
