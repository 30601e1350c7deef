//! Keeps a kernel in a vendor's own language loaded until its last launch has finished.

use std::sync::Arc;

use crate::backend::NativeKernelImpl;
use crate::context::Context;
use crate::device::Device;
use crate::order::UsageTracker;

/// One kernel of a [`KernelBundle`](crate::KernelBundle), or an imported one.
#[derive(Clone)]
pub struct Kernel(pub(crate) Arc<LoadedKernel>);

// The fields drop in this order: the native kernel goes before its context.
pub(crate) struct LoadedKernel {
    pub native: Arc<dyn NativeKernelImpl>,
    /// Launches count as reads, so that the code outlives them.
    pub usage: UsageTracker,
    pub devices: Vec<Device>,
    pub context: Context,
}

compare_by_identity!(Kernel);

/// A guess at the memory that a kernel keeps, since no driver tells.
const LOADED_CODE_BYTES: usize = 64 << 10;

leak_in_a_forked_child!(Kernel.0);

impl Drop for LoadedKernel {
    fn drop(&mut self) {
        let launches = self.usage.lock().unfinished();
        self.context.throttle().add(&launches, LOADED_CODE_BYTES);
        self.context.releases().after(launches, Box::new(self.native.clone()));
    }
}
