//! Programs, which the driver compiles from OpenCL C or SPIR-V.

use std::env;
use std::ffi::{CStr, CString};
use std::fmt::Display;
use std::ptr;
use std::sync::Arc;

use opencl3::device::{
    CL_DEVICE_EXTENSIONS, CL_DEVICE_IL_VERSION, CL_DEVICE_SINGLE_FP_CONFIG,
    CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT, get_device_data,
};
use opencl3::error_codes::CL_INVALID_KERNEL_NAME;
use opencl3::kernel::create_kernel;
use opencl3::program::{
    CL_PROGRAM_BUILD_LOG, CL_PROGRAM_KERNEL_NAMES, build_program, create_program_with_binary,
    create_program_with_il, create_program_with_source, get_program_build_data, get_program_data,
};
use sycl_core::hal::{
    BundleImpl, Code, Dialect, Handle, NativeKernelImpl, Program, c_source, spirv,
};
use sycl_core::{Device, Errc, Error, Result};
use sycl_driver::binary::{Binary, Format};
use sycl_driver::launch::{no_such_kernel, with_dump_hint};
use sycl_driver::status::with_log;

use crate::BACKEND;
use crate::driver::{Explain, Status, number, text};
use crate::kernel::ClKernel;
use crate::object::{Kind, Object, raw};

const POCL: &str = "Portable Computing Language";

const LANGUAGE_VARIABLE: &str = "SYCL_OPENCL_LANGUAGE";

/// What Rust kernels are given to the driver as.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Language {
    C,
    Spirv,
}

impl Language {
    /// The one that the user has chosen, if the device takes it.
    pub fn for_device(device: Handle) -> Result<Self> {
        let value = env::var_os(LANGUAGE_VARIABLE).unwrap_or_default();
        let language = Self::parse(&value.to_string_lossy()).ok_or_else(|| {
            let message = format!("{LANGUAGE_VARIABLE} is {value:?}. Set it to `c` or `spirv`.");
            Error::of(BACKEND, Errc::Invalid, message)
        })?;
        if language == Self::Spirv {
            expect_spirv(device, &format_args!("Unset {LANGUAGE_VARIABLE}"))?;
        }
        Ok(language)
    }

    fn parse(value: &str) -> Option<Self> {
        match &*value.to_lowercase().replace(|c: char| c.is_whitespace() || "-_".contains(c), "") {
            "" | "c" | "openclc" => Some(Self::C),
            "spirv" => Some(Self::Spirv),
            _ => None,
        }
    }
}

/// Whether kernels use the driver's sub-groups. Intel's are the ones with shuffles that OpenCL C 1.2
/// can call. PoCL's need its optimiser, and the whole work-group at each call.
pub fn has_sub_groups(platform: &str, extensions: &str) -> bool {
    platform != POCL && extensions.split_whitespace().any(|it| it == "cl_intel_subgroups")
}

/// Some drivers hang when they are given SPIR-V that they do not take.
fn expect_spirv(device: Handle, cure: &dyn Display) -> Result<()> {
    let languages = text(get_device_data(raw(device), CL_DEVICE_IL_VERSION));
    if languages.is_ok_and(|languages| languages.contains("SPIR-V")) {
        return Ok(());
    }
    let message = format!("the device's driver takes no SPIR-V. {cure}, or use another device.");
    Err(Error::of(BACKEND, Errc::FeatureNotSupported, message))
}

/// Kernels share it, so that a guard outlives them.
pub struct ClProgram(pub Arc<Object>);

impl ClProgram {
    pub fn compile(context: &Object, device: &Device, program: &Program) -> Result<ClKernel> {
        let name = program.info.short_name();
        let action = format!("compile kernel `{name}`");
        let floats = get_device_data(raw(device.handle()), CL_DEVICE_SINGLE_FP_CONFIG);
        let floats: u64 = number(floats).or_cannot(&action)?;
        let is_pocl_with_barrier = program.ir.has_barrier && device.platform().name() == POCL;
        // Some drivers print warnings to the program's standard error, hence `-w`.
        let options = match floats & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT {
            // It cannot run all that its own optimiser produces.
            _ if device.platform().name() == "Oclgrind" => c"-w -cl-opt-disable",
            // Once optimised, loops in a kernel with barriers give it wrong results, or lose faults.
            0 if is_pocl_with_barrier => c"-w -cl-opt-disable",
            _ if is_pocl_with_barrier => {
                c"-w -cl-opt-disable -cl-fp32-correctly-rounded-divide-sqrt"
            }
            0 => c"-w",
            _ => c"-w -cl-fp32-correctly-rounded-divide-sqrt",
        };
        let extensions = text(get_device_data(raw(device.handle()), CL_DEVICE_EXTENSIONS));
        let sub_groups = has_sub_groups(device.platform().name(), &extensions.or_cannot(&action)?);
        let created = match Language::for_device(device.handle())? {
            Language::C => create_program_with_source(
                context.raw(),
                &[&c_source(&program.ir, Dialect::OpenCl { sub_groups })],
            ),
            Language::Spirv => create_program_with_il(
                context.raw(),
                Binary::new(BACKEND, &spirv(&program.ir, sub_groups))?.bytes(),
            ),
        };
        // SAFETY: the new program's reference is ours.
        let built =
            unsafe { Self::build(created, device, options, &action) }.map_err(with_dump_hint)?;
        let symbol = CString::new(&*program.ir.symbol).expect("a symbol is a C identifier");
        built.find(&symbol)?.for_rust(name, device).or_cannot(&action)
    }

