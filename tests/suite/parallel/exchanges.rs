//! Ballots, barriers of sub-groups, exchanges of whole structs, and the guarantees of reductions.

use bytemuck::{Pod, Zeroable};
use sycl::prelude::*;
use sycl::{Element, Number, Operation, f16, local};

use super::{group_sizes, marked};
use crate::harness::{Outcome, expect_error, need};
use crate::language::oracle::Random;

tests! {
    on_each_device:
        a_ballot_has_a_bit_for_each_work_item,
        a_sub_groups_barrier_orders_local_and_global_memory,
        a_ballot_or_a_barrier_that_part_of_a_sub_group_reaches_is_a_fault,
        structs_and_arrays_are_shuffled_and_broadcast,
        algorithms_in_a_row_do_not_disturb_each_other,
        every_work_item_gets_the_same_bits_each_time,
        whole_warps_reduce_by_every_operation,
        a_fault_around_a_reduction_is_reported;
}

/// The global id of the first work-item of the sub-group, and the sub-group's size.
#[device]
fn span_of(item: NdItem<1>) -> [usize; 2] {
    [item.global_linear_id() - item.sub_group().local_id(), item.sub_group().size()]
}

/// The usual sizes of groups, and some with so many sub-groups that their totals are combined in several steps.
fn more_sizes(queue: &Queue) -> Vec<usize> {
    let is_gpu = queue.device().has(Aspect::Gpu);
    let large = [2, 33, 128, 229, 256, 352].into_iter().filter(|_| is_gpu);
    let sizes = group_sizes(queue).iter().copied().chain(large);
    sizes.filter(|&size| size <= queue.device().max_work_group_size()).collect()
}

#[kernel]
fn cast_ballots(item: NdItem<1>, vote: &u8, span: &mut [usize; 2], ballot: &mut u64) {
    (*span, *ballot) = (span_of(item), item.sub_group().ballot(*vote != 0));
}

fn a_ballot_has_a_bit_for_each_work_item(queue: &Queue) -> Outcome {
    let mut random = Random::seeded(5);
    for &size in group_sizes(queue) {
        let len = 3 * size;
        let votes = Vec::from_iter((0..len).map(|id| u8::from(id < size || random.below(2) == 0)));
        let (mut spans, mut ballots) = (Buffer::zeroed(queue, len)?, Buffer::zeroed(queue, len)?);
        let input = Buffer::from_slice(queue, &votes)?;
        queue.parallel_for(
            NdRange::new(len, size),
            cast_ballots::bind(&input, &mut spans, &mut ballots),
        )?;
        for ([first, count], ballot) in spans.to_vec()?.into_iter().zip(ballots.to_vec()?) {
            let bits =
                votes[first..][..count].iter().rfold(0, |bits, &it| bits << 1 | u64::from(it));
            assert_eq!(ballot, bits, "from {first}, in groups of {size}");
        }
    }
    Ok(())
}

/// In each round, a work-item takes the values of the next one in its sub-group.
#[kernel]
fn pass_on(
    item: NdItem<1>,
    rounds: &u32,
    near: Local<u32>,
    far: Scatter<u32>,
    span: &mut [usize; 2],
    out: &mut [u32; 2],
) {
    let (sub_group, id, own) = (item.sub_group(), item.global_linear_id(), item.local_linear_id());
    let next = (sub_group.local_id() + 1) % sub_group.size();
    (*span, *out) = (span_of(item), [id as u32, !(id as u32)]);
    for _ in 0..*rounds {
        near.set(own, out[0]);
        far.set(id, out[1]);
        sub_group.barrier();
        *out = [near.get(own - sub_group.local_id() + next), far.get(span[0] + next)];
        sub_group.barrier();
    }
}

fn a_sub_groups_barrier_orders_local_and_global_memory(queue: &Queue) -> Outcome {
    for &size in group_sizes(queue) {
        let len = 2 * size;
        let (rounds, mut far) = (Buffer::filled(queue, len, 5)?, Buffer::zeroed(queue, len)?);
        let (mut spans, mut out) = (Buffer::zeroed(queue, len)?, Buffer::zeroed(queue, len)?);
        let kernel = pass_on::bind(&rounds, local(size), &mut far, &mut spans, &mut out);
        queue.parallel_for(NdRange::new(len, size), kernel)?;
        for (id, ([first, count], got)) in
            spans.to_vec()?.into_iter().zip(out.to_vec()?).enumerate()
        {
            let source = (first + (id - first + 5) % count) as u32;
            assert_eq!(got, [source, !source], "item {id}, in groups of {size}");
        }
    }
    Ok(())
}

#[kernel]
fn leave_one_out(item: NdItem<1>, way: u32, out: &mut u64) {
    let sub_group = item.sub_group();
    *out = sub_group.size() as u64;
    if sub_group.local_id() != 1 && way == 1 {
        sub_group.barrier(); // Waiting.
    } else if sub_group.local_id() != 1 && way == 2 {
        *out = sub_group.ballot(true); // Balloting.
    }
}

