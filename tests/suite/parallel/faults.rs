//! A fault of one work-item ends the kernel, whatever the others are waiting for.

use sycl::prelude::*;
use sycl::{local, overwrite};

use super::reducers::sum_ids;
use super::{group_sizes, marked};
use crate::harness::{Outcome, expect_error};

tests! {
    on_each_device:
        each_way_to_panic_names_its_kernel_line_and_cause,
        a_fault_among_barriers_leaves_no_item_waiting,
        a_fault_ends_a_group_that_would_loop_for_ever,
        a_fault_among_shuffles_leaves_no_item_waiting,
        a_fault_in_a_reduction_spoils_no_later_one;
}

#[device]
fn halve(even: u8) -> u8 {
    assert!(even.is_multiple_of(2), "it is odd"); // Called.
    even / 2
}

#[kernel]
fn give_up(way: u32, x: &mut u8) {
    match way {
        0 => panic!("no way"),                        // Panic.
        1 => assert!(*x < 100),                       // Assert.
        2 => assert_eq!(*x, 7, "it is not seven"),    // Equal.
        3 => *x = x.checked_add(100).unwrap(),        // Unwrap.
        4 => *x = x.checked_mul(2).expect("doubled"), // Expect.
        5 => *x = halve(*x),
        6 => unreachable!(),            // Unreachable.
        7 => *x += 100,                 // Overflow.
        _ => debug_assert_ne!(*x, 201), // Debug.
    }
}

fn each_way_to_panic_names_its_kernel_line_and_cause(queue: &Queue) -> Outcome {
    let ways = [
        ("Panic.", "no way"),
        ("Assert.", "assertion failed: *x < 100"),
        ("Equal.", "it is not seven"),
        ("Unwrap.", "`None`"),
        ("Expect.", "doubled"),
        ("Called.", "it is odd"),
        ("Unreachable.", "unreachable code"),
        ("Overflow.", "attempt to add with overflow"),
        ("Debug.", "left != right"),
    ];
    for (way, (mark, cause)) in (0..).zip(ways) {
        let mut x = Buffer::filled(queue, 1, 201)?;
        queue.single_task(give_up::bind(way, &mut x))?;
        if way < 7 || cfg!(debug_assertions) {
            expect_error(queue.wait(), Errc::Kernel, &["kernel `give_up`", &marked!(mark), cause]);
        } else {
            assert_eq!(x.to_vec()?, [if way == 7 { 45 } else { 201 }]);
        }
    }
    Ok(())
}

/// Where the victim faults. With any other number it does not.
const BEFORE: u32 = 0;
const WRITING: u32 = 1;
const READING: u32 = 2;
const AFTER: u32 = 3;
const NOWHERE: u32 = 4;

/// Passes ids round the group, `rounds` times or, if that is odd, for ever.
#[kernel]
fn relay(
    item: NdItem<1>,
    victim: usize,
    stage: u32,
    rounds: u32,
    ring: Local<u32>,
    sum: &mut Reducer<u32, Plus>,
    out: &mut u32,
) {
    let (own, is_victim) = (item.local_linear_id(), item.global_linear_id() == victim);
    let stray = |at: u32| if is_victim && stage == at { 1 << 30 } else { 0 };
    assert!(stray(BEFORE) == 0, "too early"); // Before.
    let (mut token, mut round) = (own as u32, 0_u32);
    while round != rounds {
        let is_due = usize::from(round == 2);
        ring.set(own + is_due * stray(WRITING), token); // Writing.
        item.barrier();
        token = ring.get((own + 1) % ring.len() + is_due * stray(READING)); // Reading.
        item.barrier();
        round = round.wrapping_add(2);
    }
    assert!(stray(AFTER) == 0, "too late"); // After.
    sum.combine(token);
    *out = token;
}

fn run_relay(
    queue: &Queue,
    [len, size]: [usize; 2],
    victim: usize,
    stage: u32,
    rounds: u32,
) -> sycl::Result<(Vec<u32>, Vec<u32>)> {
    let (mut sum, mut out) = (Buffer::zeroed(queue, 1)?, Buffer::zeroed(queue, len)?);
    let kernel = relay::bind(victim, stage, rounds, local(size), &mut sum, &mut out);
    queue.parallel_for(NdRange::new(len, size), kernel)?;
    queue.wait()?;
    Ok((sum.to_vec()?, out.to_vec()?))
}

