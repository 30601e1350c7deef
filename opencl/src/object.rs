//! One counted reference to an OpenCL object.

use std::ffi::c_void;

use cl3::context;
use cl3::{command_queue, event, kernel, memory, program};
use sycl_core::Ownership;
use sycl_core::hal::{Handle, MemoryOwner};
use sycl_driver::import::Owner;

use crate::driver::Status;
use crate::exit::Call;

/// The pair of functions that count references to one kind of object.
#[derive(Clone, Copy)]
pub struct Kind {
    retain: unsafe fn(*mut c_void) -> Status,
    release: unsafe fn(*mut c_void) -> Status,
}

impl Kind {
    pub const CONTEXT: Self =
        Self { retain: context::retain_context, release: context::release_context };
    pub const QUEUE: Self = Self {
        retain: command_queue::retain_command_queue,
        release: command_queue::release_command_queue,
    };
    pub const EVENT: Self = Self { retain: event::retain_event, release: event::release_event };
    pub const MEMORY: Self =
        Self { retain: memory::retain_mem_object, release: memory::release_mem_object };
    pub const PROGRAM: Self =
        Self { retain: program::retain_program, release: program::release_program };
    pub const KERNEL: Self =
        Self { retain: kernel::retain_kernel, release: kernel::release_kernel };
}

/// One counted reference to an OpenCL object, which is released on drop. Unlike `opencl3`'s wrappers, this
/// does not panic if the release fails.
pub struct Object {
    handle: Handle,
    kind: Kind,
    owner: Owner,
}

impl Object {
    /// Wraps an object without adding a reference to it.
    ///
    /// # Safety
    /// The caller gives up one reference to `raw`, an object of this kind.
    pub unsafe fn adopt(kind: Kind, raw: *mut c_void) -> Self {
        Self { handle: raw.expose_provenance(), kind, owner: Owner::Runtime }
    }

    /// Makes a new object with `create`, unless calls of this kind are refused at exit.
    ///
    /// # Safety
    /// `create` returns a new reference to an object of this kind.
    pub unsafe fn create(
        kind: Kind,
        call: Call,
        create: impl FnOnce() -> Status<*mut c_void>,
    ) -> Status<Self> {
        // SAFETY: the caller's promise.
        call.run(create).map(|raw| unsafe { Self::adopt(kind, raw) })
    }

    /// Another reference to the same object.
    pub fn try_clone(&self) -> Status<Self> {
        // SAFETY: the object lives as long as `self`.
        unsafe { Self::import(self.kind, raw(self.handle), Ownership::Keep) }
    }

    /// Takes the caller's reference if it is transferred, and adds one of its own if not.
    ///
    /// # Safety
    /// `raw` is a live object of this kind.
    pub unsafe fn import(kind: Kind, raw: *mut c_void, ownership: Ownership) -> Status<Self> {
        let owner = Owner::from(ownership);
        if !owner.destroys() {
            // SAFETY: the caller's promise.
            Call::FollowUp.run(|| unsafe { (kind.retain)(raw) })?;
        }
        Ok(Self { handle: raw.expose_provenance(), kind, owner })
    }

    pub fn handle(&self) -> Handle {
        self.handle
    }

    /// The handle, for a call of the driver. A debug build checks that the call is inside a [`Call`], so
    /// that the tests find any unguarded call, which could reach a driver after it has shut down.
    pub fn raw(&self) -> *mut c_void {
        #[cfg(debug_assertions)]
        assert!(crate::exit::GUARDS.get() > 0, "an OpenCL call is outside the guard against exit");
        raw(self.handle)
    }

    /// Who owns the object. It is `Runtime` if we created the object or the caller transferred it to us.
    pub fn owner(&self) -> MemoryOwner {
        self.owner.kind()
    }

    /// Hands back the ownership that the import was given. For a transferred object that is a new
    /// reference, since dropping `self` still releases its own.
    pub fn give_up(&mut self) -> Status<Ownership> {
        if self.owner.destroys() {
            // SAFETY: the object lives as long as `self`.
            Call::FollowUp.run(|| unsafe { (self.kind.retain)(self.raw()) })?;
        }
        Ok(self.owner.take())
    }

    /// Whether this may be dropped while commands use the object. The driver keeps an object until its
    /// commands have finished, but not an `Ownership::Guard`, so an object with a guard must wait.
    pub fn may_drop_in_use(&self) -> bool {
        !self.owner.has_guard()
    }
}

pub fn raw(handle: Handle) -> *mut c_void {
    std::ptr::with_exposed_provenance_mut(handle)
}

impl Drop for Object {
    fn drop(&mut self) {
        // SAFETY: the reference is ours.
        let _ = Call::FollowUp.run(|| unsafe { (self.kind.release)(self.raw()) });
    }
}
