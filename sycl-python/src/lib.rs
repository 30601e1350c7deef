//! Turns [`sycl`] kernels into a Python module. Its functions take PyTorch, CuPy, NumPy and other
//! DLPack arrays with no copy, and run where the arrays are: on a CUDA or ROCm device in the framework's
//! current stream, or on the CPU.
//!
//! [`module!`] is the whole interface. `docs/python.md` in sycl's repository describes the module that it
//! makes.

// A call goes through these in turn: `function` binds its arguments, `values` and `arrays` read them,
// `range` and `layout` shape them, and `call` launches on `cpu` or on one of the `streams`. `in_flight`
// then watches a stream's launches for faults, and keeps their arrays.
mod arrays;
mod call;
mod cpu;
mod dlpack;
mod errors;
mod frameworks;
mod function;
mod in_flight;
mod layout;
mod module;
mod operators;
mod range;
mod streams;
mod stubs;
mod types;
mod values;

/// Defines a Python module with a function for each kernel. Use it once, in a `cdylib` crate.
///
/// A generic kernel is listed with its instances, and a call takes the one that suits its arrays.
/// Doc comments become docstrings.
///
/// ```
/// use sycl::prelude::*;
///
/// /// Sets each element to zero.
/// #[kernel]
/// fn clear(x: &mut u32) {
///     *x = 0;
/// }
///
/// #[kernel]
/// fn square<T: Float>(x: &mut T) {
///     *x = *x * *x;
/// }
///
/// sycl_python::module! {
///     /// The application's kernels.
///     mod kernels {
///         clear,
///         square = square::<f32> | square::<sycl::bf16>,
///     }
/// }
/// ```
#[macro_export]
macro_rules! module {
    (
        $(#[doc = $doc:expr])*
        mod $module:ident { $($name:ident $(= $($kernel:ty)|+)?),* $(,)? }
    ) => {
        const _: () = {
            // The enum makes two functions of one name a compile error.
            #[allow(dead_code, non_camel_case_types)]
            enum __Listed { $($name,)* }

            #[unsafe(export_name = ::core::concat!("PyInit_", ::core::stringify!($module)))]
            extern "C" fn __import() -> *mut $crate::__private::PyObject {
                const __KERNELS: &[$crate::__private::Listed] =
                    &[$($crate::module!(@listed $name: $($($kernel,)+)?)),*];
                $crate::__private::import(::core::stringify!($module), &[$($doc),*], __KERNELS)
            }
        };
    };
    (@listed $name:ident:) => { $crate::module!(@listed $name: $name,) };
    (@listed $name:ident: $first:ty, $($other:ty,)*) => {
        $crate::__private::Listed {
            name: ::core::stringify!($name),
            doc: <$first>::__DOC,
            instances: &[<$first>::ID, $(<$other>::ID),*],
        }
    };
}

/// What [`module!`] expands to. Unstable.
#[doc(hidden)]
pub mod __private {
    pub use pyo3::ffi::PyObject;

    pub use crate::function::Listed;
    pub use crate::module::import;
}

/// Locks a mutex whose data no panic leaves half changed.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
