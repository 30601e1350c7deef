//! What only Level Zero has: two kinds of queue, queue groups, and events that must be reset.

use sycl::ext::oneapi::backend::level_zero::{self, LevelZero, NativeQueue};
use sycl::prelude::*;

use super::foreign::Foreign;
use super::raw_level_zero::RawLevelZero;
use crate::harness::{Outcome, expect_error, need, run_on};
use crate::kernels::{increment, warm_up};

tests! {
    on_each_device(|device| device.backend() == Backend::ExtOneapiLevelZero):
        an_imported_immediate_list_is_kept_in_order,
        an_imported_command_queue_is_kept_in_order,
        queues_that_cannot_serve_are_refused,
        event_pools_grow_while_work_is_held,
        a_transferred_event_outlives_its_signal_and_its_waits,
        handles_of_nothing_are_refused;
}

/// Whether the driver is new enough to describe a queue.
fn describes_queues(queue: &Queue) -> bool {
    queue.device().version().split('.').map(|part| part.parse::<u32>().unwrap()).ge([1, 9])
}

fn keeps_order(queue: &Queue, immediate: bool) -> Outcome {
    let foreign = RawLevelZero::new(queue);
    let native = foreign.create_queue_of(foreign.ordinal(true).unwrap(), immediate);
    let imported = foreign.make_queue(native, Ownership::Transfer);
    if !immediate && !describes_queues(queue) {
        expect_error(
            imported,
            Errc::FeatureNotSupported,
            &["zeCommandQueueGetOrdinal", "immediate"],
        );
        return Ok(());
    }
    let imported = imported?;
    assert_eq!(foreign.native_queue(&imported)?, native);
    run_on(crate::kernels::TESTS, &imported)?;
    run_on(super::order::TESTS, &imported)?;
    run_on(crate::bundles::launching::TESTS, &imported)
}

fn an_imported_immediate_list_is_kept_in_order(queue: &Queue) -> Outcome {
    assert!(matches!(queue.get_native::<LevelZero>()?, NativeQueue::ImmediateList(_)));
    keeps_order(queue, true)
}

fn an_imported_command_queue_is_kept_in_order(queue: &Queue) -> Outcome {
    keeps_order(queue, false)
}

fn queues_that_cannot_serve_are_refused(queue: &Queue) -> Outcome {
    let foreign = RawLevelZero::new(queue);
    let copies = foreign.ordinal(false);
    need(describes_queues(queue) && copies.is_some(), "Level Zero 1.9 and a copy engine")?;
    for immediate in [true, false] {
        let native = foreign.create_queue_of(copies.unwrap(), immediate);
        let imported = foreign.make_queue(native, Ownership::Transfer);
        expect_error(imported, Errc::Invalid, &["runs no kernels", "ordinal"]);
    }
    let imported = foreign.make_queue(foreign.create_regular_list(), Ownership::Transfer);
    expect_error(imported, Errc::Invalid, &["not an immediate one"]);
    Ok(())
}

fn event_pools_grow_while_work_is_held(queue: &Queue) -> Outcome {
    warm_up(queue)?;
    let (foreign, mut numbers) = (RawLevelZero::new(queue), Buffer::zeroed(queue, 1)?);
    // The second round uses the first one's events again, and must not find them signalled.
    for round in 1..=2 {
        let gate = foreign.close_gate(foreign.native_queue(queue)?);
        let events = (0..600).map(|_| queue.parallel_for(1, increment::bind(&mut numbers)));
        let events = events.collect::<sycl::Result<Vec<_>>>()?;
        for event in &events {
            assert!(!event.poll()?);
        }
        drop(gate);
        assert_eq!(numbers.to_vec()?, [600 * round]);
    }
    Ok(())
}

/// The driver refuses to destroy an event that a command refers to.
fn a_transferred_event_outlives_its_signal_and_its_waits(queue: &Queue) -> Outcome {
    let (foreign, owner) = (RawLevelZero::new(queue), std::sync::Arc::new(()));
    let (signaller, waiter) = (foreign.create_queue(), foreign.native_queue(queue)?);
    let gates = [signaller, waiter].map(|queue| foreign.close_gate(queue));
    drop(foreign.make_event(foreign.record(signaller), Ownership::Transfer)?);
    queue.wait_for(
        &foreign.make_event(foreign.record(signaller), Ownership::guard(owner.clone()))?,
    )?;
    let [signal, wait] = gates;
    drop(signal);
    foreign.destroy_queue(signaller);
    assert!(!queue.poll()? && std::sync::Arc::strong_count(&owner) == 2);
    drop(wait);
    queue.wait()?;
    assert_eq!(std::sync::Arc::strong_count(&owner), 1);
    Ok(())
}

fn handles_of_nothing_are_refused(queue: &Queue) -> Outcome {
    expect_error(level_zero::make_device(8 as _), Errc::Invalid, &["0x8", "root device"]);
    expect_error(level_zero::make_platform(8 as _), Errc::Invalid, &["0x8"]);
    expect_error(RawLevelZero::new(queue).make_queue(0, Ownership::Keep), Errc::Invalid, &["null"]);
    let (context, cpu) =
        (queue.context().get_native::<LevelZero>()?, sycl::devices()?.pop().unwrap());
    // SAFETY: the context is alive, and each import is refused.
    unsafe {
        expect_error(
            level_zero::make_context(context, &[], Ownership::Keep),
            Errc::Invalid,
            &["empty"],
        );
        let imported = level_zero::make_context(context, &[cpu], Ownership::Keep);
        expect_error(imported, Errc::BackendMismatch, &["native_cpu"]);
        let imported =
            level_zero::make_context(context, queue.context().devices(), Ownership::Transfer);
        expect_error(imported, Errc::Invalid, &["owns it already"]);
    }
    Ok(())
}
