//! Our graphs inside the application's, and the application's as commands of ours.

use std::sync::Arc;

use sycl::backend::opencl::OpenCl;
use sycl::ext::oneapi::backend::cuda::{self, Cuda};
use sycl::ext::oneapi::backend::hip::{self, Hip};
use sycl::prelude::*;
use sycl::{Buffers, Graph, Result};

use super::foreign::{Handle, beside};
use super::raw_streams::{either, has_streams, instantiate, on_the_stand_ins};
use crate::harness::{Outcome, expect_error, need};
use crate::kernels::{delay, increment, slow_copy};
use crate::runtime::capture::{capture, capture_instance};
use crate::runtime::graphs::{divide_by, total};
use crate::runtime::native_commands::fill_half;
use crate::stand_in::{self, first_queue};

tests! {
    once:
        graphs_go_out_and_in_on_the_stand_ins,
        what_a_launch_by_the_application_uses_outlives_it,
        an_imported_graph_is_destroyed_as_its_ownership_says,
        hip_5_exports_no_graph;
    on_each_device(has_streams):
        our_graph_is_a_child_of_the_applications,
        a_replay_goes_into_the_applications_capture,
        the_applications_graph_is_a_command,
        wrong_graphs_are_refused,
        the_applications_launches_of_our_kernels_are_ordered_and_report_faults,
        a_captured_reduction_outlives_our_graph,
        an_imported_graph_is_ordered_by_its_buffers_and_reports_faults;
    on_each_device(|device| device.backend() == Backend::OpenCl): opencl_exports_no_graph;
}

pub fn export(graph: &mut Graph, queue: &Queue, buffers: impl Buffers) -> Result<Handle> {
    match graph.context().backend() {
        Backend::ExtOneapiCuda => graph.get_native::<Cuda>(queue, buffers).map(|it| it as _),
        _ => graph.get_native::<Hip>(queue, buffers).map(|it| it as _),
    }
}

fn import(
    instance: Handle,
    queue: &Queue,
    buffers: impl Buffers,
    owner: Ownership,
) -> Result<Graph> {
    // SAFETY: the tests give a live graph, and all of its buffers.
    unsafe {
        match queue.backend() {
            Backend::ExtOneapiCuda => {
                cuda::make_graph(instance as _, queue.context(), buffers, owner)
            }
            _ => hip::make_graph(instance as _, queue.context(), buffers, owner),
        }
    }
}

fn need_exports(queue: &Queue) -> Outcome {
    need(!queue.device().platform().version().starts_with("HIP 5"), "HIP 6")
}

/// Makes a graph of the application's that runs `child` twice. The result launches it on the queue's stream.
fn twice(queue: &Queue, child: Handle) -> Outcome<impl Fn()> {
    let [mut own, mut first, mut second]: [Handle; 3] = [0; 3];
    either!(queue, cuGraphCreate | hipGraphCreate(&raw mut own, 0_u8));
    either!(
        queue,
        cuGraphAddChildGraphNode
            | hipGraphAddChildGraphNode(&raw mut first, own, 0_u8, 0_u8, child)
    );
    either!(
        queue,
        cuGraphAddChildGraphNode
            | hipGraphAddChildGraphNode(&raw mut second, own, &raw const first, 1_u8, child)
    );
    let (instance, stream) = (instantiate(queue, own), beside(queue).native_queue(queue)?);
    Ok(move || either!(queue, cuGraphLaunch | hipGraphLaunch(instance, stream)))
}

/// A graph that moves each element of `x` up by one through a buffer of its own, and sets the first two to 7.
fn shifting(queue: &Queue, x: &mut Buffer<u32>) -> Result<Graph> {
    queue.record(|queue| {
        let mut own = Buffer::for_output(queue, x.len() - 1)?;
        queue.copy(&x.slice(..own.len())?, &mut own)?;
        queue.copy(&own, &mut x.slice_mut(1..)?)?;
        fill_half(queue, x).map(drop)
    })
}

fn our_graph_is_a_child_of_the_applications(queue: &Queue) -> Outcome {
    need_exports(queue)?;
    let mut x = Buffer::from_slice(queue, &[1, 2, 3, 4, 5, 6])?;
    let mut graph = shifting(queue, &mut x)?;
    expect_error(export(&mut graph, queue, &x), Errc::Invalid, &["cannot export", "`&mut buffer`"]);
    let child = export(&mut graph, queue, &mut x)?;
    assert_eq!(export(&mut graph, queue, &mut x)?, child);
    assert_eq!(x.to_vec()?, [1, 2, 3, 4, 5, 6]);
    twice(queue, child)?();
    assert_eq!(x.to_vec()?, [7, 7, 7, 2, 3, 4]);
    Queue::new(queue.device())?.replay(&mut graph, &mut x)?;
    assert_eq!(x.to_vec()?, [7, 7, 7, 7, 2, 3]);
    Ok(())
}

