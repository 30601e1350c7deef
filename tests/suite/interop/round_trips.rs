//! Each kind of object converts both ways, under the ownership rule.

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use sycl::backend::opencl::OpenCl;
use sycl::ext::oneapi::backend::{cuda::Cuda, hip::Hip, level_zero::LevelZero};
use sycl::prelude::*;

use super::foreign::{beside, has_gates, has_handles};
use crate::harness::{Outcome, expect_error};
use crate::kernels::{add, delay, gather, increment, slow_copy};

tests! {
    on_each_device: the_wrong_backend_is_a_mismatch;
    on_each_device(has_gates): a_guard_is_dropped_once_the_work_has_finished;
    on_each_device(has_handles):
        an_object_rebuilt_from_its_handle_is_the_original,
        an_imported_object_gives_its_own_handle_back,
        kept_handles_stay_usable_and_can_then_be_destroyed,
        transferred_handles_work,
        a_buffer_gives_its_memory_up_to_whoever_owned_it,
        memory_that_is_null_or_too_short_is_refused,
        borrowed_memory_is_an_argument_with_checked_bounds,
        imports_refuse_objects_of_another_backend;
}

fn the_wrong_backend_is_a_mismatch(queue: &Queue) -> Outcome {
    fn check<B: sycl::Interop>(queue: &Queue) -> Outcome {
        let (buffer, event) = (Buffer::<u8>::zeroed(queue, 1)?, queue.marker()?);
        for result in [
            queue.device().platform().get_native::<B>().map(drop),
            queue.device().get_native::<B>().map(drop),
            match queue.context().get_native::<B>() {
                Err(error) if error.code() == Errc::FeatureNotSupported => {
                    assert_eq!([B::BACKEND, queue.backend()], [Backend::ExtOneapiHip; 2]);
                    Ok(())
                }
                other => other.map(drop),
            },
            queue.get_native::<B>().map(drop),
            event.get_native::<B>().map(drop),
            buffer.get_native::<B>(queue).map(drop),
        ] {
            if queue.backend() == B::BACKEND {
                result?;
            } else {
                let names = [B::BACKEND, queue.backend()].map(|backend| backend.to_string());
                expect_error(result, Errc::BackendMismatch, &[&names[0], &names[1]]);
            }
        }
        Ok(())
    }
    check::<Cuda>(queue)?;
    check::<Hip>(queue)?;
    check::<LevelZero>(queue)?;
    check::<OpenCl>(queue)
}

fn an_object_rebuilt_from_its_handle_is_the_original(queue: &Queue) -> Outcome {
    let (devices, hasher) = (sycl::devices()?, RandomState::new());
    let (foreign, device) = (beside(queue), queue.device());
    for context in [queue.context().clone(), Context::new(device)?] {
        let rebuilt = (foreign.rebuild(device)?, foreign.rebuild_context(&context)?);
        let context = Some(context).filter(|_| device.backend() != Backend::ExtOneapiHip);
        let original = ((device.platform().clone(), device.clone()), context);
        assert_eq!(rebuilt, original);
        assert_eq!(hasher.hash_one(rebuilt), hasher.hash_one(&original));
    }
    assert_eq!(sycl::devices()?, devices);
    Ok(())
}

fn an_imported_object_gives_its_own_handle_back(queue: &Queue) -> Outcome {
    let foreign = beside(queue);
    let (stream, memory) = (foreign.create_queue(), foreign.allocate(4));
    let event = foreign.record(stream);
    let imported = foreign.make_queue(stream, Ownership::Transfer)?;
    assert_eq!((imported.context(), imported.device()), (queue.context(), queue.device()));
    assert_eq!(foreign.native_queue(&imported)?, stream);
    assert_eq!(foreign.native_event(&foreign.make_event(event, Ownership::Transfer)?)?, event);
    let buffer = foreign.make_buffer(memory, 4, &imported, Ownership::Transfer)?;
    assert_eq!(foreign.native_memory(&buffer, &imported)?, memory);
    Ok(())
}

fn kept_handles_stay_usable_and_can_then_be_destroyed(queue: &Queue) -> Outcome {
    let foreign = beside(queue);
    let (stream, memory) = (foreign.create_queue(), foreign.allocate(4));
    foreign.fill(stream, memory, 4, 5);
    let (copy, event) = {
        let imported = foreign.make_queue(stream, Ownership::Keep)?;
        let mut buffer = foreign.make_buffer(memory, 4, &imported, Ownership::Keep)?;
        let mut copy = Buffer::zeroed(&imported, 4)?;
        imported.parallel_for(4, increment::bind(&mut buffer))?;
        let event = imported.copy(&buffer, &mut copy)?;
        (copy, event)
    };
    assert_eq!(foreign.read(stream, memory, 4), [6; 4]);
    foreign.destroy_queue(stream);
    foreign.free(memory);
    event.wait()?;
    assert_eq!(copy.to_vec()?, [6; 4]);
    Ok(())
}

fn transferred_handles_work(queue: &Queue) -> Outcome {
    let foreign = beside(queue);
    let (stream, memory) = (foreign.create_queue(), foreign.allocate(4));
    foreign.fill(stream, memory, 4, 5);
    foreign.make_event(foreign.record(stream), Ownership::Transfer)?.wait()?;
    let imported = foreign.make_queue(stream, Ownership::Transfer)?;
    let mut buffer = foreign.make_buffer(memory, 4, &imported, Ownership::Transfer)?;
    imported.parallel_for(4, increment::bind(&mut buffer))?;
    drop(imported);
    queue.parallel_for(4, increment::bind(&mut buffer))?;
    assert_eq!(buffer.to_vec()?, [7; 4]);
    Ok(())
}

