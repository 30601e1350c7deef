//! The CUDA backend against the driver API and a kernel in CUDA C++.

use std::ffi::c_void;
use std::ptr::null_mut;

use sycl::ext::oneapi::backend::cuda::sys::cuda::{CUfunction, CUresult, CudaLibrary};
use sycl::ext::oneapi::backend::cuda::{self, CUdeviceptr, CUstream, Cuda};
use sycl::prelude::*;

use crate::measure::{compare, print_heading};
use crate::{Arrays, LAUNCHES, Result, SCALE, TINY};

const SOURCE: &std::ffi::CStr = cr#"
extern "C" __global__ void triad(double scale, const double* __restrict__ b,
                                 const double* __restrict__ c, double* __restrict__ a, size_t n) {
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) a[i] = b[i] + scale * c[i];
}"#;

const THREADS: u32 = 256;
/// 1 GiB an array.
const LARGE: usize = 1 << 27;
const TRIADS: usize = 5;

fn check(status: CUresult) -> Result {
    if status == 0 { Ok(()) } else { Err(format!("a raw CUDA call returned {status}").into()) }
}

/// The baseline: its own stream, arrays and kernel, used through the driver API alone.
struct Raw<'a> {
    driver: &'a CudaLibrary,
    function: CUfunction,
    stream: CUstream,
    pointers: [CUdeviceptr; 3],
    arrays: Arrays,
    _queue: Queue,
}

impl<'a> Raw<'a> {
    fn new(
        driver: &'a CudaLibrary,
        function: CUfunction,
        device: &Device,
        len: usize,
    ) -> Result<Self> {
        let queue = Queue::new(device)?;
        let arrays = Arrays::new(&queue, len)?;
        let pointer = |buffer: &Buffer<f64>| buffer.get_native::<Cuda>(&queue);
        let pointers = [pointer(&arrays.b)?, pointer(&arrays.c)?, pointer(&arrays.a)?];
        Ok(Self {
            driver,
            function,
            stream: queue.get_native::<Cuda>()?,
            pointers,
            arrays,
            _queue: queue,
        })
    }

    fn launch(&self) -> Result {
        let (len, [b, c, a]) = (self.arrays.a.len(), &self.pointers);
        let mut arguments: [*const c_void; 5] = [
            std::ptr::from_ref(&SCALE).cast(),
            (&raw const *b).cast(),
            (&raw const *c).cast(),
            (&raw const *a).cast(),
            (&raw const len).cast(),
        ];
        let (blocks, arguments) = ((len as u32).div_ceil(THREADS), arguments.as_mut_ptr().cast());
        // SAFETY: the arguments are the kernel's, and the arrays have `len` elements.
        check(unsafe {
            self.driver.cuLaunchKernel(
                self.function,
                blocks,
                1,
                1,
                THREADS,
                1,
                1,
                0,
                self.stream,
                arguments,
                null_mut(),
            )
        })
    }

    fn wait(&self) -> Result {
        // SAFETY: `_queue` keeps the stream alive.
        check(unsafe { self.driver.cuStreamSynchronize(self.stream) })
    }
}

pub fn run(device: &Device) -> Result {
    print_heading(device, "raw CUDA");
    let architecture = device.version().replace('.', "").parse()?;
    let context = device.default_context()?.get_native::<Cuda>()?;
    let (mut version, mut module, mut function) = (0, null_mut(), null_mut());
    // SAFETY: this is the driver that the runtime loaded, and the primary context lives until exit.
    let driver = unsafe {
        let driver = CudaLibrary::new("libcuda.so.1")?;
        check(driver.cuCtxPushCurrent_v2(context))?;
        check(driver.cuDriverGetVersion(&raw mut version))?;
        let image = cuda::compile(&"the triad", SOURCE, &[], architecture, version / 1000)?;
        check(driver.cuModuleLoadDataEx(
            &raw mut module,
            image.as_ptr().cast(),
            0,
            null_mut(),
            null_mut(),
        ))?;
        check(driver.cuModuleGetFunction(&raw mut function, module, c"triad".as_ptr()))?;
        driver
    };

    // Returns the medians of `batches` rounds of `launches` launches and a wait.
    let measure = |len, batches, launches, exported: bool| -> Result<_> {
        let (queue, raw) = (Queue::new(device)?, Raw::new(&driver, function, device, len)?);
        if exported {
            queue.get_native::<Cuda>()?;
        }
        let mut arrays = Arrays::new(&queue, len)?;
        let medians = compare(
            || {
                (0..batches).try_for_each(|_| {
                    (0..launches).try_for_each(|_| arrays.launch(&queue))?;
                    Ok(queue.wait()?)
                })
            },
            || {
                (0..batches).try_for_each(|_| {
                    (0..launches).try_for_each(|_| raw.launch())?;
                    raw.wait()
                })
            },
        )?;
        Arrays::check(&arrays.a.to_vec()?)?;
        Arrays::check(&raw.arrays.a.to_vec()?)?;
        Ok(medians)
    };
    measure(TINY, 1, LAUNCHES, false)?.print_time("launch, back to back", LAUNCHES);
    measure(TINY, 1, LAUNCHES, true)?
        .print_time("the same on a stream that foreign code shares", LAUNCHES);
    measure(TINY, LAUNCHES, 1, false)?.print_time("launch and wait", LAUNCHES);
    measure(LARGE, 1, TRIADS, false)?
        .print_speed("f64 triad", TRIADS * 3 * LARGE * size_of::<f64>());
    println!();
    Ok(())
}
