//! Programs, which the driver compiles from OpenCL C or SPIR-V.

use std::env;
use std::ffi::{CStr, CString};
use std::fmt::Display;
use std::ptr;
use std::sync::Arc;

use cl3::device::{CL_DEVICE_IL_VERSION, get_device_data};
use cl3::error_codes::{CL_INVALID_BINARY, CL_INVALID_KERNEL_NAME};
use cl3::kernel::create_kernel;
use cl3::program::{
    CL_PROGRAM_BINARIES, CL_PROGRAM_BUILD_LOG, CL_PROGRAM_DEVICES, CL_PROGRAM_KERNEL_NAMES,
    build_program, create_program_with_binary, create_program_with_il, create_program_with_source,
    get_program_build_data, get_program_data, get_program_info,
};
use sycl_core::hal::options::{OPENCL_EXACT_DIVISION, has_lost_sub_groups};
use sycl_core::hal::{
    BackendDevice, BuildRequest, BundleImpl, Code, CompilerSettings, DeviceImpl, Dialect, Dump,
    Handle, ImageFormat, KernelBuilder, KernelImpl, LaunchPlan, NativeKernelImpl,
};
use sycl_core::{DeviceType, Errc, Error, Result};
use sycl_driver::binary::{Binary, Format};
use sycl_driver::launch::no_such_kernel;
use sycl_driver::options::{joined, settings_in_environment};
use sycl_driver::status::with_log;

use crate::BACKEND;
use crate::context::ClContext;
use crate::device::ClDevice;
use crate::driver::{Explain, Status, numbers, text};
use crate::exit::Call;
use crate::kernel::ClKernel;
use crate::object::{Kind, Object, raw};
use crate::pocl::{POCL, rematerialisation};
use crate::stack::{self, with_large_stack};

pub const OCLGRIND: &str = "Oclgrind";

/// The prefixes of the environment variables that change what the drivers' compilers make.
const COMPILER_VARIABLES: &[&str] = &["AMD_OCL_", "CL_CONFIG_", "IGC_"];

const UNOPTIMISED: &CStr = c"-cl-opt-disable";

const LANGUAGE_VARIABLE: &str = "SYCL_OPENCL_LANGUAGE";

/// The language that the user has chosen for Rust kernels, if the device takes it.
pub fn chosen_dialect(device: &ClDevice) -> Result<Dialect> {
    let value = env::var_os(LANGUAGE_VARIABLE).unwrap_or_default();
    let dialect = parse_dialect(&value.to_string_lossy()).ok_or_else(|| {
        let message = format!("{LANGUAGE_VARIABLE} is {value:?}. Set it to `c` or `spirv`.");
        Error::of(BACKEND, Errc::Invalid, message)
    })?;
    if dialect == Dialect::Spirv {
        expect_spirv(device, &format_args!("Unset {LANGUAGE_VARIABLE}"))?;
    }
    Ok(dialect)
}

fn parse_dialect(value: &str) -> Option<Dialect> {
    match &*value.to_lowercase().replace(|c: char| c.is_whitespace() || "-_".contains(c), "") {
        "" | "c" | "openclc" => Some(Dialect::OpenClC),
        "spirv" => Some(Dialect::Spirv),
        _ => None,
    }
}

/// Whether kernels use the driver's sub-groups. Only Intel's extension has shuffles that OpenCL C
/// 1.2 can call. PoCL offers it too, but there the whole work-group must reach each call.
pub fn has_sub_groups(platform: &str, extensions: &str) -> bool {
    platform != POCL && extensions.split_whitespace().any(|it| it == "cl_intel_subgroups")
}

/// Whether the device takes SPIR-V. Ask before building any, because some drivers hang on SPIR-V that they
/// do not support. A driver before OpenCL 2.1 may claim support through an extension, but lacks
/// `clCreateProgramWithIL`.
pub fn takes_spirv(device: Handle) -> bool {
    let ask = |name| text(get_device_data(raw(device), name)).unwrap_or_default();
    crate::device::parse_version(&ask(cl3::device::CL_DEVICE_VERSION)) >= Some((2, 1))
        && ask(CL_DEVICE_IL_VERSION).contains("SPIR-V")
}

fn expect_spirv(device: &ClDevice, cure: &dyn Display) -> Result<()> {
    if device.takes_spirv {
        return Ok(());
    }
    let message = format!("the device's driver takes no SPIR-V. {cure}, or use another device.");
    Err(Error::of(BACKEND, Errc::FeatureNotSupported, message))
}

/// Whether the code has barriers. A group that runs as loops has only their local memory.
fn has_barriers(plan: &LaunchPlan) -> bool {
    plan.has_barrier && !plan.loops_over_groups
}

