//! What kernel code can call in the `sycl` runtime, and what `#[kernel]` expands to.
//!
//! Use it through the `sycl` crate. The hidden modules are unstable, and change in any release.

mod item;
mod range;

#[doc(hidden)]
pub mod entry;
#[doc(hidden)]
pub mod host;
#[doc(hidden)]
pub mod param;
#[doc(hidden)]
pub mod primitive;
#[doc(hidden)]
pub mod staging;

pub use item::Item;
pub use range::{NdRange, Range};
