//! Takes each native handle out of the runtime, and brings it back in.

use sycl::Queue;

use super::{Outcome, Verdict};

/// The backends' interop functions have the same names and shapes, but no common trait.
#[allow(unused_macros, reason = "a build may have no interop backend")]
macro_rules! round_trip {
    ($queue:ident, $backend:path, $api:ident, |$platform:ident| $platform_argument:expr) => {{
        use native::$api as Api;
        use sycl::{Buffer, Ownership::Keep};
        use $backend as native;

        use super::expect;

        let (device, context) = ($queue.device(), $queue.context());
        let $platform = device.platform().get_native::<Api>()?;
        let platform = native::make_platform($platform_argument)?;
        expect(platform == *device.platform(), "the platform came back as another")?;
        let same = native::make_device(device.get_native::<Api>()?)?;
        expect(same == *device, "the device came back as another")?;

        let mut original = Buffer::<u32>::zeroed($queue, 64)?;
        let filled = $queue.fill(&mut original, 7)?;
        let mut copy = Buffer::zeroed($queue, 64)?;
        // SAFETY: each handle's owner outlives its import, and only the import uses the memory.
        unsafe {
            let same = native::make_context(context.get_native::<Api>()?, Keep)?;
            expect(same == *context, "the context came back as another")?;
            let queue = native::make_queue($queue.get_native::<Api>()?, device, Keep)?;
            let event = native::make_event(filled.get_native::<Api>()?, context, Keep)?;
            let buffer =
                native::make_buffer::<u32>(original.get_native::<Api>($queue)?, 64, &queue, Keep)?;
            queue.wait_for(&event)?;
            queue.copy(&buffer, &mut copy)?.wait()?;
        }
        expect(copy.to_vec()? == [7; 64], "an imported buffer differs from the exported one")
    }};
}

pub fn round_trip(queue: &Queue) -> Outcome {
    match queue.backend() {
        #[cfg(feature = "cuda")]
        sycl::Backend::ExtOneapiCuda => {
            round_trip!(queue, sycl::ext::oneapi::backend::cuda, Cuda, |devices| &devices)
        }
        #[cfg(feature = "opencl")]
        sycl::Backend::OpenCl => {
            round_trip!(queue, sycl::backend::opencl, OpenCl, |platform| platform)
        }
        _ => Ok(Verdict::NotApplicable),
    }
}
