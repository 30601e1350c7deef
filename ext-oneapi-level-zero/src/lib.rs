//! The Level Zero backend of the `sycl` runtime, and conversions between its types and Level Zero's
//! handles.
//!
//! It loads Intel's loader at run time, so building needs no SDK. `SYCL_LEVEL_ZERO_LIBRARY`
//! overrides where that is found.
//!
//! Level Zero counts no references and orders little by itself, so the backend keeps these rules:
//!
//! - Every object keeps its context alive, and each kernel its module.
//! - An event is reset or destroyed only when no command refers to it (`event.rs`).
//! - One thread at a time submits to a list, and barriers keep its commands in order where the
//!   driver does not (`queue.rs`).
//! - A function that older loaders lack is optional, and its absence turns off only what needs it
//!   (`driver.rs`).

mod compile;
mod context;
mod device;
mod driver;
mod event;
mod immediate;
mod interop;
mod kernel;
mod list;
mod memory;
mod queue;
mod structure;
mod timestamp;

#[doc(hidden)]
pub mod sys;

pub use device::platforms;
pub use interop::{
    LevelZero, borrow, make_buffer, make_context, make_device, make_event, make_kernel,
    make_kernel_bundle, make_platform, make_queue,
};
pub use queue::NativeQueue;
#[doc(inline)]
pub use sys::ze::{
    ze_command_list_handle_t, ze_command_queue_handle_t, ze_context_handle_t, ze_device_handle_t,
    ze_driver_handle_t, ze_event_handle_t, ze_kernel_handle_t, ze_module_handle_t,
};

const BACKEND: sycl_core::Backend = sycl_core::Backend::ExtOneapiLevelZero;
