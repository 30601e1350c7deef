//! Arguments, ranges and order.

use sycl::prelude::*;

use super::advance;
use super::sources::bundle;
use crate::harness::{Outcome, expect_error, need};
use crate::interop::foreign::{beside, has_gates, has_handles};
use crate::kernels::{delay, increment, slow_copy};
use crate::runtime::{hold, takes_threads};

tests! {
    on_each_device(has_handles):
        a_launch_is_ordered_by_its_buffers_across_queues,
        the_last_dimension_is_x,
        local_memory_and_structs_are_arguments,
        a_value_that_was_loaded_before_a_barrier_is_kept,
        a_range_that_does_not_suit_is_refused,
        wrong_arguments_are_refused_where_the_driver_tells,
        a_kernel_stays_in_its_context;
    on_each_device(|device| has_handles(device) && takes_threads(device)):
        a_buffer_may_be_of_another_context,
        threads_share_a_kernel;
    on_each_device(has_gates): a_kernel_dropped_in_flight_still_runs;
}

/// A launch whose arguments have the kernel's types and sizes, or that is refused.
macro_rules! launch {
    ($queue:expr, $global:expr, $local:expr, $kernel:expr) => {{
        let (range, kernel) = (NdRange::new($global, $local), $kernel);
        // SAFETY: see above.
        unsafe { $queue.launch(range, kernel) }
    }};
}

fn a_launch_is_ordered_by_its_buffers_across_queues(queue: &Queue) -> Outcome {
    let (axpy, other) = (bundle(queue)?.kernel("axpy")?, Queue::new(queue.device())?);
    let seed = Buffer::from_slice(queue, &[1, 2, 3, 4])?;
    let (mut x, mut y) = (Buffer::zeroed(queue, 4)?, Buffer::filled(queue, 4, 100)?);
    for _ in 0..2 {
        other.parallel_for(4, slow_copy::bind(delay(queue), &seed, &mut x))?;
        launch!(queue, 4, 2, axpy.bind().value(10_u32).memory(&x).memory(&mut y))?;
        other.fill(&mut x, 0)?;
        other.parallel_for(4, increment::bind(&mut y))?;
    }
    assert_eq!(y.to_vec()?, [122, 142, 162, 182]);
    Ok(())
}

fn the_last_dimension_is_x(queue: &Queue) -> Outcome {
    let (place, mut out) = (bundle(queue)?.kernel("place")?, Buffer::<u32>::zeroed(queue, 48)?);
    let expected = Vec::from_iter((0..48).map(|i| i / 24 * 100 + i / 6 % 4 * 10 + i % 6));
    launch!(queue, [4, 6], [2, 3], place.bind().memory(&mut out).value(4_u16).value(6_u8))?;
    assert_eq!(out.to_vec()?, [&expected[..24], &[0; 24]].concat());
    launch!(queue, [2, 4, 6], [1, 2, 3], place.bind().memory(&mut out).value(4_u16).value(6_u8))?;
    assert_eq!(out.to_vec()?, expected);
    Ok(())
}

fn local_memory_and_structs_are_arguments(queue: &Queue) -> Outcome {
    let (bundle, mut x) = (bundle(queue)?, Buffer::from_slice(queue, &[0_u32, 1, 2, 3, 4, 5])?);
    let (reverse, affine) = (bundle.kernel("reverse")?, bundle.kernel("affine")?);
    launch!(queue, 6, 3, reverse.bind().memory(&mut x).local_bytes(12).value(2_u32))?;
    launch!(queue, 6, 6, affine.bind().value([10_u32, 1, 31]).memory(&mut x))?;
    assert_eq!(x.to_vec()?, [21, 11, 1, 19, 9, 31]);
    let launched =
        launch!(queue, 6, 3, reverse.bind().memory(&mut x).local_bytes(1 << 40).value(2_u32));
    expect_error(launched, Errc::KernelArgument, &["`reverse`", "local memory"]);
    Ok(())
}

fn a_range_that_does_not_suit_is_refused(queue: &Queue) -> Outcome {
    let (kernel, mut x) = (bundle(queue)?.kernel("advance")?, Buffer::<u32>::zeroed(queue, 6)?);
    for local in [4, 0] {
        let launched = launch!(queue, 6, local, kernel.bind().memory(&mut x));
        expect_error(launched, Errc::NdRange, &["`advance`", "do not divide the range [6]"]);
    }
    let launched = launch!(queue, [1 << 40; 2], [1 << 40; 2], kernel.bind().memory(&mut x));
    expect_error(launched, Errc::NdRange, &["too large"]);
    if queue.backend() != Backend::OpenCl {
        let launched = launch!(queue, 1 << 32, 1, kernel.bind().memory(&mut x));
        expect_error(launched, Errc::NdRange, &["Split the launch"]);
    }
    launch!(queue, [5, 0], [2, 0], kernel.bind().memory(&mut x))?.wait()?;
    assert_eq!(x.to_vec()?, [0; 6]);
    Ok(())
}

