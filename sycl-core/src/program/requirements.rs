//! Compiles a kernel for a device, or says what the device lacks.

use sycl_abi::KernelInfo;
use sycl_abi::plan::{Compiled, LaunchPlan};
use sycl_abi::target::{Dialect, TargetInfo};
use sycl_compiler::passes::Unsplittable;
use sycl_compiler::syntax::set_name;
use sycl_compiler::{CompileError, Draft, Launches, compile};
use sycl_kernel::program::Linked;

use super::private_memory;
use crate::backend::{Errc, Error, Program, Result};
use crate::device::Device;

/// The kernel's code in `dialect` as `device` runs it, or why it cannot. No driver is asked to compile
/// anything. A stored kernel has only a plan, and no code.
pub(crate) fn compile_for(
    device: &Device,
    program: &Program,
    dialect: Dialect,
) -> Result<Compiled> {
    let (name, info) = (device.name(), &program.info);
    let error = |code, why| Error::cannot_launch(device.backend(), info.short_name(), code, why);
    let refuse = |why| error(Errc::KernelNotSupported, why);
    let compiled = match program.linked() {
        None => Compiled {
            code: Vec::new(),
            plan: program.plan.for_dialect(info, dialect),
            foreign: Vec::new(),
        },
        Some(linked) if let Some(set) = linked.elaborated.empty_set => {
            let why = format!(
                "it assumes indirect calls to {}, which is empty. Put an impl in it with \
                 `indirectly_callable` or `indirectly_callable_in`, or drop the property.",
                set_name(set)
            );
            return Err(error(Errc::Invalid, why));
        }
        Some(linked) => {
            let target = target_of(device, linked, dialect);
            compile(linked.kernel, &target, program.plan.variant).map_err(|why| match why {
                CompileError::Refused(refusal) => error(Errc::Build, refusal.to_string()),
                CompileError::Unmet(unmet) => refuse(format!(
                    "{unmet}, which `{name}` lacks. Choose a device that has it, or guard what needs it with \
                     `this_device_has`."
                )),
                CompileError::NeedsFibers(_) => unreachable!("only a draft is made in C for the host"),
                CompileError::TooDeep { depth, max_depth } => refuse(format!(
                    "its branches and checks nest {depth} deep, and the driver of `{name}` miscompiles more than \
                     {max_depth}. Split the kernel, or choose another device."
                )),
            })?
        }
    };
    expect_room(device, info, &compiled.plan).map(|()| compiled).map_err(refuse)
}

/// A draft of the kernel for its `launches` on `device`. It is `None` if the compiler refuses it.
pub(super) fn draft_for(
    device: &Device,
    program: &Program,
    launches: Launches<'_>,
) -> Option<Draft> {
    let linked = program.linked().filter(|it| it.elaborated.empty_set.is_none())?;
    let dialect = match device.native().target().dialect {
        Dialect::Host => Dialect::HostC,
        other => other,
    };
    let draft = Draft::new(
        linked.kernel,
        &target_of(device, linked, dialect),
        program.plan.variant,
        launches,
    );
    draft.inspect_err(|why| note_fibers(program, why)).ok()
}

/// Logs why a kernel's work-groups run on fibers, if that is what the error says.
pub(super) fn note_fibers(program: &Program, error: &CompileError) {
    if let CompileError::NeedsFibers(Unsplittable(why)) = error {
        log::info!(target: "sycl", "kernel `{}` runs on fibers, because {why}", program.info.short_name());
    }
}

fn target_of(device: &Device, linked: &Linked, dialect: Dialect) -> TargetInfo {
    // Only these aspects are looked up, since asking for `OnlineCompiler` may load a compiler.
    let mut aspects = linked.elaborated.asked_aspects();
    aspects.retain(|&aspect| device.has(aspect));
    TargetInfo { dialect, architecture: device.architecture(), aspects, ..device.native().target() }
}

/// Says why the device has no room for the kernel's groups, sub-groups or arrays, if it has none.
pub(super) fn expect_room(
    device: &Device,
    info: &KernelInfo,
    plan: &LaunchPlan,
) -> Result<(), String> {
    let name = device.name();
    let (most, sizes) = (device.max_work_group_size(), device.sub_group_sizes());
    if let Some(size) = info.reqd_group_items().filter(|&size| size > most) {
        return Err(format!(
            "its `reqd_work_group_size` has {size} work-items, and `{name}` takes at most {most}. \
             Require fewer, or choose another device."
        ));
    }
    if let Some(size) = info.reqd_sub_group_size().filter(|size| !sizes.contains(size)) {
        return Err(format!(
            "its `reqd_sub_group_size` is {size}, and `{name}` offers {sizes:?}. Require one of \
             those, or choose another device."
        ));
    }
    private_memory::excess(device, plan).map_or(Ok(()), Err)
}
