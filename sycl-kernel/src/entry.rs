//! What `#[kernel]` tells the runtime about a kernel. Unstable.

use std::any::{TypeId, type_name};
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{OnceLock, PoisonError, RwLock};
use std::thread;

use sycl_compiler::elaborate::{self, Refusal, Signature};
use sycl_compiler::ir::{self, Source};
use sycl_compiler::syntax::{Registry, Twin};
use sycl_compiler::{Aspect, KernelInfo, ParamKind, dump, passes};

use crate::host::{self, HostFn};
use crate::library::LIBRARY;
use crate::param::ParamList;
use crate::staging::TwinResult;

/// The most parameters that `bind` takes.
pub const MAX_PARAMS: usize = 48;

/// The most words that they fill. With a launch's own they fit OpenCL's least limit of 1,024 bytes,
/// unless there is a view among dozens of own elements. Then a driver may refuse the kernel.
const MAX_PARAM_WORDS: usize = 112;

/// The most words in a launch. The pitched form has two more for an own element.
pub const MAX_WORDS: usize = MAX_PARAM_WORDS + 2 * MAX_PARAMS + 16;

/// Inlining goes as deep as the kernel's calls and expressions, with frames that are large in a
/// debug build.
const COMPILER_STACK_SIZE: usize = 256 << 20;

/// Implemented by `#[kernel]` for the struct that shares the function's name.
///
/// # Safety
/// `INFO`, `Params` and `twin` describe the same parameters, `twin` is that of the function that
/// `call` calls, and `entry` returns an entry of `Self`.
pub unsafe trait Kernel: 'static {
    const INFO: KernelInfo;
    const FAST_MATH: bool;
    type Params: ParamList;

    fn call(arguments: <Self::Params as ParamList>::At<'_>);
    fn twin(registry: &mut Registry) -> TwinResult;
    fn entry() -> &'static Entry;
}

/// `info`, if its parameters go together.
pub const fn checked(info: KernelInfo) -> KernelInfo {
    assert!(info.params().len() <= MAX_PARAMS, "a kernel takes at most 48 parameters");
    assert!(
        info.has_groups() || info.count(ParamKind::Local) == 0,
        "a kernel with a `Local` must take an `NdItem` too, since work-groups share that memory"
    );
    let (mut words, mut rest) = (0, info.params());
    while let [param, others @ ..] = rest {
        words +=
            if matches!(param.kind(), ParamKind::Value) { param.size().div_ceil(8) } else { 2 };
        rest = others;
    }
    assert!(
        words <= MAX_PARAM_WORDS,
        "a kernel's parameters fill at most 896 bytes, of which a buffer takes 16: pass large values in a buffer"
    );
    info
}

/// A kernel without its type.
pub struct Entry {
    info: KernelInfo,
    host: HostFn,
    signature: fn(bool, &mut Registry) -> Signature,
    type_name: fn() -> &'static str,
    /// The plain form, and the pitched one.
    programs: [OnceLock<Result<Program, Refusal>>; 2],
}

/// A kernel in the forms that backends run.
pub struct Program {
    /// Small and unique in the process, so that caches can be tables.
    pub index: usize,
    pub info: KernelInfo,
    pub host: HostFn,
    pub ir: ir::Kernel,
    pub required_aspects: Vec<Aspect>,
    pub reducers: usize,
}

fn signature<K: Kernel>(is_pitched: bool, registry: &mut Registry) -> Signature {
    let (mut parameters, twin) = (Vec::new(), Twin { id: TypeId::of::<K>(), run: K::twin });
    K::Params::describe(registry, &mut parameters);
    Signature { info: K::INFO, parameters, twin, fast_math: K::FAST_MATH, is_pitched }
}

impl Entry {
    pub const fn of<K: Kernel>() -> Self {
        let programs = [const { OnceLock::new() }; 2];
        Self {
            info: K::INFO,
            host: host::run::<K>,
            signature: signature::<K>,
            type_name: type_name::<K>,
            programs,
        }
    }

    /// For a generic kernel, which can have no static of its own.
    pub fn of_instance<K: Kernel>() -> &'static Self {
        static INSTANCES: RwLock<BTreeMap<TypeId, &'static Entry>> = RwLock::new(BTreeMap::new());
        let id = TypeId::of::<K>();
        let known = INSTANCES.read().unwrap_or_else(PoisonError::into_inner).get(&id).copied();
        known.unwrap_or_else(|| {
            let mut instances = INSTANCES.write().unwrap_or_else(PoisonError::into_inner);
            instances.entry(id).or_insert_with(|| Box::leak(Box::new(Self::of::<K>())))
        })
    }

    pub fn info(&self) -> &KernelInfo {
        &self.info
    }

    /// Runs the twin and the passes, the first time. A kernel with a view among its arguments needs
    /// the pitched form.
    #[inline]
    pub fn program(&self, is_pitched: bool) -> Result<&Program, &Refusal> {
        self.programs[usize::from(is_pitched)].get_or_init(|| self.build_apart(is_pitched)).as_ref()
    }

    #[cold]
    fn build_apart(&self, is_pitched: bool) -> Result<Program, Refusal> {
        let compiler =
            thread::Builder::new().name("sycl-compiler".into()).stack_size(COMPILER_STACK_SIZE);
        let built = thread::scope(|scope| {
            compiler.spawn_scoped(scope, || self.build(is_pitched)).map(|it| it.join())
        });
        let message = match built {
            Ok(Ok(program)) => return program,
            Ok(Err(_)) => {
                "the kernel compiler panicked. Unless a `Default` impl did, please report it".into()
            }
            Err(error) => format!("no thread can be started to compile it: {error}"),
        };
        Err(Refusal { message, source: Source { file: self.info.file(), line: self.info.line() } })
    }

    fn build(&self, is_pitched: bool) -> Result<Program, Refusal> {
        static PROGRAMS: AtomicUsize = AtomicUsize::new(0);
        let mut registry = Registry::default();
        let mut ir =
            elaborate::kernel(&(self.signature)(is_pitched, &mut registry), registry, LIBRARY)?;
        passes::prune(&mut ir);
        let arguments =
            (self.type_name)().split_once('<').map_or("", |parts| parts.1.trim_end_matches('>'));
        let variant = format!("{}{arguments}", if is_pitched { "pitched " } else { "" });
        dump::write_if_asked(&self.info, variant.trim(), &ir);
        Ok(Program {
            index: PROGRAMS.fetch_add(1, Ordering::Relaxed),
            info: self.info,
            host: self.host,
            required_aspects: passes::required_aspects(&ir),
            reducers: self.info.count(ParamKind::Reducer),
            ir,
        })
    }
}
