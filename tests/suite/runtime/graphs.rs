//! Commands that are recorded once, and replayed.

use sycl::prelude::*;

use super::native_commands::fill_half;
use super::{apart, hold, native_queue};
use crate::harness::{Outcome, expect_error};
use crate::interop::foreign::has_handles;
use crate::kernels::{add, delay, divide, increment, slow_copy};

tests! {
    on_each_device:
        nothing_runs_until_a_replay_and_all_runs_in_each,
        a_graph_keeps_its_own_buffers_and_reductions,
        a_replay_is_ordered_like_any_command,
        a_replay_needs_the_buffers_that_others_can_reach,
        what_needs_the_host_cannot_be_recorded,
        an_empty_slice_needs_no_buffer,
        a_long_replay_hides_no_earlier_fault,
        a_fault_is_that_replays_error_and_the_graph_goes_on;
    on_each_device(super::takes_threads): a_replay_follows_host_tasks_and_other_contexts;
    on_each_device(has_handles): a_native_command_is_replayed;
}

#[kernel]
pub fn total(x: &u32, sum: &mut Reducer<u32, Plus>) {
    sum.combine(*x);
}

fn nothing_runs_until_a_replay_and_all_runs_in_each(queue: &Queue) -> Outcome {
    let (mut x, mut y) = (Buffer::zeroed(queue, 4)?, Buffer::zeroed(queue, 4)?);
    let mut graph = queue.record(|queue| {
        queue.parallel_for(4, increment::bind(&mut x))?;
        queue.copy(&x, &mut y)?;
        queue.fill(&mut y.slice_mut(3..)?, 50)?;
        queue.copy_2d(y.view(2, .., 1..)?, x.view_mut(2, .., ..1)?).map(drop)
    })?;
    if queue.backend() != Backend::ExtOneapiHip {
        assert_eq!(graph.is_native(), queue.backend() == Backend::ExtOneapiCuda);
    }
    assert_eq!(x.to_vec()?, [0; 4]);
    for _ in 0..300 {
        queue.replay(&mut graph, (&mut x, &mut y))?;
    }
    drop(graph);
    assert_eq!([x.to_vec()?, y.to_vec()?], [[300, 300, 50, 300], [300, 300, 51, 50]]);
    Ok(queue.replay(&mut queue.record(|_| Ok(()))?, ())?.wait()?)
}

fn a_graph_keeps_its_own_buffers_and_reductions(queue: &Queue) -> Outcome {
    let mut sum = Buffer::zeroed(queue, 1)?;
    let mut graph = queue.record(|queue| {
        let mut counts = Buffer::filled(queue, 1000, 10)?;
        queue.parallel_for(1000, increment::bind(&mut counts))?;
        queue.parallel_for(1000, total::bind(&counts, &mut sum)).map(drop)
    })?;
    for replay in 1..4 {
        drop(Buffer::filled(queue, 1000, 0_u32)?);
        queue.fill(&mut sum, 0)?;
        queue.replay(&mut graph, &mut sum)?;
        assert_eq!(sum.to_vec()?, [1000 * (10 + replay)]);
    }
    Ok(())
}

fn a_replay_is_ordered_like_any_command(queue: &Queue) -> Outcome {
    let (other, seven) = (Queue::new(queue.device())?, Buffer::filled(queue, 2, 7)?);
    let [mut x, mut y, mut z] = [(); 3].map(|()| Buffer::zeroed(queue, 2).unwrap());
    let mut graph =
        queue.record(|it| it.parallel_for(2, slow_copy::bind(delay(it), &x, &mut y)).map(drop))?;
    for (replaying, beside) in [(queue, &other), (&other, queue)] {
        beside.parallel_for(2, slow_copy::bind(delay(queue), &seven, &mut x))?;
        replaying.replay(&mut graph, (&x, &mut y))?;
        beside.fill(&mut x, 1)?;
        beside.parallel_for(2, add::bind(&x, &y, &mut z))?;
        assert_eq!(z.to_vec()?, [8, 8]);
        beside.fill(&mut y, 0)?;
    }
    Ok(())
}

fn a_replay_needs_the_buffers_that_others_can_reach(queue: &Queue) -> Outcome {
    let (x, mut y) = (Buffer::filled(queue, 2, 3)?, Buffer::zeroed(queue, 2)?);
    let mut graph = queue.record(|queue| queue.copy(&x, &mut y).map(drop))?;
    expect_error(queue.replay(&mut graph, &mut y), Errc::Invalid, &["reads 2", "`&buffer`"]);
    expect_error(queue.replay(&mut graph, (&x, &y)), Errc::Invalid, &["writes 2", "`&mut buffer`"]);
    expect_error(
        queue.replay(&mut graph, (&x, &mut y.slice_mut(1..)?)),
        Errc::Invalid,
        &["writes"],
    );
    let elsewhere = apart(queue)?;
    if elsewhere.context() != queue.context() {
        expect_error(
            elsewhere.replay(&mut graph, (&x, &mut y)),
            Errc::Invalid,
            &["the graph", "context"],
        );
    }
    drop(x);
    queue.replay(&mut graph, &mut y)?;
    assert_eq!(y.to_vec()?, [3, 3]);
    Ok(())
}

