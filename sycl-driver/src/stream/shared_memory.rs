//! How much dynamic shared memory, which SYCL calls local memory, a kernel may be launched with.

use std::sync::atomic::{AtomicU32, Ordering};

use sycl_core::hal::Handle;
use sycl_core::{Errc, Error, Result};

use super::context::NativeContext;
use super::{Attribute, StreamApi};
use crate::status::Status;

/// The most dynamic shared memory that one function is known to take. It starts at zero, and only grows.
#[derive(Default)]
pub(super) struct SharedAllowance(AtomicU32);

impl SharedAllowance {
    /// Makes the driver accept a launch of the function with `bytes` of dynamic shared memory, or fails if the
    /// device has too little.
    ///
    /// # Safety
    /// `function` is a live function of `ctx`, and is the same at each call.
    #[inline]
    pub unsafe fn ensure<A: StreamApi>(
        &self,
        ctx: &NativeContext<A>,
        (function, name): (Handle, &str),
        bytes: u32,
    ) -> Result<()> {
        if bytes <= self.0.load(Ordering::Acquire) {
            return Ok(());
        }
        // SAFETY: the caller's promise.
        unsafe { self.raise(ctx, (function, name), bytes) }
    }

    /// As `ensure`, for a function whose limit the application may have lowered. It fails only if a call
    /// does, so `ensure` comes first.
    ///
    /// # Safety
    /// `function` is a live function of `ctx`, which is current.
    pub unsafe fn restore<A: StreamApi>(
        ctx: &NativeContext<A>,
        function: Handle,
        bytes: u32,
    ) -> Status {
        // SAFETY: the caller's promise.
        unsafe {
            if bytes == 0
                || bytes <= ctx.api.attribute(function, Attribute::MaxDynamicSharedBytes)?
            {
                return Ok(());
            }
            let own = ctx.api.attribute(function, Attribute::StaticSharedBytes)?;
            ctx.api.allow_shared_bytes(function, ctx.api.shared_limits(ctx.handle)?.most - own)
        }
    }

    /// An opt-in always asks for all that the device has. So no thread, and no other import of the function,
    /// can lower the limit under a launch or a graph that relies on it. The limit reserves nothing: a launch
    /// occupies only the bytes that it names.
    ///
    /// # Safety
    /// As for `ensure`.
    #[cold]
    unsafe fn raise<A: StreamApi>(
        &self,
        ctx: &NativeContext<A>,
        (function, name): (Handle, &str),
        bytes: u32,
    ) -> Result<()> {
        let action = format_args!("give kernel `{name}` {bytes} bytes of local memory");
        // SAFETY: the caller's promise.
        let (own, limits) = ctx.run(action, |api| unsafe {
            Ok((
                api.attribute(function, Attribute::StaticSharedBytes)?,
                api.shared_limits(ctx.handle)?,
            ))
        })?;
        let [usual, most] = [limits.usual, limits.most].map(|limit| limit.saturating_sub(own));
        if bytes > most {
            let why = format!(
                "it needs {bytes} bytes of local memory besides the {own} that its code declares, and \
                 the device has {}. Use at most {most}.",
                limits.most
            );
            return Err(Error::cannot_launch(A::BACKEND, name, Errc::KernelArgument, why));
        }
        if bytes > usual {
            // SAFETY: the caller's promise.
            ctx.run(action, |api| unsafe { api.allow_shared_bytes(function, most) })?;
        }
        self.0.fetch_max(if bytes > usual { most } else { usual }, Ordering::Release);
        Ok(())
    }
}
