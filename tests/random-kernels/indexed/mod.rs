//! An indexed kernel gives the same results and faults in each form that is specialised for its launches.
//!
//! What is right comes from interpreting the kernel's IR before any pass, since that gives the first fault of
//! every work-item. The native CPU, which runs the function itself, is held to the same as any device.

mod device;
mod interpreted;
mod trial;

pub use device::{Slices, compiles_slowly};
pub use interpreted::summary;
use sycl::__private::Entry;
use sycl::prelude::*;
use sycl_abi::plan::Variant;
use sycl_compiler::RustKernel;
pub use trial::{TABLE, Trial};

pub struct IndexedKernel {
    pub entry: fn() -> &'static Entry,
    pub launch: fn(&Queue, &Trial, Slices<'_>) -> sycl::Result<Event>,
}

impl IndexedKernel {
    fn compiled(&self) -> &'static RustKernel {
        let program = (self.entry)().program(Variant::PLAIN).expect("the kernel is accepted");
        program.linked().expect("the kernel is in this process").kernel
    }
}