fn a_replay_goes_into_the_applications_capture(queue: &Queue) -> Outcome {
    let mut x = Buffer::from_slice(queue, &[1, 2, 3, 4, 5, 6])?;
    let mut graph = shifting(queue, &mut x)?;
    let launch = capture(queue, || {
        expect_error(queue.replay(&mut graph, &x), Errc::Invalid, &["`&mut buffer`"]);
        queue.replay(&mut graph, &mut x)?;
        expect_error(queue.replay(&mut graph, &mut x)?.wait(), Errc::Invalid, &["graph"]);
        Ok(())
    })?;
    assert_eq!(x.to_vec()?, [1, 2, 3, 4, 5, 6]);
    launch();
    assert_eq!(x.to_vec()?, [7, 7, 7, 2, 3, 4]);
    Ok(())
}

/// An executable graph of the application's, which sets the first two elements of `x` to 9.
fn filling(queue: &Queue, x: &Buffer<u32>) -> Outcome<Handle> {
    let foreign = beside(queue);
    let (stream, memory) = (foreign.native_queue(queue)?, foreign.native_memory(x, queue)?);
    capture_instance(queue, || {
        foreign.fill(stream, memory, 2, 9);
        Ok(())
    })
}

fn the_applications_graph_is_a_command(queue: &Queue) -> Outcome {
    let (other, mut x) = (Queue::new(queue.device())?, Buffer::filled(queue, 3, 1)?);
    let mut graph = import(filling(queue, &x)?, queue, &mut x, Ownership::Transfer)?;
    assert!(graph.is_native());
    expect_error(other.replay(&mut graph, &x), Errc::Invalid, &["`&mut buffer`"]);
    other.replay(&mut graph, &mut x)?;
    drop(graph);
    assert_eq!(x.to_vec()?, [9, 9, 1]);
    Ok(())
}

#[kernel]
fn greet() {
    println!("hello");
}

fn wrong_graphs_are_refused(queue: &Queue) -> Outcome {
    let (mut x, cpu) = (Buffer::filled(queue, 3, 1)?, crate::runtime::native_queue()?);
    let (instance, mut far) = (filling(queue, &x)?, Buffer::<u32>::zeroed(&cpu, 1)?);
    expect_error(import(0, queue, (), Ownership::Keep), Errc::Invalid, &["graph", "null"]);
    expect_error(import(instance, &cpu, (), Ownership::Keep), Errc::BackendMismatch, &["context"]);
    let refused = import(instance, queue, &mut far, Ownership::Transfer);
    expect_error(refused, Errc::Invalid, &["a buffer of the graph", "another context"]);

    let mut imported = import(instance, queue, &mut x, Ownership::Transfer)?;
    let mut printing = queue.record(|queue| queue.parallel_for(1, greet::bind()).map(drop))?;
    expect_error(export(&mut imported, queue, &mut x), Errc::Invalid, &["imported", "child node"]);
    expect_error(export(&mut printing, queue, ()), Errc::Invalid, &["prints"]);
    expect_error(export(&mut printing, &cpu, ()), Errc::Invalid, &["another context"]);
    expect_error(printing.get_native::<OpenCl>(queue, ()), Errc::BackendMismatch, &["graph"]);
    // A refusal leaves the capture whole.
    let launch = capture(queue, || {
        expect_error(queue.replay(&mut imported, &mut x), Errc::Invalid, &["imported"]);
        expect_error(queue.replay(&mut printing, ()), Errc::Invalid, &["prints"]);
        Ok(queue.fill(&mut x, 4).map(drop)?)
    })?;
    launch();
    assert_eq!(x.to_vec()?, [4; 3]);
    Ok(())
}

fn graphs_go_out_and_in_on_the_stand_ins() -> Outcome {
    on_the_stand_ins(|queue| {
        our_graph_is_a_child_of_the_applications(queue)?;
        a_replay_goes_into_the_applications_capture(queue)?;
        the_applications_graph_is_a_command(queue)?;
        wrong_graphs_are_refused(queue)
    })
}

fn the_applications_launches_of_our_kernels_are_ordered_and_report_faults(
    queue: &Queue,
) -> Outcome {
    need_exports(queue)?;
    let (other, two) = (Queue::new(queue.device())?, Buffer::filled(queue, 1000, 2)?);
    let [mut by, mut x] = [0, 64].map(|value| Buffer::filled(queue, 1000, value).unwrap());
    let mut sum = Buffer::zeroed(queue, 1)?;
    let mut graph = queue.record(|queue| {
        queue.parallel_for(1000, divide_by::bind(&by, &mut x))?;
        queue.parallel_for(1000, total::bind(&x, &mut sum)).map(drop)
    })?;
    other.parallel_for(1000, slow_copy::bind(delay(queue), &two, &mut by))?;
    let launch = twice(queue, export(&mut graph, queue, (&by, &mut x, &mut sum))?)?;
    launch();
    other.fill(&mut by, 0)?;
    assert_eq!(sum.to_vec()?, [1000 * (32 + 16)]);
    queue.wait()?;

    export(&mut graph, queue, (&by, &mut x, &mut sum))?;
    launch();
    // Our own replay is not blamed for the application's fault.
    other.fill(&mut by, 1)?;
    other.replay(&mut graph, (&by, &mut x, &mut sum))?.wait()?;
    expect_error(queue.wait(), Errc::Kernel, &["`divide_by`", "zero"]);
    Ok(queue.wait()?)
}

