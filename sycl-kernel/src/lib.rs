//! What kernel code can call in the `sycl` runtime, and what `#[kernel]` expands to.
//!
//! Use it through `sycl` or `sycl-core`. Its own paths and features change in any release.
//!
//! The public types, such as [`Group`], are plain Rust that the native CPU runs. `library` has each of their methods
//! again, as a tree for other devices, and the two must give the same results. `staging` is what a twin calls.
//! `entry` and `program` describe a kernel to the runtime, and `host` and `param` run it on the host. Nothing here
//! knows a queue or a driver.

mod atomic;
mod built_in;
mod device;
mod float;
mod group;
mod id;
mod item;
mod lanes;
mod math;
mod memory;
mod nd;
mod number;
mod object;
mod range;
mod reducer;
mod running;

#[doc(hidden)]
pub mod entry;
#[doc(hidden)]
pub mod host;
#[doc(hidden)]
pub mod library;
#[doc(hidden)]
pub mod param;
#[doc(hidden)]
pub mod program;
#[doc(hidden)]
pub mod staging;

pub use atomic::{Atomic, AtomicNumber};
#[doc(hidden)]
pub use device::HOST_ASPECTS;
pub use device::{this_architecture, this_device_has};
pub use float::Float;
pub use group::{Group, NdItem, SubGroup};
pub use half::{bf16, f16};
pub use id::KernelId;
pub use item::Item;
pub use math::{Byte, dot_acc, erf, rsqrt};
pub use memory::{Local, Scatter};
pub use nd::{NdScatter, NdSlice};
pub use number::{Element, Integer, Number};
pub use object::IndirectlyCallable;
pub use range::{NdRange, Range};
pub use reducer::{BitAnd, BitOr, BitXor, Maximum, Minimum, Multiplies, Operation, Plus, Reducer};

/// What the macros expand to. Unstable.
#[doc(hidden)]
pub mod __private {
    pub use linkme;
    pub use sycl_abi::{Aspect, KernelInfo, ParamInfo, Properties};
    pub use sycl_compiler::syntax as tree;
    pub use sycl_compiler::syntax::{
        Constant, Declaration, Nominal, Registry, Sketch, Type, Variant,
    };
    pub use sycl_macros::put_device_on_the_impl_that_has_this_method;

    pub use crate::entry::{Entry, Kernel, checked};
    pub use crate::library::by_path;
    pub use crate::param::{
        ByValue, ItemParam, ObjectSlice, Param, ParamList, Returns, param_info,
    };
    pub use crate::staging::*;
    pub use crate::{IndirectlyCallable, KernelId};

    /// The traits whose methods a twin calls.
    pub mod siblings {
        pub use crate::library::siblings::*;
        pub use crate::staging::probes::*;
    }
}
