//! Many threads on two GPUs. Each thread's current context or device is its own business.

use std::ptr::null_mut;
use std::thread;

use sycl::ext::oneapi::backend::cuda::Cuda;
use sycl::prelude::*;

use crate::harness::Outcome;
use crate::interop::foreign::{fetch, ok};
use crate::interop::{raw_cuda, raw_hip};
use crate::kernels::increment;

tests! {
    once:
        each_threads_cuda_context_stays_current,
        each_threads_hip_device_stays_current;
}

/// Has threads use both GPUs. Each first calls `choose` with its number, and must find what that
/// returns from `current` after every call into the runtime.
fn use_both(choose: impl Fn(usize) -> usize + Sync, current: fn() -> usize) -> Outcome {
    let devices = sycl::devices()?;
    let work = |number: usize| -> Outcome {
        let own = choose(number);
        macro_rules! checked {
            ($call:expr) => {{
                let result = $call?;
                assert_eq!(current(), own, "after {}", stringify!($call));
                result
            }};
        }
        for round in number..number + 6 {
            let first = checked!(Queue::new(&devices[round % 2]));
            let second = checked!(Queue::new(&devices[(round + 1) % 2]));
            let mut here = checked!(Buffer::filled(&first, 4, 7));
            let mut there = checked!(Buffer::zeroed(&second, 4));
            checked!(checked!(first.parallel_for(4, increment::bind(&mut here))).wait());
            checked!(second.copy(&here, &mut there));
            assert_eq!(checked!(there.to_vec()), [7; 4]);
            drop((here, there, first, second));
            assert_eq!(current(), own);
        }
        Ok(())
    };
    thread::scope(|scope| {
        let threads = Vec::from_iter((0..6).map(|number| scope.spawn(move || work(number))));
        threads.into_iter().try_for_each(|thread| thread.join().unwrap())
    })
}

/// A thread has one device's context, or none.
fn each_threads_cuda_context_stays_current() -> Outcome {
    super::run(|_| {
        let choose = |number: usize| {
            let mut context = null_mut();
            if number % 3 < 2 {
                let own = sycl::devices().unwrap()[number % 3].default_context().unwrap();
                context = own.get_native::<Cuda>().unwrap();
                // SAFETY: a default context lives until exit.
                ok(unsafe { raw_cuda::driver().cuCtxPushCurrent_v2(context) });
            }
            context.addr()
        };
        // SAFETY: the call takes no handle.
        use_both(choose, || fetch(|it| ok(unsafe { raw_cuda::driver().cuCtxGetCurrent(it) })))
    })
}

fn each_threads_hip_device_stays_current() -> Outcome {
    super::hip::run(6, |_| {
        let choose = |number: usize| {
            // SAFETY: the call takes no handle.
            ok(unsafe { raw_hip::driver().hipSetDevice((number % 2) as i32) });
            number % 2
        };
        use_both(choose, || {
            let mut device = -1;
            // SAFETY: the call takes no handle.
            ok(unsafe { raw_hip::driver().hipGetDevice(&raw mut device) });
            device as usize
        })
    })
}
