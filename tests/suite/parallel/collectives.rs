//! What the items of a group or of a sub-group compute together. A sub-group may have any size.

use std::collections::BTreeMap;

use sycl::prelude::*;
use sycl::{Number, Operation, bf16, f16};

use super::group_sizes;
use crate::harness::Outcome;
use crate::language::oracle::Random;

tests! {
    on_each_device:
        sub_groups_split_their_group,
        groups_and_sub_groups_vote,
        small_integers_are_shuffled_and_summed,
        wide_integers_are_shuffled_and_multiplied,
        floats_are_shuffled_and_minimised,
        halves_are_shuffled_and_maximised,
        halves_are_summed_in_f32,
        halves_are_multiplied_in_f32;
}

/// An item's sub-group, its position in that, and the sub-group's size.
type Lane = [usize; 3];

#[device]
fn lane_of(item: NdItem<1>) -> [usize; 3] {
    let sub_group = item.sub_group();
    [sub_group.id(), sub_group.local_id(), sub_group.size()]
}

/// The global ids in each sub-group, in order. Checks that the sub-groups agree with their members.
fn sub_groups(lanes: &[Lane], group_size: usize) -> Vec<Vec<usize>> {
    let mut members = BTreeMap::<_, Vec<_>>::new();
    for (id, lane) in lanes.iter().enumerate() {
        members.entry((id / group_size, lane[0])).or_default().push(id);
    }
    for ids in members.values_mut() {
        ids.sort_by_key(|&id| lanes[id][1]);
        for (position, &id) in ids.iter().enumerate() {
            assert_eq!(lanes[id][1..], [position, ids.len()], "item {id}, groups of {group_size}");
        }
    }
    members.into_values().collect()
}

#[kernel]
fn vote(item: NdItem<1>, ballot: &u8, lane: &mut [usize; 3], out: &mut [u8; 4]) {
    let (group, sub_group, yes) = (item.group(), item.sub_group(), *ballot != 0);
    *lane = lane_of(item);
    *out = [group.any(yes), group.all(yes), sub_group.any(yes), sub_group.all(yes)].map(u8::from);
}

fn hold_vote(queue: &Queue, ballots: &[u8], size: usize) -> Outcome<(Vec<Lane>, Vec<[u8; 4]>)> {
    let (len, ballots) = (ballots.len(), Buffer::from_slice(queue, ballots)?);
    let (mut lanes, mut out) = (Buffer::zeroed(queue, len)?, Buffer::zeroed(queue, len)?);
    queue.parallel_for(NdRange::new(len, size), vote::bind(&ballots, &mut lanes, &mut out))?;
    Ok((lanes.to_vec()?, out.to_vec()?))
}

fn sub_groups_split_their_group(queue: &Queue) -> Outcome {
    for &size in group_sizes(queue) {
        let (lanes, _) = hold_vote(queue, &vec![0; size], size)?;
        let sub_groups = sub_groups(&lanes, size);
        assert!(sub_groups.iter().map(|ids| lanes[ids[0]][0]).eq(0..sub_groups.len()), "{lanes:?}");
        let (last, full) = sub_groups.split_last().unwrap();
        for ids in full {
            assert!(ids.len() == full[0].len() && ids.len() >= last.len(), "{lanes:?}");
            let sizes = queue.device().sub_group_sizes();
            assert!(sizes.is_empty() || sizes.contains(&ids.len()), "{ids:?}, not {sizes:?}");
        }
    }
    Ok(())
}

fn groups_and_sub_groups_vote(queue: &Queue) -> Outcome {
    for &size in group_sizes(queue) {
        // Unanimous groups, and ones in which the first or the last item differs.
        let mut ballots = [0, 1, 0, 1, 0, 1].map(|ballot| vec![ballot; size]).concat();
        [2 * size, 3 * size, 5 * size - 1, 6 * size - 1].iter().for_each(|&id| ballots[id] ^= 1);
        let (lanes, out) = hold_vote(queue, &ballots, size)?;
        let count = |ids: &[usize]| {
            let votes = ids.iter().map(|&id| ballots[id]);
            [votes.clone().max().unwrap(), votes.min().unwrap()]
        };
        for ids in sub_groups(&lanes, size) {
            let group = Vec::from_iter((ids[0] - ids[0] % size..).take(size));
            for &id in &ids {
                assert_eq!(out[id][..], [count(&group), count(&ids)].concat(), "{id} of {size}");
            }
        }
    }
    Ok(())
}

