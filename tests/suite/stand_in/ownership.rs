//! Who destroys what, and when.

use std::ptr::null_mut;
use std::sync::Arc;

use sycl::ext::oneapi::backend::cuda::{self, Cuda};
use sycl::prelude::*;
use sycl_tests::stand_in::Books;

use super::{first_queue, run};
use crate::bundles::advance;
use crate::harness::{Outcome, expect_error};
use crate::interop::foreign::{Foreign, beside, ok};
use crate::interop::raw_cuda::driver;
use crate::kernels::{divide, increment, warm_up};

tests! {
    once:
        all_that_the_runtime_creates_it_destroys,
        kept_handles_are_left_alone,
        transferred_handles_are_destroyed_once_after_their_last_use,
        guards_are_dropped_after_the_last_use,
        a_guard_comes_back_only_after_the_last_use,
        a_failed_import_leaves_the_handle_with_the_caller,
        a_transferred_context_goes_after_all_that_is_in_it,
        nothing_of_a_context_outlives_it_in_a_buffer_of_another,
        transferring_the_primary_context_hands_over_one_reference,
        two_devices_leave_the_callers_context_as_it_was,
        a_stream_of_another_device_is_refused,
        a_module_is_unloaded_once_after_its_last_launch;
}

fn all_that_the_runtime_creates_it_destroys() -> Outcome {
    run(|books| {
        let device = cuda::make_device(1)?;
        books.hold_work(true);
        let queue = Queue::with_context(&Context::new(&device)?, &device)?;
        warm_up(&queue)?;
        let mut numbers = Buffer::from_slice(&queue, &[1])?;
        let event = queue.parallel_for(1, increment::bind(&mut numbers))?;
        drop((queue, numbers));
        assert!(books.objects() > 0);
        drop(event);
        assert_eq!((books.objects(), books.primary_references(1)), (0, 0));
        Ok(())
    })
}

/// A foreign stream, event and allocation, imported, used, and dropped while the work is held.
fn import_and_drop(
    foreign: &dyn Foreign,
    ownership: impl Fn() -> Ownership,
) -> Outcome<[usize; 3]> {
    let (stream, memory) = (foreign.create_queue(), foreign.allocate(4));
    foreign.fill(stream, memory, 4, 0);
    let event = foreign.record(stream);
    let queue = foreign.make_queue(stream, ownership())?;
    let mut buffer = foreign.make_buffer(memory, 4, &queue, ownership())?;
    queue.wait_for(&foreign.make_event(event, ownership())?)?;
    queue.parallel_for(4, increment::bind(&mut buffer))?;
    Ok([stream, event, memory])
}

fn kept_handles_are_left_alone() -> Outcome {
    run(keep)
}

pub fn keep(books: &Books) -> Outcome {
    let queue = first_queue()?;
    books.hold_work(true);
    let handles = import_and_drop(&*beside(&queue), || Ownership::Keep)?;
    assert_eq!(books.host_waits(), 0);
    books.hold_work(false);
    queue.wait()?;
    assert_eq!(handles.map(|handle| books.is_alive(handle)), [true; 3]);
    Ok(())
}

fn transferred_handles_are_destroyed_once_after_their_last_use() -> Outcome {
    run(transfer)
}

pub fn transfer(books: &Books) -> Outcome {
    let queue = first_queue()?;
    books.hold_work(true);
    let handles = import_and_drop(&*beside(&queue), || Ownership::Transfer)?;
    assert!(books.is_alive(handles[2]) && books.host_waits() == 0);
    books.hold_work(false);
    queue.wait()?;
    assert_eq!(handles.map(|handle| books.is_alive(handle)), [false; 3]);
    Ok(())
}

fn guards_are_dropped_after_the_last_use() -> Outcome {
    run(guard)
}

pub fn guard(books: &Books) -> Outcome {
    let (queue, owner) = (first_queue()?, Arc::new(()));
    books.hold_work(true);
    let handles = import_and_drop(&*beside(&queue), || Ownership::guard(owner.clone()))?;
    // A stream that waits for an event needs the event no longer.
    assert_eq!(Arc::strong_count(&owner), 3);
    books.hold_work(false);
    queue.wait()?;
    assert_eq!(Arc::strong_count(&owner), 1);
    assert_eq!(handles.map(|handle| books.is_alive(handle)), [true; 3]);
    Ok(())
}

fn a_failed_import_leaves_the_handle_with_the_caller() -> Outcome {
    run(fail_to_import)
}

pub fn fail_to_import(books: &Books) -> Outcome {
    let queue = first_queue()?;
    let foreign = beside(&queue);
    let (stream, memory) = (foreign.create_queue(), foreign.allocate(4));
    books.fail("cuStreamGetCtx", 0, 999);
    assert!(foreign.make_queue(stream, Ownership::Transfer).is_err());
    assert!(foreign.make_buffer(memory, 5, &queue, Ownership::Transfer).is_err());
    assert!(books.is_alive(stream) && books.is_alive(memory));
    Ok(())
}

