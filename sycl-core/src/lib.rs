//! The core of the `sycl` runtime: platforms, devices, contexts, queues, events, buffers and
//! kernels.
//!
//! Most programs use the `sycl` crate, which re-exports this one and finds devices on every
//! backend. This crate and one backend crate, such as `sycl-opencl`, are also a complete runtime:
//! take devices from that crate's `platforms()`. What `sycl` says of stability holds here too.

// The modules form layers, which docs/architecture.md describes and tests/layers.rs enforces.

/// Makes the clones of a handle equal, by the address of the object that its first field points to.
macro_rules! compare_by_identity {
    ($handle:ty) => {
        impl PartialEq for $handle {
            fn eq(&self, other: &Self) -> bool {
                std::ptr::eq(&*self.0, &*other.0)
            }
        }

        impl Eq for $handle {}

        impl std::hash::Hash for $handle {
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                std::ptr::hash(&*self.0, state);
            }
        }
    };
}

/// In a forked child, makes dropping the handle leak the `Arc` in this field. The object's destructor
/// would call a driver or take a lock, and the child can do neither.
macro_rules! leak_in_a_forked_child {
    ($handle:ident.$field:tt) => {
        impl Drop for $handle {
            #[inline]
            fn drop(&mut self) {
                if crate::backend::fork::is_child() {
                    std::mem::forget(self.$field.clone());
                }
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
    SliceRef, View, ViewCell, ViewMut, WriteGuard, local, overwrite,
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
    Atomic, AtomicNumber, BitAnd, BitOr, BitXor, Byte, Element, Float, Group, IndirectlyCallable,
    Integer, Item, KernelId, Local, Maximum, Minimum, Multiplies, NdItem, NdRange, NdScatter,
    NdSlice, Number, Operation, Plus, Range, Reducer, Scatter, SubGroup, bf16, dot_acc, erf, f16,
    rsqrt, this_architecture, this_device_has,
};
pub use sycl_macros::{core_device as device, core_kernel as kernel};

/// The names that most programs need.
pub mod prelude {
    pub use crate::{
        Architecture, Aspect, Atomic, Backend, BitAnd, BitOr, BitXor, Buffer, Context, Device,
        DeviceType, Errc, Event, Float, Item, Local, Maximum, Minimum, Multiplies, NdItem, NdRange,
        NdScatter, NdSlice, Ordering, Ownership, Placement, Platform, Plus, Queue, Reducer,
        Scatter, Slice, device, kernel,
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
