//! What `#[kernel]` tells the runtime about a kernel. Unstable.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use sycl_compiler::{Aspect, KernelInfo, dump, ir, passes};

use crate::host::{self, HostFn};
use crate::param::ParamList;
use crate::staging::{Refusal, Signature};

/// The most parameters that `bind` takes. Their words fit OpenCL's least limit of 1,024 bytes.
pub const MAX_PARAMS: usize = 48;

/// The most words in a launch: two a parameter, three extents, and two for the fault slot.
pub const MAX_WORDS: usize = 2 * MAX_PARAMS + 5;

/// Implemented by `#[kernel]` for the struct that shares the function's name.
///
/// # Safety
/// `INFO`, `Params` and `twin` describe the same parameters, `twin` stages the function that `call`
/// calls, and `entry` returns an `Entry::of::<Self>()`.
pub unsafe trait Kernel {
    const INFO: KernelInfo;
    type Params: ParamList;

    fn call(arguments: <Self::Params as ParamList>::At<'_>);
    fn twin(signature: Signature) -> Result<ir::Kernel, Refusal>;
    fn entry() -> &'static Entry;
}

/// A kernel without its type.
pub struct Entry {
    info: KernelInfo,
    host: HostFn,
    twin: fn(Signature) -> Result<ir::Kernel, Refusal>,
    program: OnceLock<Result<Program, Refusal>>,
}

/// A kernel in the forms that backends run.
pub struct Program {
    /// Small and unique in the process, so that caches can be tables.
    pub index: usize,
    pub info: KernelInfo,
    pub host: HostFn,
    pub ir: ir::Kernel,
    pub required_aspects: Vec<Aspect>,
}

impl Entry {
    pub const fn of<K: Kernel>() -> Self {
        assert!(K::INFO.params().len() <= MAX_PARAMS, "a kernel takes at most 48 parameters");
        Self { info: K::INFO, host: host::run::<K>, twin: K::twin, program: OnceLock::new() }
    }

    pub fn info(&self) -> &KernelInfo {
        &self.info
    }

    /// Runs the twin and the passes, the first time.
    #[inline]
    pub fn program(&self) -> Result<&Program, &Refusal> {
        self.program.get_or_init(|| self.build()).as_ref()
    }

    fn build(&self) -> Result<Program, Refusal> {
        static PROGRAMS: AtomicUsize = AtomicUsize::new(0);
        let mut ir = (self.twin)(Signature::new(&self.info))?;
        passes::prune(&mut ir);
        dump::write_if_asked(&self.info, &ir);
        Ok(Program {
            index: PROGRAMS.fetch_add(1, Ordering::Relaxed),
            info: self.info,
            host: self.host,
            required_aspects: passes::required_aspects(&ir),
            ir,
        })
    }
}
