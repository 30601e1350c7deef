//! Launches on the application's stream that use no buffer and give no event, and so record no native event.

use sycl::prelude::*;
use sycl::untyped::{Argument, Given, Launchable, TypeCode};

use super::foreign::{Handle, beside};
use super::raw_streams::has_streams;
use crate::harness::{Outcome, expect_error};
use crate::kernels::{divide, increment};
use crate::runtime::capture::capture;
use crate::stand_in::{first_queue, run};

tests! {
    once:
        such_launches_record_an_event_only_for_each_full_fault_page,
        a_capture_survives_them_on_the_stand_in;
    on_each_device(has_streams):
        a_poll_finds_the_fault_after_the_drivers_own_wait,
        a_poll_finds_the_fault_before_later_foreign_work_ends,
        a_buffer_that_was_written_before_does_not_wait_for_later_foreign_work,
        a_capture_survives_them,
        earlier_commands_are_still_awaited_after_a_drop_in_a_capture;
}

/// Divides the one number at `memory`.
fn launch(queue: &Queue, by: u32, memory: Handle) -> sycl::Result<()> {
    let argument = |given| {
        let element_type = TypeCode::from_bits(0).unwrap();
        Ok(Argument {
            given,
            len: 1,
            element_size: 4,
            element_type,
            is_read_only: false,
            overwrites: false,
        })
    };
    let by = by.to_ne_bytes();
    let arguments =
        (0..2).map(|at| argument(if at == 0 { Given::Value(&by) } else { Given::Pointer(memory) }));
    // SAFETY: each test gives memory that only this queue uses.
    unsafe {
        queue.launch_untyped_with(&Launchable::Rust(divide::ID), (&[1], None), arguments, false)
    }
    .map(drop)
}

/// A number that is lent on `queue`, and its pointer.
fn lent(queue: &Queue, number: u32) -> sycl::Result<(Buffer<u32>, Handle)> {
    let buffer = Buffer::filled(queue, 1, number)?;
    let memory = beside(queue).native_memory(&buffer, queue)?;
    Ok((buffer, memory))
}

fn such_launches_record_an_event_only_for_each_full_fault_page() -> Outcome {
    run(|books| {
        let queue = first_queue()?;
        let (_buffer, memory) = lent(&queue, 8)?;
        launch(&queue, 1, memory)?;
        let before = books.calls("cuEventRecord");
        (0..300).try_for_each(|_| launch(&queue, 1, memory))?;
        assert_eq!(books.calls("cuEventRecord") - before, 1);
        assert!(queue.poll()?);
        Ok(())
    })
}

fn a_poll_finds_the_fault_after_the_drivers_own_wait(queue: &Queue) -> Outcome {
    let (foreign, (buffer, memory)) = (beside(queue), lent(queue, 8)?);
    [2, 0, 2].into_iter().try_for_each(|by| launch(queue, by, memory))?;
    foreign.finish(foreign.native_queue(queue)?);
    expect_error(queue.poll(), Errc::Kernel, &["`divide`"]);
    assert!(queue.poll()?);
    assert_eq!(buffer.to_vec()?, [2]);
    Ok(())
}

fn a_poll_finds_the_fault_before_later_foreign_work_ends(queue: &Queue) -> Outcome {
    let (foreign, (_buffer, memory)) = (beside(queue), lent(queue, 8)?);
    let stream = foreign.native_queue(queue)?;
    launch(queue, 0, memory)?;
    foreign.finish(stream);
    let gate = foreign.close_gate(stream);
    expect_error(queue.poll(), Errc::Kernel, &["`divide`"]);
    drop(gate);
    Ok(queue.wait()?)
}

fn a_buffer_that_was_written_before_does_not_wait_for_later_foreign_work(queue: &Queue) -> Outcome {
    let (foreign, (_buffer, memory)) = (beside(queue), lent(queue, 8)?);
    let mut earlier = Buffer::zeroed(queue, 1)?;
    queue.prepare(divide::ID)?;
    queue.parallel_for(1, increment::bind(&mut earlier))?;
    launch(queue, 1, memory)?;
    let _gate = foreign.close_gate(foreign.native_queue(queue)?);
    assert_eq!(earlier.to_vec()?, [1]);
    Ok(())
}

/// Freeing a pointer asks how far each queue has come, and so does dropping a queue.
fn a_capture_survives_them(queue: &Queue) -> Outcome {
    let (foreign, (buffer, memory)) = (beside(queue), lent(queue, 8)?);
    let imported = foreign.make_queue(foreign.native_queue(queue)?, Ownership::Keep)?;
    let (context, layout) = (queue.context(), std::alloc::Layout::new::<u32>());
    let pointer = context.malloc(queue.device(), layout, Placement::Device)?;
    launch(&imported, 2, memory)?;
    let replay = capture(queue, || {
        launch(&imported, 2, memory)?;
        context.free(pointer)?;
        context.trim_memory();
        drop(imported);
        Ok(())
    })?;
    replay();
    // The stand-in runs no kernel.
    let is_stand_in = std::env::var_os("STAND_IN_CUDA").is_some();
    assert_eq!(buffer.to_vec()?, [if is_stand_in { 8 } else { 2 }]);
    Ok(())
}

fn earlier_commands_are_still_awaited_after_a_drop_in_a_capture(queue: &Queue) -> Outcome {
    let (foreign, (_buffer, memory)) = (beside(queue), lent(queue, 8)?);
    let stream = foreign.native_queue(queue)?;
    let imported = foreign.make_queue(stream, Ownership::Keep)?;
    imported.prepare(divide::ID)?;
    launch(&imported, 1, memory)?;
    imported.wait()?;
    let gate = foreign.close_gate(stream);
    let (earlier, mut has_finished) = (imported.marker()?, true);
    launch(&imported, 1, memory)?;
    capture(queue, || {
        launch(&imported, 1, memory)?;
        drop(imported);
        has_finished = earlier.poll()?;
        drop(gate);
        Ok(())
    })
    .map(drop)?;
    assert!(!has_finished);
    Ok(earlier.wait()?)
}

fn a_capture_survives_them_on_the_stand_in() -> Outcome {
    run(|_| a_capture_survives_them(&first_queue()?))
}
