//! A kernel in a form that backends run. Unstable.

use std::borrow::Cow;
use std::sync::atomic::{AtomicUsize, Ordering};

use sycl_compiler::passes::{Profile, Requirements, Unmet};
use sycl_compiler::syntax::Type;
use sycl_compiler::{Aspect, KernelInfo, ParamKind, dump, ir};

use crate::host::HostFn;

pub struct Program {
    /// Small and unique in the process, so that caches can be tables.
    pub index: usize,
    pub info: KernelInfo,
    /// For any device. Only what [`Program::for_device`] makes of it can be emitted.
    pub ir: ir::Kernel,
    pub reducers: usize,
    pub takes_objects: bool,
    /// For each parameter, whether a launch writes all of it and reads none.
    pub pure_outputs: Vec<bool>,
    /// Those that its virtual calls may go into, and one of them that has nothing in it.
    pub sets: Vec<Type>,
    pub empty_set: Option<Type>,
    pub code: Code,
}

pub enum Code {
    /// The function is in this process.
    Linked(Linked),
    /// There are only images, in the installed file with this number and in others like it. The IR is a declaration.
    Stored { file: usize, is_pitched: bool },
}

pub struct Linked {
    pub host: HostFn,
    pub(crate) requirements: Requirements,
    /// Tells the forms and instances of one function apart, in a dump.
    pub(crate) variant: String,
}

impl Program {
    pub fn new(info: KernelInfo, ir: ir::Kernel, pure_outputs: Vec<bool>, code: Code) -> Self {
        static PROGRAMS: AtomicUsize = AtomicUsize::new(0);
        let (index, reducers) =
            (PROGRAMS.fetch_add(1, Ordering::Relaxed), info.count(ParamKind::Reducer));
        let (takes_objects, sets, empty_set) =
            (info.count(ParamKind::Objects) > 0, Vec::new(), None);
        Self { index, info, ir, reducers, takes_objects, pure_outputs, sets, empty_set, code }
    }

    pub fn linked(&self) -> Option<&Linked> {
        if let Code::Linked(linked) = &self.code { Some(linked) } else { None }
    }

    /// The IR with its questions answered, if such a device has all that it then needs.
    pub fn for_device(&self, profile: &Profile<'_>) -> Result<Cow<'_, ir::Kernel>, Unmet> {
        let Some(linked) = self.linked() else { return Ok(Cow::Borrowed(&self.ir)) };
        let ir = linked.requirements.apply(&self.ir, profile)?;
        if let Cow::Owned(ir) = &ir {
            let kind = if (profile.has)(Aspect::Native) { "native" } else { "offload" };
            let variant = format!("{kind} {} {}", profile.architecture, linked.variant);
            dump::write_if_asked(&self.info, variant.trim(), ir);
        }
        Ok(ir)
    }

    /// The aspects that can change what [`Program::for_device`] returns.
    pub fn asked_aspects(&self) -> Vec<Aspect> {
        self.linked().map(|it| it.requirements.asked_aspects(&self.ir)).unwrap_or_default()
    }

    /// Whether the architecture can.
    pub fn asks_architecture(&self) -> bool {
        self.linked().is_some_and(|it| it.requirements.asks_architecture(&self.ir))
    }
}
