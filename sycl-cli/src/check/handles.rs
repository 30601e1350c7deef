//! Takes each native handle out of the runtime, and brings it back in.

use sycl::Queue;

use super::{Outcome, Verdict};

/// Exports a queue's platform, device, context, queue, an event and a buffer, imports each again,
/// and checks the results. It is a macro because the backends' interop functions have the same
/// names but no common trait. The closures make the calls whose arguments differ.
#[allow(unused_macros, reason = "a build may have no interop backend")]
macro_rules! round_trip {
    (
        $queue:ident, $native:ident, $api:ident,
        platform: $platform:expr, context: $context:expr, queue: $import:expr $(,)?
    ) => {{
        use sycl::Ownership::Keep;
        use sycl::{Buffer, Context, Result};
        use $native::$api as Api;

        use super::expect;

        let (device, context) = ($queue.device(), $queue.context());
        let platform = $platform(device.platform().get_native::<Api>()?)?;
        expect(platform == *device.platform(), "the platform came back as another")?;
        let same = $native::make_device(device.get_native::<Api>()?)?;
        expect(same == *device, "the device came back as another")?;

        let mut original = Buffer::<u32>::zeroed($queue, 64)?;
        let filled = $queue.fill(&mut original, 7)?;
        let mut copy = Buffer::zeroed($queue, 64)?;
        // SAFETY: each handle's owner outlives its import, and only the import uses the memory.
        unsafe {
            let same: Result<Context> = $context(context.get_native::<Api>());
            expect(same? == *context, "the context came back as another")?;
            let queue = $import($queue.get_native::<Api>()?, Keep)?;
            let event = $native::make_event(filled.get_native::<Api>()?, context, Keep)?;
            let memory = original.get_native::<Api>($queue)?;
            let buffer = $native::make_buffer::<u32>(memory, 64, &queue, Keep)?;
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
            use sycl::ext::oneapi::backend::cuda;
            round_trip!(queue, cuda, Cuda,
                platform: |devices: Vec<_>| cuda::make_platform(&devices),
                context: |handle: Result<_>| cuda::make_context(handle?, Keep),
                queue: |stream, keep| cuda::make_queue(stream, queue.device(), keep),
            )
        }
        #[cfg(feature = "hip")]
        sycl::Backend::ExtOneapiHip => {
            use sycl::ext::oneapi::backend::hip;
            round_trip!(queue, hip, Hip,
                platform: |devices: Vec<_>| hip::make_platform(&devices),
                context: |_| queue.device().default_context(),
                queue: |stream, keep| hip::make_queue(stream, queue.device(), keep),
            )
        }
        #[cfg(feature = "level-zero")]
        sycl::Backend::ExtOneapiLevelZero => {
            use sycl::ext::oneapi::backend::level_zero as ze;
            round_trip!(queue, ze, LevelZero,
                platform: ze::make_platform,
                context: |handle: Result<_>| ze::make_context(handle?, queue.context().devices(), Keep),
                queue: |list, keep| ze::make_queue(list, queue.context(), queue.device(), keep),
            )
        }
        #[cfg(feature = "opencl")]
        sycl::Backend::OpenCl => {
            use sycl::backend::opencl;
            round_trip!(queue, opencl, OpenCl,
                platform: opencl::make_platform,
                context: |handle: Result<_>| opencl::make_context(handle?, Keep),
                queue: |native, keep| opencl::make_queue(native, queue.device(), keep),
            )
        }
        _ => Ok(Verdict::NotApplicable),
    }
}
