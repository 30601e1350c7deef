//! The library that an array belongs to: how it exports arrays, and which stream it is using.

use std::ffi::CString;
use std::ptr;
use std::sync::Mutex;

use pyo3::intern;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyCapsule, PyDict, PyType};

use crate::dlpack::{self, BorrowTensor, CurrentStream, Device, ExchangeApi};
use crate::errors::Blame;
use crate::lock;

/// More bytes than any tensor's offset into its storage.
const LARGEST_OFFSET: u64 = 1 << 40;

/// Each class that has been seen. Keeping the class keeps its address from being reused.
static KNOWN: Mutex<Vec<(Py<PyType>, &'static Framework)>> = Mutex::new(Vec::new());

/// Runs one of this crate's Python files, and returns the function of this `name` from it.
pub fn embedded<'py>(py: Python<'py>, source: &str, name: &str) -> PyResult<Bound<'py, PyAny>> {
    let globals = PyDict::new(py);
    globals.set_item("__name__", "sycl_python")?;
    py.run(&CString::new(source)?, Some(&globals), None)?;
    globals.as_any().get_item(name)
}

/// What `frameworks.py` says of one class of arrays.
pub struct Framework {
    pub is_mutable: bool,
    pub is_mutable_if_unflagged: bool,
    pub torch: Option<Torch>,
    export: Py<PyAny>,
    stream_from_table: Option<CurrentStream>,
    stream_from_python: Option<Py<PyAny>>,
}

/// What PyTorch's own operators do for autograd and for the caching allocator.
pub struct Torch {
    /// The quickest export. It has no read-only flag, which only PyTorch is known not to need.
    pub borrow_tensor: Option<BorrowTensor>,
    /// Whether `record_stream` keeps a tensor's memory from reuse until that stream's work has finished.
    pub records_streams: bool,
    is_wrapper: bool,
    is_grad_enabled: Py<PyAny>,
    increment_version: Py<PyAny>,
    may_be_recording: Py<PyAny>,
    unrecorded: Py<PyAny>,
}

