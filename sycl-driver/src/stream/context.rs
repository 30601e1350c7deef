//! A CUDA context or a HIP device, and the way in which every driver call is made in it.

use std::ffi::CString;
use std::fmt::Display;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use sycl_core::hal::{
    BackendDevice, BuildRequest, BundleImpl, Code, CompilerSettings, ContextImpl, FaultPage,
    Handle, KernelBuilder, KernelImpl, MemoryImpl, PointerInfo, QueueImpl, Toolchain, lock,
};
use sycl_core::{Placement, Result};

use super::StreamApi;
use super::kernel::Function;
use super::memory::{DeviceMemory, MappedPage};
use super::module::{Bundle, Module};
use super::queue::Stream;
use super::settings::ExportedFunctions;
use super::staging::Staging;
use crate::binary::Binary;
use crate::status::{Status, StickyError};

/// A native context, kept alive by every object in it.
pub(super) struct NativeContext<A: StreamApi> {
    pub api: &'static A,
    pub handle: Handle,
    destroys: AtomicBool,
    sticky_error: StickyError,
    /// Events without timing that are free to be recorded again.
    pub spare_events: Mutex<Vec<Handle>>,
    /// The private stream for the host's reads and writes of buffers. It is created on first use.
    transfer_stream: Mutex<Option<Handle>>,
    pub staging: Staging,
    pub exported_functions: ExportedFunctions,
}

impl<A: StreamApi> NativeContext<A> {
    /// Makes `calls` with this context current and in the relaxed capture mode, and then restores the
    /// thread's own context and mode. A failure becomes the error "cannot `action`".
    #[inline]
    pub fn run<T>(&self, action: impl Display, calls: impl FnOnce(&A) -> Status<T>) -> Result<T> {
        self.submit(action, |_| self.relaxed(calls))
    }

    /// As [`Self::run`], but it leaves the capture mode alone, which is quicker. It is for calls that only
    /// put work on a stream, since those invalidate no capture.
    #[inline]
    pub fn submit<T>(
        &self,
        action: impl Display,
        calls: impl FnOnce(&A) -> Status<T>,
    ) -> Result<T> {
        self.sticky_error.run(self.api, action, || self.entered(calls))
    }

    /// As [`Self::run`], for a destructor. It ignores a failure, which it could not report and
    /// which is normal once the driver has shut down.
    pub fn release(&self, calls: impl FnOnce(&A) -> Status) {
        // If entering the context fails, the object would leak, so that is tried twice. The `calls`
        // are made at most once.
        let mut calls = Some(calls);
        let mut attempt = || self.run_raw(|api| calls.take().map_or(Ok(()), |calls| calls(api)));
        let _ = attempt().or_else(|_| attempt());
    }

    /// As [`Self::run`], but it returns the driver's own status and ignores a sticky error. It is
    /// for destructors, and for the worker threads of a transfer.
    pub fn run_raw(&self, calls: impl FnOnce(&A) -> Status) -> Status {
        self.entered(|_| self.relaxed(calls))
    }

    /// Whether the driver is still running. When it shuts down at exit, it unmaps the pinned memory that it
    /// allocated.
    pub fn is_alive(&self) -> bool {
        self.entered(|_| Ok(())).is_ok()
    }

    /// Makes `calls` in the relaxed capture mode. In any other mode, a wait or an allocation
    /// invalidates a capture that any thread has begun.
    #[inline]
    fn relaxed<T>(&self, calls: impl FnOnce(&A) -> Status<T>) -> Status<T> {
        // SAFETY: neither exchange takes a handle.
        let previous = unsafe { self.api.exchange_capture_mode(A::RELAXED_CAPTURE) };
        let result = calls(self.api);
        // SAFETY: the exchange takes no handle.
        let _ = previous.and_then(|mode| unsafe { self.api.exchange_capture_mode(mode) });
        result
    }

    /// Makes `calls` with this context current, and then restores the thread's own.
    #[inline]
    fn entered<T>(&self, calls: impl FnOnce(&A) -> Status<T>) -> Status<T> {
        // SAFETY: the context lives as long as `self`.
        let previous = unsafe { self.api.enter(self.handle)? };
        let result = calls(self.api);
        if let Some(previous) = previous {
            // A failure to leave the context is ignored, because the calls have taken effect already.
            // SAFETY: this undoes the `enter` above.
            let _ = unsafe { self.api.leave(previous) };
        }
        result
    }

    /// The stream for the host's reads and writes. The calling thread must have entered the
    /// context.
    pub fn transfer_stream(&self) -> Status<Handle> {
        let mut stream = lock(&self.transfer_stream);
        match *stream {
            Some(stream) => Ok(stream),
            // SAFETY: the call takes no handle.
            None => Ok(*stream.insert(unsafe { self.api.create_stream()? })),
        }
    }
}

