//! What `#[kernel]` tells the runtime about a kernel. Unstable.

use std::any::TypeId;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::{OnceLock, PoisonError, RwLock};

use sycl_abi::arguments::{Arguments, MAX_PARAM_WORDS, MAX_PARAMS, ValueWords};
use sycl_abi::layout::MAX_DIMENSIONS;
use sycl_abi::plan::{Refusal, Variant};
use sycl_abi::{KernelInfo, ParamKind};
use sycl_compiler::RustKernel;
use sycl_compiler::elaborate::{Parameter, Signature};
use sycl_compiler::syntax::{Layout, Registry, Twin, Type};

use crate::host::{self, HostFn};
use crate::library::LIBRARY;
use crate::param::ParamList;
use crate::program::{Code, HostFunction, Linked, Program};
use crate::staging::{SYCL_OPERATORS, TwinResult, implementations};

/// Implemented by `#[kernel]` for the struct that shares the function's name.
///
/// # Safety
/// `INFO`, `Params` and `twin` describe the same parameters, `twin` is that of the function that
/// `call` calls, and `entry` returns an entry of `Self`.
pub unsafe trait Kernel: 'static {
    const INFO: KernelInfo;
    const FAST_MATH: bool;
    /// Whether rustc optimises the kernel's crate.
    const IS_OPTIMISED: bool;
    type Params: ParamList;

    fn call(arguments: <Self::Params as ParamList>::At<'_>);
    fn twin(registry: &mut Registry) -> TwinResult;
    /// The sets of impls that the kernel's virtual calls may reach, each named by a type.
    fn sets() -> Vec<Type>;
    fn entry() -> &'static Entry;
}

/// Returns `info`, or fails compilation if it has a flaw. With `#[track_caller]`, rustc reports that at the kernel.
#[track_caller]
pub const fn checked(info: KernelInfo) -> KernelInfo {
    match flaw_in(&info) {
        Some(flaw) => panic!("{}", flaw),
        None => info,
    }
}

/// The reason why these parameters and properties are invalid for a kernel, or `None` if they are valid.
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
        if param.kind().is_nd() && !matches!(param.dimensions(), 1..=MAX_DIMENSIONS) {
            return Some("an `NdSlice` or an `NdScatter` has one to four dimensions");
        }
        // A parameter for a work-item's own element is a buffer too, so it takes as many words as a slice.
        let own = match param.kind() {
            ParamKind::Value | ParamKind::NdSlice | ParamKind::NdScatter => {
                ValueWords::of(param.size()).count
            }
            _ => Arguments::of_param(ParamKind::Slice, Variant::PLAIN).words(),
        };
        (words, rest) = (words.saturating_add(own), others);
    }
    if words > MAX_PARAM_WORDS {
        return Some(
            "a kernel's parameters fill at most 896 bytes, of which a buffer takes 16: pass large values in a buffer",
        );
    }
    None
}

/// A kernel with its type erased: its description, and the program of each variant once that has been elaborated.
pub struct Entry {
    info: KernelInfo,
    /// `None` for a kernel from a file, which has its programs from the start.
    function: Option<(HostFn, RustKernel)>,
    /// The program of each variant, at [`Variant::index`], or the reason why the kernel was refused.
    programs: [OnceLock<Result<Program, Refusal>>; Variant::ALL.len()],
    /// A code for the type of each parameter, cached here by launches that check their arguments' types at
    /// run time.
    pub type_codes: OnceLock<Box<[u32]>>,
}

fn signature<K: Kernel>(registry: &mut Registry) -> Signature {
    let twin = Twin { id: TypeId::of::<K>(), run: K::twin };
    signature_from(K::INFO, K::FAST_MATH, twin, K::Params::describe, K::sets, registry)
}

/// The part of [`signature`] that need not be compiled again for each kernel.
fn signature_from(
    info: KernelInfo,
    fast_math: bool,
    twin: Twin,
    describe: fn(&mut Registry, &mut Vec<Parameter>),
    sets: fn() -> Vec<Type>,
    registry: &mut Registry,
) -> Signature {
    let mut parameters = Vec::new();
    describe(registry, &mut parameters);
    SYCL_OPERATORS.iter().for_each(|register| register(registry));
    let sets = sets();
    let implementations =
        if sets.is_empty() { [].into() } else { implementations(registry).into() };
    Signature { info, parameters, twin, fast_math, sets, implementations }
}

impl Entry {
    pub const fn of<K: Kernel>() -> Self {
        Self {
            info: K::INFO,
            function: Some((host::run::<K>, RustKernel::new(K::INFO, signature::<K>, &LIBRARY))),
            programs: [const { OnceLock::new() }; _],
            type_codes: OnceLock::new(),
        }
    }

    pub(crate) fn stored(info: KernelInfo, programs: [Result<Program, Refusal>; 3]) -> Self {
        Self {
            info,
            function: None,
            programs: programs.map(OnceLock::from),
            type_codes: OnceLock::new(),
        }
    }

    /// The entry of one instance of a generic kernel. A `static` in generic code is shared by all instances, so
    /// their entries are kept in a map.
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

    /// How each of `bind`'s parameters lies in memory. A slice of `dyn` objects gets `None`, since their
    /// types differ.
    pub fn layouts(&self) -> Vec<Option<Rc<Layout>>> {
        let signature =
            self.function.as_ref().map(|(_, kernel)| (kernel.signature)(&mut Registry::default()));
        let parameters = signature.into_iter().flat_map(|signature| signature.parameters);
        Vec::from_iter(parameters.filter_map(|parameter| match parameter {
            Parameter::Item => None,
            Parameter::Objects(_) => Some(None),
            Parameter::Bound { layout, .. } => Some(Some(layout)),
        }))
    }

    /// The program of this variant, which the first call elaborates.
    #[inline]
    pub fn program(&'static self, variant: Variant) -> Result<&'static Program, &'static Refusal> {
        self.programs[variant.index()].get_or_init(|| self.link(variant)).as_ref()
    }

    #[cold]
    fn link(&'static self, variant: Variant) -> Result<Program, Refusal> {
        let (run, kernel) = self.function.as_ref().expect("a kernel from a file has its programs");
        let elaborated = kernel.variant(variant).map_err(Clone::clone)?;
        let host = HostFunction {
            run: *run,
            copied_bytes: elaborated.ir.copied_bytes,
            operations_per_item: elaborated.ir.operations_per_item(),
            converts_halves: elaborated.ir.converts_halves(),
        };
        let code = Code::Linked(Linked { host, kernel, elaborated });
        Ok(Program::new(self.info, elaborated.plan(&self.info), code))
    }
}
