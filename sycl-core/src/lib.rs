//! The core of the `sycl` runtime: platforms, devices, contexts, queues, events, buffers and
//! kernels.
//!
//! Most programs use the `sycl` crate, which re-exports this one and finds devices on every
//! backend. This crate and one backend crate, such as `sycl-opencl`, are also a complete runtime:
//! take devices from that crate's `platforms()`. What `sycl` says of stability holds here too.

// The modules form layers, which docs/architecture.md describes and tests/layers.rs enforces.

/// Makes clones of a handle type equal, by the address that the expression gives.
macro_rules! compare_by_identity {
    ($ty:ty, |$this:ident| $address:expr) => {
        impl $ty {
            fn identity(&self) -> usize {
                let $this = self;
                std::ptr::from_ref($address).addr()
            }
        }

        impl PartialEq for $ty {
            fn eq(&self, other: &Self) -> bool {
                self.identity() == other.identity()
            }
        }

        impl Eq for $ty {}

        impl std::hash::Hash for $ty {
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                self.identity().hash(state);
            }
        }
    };
}

mod api;
mod backend;
mod command;
mod context;
mod device;
mod extensions;
mod fault;
mod memory;
mod order;
mod platform;
mod profile;
mod program;
mod release;
mod trace;
#[doc(hidden)]
pub mod untyped;

/// The traits that a backend implements. Unstable.
#[doc(hidden)]
pub mod hal {
    pub use crate::backend::*;
}

pub use std::sync::atomic::Ordering;

pub use api::{
    Argument, Borrowed, BoundKernel, Buffer, Buffers, Download, DownloadFuture, EventFuture, Graph,
    KernelArguments, KernelBundle, KernelDeviceInfo, KernelMemory, KernelSource, LaunchRange,
    LocalLen, ObjectBuffer, ObjectVec, Overwrite, QueueBuilder, ReadGuard, Slice, SliceMut,
    SliceRef, View, ViewMut, WriteGuard, local, overwrite,
};
pub use backend::{
    Backend, DeviceType, Errc, Error, Interop, Ownership, Placement, Refused, Result,
};
pub use bytemuck::Pod;
pub use command::{Kernel, Queue};
pub use context::Context;
pub use device::Device;
pub use order::Event;
pub use platform::Platform;
pub use profile::Profile;
pub use program::{BundleFile, BundleImage, CodeOrigin, KernelDescription, ParamDescription};
pub use sycl_abi::{ArchCategory, Architecture, ParseNameError, Target};
pub use sycl_abi::{Aspect, KernelInfo, ParamInfo, ParamKind};
pub use sycl_kernel::{
    Atomic, AtomicNumber, BitAnd, BitOr, BitXor, Element, Float, Group, IndirectlyCallable,
    Integer, Item, KernelId, Local, Maximum, Minimum, Multiplies, NdItem, NdRange, Number,
    Operation, Plus, Range, Reducer, Scatter, SubGroup, bf16, f16, this_architecture,
    this_device_has,
};
pub use sycl_macros::{core_device as device, core_kernel as kernel};

/// The names that most programs need.
pub mod prelude {
    pub use crate::{
        Architecture, Aspect, Atomic, Backend, BitAnd, BitOr, BitXor, Buffer, Context, Device,
        DeviceType, Errc, Event, Float, Item, Local, Maximum, Minimum, Multiplies, NdItem, NdRange,
        Ordering, Ownership, Placement, Platform, Plus, Queue, Reducer, Scatter, Slice, device,
        kernel,
    };
}

/// What writes bundle files and their headers. Unstable.
#[doc(hidden)]
pub mod __image {
    pub use crate::program::{Case, ElementType, Field, StoredPlan, TypeShape, Writer};
}

/// What `#[kernel]` expands to. Unstable.
#[doc(hidden)]
pub mod __private {
    pub use sycl_kernel::__private::*;

    pub use crate::api::{Argument, Bound, BoundKernel, NoArgument};
}