/// The table for our major version, among those that `capsule` leads to.
fn table_in(capsule: &Bound<'_, PyAny>) -> Option<&'static ExchangeApi> {
    let first = capsule.cast::<PyCapsule>().ok()?.pointer_checked(Some(dlpack::EXCHANGE_API));
    let mut table = first.ok()?.cast::<ExchangeApi>().as_ptr().cast_const();
    // SAFETY: DLPack says that tables live until exit, and that all versions start with these fields.
    unsafe {
        while !table.is_null() && (*table).major != dlpack::MAJOR_VERSION {
            table = (*table).previous;
        }
        table.as_ref()
    }
}

impl Framework {
    /// The framework of `object`, or `None` if that is no array.
    pub fn of(object: &Bound<'_, PyAny>) -> PyResult<Option<&'static Self>> {
        static FRAMEWORK_OF: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
        let (py, class) = (object.py(), object.get_type());
        if let Some(known) = lock(&KNOWN).iter().find(|it| it.0.is(&class)) {
            return Ok(Some(known.1));
        }
        let load =
            || embedded(py, include_str!("frameworks.py"), "framework_of").map(Bound::unbind);
        let described = FRAMEWORK_OF.get_or_try_init(py, load)?.bind(py).call1((&class,))?;
        if described.is_none() {
            return Ok(None);
        }
        let framework = &*Box::leak(Box::new(Self::new(&described)?));
        lock(&KNOWN).push((class.unbind(), framework));
        Ok(Some(framework))
    }

    fn new(described: &Bound<'_, PyAny>) -> PyResult<Self> {
        let flag = |name| described.getattr(name)?.is_truthy();
        let optional = |name| described.getattr(name).map(|it| (!it.is_none()).then_some(it));
        let table = table_in(&described.getattr("table")?);
        let torch = optional("torch")?.map(|torch| -> PyResult<_> {
            Ok(Torch {
                borrow_tensor: table.and_then(|it| it.borrow_tensor),
                records_streams: flag("records_streams")?,
                is_wrapper: flag("is_wrapper")?,
                is_grad_enabled: torch.getattr("is_grad_enabled")?.unbind(),
                increment_version: described.getattr("increment_version")?.unbind(),
                may_be_recording: described.getattr("may_be_recording")?.unbind(),
                unrecorded: described.getattr("unrecorded")?.unbind(),
            })
        });
        Ok(Self {
            is_mutable: flag("is_mutable")?,
            is_mutable_if_unflagged: flag("is_mutable_if_unflagged")?,
            torch: torch.transpose()?,
            export: described.getattr("export")?.unbind(),
            stream_from_table: table.and_then(|it| it.current_stream),
            stream_from_python: optional("current_stream")?.map(Bound::unbind),
        })
    }

    /// Whether the framework tells which stream its next work goes to.
    pub fn has_stream(&self) -> bool {
        self.stream_from_table.is_some() || self.stream_from_python.is_some()
    }

    /// A DLPack capsule of `array`, which is ready for work on the [current stream](Self::current_stream).
    pub fn export<'py>(&self, array: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        self.export.bind(array.py()).call1((array, self.has_stream()))
    }

    /// The handle of the current stream, or of the default one if the framework does not tell. With it
    /// comes the object that keeps the stream alive, if one is needed.
    pub fn current_stream(
        &self,
        py: Python<'_>,
        device: Device,
    ) -> PyResult<(usize, Option<Py<PyAny>>)> {
        let Some(current_stream) = self.stream_from_table else {
            return self.stream_object(py, device);
        };
        let mut stream = ptr::null_mut();
        // SAFETY: the thread is attached to the interpreter, and `stream` is there to be written.
        match unsafe { current_stream(device.kind, device.id, &raw mut stream) } {
            0 => Ok((stream.expose_provenance(), None)),
            _ => Err(PyErr::fetch(py)),
        }
    }

    /// As [`Self::current_stream`], but it always asks for the framework's own object.
    pub fn stream_object(
        &self,
        py: Python<'_>,
        device: Device,
    ) -> PyResult<(usize, Option<Py<PyAny>>)> {
        let Some(current_stream) = &self.stream_from_python else { return Ok((0, None)) };
        let found = current_stream.bind(py).call1((device.id,))?;
        Ok((found.get_item(0)?.extract()?, Some(found.get_item(1)?.unbind())))
    }
}

impl Torch {
    /// Refuses a tensor that is more than its memory, since a kernel would silently lose the rest.
    pub fn expect_plain(&self, tensor: &Bound<'_, PyAny>, blame: Blame<'_>) -> PyResult<()> {
        let py = tensor.py();
        if self.is_wrapper {
            return Err(blame.takes("a plain tensor (to trace a call, use `torch_op`)", tensor));
        } else if tensor.getattr(intern!(py, "requires_grad"))?.is_truthy()?
            && self.is_grad_enabled.bind(py).call0()?.is_truthy()?
        {
            return Err(blame.value_error(
                "requires a gradient, which a kernel does not record. Call the kernel in a \
                 `torch.autograd.Function`, or under `torch.no_grad()`.",
            ));
        } else if tensor.call_method0(intern!(py, "is_neg"))?.is_truthy()? {
            return Err(blame.value_error("is a negated view. Pass its `resolve_neg()`."));
        }
        Ok(())
    }

    /// Whether any tensor needs [`Self::expect_unrecorded`].
    pub fn may_be_recording(&self, py: Python<'_>) -> PyResult<bool> {
        self.may_be_recording.bind(py).call0()?.is_truthy()
    }

    /// Refuses a tensor that a tracer or forward-mode differentiation follows. Neither would see the kernel.
    pub fn expect_unrecorded(&self, tensor: &Bound<'_, PyAny>, blame: Blame<'_>) -> PyResult<()> {
        let why = self.unrecorded.bind(tensor.py()).call1((tensor,))?;
        if why.is_none() { Ok(()) } else { Err(blame.value_error(why)) }
    }

    /// Refuses a tensor whose storage was resized to nothing, as sharded training does. PyTorch exports it
    /// with its offset for an address, so only a low address needs the question.
    pub fn expect_storage(
        tensor: &Bound<'_, PyAny>,
        address: usize,
        blame: Blame<'_>,
    ) -> PyResult<()> {
        if (1..LARGEST_OFFSET).contains(&(address as u64))
            && !tensor.call_method0("untyped_storage")?.call_method0("nbytes")?.is_truthy()?
        {
            return Err(blame.value_error("has had its storage freed. Pass a tensor with data."));
        }
        Ok(())
    }

    /// Tells autograd that the tensor changes, so that no backward pass uses it as it was saved.
    pub fn note_write(&self, tensor: &Bound<'_, PyAny>) -> PyResult<()> {
        self.increment_version.bind(tensor.py()).call1(((tensor,),)).map(drop)
    }
}