fn wrong_arguments_are_refused_where_the_driver_tells(queue: &Queue) -> Outcome {
    let version = queue.device().driver_version().trim_start_matches("CUDA ").parse::<f32>();
    let tells = match queue.backend() {
        Backend::ExtOneapiCuda => version? >= 12.4,
        backend => backend != Backend::ExtOneapiHip,
    };
    need(tells, "a driver that describes a kernel's parameters")?;
    let axpy = bundle(queue)?.kernel("axpy")?;
    let (x, mut y) = (Buffer::filled(queue, 2, 1_u32)?, Buffer::<u32>::zeroed(queue, 2)?);
    launch!(queue, 2, 1, axpy.bind().value(3_u32).memory(&x).memory(&mut y))?;
    let launched = launch!(queue, 2, 1, axpy.bind().value(3_u32).memory(&x));
    expect_error(launched, Errc::KernelArgument, &["`axpy`", "3 parameters", "given 2"]);
    if queue.backend() != Backend::ExtOneapiLevelZero {
        let launched = launch!(queue, 2, 1, axpy.bind().value(3_u64).memory(&x).memory(&mut y));
        expect_error(launched, Errc::KernelArgument, &["`axpy`", " 1 "]);
    }
    assert_eq!(y.to_vec()?, [3, 3]);
    Ok(())
}

fn a_kernel_stays_in_its_context(queue: &Queue) -> Outcome {
    let other = Queue::with_context(&Context::new(queue.device())?, queue.device())?;
    let (kernel, mut elsewhere) = (bundle(queue)?.kernel("advance")?, Buffer::zeroed(&other, 2)?);
    let words = ["kernel `advance` belongs to another context"];
    expect_error(advance(&other, &kernel, &mut elsewhere), Errc::Invalid, &words);
    Ok(())
}

fn a_buffer_may_be_of_another_context(queue: &Queue) -> Outcome {
    let other = Queue::with_context(&Context::new(queue.device())?, queue.device())?;
    let (kernel, mut elsewhere) = (bundle(queue)?.kernel("advance")?, Buffer::zeroed(&other, 2)?);
    let mut here = Buffer::zeroed(queue, 2)?;
    advance(queue, &kernel, &mut here)?;
    let gate = hold(&other)?;
    other.fill(&mut elsewhere, 0)?;
    advance(queue, &kernel, &mut elsewhere)?;
    drop((kernel, gate));
    assert_eq!(elsewhere.to_vec()?, here.to_vec()?);
    assert_ne!(here.to_vec()?, [0, 0]);
    Ok(())
}

fn a_value_that_was_loaded_before_a_barrier_is_kept(queue: &Queue) -> Outcome {
    let (swap, mut x) = (bundle(queue)?.kernel("swap")?, Buffer::from_slice(queue, &[1, 2, 3, 4])?);
    launch!(queue, 4, 4, swap.bind().memory(&mut x).local_bytes(16))?;
    assert_eq!(x.to_vec()?, [2_u32, 1, 4, 3]);
    Ok(())
}

fn threads_share_a_kernel(queue: &Queue) -> Outcome {
    let kernel = bundle(queue)?.kernel("advance")?;
    let count = |len| -> sycl::Result<_> {
        let own = Queue::new(queue.device())?;
        let mut numbers = Buffer::zeroed(&own, len)?;
        (0..50).try_for_each(|_| advance(&own, &kernel, &mut numbers).map(drop))?;
        numbers.to_vec()
    };
    std::thread::scope(|scope| {
        for (len, thread) in [1, 2, 3, 4].map(|len| (len, scope.spawn(move || count(len)))) {
            assert_eq!(thread.join().unwrap()?, vec![50; len]);
        }
        Ok(())
    })
}

fn a_kernel_dropped_in_flight_still_runs(queue: &Queue) -> Outcome {
    let (foreign, kernel) = (beside(queue), bundle(queue)?.kernel("advance")?);
    let (stream, memory) = (foreign.native_queue(queue)?, foreign.allocate(2));
    let gate = foreign.close_gate(stream);
    foreign.fill(stream, memory, 2, 4);
    let mut borrowed = foreign.borrow(memory, 2)?;
    launch!(queue, 2, 1, kernel.bind().memory(&mut borrowed))?;
    drop((kernel, gate));
    assert_eq!(foreign.read(stream, memory, 2), [5, 5]);
    foreign.free(memory);
    Ok(queue.wait()?)
}
