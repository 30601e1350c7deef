//! The frameworks' CUDA and HIP streams, as queues.

use std::collections::BTreeMap;
use std::ptr;
use std::sync::Mutex;

use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use sycl::ext::oneapi::backend::{cuda, hip};
use sycl::{Ownership, Queue};

use crate::dlpack::Device;
use crate::errors::exception;
use crate::frameworks::Framework;
use crate::lock;

/// The highest handle of a default stream. The null and the legacy stream are one. A queue cannot be the
/// per-thread stream, but the legacy stream is ordered with that in both directions.
const LAST_DEFAULT_STREAM: usize = 2;

/// A queue is never dropped, since that could use a stream that is gone. If a new stream gets an old
/// one's handle, the queue serves it as well.
static IMPORTED: Mutex<BTreeMap<(Device, usize), &'static Stream>> = Mutex::new(BTreeMap::new());

pub struct Stream {
    pub device: Device,
    pub queue: Queue,
    torch_object: PyOnceLock<Option<Py<PyAny>>>,
}

/// The stream that a framework is using during one call.
pub struct CurrentStream {
    pub stream: &'static Stream,
    pub framework: &'static Framework,
    /// The framework's object, if the stream ends with that.
    pub owner: Option<Py<PyAny>>,
}

impl CurrentStream {
    pub fn of(py: Python<'_>, framework: &'static Framework, device: Device) -> PyResult<Self> {
        let (handle, owner) = framework.current_stream(py, device)?;
        let handle = if handle <= LAST_DEFAULT_STREAM { 0 } else { handle };
        if let Some(&stream) = lock(&IMPORTED).get(&(device, handle)) {
            return Ok(Self { stream, framework, owner });
        }
        // SAFETY: the stream is alive while it is its framework's current one, and only calls that find it
        // so submit to the queue. Everything later goes through events.
        let queue = py.detach(|| unsafe { import(device, handle) });
        let queue = queue.map_err(|error| exception(py, &error, ""))?;
        let new = Box::leak(Box::new(Stream { device, queue, torch_object: PyOnceLock::new() }));
        let stream = *lock(&IMPORTED).entry((device, handle)).or_insert(new);
        Ok(Self { stream, framework, owner })
    }

    pub fn is(&self, other: &Self) -> bool {
        ptr::eq(self.stream, other.stream)
    }

    /// PyTorch's object for the stream, to give to `record_stream`. An external stream has none: the
    /// allocator would use it when the tensor is freed, and its owner may have destroyed it by then.
    pub fn torch_object(&self, py: Python<'_>) -> PyResult<&'static Option<Py<PyAny>>> {
        let ask = || {
            let (handle, object) = self.framework.stream_object(py, self.stream.device)?;
            let Some(object) = object else { return Ok(None) };
            // Only an external stream has its handle for an id.
            let id: usize = object.bind(py).getattr("stream_id")?.extract()?;
            Ok((handle <= LAST_DEFAULT_STREAM || id != handle).then_some(object))
        };
        self.stream.torch_object.get_or_try_init(py, ask)
    }
}

/// # Safety
/// `handle` is null or a stream of the device, and is alive whenever the queue submits or waits.
unsafe fn import(device: Device, handle: usize) -> sycl::Result<Queue> {
    // SAFETY: the caller's promise. The queue's context and its kernels live until exit.
    unsafe {
        if device.kind == Device::CUDA {
            let stream = ptr::with_exposed_provenance_mut(handle);
            cuda::make_queue(stream, &cuda::make_device(device.id)?, Ownership::Keep)
        } else {
            let stream = ptr::with_exposed_provenance_mut(handle);
            hip::make_queue(stream, &hip::make_device(device.id)?, Ownership::Keep)
        }
    }
}
