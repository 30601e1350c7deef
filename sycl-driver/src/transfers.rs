//! The queues that carry the host's reads and writes, whose dependencies have already finished.

use std::sync::{Arc, Mutex};

use sycl_core::hal::{Handle, lock};
use sycl_core::{Device, Result};

/// One context's queues, by device.
pub struct TransferQueues<Q>(Mutex<Vec<(Handle, Arc<Q>)>>);

impl<Q> Default for TransferQueues<Q> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<Q> TransferQueues<Q> {
    pub fn get_or_create(
        &self,
        device: &Device,
        create: impl FnOnce() -> Result<Arc<Q>>,
    ) -> Result<Arc<Q>> {
        let mut queues = lock(&self.0);
        if let Some((_, queue)) = queues.iter().find(|(known, _)| *known == device.handle()) {
            return Ok(queue.clone());
        }
        let queue = create()?;
        queues.push((device.handle(), queue.clone()));
        Ok(queue)
    }
}
