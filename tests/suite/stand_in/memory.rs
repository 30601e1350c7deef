//! The pool, and the data that moves or need not.

use sycl::ext::oneapi::backend::cuda;
use sycl::prelude::*;
use sycl_tests::stand_in::Books;

use super::failures::OUT_OF_MEMORY;
use super::opencl::{LOADER, StandIn};
use super::{first_queue, run};
use crate::harness::{Outcome, expect_error, in_child};
use crate::kernels::{divide, increment, iota};
use crate::runtime::hold;

tests! {
    once:
        a_queue_uses_dropped_memory_again_without_waiting,
        the_pool_is_bounded_and_gives_memory_back_on_request,
        an_output_that_is_overwritten_is_not_zeroed,
        only_the_slice_goes_to_a_peer_and_only_once,
        pinned_memory_is_read_and_written_where_it_is,
        a_replay_is_one_call,
        temporaries_that_the_pool_cannot_take_are_bounded,
        an_allocation_waits_for_memory_behind_a_host_task_before_it_fails,
        an_allocation_fails_rather_than_wait_for_a_task_that_waits_for_it,
        the_pool_makes_room_for_whatever_a_launch_needs,
        room_is_made_for_an_opencl_driver_that_allocates_at_the_first_write;
}

fn a_queue_uses_dropped_memory_again_without_waiting() -> Outcome {
    run(|books| {
        let (queue, other) = (first_queue()?, first_queue()?);
        books.hold_work(true);
        for len in 1000..1020 {
            drop(Buffer::<u8>::zeroed(&queue, len)?);
        }
        assert_eq!(
            [books.calls("cuMemAlloc"), books.calls("cuEvent"), books.host_waits()],
            [1, 0, 0]
        );
        let _elsewhere = Buffer::<u8>::zeroed(&other, 1000)?;
        assert_eq!([books.calls("cuMemAlloc"), books.host_waits()], [2, 0]);
        Ok(())
    })
}

fn the_pool_is_bounded_and_gives_memory_back_on_request() -> Outcome {
    run(|books| {
        let queue = first_queue()?;
        let (context, total) = (queue.context(), queue.device().global_mem_size());
        drop(Vec::from_iter((0..9).map(|_| Buffer::<u8>::for_output(&queue, 8 << 20))));
        assert_eq!((context.pooled_bytes() as u64, books.calls("cuMemFree")), (total / 16, 1));
        books.hold_work(true);
        drop(Buffer::<u8>::zeroed(&queue, 10)?);
        context.trim_memory();
        assert_eq!((context.pooled_bytes(), queue.device().free_memory()), (0, Some(total)));
        Ok(())
    })
}

fn an_output_that_is_overwritten_is_not_zeroed() -> Outcome {
    run(|books| {
        let queue = first_queue()?;
        queue.parallel_for(4, iota::bind(&mut Buffer::for_output(&queue, 4)?))?;
        assert_eq!(books.calls("cuMemset"), 0);
        queue.parallel_for(4, increment::bind(&mut Buffer::for_output(&queue, 4)?))?;
        assert_eq!(books.calls("cuMemset"), 1);
        Ok(())
    })
}

fn only_the_slice_goes_to_a_peer_and_only_once() -> Outcome {
    run(|books| {
        let (first, second) = (first_queue()?, Queue::new(&cuda::make_device(1)?)?);
        let (mut x, mut y) =
            (Buffer::from_slice(&first, &[1, 2, 3, 4])?, Buffer::zeroed(&second, 2)?);
        for _ in 0..3 {
            second.copy(&x.slice(2..)?, &mut y)?.wait()?;
            first.fill(&mut x.slice_mut(..2)?, 0)?;
        }
        assert_eq!([books.calls("cuMemcpyPeer"), books.calls("cuMemcpyDtoH")], [1, 0]);
        assert_eq!(y.to_vec()?, [3, 4]);
        Ok(())
    })
}

fn pinned_memory_is_read_and_written_where_it_is() -> Outcome {
    run(|books| {
        let mut x = Buffer::from_slice_in(&first_queue()?, &[1, 2], Placement::Host)?;
        x.write()?.reverse();
        assert_eq!((&*x.read()?, books.calls("cuMemcpy")), (&[2, 1][..], 0));
        Ok(())
    })
}