fn a_ballot_or_a_barrier_that_part_of_a_sub_group_reaches_is_a_fault(queue: &Queue) -> Outcome {
    let (range, mut out) = (NdRange::new(8, 8), Buffer::zeroed(queue, 8)?);
    queue.parallel_for(range, leave_one_out::bind(0, &mut out))?;
    need(out.to_vec()?[0] > 1, "sub-groups of several work-items")?;
    for (way, mark) in [(1, "Waiting."), (2, "Balloting.")] {
        queue.parallel_for(range, leave_one_out::bind(way, &mut out))?;
        expect_error(queue.wait(), Errc::Kernel, &[&marked!(mark), "of a sub-group"]);
    }
    Ok(())
}

/// Its scalars share words, fill them and span them.
#[device]
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Mixed {
    wide: i64,
    bytes: [i8; 3],
    flag: u8,
    real: f32,
    halves: [[f16; 1]; 3],
    last: i16,
}

#[kernel]
fn exchange<T: Element>(item: NdItem<1>, value: &T, span: &mut [usize; 2], out: &mut [T; 5]) {
    let (group, sub_group) = (item.group(), item.sub_group());
    *span = span_of(item);
    *out = [
        group.broadcast(*value, group.size() - 1 - group.local_linear_id()),
        sub_group.broadcast(*value, sub_group.size() - 1),
        sub_group.shuffle_xor(*value, 1),
        sub_group.shuffle_up(*value, 2),
        sub_group.shuffle_down(*value, 3),
    ];
}

fn check_exchanges<T: Element>(queue: &Queue) -> Outcome {
    let mut random = Random::seeded(6);
    for &size in group_sizes(queue) {
        let mut values = vec![T::zeroed(); size];
        bytemuck::cast_slice_mut::<T, u8>(&mut values).fill_with(|| random.bits() as u8);
        let (mut spans, mut out) = (Buffer::zeroed(queue, size)?, Buffer::zeroed(queue, size)?);
        let input = Buffer::from_slice(queue, &values)?;
        queue.parallel_for(
            NdRange::new(size, size),
            exchange::<T>::bind(&input, &mut spans, &mut out),
        )?;
        for (id, ([first, count], got)) in
            spans.to_vec()?.into_iter().zip(out.to_vec()?).enumerate()
        {
            let own = id - first;
            let near = [count - 1, own ^ 1, own.wrapping_sub(2), own + 3];
            let [a, b, c, d] = near.map(|from| if from < count { first + from } else { id });
            let expected = [size - 1 - id, a, b, c, d].map(|from| values[from]);
            assert_eq!(bytemuck::bytes_of(&got), bytemuck::bytes_of(&expected), "{id} of {size}");
        }
    }
    Ok(())
}

fn structs_and_arrays_are_shuffled_and_broadcast(queue: &Queue) -> Outcome {
    check_exchanges::<Mixed>(queue)?;
    check_exchanges::<[u16; 33]>(queue)
}

/// Each round runs algorithms of both widths back to back, an odd number of times.
#[kernel]
fn chain(item: NdItem<1>, rounds: u32, value: &mut u64) {
    let group = item.group();
    for round in 0..rounds {
        let total = group.reduce(*value, Plus);
        let least = group.reduce(*value as u32, Minimum);
        let before = group.exclusive_scan(*value, BitXor);
        let named = group.broadcast(*value as u32, round as usize % group.size());
        let any = group.any(value.is_multiple_of(64));
        let mixed = total ^ before ^ u64::from(least ^ named) ^ u64::from(any);
        *value = value.wrapping_mul(0x9E37_79B9_7F4A_7C15).wrapping_add(mixed).rotate_left(7);
    }
}

fn algorithms_in_a_row_do_not_disturb_each_other(queue: &Queue) -> Outcome {
    let (rounds, groups) = if queue.device().has(Aspect::Gpu) { (50, 300) } else { (3, 2) };
    let mut random = Random::seeded(7);
    for size in more_sizes(queue) {
        let mut values = Vec::from_iter((0..groups * size).map(|_| random.bits()));
        let mut buffer = Buffer::from_slice(queue, &values)?;
        queue.parallel_for(NdRange::new(values.len(), size), chain::bind(rounds, &mut buffer))?;
        for group in values.chunks_mut(size) {
            for round in 0..rounds as usize {
                let total = group.iter().fold(0_u64, |sum, &it| sum.wrapping_add(it));
                let least = group.iter().map(|&it| it as u32).min().unwrap();
                let (named, any) =
                    (group[round % size] as u32, group.iter().any(|it| it % 64 == 0));
                let mut mixed = total ^ u64::from(least ^ named) ^ u64::from(any);
                for value in group.iter_mut() {
                    let next = value.wrapping_mul(0x9E37_79B9_7F4A_7C15).wrapping_add(mixed);
                    mixed ^= *value;
                    *value = next.rotate_left(7);
                }
            }
        }
        assert!(buffer.to_vec()? == values, "groups of {size}");
    }
    Ok(())
}