impl<A: StreamApi> Drop for NativeContext<A> {
    fn drop(&mut self) {
        for event in lock(&self.spare_events).drain(..) {
            // SAFETY: the pool owns its events.
            self.release(|api| unsafe { api.destroy_event(event) });
        }
        if let Some(stream) = lock(&self.transfer_stream).take() {
            // SAFETY: we created the stream, and it is idle.
            self.release(|api| unsafe { api.destroy_stream(stream) });
        }
        // SAFETY: every buffer of the context has been dropped, so no transfer is running.
        self.release(|api| unsafe { self.staging.clear(api) });
        if *self.destroys.get_mut() {
            // SAFETY: the context is ours, and nothing in it is left.
            let _ = unsafe { self.api.destroy_context(self.handle) };
        }
    }
}

pub struct StreamContext<A: StreamApi>(pub(super) Arc<NativeContext<A>>);

impl<A: StreamApi> StreamContext<A> {
    /// Wraps a context, which stays the caller's until [`StreamContext::take_ownership`].
    ///
    /// # Safety
    /// The context outlives the result and every object made from it.
    pub unsafe fn new(api: &'static A, handle: Handle) -> Self {
        Self(Arc::new(NativeContext {
            api,
            handle,
            destroys: AtomicBool::new(false),
            sticky_error: StickyError::default(),
            spare_events: Mutex::default(),
            transfer_stream: Mutex::default(),
            staging: Staging::default(),
            exported_functions: ExportedFunctions::default(),
        }))
    }

    /// Arranges for the context to be destroyed after its last use. Returns `false` if that was arranged
    /// already.
    ///
    /// # Safety
    /// Nothing else destroys the context.
    pub unsafe fn take_ownership(&self) -> bool {
        !self.0.destroys.swap(true, Ordering::Relaxed)
    }
}

impl<A: StreamApi> ContextImpl for StreamContext<A> {
    fn handle(&self) -> Handle {
        self.0.handle
    }

    unsafe fn bytes_from(&self, memory: Handle) -> Result<usize> {
        // SAFETY: the driver takes any address.
        let range = self.0.run("import the memory", |api| unsafe { api.address_range(memory) })?;
        Ok(range.end.saturating_sub(memory))
    }

    fn create_queue(&self, _: &BackendDevice, _: bool) -> Result<Arc<dyn QueueImpl>> {
        Ok(Stream::create(&self.0)?)
    }

    fn allocate(
        &self,
        device: &BackendDevice,
        bytes: usize,
        placement: Placement,
    ) -> Result<Box<dyn MemoryImpl>> {
        Ok(Box::new(DeviceMemory::allocate(&self.0, device, bytes, placement)?))
    }

    fn pointer_info(&self, pointer: Handle) -> Result<Option<PointerInfo>> {
        // SAFETY: the driver takes any address.
        self.0.run("find where the memory is", |api| unsafe { api.pointer_info(pointer) })
    }

    fn has_graphs(&self) -> bool {
        true
    }

    fn toolchain(&self) -> Toolchain<'_> {
        Toolchain::Driver(self)
    }

    unsafe fn load(&self, device: &BackendDevice, code: Code<'_>) -> Result<Box<dyn BundleImpl>> {
        Ok(Box::new(Bundle(match code {
            Code::Source { text, options } => {
                Module::compile(&self.0, device, &"the source", text, options)?
            }
            Code::Binary(bytes) => {
                let binary = Binary::new(A::BACKEND, bytes)?;
                // SAFETY: the caller's promise.
                unsafe { Module::load(&self.0, &{ binary.format }, binary)? }
            }
        })))
    }

    fn create_fault_page(&self, _: &BackendDevice) -> Result<Box<dyn FaultPage>> {
        Ok(Box::new(MappedPage::allocate(&self.0)?))
    }
}

impl<A: StreamApi> KernelBuilder for StreamContext<A> {
    fn settings(&self, request: BuildRequest<'_>) -> Result<CompilerSettings> {
        let mut settings = self.0.api.settings(request)?;
        settings.options.push(A::LINE_INFO.into());
        Ok(settings)
    }

    unsafe fn compile(
        &self,
        request: BuildRequest<'_>,
        code: &[u8],
        options: &[CString],
    ) -> Result<Box<dyn KernelImpl>> {
        let module = Module::for_rust(&self.0, request, &String::from_utf8_lossy(code), options)?;
        Function::for_rust(&module, request)
    }

    unsafe fn load_binary(
        &self,
        request: BuildRequest<'_>,
        binary: &[u8],
    ) -> Result<Box<dyn KernelImpl>> {
        let (what, binary) =
            (format!("kernel `{}`", request.name()), Binary::new(A::BACKEND, binary)?);
        // SAFETY: the caller's promise.
        Function::for_rust(&unsafe { Module::load(&self.0, &what, binary)? }, request)
    }
}
