//! What discrete GPUs do that a CPU's driver does not, on stand-ins that play them.

use std::thread;
use std::time::Duration;

use sycl::ext::oneapi::backend::level_zero::sys::ze::ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;
use sycl::prelude::*;
use sycl_tests::stand_in::Books;

use super::{first_queue, hip, level_zero, opencl};
use crate::harness::{Outcome, expect_error, in_child, run_on};
use crate::interop::foreign::beside;
use crate::kernels::increment;
use crate::loading::without_drivers;
use crate::parallel::placements::{self, tally};
use crate::runtime::capture::capture;
use crate::runtime::hold;

tests! {
    once:
        level_zero_asks_for_exact_division_where_it_is_not_reported,
        opencl_asks_for_exact_division_where_it_is_not_reported,
        opencl_splits_a_range_past_32_bits_as_amd_requires,
        level_zero_has_no_atomics_on_host_memory,
        opencl_has_no_atomics_on_host_memory,
        hip_has_atomics_only_on_the_devices_memory,
        hip_is_asked_where_foreign_atomics_are,
        level_zero_is_asked_where_foreign_atomics_are,
        opencl_is_asked_where_foreign_atomics_are,
        launches_that_copy_the_same_atomics_take_turns,
        other_arguments_are_used_where_they_are,
        reads_and_copies_do_not_wait_for_another_queues_work,
        a_queue_keeps_its_order_across_engines,
        foreign_work_follows_a_copy_on_the_other_engine,
        an_old_driver_of_arc_a_copies_a_view_row_by_row,
        memory_that_cannot_be_made_resident_is_a_failed_allocation;
}

fn on_an_arc(api: &str, body: impl FnOnce(&Queue) -> Outcome) -> Outcome {
    let stand_in = level_zero::StandIn::install()?;
    let variables = [("STAND_IN_ZE_DG2", "1"), ("STAND_IN_ZE_API", api)];
    in_child(|child| stand_in.prepare(child).envs(variables), || body(&first_queue()?)).map(drop)
}

fn on_an_opencl_gpu(body: impl FnOnce(&Queue) -> Outcome) -> Outcome {
    let stand_in = opencl::StandIn::install()?;
    let ran = in_child(
        |child| stand_in.prepare(without_drivers(child)).env("STAND_IN_OPENCL_GPU", "1"),
        || body(&first_queue()?),
    );
    ran.map(drop)
}

#[kernel]
fn root_of_a_third(x: &mut f32) {
    *x = (*x / 3.0).sqrt();
}

/// The stand-ins report a module that is built without the option.
fn expect_exact_division(queue: &Queue) -> Outcome {
    assert!(queue.device().has(Aspect::Gpu));
    let mut x = Buffer::from_slice(queue, &[10.0])?;
    queue.parallel_for(1, root_of_a_third::bind(&mut x))?;
    assert_eq!(x.to_vec()?, [(10.0_f32 / 3.0).sqrt()]);
    Ok(())
}

fn level_zero_asks_for_exact_division_where_it_is_not_reported() -> Outcome {
    on_an_arc("", expect_exact_division)
}

fn opencl_asks_for_exact_division_where_it_is_not_reported() -> Outcome {
    on_an_opencl_gpu(expect_exact_division)
}

#[kernel]
fn note_the_last(last: usize, item: NdItem<1>, seen: Scatter<usize>) {
    if item.global_linear_id() == last {
        seen.set(0, item.group_linear_id());
    }
}

fn opencl_splits_a_range_past_32_bits_as_amd_requires() -> Outcome {
    on_an_opencl_gpu(|queue| {
        let (groups, mut seen) = ((1 << 22) + 1, Buffer::zeroed(queue, 1)?);
        let range = NdRange::new(groups * 1024, 1024);
        queue.parallel_for(range, note_the_last::bind(groups * 1024 - 1, &mut seen))?;
        assert_eq!(seen.to_vec()?, [groups - 1]);
        Ok(())
    })
}

fn level_zero_has_no_atomics_on_host_memory() -> Outcome {
    on_an_arc("", |queue| run_on(placements::TESTS, queue))
}

fn opencl_has_no_atomics_on_host_memory() -> Outcome {
    on_an_opencl_gpu(|queue| {
        let (books, mut cells) =
            (Books::open(opencl::LOADER), Buffer::zeroed_in(queue, 3, Placement::Host)?);
        books.fail("clEnqueueCopyBuffer", 1, (-5_i32).cast_unsigned());
        expect_error(queue.parallel_for(1, tally::bind(&mut cells)), Errc::Runtime, &["copy"]);
        assert_eq!(cells.to_vec()?, [0; 3], "the launch did not work on a copy");
        run_on(placements::TESTS, queue)
    })
}

