//! A SYCL 2020 runtime for stable Rust. A kernel is a Rust function, and runs on CUDA, HIP, Level
//! Zero or OpenCL, or on the CPU with nothing installed. Native handles convert to and from the
//! types here.
//!
//! ```
#![doc = include_str!("../examples/saxpy.rs")]
//! ```
//!
//! The features `cuda`, `hip`, `level-zero` and `opencl` choose backends, and all are on by
//! default. A backend loads its driver at run time, so a program built with it still runs where
//! that is absent.
//!
//! # Stability
//!
//! What this reference shows keeps working in later releases, and bundle files keep opening. Hidden
//! items, the text of errors and `Debug` output may change. Only this project implements the traits
//! here, so they may gain members, and the prelude may gain names. `bytemuck` 1 and `half` 2 are part
//! of the interface.

#![forbid(unsafe_code)]

mod bundle_builder;
mod choice;
mod discovery;
mod selector;

#[doc(hidden)]
pub mod header;

pub use bundle_builder::BundleBuilder;
pub use choice::{default_device, default_device_by, default_device_for, default_device_with};
pub use discovery::{backends, devices, platforms, platforms_of};
pub use sycl_core::*;
pub use sycl_macros::{device, kernel};

/// The names that most programs need.
pub mod prelude {
    pub use sycl_core::prelude::*;

    pub use crate::{device, kernel};
}

/// What the `sycl` command needs. Unstable.
#[doc(hidden)]
pub mod __listing {
    pub use crate::discovery::{index_of, label, selector_in_force};
}

/// Interop with the backend of the core standard.
pub mod backend {
    #[cfg(feature = "opencl")]
    pub use sycl_opencl as opencl;
}

/// Extensions to the standard.
pub mod ext {
    /// The oneAPI extensions.
    pub mod oneapi {
        /// Interop with the vendors' own drivers.
        pub mod backend {
            #[cfg(feature = "cuda")]
            pub use sycl_ext_oneapi_cuda as cuda;
            #[cfg(feature = "hip")]
            pub use sycl_ext_oneapi_hip as hip;
            #[cfg(feature = "level-zero")]
            pub use sycl_ext_oneapi_level_zero as level_zero;
        }
    }
}
