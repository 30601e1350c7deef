//! Builds the module when Python imports it. That starts no driver, so a process may still fork.

use std::ffi::{CStr, CString};
use std::ptr;

use pyo3::exceptions::PyTypeError;
use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::{PyCFunction, PyDict, PyTuple};

use crate::call::{call, expect_parent};
use crate::errors::{Blame, define_fault};
use crate::function::{Function, Listed, python_name};
use crate::stubs::{BUILT_INS, doc_text, stubs};
use crate::{in_flight, operators};

/// A function that every module has beside its kernels.
pub struct Helper {
    pub name: &'static str,
    parameters: &'static [&'static str],
    pub annotated_signature: &'static str,
    pub doc: &'static str,
}

const SYNCHRONIZE: Helper = Helper {
    name: "synchronize",
    parameters: &[],
    annotated_signature: "() -> None",
    doc: "Waits for this module's launches on every stream, and raises Fault if one has faulted.",
};

const TORCH_OP: Helper = Helper {
    name: "torch_op",
    parameters: &["kernel", "/"],
    annotated_signature: "(kernel: _Callable[_P, None], /) -> _Callable[_P, None]",
    doc: "Registers one of this module's kernels as a PyTorch operator, and returns that.",
};

const TYPE_STUBS: Helper = Helper {
    name: "type_stubs",
    parameters: &[],
    annotated_signature: "() -> str",
    doc: "The text of this module's .pyi file.",
};

const HELPERS: [Helper; 3] = [SYNCHRONIZE, TORCH_OP, TYPE_STUBS];

/// The module's `PyInit_` function: it returns the module, or null with an exception set.
pub fn import(name: &'static str, doc: &[&str], listed: &[Listed]) -> *mut ffi::PyObject {
    Python::attach(|py| {
        let module = build(py, name, &doc_text(doc), listed);
        module.map(Bound::into_ptr).unwrap_or_else(|error| {
            error.restore(py);
            ptr::null_mut()
        })
    })
}

/// CPython keeps pointers to a module's and a function's texts.
fn leak(text: &str) -> PyResult<&'static CStr> {
    Ok(Box::leak(CString::new(text)?.into_boxed_c_str()))
}

fn empty_module<'py>(py: Python<'py>, name: &str, doc: &str) -> PyResult<Bound<'py, PyModule>> {
    let definition = Box::leak(Box::new(ffi::PyModuleDef {
        m_base: ffi::PyModuleDef_HEAD_INIT,
        m_name: leak(name)?.as_ptr(),
        m_doc: leak(doc)?.as_ptr(),
        // The state is in statics, so the module is built once in a process.
        m_size: -1,
        m_methods: ptr::null_mut(),
        m_slots: ptr::null_mut(),
        m_traverse: None,
        m_clear: None,
        m_free: None,
    }));
    // SAFETY: the definition lives for good, and the call returns a new reference or null.
    let module = unsafe { Bound::from_owned_ptr_or_err(py, ffi::PyModule_Create(definition))? };
    Ok(module.cast_into()?)
}

fn built_in<'py>(
    module: &Bound<'py, PyModule>,
    (name, signature, doc): (&str, &str, &str),
    body: impl Fn(&Bound<'_, PyTuple>, Option<&Bound<'_, PyDict>>) -> PyResult<Py<PyAny>>
    + Send
    + Sync
    + 'static,
) -> PyResult<Bound<'py, PyCFunction>> {
    let doc = leak(&format!("{name}{signature}\n--\n\n{doc}"))?;
    let function = PyCFunction::new_closure(module.py(), Some(leak(name)?), Some(doc), body)?;
    function.setattr("__module__", module.name()?)?;
    Ok(function)
}

impl Helper {
    fn add_to(
        &'static self,
        module: &Bound<'_, PyModule>,
        body: impl Fn(&Bound<'_, PyTuple>) -> PyResult<Py<PyAny>> + Send + Sync + 'static,
    ) -> PyResult<()> {
        let signature = format!("({})", self.parameters.join(", "));
        let wrong = format!("{0}(): the arguments are wrong. Call {0}{signature}.", self.name);
        let count = self.parameters.iter().filter(|&&it| it != "/").count();
        let function = built_in(module, (self.name, &signature, self.doc), move |given, named| {
            match given.len() == count && named.is_none_or(|it| it.is_empty()) {
                true => body(given),
                false => Err(PyTypeError::new_err(wrong.clone())),
            }
        });
        module.add(self.name, function?)
    }
}

fn build<'py>(
    py: Python<'py>,
    name: &'static str,
    doc: &str,
    listed: &[Listed],
) -> PyResult<Bound<'py, PyModule>> {
    let module = empty_module(py, name, doc)?;
    module.add("Fault", define_fault(py, name)?)?;
    let mut functions = Vec::<Function>::new();
    for kernel in listed {
        let taken = |name: &str| {
            let mut names = HELPERS.iter().map(|it| it.name).chain(["Fault"]).chain(BUILT_INS);
            names.any(|it| it == name) || functions.iter().any(|it| it.name == name)
        };
        functions.push(Function::new(py, python_name(py, kernel.name, taken)?, kernel)?);
    }
    let functions: &'static [Function] = functions.leak();
    let mut kernels = Vec::new();
    for function in functions {
        let texts = (&*function.name, &*function.text_signature(), &*function.docstring());
        let kernel = built_in(&module, texts, move |positional, named| {
            call(function, positional, named).map(|()| positional.py().None())
        })?;
        module.add(&function.name, &kernel)?;
        kernels.push(kernel.unbind());
    }

    SYNCHRONIZE.add_to(&module, |given| {
        let py = given.py();
        expect_parent(py).and_then(|()| in_flight::synchronize(py)).map(|()| py.None())
    })?;
    TORCH_OP.add_to(&module, move |given| {
        let kernel = given.get_item(0)?;
        let position = kernels.iter().position(|it| it.is(&kernel)).ok_or_else(|| {
            let blame = Blame { function: TORCH_OP.name, parameter: "kernel" };
            blame.takes(format_args!("a kernel of the module `{name}`"), &kernel)
        })?;
        operators::define(&kernel, &functions[position], name)
    })?;
    let stubs = stubs(doc, functions, &HELPERS);
    TYPE_STUBS.add_to(&module, move |given| {
        Ok((&stubs).into_pyobject(given.py())?.into_any().unbind())
    })?;

    // Python prints what an exit handler raises, so the last launches' faults are seen too. A forked child
    // leaves those to its parent.
    let at_exit = built_in(&module, (SYNCHRONIZE.name, "()", ""), |given, _| {
        let py = given.py();
        expect_parent(py).map_or(Ok(()), |()| in_flight::synchronize(py)).map(|()| py.None())
    });
    py.import("atexit")?.call_method1("register", (at_exit?,))?;
    Ok(module)
}
