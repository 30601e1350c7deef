//! One variant of a kernel, as the runtime keeps it. Unstable.

use std::sync::atomic::{AtomicUsize, Ordering};

use sycl_abi::plan::LaunchPlan;
use sycl_abi::{KernelInfo, ParamKind};
use sycl_compiler::{Elaborated, RustKernel};

use crate::host::HostFn;

/// One variant of a kernel, before it is compiled for a device. It is the same for every device, and lives until
/// exit.
pub struct Program {
    /// A small number that no other program in the process has, so that caches can be tables.
    pub index: usize,
    pub info: KernelInfo,
    /// The plan before a target is known. A launch does not follow this plan, but the one that comes with its
    /// device's code.
    pub plan: LaunchPlan,
    /// How many of the parameters are reducers.
    pub reducers: usize,
    pub takes_objects: bool,
    pub takes_atomics: bool,
    pub code: Code,
}

pub enum Code {
    /// The kernel's function is in this process.
    Linked(Linked),
    /// The kernel exists only as images that were compiled ahead of time. They are in the installed bundle
    /// file with this number, and in any other file that has the same kernel.
    Stored { file: usize },
}

pub struct Linked {
    pub host: HostFunction,
    pub kernel: &'static RustKernel,
    pub elaborated: &'static Elaborated,
}

/// The loop that runs the kernel's own function, with what the native CPU needs to size stacks and share out work.
#[derive(Clone, Copy)]
pub struct HostFunction {
    pub run: HostFn,
    /// The total size of the large values that the function's source copies, with each copy counted. The
    /// native CPU sizes a work-item's stack from this.
    pub copied_bytes: usize,
    /// An upper bound on the operations of one work-item, if there is one.
    pub operations_per_item: Option<usize>,
    /// Whether it converts 16-bit floats, which the `half` crate does one at a time.
    pub converts_halves: bool,
}

impl Program {
    pub fn new(info: KernelInfo, plan: LaunchPlan, code: Code) -> Self {
        static PROGRAMS: AtomicUsize = AtomicUsize::new(0);
        let index = PROGRAMS.fetch_add(1, Ordering::Relaxed);
        let (reducers, objects) = (info.count(ParamKind::Reducer), info.count(ParamKind::Objects));
        let takes_atomics = info.count(ParamKind::Atomics) > 0;
        Self { index, info, plan, reducers, takes_objects: objects > 0, takes_atomics, code }
    }

    pub fn linked(&self) -> Option<&Linked> {
        if let Code::Linked(linked) = &self.code { Some(linked) } else { None }
    }
}
