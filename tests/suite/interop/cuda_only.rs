//! What only CUDA has: current contexts.
//!
//! Each test runs on real devices, and once on the stand-in.

use std::ptr::null_mut;

use sycl::ext::oneapi::backend::cuda::{self, CUcontext, Cuda};
use sycl::prelude::*;

use super::foreign::ok;
use super::raw_cuda::driver;
use crate::harness::{Outcome, expect_error, in_child, is_child, need, run_on};
use crate::kernels::warm_up;
use crate::stand_in;

tests! {
    once:
        importing_a_stream_works_as_the_first_call,
        importing_a_stream_works_as_the_first_call_on_the_stand_in,
        the_tests_for_real_devices_pass_on_the_stand_in;
    on_each_device(|device| device.backend() == Backend::ExtOneapiCuda):
        the_default_context_is_the_primary_one,
        a_stream_brings_its_own_context_and_that_stays_current,
        bad_ordinals_are_refused;
}

fn the_tests_for_real_devices_pass_on_the_stand_in() -> Outcome {
    stand_in::run(|_| {
        let queue = Queue::new(&cuda::make_device(1)?)?;
        the_default_context_is_the_primary_one(&queue)?;
        a_stream_brings_its_own_context_and_that_stays_current(&queue)?;
        bad_ordinals_are_refused(&queue)?;
        run_on(super::streams::TESTS, &queue)
    })
}

fn import_first() -> Outcome {
    let (mut context, mut stream) = (null_mut(), null_mut());
    // SAFETY: the primary context is never released, and the stream is given up.
    let queue = unsafe {
        ok(driver().cuInit(0));
        ok(driver().cuDevicePrimaryCtxRetain(&raw mut context, 0));
        ok(driver().cuCtxPushCurrent_v2(context));
        ok(driver().cuStreamCreate(&raw mut stream, 0));
        let context = cuda::make_context(context, Ownership::Keep)?;
        cuda::make_queue(stream, &context.devices()[0], Ownership::Transfer)?
    };
    assert_eq!(*queue.context(), cuda::make_device(0)?.default_context()?);
    assert_eq!(Buffer::filled(&queue, 2, 3_u32)?.to_vec()?, [3, 3]);
    Ok(())
}

fn importing_a_stream_works_as_the_first_call() -> Outcome {
    need(is_child() || cuda::platforms().is_ok(), "a CUDA device")?;
    in_child(|child| child, import_first).map(drop)
}

fn importing_a_stream_works_as_the_first_call_on_the_stand_in() -> Outcome {
    stand_in::run(|_| import_first())
}

fn current() -> CUcontext {
    let mut context = null_mut();
    // SAFETY: the call gets room for its result.
    ok(unsafe { driver().cuCtxGetCurrent(&raw mut context) });
    context
}

fn the_default_context_is_the_primary_one(queue: &Queue) -> Outcome {
    let (device, mut primary) = (queue.device().get_native::<Cuda>()?, null_mut());
    // SAFETY: the runtime holds another reference.
    unsafe {
        ok(driver().cuDevicePrimaryCtxRetain(&raw mut primary, device));
        ok(driver().cuDevicePrimaryCtxRelease_v2(device));
    }
    assert_eq!(queue.context().get_native::<Cuda>()?, primary);
    warm_up(queue)?;
    assert_eq!(current(), null_mut());
    Ok(())
}

fn a_stream_brings_its_own_context_and_that_stays_current(queue: &Queue) -> Outcome {
    let (device, mut context, mut stream) = (queue.device(), null_mut(), null_mut());
    // SAFETY: the context is destroyed after all that was made in it.
    unsafe {
        ok(driver().cuCtxCreate_v2(&raw mut context, 0, device.get_native::<Cuda>()?));
        ok(driver().cuStreamCreate(&raw mut stream, 0));
        for (stream, ownership) in [(stream, Ownership::Transfer), (null_mut(), Ownership::Keep)] {
            let imported = cuda::make_queue(stream, device, ownership)?;
            assert_eq!(imported.context().get_native::<Cuda>()?, context);
            warm_up(&imported).and(warm_up(queue))?;
            assert_eq!(current(), context);
        }
        ok(driver().cuCtxDestroy_v2(context));
    }
    Ok(())
}

fn bad_ordinals_are_refused(_: &Queue) -> Outcome {
    for ordinal in [-1, 1000] {
        expect_error(cuda::make_device(ordinal), Errc::Invalid, &[&ordinal.to_string()]);
    }
    expect_error(cuda::make_platform(&[]), Errc::Invalid, &["empty"]);
    Ok(())
}
