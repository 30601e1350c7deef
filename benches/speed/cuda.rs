//! The CUDA backend against the driver API.

use std::ffi::c_void;
use std::ptr::{self, null_mut};

use sycl::ext::oneapi::backend::cuda::sys::cuda::*;
use sycl::ext::oneapi::backend::cuda::{self, Cuda};
use sycl::prelude::*;
use sycl::{KernelBundle, KernelSource};
use sycl_ffi::abi::launch::SYCL_ARGUMENT_POINTER;

use crate::ffi::Triad;
use crate::measure::compare;
use crate::report::{Report, Unit};
use crate::{Arrays, Result, SCALE, TINY, launcher};

const SOURCE: &str = r#"
extern "C" __global__ void triad(double scale, const double* __restrict__ b,
                                 const double* __restrict__ c, double* __restrict__ a, size_t n) {
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) a[i] = b[i] + scale * c[i];
}"#;

const RAW: &str = "the driver API";
const PER_GRAPH: usize = 10;
/// A foreign stream's launches go through so many sets of arrays.
const SETS: usize = 16;
const TRANSFER: usize = 256 << 20;

fn check(status: CUresult) -> Result {
    if status == 0 { Ok(()) } else { Err(format!("a raw CUDA call returned {status}").into()) }
}

/// What a call writes through a pointer.
fn made<T: Default>(call: impl FnOnce(*mut T) -> CUresult) -> Result<T> {
    let mut made = T::default();
    check(call(&raw mut made)).map(|()| made)
}

/// The baseline: its own streams, arrays and kernel, used through the driver API alone. They live until exit.
struct Raw {
    driver: CudaLibrary,
    /// For the functions that the runtime has no use for.
    library: libloading::Library,
    function: CUfunction,
    streams: [CUstream; 2],
    sets: Vec<[CUdeviceptr; 3]>,
}

impl Raw {
    fn new(queue: &Queue) -> Result<Self> {
        // SAFETY: this is the driver that the runtime loaded, the primary context lives until exit, and
        // each copy is as long as its array.
        unsafe {
            let (driver, library) =
                (CudaLibrary::new("libcuda.so.1")?, libloading::Library::new("libcuda.so.1")?);
            check(driver.cuCtxPushCurrent_v2(queue.context().get_native::<Cuda>()?))?;
            let kernel = KernelBundle::from_source(
                queue,
                &KernelSource::cuda(SOURCE).option("--fmad=false"),
            )?
            .kernel("triad")?;
            let function = Box::leak(Box::new(kernel)).get_native::<Cuda>()?;
            let stream = || made(|it| driver.cuStreamCreate(it, CU_STREAM_NON_BLOCKING));
            let streams = [stream()?, stream()?];
            let array = |value: f64| -> Result<_> {
                let array = made(|it| driver.cuMemAlloc_v2(it, 8 * TINY))?;
                check(driver.cuMemcpyHtoDAsync_v2(
                    array,
                    [value; TINY].as_ptr().cast(),
                    8 * TINY,
                    streams[0],
                ))
                .map(|()| array)
            };
            let sets = (0..SETS)
                .map(|_| Ok([array(Arrays::B)?, array(Arrays::C)?, array(0.0)?]))
                .collect::<Result<_>>()?;
            check(driver.cuStreamSynchronize(streams[0]))?;
            Ok(Self { driver, library, function, streams, sets })
        }
    }

    fn launch(&self, stream: usize, set: usize) -> Result {
        let [b, c, a] = self.sets[set].each_ref().map(|it| ptr::from_ref(it).cast());
        let mut arguments: [*const c_void; 5] =
            [ptr::from_ref(&SCALE).cast(), b, c, a, ptr::from_ref(&TINY).cast()];
        let (stream, arguments) = (self.streams[stream], arguments.as_mut_ptr().cast());
        // SAFETY: the arguments are the kernel's.
        check(unsafe {
            self.driver.cuLaunchKernel(
                self.function,
                1,
                1,
                1,
                TINY as u32,
                1,
                1,
                0,
                stream,
                arguments,
                null_mut(),
            )
        })
    }

    fn wait(&self, stream: usize) -> Result {
        // SAFETY: the stream is alive.
        check(unsafe { self.driver.cuStreamSynchronize(self.streams[stream]) })
    }

