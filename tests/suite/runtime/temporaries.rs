//! A program that drops memory in use, and never waits, cannot run far ahead of the device.

use std::thread;
use std::time::{Duration, Instant};

use sycl::prelude::*;

use super::{apart, hold, takes_threads};
use crate::harness::Outcome;
use crate::interop::foreign::{beside, has_gates};
use crate::kernels::{delay, slow_copy, warm_up};

tests! {
    on_each_device(has_a_small_limit):
        the_host_stays_near_the_device,
        a_host_task_that_waits_for_the_loop_does_not_hang_it,
        a_slow_host_task_does_not_lift_the_bound,
        a_host_task_does_not_wait_for_the_temporaries_behind_it;
    on_each_device(|device| has_a_small_limit(device) && has_gates(device)):
        foreign_work_that_waits_for_the_loop_does_not_hang_it;
}

/// The elements in 4 MiB.
const LEN: usize = 1 << 20;

/// How many of those make the limit on a CPU.
const LIMIT: usize = 8;

fn has_a_small_limit(device: &Device) -> bool {
    device.has(Aspect::Cpu) && takes_threads(device)
}

/// A slow read of `temporary`.
fn read(queue: &Queue, temporary: &Slice<u32>, out: &mut Slice<u32>) -> sycl::Result<Event> {
    queue.parallel_for(1, slow_copy::bind(delay(queue), temporary, out))
}

/// Reads and drops `count` temporaries, of which the last holds `count`.
fn run_ahead(queue: &Queue, count: usize, out: &mut Slice<u32>) -> sycl::Result<()> {
    (1..=count as u32)
        .try_for_each(|it| read(queue, &Buffer::filled(queue, LEN, it)?, out).map(drop))
}

fn the_host_stays_near_the_device(queue: &Queue) -> Outcome {
    type Step<'a> = &'a mut dyn FnMut(&mut Slice<u32>) -> sycl::Result<Event>;
    let (other, far, mut kept) =
        (Queue::new(queue.device())?, apart(queue)?, Buffer::zeroed(queue, LEN)?);
    let new = |queue| Buffer::filled(queue, LEN, 7);
    let steps: [(_, Step<'_>); 6] = [
        ("a buffer", &mut |out| read(queue, &new(queue)?, out)),
        ("another queue's buffer", &mut |out| read(queue, &new(&other)?, out)),
        ("another context's buffer", &mut |out| read(queue, &new(&far)?, out)),
        ("a buffer behind a host task", &mut |out| {
            queue.host_task((), |()| Ok(()))?;
            read(queue, &new(queue)?, out)
        }),
        ("a graph's buffer", &mut |out| {
            let mut graph = queue.record(|it| read(it, &new(queue)?, out).map(drop))?;
            queue.replay(&mut graph, out)
        }),
        ("an upload", &mut |out| {
            queue.upload(vec![7; LEN], &mut kept)?;
            read(queue, &kept, out)
        }),
    ];
    warm_up(queue)?;
    for (name, step) in steps {
        let (mut out, mut events) = (Buffer::zeroed(queue, 1)?, Vec::new());
        for _ in 0..3 * LIMIT {
            events.push(step(&mut out)?);
            if let Some(old) = events.iter().nth_back(LIMIT + 2) {
                assert!(old.poll()?, "{name}, at step {}", events.len());
            }
        }
        assert_eq!(out.to_vec()?, [7], "{name}");
    }
    Ok(())
}

fn a_host_task_that_waits_for_the_loop_does_not_hang_it(queue: &Queue) -> Outcome {
    let (mut out, gate) = (Buffer::zeroed(queue, 1)?, hold(queue)?);
    run_ahead(queue, 3 * LIMIT, &mut out)?;
    drop(gate);
    assert_eq!(out.to_vec()?, [3 * LIMIT as u32]);
    Ok(())
}

fn a_slow_host_task_does_not_lift_the_bound(queue: &Queue) -> Outcome {
    let (mut out, start) = (Buffer::<u32>::zeroed(queue, 1)?, Instant::now());
    let task = queue.host_task((), |()| {
        thread::sleep(Duration::from_millis(3500));
        Ok(())
    })?;
    let mut dropped = 0;
    while !task.poll()? {
        let steps = start.elapsed().as_secs() * queue.device().global_mem_size() / 1024;
        let allowed = 3 * LIMIT + 2 + steps as usize / (4 * LEN);
        assert!(dropped <= allowed, "{dropped} temporaries wait, and {allowed} may");
        queue.copy(&*Buffer::filled(queue, LEN, 7)?.slice(..1)?, &mut out)?;
        dropped += 1;
    }
    assert_eq!(out.to_vec()?, [7]);
    Ok(())
}

fn foreign_work_that_waits_for_the_loop_does_not_hang_it(queue: &Queue) -> Outcome {
    let (follower, mut out) = (Queue::new(queue.device())?, Buffer::zeroed(queue, 1)?);
    warm_up(queue)?;
    let gate = beside(queue).close_gate(beside(queue).native_queue(queue)?);
    follower.wait_for(&queue.marker()?)?;
    run_ahead(&follower, 2 * LIMIT, &mut out)?;
    drop(gate);
    assert_eq!(out.to_vec()?, [2 * LIMIT as u32]);
    Ok(())
}

fn a_host_task_does_not_wait_for_the_temporaries_behind_it(queue: &Queue) -> Outcome {
    let (own, mut out) = (queue.clone(), Buffer::zeroed(queue, 1)?);
    queue.host_task((), move |()| run_ahead(&own, 2 * LIMIT, &mut out))?;
    Ok(queue.wait().and_then(|()| queue.wait())?)
}