fn hip_has_atomics_only_on_the_devices_memory() -> Outcome {
    hip::run(6, |books| {
        let queue = first_queue()?;
        for (placement, copies) in
            [(Placement::Device, 0), (Placement::Host, 2), (Placement::Shared, 2)]
        {
            let mut cells = Buffer::from_slice_in(&queue, &[1, 2, 3], placement)?;
            let before = books.calls("cuMemcpyAsync");
            queue.parallel_for(1, tally::bind(&mut cells))?.wait()?;
            assert_eq!(books.calls("cuMemcpyAsync") - before, copies, "{placement:?}");
            let replay = capture(&queue, || {
                Ok(queue.parallel_for(1, tally::bind(&mut cells)).map(drop)?)
            })?;
            assert_eq!(books.calls("cuMemcpyAsync") - before, 2 * copies, "{placement:?}");
            replay();
            assert_eq!(cells.to_vec()?, [1, 2, 3]);
        }
        Ok(())
    })
}

/// Launches `tally` on zeros of this placement as foreign memory, first borrowed and then imported.
/// Returns the cells.
fn tally_as_foreign(queue: &Queue, placement: Placement) -> Outcome<Vec<u32>> {
    let (foreign, owner) = (beside(queue), Buffer::from_slice_in(queue, &[0; 3], placement)?);
    let memory = foreign.native_memory(&owner, queue)?;
    queue.parallel_for(2, tally::bind(&mut foreign.borrow(memory, 3)?))?;
    let mut imported = foreign.make_buffer(memory, 3, queue, Ownership::Keep)?;
    queue.parallel_for(2, tally::bind(&mut imported))?.wait()?;
    Ok(owner.to_vec()?)
}

fn hip_is_asked_where_foreign_atomics_are() -> Outcome {
    let body = |books: &Books| {
        let queue = first_queue()?;
        for (placement, copies) in
            [(Placement::Device, 0), (Placement::Host, 4), (Placement::Shared, 4)]
        {
            let before = books.calls("cuMemcpyAsync");
            tally_as_foreign(&queue, placement)?;
            assert_eq!(books.calls("cuMemcpyAsync") - before, copies, "{placement:?}");
        }
        let (foreign, mut own) = (beside(&queue), Buffer::zeroed(&queue, 3)?);
        let mut borrowed = foreign.borrow(foreign.native_memory(&own, &queue)?, 3)?;
        let before = books.calls("cuPointerGetAttributes");
        queue.parallel_for(3, increment::bind(&mut borrowed))?;
        queue.parallel_for(3, tally::bind(&mut own))?.wait()?;
        assert_eq!(books.calls("cuPointerGetAttributes"), before, "other launches ask nothing");
        Ok(())
    };
    hip::run(5, body).and_then(|()| hip::run(6, body))
}

/// The stand-in refuses a launch that has atomics on host memory.
fn level_zero_is_asked_where_foreign_atomics_are() -> Outcome {
    on_an_arc("", |queue| {
        assert_eq!(tally_as_foreign(queue, Placement::Host)?, [4, 1, 3]);
        Ok(())
    })
}

fn opencl_is_asked_where_foreign_atomics_are() -> Outcome {
    on_an_opencl_gpu(|queue| {
        let books = Books::open(opencl::LOADER);
        assert_eq!(tally_as_foreign(queue, Placement::Host)?, [4, 1, 3]);
        // The two launches make four copies of host memory, and none of the device's.
        books.fail("clEnqueueCopyBuffer", 3, (-5_i32).cast_unsigned());
        assert_eq!(tally_as_foreign(queue, Placement::Device)?, [4, 1, 3]);
        assert!(tally_as_foreign(queue, Placement::Host).is_err(), "a launch made no copy");
        Ok(())
    })
}

#[kernel]
fn count_in_both(first: &[Atomic<u32>], second: &[Atomic<u32>]) {
    first[1].fetch_add(1, Ordering::Relaxed);
    second[0].fetch_add(10, Ordering::Relaxed);
}

fn launches_that_copy_the_same_atomics_take_turns() -> Outcome {
    on_an_arc("", |queue| {
        let (foreign, other) = (beside(queue), first_queue()?);
        let owner = Buffer::from_slice_in(queue, &[0; 6], Placement::Host)?;
        let memory = foreign.native_memory(&owner, queue)?;
        let launch = |queue: &Queue, at: usize| {
            let [first, second] = [at, at + 1].map(|at| foreign.borrow(memory + 4 * at, 2));
            queue.single_task(count_in_both::bind(&mut first?, &mut second?))
        };
        let gate = hold(queue)?;
        launch(queue, 0)?;
        launch(&other, 3)?.wait()?;
        let same = launch(&other, 0)?;
        launch(&first_queue()?, 3)?.wait()?;
        assert!(!same.poll()?, "the second launch on the same atomics did not wait");
        drop(gate);
        same.wait()?;
        assert_eq!(owner.to_vec()?, [0, 22, 0, 0, 22, 0]);
        Ok(())
    })
}

#[kernel]
fn mark(marks: Scatter<u32>, count: &[Atomic<u32>]) {
    marks.set(count[0].fetch_add(1, Ordering::Relaxed) as usize, 1);
}