    /// # Safety
    /// A binary is as its compiler wrote it.
    pub unsafe fn load(context: &Object, device: &Device, code: Code<'_>) -> Result<Self> {
        let (created, options, action) = match code {
            Code::Source { text, options } => {
                let options = Vec::from_iter(options.iter().map(|option| option.to_bytes()));
                let options = CString::new(options.join(&b' ')).unwrap_or_default();
                let text = text.to_string_lossy();
                (
                    create_program_with_source(context.raw(), &[&text]),
                    options,
                    "compile the source".into(),
                )
            }
            Code::Binary(bytes) => {
                let binary = Binary::new(BACKEND, bytes)?;
                let created = if binary.format == Format::Spirv {
                    expect_spirv(device.handle(), &"Build from OpenCL C")?;
                    create_program_with_il(context.raw(), binary.bytes())
                } else {
                    let (devices, binaries) = ([raw(device.handle())], [binary.bytes()]);
                    // SAFETY: the caller's promise, and the device is the context's.
                    unsafe { create_program_with_binary(context.raw(), &devices, &binaries) }
                };
                (created, CString::default(), format!("load {}", binary.format))
            }
        };
        // SAFETY: the new program's reference is ours.
        unsafe { Self::build(created, device, &options, &action) }
    }

    /// # Safety
    /// The caller gives up its reference to the program.
    unsafe fn build(
        created: Status<*mut std::ffi::c_void>,
        device: &Device,
        options: &CStr,
        action: &str,
    ) -> Result<Self> {
        // SAFETY: the caller's promise.
        let program = unsafe { Object::adopt(Kind::PROGRAM, created.or_cannot(action)?) };
        let device = raw(device.handle());
        let built = build_program(program.raw(), &[device], options, None, ptr::null_mut());
        built.or_cannot(action).map_err(|error| {
            let log = get_program_build_data(program.raw(), device, CL_PROGRAM_BUILD_LOG);
            with_log(error, &log.unwrap_or_default())
        })?;
        Ok(Self(Arc::new(program)))
    }

    fn find(&self, symbol: &CStr) -> Result<ClKernel> {
        let action = format_args!("load kernel `{}`", symbol.to_string_lossy());
        let created = match create_kernel(self.0.raw(), symbol) {
            Err(CL_INVALID_KERNEL_NAME) => {
                let names = text(get_program_data(self.0.raw(), CL_PROGRAM_KERNEL_NAMES));
                let names = names.unwrap_or_default();
                let names = Vec::from_iter(names.split_terminator(';').map(String::from));
                return Err(no_such_kernel(BACKEND, symbol, &names));
            }
            created => created.or_cannot(action)?,
        };
        // SAFETY: the new kernel's reference is ours.
        let kernel = unsafe { Object::adopt(Kind::KERNEL, created) };
        ClKernel::new(kernel.raw(), Some(self.0.clone()), || Ok(kernel)).or_cannot(action)
    }
}

impl BundleImpl for ClProgram {
    fn handle(&self) -> Handle {
        self.0.handle()
    }

    fn kernel(&self, symbol: &CStr) -> Result<Arc<dyn NativeKernelImpl>> {
        Ok(Arc::new(self.find(symbol)?))
    }
}

#[cfg(test)]
mod tests {
    use super::Language;

    #[test]
    fn a_language_is_read_as_people_type_it_and_a_typo_is_not() {
        for value in ["spirv", "SPIR-V", " Spir_V\r\n"] {
            assert_eq!(Language::parse(value), Some(Language::Spirv));
        }
        for value in ["", "C", "OpenCL C"] {
            assert_eq!(Language::parse(value), Some(Language::C));
        }
        assert_eq!(Language::parse("spir"), None);
    }
}
