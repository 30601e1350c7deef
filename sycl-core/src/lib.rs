//! The core of the `sycl` runtime: platforms, devices, contexts, queues, events, buffers and
//! kernels.
//!
//! Most programs use the `sycl` crate, which re-exports this one and finds devices on every
//! backend. This crate and one backend crate, such as `sycl-opencl`, are also a complete runtime:
//! take devices from that crate's `platforms()`. What `sycl` says of stability holds here too.

mod argument;
mod backend;
mod buffer;
mod build;
mod bundle;
mod context;
mod device;
mod diagnostics;
mod error;
mod event;
mod exit;
mod fork;
mod future;
mod graph;
mod image;
mod interop;
mod launch;
mod objects;
mod order;
mod platform;
mod profile;
mod queue;
#[cfg_attr(target_os = "linux", path = "signals/mod.rs")]
#[cfg_attr(not(target_os = "linux"), path = "signals/elsewhere.rs")]
mod signals;
mod spans;
mod storage;
mod task;
mod trace;

#[doc(hidden)]
pub mod hal;
#[doc(hidden)]
pub mod untyped;

pub use std::sync::atomic::Ordering;

pub use argument::{Argument, Borrowed, BoundKernel, LocalLen, Overwrite, local, overwrite};
pub use backend::Backend;
pub use buffer::{
    Buffer, Placement, ReadGuard, Slice, SliceMut, SliceRef, View, ViewMut, WriteGuard,
};
pub use build::{CodeOrigin, KernelDeviceInfo};
pub use bundle::{Kernel, KernelArguments, KernelBundle, KernelMemory, KernelSource};
pub use bytemuck::Pod;
pub use context::Context;
pub use device::{Device, DeviceType};
pub use error::{Errc, Error, Refused, Result};
pub use event::Event;
pub use future::EventFuture;
pub use graph::Graph;
pub use image::{BundleFile, BundleImage, KernelDescription, ParamDescription};
pub use interop::{Interop, Ownership};
pub use launch::shape::LaunchRange;
pub use objects::{ObjectBuffer, ObjectVec};
pub use platform::Platform;
pub use profile::Profile;
pub use queue::{Queue, QueueBuilder};
pub use sycl_compiler::{ArchCategory, Architecture, ParseNameError, Target};
pub use sycl_compiler::{Aspect, KernelInfo, ParamInfo, ParamKind};
pub use sycl_kernel::{
    Atomic, AtomicNumber, BitAnd, BitOr, BitXor, Element, Float, Group, IndirectlyCallable,
    Integer, Item, KernelId, Local, Maximum, Minimum, Multiplies, NdItem, NdRange, Number,
    Operation, Plus, Range, Reducer, Scatter, SubGroup, bf16, f16, this_architecture,
    this_device_has,
};
pub use sycl_macros::{core_device as device, core_kernel as kernel};
pub use task::{Buffers, Download, DownloadFuture};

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
    pub use sycl_compiler::ImageFormat;

    pub use crate::image::{Case, CompilerInput, ElementType, Field, Form, TypeShape, Writer};
}

/// What `#[kernel]` expands to. Unstable.
#[doc(hidden)]
pub mod __private {
    pub use sycl_kernel::__private::*;

    pub use crate::argument::{Argument, Bound, BoundKernel, NoArgument};
}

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
use compare_by_identity;
