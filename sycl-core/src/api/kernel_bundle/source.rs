use std::ffi::CString;

use crate::backend::{Backend, Errc, Error, Result};

/// Source text in a vendor's language, and options for its compiler.
#[derive(Clone, Debug)]
pub struct KernelSource {
    language: Backend,
    text: String,
    options: Vec<String>,
}

impl KernelSource {
    fn new(language: Backend, text: impl Into<String>) -> Self {
        Self { language, text: text.into(), options: Vec::new() }
    }

    /// CUDA C++, for NVRTC. Declare kernels `extern "C"`, so that their names are their symbols.
    pub fn cuda(text: impl Into<String>) -> Self {
        Self::new(Backend::ExtOneapiCuda, text)
    }

    /// HIP C++, for hipRTC. Declare kernels `extern "C"`, so that their names are their symbols.
    pub fn hip(text: impl Into<String>) -> Self {
        Self::new(Backend::ExtOneapiHip, text)
    }

    /// OpenCL C, for an OpenCL driver.
    pub fn opencl(text: impl Into<String>) -> Self {
        Self::new(Backend::OpenCl, text)
    }

    /// Adds an option such as `-DTILE=16`. OpenCL joins its options with spaces, and splits them
    /// again by its own rules.
    #[must_use]
    pub fn option(mut self, option: impl Into<String>) -> Self {
        self.options.push(option.into());
        self
    }

    /// The text and the options, if `backend` compiles this language.
    pub(super) fn to_c(&self, backend: Backend) -> Result<(CString, Vec<CString>)> {
        let refusal =
            |code, why| Error::of(backend, code, format!("cannot compile the source: {why}"));
        let invalid = |why: &str| refusal(Errc::Invalid, why.into());
        if backend != self.language {
            let cure = match backend {
                Backend::ExtOneapiCuda => "Use `KernelSource::cuda`",
                Backend::ExtOneapiHip => "Use `KernelSource::hip`",
                Backend::OpenCl => "Use `KernelSource::opencl`",
                Backend::ExtOneapiLevelZero => "Compile it to SPIR-V, and use `from_binary`",
                Backend::ExtOneapiNativeCpu => "Write the kernel in Rust, with `#[kernel]`",
            };
            let why = format!("it is for {}. {cure}, or a queue of that backend.", self.language);
            return Err(refusal(Errc::BackendMismatch, why));
        }
        let has_a_zero = |_| invalid("it or an option has a zero byte. Save the file as UTF-8.");
        let c_string = |text: &str| CString::new(text).map_err(has_a_zero);
        let options = self.options.iter().map(|option| option.trim());
        // PoCL crashes if the options end in one that lacks its value.
        if let Some(last @ ("-D" | "-I")) = options.clone().flat_map(str::split_whitespace).last() {
            let why = format!("the option `{last}` has no value. Give it one, or leave it out.");
            return Err(invalid(&why));
        }
        let options = options.filter(|option| !option.is_empty()).map(c_string);
        // Editors on Windows add a byte order mark, and a C string's bytes end in a zero.
        let text = self.text.trim_start_matches('\u{feff}').trim_end_matches('\0');
        if text.trim().is_empty() {
            return Err(invalid("it is empty. Check the file that it came from."));
        }
        Ok((c_string(text)?, options.collect::<Result<_>>()?))
    }
}
