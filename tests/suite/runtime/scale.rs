//! Patterns of very many objects, at sizes where a cost that grew with the square would pass the timeout.

use sycl::prelude::*;

use super::{apart, hold, takes_threads};
use crate::harness::Outcome;
use crate::kernels::{add, increment};
use crate::tuning::costs::ALLOCATED_BYTES;

tests! {
    on_each_device(|device| device.has(Aspect::Native)):
        many_slices_are_recorded_and_replayed,
        many_slices_go_to_another_context_and_are_read_whole,
        a_buffer_is_read_whole_between_writes_of_its_slices,
        a_use_does_not_walk_the_held_transfers_that_its_queue_follows,
        many_queues_read_one_buffer,
        many_graphs_are_dropped_behind_a_host_task;
    on_each_device(|device| device.backend() == Backend::OpenCl && takes_threads(device)):
        many_temporaries_are_dropped_behind_a_host_task;
}

const MANY: usize = 40_000;

/// Each number below `MANY`, in no order.
fn scattered() -> impl Iterator<Item = usize> {
    (0..MANY).map(|step| step * 7919 % MANY)
}

#[kernel]
fn add_one_of(table: &[u32], index: usize, sum: &mut u32) {
    *sum += table[index];
}

fn many_slices_are_recorded_and_replayed(queue: &Queue) -> Outcome {
    let mut x = Buffer::zeroed(queue, MANY)?;
    let mut graph = queue.record(|it| {
        scattered().try_for_each(|at| it.fill(&mut x.slice_mut(at..=at)?, at).map(drop))
    })?;
    queue.replay(&mut graph, &mut x)?;
    assert!(x.to_vec()?.into_iter().eq(0..MANY));
    Ok(())
}

fn many_slices_go_to_another_context_and_are_read_whole(queue: &Queue) -> Outcome {
    let (mut x, mut sum) = (Buffer::zeroed(&apart(queue)?, 2 * MANY)?, Buffer::zeroed(queue, 1)?);
    for at in scattered() {
        queue.fill(&mut x.slice_mut(2 * at..=2 * at)?, 1)?;
    }
    for at in 0..MANY {
        queue.single_task(add_one_of::bind(&x, at, &mut sum))?;
    }
    assert_eq!((sum.to_vec()?, x.to_vec()?), (vec![MANY as u32 / 2], [1, 0].repeat(MANY)));
    Ok(())
}

fn a_buffer_is_read_whole_between_writes_of_its_slices(queue: &Queue) -> Outcome {
    let (mut x, mut sum) = (Buffer::zeroed(queue, MANY)?, Buffer::zeroed(queue, 1)?);
    let gate = hold(queue)?;
    for at in scattered() {
        queue.single_task(increment::bind(&mut x.slice_mut(at..=at)?))?;
        queue.single_task(add_one_of::bind(&x, at, &mut sum))?;
    }
    drop(gate);
    assert_eq!(sum.to_vec()?, [MANY as u32]);
    Ok(())
}

/// A use lists each transfer that it walks, so the bytes that it allocates count that work.
fn a_use_does_not_walk_the_held_transfers_that_its_queue_follows(queue: &Queue) -> Outcome {
    let (home, second) = (apart(queue)?, Queue::with_context(queue.context(), queue.device())?);
    let work = |slices: usize, slices_per_round: usize| -> Outcome<usize> {
        let (mut x, mut sum) = (Buffer::filled(&home, 2 * slices, 1)?, Buffer::zeroed(queue, 1)?);
        queue.single_task(add_one_of::bind(&Buffer::zeroed(queue, 1)?, 0, &mut sum))?;
        queue.single_task(increment::bind(&mut Buffer::zeroed(queue, 1)?))?;
        let (gate, before) = (hold(queue)?, ALLOCATED_BYTES.get());
        for round in Vec::from_iter(0..slices).chunks(slices_per_round) {
            for at in round {
                queue.single_task(increment::bind(&mut x.slice_mut(2 * at..=2 * at)?))?;
            }
            for at in round {
                queue.single_task(add_one_of::bind(&x, 2 * at, &mut sum))?;
            }
        }
        let bytes = ALLOCATED_BYTES.get() - before;
        // Neither a queue that follows nothing yet, nor bytes that are stale again, may be skipped.
        let mut seen = Buffer::zeroed(&second, 1)?;
        second.single_task(add_one_of::bind(&x, 2 * slices - 1, &mut seen))?;
        home.fill(&mut x.slice_mut(1..2)?, 100)?;
        queue.single_task(add_one_of::bind(&x, 1, &mut sum))?;
        drop(gate);
        assert_eq!((sum.to_vec()?, seen.to_vec()?), (vec![2 * slices as u32 + 100], vec![1]));
        Ok(bytes)
    };
    for slices_per_round in [1, usize::MAX] {
        let (few, many) = (work(200, slices_per_round)?, work(1600, slices_per_round)?);
        assert!(many < 12 * few, "8 times the slices take {many} bytes, not {few}");
    }
    Ok(())
}

fn many_queues_read_one_buffer(queue: &Queue) -> Outcome {
    let (mut shared, mut sums) = (Buffer::filled(queue, 1, 1)?, Buffer::zeroed(queue, MANY)?);
    let mut queues = Vec::new();
    for at in 0..MANY {
        let own = Queue::new(queue.device())?;
        let mut sum = sums.slice_mut(at..=at)?;
        own.single_task(add::bind(&shared, &Buffer::filled(&own, 1, 2)?, &mut sum))?;
        queues.push(own);
    }
    queue.fill(&mut shared, 0)?;
    assert_eq!(sums.to_vec()?, [3; MANY]);
    Ok(())
}

fn many_graphs_are_dropped_behind_a_host_task(queue: &Queue) -> Outcome {
    let (mut x, gate) = (Buffer::zeroed(queue, 1)?, hold(queue)?);
    for _ in 0..MANY / 2 {
        let mut graph = queue.record(|it| it.single_task(increment::bind(&mut x)).map(drop))?;
        queue.replay(&mut graph, &mut x)?;
    }
    drop(gate);
    assert_eq!(x.to_vec()?, [MANY as u32 / 2]);
    Ok(())
}

fn many_temporaries_are_dropped_behind_a_host_task(queue: &Queue) -> Outcome {
    let (zero, mut out) = (Buffer::zeroed(queue, 1)?, Buffer::zeroed(queue, 1)?);
    let gate = hold(queue)?;
    for step in 1..=MANY as u32 / 2 {
        queue.single_task(add::bind(&Buffer::filled(queue, 1, step)?, &zero, &mut out))?;
    }
    drop(gate);
    assert_eq!(out.to_vec()?, [MANY as u32 / 2]);
    Ok(())
}
