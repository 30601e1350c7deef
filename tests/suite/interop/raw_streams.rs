//! The foreign application's calls that CUDA and HIP both have, by their names.

use sycl::prelude::*;

use super::foreign::Handle;
use super::raw_cuda::{self, RawCuda};
use super::raw_hip::{self, RawHip};
use crate::harness::Outcome;
use crate::stand_in::{self, first_queue};

pub fn has_streams(device: &Device) -> bool {
    matches!(device.backend(), Backend::ExtOneapiCuda | Backend::ExtOneapiHip)
}

/// Runs a test that needs no kernel's result on the stand-in for CUDA, and on that for HIP 6.
pub fn on_the_stand_ins(test: fn(&Queue) -> Outcome) -> Outcome {
    stand_in::run(|_| test(&first_queue()?))?;
    stand_in::hip::run(6, |_| test(&first_queue()?))
}

/// Has `call` call the function of this name in the queue's driver, in its context. It must succeed.
#[track_caller]
pub fn with_function<F: Copy>(queue: &Queue, [cuda, hip]: [&str; 2], call: impl FnOnce(F) -> u32) {
    let is_cuda = queue.backend() == Backend::ExtOneapiCuda;
    let (library, name) =
        if is_cuda { (raw_cuda::library(), cuda) } else { (raw_hip::library(), hip) };
    // SAFETY: the tests give each function its own signature.
    let function = *unsafe { library.get::<F>(name) }.unwrap();
    match is_cuda {
        true => RawCuda::new(queue).call(|_| call(function)),
        false => RawHip::new(queue).call(|_| call(function)),
    }
}

/// Calls CUDA's or HIP's function. Each argument is passed in a register, as a handle, a pointer or an
/// integer is.
macro_rules! either {
    ($queue:expr, $cuda:ident $(| $hip:ident)? ($($argument:expr),*)) => {
        crate::interop::raw_streams::with_function(
            $queue,
            [stringify!($cuda), stringify!($($hip)?)],
            // SAFETY: the tests pass only live handles.
            |function: unsafe extern "C" fn($(either!(@word $argument)),*) -> u32| unsafe {
                function($($argument as usize),*)
            },
        )
    };
    (@word $argument:expr) => { usize };
}
pub(crate) use either;

/// The executable graph of `graph`.
pub fn instantiate(queue: &Queue, graph: Handle) -> Handle {
    let mut instance: Handle = 0;
    either!(
        queue,
        cuGraphInstantiateWithFlags | hipGraphInstantiateWithFlags(&raw mut instance, graph, 0_u8)
    );
    instance
}
