//! `SYCL_DUMP=dir`: each kernel's IR and generated source, for reading.

use std::path::Path;
use std::{fs, io};

use sycl_abi::KernelInfo;
use sycl_abi::names::identifier;
use sycl_abi::plan::Variant;
use sycl_abi::target::{Dialect, TargetInfo};

use crate::diagnostics::warn;
use crate::environment::variable;
use crate::ir::{Kernel, with_stack_for};
use crate::{back, pipeline};

const VARIABLE: &str = "SYCL_DUMP";

/// If `SYCL_DUMP` is set, writes the kernel in every dialect, whichever device it is bound for. A failure is
/// only a warning. `answered_by` is the device whose answers to questions such as `this_device_has` have been
/// folded into `kernel`.
pub fn write_if_asked(
    info: &KernelInfo,
    variant: Variant,
    answered_by: Option<&TargetInfo>,
    kernel: &Kernel,
) {
    let Some(folder) = variable(VARIABLE) else { return };
    let folder = Path::new(&folder);
    let device = answered_by.map(|target| {
        let kind = if target.dialect == Dialect::Host { "native" } else { "offload" };
        format!("{kind} {}", target.architecture)
    });
    let parts = [device, variant.is_pitched.then(|| "pitched".into()), Some(info.arguments())];
    let suffix = Vec::from_iter(parts.into_iter().flatten()).join(" ");
    if let Err(error) = write(folder, info, suffix.trim(), kernel) {
        warn(format_args!(
            "cannot dump kernel `{}` into {}: {error}. Set {VARIABLE} to a writable folder.",
            info.short_name(),
            folder.display()
        ));
    }
}

/// Writes the kernel's files. `suffix` tells apart the devices, variants and generic instances of one
/// function.
fn write(folder: &Path, info: &KernelInfo, suffix: &str, kernel: &Kernel) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    // Kernels inside different functions of one module can share a path, but not a line.
    let path: Vec<_> = info.name().split("::").map(identifier).collect();
    let mut stem = format!("{}-{}", path.join("."), info.line());
    if !suffix.is_empty() {
        stem += &format!("-{}", identifier(suffix));
    }
    fs::write(folder.join(format!("{stem}.ir")), kernel.to_string())?;
    // There is no code to write for a refused kernel, which has only its call graph. Nor is there for a
    // kernel that asks about its device, until a device's answers are folded in.
    if kernel.parameters.is_empty() || !kernel.questions().is_empty() {
        return Ok(());
    }
    let intel_cpu = TargetInfo { is_cpu: true, ..TargetInfo::new(Dialect::OpenClC) };
    for (target, extension) in [
        (TargetInfo::new(Dialect::Cuda), "cu"),
        (TargetInfo::new(Dialect::Hip), "hip"),
        (TargetInfo::new(Dialect::OpenClC), "cl"),
        (intel_cpu.with_usual_faults(), "cpu.cl"),
        #[cfg(feature = "spirv")]
        (TargetInfo::new(Dialect::Spirv), "spv"),
    ] {
        let code =
            with_stack_for(kernel, || back::code(&pipeline::lower(kernel, &target), &target));
        fs::write(folder.join(format!("{stem}.{extension}")), code)?;
    }
    Ok(())
}
