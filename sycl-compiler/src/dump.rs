//! `SYCL_DUMP=dir`: each kernel's IR and generated source, for reading. Unstable.

use std::path::Path;
use std::{fs, io};

use crate::KernelInfo;
use crate::diagnostics::warn;
use crate::emit::{Dialect, c_source, identifier};
use crate::environment::variable;
use crate::ir::Kernel;

const VARIABLE: &str = "SYCL_DUMP";

/// Writes the kernel in every dialect, whichever device it is bound for. A failure is only a warning.
/// The `variant` tells apart the forms and generic instances of one function.
pub fn write_if_asked(info: &KernelInfo, variant: &str, kernel: &Kernel) {
    let Some(folder) = variable(VARIABLE) else { return };
    let folder = Path::new(&folder);
    if let Err(error) = write(folder, info, variant, kernel) {
        warn(format_args!(
            "cannot dump kernel `{}` into {}: {error}. Set {VARIABLE} to a writable folder.",
            info.short_name(),
            folder.display()
        ));
    }
}

fn write(folder: &Path, info: &KernelInfo, variant: &str, kernel: &Kernel) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    // Kernels inside different functions of one module can share a path, but not a line.
    let path: Vec<_> = info.name().split("::").map(identifier).collect();
    let mut stem = format!("{}-{}", path.join("."), info.line());
    if !variant.is_empty() {
        stem += &format!("-{}", identifier(variant));
    }
    fs::write(folder.join(format!("{stem}.ir")), kernel.to_string())?;
    // A refused kernel has only its calls. One with questions has code once a device has answered.
    if kernel.parameters.is_empty() || !kernel.questions().is_empty() {
        return Ok(());
    }
    let opencl = |is_cpu| Dialect::OpenCl { sub_groups: true, is_cpu };
    for (dialect, extension) in
        [(Dialect::Cuda, "cu"), (opencl(false), "cl"), (opencl(true), "cpu.cl")]
    {
        fs::write(folder.join(format!("{stem}.{extension}")), c_source(kernel, dialect))?;
    }
    #[cfg(feature = "spirv")]
    fs::write(
        folder.join(format!("{stem}.spv")),
        crate::emit::spirv(kernel, crate::emit::SpirvDialect::INTEL_GPU),
    )?;
    Ok(())
}
