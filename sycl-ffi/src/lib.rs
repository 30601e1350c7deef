//! The C and C++ interface of the `sycl` runtime.
//!
//! Built alone, this is `libsycl_ffi`, which launches the kernels of bundle files. A crate of kernels
//! depends on it instead, lists them with [`export_kernels!`], and is linked into a `cdylib`. That library
//! then has the whole C interface too, so the process has one runtime. The function in `cmake` makes
//! such a library of any number of crates.
//!
//! The C functions are in `abi`. The C++ headers in `include` call only those, so they need no C++
//! ABI of the library.

#![allow(non_camel_case_types, reason = "the names are C's")]

mod exports;
mod headers;

#[doc(hidden)]
pub mod abi;

pub use exports::Exports;
pub use headers::write_headers;

/// What [`export_kernels!`] expands to. Unstable.
#[doc(hidden)]
pub mod __private {
    pub use sycl::__private::linkme;

    pub use crate::exports::SYCL_EXPORTS;
}