    /// Checks a set's result, and clears it.
    fn take_result(&self, set: usize) -> Result {
        let (mut result, a, stream) = ([0.0; TINY], self.sets[set][2], self.streams[0]);
        // SAFETY: both arrays are that long, and the wait follows.
        unsafe {
            check(self.driver.cuMemcpyDtoHAsync_v2(
                result.as_mut_ptr().cast(),
                a,
                8 * TINY,
                stream,
            ))?;
            check(self.driver.cuMemsetD8Async(a, 0, 8 * TINY, stream))?;
        }
        self.wait(0).and_then(|()| Arrays::check(&result))
    }
}

struct Race<'a> {
    queue: Queue,
    raw: Raw,
    report: &'a mut Report,
}

impl Race<'_> {
    fn launches(&mut self, title: &str, is_shared: bool) -> Result {
        let (Self { raw, report, .. }, queue) = (self, Queue::new(&cuda::make_device(0)?)?);
        if is_shared {
            queue.get_native::<Cuda>()?;
        }
        let (mut arrays, theirs) =
            (Arrays::new(&queue)?, |waits| if waits { raw.wait(0) } else { raw.launch(0, 0) });
        if report.race(queue.device(), [title, RAW], launcher(&queue, &mut arrays), theirs)? {
            Arrays::check(&arrays.a.to_vec()?).and(raw.take_result(0))?;
        }
        Ok(())
    }

    fn foreign_stream(&mut self) -> Result {
        let Self { queue, raw, report } = self;
        // SAFETY: the stream lives until exit.
        let triad = unsafe { Triad::on_stream(raw.streams[1].addr())? };
        // Each side has half of the sets.
        let (mut own, mut other) = ((0..SETS / 2).cycle(), (SETS / 2..SETS).cycle());
        let pointers =
            |set: Option<usize>| raw.sets[set.unwrap_or(0)].map(|it| it as *const c_void);
        let ours = |waits| {
            if waits {
                triad.wait()
            } else {
                // SAFETY: the arrays are as long, and only this stream uses them.
                unsafe { triad.launch(SYCL_ARGUMENT_POINTER, pointers(own.next())) }
            }
        };
        let theirs =
            |waits| if waits { raw.wait(0) } else { raw.launch(0, other.next().unwrap_or(0)) };
        let has_run = report.race(
            queue.device(),
            ["from C, foreign stream and pointers", RAW],
            ours,
            theirs,
        )?;
        (0..SETS).filter(|_| has_run).try_for_each(|set| raw.take_result(set))
    }

    /// Each launch is on the other queue than the last, and follows that.
    fn hops(&mut self) -> Result {
        let Self { queue, raw, report } = self;
        let (queues, mut arrays) =
            ([queue.clone(), Queue::new(queue.device())?], Arrays::new(queue)?);
        // SAFETY: it takes no handle.
        let event = made(|it| unsafe { raw.driver.cuEventCreate(it, CU_EVENT_DISABLE_TIMING) })?;
        let (mut own, mut other) = (0, 0);
        let ours = |waits: bool| {
            own ^= usize::from(!waits);
            launcher(&queues[own], &mut arrays)(waits)
        };
        let theirs = |waits| {
            if waits {
                return raw.wait(other);
            }
            other ^= 1;
            // SAFETY: the event and the streams are alive.
            unsafe {
                check(raw.driver.cuEventRecord(event, raw.streams[1 - other]))?;
                check(raw.driver.cuStreamWaitEvent(raw.streams[other], event, 0))?;
            }
            raw.launch(other, 0)
        };
        if report.race(queue.device(), ["a hop between two queues", RAW], ours, theirs)? {
            Arrays::check(&arrays.a.to_vec()?).and(raw.take_result(0))?;
        }
        Ok(())
    }

    fn graphs(&mut self) -> Result {
        let Self { queue, raw, report } = self;
        let (mut arrays, Raw { driver, streams: [stream, _], .. }) = (Arrays::new(queue)?, &*raw);
        let Arrays { a, b, c } = &mut arrays;
        let mut graph = queue.record(|queue| {
            (0..PER_GRAPH).try_for_each(|_| {
                queue.parallel_for(TINY, crate::tiny::bind(SCALE, &*b, &*c, &mut *a)).map(drop)
            })
        })?;
        // SAFETY: that is the function's type, and the stream and the graph are alive.
        let instance = unsafe {
            let instantiate =
                raw.library
                    .get::<unsafe extern "C" fn(*mut CUgraphExec, CUgraph, u64) -> CUresult>(
                        "cuGraphInstantiateWithFlags",
                    )?;
            check(driver.cuStreamBeginCapture_v2(*stream, CU_STREAM_CAPTURE_MODE_RELAXED))?;
            (0..PER_GRAPH).try_for_each(|_| raw.launch(0, 0))?;
            let captured = made(|it| driver.cuStreamEndCapture(*stream, it))?;
            made(|it| instantiate(it, captured, 0))?
        };
        let ours = |waits| {
            Ok(if waits {
                queue.wait()
            } else {
                queue.replay(&mut graph, (&mut *a, &*b, &*c)).map(drop)
            }?)
        };
        let theirs = |waits| {
            if waits {
                raw.wait(0)
            } else {
                // SAFETY: both are alive.
                check(unsafe { driver.cuGraphLaunch(instance, *stream) })
            }
        };
        if report.race(queue.device(), ["replay of a graph of ten", RAW], ours, theirs)? {
            Arrays::check(&a.to_vec()?).and(raw.take_result(0))?;
        }
        Ok(())
    }

    fn allocations(&mut self) -> Result {
        const BYTES: usize = 1 << 20;
        let Self { queue, raw, report } = self;
        let ours = |waits| {
            Ok(if waits { queue.wait() } else { Buffer::<u8>::for_output(queue, BYTES).map(drop) }?)
        };
        // SAFETY: those are the functions' types, and the stream is alive.
        let theirs = unsafe {
            let allocate =
                *raw.library
                    .get::<unsafe extern "C" fn(*mut CUdeviceptr, usize, CUstream) -> CUresult>(
                        "cuMemAllocAsync",
                    )?;
            let free = *raw
                .library
                .get::<unsafe extern "C" fn(CUdeviceptr, CUstream) -> CUresult>("cuMemFreeAsync")?;
            // With no wait, the driver keeps its pool.
            let stream = raw.streams[0];
            move |waits| {
                if waits {
                    Ok(())
                } else {
                    check(free(made(|it| allocate(it, BYTES, stream))?, stream))
                }
            }
        };
        report
            .race(queue.device(), ["create and drop 1 MiB", "cuMemAllocAsync"], ours, theirs)
            .map(drop)
    }

    fn transfers(&mut self) -> Result {
        let (Self { queue, raw, report }, baseline) = (self, "a pageable cuMemcpy");
        if !["upload", "download"].iter().any(|title| report.wants(queue.device(), title, baseline))
        {
            return Ok(());
        }
        let sent = Vec::from_iter((0..TRANSFER).map(|at| (at % 251) as u8));
        let (mut own, mut other, driver, stream) =
            (vec![1; TRANSFER], vec![1; TRANSFER], &raw.driver, raw.streams[0]);
        let mut buffer = Buffer::for_output(queue, TRANSFER)?;
        // SAFETY: all are as long, and a wait follows each copy.
        let (up, down) = unsafe {
            let memory = made(|it| driver.cuMemAlloc_v2(it, TRANSFER))?;
            let upload = || {
                check(driver.cuMemcpyHtoDAsync_v2(memory, sent.as_ptr().cast(), TRANSFER, stream))
                    .and(raw.wait(0))
            };
            let download = || {
                check(driver.cuMemcpyDtoHAsync_v2(
                    other.as_mut_ptr().cast(),
                    memory,
                    TRANSFER,
                    stream,
                ))
                .and(raw.wait(0))
            };
            let up = compare(|| Ok(buffer.copy_from_slice(&sent)?), upload)?;
            let down = compare(|| Ok(buffer.copy_to_slice(&mut own)?), download)?;
            check(driver.cuMemFree_v2(memory)).map(|()| (up, down))?
        };
        if own != sent || other != sent {
            return Err("a transfer's result is wrong".into());
        }
        report.add(queue.device(), "upload", baseline, Unit::Bytes(TRANSFER), up);
        report.add(queue.device(), "download", baseline, Unit::Bytes(TRANSFER), down);
        Ok(())
    }
}

pub fn run(device: &Device, report: &mut Report) -> Result {
    let queue = Queue::new(device)?;
    let mut race = Race { raw: Raw::new(&queue)?, queue, report };
    race.launches("launch, back to back", false)?;
    race.launches("launch and wait", false)?;
    race.launches("launch on a shared stream", true)?;
    race.foreign_stream()?;
    race.hops()?;
    race.graphs()?;
    race.allocations()?;
    race.transfers()
}
