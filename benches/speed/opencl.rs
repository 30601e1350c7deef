//! A launch on OpenCL against the `opencl3` crate's own calls.

use std::ptr::null;

use opencl3::command_queue::CommandQueue;
use opencl3::kernel::Kernel;
use opencl3::memory::{Buffer as RawBuffer, CL_MEM_COPY_HOST_PTR, CL_MEM_READ_WRITE};
use opencl3::program::Program;
use opencl3::types::CL_BLOCKING;
use sycl::backend::opencl::OpenCl;
use sycl::prelude::*;

use crate::report::Report;
use crate::{Arrays, Result, SCALE, TINY, launcher};

const SOURCE: &str = "#pragma OPENCL FP_CONTRACT OFF
kernel void triad(double scale, global const double *b, global const double *c, global double *a, ulong n) {
    size_t i = get_global_id(0);
    if (i < n) a[i] = b[i] + scale * c[i];
}";

pub fn run(device: &Device, report: &mut Report) -> Result {
    let titles = ["launch, back to back", "launch and wait"].map(|title| [title, "opencl3"]);
    if !device.has(Aspect::Fp64)
        || !titles.iter().any(|[title, baseline]| report.wants(device, title, baseline))
    {
        return Ok(());
    }
    let context = opencl3::context::Context::from_device(&device.get_native::<OpenCl>()?.into())?;
    let (raw, program) = (
        CommandQueue::create_default(&context, 0)?,
        Program::create_and_build_from_source(&context, SOURCE, "")?,
    );
    let kernel = Kernel::create(&program, "triad")?;
    // SAFETY: the array is as long as the buffer.
    let filled = |value: f64| unsafe {
        RawBuffer::<f64>::create(
            &context,
            CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR,
            TINY,
            [value; TINY].as_mut_ptr().cast(),
        )
    };
    let (b, c, a) = (filled(Arrays::B)?, filled(Arrays::C)?, filled(0.0)?);
    let theirs = |waits| -> Result {
        if waits {
            return Ok(raw.finish()?);
        }
        // SAFETY: the arguments are the kernel's.
        unsafe {
            kernel.set_arg(0, &SCALE)?;
            (1..).zip([&b, &c, &a]).try_for_each(|(index, buffer)| {
                kernel.set_arg(index, &opencl3::memory::ClMem::get(buffer))
            })?;
            kernel.set_arg(4, &TINY)?;
            raw.enqueue_nd_range_kernel(kernel.get(), 1, null(), &TINY, &TINY, &[])?;
        }
        Ok(())
    };
    let queue = Queue::new(device)?;
    let (mut arrays, mut result) = (Arrays::new(&queue)?, [0.0; TINY]);
    for title in titles {
        report.race(device, title, launcher(&queue, &mut arrays), theirs)?;
    }
    // SAFETY: the call blocks, and the array is as long as the buffer.
    unsafe { raw.enqueue_read_buffer(&a, CL_BLOCKING, 0, &mut result, &[])? };
    Arrays::check(&result).and(Arrays::check(&arrays.a.to_vec()?))
}