fn a_captured_reduction_outlives_our_graph(queue: &Queue) -> Outcome {
    let (x, mut sum) = (Buffer::filled(queue, 1000, 3)?, Buffer::zeroed(queue, 1)?);
    let mut graph =
        queue.record(|it| it.parallel_for(1000, total::bind(&x, &mut sum)).map(drop))?;
    let launch = capture(queue, || Ok(queue.replay(&mut graph, (&x, &mut sum)).map(drop)?))?;
    drop(graph);
    queue.context().trim_memory();
    launch();
    assert_eq!(sum.to_vec()?, [3000]);
    Ok(queue.wait()?)
}

fn an_imported_graph_is_ordered_by_its_buffers_and_reports_faults(queue: &Queue) -> Outcome {
    let [replaying, other] = [(); 2].map(|()| Queue::new(queue.device()).unwrap());
    let [two, mut by, mut x] = [2, 0, 63].map(|value| Buffer::filled(queue, 2, value).unwrap());
    let instance = capture_instance(queue, || {
        queue.parallel_for(2, increment::bind(&mut x))?;
        Ok(queue.parallel_for(2, divide_by::bind(&by, &mut x)).map(drop)?)
    })?;
    let mut graph = import(instance, queue, (&by, &mut x), Ownership::Transfer)?;
    other.parallel_for(2, slow_copy::bind(delay(queue), &two, &mut by))?;
    replaying.replay(&mut graph, (&by, &mut x))?;
    other.fill(&mut by, 0)?;
    assert_eq!(x.to_vec()?, [32, 32]);
    let failed = replaying.replay(&mut graph, (&by, &mut x))?;
    expect_error(failed.wait(), Errc::Kernel, &["`divide_by`"]);
    expect_error(replaying.wait(), Errc::Kernel, &["`divide_by`"]);
    Ok(queue.wait()?)
}

/// The stand-in objects to a free of memory that is in use, and to a launch on freed memory.
fn what_a_launch_by_the_application_uses_outlives_it() -> Outcome {
    stand_in::run(|books| {
        let queue = &first_queue()?;
        let mut x = Buffer::filled(queue, 1000, 1)?;
        let mut graph = shifting(queue, &mut x)?;
        let child = export(&mut graph, queue, &mut x)?;
        books.hold_work(true);
        twice(queue, child)?();
        drop((graph, x));
        assert!(books.is_alive(child));
        queue.wait()?;
        assert!(!books.is_alive(child));
        books.hold_work(false);

        let (x, mut sum) = (Buffer::filled(queue, 1000, 3)?, Buffer::zeroed(queue, 1)?);
        let mut graph =
            queue.record(|it| it.parallel_for(1000, total::bind(&x, &mut sum)).map(drop))?;
        let launch = twice(queue, export(&mut graph, queue, (&x, &mut sum))?)?;
        drop(graph);
        queue.context().trim_memory();
        launch();
        Ok(())
    })
}

fn an_imported_graph_is_destroyed_as_its_ownership_says() -> Outcome {
    stand_in::run(|books| {
        let (queue, guard) = (&first_queue()?, Arc::new(()));
        let mut x = Buffer::filled(queue, 2, 1)?;
        for (ownership, stays, guards) in [
            (Ownership::guard(guard.clone()), true, 1),
            (Ownership::Keep, true, 0),
            (Ownership::Transfer, false, 0),
        ] {
            let instance = filling(queue, &x)?;
            let mut graph = import(instance, queue, &mut x, ownership)?;
            books.hold_work(true);
            queue.replay(&mut graph, &mut x)?;
            drop(graph);
            assert_eq!((books.is_alive(instance), Arc::strong_count(&guard)), (true, 1 + guards));
            queue.wait()?;
            assert_eq!((books.is_alive(instance), Arc::strong_count(&guard)), (stays, 1));
            books.hold_work(false);
        }
        Ok(())
    })
}

fn hip_5_exports_no_graph() -> Outcome {
    stand_in::hip::run(5, |_| {
        let queue = &first_queue()?;
        let mut graph = queue.record(|_| Ok(()))?;
        expect_error(export(&mut graph, queue, ()), Errc::FeatureNotSupported, &["HIP from 6"]);
        a_replay_goes_into_the_applications_capture(queue)
    })
}

fn opencl_exports_no_graph(queue: &Queue) -> Outcome {
    let exported = queue.record(|_| Ok(()))?.get_native::<OpenCl>(queue, ());
    expect_error(exported, Errc::FeatureNotSupported, &["only CUDA"]);
    Ok(())
}