fn a_buffer_gives_its_memory_up_to_whoever_owned_it(queue: &Queue) -> Outcome {
    let (foreign, other) = (beside(queue), Queue::new(queue.device())?);
    let (input, mut buffer) = (Buffer::filled(queue, 4, 9)?, Buffer::zeroed(queue, 4)?);
    other.parallel_for(4, slow_copy::bind(delay(queue), &input, &mut buffer))?;
    let refused = foreign.take_memory(buffer, &Queue::new(sycl::devices()?.last().unwrap())?);
    let refused = refused.unwrap_err();
    assert_eq!(refused.error().code(), Errc::BackendMismatch);

    let (memory, owner) = foreign.take_memory(refused.into_inner(), queue)?;
    assert!(matches!(owner, Ownership::Transfer));
    assert_eq!(foreign.read(foreign.native_queue(queue)?, memory, 4), [9; 4]);
    let lend =
        |owner| foreign.take_memory(foreign.make_buffer(memory, 4, queue, owner).unwrap(), queue);
    assert!(matches!(lend(Ownership::Keep)?, (same, Ownership::Keep) if same == memory));
    let Ownership::Guard(guard) = lend(Ownership::guard("it"))?.1 else { panic!("no guard") };
    assert_eq!(guard.downcast_ref(), Some(&"it"));
    other.wait()?;
    assert_eq!(foreign.read(foreign.native_queue(queue)?, memory, 4), [9; 4]);
    foreign.free(memory);
    Ok(())
}

fn a_guard_is_dropped_once_the_work_has_finished(queue: &Queue) -> Outcome {
    let (foreign, owner) = (beside(queue), Arc::new(()));
    let (stream, memory) = (foreign.create_queue(), foreign.allocate(4));
    let imported = foreign.make_queue(stream, Ownership::guard(owner.clone()))?;
    let mut buffer = foreign.make_buffer(memory, 4, &imported, Ownership::guard(owner.clone()))?;
    let gate = foreign.close_gate(stream);
    imported.fill(&mut buffer, 3)?;
    drop((imported, buffer));
    assert_eq!(Arc::strong_count(&owner), 3);
    drop(gate);
    assert_eq!(foreign.read(stream, memory, 4), [3; 4]);
    queue.wait()?;
    assert_eq!(Arc::strong_count(&owner), 1);
    foreign.destroy_queue(stream);
    foreign.free(memory);
    Ok(())
}

fn memory_that_is_null_or_too_short_is_refused(queue: &Queue) -> Outcome {
    let foreign = beside(queue);
    let memory = foreign.allocate(1024);
    let import = |memory, len| foreign.make_buffer(memory, len, queue, Ownership::Transfer);
    expect_error(import(memory, 4096), Errc::Invalid, &["4096 elements", "not in bytes"]);
    expect_error(import(memory, usize::MAX), Errc::Invalid, &["do not fit"]);
    expect_error(import(0, 1), Errc::Invalid, &["null"]);
    expect_error(foreign.borrow(0, 1), Errc::Invalid, &["null"]);
    expect_error(foreign.make_event(0, Ownership::Keep), Errc::Invalid, &["null"]);
    // The failures left the memory ours to give.
    assert_eq!(import(memory, 1000)?.len(), 1000);
    Ok(())
}

fn borrowed_memory_is_an_argument_with_checked_bounds(queue: &Queue) -> Outcome {
    let foreign = beside(queue);
    let (stream, [a, b]) = (foreign.native_queue(queue)?, [8, 8].map(|len| foreign.allocate(len)));
    foreign.fill(stream, a, 8, 4);
    foreign.fill(stream, b, 8, 0);
    let (input, mut output) = (foreign.borrow(a, 4)?, foreign.borrow(b, 4)?);
    queue.parallel_for(4, add::bind(&input, &Buffer::filled(queue, 4, 1)?, &mut output))?;
    assert_eq!(foreign.read(stream, b, 8), [5, 5, 5, 5, 0, 0, 0, 0]);

    let launched = queue.parallel_for(8, increment::bind(&mut output));
    expect_error(launched, Errc::KernelArgument, &["4 elements"]);
    queue.parallel_for(4, gather::bind(&input, &input, &mut output))?;
    foreign.finish(stream);
    expect_error(queue.poll(), Errc::Kernel, &["index out of bounds"]);
    [a, b].into_iter().for_each(|memory| foreign.free(memory));
    Ok(())
}

fn imports_refuse_objects_of_another_backend(queue: &Queue) -> Outcome {
    let (foreign, cpu) = (beside(queue), Queue::new(sycl::devices()?.last().unwrap())?);
    let memory = foreign.allocate(4);
    let words = ["ext_oneapi_native_cpu"];
    expect_error(
        foreign.make_buffer(memory, 4, &cpu, Ownership::Keep),
        Errc::BackendMismatch,
        &words,
    );
    let launched = cpu.parallel_for(4, increment::bind(&mut foreign.borrow(memory, 4)?));
    expect_error(launched, Errc::BackendMismatch, &words);
    let exported = foreign.native_memory(&Buffer::zeroed(queue, 1)?, &cpu);
    expect_error(exported, Errc::BackendMismatch, &words);
    foreign.free(memory);
    Ok(())
}
