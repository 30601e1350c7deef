//! The methods of [`Context`] that need the memory layer.

use crate::backend::{Result, fork};
use crate::context::Context;
use crate::device::Device;
use crate::memory::retry_if_out_of_memory;

impl Context {
    /// A new context, apart from the device's default one.
    ///
    /// On CUDA that is a second native context, which is costly and which the CUDA runtime does not
    /// use. Prefer [`Device::default_context`].
    pub fn new(device: &Device) -> Result<Self> {
        fork::expect_parent()?;
        let native = retry_if_out_of_memory(device, || {
            device.keep_signals(|| device.native().create_context())
        })?;
        Ok(Self::register(vec![device.clone()], native))
    }

    /// The bytes in the context's pool, which keeps the memory of dropped buffers for new buffers.
    pub fn pooled_bytes(&self) -> usize {
        if fork::is_child() { 0 } else { self.pool().bytes() }
    }

    /// Gives the memory of dropped buffers back to the driver, so that other libraries and processes
    /// can have it. It waits for the commands that still use that memory, unless they are
    /// [held back](crate::Queue::flush).
    ///
    /// The runtime does this itself before it lets an allocation fail.
    pub fn trim_memory(&self) {
        if !fork::is_child() {
            self.make_room(|timeline| !timeline.is_deferring());
        }
    }
}
