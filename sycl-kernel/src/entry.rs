//! What `#[kernel]` tells the runtime about a kernel. Unstable.

use std::any::TypeId;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::{OnceLock, PoisonError, RwLock};
use std::thread;

use sycl_compiler::elaborate::{self, Parameter, Refusal, Signature};
use sycl_compiler::ir::Source;
use sycl_compiler::passes::Requirements;
use sycl_compiler::syntax::{Layout, Registry, Twin, Type};
use sycl_compiler::{KernelInfo, ParamKind, dump, passes};

use crate::host::{self, HostFn};
use crate::library::LIBRARY;
use crate::param::ParamList;
use crate::program::{Code, Linked, Program};
use crate::staging::{SYCL_OPERATORS, TwinResult, implementations};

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

/// `info`, if its parameters go together. rustc reports a flaw at the caller, which is the kernel.
#[track_caller]
pub const fn checked(info: KernelInfo) -> KernelInfo {
    match flaw_in(&info) {
        Some(flaw) => panic!("{}", flaw),
        None => info,
    }
}

/// Why no kernel can have these parameters and properties, if none can.
pub const fn flaw_in(info: &KernelInfo) -> Option<&'static str> {
    if info.params().len() > MAX_PARAMS {
        return Some("a kernel takes at most 48 parameters");
    }
    if !info.has_groups() && info.count(ParamKind::Local) > 0 {
        return Some(
            "a kernel with a `Local` must take an `NdItem` too, since work-groups share that memory",
        );
    }
    if let Some(mut extents) = info.reqd_work_group_size() {
        if !info.has_groups() || !matches!(info.dimensions(), Some(all) if all == extents.len()) {
            return Some("`reqd_work_group_size` needs an `NdItem<D>` parameter, and `D` extents");
        }
        while let [extent, others @ ..] = extents {
            if *extent == 0 {
                return Some("an extent in `reqd_work_group_size` is at least 1");
            }
            extents = others;
        }
    }
    if matches!(info.reqd_sub_group_size(), Some(size) if !size.is_power_of_two()) {
        return Some("`reqd_sub_group_size` is a power of two");
    }
    let (mut words, mut rest) = (0_usize, info.params());
    while let [param, others @ ..] = rest {
        let own =
            if matches!(param.kind(), ParamKind::Value) { param.size().div_ceil(8) } else { 2 };
        (words, rest) = (words.saturating_add(own), others);
    }
    if words > MAX_PARAM_WORDS {
        return Some(
            "a kernel's parameters fill at most 896 bytes, of which a buffer takes 16: pass large values in a buffer",
        );
    }
    None
}

type Describe = fn(bool, &mut Registry) -> Signature;

/// A kernel without its type.
pub struct Entry {
    info: KernelInfo,
    /// `None` for a kernel from a file, which has its programs from the start.
    function: Option<(HostFn, Describe)>,
    /// The plain form, and the pitched one.
    programs: [OnceLock<Result<Program, Refusal>>; 2],
    /// Where launches that check their arguments at run time keep the parameters' types.
    pub type_codes: OnceLock<Box<[u32]>>,
}

fn signature<K: Kernel>(is_pitched: bool, registry: &mut Registry) -> Signature {
    let (mut parameters, twin) = (Vec::new(), Twin { id: TypeId::of::<K>(), run: K::twin });
    K::Params::describe(registry, &mut parameters);
    SYCL_OPERATORS.iter().for_each(|register| register(registry));
    let sets = K::sets();
    let implementations =
        if sets.is_empty() { [].into() } else { implementations(registry).into() };
    let (info, fast_math) = (K::INFO, K::FAST_MATH);
    Signature { info, parameters, twin, fast_math, sets, implementations, is_pitched }
}

impl Entry {
    pub const fn of<K: Kernel>() -> Self {
        let programs = [const { OnceLock::new() }; 2];
        let type_codes = OnceLock::new();
        Self {
            info: K::INFO,
            function: Some((host::run::<K>, signature::<K>)),
            programs,
            type_codes,
        }
    }

    pub(crate) fn stored(info: KernelInfo, programs: [Result<Program, Refusal>; 2]) -> Self {
        Self {
            info,
            function: None,
            programs: programs.map(OnceLock::from),
            type_codes: OnceLock::new(),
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

    /// How each of `bind`'s parameters lies in memory. Objects have no one layout.
    pub fn layouts(&self) -> Vec<Option<Rc<Layout>>> {
        let signature =
            self.function.map(|(_, describe)| describe(false, &mut Registry::default()));
        let parameters = signature.into_iter().flat_map(|signature| signature.parameters);
        Vec::from_iter(parameters.filter_map(|parameter| match parameter {
            Parameter::Item => None,
            Parameter::Objects(_) => Some(None),
            Parameter::Bound { layout, .. } => Some(Some(layout)),
        }))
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
        let (host, describe) = self.function.expect("a kernel from a file has its programs");
        let mut registry = Registry::default();
        let signature = describe(is_pitched, &mut registry);
        let (mut ir, members) = elaborate::kernel(&signature, registry, LIBRARY);
        ir.apply("dead code elimination", passes::eliminate_dead_code);
        passes::plan_work_mapping(&mut ir);
        let form = if is_pitched { "pitched" } else { "" };
        let variant = format!("{form} {}", self.info.arguments()).trim().to_owned();
        dump::write_if_asked(&self.info, &variant, &ir);
        let requirements = Requirements::new(&self.info, &ir, members?)?;
        let Signature { sets, implementations, .. } = signature;
        let is_empty = |set: &Type| implementations.iter().all(|it| it.identity.set.id != set.id);
        let pure_outputs = passes::pure_outputs(&self.info, &ir);
        let code = Code::Linked(Linked { host, requirements, variant });
        let mut program = Program::new(self.info, ir, pure_outputs, code);
        (program.empty_set, program.sets) = (sets.iter().copied().find(is_empty), sets);
        Ok(program)
    }
}
