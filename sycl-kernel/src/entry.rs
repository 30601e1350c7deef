//! What `#[kernel]` tells the runtime about a kernel. Unstable.

use std::any::TypeId;
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{OnceLock, PoisonError, RwLock};
use std::{fmt, ptr, thread};

use sycl_compiler::elaborate::{self, Refusal, Signature};
use sycl_compiler::ir::{self, Source};
use sycl_compiler::passes::{Profile, Requirements, Unmet};
use sycl_compiler::syntax::{Registry, Twin, Type};
use sycl_compiler::{Aspect, KernelInfo, ParamKind, dump, passes};

use crate::host::{self, HostFn};
use crate::library::LIBRARY;
use crate::param::ParamList;
use crate::staging::{TwinResult, implementations};

/// The most parameters that `bind` takes.
pub const MAX_PARAMS: usize = 48;

/// The most words that they fill. With a launch's own they fit OpenCL's least limit of 1,024 bytes,
/// unless there is a view, or on OpenCL a slice, among dozens of buffers. Then a driver may refuse the kernel.
const MAX_PARAM_WORDS: usize = 112;

/// The most words in a launch. The pitched form has up to two more for a parameter.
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
    /// Those that its virtual calls may go into.
    fn sets() -> Vec<Type>;
    fn entry() -> &'static Entry;
}

/// `info`, if its parameters go together.
pub const fn checked(info: KernelInfo) -> KernelInfo {
    assert!(info.params().len() <= MAX_PARAMS, "a kernel takes at most 48 parameters");
    assert!(
        info.has_groups() || info.count(ParamKind::Local) == 0,
        "a kernel with a `Local` must take an `NdItem` too, since work-groups share that memory"
    );
    if let Some(mut extents) = info.reqd_work_group_size() {
        assert!(
            info.has_groups() && matches!(info.dimensions(), Some(all) if all == extents.len()),
            "`reqd_work_group_size` needs an `NdItem<D>` parameter, and `D` extents"
        );
        while let [extent, others @ ..] = extents {
            assert!(*extent > 0, "an extent in `reqd_work_group_size` is at least 1");
            extents = others;
        }
    }
    if let Some(size) = info.reqd_sub_group_size() {
        assert!(size.is_power_of_two(), "`reqd_sub_group_size` is a power of two");
    }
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

/// Names a kernel, or one instance of a generic one. `#[kernel]` provides it as `my_kernel::ID`.
#[derive(Clone, Copy)]
pub struct KernelId(fn() -> &'static Entry);

impl KernelId {
    #[doc(hidden)]
    pub const fn of<K: Kernel>() -> Self {
        Self(K::entry)
    }

    #[doc(hidden)]
    pub fn entry(self) -> &'static Entry {
        self.0()
    }

    /// The kernel's `INFO`.
    pub fn info(self) -> &'static KernelInfo {
        self.entry().info()
    }
}

impl PartialEq for KernelId {
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self.entry(), other.entry())
    }
}

impl Eq for KernelId {}

impl std::hash::Hash for KernelId {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        ptr::hash(self.entry(), state);
    }
}

impl fmt::Debug for KernelId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "KernelId({})", self.info().instance())
    }
}

/// A kernel without its type.
pub struct Entry {
    info: KernelInfo,
    host: HostFn,
    signature: fn(bool, &mut Registry) -> Signature,
    /// The plain form, and the pitched one.
    programs: [OnceLock<Result<Program, Refusal>>; 2],
}

/// A kernel in the forms that backends run.
pub struct Program {
    /// Small and unique in the process, so that caches can be tables.
    pub index: usize,
    pub info: KernelInfo,
    pub host: HostFn,
    /// For any device. Only what [`Program::for_device`] makes of it can be emitted.
    pub ir: ir::Kernel,
    pub reducers: usize,
    /// For each parameter, whether a launch writes all of it and reads none.
    pub pure_outputs: Vec<bool>,
    /// Those that its virtual calls may go into, and one of them that has nothing in it.
    pub sets: Vec<Type>,
    pub empty_set: Option<Type>,
    requirements: Requirements,
    /// Tells the forms and instances of one function apart, in a dump.
    variant: String,
}

impl Program {
    /// The IR with its questions answered, if such a device has all that it then needs.
    pub fn for_device(&self, profile: &Profile<'_>) -> Result<Cow<'_, ir::Kernel>, Unmet> {
        let ir = self.requirements.apply(&self.ir, profile)?;
        if let Cow::Owned(ir) = &ir {
            let kind = if (profile.has)(Aspect::Native) { "native" } else { "offload" };
            let variant = format!("{kind} {} {}", profile.architecture, self.variant);
            dump::write_if_asked(&self.info, variant.trim(), ir);
        }
        Ok(ir)
    }

    /// The aspects that can change what [`Program::for_device`] returns.
    pub fn asked_aspects(&self) -> Vec<Aspect> {
        self.requirements.asked_aspects(&self.ir)
    }

    /// Whether the architecture can.
    pub fn asks_architecture(&self) -> bool {
        self.requirements.asks_architecture(&self.ir)
    }
}

fn signature<K: Kernel>(is_pitched: bool, registry: &mut Registry) -> Signature {
    let (mut parameters, twin) = (Vec::new(), Twin { id: TypeId::of::<K>(), run: K::twin });
    K::Params::describe(registry, &mut parameters);
    let sets = K::sets();
    let implementations =
        if sets.is_empty() { [].into() } else { implementations(registry).into() };
    let (info, fast_math) = (K::INFO, K::FAST_MATH);
    Signature { info, parameters, twin, fast_math, sets, implementations, is_pitched }
}

impl Entry {
    pub const fn of<K: Kernel>() -> Self {
        let programs = [const { OnceLock::new() }; 2];
        Self { info: K::INFO, host: host::run::<K>, signature: signature::<K>, programs }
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
    /// the pitched form, and on OpenCL so does one with a slice at an offset.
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
        let signature = (self.signature)(is_pitched, &mut registry);
        let (mut ir, members) = elaborate::kernel(&signature, registry, LIBRARY);
        passes::prune(&mut ir);
        let form = if is_pitched { "pitched" } else { "" };
        let variant = format!("{form} {}", self.info.arguments()).trim().to_owned();
        dump::write_if_asked(&self.info, &variant, &ir);
        let requirements = Requirements::new(&self.info, &ir, members?)?;
        let Signature { sets, implementations, .. } = signature;
        let is_empty = |set: &Type| implementations.iter().all(|it| it.identity.set.id != set.id);
        Ok(Program {
            index: PROGRAMS.fetch_add(1, Ordering::Relaxed),
            info: self.info,
            host: self.host,
            reducers: self.info.count(ParamKind::Reducer),
            pure_outputs: passes::pure_outputs(&self.info, &ir),
            ir,
            empty_set: sets.iter().copied().find(is_empty),
            sets,
            requirements,
            variant,
        })
    }
}
