//! The immediate lists behind one queue.
//!
//! All lists of one engine share the engine's ring buffer, so a copy on the compute engine waits for every
//! queue's earlier kernels. A queue of ours therefore gives copies between the host and the device to a
//! second list, on a copy engine. The queue stays on that list until a command needs the compute engine, so
//! that a queue which only copies never waits for unrelated kernels. An event orders each change of list.
//!
//! Every GPU gets immediate lists. Intel's Unified Runtime prefers regular lists on some GPUs, but only for
//! speed: it moved one GPU at a time to immediate lists after measuring, from DG2 on, and moved Meteor Lake
//! and Arrow Lake back (intel/llvm pull request 19950). The one fault of immediate lists that its history
//! names is in DG2's copies of regions, which `device.rs` avoids.

use std::collections::VecDeque;
use std::ptr::with_exposed_provenance_mut as native;
use std::sync::Arc;

use sycl_core::hal::Handle;
use sycl_driver::raw::exposed;
use sycl_driver::status::Status;
use sycl_driver::{call, fetch};

use crate::context::NativeContext;
use crate::device::Gpu;
use crate::event::ZeEvent;
use crate::list::{barrier, wait_for};
use crate::memory::type_and_device;
use crate::structure::blank;
use crate::sys::ze::*;

/// The fewest bytes for which a copy is worth a change to the copy engine's list.
const LONG_COPY: usize = 64 << 10;

/// What a command needs of the engine that runs it.
#[derive(Clone, Copy)]
pub enum CommandKind {
    Compute,
    Copy {
        from: Handle,
        to: Handle,
        bytes: usize,
    },
    /// The command only waits or signals, which any engine can do.
    Synchronization,
}

/// Creates an immediate list on the first engine of the queue group `ordinal`. The list runs its commands
/// in order if the driver supports that.
///
/// # Safety
/// The device is the context's, and has the group.
pub unsafe fn create_list(ctx: &NativeContext, gpu: &Gpu, ordinal: u32) -> Status<Handle> {
    let description = ze_command_queue_desc_t {
        ordinal,
        flags: if gpu.driver.keeps_order() { ZE_COMMAND_QUEUE_FLAG_IN_ORDER } else { 0 },
        mode: ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS,
        ..blank()
    };
    let (loader, context, device) = (ctx.loader, ctx.raw(), native(gpu.handle));
    // SAFETY: the caller's promise, and the new list is empty and ours alone.
    unsafe {
        let list = fetch!(loader, zeCommandListCreateImmediate(context, device, &description; _))?;
        // The loader's handle-lifetime check takes a new immediate list for a closed one, and
        // refuses commands until it has been reset.
        if std::env::var_os("ZE_ENABLE_HANDLE_LIFETIME").is_some() {
            call!(loader, zeCommandListReset(list))
                .inspect_err(|_| _ = loader.library.zeCommandListDestroy(list))?;
        }
        Ok(exposed(list))
    }
}

pub struct ImmediateLists {
    ctx: Arc<NativeContext>,
    gpu: &'static Gpu,
    /// The list on the compute engine. It is the queue's native handle, so the queue destroys it.
    compute: Handle,
    /// The queue group of the copy engine. `None` if every command is to stay on the compute list.
    copy_ordinal: Option<u32>,
    /// The list on the copy engine, which is made for the first copy that goes there.
    copy: Option<Handle>,
    /// The list that has the last command, if there has been one.
    current: Option<Handle>,
    /// The event of each change from one list to the other, oldest first. An event may be reset only after
    /// the new list's wait for it has run, which is certain once the next event here is signalled.
    changes: VecDeque<Arc<ZeEvent>>,
    /// The last event that the queue signals. `drain` waits for it before the lists are destroyed, since
    /// the core may record an event after its own last wait for the queue.
    last: Option<Arc<ZeEvent>>,
}

impl ImmediateLists {
    /// # Safety
    /// `compute` is an immediate list of this context and device, which outlives the result.
    pub unsafe fn new(
        ctx: &Arc<NativeContext>,
        gpu: &'static Gpu,
        compute: Handle,
        copy_ordinal: Option<u32>,
    ) -> Self {
        let (copy, current, changes, last) = Default::default();
        Self { ctx: ctx.clone(), gpu, compute, copy_ordinal, copy, current, changes, last }
    }

