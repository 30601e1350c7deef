//! Loaded modules, for Rust kernels and for a user's kernel bundles.

use std::ffi::{CStr, CString};
use std::fmt::Display;
use std::sync::Arc;

use sycl_core::hal::{
    BackendDevice, BuildRequest, BundleImpl, Dump, Handle, NativeKernelImpl, without_lines,
};
use sycl_core::{Errc, Error, Result};

use super::StreamApi;
use super::context::NativeContext;
use super::kernel::Function;
use super::lines::with_absolute_paths;
use crate::binary::Binary;
use crate::import::Owner;
use crate::status::with_log;

const MAX_LOG_BYTES: usize = 16 << 10;

pub(super) struct Module<A: StreamApi> {
    pub handle: Handle,
    pub owner: Owner,
    /// The image that was loaded, which is kept because HIP may hold pointers into it. `None` for
    /// an imported module.
    pub binary: Option<Arc<Binary>>,
    pub ctx: Arc<NativeContext<A>>,
}

impl<A: StreamApi> Module<A> {
    /// Compiles `source` and loads the result. `what` names the source in errors.
    pub fn compile(
        ctx: &Arc<NativeContext<A>>,
        device: &BackendDevice,
        what: &dyn Display,
        source: &CStr,
        options: &[CString],
    ) -> Result<Arc<Self>> {
        let image = ctx.api.compile(device, what, source, options, None)?;
        // SAFETY: the image is the compiler's.
        unsafe { Self::load(ctx, what, Binary::new(A::BACKEND, &image)?) }
    }

    /// Compiles a Rust kernel's `code` and loads the result.
    ///
    /// If the compiler fails, it is tried again without line information. NVRTC fails on that alone in a folder
    /// with a quote in its name. And if the code is at fault, the second log has lines of the code, where the
    /// first has lines of Rust. Code with foreign bodies keeps its lines, since the fault is likely in those.
    pub fn for_rust(
        ctx: &Arc<NativeContext<A>>,
        request: BuildRequest<'_>,
        code: &str,
        options: &[CString],
    ) -> Result<Arc<Self>> {
        let what = format_args!("kernel `{}`", request.name());
        let compile = |code: String, options: &[CString]| {
            let source = CString::new(ctx.api.preamble().to_owned() + &code)
                .expect("generated code has no zero byte");
            let dump = Dump::of(request, A::SOURCE_EXTENSION, source.to_bytes(), options);
            ctx.api.compile(request.device, &what, &source, options, dump.as_ref())
        };
        let image = compile(with_absolute_paths(code), options).or_else(|_| {
            let others = options.iter().filter(|option| option.as_c_str() != A::LINE_INFO);
            let code =
                if request.plan.has_foreign_code { code.into() } else { without_lines(code) };
            compile(code, &Vec::from_iter(others.cloned()))
        })?;
        // SAFETY: the image is the compiler's.
        unsafe { Self::load(ctx, &what, Binary::new(A::BACKEND, &image)?) }
    }

    /// # Safety
    /// The binary is as its compiler wrote it.
    pub unsafe fn load(
        ctx: &Arc<NativeContext<A>>,
        what: &dyn Display,
        binary: Binary,
    ) -> Result<Arc<Self>> {
        let mut log = vec![0; MAX_LOG_BYTES];
        // SAFETY: the caller's promise.
        let handle = ctx.run(format_args!("load {what}"), |api| unsafe {
            api.load_module(binary.bytes(), &mut log)
        });
        let handle = handle.map_err(|error| with_log(error, &log))?;
        let (owner, binary) = (Owner::Runtime, Some(Arc::new(binary)));
        Ok(Arc::new(Self { handle, owner, binary, ctx: ctx.clone() }))
    }

    pub fn function(self: &Arc<Self>, symbol: &CStr, name: String) -> Result<Function<A>> {
        // SAFETY: the module lives as long as `self`.
        let found = self.ctx.run(format_args!("load kernel `{name}`"), |api| unsafe {
            api.function(self.handle, symbol)
        })?;
        let Some(handle) = found else {
            let message = format!(
                "the bundle has no kernel `{name}`. Check the spelling, and declare it \
                 `extern \"C\"`."
            );
            return Err(Error::of(A::BACKEND, Errc::Invalid, message));
        };
        // SAFETY: the function lives as long as the module, which it keeps.
        unsafe { Function::new(&self.ctx, handle, name, Owner::guarded_by(self.clone())) }
    }
}

impl<A: StreamApi> Drop for Module<A> {
    fn drop(&mut self) {
        if self.owner.destroys() {
            // SAFETY: the module is ours, and each of its kernels keeps it until after its last
            // launch.
            self.ctx.release(|api| unsafe { api.unload_module(self.handle) });
        }
    }
}

pub(super) struct Bundle<A: StreamApi>(pub Arc<Module<A>>);

impl<A: StreamApi> BundleImpl for Bundle<A> {
    fn handle(&self) -> Handle {
        self.0.handle
    }

    fn kernel(&self, symbol: &CStr) -> Result<Arc<dyn NativeKernelImpl>> {
        Ok(Arc::new(self.0.function(symbol, symbol.to_string_lossy().into())?))
    }
}
