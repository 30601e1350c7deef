//! The private queues on which the host's reads and writes of buffers run. The core has already waited for
//! a transfer's dependencies, so the transfer need not wait behind the work in a user's queue.

use std::sync::{Arc, Mutex};

use sycl_core::Result;
use sycl_core::hal::{BackendDevice, Handle, lock};

/// One context's transfer queues, each with the handle of its device.
pub struct TransferQueues<Q>(Mutex<Vec<(Handle, Arc<Q>)>>);

impl<Q> Default for TransferQueues<Q> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<Q> TransferQueues<Q> {
    pub fn get_or_create(
        &self,
        device: &BackendDevice,
        create: impl FnOnce() -> Result<Arc<Q>>,
    ) -> Result<Arc<Q>> {
        let mut queues = lock(&self.0);
        if let Some((_, queue)) = queues.iter().find(|(known, _)| *known == device.info.handle) {
            return Ok(queue.clone());
        }
        let queue = create()?;
        queues.push((device.info.handle, queue.clone()));
        Ok(queue)
    }
}
