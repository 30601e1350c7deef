//! Each target's compiler, with the options that a backend gives it at run time.

use sycl_abi::ImageFormat;
use sycl_abi::plan::Compiled;
use sycl_core::hal::options::{
    OPENCL_EXACT_DIVISION, ZE_EXACT_DIVISION, ZE_LARGE_BUFFERS, has_lost_sub_groups,
};

use super::tool::{INPUT, OUTPUT, Tool};
use crate::{Errc, Error, Result, Target};

const OPENCL_AOT: Tool = Tool {
    name: "opencl-aot",
    variable: "SYCL_OPENCL_AOT",
    install: "Install Intel's oneAPI compiler (conda-forge's dpcpp_impl_linux-64)",
    cure: "It needs Intel's OpenCL CPU runtime, and must be new enough to know the target.",
};

const OCLOC: Tool = Tool {
    name: "ocloc",
    variable: "SYCL_OCLOC",
    install: "Install Intel's GPU compiler (the package intel-ocloc or intel-opencl-icd)",
    cure: "Try a newer one, or the target spir64.",
};

/// The oldest instruction set that Intel's CPU runtime supports. Code for it loads on any later CPU
/// too.
const X86_64_BASELINE: &str = "sse4.2";

pub enum Compiler {
    /// No compiler: the emitter's SPIR-V is itself the image.
    None,
    /// Intel's compiler for CPUs, with the name of the CPU to compile for.
    OpenClAot(String),
    /// Intel's compiler for GPUs, with the name of the GPU to compile for.
    Ocloc(String),
    #[cfg(feature = "cuda")]
    Nvrtc(super::nvrtc::Output),
    /// AMD's compiler, with the name of the GPU to compile for.
    #[cfg(feature = "hip")]
    Hiprtc(String),
}

impl Compiler {
    pub fn of(target: Target) -> Result<Self> {
        let name = target.architecture().map(|architecture| architecture.compiler_name());
        let has_spirv = cfg!(any(feature = "opencl", feature = "level-zero"));
        match (target.format(), name) {
            (ImageFormat::Spirv, _) if has_spirv => Ok(Self::None),
            (ImageFormat::IntelGpu, Some(name)) if has_spirv => Ok(Self::Ocloc(name)),
            (ImageFormat::IntelCpu, name) if has_spirv => {
                Ok(Self::OpenClAot(name.unwrap_or(X86_64_BASELINE.into())))
            }
            #[cfg(feature = "cuda")]
            (ImageFormat::Ptx | ImageFormat::Cubin, _) => {
                super::nvrtc::Output::of(target).map(Self::Nvrtc)
            }
            #[cfg(feature = "hip")]
            (ImageFormat::Hsaco, Some(name)) => Ok(Self::Hiprtc(name)),
            (format, _) => {
                let feature = match format {
                    ImageFormat::Ptx | ImageFormat::Cubin => "cuda",
                    ImageFormat::Hsaco => "hip",
                    ImageFormat::IntelGpu => "level-zero",
                    ImageFormat::Spirv | ImageFormat::IntelCpu => "opencl",
                };
                let message = format!(
                    "cannot compile for {target}: this build of sycl lacks its backend. Turn on \
                     the cargo feature `{feature}`."
                );
                Err(Error::new(Errc::FeatureNotSupported, message))
            }
        }
    }

    /// Makes an image of a kernel's generated code. `what` names the kernel and the target in
    /// errors.
    pub fn compile(&self, what: &str, compiled: &Compiled) -> Result<Vec<u8>> {
        let with_note =
            |error: Error| Error::new(error.code(), format!("{error}{}", compiled.foreign_note()));
        self.image(what, compiled)
            .map_err(|it| if compiled.foreign.is_empty() { it } else { with_note(it) })
    }

    fn image(&self, what: &str, Compiled { code, plan, .. }: &Compiled) -> Result<Vec<u8>> {
        let failed = |why| Error::new(Errc::Build, format!("cannot compile {what}: {why}"));
        let run = |tool: Tool, arguments: &[&str]| tool.run(arguments, code).map_err(failed);
        match self {
            Self::None => Ok(code.clone()),
            Self::OpenClAot(cpu) => {
                let options = format!("--bo={}", OPENCL_EXACT_DIVISION.to_string_lossy());
                let cpu = format!("--march={cpu}");
                let arguments = [INPUT, "--device=cpu", &cpu, &options, "--verbose", "-o", OUTPUT];
                let output = run(OPENCL_AOT, &arguments)?;
                if has_lost_sub_groups(plan, &output.log) {
                    let why = "opencl-aot cannot vectorise it, which its sub-groups need. Simplify its \
                               loops, or leave it to be compiled at run time.";
                    return Err(failed(why.into()));
                }
                Ok(output.image)
            }
            Self::Ocloc(gpu) => {
                let options = [ZE_EXACT_DIVISION, ZE_LARGE_BUFFERS].map(|it| it.to_string_lossy());
                let input = ["compile", "-spirv_input", "-file", INPUT];
                let output = ["-output", OUTPUT, "-output_no_suffix"];
                let target = ["-device", gpu, "-options", &options.join(" ")];
                run(OCLOC, &[&input[..], &output, &target].concat()).map(|output| output.image)
            }
            #[cfg(feature = "cuda")]
            Self::Nvrtc(output) => output.compile(what, &source("", code), plan),
            #[cfg(feature = "hip")]
            Self::Hiprtc(gpu) => {
                use sycl_ext_oneapi_hip::{compile, kernel_options, preamble};
                let (source, options) = (source(preamble(), code), kernel_options(plan));
                compile(&what, &source, &options, gpu).map_err(|error| match error.code() {
                    // hipRTC is found through the HIP runtime, so a missing runtime is reported as
                    // a failure to compile.
                    Errc::Platform => failed(error.to_string()),
                    _ => error,
                })
            }
        }
    }
}

#[cfg(any(feature = "cuda", feature = "hip"))]
fn source(preamble: &str, code: &[u8]) -> std::ffi::CString {
    std::ffi::CString::new([preamble.as_bytes(), code].concat())
        .expect("generated code has no zero byte")
}