fn a_replay_is_one_call() -> Outcome {
    run(|books| {
        let queue = first_queue()?;
        let mut x = Buffer::zeroed(&queue, 4)?;
        let mut graph = queue.record(|it| {
            (0..9).try_for_each(|_| it.parallel_for(4, increment::bind(&mut x)).map(drop))
        })?;
        books.hold_work(true);
        let calls = || books.calls("cu") - books.calls("cuCtx");
        let before = calls();
        queue.replay(&mut graph, &mut x)?;
        assert_eq!([calls() - before, books.calls("cuGraphLaunch")], [1, 1]);
        drop(graph);
        queue.wait()?;
        assert_eq!([books.calls("cuGraphExecDestroy"), books.calls("cuGraphDestroy")], [1, 1]);
        Ok(())
    })
}

/// A buffer of `len` bytes that a command uses.
fn in_use(queue: &Queue, len: usize) -> sycl::Result<Buffer<u8>> {
    let mut buffer = Buffer::for_output(queue, len)?;
    queue.fill(&mut buffer, 1).map(|_| buffer)
}

fn temporaries_that_the_pool_cannot_take_are_bounded() -> Outcome {
    run(|books| {
        let queue = first_queue()?;
        let (device, total) = (queue.device(), queue.device().global_mem_size());
        books.hold_work(true);
        for _ in 0..8 {
            let _temporary = in_use(&queue, total as usize / 15)?;
            assert!(total - device.free_memory().unwrap() < total / 4);
        }
        Ok(())
    })
}

fn an_allocation_waits_for_memory_behind_a_host_task_before_it_fails() -> Outcome {
    run(|books| {
        let queue = first_queue()?;
        let gate = hold(&queue)?;
        drop(in_use(&queue, 1000)?);
        books.fail("cuMemAlloc", 0, OUT_OF_MEMORY);
        gate.open_soon();
        let _larger = Buffer::<u8>::for_output(&queue, 9000)?;
        assert_eq!(books.calls("cuMemFree"), 1);
        Ok(())
    })
}

fn an_allocation_fails_rather_than_wait_for_a_task_that_waits_for_it() -> Outcome {
    run(|books| {
        let queue = first_queue()?;
        let _gate = hold(&queue)?;
        drop(in_use(&queue, 1000)?);
        queue.context().trim_memory();
        books.fail("cuMemAlloc", 0, OUT_OF_MEMORY);
        expect_error(Buffer::<u8>::for_output(&queue, 9000), Errc::MemoryAllocation, &[]);
        assert_eq!(books.calls("cuMemFree"), 0);
        Ok(())
    })
}

fn the_pool_makes_room_for_whatever_a_launch_needs() -> Outcome {
    run(|books| {
        let queue = first_queue()?;
        let mut x = Buffer::zeroed(&queue, 4)?;
        queue.prepare(divide::ID)?;
        let needs: [(_, &mut dyn FnMut() -> sycl::Result<()>); 3] = [
            ("cuMemHostAlloc", &mut || queue.parallel_for(4, divide::bind(1, &mut x)).map(drop)),
            ("cuModuleLoadData", &mut || queue.prepare(iota::ID)),
            ("cuStreamCreate", &mut || first_queue().map(drop)),
        ];
        for (function, need) in needs {
            drop(in_use(&queue, 1000)?);
            books.fail(function, 0, OUT_OF_MEMORY);
            need()?;
            assert_eq!((books.stop_failing().is_some(), queue.context().pooled_bytes()), (true, 0));
        }
        Ok(())
    })
}

fn room_is_made_for_an_opencl_driver_that_allocates_at_the_first_write() -> Outcome {
    let body = || {
        let books = Books::open(LOADER);
        let queue = Queue::new(&sycl::platforms_of(Backend::OpenCl)?[0].devices()[0])?;
        drop(in_use(&queue, 1000)?);
        let status = opencl3::error_codes::CL_MEM_OBJECT_ALLOCATION_FAILURE;
        books.fail("clEnqueueFillBuffer", 0, status.cast_unsigned());
        assert_eq!(Buffer::filled(&queue, 2, 5)?.to_vec()?, [5, 5]);
        assert!(books.stop_failing().is_some());
        Ok(())
    };
    let stand_in = StandIn::install()?;
    in_child(|child| stand_in.prepare(child), body).map(drop)
}
