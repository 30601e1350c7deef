use std::ffi::{CString, c_void};
use std::sync::Arc;

use arrayvec::ArrayVec;
use sycl_core::hal::{Handle, KernelImpl, Launch, MAX_WORDS, Program};
use sycl_core::{Device, Errc, Error, Result};

use super::context::Scope;
use super::{Grid, StreamApi};

/// Fills a multiprocessor on every current architecture.
const THREADS_PER_BLOCK: u32 = 256;

pub(super) struct StreamKernel<A: StreamApi> {
    name: &'static str,
    module: Handle,
    function: Handle,
    threads_per_block: u32,
    scope: Arc<Scope<A>>,
}

impl<A: StreamApi> KernelImpl for StreamKernel<A> {}

impl<A: StreamApi> StreamKernel<A> {
    pub fn build(scope: &Arc<Scope<A>>, device: &Device, program: &Program) -> Result<Self> {
        let name = program.info.short_name();
        let image = scope.api.compile(device, program)?;
        let symbol = CString::new(&*program.ir.symbol).expect("a symbol is a C identifier");
        // SAFETY: the image is the compiler's, and `kernel` unloads the module if the rest fails.
        scope.run(format_args!("load kernel `{name}`"), |api| unsafe {
            let module = api.load_module(&image)?;
            let mut kernel =
                Self { name, module, function: 0, threads_per_block: 0, scope: scope.clone() };
            kernel.function = api.function(module, &symbol)?;
            kernel.threads_per_block =
                api.max_threads_per_block(kernel.function)?.clamp(1, THREADS_PER_BLOCK);
            Ok(kernel)
        })
    }

    /// # Safety
    /// As for `QueueImpl::enqueue`, on a live stream of this kernel's context.
    #[inline]
    pub unsafe fn launch(&self, stream: Handle, launch: &Launch<'_>) -> Result<()> {
        let Self { name, function, threads_per_block, .. } = *self;
        let max_blocks = A::max_blocks(threads_per_block);
        let blocks = u32::try_from(launch.items.div_ceil(threads_per_block as usize));
        let Some(blocks) = blocks.ok().filter(|&blocks| blocks <= max_blocks) else {
            let message = format!(
                "cannot launch kernel `{name}`: the range has {} work-items, and the device takes at \
                 most {}. Split the launch.",
                launch.items,
                u64::from(max_blocks) * u64::from(threads_per_block)
            );
            return Err(Error::of(A::BACKEND, Errc::NdRange, message));
        };
        // The host is little-endian, so a narrow argument starts where its word does.
        let mut arguments: ArrayVec<*mut c_void, MAX_WORDS> =
            launch.words.iter().map(|word| (&raw const word.bits).cast_mut().cast()).collect();
        // SAFETY: the caller's promise. The driver only reads the arguments.
        self.scope.run(format_args!("launch kernel `{name}`"), |api| unsafe {
            api.launch(stream, function, Grid { blocks, threads_per_block }, &mut arguments)
        })
    }
}

impl<A: StreamApi> Drop for StreamKernel<A> {
    fn drop(&mut self) {
        // SAFETY: the module is ours, and a context drops its kernels after its last launch.
        self.scope.release(|api| unsafe { api.unload_module(self.module) });
    }
}