#[kernel]
fn cooperate<T: Number, Op: Operation<T> + Default>(
    item: NdItem<1>,
    step: usize,
    value: &T,
    lane: &mut [usize; 3],
    of_group: &mut [T; 4],
    of_sub_group: &mut [T; 9],
) {
    let (group, sub_group, value, op) = (item.group(), item.sub_group(), *value, Op::default());
    *lane = lane_of(item);
    *of_group = [
        group.broadcast(value, step % group.size()),
        group.reduce(value, op),
        group.inclusive_scan(value, op),
        group.exclusive_scan(value, op),
    ];
    *of_sub_group = [
        sub_group.broadcast(value, step % sub_group.size()),
        sub_group.reduce(value, op),
        sub_group.inclusive_scan(value, op),
        sub_group.exclusive_scan(value, op),
        sub_group.shuffle(value, sub_group.size() - 1 - sub_group.local_id()),
        sub_group.shuffle(value, sub_group.local_id() / 2),
        sub_group.shuffle_xor(value, step),
        sub_group.shuffle_up(value, step),
        sub_group.shuffle_down(value, step),
    ];
}

/// What [`cooperate`] gives the item at `own` among those with these values.
fn expected<T: Number, Op: Operation<T>>(values: &[T], own: usize, step: usize) -> [T; 9] {
    let up_to = |end: usize| {
        let mut reducer = Reducer::<T, Op>::new();
        values[..end].iter().for_each(|&value| reducer.combine(value));
        reducer.into_inner()
    };
    let or_own = |from: Option<usize>| *from.and_then(|i| values.get(i)).unwrap_or(&values[own]);
    [
        values[step % values.len()],
        up_to(values.len()),
        up_to(own + 1),
        up_to(own),
        values[values.len() - 1 - own],
        values[own / 2],
        or_own(Some(own ^ step)),
        or_own(own.checked_sub(step)),
        or_own(own.checked_add(step)),
    ]
}

fn check<T: Number, Op: Operation<T> + Default>(queue: &Queue, from_bits: fn(u64) -> T) -> Outcome {
    let mut random = Random::seeded(21);
    for &size in group_sizes(queue) {
        let len = 2 * size;
        let values = Vec::from_iter((0..len).map(|_| from_bits(random.bits())));
        let (input, mut lanes) = (Buffer::from_slice(queue, &values)?, Buffer::zeroed(queue, len)?);
        let (mut wide, mut narrow) = (Buffer::zeroed(queue, len)?, Buffer::zeroed(queue, len)?);
        for step in [0, 1, 5, 32, (1 << 32) + 1, usize::MAX] {
            let kernel = cooperate::<T, Op>::bind(step, &input, &mut lanes, &mut wide, &mut narrow);
            queue.parallel_for(NdRange::new(len, size), kernel)?;
            let case = |id| format!("item {id}, groups of {size}, step {step}");
            for (id, result) in wide.to_vec()?.into_iter().enumerate() {
                let host = expected::<T, Op>(&values[id - id % size..][..size], id % size, step);
                assert_eq!(result, host[..4], "{}", case(id));
            }
            let results = narrow.to_vec()?;
            for ids in sub_groups(&lanes.to_vec()?, size) {
                let values = Vec::from_iter(ids.iter().map(|&id| values[id]));
                for (own, id) in ids.into_iter().enumerate() {
                    assert_eq!(results[id], expected::<T, Op>(&values, own, step), "{}", case(id));
                }
            }
        }
    }
    Ok(())
}

fn small_integers_are_shuffled_and_summed(queue: &Queue) -> Outcome {
    check::<i8, Plus>(queue, |bits| bits as i8)
}

/// Odd factors never give zero.
fn wide_integers_are_shuffled_and_multiplied(queue: &Queue) -> Outcome {
    check::<u64, Multiplies>(queue, |bits| bits | 1)
}

fn floats_are_shuffled_and_minimised(queue: &Queue) -> Outcome {
    check::<f32, Minimum>(queue, |bits| bits as i32 as f32 / 3.0)
}

fn halves_are_shuffled_and_maximised(queue: &Queue) -> Outcome {
    check::<f16, Maximum>(queue, |bits| f16::from_f32(f32::from(bits as i16) / 3.0))
}

/// In `f32` these sums are exact in any order, and in `bf16` few are.
fn halves_are_summed_in_f32(queue: &Queue) -> Outcome {
    check::<bf16, Plus>(queue, |bits| bf16::from_f32(f32::from(bits as u8)))
}

/// In `f32` these products are exact, and in `f16` many overflow or vanish on the way.
fn halves_are_multiplied_in_f32(queue: &Queue) -> Outcome {
    check::<f16, Multiplies>(queue, |bits| {
        f16::from_f32([256.0, 1.0 / 256.0, -1.0, 1.0, 1.0, 1.0, 1.0, 1.0][bits as usize % 8])
    })
}