const STAGES: [(u32, &str, &str); 4] = [
    (BEFORE, "Before.", "too early"),
    (WRITING, "Writing.", "index out of bounds"),
    (READING, "Reading.", "index out of bounds"),
    (AFTER, "After.", "too late"),
];

fn a_fault_among_barriers_leaves_no_item_waiting(queue: &Queue) -> Outcome {
    for &size in group_sizes(queue) {
        let shape = [3 * size, size];
        for (stage, mark, cause) in STAGES {
            for victim in [0, size + size / 2, 3 * size - 1] {
                let result = run_relay(queue, shape, victim, stage, 6);
                expect_error(result, Errc::Kernel, &["kernel `relay`", &marked!(mark), cause]);
            }
        }
        let tokens = Vec::from_iter((0..3 * size).map(|id| ((id + 3) % size) as u32));
        assert_eq!(run_relay(queue, shape, 0, NOWHERE, 6)?, (vec![tokens.iter().sum()], tokens));
    }
    Ok(())
}

fn a_fault_ends_a_group_that_would_loop_for_ever(queue: &Queue) -> Outcome {
    for &size in group_sizes(queue) {
        for &(stage, mark, cause) in &STAGES[..3] {
            for victim in [0, size - 1] {
                let result = run_relay(queue, [size, size], victim, stage, 1);
                expect_error(result, Errc::Kernel, &[&marked!(mark), cause]);
            }
        }
    }
    Ok(())
}

/// Shuffles until a sub-group has counted to `rounds`, with a barrier after that. The victim's
/// sub-group would never get there.
#[kernel]
fn rotate(item: NdItem<1>, victim: usize, stage: u32, rounds: u32, out: &mut u32) {
    let (sub_group, is_victim) = (item.sub_group(), item.global_linear_id() == victim);
    let stray = |at: u32| if is_victim && stage == at { 1 << 30 } else { 0 };
    assert!(stray(BEFORE) == 0, "too early"); // Before shuffling.
    let is_endless = sub_group.any(is_victim && stage < AFTER);
    let mut count = 0_u32;
    while is_endless || sub_group.any(count < rounds) {
        let is_due = usize::from(count == 1);
        let step = [1][is_due * stray(WRITING)]; // Between shuffles.
        let from = (sub_group.local_id() + 1) % sub_group.size() + is_due * stray(READING);
        count = sub_group.shuffle(count, from).wrapping_add(step); // Shuffling.
    }
    assert!(stray(AFTER) == 0, "too late"); // After shuffling.
    item.barrier();
    *out = sub_group.reduce(count, Minimum);
}

fn a_fault_among_shuffles_leaves_no_item_waiting(queue: &Queue) -> Outcome {
    let stages = [
        (BEFORE, "Before shuffling.", "too early"),
        (WRITING, "Between shuffles.", "index out of bounds"),
        (READING, "Shuffling.", "outside the sub-group"),
        (AFTER, "After shuffling.", "too late"),
    ];
    for &size in group_sizes(queue) {
        let (range, mut out) = (NdRange::new(2 * size, size), Buffer::zeroed(queue, 2 * size)?);
        for (stage, mark, cause) in stages {
            for victim in [0, size / 2, 2 * size - 1] {
                queue.parallel_for(range, rotate::bind(victim, stage, 3, &mut out))?;
                expect_error(queue.wait(), Errc::Kernel, &["`rotate`", &marked!(mark), cause]);
            }
        }
        queue.parallel_for(range, rotate::bind(0, NOWHERE, 3, &mut out))?;
        assert_eq!(out.to_vec()?, vec![3; 2 * size]);
    }
    Ok(())
}

fn a_fault_in_a_reduction_spoils_no_later_one(queue: &Queue) -> Outcome {
    let len = if queue.device().has(Aspect::Emulated) { 20 } else { 10_000 };
    let mut sum = Buffer::zeroed(queue, 1)?;
    for victim in [0, len / 2, len - 1] {
        queue.parallel_for(len, sum_ids::bind(victim, &mut sum))?;
        expect_error(sum.to_vec(), Errc::Kernel, &["`sum_ids`", "reducers.rs", "the victim"]);
        expect_error(queue.wait(), Errc::Kernel, &["`sum_ids`"]);
        queue.parallel_for(len, sum_ids::bind(len, overwrite(&mut sum)))?;
        assert_eq!(sum.to_vec()?, [(0..len as u64).sum::<u64>()]);
    }
    Ok(())
}
