//! One program that touches every feature that calls a driver.

use sycl::backend::opencl::{self, OpenCl};
use sycl::ext::oneapi::backend::cuda::{self, Cuda};
use sycl::ext::oneapi::backend::hip::{self, Hip};
use sycl::ext::oneapi::backend::level_zero::{self, LevelZero};
use sycl::prelude::*;
use sycl::{Interop, Kernel, Result, local};

use crate::bundles::{advance, sources};
use crate::kernels::divide;
use crate::runtime::awaiting::block_on;
use crate::runtime::native_queue;

#[kernel]
fn reverse_and_sum(item: NdItem<1>, tile: Local<u32>, x: &mut u32, sum: &mut Reducer<u32, Plus>) {
    let id = item.local_linear_id();
    tile.set(id, *x);
    item.barrier();
    *x = tile.get(3 - id);
    sum.combine(*x);
}

fn lend<B: Interop>(queue: &Queue, numbers: &mut Buffer<u32>) -> Result<()> {
    queue.get_native::<B>().and(numbers.get_native::<B>(queue))?;
    queue.marker()?.get_native::<B>()?;
    // SAFETY: it does nothing.
    unsafe { queue.native_command::<B, _>(numbers, |_, _| Ok(())) }.map(drop)
}

/// Reads a number through a queue, an event and a buffer that went out and came back in.
fn import_again(context: &Context) -> Result<u32> {
    let device = &context.devices()[0];
    let queue = Queue::with_context(context, device)?;
    queue.set_error_handler(drop);
    let number = Buffer::filled(&queue, 1, 6)?;
    macro_rules! through {
        ($module:ident::$backend:ident, |$stream:ident, $guard:ident| $make_queue:expr) => {{
            let (memory, marker) = (number.get_native::<$backend>(&queue)?, queue.marker()?);
            let event = marker.get_native::<$backend>()?;
            let ($stream, $guard) =
                (queue.get_native::<$backend>()?, Ownership::guard(queue.clone()));
            // SAFETY: each guard keeps its handle alive, and nothing else uses it from here on.
            unsafe {
                let same: Queue = $make_queue;
                same.set_error_handler(drop);
                same.wait_for(&$module::make_event(event, context, Ownership::guard(marker))?)?;
                $module::make_buffer(memory, 1, &same, Ownership::guard(number))?
            }
        }};
    }
    let imported = match device.backend() {
        Backend::ExtOneapiCuda => {
            through!(cuda::Cuda, |it, guard| cuda::make_queue(it, device, guard)?)
        }
        // HIP would put the stream into the default context, whose objects stay until exit.
        Backend::ExtOneapiHip => through!(hip::Hip, |_it, _guard| queue.clone()),
        Backend::ExtOneapiLevelZero => {
            through!(level_zero::LevelZero, |it, guard| level_zero::make_queue(
                it, context, device, guard
            )?)
        }
        Backend::OpenCl => {
            through!(opencl::OpenCl, |it, guard| opencl::make_queue(it, device, guard)?)
        }
        _ => number,
    };
    Ok(imported.to_vec()?[0])
}

/// What lasts from one run to the next. All of the driver's objects go with it.
pub struct Setting {
    pub contexts: [Context; 2],
    advance: Option<Kernel>,
}

impl Setting {
    pub fn new(device: &Device) -> Result<Self> {
        let contexts = [Context::new(device)?, Context::new(device)?];
        let queue = Queue::with_context(&contexts[0], device)?;
        let build = |source| sources::compile(&queue, &source)?.kernel("advance");
        Ok(Self {
            advance: sources::source(&queue, sources::TEXT).map(build).transpose()?,
            contexts,
        })
    }

    /// What [`workload`] must return.
    pub fn expected(&self, runs_kernels: bool) -> Vec<u32> {
        match runs_kernels {
            true => vec![40, 30, 20, 10, 100 + u32::from(self.advance.is_some()), 7, 8, 9, 6],
            false => vec![120, 240, 360, 480, 0, 7, 8, 9, 6],
        }
    }
}

/// The result depends on every command, so that none can be lost unseen.
pub fn workload(
    Setting { contexts: [context, apart], advance: kernel }: &Setting,
) -> Result<Vec<u32>> {
    let device = &context.devices()[0];
    let first = Queue::with_context(context, device)?;
    let second = Queue::builder(device).context(context).profiling(true).build()?;
    let (other, host) = (Queue::with_context(apart, device)?, native_queue()?);
    let queues = [&first, &second, &other, &host];
    queues.iter().for_each(|queue| queue.set_error_handler(drop));

    let mut a = Buffer::from_slice(&first, &[120, 240, 0, 0])?;
    let mut b = Buffer::zeroed_in(&second, 4, Placement::Host)?;
    let mut shared = Buffer::from_slice_in(&first, &[0, 360, 0, 0], Placement::Shared)?;
    let triples = Buffer::filled(&first, 5, [7_u8, 8, 9])?;
    let mut guard = shared.write()?;
    guard[3] = 480;
    guard.finish()?;
    first.copy_2d(shared.view(2, 0..2, 1..2)?, a.view_mut(1, 2..4, 0..1)?)?;
    drop(shared);

    let launched = second.parallel_for(4, divide::bind(2, &mut a))?;
    second.copy(&a, &mut b)?;
    first.wait_for(&second.marker()?)?;
    first.host_task((&b, &mut a), |(b, a)| {
        a.copy_from_slice(b);
        Ok(())
    })?;
    other.parallel_for(4, divide::bind(2, &mut a))?;
    host.parallel_for(4, divide::bind(1, &mut a))?;
    let mut graph = first.record(|it| it.parallel_for(4, divide::bind(3, &mut a)).map(drop))?;
    let replayed = first.replay(&mut graph, &mut a)?;
    // A stand-in may finish work only when the host blocks.
    replayed.wait().and_then(|()| block_on(replayed.into_future()))?;
    launched.poll().and(launched.profile())?;

    let (mut sum, range) = (Buffer::for_output(&second, 1)?, NdRange::new(4, 4));
    first.upload(vec![0], &mut sum)?;
    second.parallel_for(range, reverse_and_sum::bind(local(4), &mut a, &mut sum))?;
    second.kernel_device_info(reverse_and_sum::ID)?;
    kernel.iter().try_for_each(|kernel| advance(&first, kernel, &mut sum).map(drop))?;
    match device.backend() {
        Backend::ExtOneapiCuda => lend::<Cuda>(&second, &mut a)?,
        Backend::ExtOneapiHip => lend::<Hip>(&second, &mut a)?,
        Backend::ExtOneapiLevelZero => lend::<LevelZero>(&second, &mut a)?,
        Backend::OpenCl => lend::<OpenCl>(&second, &mut a)?,
        _ => {}
    }
    second.copy(&a, &mut b)?;
    let imported = import_again(context);
    context.trim_memory();

    let mut result = first.download(&b)?.wait()?;
    result.extend(sum.to_vec()?.into_iter().chain(triples.read()?[4].map(u32::from)));
    result.push(imported?);
    queues.iter().try_for_each(|queue| queue.wait()).map(|()| result)
}