fn a_transferred_context_goes_after_all_that_is_in_it() -> Outcome {
    run(|books| {
        let mut handle = null_mut();
        // SAFETY: the context is new, and is given up.
        let context = unsafe {
            ok(driver().cuCtxCreate_v2(&raw mut handle, 0, 1));
            ok(driver().cuCtxPopCurrent_v2(&raw mut handle));
            let context = cuda::make_context(handle, Ownership::Transfer)?;
            expect_error(
                cuda::make_context(handle, Ownership::Transfer),
                Errc::Invalid,
                &["owns it"],
            );
            context
        };
        let queue = Queue::with_context(&context, &cuda::make_device(1)?)?;
        let buffer = Buffer::filled(&queue, 2, 7_u8)?;
        drop((context, queue));
        assert_eq!(buffer.to_vec()?, [7, 7]);
        drop(buffer);
        assert_eq!((books.calls("cuCtxDestroy"), books.objects()), (1, 0));
        Ok(())
    })
}

fn transferring_the_primary_context_hands_over_one_reference() -> Outcome {
    run(|books| {
        let mut handle = null_mut();
        // SAFETY: the reference is given up.
        let context = unsafe {
            ok(driver().cuDevicePrimaryCtxRetain(&raw mut handle, 0));
            cuda::make_context(handle, Ownership::Transfer)?
        };
        assert_eq!(context, cuda::make_device(0)?.default_context()?);
        assert_eq!((context.get_native::<Cuda>()?, books.primary_references(0)), (handle, 1));
        Ok(())
    })
}

fn two_devices_leave_the_callers_context_as_it_was() -> Outcome {
    run(|_| {
        let (mut own, mut current) = (null_mut(), null_mut());
        // SAFETY: the calls get room for their results.
        unsafe { ok(driver().cuCtxCreate_v2(&raw mut own, 0, 1)) };
        for device in [0, 1, 0] {
            warm_up(&Queue::new(&cuda::make_device(device)?)?)?;
            drop(Context::new(&cuda::make_device(device)?)?);
            // SAFETY: as above.
            unsafe { ok(driver().cuCtxGetCurrent(&raw mut current)) };
            assert_eq!(current, own);
        }
        Ok(())
    })
}

fn a_stream_of_another_device_is_refused() -> Outcome {
    run(|_| {
        let queue = first_queue()?;
        let (stream, other) = (queue.get_native::<Cuda>()?, cuda::make_device(1)?);
        // SAFETY: `queue` keeps the stream alive.
        let imported = unsafe { cuda::make_queue(stream, &other, Ownership::Keep) };
        expect_error(imported, Errc::Invalid, &["belongs to device 0, not 1"]);
        Ok(())
    })
}

fn a_module_is_unloaded_once_after_its_last_launch() -> Outcome {
    run(unload)
}

pub fn unload(books: &Books) -> Outcome {
    let queue = first_queue()?;
    let (foreign, mut numbers) = (beside(&queue), Buffer::zeroed(&queue, 2)?);
    let module = foreign.load_module(b"advance(unsigned *x)\0");
    for (ownership, survives) in [(Ownership::Keep, true), (Ownership::Transfer, false)] {
        books.hold_work(true);
        let bundle = foreign.make_bundle(module, ownership)?;
        let kernel = bundle.kernel("advance")?;
        let function = foreign.native_kernel(&kernel)?;
        let refused = foreign.make_kernel(function, &bundle, Ownership::Transfer);
        expect_error(refused, Errc::Invalid, &["only with its module"]);
        // The stand-in lacks the newer functions that name a kernel and describe its parameters.
        assert_eq!(
            foreign.make_kernel(function, &bundle, Ownership::Keep)?.name(),
            format!("{function:#x}")
        );
        advance(&queue, &kernel, &mut numbers)?;
        drop((bundle, kernel));
        assert!(books.is_alive(module) && books.host_waits() == 0);
        books.hold_work(false);
        queue.wait()?;
        assert_eq!(books.is_alive(module), survives);
    }
    Ok(())
}

fn nothing_of_a_context_outlives_it_in_a_buffer_of_another() -> Outcome {
    run(|books| {
        let home = first_queue()?;
        let (mut numbers, mut handle) = (Buffer::filled(&home, 2, 1)?, null_mut());
        // SAFETY: the context is new, and the guard destroys it.
        let context = unsafe {
            ok(driver().cuCtxCreate_v2(&raw mut handle, 0, 0));
            ok(driver().cuCtxPopCurrent_v2(&raw mut handle));
            cuda::make_context(handle, Ownership::guard(DestroysContext(handle as usize)))?
        };
        let queue = Queue::with_context(&context, home.device())?;
        queue.parallel_for(2, divide::bind(1, &mut numbers))?.wait()?;
        drop((queue, context));
        assert!(books.is_alive(handle as usize), "the buffer has a copy there");
        drop(numbers);
        assert!(!books.is_alive(handle as usize));
        Ok(())
    })
}

struct DestroysContext(usize);

impl Drop for DestroysContext {
    fn drop(&mut self) {
        // SAFETY: the context is this value's.
        unsafe { ok(driver().cuCtxDestroy_v2(self.0 as _)) };
    }
}

fn a_guard_comes_back_only_after_the_last_use() -> Outcome {
    run(|books| {
        let queue = first_queue()?;
        let foreign = beside(&queue);
        let mut buffer =
            foreign.make_buffer(foreign.allocate(4), 4, &queue, Ownership::guard(()))?;
        books.hold_work(true);
        queue.fill(&mut buffer, 1)?;
        let (memory, _guard) = buffer.into_native::<Cuda>(&queue)?;
        assert_eq!(books.host_waits(), 1);
        foreign.free(memory as usize);
        Ok(())
    })
}