fn what_needs_the_host_cannot_be_recorded(queue: &Queue) -> Outcome {
    let (mut x, mut escaped, words) = (Buffer::zeroed(queue, 2)?, None, &["only records"]);
    let marker = queue.marker()?;
    let mut graph = queue.record(|queue| {
        expect_error(queue.wait(), Errc::Invalid, words);
        expect_error(queue.wait_for(&marker), Errc::Invalid, words);
        expect_error(queue.host_task((), |()| Ok(())), Errc::Invalid, words);
        expect_error(queue.download(&x), Errc::Invalid, words);
        expect_error(queue.record(|_| Ok(())), Errc::Invalid, words);
        expect_error(queue.fill(&mut x, 1_u32)?.wait(), Errc::Invalid, &["graph"]);
        escaped = Some(queue.clone());
        Ok(())
    })?;
    expect_error(escaped.unwrap().fill(&mut x, 2), Errc::Invalid, &["has ended"]);
    let failed = queue.record(|queue| queue.parallel_for(3, increment::bind(&mut x)).map(drop));
    assert!(failed.is_err());
    queue.replay(&mut graph, &mut x)?;
    assert_eq!(x.to_vec()?, [1, 1]);
    Ok(())
}

#[kernel]
pub fn divide_by(by: &u32, x: &mut u32) {
    *x /= *by;
}

fn a_fault_is_that_replays_error_and_the_graph_goes_on(queue: &Queue) -> Outcome {
    let (mut by, mut x) = (Buffer::filled(queue, 2, 2)?, Buffer::filled(queue, 2, 64)?);
    let mut graph = queue.record(|queue| {
        queue.parallel_for(2, divide::bind(1, &mut x))?;
        queue.parallel_for(2, divide_by::bind(&by, &mut x)).map(drop)
    })?;
    queue.replay(&mut graph, (&by, &mut x))?.wait()?;
    queue.fill(&mut by, 0)?;
    let failed = queue.replay(&mut graph, (&by, &mut x))?;
    expect_error(failed.wait(), Errc::Kernel, &["`divide_by`", "zero"]);
    expect_error(queue.wait(), Errc::Kernel, &["`divide_by`"]);
    queue.fill(&mut by, 4).and(queue.fill(&mut x, 64))?;
    queue.replay(&mut graph, (&by, &mut x))?;
    assert_eq!(x.to_vec()?, [16, 16]);
    Ok(queue.wait()?)
}

fn a_replay_follows_host_tasks_and_other_contexts(queue: &Queue) -> Outcome {
    let (cpu, mut x) = (native_queue()?, Buffer::zeroed(queue, 2)?);
    let mut graph =
        queue.record(|queue| queue.parallel_for(2, increment::bind(&mut x)).map(drop))?;
    let gate = hold(queue)?;
    for _ in 0..3 {
        queue.replay(&mut graph, &mut x)?;
        cpu.parallel_for(1, increment::bind(&mut x.slice_mut(1..)?))?;
    }
    drop(graph);
    gate.open_soon();
    assert_eq!(x.to_vec()?, [3, 6]);
    Ok(())
}

fn a_native_command_is_replayed(queue: &Queue) -> Outcome {
    let mut x = Buffer::zeroed(queue, 3)?;
    let mut graph = queue.record(|queue| fill_half(queue, &mut x).map(drop))?;
    assert_eq!(x.to_vec()?, [0; 3]);
    for value in [1, 2] {
        queue.fill(&mut x, value)?;
        queue.replay(&mut graph, &mut x)?;
        assert_eq!(x.to_vec()?, [7, 7, value]);
    }
    Ok(())
}

#[kernel]
fn count(table: &[u32], out: &mut u32) {
    *out = table.iter().sum::<u32>() + 1;
}

fn an_empty_slice_needs_no_buffer(queue: &Queue) -> Outcome {
    let (table, mut out) = (Buffer::filled(queue, 2, 5)?, Buffer::zeroed(queue, 1)?);
    let mut graph = queue
        .record(|it| it.parallel_for(1, count::bind(&table.slice(1..1)?, &mut out)).map(drop))?;
    queue.wait().map(|()| drop(table))?;
    queue.replay(&mut graph, &mut out)?;
    assert_eq!(out.to_vec()?, [1]);
    Ok(())
}

fn a_long_replay_hides_no_earlier_fault(queue: &Queue) -> Outcome {
    let [mut x, mut y, one] = [(); 3].map(|()| Buffer::filled(queue, 1, 1).unwrap());
    let mut graph = queue.record(|queue| {
        (0..150).try_for_each(|_| {
            queue.parallel_for(1, divide::bind(1, &mut y))?;
            queue.parallel_for(1, divide_by::bind(&one, &mut y)).map(drop)
        })
    })?;
    queue.parallel_for(1, divide::bind(0, &mut x))?;
    queue.replay(&mut graph, (&one, &mut y))?;
    expect_error(x.to_vec(), Errc::Kernel, &["`divide`"]);
    expect_error(queue.wait(), Errc::Kernel, &["`divide`"]);
    assert_eq!(y.to_vec()?, [1]);
    Ok(())
}
