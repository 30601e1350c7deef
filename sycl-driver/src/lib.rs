//! What the vendor backends of the `sycl` runtime share. All of it is unstable: use the `sycl`
//! crate.
//!
//! The modules hold the search for a vendor's library (`library`), the checks on what goes to a
//! driver (`binary`, `import`, `launch`), the way from a status code to an error (`status`), and
//! the one backend that CUDA and HIP both instantiate (`stream`). No module names a vendor's
//! bindings.
//!
//! Every backend that is built on this crate keeps these rules:
//!
//! - A driver is loaded at run time and never unloaded, since it may have started threads.
//! - A failed call becomes an error that names the action, the call and the cure. Only a destructor
//!   ignores one.
//! - An imported handle is destroyed only if its `Owner` says so, and a failed import leaves it
//!   alone.

#![doc(hidden)]

pub mod binary;
pub mod faults;
pub mod headers;
pub mod identity;
pub mod import;
pub mod launch;
pub mod library;
pub mod options;
pub mod raw;
pub mod rtc;
pub mod status;
pub mod stream;
pub mod transfers;
