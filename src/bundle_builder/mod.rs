//! Compiles kernels ahead of time, with no device, and gives the images to the core's writer of bundle files.
//!
//! `devices` finds the codes that a kernel has on a target's devices, by the same `compile` that a launch
//! calls, so their fingerprints agree. `compilers` has the vendors' tools make an image of each.

mod compilers;
mod devices;
#[cfg(feature = "cuda")]
mod nvrtc;
mod tool;

use std::collections::HashMap;

use sycl_abi::plan::Variant;
use sycl_abi::target::Dialect;
use sycl_core::__image::{StoredPlan, Writer};
use sycl_core::hal::Program;

use crate::{BundleFile, Errc, Error, KernelDescription, KernelId, ParamKind, Result, Target};
use compilers::Compiler;

/// Compiles a list of kernels for a list of targets into a [`BundleFile`]. It needs each target's
/// compiler, and no GPU.
///
/// ```
/// use sycl::{BundleBuilder, Target, kernel};
///
/// #[kernel]
/// fn double(x: &mut f32) {
///     *x *= 2.0;
/// }
///
/// # fn main() -> sycl::Result<()> {
/// # if cfg!(not(feature = "opencl")) { return Ok(()) }
/// let bundle = BundleBuilder::new().kernel(double::ID).target(Target::SPIR64).build()?;
/// assert_eq!(bundle.targets(), [Target::SPIR64]);
/// # Ok(())
/// # }
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct BundleBuilder {
    kernels: Vec<KernelId>,
    targets: Vec<Target>,
}

impl BundleBuilder {
    /// A builder with no kernel and no target.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds `my_kernel::ID`, or an instance such as `softmax::<f32>::ID`, unless it was added already.
    pub fn kernel(mut self, kernel: KernelId) -> Self {
        push_once(&mut self.kernels, kernel);
        self
    }

    /// Adds each of `kernels`.
    pub fn kernels(self, kernels: impl IntoIterator<Item = KernelId>) -> Self {
        kernels.into_iter().fold(self, Self::kernel)
    }

    /// Adds a target, unless it was added already.
    pub fn target(mut self, target: Target) -> Self {
        push_once(&mut self.targets, target);
        self
    }

    /// Adds each of `targets`.
    pub fn targets(self, targets: impl IntoIterator<Item = Target>) -> Self {
        targets.into_iter().fold(self, Self::target)
    }

    /// Compiles every kernel for every target. A kernel gets no image for a target whose devices
    /// all lack an aspect or a size of sub-group that it needs.
    ///
    /// It fails with [`Errc::Build`] if a kernel is invalid for every device, which is checked before any
    /// vendor's compiler runs. A compiler that is missing or fails gives the same code, with the compiler's
    /// log.
    pub fn build(&self) -> Result<BundleFile> {
        self.check_lists()?;
        self.kernels.iter().try_for_each(|&it| programs(it, self.targets[0]).map(drop))?;
        let compilers: Vec<_> =
            self.targets.iter().map(|&it| Compiler::of(it)).collect::<Result<_>>()?;
        let mut file = Writer::default();
        for &id in &self.kernels {
            let kernel = KernelDescription::typed(id);
            file.kernel(&kernel);
            let most = self.targets.iter().map(|&target| programs(id, target));
            let most = most.collect::<Result<Vec<_>>>()?.into_iter().max_by_key(Vec::len);
            for program in most.into_iter().flatten() {
                file.plan(kernel.symbol(), &StoredPlan::of(id.info(), &program.plan));
            }
            for (&target, compiler) in self.targets.iter().zip(&compilers) {
                let what = format!("kernel `{}` for {target}", kernel.instance());
                for devices::ImageCode { compiled, cases } in
                    devices::codes(&programs(id, target)?, target)
                {
                    let image = compiler.compile(&what, &compiled)?;
                    file.image(kernel.symbol(), target, compiled.fingerprint(), &image);
                    cases.iter().for_each(|case| file.case(case));
                }
            }
        }
        file.finish()
    }

    fn check_lists(&self) -> Result<()> {
        let refuse =
            |why: &str| Err(Error::new(Errc::Invalid, format!("cannot make the bundle: {why}")));
        if self.kernels.is_empty() {
            return refuse("it has no kernel. Add one with `.kernel(my_kernel::ID)`.");
        }
        if self.targets.is_empty() {
            return refuse("it has no target. Add one, such as `spir64` or `nvidia_gpu_sm_90`.");
        }
        let mut by_symbol = HashMap::new();
        for info in self.kernels.iter().map(|kernel| kernel.info()) {
            if let Some(other) = by_symbol.insert(info.symbol(), info) {
                let [first, second] =
                    [other, info].map(|it| format!("{}:{}", it.file(), it.line()));
                return refuse(&format!(
                    "the kernels at {first} and {second} are both `{}`, so they have one symbol. \
                     Rename one, or a type among its generic arguments.",
                    info.instance()
                ));
            }
        }
        Ok(())
    }
}

fn push_once<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if !list.contains(&item) {
        list.push(item);
    }
}

/// The kernel's programs that a bundle needs for this target: the plain variant, and each other
/// that a launch may need.
fn programs(kernel: KernelId, target: Target) -> Result<Vec<&'static Program>> {
    let info = kernel.info();
    let is_for_opencl = target.format().dialect() == Dialect::Spirv;
    let may_be_pitched = info.params().iter().any(|param| match param.kind() {
        ParamKind::Element | ParamKind::ElementMut => true,
        ParamKind::Value
        | ParamKind::Local
        | ParamKind::Objects
        | ParamKind::NdSlice
        | ParamKind::NdScatter => false,
        _ => is_for_opencl,
    });
    let program = |variant| {
        let refused = |why| {
            Error::new(Errc::Build, format!("cannot compile kernel `{}`: {why}", info.instance()))
        };
        kernel.entry().program(variant).map_err(refused)
    };
    let pitched = may_be_pitched.then_some(Variant::PITCHED);
    let strided =
        info.params().iter().any(|it| it.kind().takes_views()).then_some(Variant::STRIDED);
    [Variant::PLAIN].into_iter().chain(pitched).chain(strided).map(program).collect()
}