/// The build options for a Rust kernel on this device.
fn options_for(BuildRequest { device, plan, .. }: BuildRequest<'_>) -> Result<Vec<CString>> {
    let platform = &*device.platform.name;
    // Oclgrind cannot run all that its own optimiser produces.
    let is_unoptimised = platform == OCLGRIND
        || has_barriers(plan) && ClDevice::of(device)?.pocl.misoptimises_barriers;
    let divides_exactly = ClDevice::of(device)?.rounds_correctly && platform != OCLGRIND;
    let options = [
        // Without this, some drivers print warnings to the program's standard error.
        Some(c"-w"),
        is_unoptimised.then_some(UNOPTIMISED),
        // Oclgrind's compiler offers `half`, which its simulator lacks.
        (platform == OCLGRIND).then_some(c"-Ucl_khr_fp16"),
        divides_exactly.then_some(OPENCL_EXACT_DIVISION),
    ];
    Ok(options.into_iter().flatten().map(Into::into).collect())
}

/// The largest group of a kernel with barriers on PoCL's CPU device, and no limit elsewhere. PoCL
/// keeps the variables of all of a group's work-items on one thread's stack, and does not check
/// that they fit.
fn group_limit(BuildRequest { device, plan, .. }: BuildRequest<'_>) -> usize {
    let applies = device.platform.name == POCL
        && device.info.device_type == DeviceType::Cpu
        && has_barriers(plan);
    let Some(stack) = stack::default_size().filter(|_| applies) else { return usize::MAX };
    // An eighth of the stack is left for the functions that the kernel calls.
    1 << (stack / 8 * 7 / plan.frame_bytes.max(1)).max(1).ilog2()
}

impl KernelBuilder for ClContext {
    fn settings(&self, request: BuildRequest<'_>) -> Result<CompilerSettings> {
        let platform = &*request.device.platform.name;
        // With no identity, the kernel is not cached. Oclgrind compiles quickly, and its
        // reports quote the source, which a binary lacks. PoCL makes a binary by reading its
        // own cache's folder, and crashes if another process is writing there. Elsewhere the
        // compiler is part of the driver, so only its settings need to be added to the key.
        let identity = (![OCLGRIND, POCL].contains(&platform))
            .then(|| settings_in_environment(COMPILER_VARIABLES));
        Ok(CompilerSettings::new(options_for(request)?, identity))
    }

    unsafe fn compile(
        &self,
        request: BuildRequest<'_>,
        code: &[u8],
        options: &[CString],
    ) -> Result<Box<dyn KernelImpl>> {
        let code = Binary::new(BACKEND, code)?;
        let action = format!("compile kernel `{}`", request.name());
        let _guard = Call::NewWork.admit().or_cannot(&action)?;
        let context = self.object.raw();
        let build = |options: &[CString]| {
            let extension = if code.format == Format::Spirv { "spv" } else { "cl" };
            Dump::of(request, extension, code.bytes(), options);
            let created = match code.format {
                Format::Spirv => create_program_with_il(context, code.bytes()),
                _ => create_program_with_source(context, &[&String::from_utf8_lossy(code.bytes())]),
            };
            // SAFETY: the new program's reference is ours.
            unsafe { ClProgram::build(created, request.device, &joined(options), &action) }
        };
        // A failed build on PoCL is tried again, since version 5 has failed while other processes
        // were compiling the same code.
        let is_flaky =
            |why: &Error| why.code() == Errc::Build && request.device.platform.name == POCL;
        let mut program =
            build(options).or_else(|why| if is_flaky(&why) { build(options) } else { Err(why) })?;
        // If Intel's CPU compiler could not vectorise a kernel that needs sub-groups, its optimiser is the
        // cause, so the kernel is built again unoptimised. SPIR-V has no such option.
        if code.format != Format::Spirv && program.has_lost_sub_groups(request) {
            program = build(&[options, &[UNOPTIMISED.into()]].concat())?;
        }
        program.rust_kernel(request)
    }

    unsafe fn load_binary(
        &self,
        request: BuildRequest<'_>,
        binary: &[u8],
    ) -> Result<Box<dyn KernelImpl>> {
        // OpenCL requires a binary to be built with the options that it was compiled with.
        let (options, action) =
            (joined(&options_for(request)?), format!("load kernel `{}`", request.name()));
        let _guard = Call::NewWork.admit().or_cannot(&action)?;
        let (binary, devices) = (Binary::new(BACKEND, binary)?, [raw(request.device.info.handle)]);
        // SAFETY: the caller's promise, and the new program's reference is ours.
        unsafe {
            let created =
                create_program_with_binary(self.object.raw(), &devices, &[binary.bytes()]);
            ClProgram::build(created, request.device, &options, &action)?.rust_kernel(request)
        }
    }
}

/// The binary that the driver compiled from `program` for `device`.
pub fn binary_of(program: &Object, device: Handle) -> Status<Vec<u8>> {
    let devices = numbers(get_program_data(program.raw(), CL_PROGRAM_DEVICES))?;
    let binaries = get_program_info(program.raw(), CL_PROGRAM_BINARIES)?.to_vec_vec_uchar();
    let own = devices.into_iter().zip(binaries).find(|it| it.0 == device && !it.1.is_empty());
    own.map(|(_, binary)| binary).ok_or(CL_INVALID_BINARY)
}