/// A device that fused a product with the first addition would round it in only one of two work-items.
#[kernel(fast_math)]
fn sum_squares(item: NdItem<1>, value: &f32, span: &mut [usize; 2], out: &mut [u32; 4]) {
    let (group, sub_group, square) = (item.group(), item.sub_group(), value * value);
    *span = span_of(item);
    let zero = 0.0_f32.copysign(*value);
    let (near, least) = (sub_group.reduce(square, Plus), sub_group.reduce(zero, Minimum));
    *out = [near, least, group.reduce(square, Plus), group.reduce(zero, Maximum)].map(f32::to_bits);
}

fn every_work_item_gets_the_same_bits_each_time(queue: &Queue) -> Outcome {
    let mut random = Random::seeded(8);
    for size in more_sizes(queue) {
        let len = 8 * size;
        let values = Vec::from_iter((0..len).map(|_| random.bits() as i32 as f32 / 1e9));
        let (mut spans, mut out) = (Buffer::zeroed(queue, len)?, Buffer::zeroed(queue, len)?);
        let (input, mut runs) = (Buffer::from_slice(queue, &values)?, Vec::new());
        for _ in 0..2 {
            queue.parallel_for(
                NdRange::new(len, size),
                sum_squares::bind(&input, &mut spans, &mut out),
            )?;
            runs.push(out.to_vec()?);
        }
        assert_eq!(runs[0], runs[1]);
        for (id, [first, count]) in spans.to_vec()?.into_iter().enumerate() {
            let (got, start) = (runs[0][id], id - id % size);
            assert_eq!((&got[..2], &got[2..]), (&runs[0][first][..2], &runs[0][start][2..]));
            for (bits, part) in
                [(got[0], &values[first..][..count]), (got[2], &values[start..][..size])]
            {
                let sum: f64 = part.iter().map(|&it| f64::from(it).powi(2)).sum();
                assert!(
                    (f64::from(f32::from_bits(bits)) / sum - 1.0).abs() < 1e-6,
                    "{id} of {size}"
                );
            }
        }
    }
    Ok(())
}

#[kernel(reqd_work_group_size(64))]
fn reduce_warps<T: Number, Op: Operation<T>>(
    item: NdItem<1>,
    value: &T,
    span: &mut [usize; 2],
    out: &mut [T; 2],
) {
    *span = span_of(item);
    *out = [
        item.sub_group().reduce(*value, Op::default()),
        item.group().reduce(*value, Op::default()),
    ];
}

fn check_warps<T: Number, Op: Operation<T>>(queue: &Queue, from_bits: fn(u64) -> T) -> Outcome {
    let mut random = Random::seeded(9);
    let values = Vec::from_iter((0..64).map(|_| from_bits(random.bits())));
    let (mut spans, mut out) = (Buffer::zeroed(queue, 64)?, Buffer::zeroed(queue, 64)?);
    let input = Buffer::from_slice(queue, &values)?;
    queue.parallel_for(
        NdRange::new(64, 64),
        reduce_warps::<T, Op>::bind(&input, &mut spans, &mut out),
    )?;
    let total = |part: &[T]| part.iter().copied().reduce(Op::apply).unwrap();
    for ([first, count], got) in spans.to_vec()?.into_iter().zip(out.to_vec()?) {
        assert_eq!(got, [total(&values[first..][..count]), total(&values)]);
    }
    Ok(())
}

/// CUDA has a reduction of its own for each of these.
fn whole_warps_reduce_by_every_operation(queue: &Queue) -> Outcome {
    check_warps::<i32, Plus>(queue, |bits| bits as i32)?;
    check_warps::<i16, Minimum>(queue, |bits| bits as i16)?;
    check_warps::<u32, Maximum>(queue, |bits| bits as u32)?;
    check_warps::<i32, BitAnd>(queue, |bits| !(1 << (bits % 24)))?;
    check_warps::<u32, BitOr>(queue, |bits| 1 << (bits % 32))?;
    check_warps::<u8, BitXor>(queue, |bits| bits as u8)
}

/// The victim faults before the first reduction, between the two, or after the second.
#[kernel]
fn fault_at_stage(item: NdItem<1>, victim: usize, stage: u32, table: &[u32], out: &mut u32) {
    let index = |now| usize::from(item.local_linear_id() == victim && stage == now);
    let first = item.group().reduce(table[index(0)], Plus); // Before.
    let second = item.group().reduce(first + table[index(1)], Maximum); // Between.
    *out = second + table[index(2)]; // After.
}

fn a_fault_around_a_reduction_is_reported(queue: &Queue) -> Outcome {
    let table = Buffer::filled(queue, 1, 1)?;
    for size in more_sizes(queue) {
        let (range, mut out) = (NdRange::new(size, size), Buffer::zeroed(queue, size)?);
        for (stage, mark) in [(0, "Before."), (1, "Between."), (2, "After.")] {
            for victim in [0, size - 1] {
                queue.parallel_for(range, fault_at_stage::bind(victim, stage, &table, &mut out))?;
                expect_error(queue.wait(), Errc::Kernel, &[&marked!(mark), "out of bounds"]);
            }
        }
        queue.parallel_for(range, fault_at_stage::bind(size, 0, &table, &mut out))?;
        assert_eq!(out.to_vec()?, vec![size as u32 + 2; size]);
    }
    Ok(())
}