    /// The list that suits a copy between these addresses, without ordering it after other
    /// commands. Only copies between the host and the device go to the copy engine, as in Intel's
    /// own runtime.
    pub fn list_for_copy(&mut self, from: Handle, to: Handle) -> Status<Handle> {
        let Some(ordinal) = self.copy_ordinal else { return Ok(self.compute) };
        let types = [type_and_device(&self.ctx, from)?.0, type_and_device(&self.ctx, to)?.0];
        let is_on_host = |it| matches!(it, ZE_MEMORY_TYPE_HOST | ZE_MEMORY_TYPE_UNKNOWN);
        if !types.contains(&ZE_MEMORY_TYPE_DEVICE) || !types.into_iter().any(is_on_host) {
            return Ok(self.compute);
        }
        match self.copy {
            Some(list) => Ok(list),
            // SAFETY: the ordinal is one of the device's.
            None => Ok(*self.copy.insert(unsafe { create_list(&self.ctx, self.gpu, ordinal)? })),
        }
    }

    /// The list for the queue's next command. What is appended there follows all earlier commands of the
    /// other list.
    #[inline]
    pub fn list_for(&mut self, work: CommandKind) -> Status<Handle> {
        let current = self.current.unwrap_or(self.compute);
        let next = match work {
            CommandKind::Copy { from, to, bytes }
                if bytes >= LONG_COPY || current != self.compute =>
            {
                self.list_for_copy(from, to)?
            }
            CommandKind::Synchronization => current,
            _ => self.compute,
        };
        if next != current && self.current.is_some() {
            self.change_list(current, next)?;
        }
        Ok(*self.current.insert(next))
    }

    /// Makes the list `to` wait for all that is in the list `from`.
    #[cold]
    fn change_list(&mut self, from: Handle, to: Handle) -> Status {
        while self.changes.get(1).map(|next| next.is_signalled()).transpose()? == Some(true) {
            self.changes.pop_front();
        }
        let done = self.signal_on(from)?;
        // SAFETY: the list and the event are alive, and `changes` keeps the event until the wait has run.
        unsafe { wait_for(self.ctx.loader, native(to), done.handle)? };
        self.changes.push_back(done);
        Ok(())
    }

    /// An event after all that is in the queue.
    pub fn signal(&mut self) -> Status<Arc<ZeEvent>> {
        let list = self.list_for(CommandKind::Synchronization)?;
        self.signal_on(list)
    }

    fn signal_on(&mut self, list: Handle) -> Status<Arc<ZeEvent>> {
        // SAFETY: the list lives as long as `self`, which the caller has to itself.
        let append = |event| unsafe { barrier(self.ctx.loader, native(list), event) };
        Ok(self.last.insert(ZeEvent::signalled_by(&self.ctx, append)?).clone())
    }

    /// Moves the queue to its compute list for good. Foreign code gets only that list, and expects
    /// its work there to follow all earlier commands.
    pub fn leave_the_copy_engine(&mut self) {
        self.copy_ordinal = None;
        if self.list_for(CommandKind::Compute).is_err() {
            self.synchronize(u64::MAX);
            self.current = Some(self.compute);
        }
    }

    /// Waits for the lists without an event, for at most this many nanoseconds each, if the driver can.
    pub fn synchronize(&self, timeout: u64) {
        let Some(synchronize) = self.ctx.loader.synchronize_list else { return };
        for list in self.copy.into_iter().chain([self.compute]) {
            // SAFETY: the list lives as long as `self`.
            unsafe { synchronize(native(list), timeout) };
        }
    }

    /// Waits for the commands that the core does not know of, so that the lists can be destroyed.
    pub fn drain(&mut self) {
        // The last change of list may have no event after it.
        if !self.changes.is_empty() && self.signal().is_err() {
            self.synchronize(u64::MAX);
        }
        let _ = self.last.take().map(|last| last.synchronize());
    }
}

impl Drop for ImmediateLists {
    fn drop(&mut self) {
        if let Some(list) = self.copy {
            // SAFETY: the list is ours, and the queue has drained it.
            unsafe { self.ctx.loader.library.zeCommandListDestroy(native(list)) };
        }
    }
}