/// A built program. Its kernels share the object, so that the `Ownership::Guard` of an imported program is
/// dropped only after them.
pub struct ClProgram(pub Arc<Object>);

impl ClProgram {
    /// Builds a program for `device` from a user's source or binary.
    ///
    /// # Safety
    /// A binary is as its compiler wrote it.
    pub unsafe fn load(context: &Object, device: &BackendDevice, code: Code<'_>) -> Result<Self> {
        let _guard = Call::NewWork.admit().or_cannot("build a program")?;
        if ClDevice::of(device)?.pocl.repeats_loads {
            rematerialisation::turn_off();
        }
        let (created, options, action) = match code {
            Code::Source { text, options } => {
                let created = create_program_with_source(context.raw(), &[&text.to_string_lossy()]);
                (created, joined(options), "compile the source".into())
            }
            Code::Binary(bytes) => {
                let binary = Binary::new(BACKEND, bytes)?;
                let created = if binary.format == Format::Spirv {
                    expect_spirv(ClDevice::of(device)?, &"Build from OpenCL C")?;
                    create_program_with_il(context.raw(), binary.bytes())
                } else {
                    let (devices, binaries) = ([raw(device.info.handle)], [binary.bytes()]);
                    // SAFETY: the caller's promise, and the device is the context's.
                    unsafe { create_program_with_binary(context.raw(), &devices, &binaries) }
                };
                (created, CString::default(), format!("load {}", binary.format))
            }
        };
        // SAFETY: the new program's reference is ours.
        unsafe { Self::build(created, device, &options, &action) }
    }

    /// Builds the newly `created` program for `device`. The error has the compiler's log.
    ///
    /// # Safety
    /// The caller gives up its reference to the program.
    unsafe fn build(
        created: Status<*mut std::ffi::c_void>,
        device: &BackendDevice,
        options: &CStr,
        action: &str,
    ) -> Result<Self> {
        // SAFETY: the caller's promise.
        let program = unsafe { Object::adopt(Kind::PROGRAM, created.or_cannot(action)?) };
        let (builds, device) = (&ClDevice::of(device)?.builds, raw(device.info.handle));
        let build = || build_program(program.raw(), &[device], options, None, ptr::null_mut());
        let built = with_large_stack(build);
        builds.renew();
        built.or_cannot(action).map_err(|error| {
            let log = get_program_build_data(program.raw(), device, CL_PROGRAM_BUILD_LOG);
            with_log(error, &log.unwrap_or_default())
        })?;
        Ok(Self(Arc::new(program)))
    }

    /// Whether the build log says that Intel's CPU compiler could not vectorise a kernel that needs
    /// sub-groups.
    fn has_lost_sub_groups(&self, BuildRequest { device, plan, .. }: BuildRequest<'_>) -> bool {
        let is_intels_cpu = ClDevice::of(device).is_ok_and(|it| it.takes(ImageFormat::IntelCpu));
        let log =
            || get_program_build_data(self.0.raw(), raw(device.info.handle), CL_PROGRAM_BUILD_LOG);
        is_intels_cpu && has_lost_sub_groups(plan, &text(log()).unwrap_or_default())
    }

    fn rust_kernel(&self, request: BuildRequest<'_>) -> Result<Box<dyn KernelImpl>> {
        if self.has_lost_sub_groups(request) {
            let message = format!(
                "cannot build kernel `{}`: the driver cannot vectorise it, which its sub-groups need. \
                 Simplify its loops, or use another device.",
                request.name()
            );
            return Err(Error::of(BACKEND, Errc::KernelNotSupported, message));
        }
        let kernel = self.find(&request.symbol())?;
        let kernel = kernel.for_rust(request, group_limit(request));
        Ok(Box::new(kernel.or_cannot(format_args!("load kernel `{}`", request.name()))?))
    }

    fn find(&self, symbol: &CStr) -> Result<ClKernel> {
        let action = format_args!("load kernel `{}`", symbol.to_string_lossy());
        let _guard = Call::NewWork.admit().or_cannot(action)?;
        let created = match with_large_stack(|| create_kernel(self.0.raw(), symbol)) {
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
    use super::{Dialect, parse_dialect};

    #[test]
    fn a_language_is_read_as_people_type_it_and_a_typo_is_not() {
        for value in ["spirv", "SPIR-V", " Spir_V\r\n"] {
            assert_eq!(parse_dialect(value), Some(Dialect::Spirv));
        }
        for value in ["", "C", "OpenCL C"] {
            assert_eq!(parse_dialect(value), Some(Dialect::OpenClC));
        }
        assert_eq!(parse_dialect("spir"), None);
    }
}