fn other_arguments_are_used_where_they_are() -> Outcome {
    hip::run(6, |books| {
        let queue = first_queue()?;
        let mut marks = Buffer::zeroed_in(&queue, 1, Placement::Host)?;
        queue.parallel_for(1, mark::bind(&mut marks, &mut Buffer::zeroed(&queue, 1)?))?.wait()?;
        assert_eq!([books.calls("cuLaunchKernel"), books.calls("cuMemcpy")], [1, 0]);
        Ok(())
    })
}

/// A copy of this many elements is long enough for a copy engine.
const LONG: usize = 1 << 16;

fn reads_and_copies_do_not_wait_for_another_queues_work() -> Outcome {
    on_an_arc("", |queue| {
        let (copier, foreign) = (first_queue()?, beside(queue));
        let pinned = Buffer::from_slice_in(queue, &vec![5; LONG], Placement::Host)?;
        let mut numbers = Buffer::from_slice(queue, &vec![1_u32; LONG])?;
        let _gate = foreign.close_gate(foreign.native_queue(queue)?);
        assert_eq!(numbers.slice(..2)?.to_vec()?, [1, 1]);
        copier.copy(&pinned, &mut numbers)?.wait()?;
        assert_eq!(numbers.to_vec()?, vec![5; LONG]);
        Ok(())
    })
}

/// Here the stand-in runs whatever it may out of order.
fn a_queue_keeps_its_order_across_engines() -> Outcome {
    let stand_in = level_zero::StandIn::install()?;
    let body = || {
        let (queue, books) = (first_queue()?, Books::open(level_zero::DRIVER));
        let mut pinned = Buffer::zeroed_in(&queue, LONG, Placement::Host)?;
        let mut numbers = Buffer::zeroed(&queue, LONG)?;
        for round in 0..200 {
            queue.copy(&pinned, &mut numbers)?;
            queue.parallel_for(LONG, increment::bind(&mut numbers))?;
            let copied = queue.copy(&numbers, &mut pinned)?;
            if round % 10 == 0 {
                copied.wait()?;
            }
        }
        drop(queue);
        assert_eq!(pinned.to_vec()?, vec![200; LONG]);
        assert!(books.objects() < 100, "{} objects", books.objects());
        Ok(())
    };
    for api in ["", "1.3"] {
        in_child(|child| stand_in.prepare(child).env("STAND_IN_ZE_API", api), body)?;
    }
    Ok(())
}

fn foreign_work_follows_a_copy_on_the_other_engine() -> Outcome {
    let stand_in = level_zero::StandIn::install()?;
    let body = || {
        let (queue, other) = (first_queue()?, first_queue()?);
        let (foreign, mut numbers) = (beside(&queue), Buffer::filled(&queue, LONG, 1)?);
        let memory = foreign.native_memory(&numbers, &other)?;
        let pinned = Buffer::from_slice_in(&queue, &vec![5; LONG], Placement::Host)?;
        let gate = foreign.close_gate(foreign.native_queue(&other)?);
        queue.copy(&pinned, &mut numbers)?;
        let list = foreign.native_queue(&queue)?;
        // A read that did not wait for the copy would have time to run.
        let opener = thread::spawn(move || {
            thread::sleep(Duration::from_millis(30));
            drop(gate);
        });
        assert_eq!(foreign.read(list, memory, 2), [5, 5]);
        opener.join().unwrap();
        Ok(())
    };
    in_child(|child| stand_in.prepare(child), body).map(drop)
}

fn an_old_driver_of_arc_a_copies_a_view_row_by_row() -> Outcome {
    on_an_arc("1.3", |queue| {
        let (grid, mut column) =
            (Buffer::from_slice(queue, &[1, 2, 3, 4])?, Buffer::zeroed(queue, 2)?);
        queue.copy_2d(grid.view(2, .., 1..)?, column.view_mut(1, .., ..)?)?;
        assert_eq!(column.to_vec()?, [2, 4]);
        Ok(())
    })
}

fn memory_that_cannot_be_made_resident_is_a_failed_allocation() -> Outcome {
    on_an_arc("", |queue| {
        let (books, function) = (Books::open(level_zero::DRIVER), "zeContextMakeMemoryResident");
        let _first = Buffer::<u8>::for_output(queue, 1)?;
        let objects = books.objects();
        books.fail(function, 0, ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY);
        expect_error(Buffer::<u8>::for_output(queue, 1000), Errc::MemoryAllocation, &[function]);
        assert_eq!(books.objects(), objects);

        // This time there is a dropped buffer to free.
        drop(Buffer::<u8>::for_output(queue, 1 << 20)?);
        books.fail(function, 0, ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY);
        let _second = Buffer::<u8>::for_output(queue, 1000)?;
        assert_eq!(
            (books.stop_failing().as_deref(), queue.context().pooled_bytes()),
            (Some(function), 0)
        );
        Ok(())
    })
}
