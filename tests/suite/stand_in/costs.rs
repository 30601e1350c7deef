//! The runtime makes no driver call that hand-written code would not.

use sycl::backend::opencl::{self, OpenCl};
use sycl::ext::oneapi::backend::cuda::{self, Cuda};
use sycl::prelude::*;
use sycl_tests::stand_in::Books;

use super::opencl::{LOADER, StandIn};
use super::{first_queue, run};
use crate::harness::{Outcome, in_child};
use crate::kernels::{add, divide, increment, warm_up};

tests! {
    once:
        work_on_one_queue_needs_no_event_and_no_wait,
        another_queue_waits_on_the_device_once,
        hops_between_queues_reuse_one_event_for_each,
        an_exported_stream_reuses_one_event,
        borrowed_memory_is_neither_allocated_nor_asked_about,
        a_kernel_is_compiled_once_for_each_context,
        a_long_run_with_no_wait_keeps_few_objects,
        an_opencl_queue_asks_little_about_the_events_that_it_waits_for;
}

fn work_on_one_queue_needs_no_event_and_no_wait() -> Outcome {
    run(|books| {
        let queue = first_queue()?;
        books.hold_work(true);
        let (mut a, mut b) = (Buffer::zeroed(&queue, 4)?, Buffer::zeroed(&queue, 4)?);
        for _ in 0..50 {
            queue.parallel_for(4, increment::bind(&mut a))?;
            queue.copy(&a, &mut b)?;
        }
        assert_eq!((books.calls("cuLaunchKernel"), books.host_waits()), (50, 0));
        queue.wait()?;
        assert_eq!((books.calls("cuEvent"), books.host_waits()), (0, 1));
        Ok(())
    })
}

fn another_queue_waits_on_the_device_once() -> Outcome {
    run(|books| {
        let (first, second) = (first_queue()?, first_queue()?);
        let mut sum = Buffer::zeroed(&second, 4)?;
        books.hold_work(true);
        let input = Buffer::filled(&first, 4, 1)?;
        for _ in 0..3 {
            second.parallel_for(4, add::bind(&input, &input, &mut sum))?;
        }
        assert_eq!([books.calls("cuEventRecord"), books.calls("cuStreamWaitEvent")], [1, 1]);
        assert_eq!(books.host_waits(), 0);
        Ok(())
    })
}

fn hops_between_queues_reuse_one_event_for_each() -> Outcome {
    run(|books| {
        let queues = [first_queue()?, first_queue()?];
        books.hold_work(true);
        let (input, mut sum) = (Buffer::filled(&queues[0], 4, 1)?, Buffer::zeroed(&queues[0], 4)?);
        let mut hop =
            |to: usize| queues[to % 2].parallel_for(4, add::bind(&input, &input, &mut sum));
        (0..4).try_for_each(|to| hop(to).map(drop))?;
        let calls =
            || ["cuEventCreate", "cuEventRecord", "cuStreamWaitEvent"].map(|it| books.calls(it));
        let [created, recorded, waited] = calls();
        (4..54).try_for_each(|to| hop(to).map(drop))?;
        assert_eq!(calls(), [created, recorded + 50, waited + 50]);
        Ok(())
    })
}

fn an_exported_stream_reuses_one_event() -> Outcome {
    run(|books| {
        let queue = first_queue()?;
        queue.get_native::<Cuda>()?;
        let mut numbers = Buffer::zeroed(&queue, 4)?;
        for _ in 0..50 {
            queue.parallel_for(4, increment::bind(&mut numbers))?;
        }
        assert_eq!([books.calls("cuEventCreate"), books.calls("cuEventRecord")], [1, 51]);
        Ok(())
    })
}

fn borrowed_memory_is_neither_allocated_nor_asked_about() -> Outcome {
    run(|books| {
        let queue = first_queue()?;
        warm_up(&queue)?;
        let owner = Buffer::<u32>::zeroed(&queue, 4)?;
        let pointer = owner.get_native::<Cuda>(&queue)?;
        books.hold_work(true);
        let before = books.calls("cu") - books.calls("cuCtx");
        // SAFETY: `owner` has four elements, and all work is on one queue.
        queue.parallel_for(4, increment::bind(&mut unsafe { cuda::borrow(pointer, 4)? }))?;
        assert_eq!(books.calls("cu") - books.calls("cuCtx") - before, 1);
        assert_eq!(books.host_waits(), 0);
        Ok(())
    })
}

fn a_kernel_is_compiled_once_for_each_context() -> Outcome {
    run(|books| {
        let launch = |device| -> sycl::Result<()> {
            let queue = Queue::new(&cuda::make_device(device)?)?;
            queue.parallel_for(4, increment::bind(&mut Buffer::zeroed(&queue, 4)?))?.wait()
        };
        let threads = [0, 1, 0, 1, 0, 1].map(|device| std::thread::spawn(move || launch(device)));
        threads.into_iter().try_for_each(|thread| thread.join().unwrap())?;
        assert_eq!([books.calls("nvrtcCompileProgram"), books.calls("cuModuleLoadData")], [2, 2]);
        Ok(())
    })
}

fn a_long_run_with_no_wait_keeps_few_objects() -> Outcome {
    run(|books| {
        let queue = first_queue()?;
        let (mut numbers, mut kept) = (Buffer::zeroed(&queue, 4)?, queue.marker()?);
        for launch in 0..20_000 {
            let event = queue.parallel_for(4, divide::bind(1, &mut numbers))?;
            if launch >= 10_000 {
                kept = event;
            }
        }
        kept.wait()?;
        assert!(books.objects() < 100, "{} objects", books.objects());
        Ok(())
    })
}

fn an_opencl_queue_asks_little_about_the_events_that_it_waits_for() -> Outcome {
    const WAITS: usize = 200;
    let body = || {
        let books = Books::open(LOADER);
        let device = opencl::platforms()?[0].devices()[0].clone();
        let (first, second) = (Queue::new(&device)?, Queue::new(&device)?);
        let context = first.context().get_native::<OpenCl>()?;
        let gate = opencl3::event::create_user_event(context).unwrap();
        // SAFETY: the event is never released.
        first.wait_for(&unsafe { opencl::make_event(gate, first.context(), Ownership::Keep)? })?;
        books.fail("clGetEventInfo", 5 * WAITS, 1);
        let waited = (0..WAITS).try_for_each(|_| second.wait_for(&first.marker()?).map(drop));
        let is_past_the_allowance = books.stop_failing().is_some();
        opencl3::event::set_user_event_status(gate, 0).unwrap();
        assert!(!is_past_the_allowance);
        Ok(waited.and(second.wait())?)
    };
    let stand_in = StandIn::install()?;
    in_child(|child| stand_in.prepare(child), body).map(drop)
}
