//! The exceptions that a call raises.

use std::ffi::CString;
use std::fmt::Display;

use pyo3::exceptions::{PyMemoryError, PyRuntimeError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::PyType;
use sycl::{Errc, Error};

pub const FAULT_DOC: &str =
    "A kernel faulted, as Rust code panics. The message has its file and line.";

static FAULT: PyOnceLock<Py<PyType>> = PyOnceLock::new();

/// Creates the class `Fault` of this module.
pub fn define_fault<'py>(py: Python<'py>, module: &str) -> PyResult<&'py Bound<'py, PyType>> {
    let (name, doc) = (CString::new(format!("{module}.Fault"))?, CString::new(FAULT_DOC)?);
    let base = py.get_type::<PyRuntimeError>();
    let define = || PyErr::new_type(py, &name, Some(&doc), Some(&base), None);
    Ok(FAULT.get_or_try_init(py, define)?.bind(py))
}

/// The exception for an error of the runtime, with a `note` after its message.
#[cold]
pub fn exception(py: Python<'_>, error: &Error, note: &str) -> PyErr {
    let message = format!("{error}{note}");
    match (error.code(), FAULT.get(py)) {
        (Errc::Kernel, Some(fault)) => PyErr::from_type(fault.bind(py).clone(), message),
        (Errc::KernelArgument | Errc::NdRange, _) => PyValueError::new_err(message),
        (Errc::MemoryAllocation, _) => PyMemoryError::new_err(message),
        _ => PyRuntimeError::new_err(message),
    }
}

/// The argument that an exception is about.
#[derive(Clone, Copy)]
pub struct Blame<'a> {
    pub function: &'a str,
    pub parameter: &'a str,
}

impl Blame<'_> {
    fn message(self, why: impl Display) -> String {
        format!("{}(): `{}` {why}", self.function, self.parameter)
    }

    #[cold]
    pub fn type_error(self, why: impl Display) -> PyErr {
        PyTypeError::new_err(self.message(why))
    }

    #[cold]
    pub fn value_error(self, why: impl Display) -> PyErr {
        PyValueError::new_err(self.message(why))
    }

    /// A `TypeError` for an argument of the wrong class.
    #[cold]
    pub fn takes(self, wanted: impl Display, given: &Bound<'_, PyAny>) -> PyErr {
        match given.get_type().fully_qualified_name() {
            Ok(class) => self.type_error(format_args!("takes {wanted}, and is given a `{class}`.")),
            Err(error) => error,
        }
    }
}
