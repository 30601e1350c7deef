//! What the vendor backends of the `sycl` runtime share. All of it is unstable: use the `sycl`
//! crate.

#[doc(hidden)]
pub mod binary;
#[doc(hidden)]
pub mod faults;
#[doc(hidden)]
pub mod identity;
#[doc(hidden)]
pub mod import;
#[doc(hidden)]
pub mod launch;
#[doc(hidden)]
pub mod library;
#[doc(hidden)]
pub mod options;
#[doc(hidden)]
pub mod raw;
#[doc(hidden)]
pub mod rtc;
#[doc(hidden)]
pub mod status;
#[doc(hidden)]
pub mod stream;
#[doc(hidden)]
pub mod transfers;
