//! `SYCL_DUMP=dir`: each kernel's IR and generated source, for reading. Unstable.

use std::path::{Path, PathBuf};
use std::{fs, io};

use sycl_abi::KernelInfo;
use sycl_abi::names::identifier;
use sycl_abi::plan::{Variant, without_lines};
use sycl_abi::target::{Dialect, TargetInfo};

use crate::diagnostics::warn;
use crate::environment::variable;
use crate::ir::{Kernel, with_stack_for};
use crate::{back, pipeline};

const VARIABLE: &str = "SYCL_DUMP";

/// The folder to dump into, if the user has asked for that.
pub fn folder() -> Option<PathBuf> {
    variable(VARIABLE).map(PathBuf::from)
}

/// Tells the user that a file of the kernel could not be written.
pub fn warn_of(info: &KernelInfo, folder: &Path, error: &io::Error) {
    warn(format_args!(
        "cannot dump kernel `{}` into {}: {error}. Set {VARIABLE} to a writable folder.",
        info.short_name(),
        folder.display()
    ));
}

/// If `SYCL_DUMP` is set, writes the kernel in every dialect, whichever device it is bound for. A failure is
/// only a warning. `answered_by` is the device whose answers to questions such as `this_device_has` have been
/// folded into `kernel`.
pub(crate) fn write_if_asked(
    info: &KernelInfo,
    variant: Variant,
    answered_by: Option<&TargetInfo>,
    kernel: &Kernel,
) {
    let Some(folder) = folder() else { return };
    let device = answered_by.map(|target| {
        let kind = if matches!(target.dialect, Dialect::Host | Dialect::HostC) {
            "native"
        } else {
            "offload"
        };
        format!("{kind} {}", target.architecture)
    });
    let parts = [
        device,
        (variant != Variant::PLAIN).then(|| variant.name().into()),
        Some(info.arguments()),
    ];
    let suffix = Vec::from_iter(parts.into_iter().flatten()).join(" ");
    if let Err(error) = write(&folder, info, suffix.trim(), kernel) {
        warn_of(info, &folder, &error);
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
        let code = || pipeline::lower(kernel, &target).map(|it| back::code(&it, &target));
        let Ok(code) = with_stack_for(kernel, code) else { continue };
        let code = match str::from_utf8(&code) {
            Ok(text) if target.dialect != Dialect::Spirv => without_lines(text).into_bytes(),
            _ => code,
        };
        fs::write(folder.join(format!("{stem}.{extension}")), code)?;
    }
    Ok(())
}
