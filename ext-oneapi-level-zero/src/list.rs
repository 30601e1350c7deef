//! The regular command lists that carry commands to an imported command queue.

use std::collections::VecDeque;
use std::ptr::{null_mut, with_exposed_provenance_mut as native};
use std::sync::Arc;

use sycl_core::hal::Handle;
use sycl_driver::raw::exposed;
use sycl_driver::status::Status;
use sycl_driver::{call, fetch};

use crate::context::NativeContext;
use crate::driver::Loader;
use crate::event::ZeEvent;
use crate::structure::blank;
use crate::sys::ze::*;

/// Holds later commands until all earlier ones have finished, and then signals `event` unless it is
/// null.
///
/// # Safety
/// The objects are alive and of one context, and no other thread appends to the list.
pub unsafe fn barrier(
    loader: &Loader,
    list: ze_command_list_handle_t,
    event: ze_event_handle_t,
) -> Status {
    // SAFETY: the caller's promise.
    unsafe { call!(loader, zeCommandListAppendBarrier(list, event, 0, null_mut())) }
}

/// Holds the list's later commands until `event` is signalled.
///
/// # Safety
/// As for [`barrier`], and the event outlives the wait.
pub unsafe fn wait_for(loader: &Loader, list: ze_command_list_handle_t, event: Handle) -> Status {
    // SAFETY: the caller's promise.
    unsafe { call!(loader, zeCommandListAppendWaitOnEvents(list, 1, &mut native(event))) }
}

/// The lists that have been executed on one command queue, one for each command. Each ends by signalling an
/// event. A Level Zero fence would not do: it must be destroyed before its queue, and the application may
/// destroy an imported queue first.
pub struct RegularLists {
    ctx: Arc<NativeContext>,
    device: Handle,
    ordinal: u32,
    /// Oldest first, each with the event that says when it can be used again.
    executed: VecDeque<(Handle, Arc<ZeEvent>)>,
}

impl RegularLists {
    pub fn new(ctx: &Arc<NativeContext>, device: Handle, ordinal: u32) -> Self {
        Self { ctx: ctx.clone(), device, ordinal, executed: VecDeque::new() }
    }

    /// An empty list: the oldest executed list, reset, if that has finished, and otherwise a new list.
    fn empty_list(&mut self) -> Status<Handle> {
        let (loader, context) = (self.ctx.loader, self.ctx.raw());
        if let Some(&(list, ref done)) = self.executed.front()
            && done.is_signalled()?
        {
            // SAFETY: the list is ours, and has finished.
            unsafe { call!(loader, zeCommandListReset(native(list)))? };
            self.executed.pop_front();
            return Ok(list);
        }
        let description =
            ze_command_list_desc_t { commandQueueGroupOrdinal: self.ordinal, ..blank() };
        // SAFETY: the device is the context's.
        unsafe {
            fetch!(loader, zeCommandListCreate(context, native(self.device), &description; _))
        }
        .map(exposed)
    }

    /// Executes what `append` puts in a list, and returns an event after all that is in the queue.
    ///
    /// # Safety
    /// `queue` is a live command queue of this context, device and ordinal, that no other thread
    /// uses.
    pub unsafe fn execute(
        &mut self,
        queue: Handle,
        append: impl FnOnce(ze_command_list_handle_t) -> Status,
    ) -> Status<Arc<ZeEvent>> {
        let handle = self.empty_list()?;
        let (loader, mut list) = (self.ctx.loader, native(handle));
        // SAFETY: the caller's promise, and the list is ours alone.
        let executed = ZeEvent::signalled_by(&self.ctx, |event| unsafe {
            append(list)?;
            barrier(loader, list, event)?;
            call!(loader, zeCommandListClose(list))?;
            let (queue, fence) = (native(queue), null_mut());
            call!(loader, zeCommandQueueExecuteCommandLists(queue, 1, &raw mut list, fence))
        });
        match &executed {
            Ok(done) => self.executed.push_back((handle, done.clone())),
            // SAFETY: the list is ours, and was not executed.
            Err(_) => _ = unsafe { loader.library.zeCommandListDestroy(list) },
        }
        executed
    }

    pub fn wait(&self) {
        let _ = self.executed.back().map(|(_, done)| done.synchronize());
    }

    /// Destroys each list once it has finished.
    pub fn drain(&mut self) {
        for (list, done) in self.executed.drain(..) {
            let _ = done.synchronize();
            // SAFETY: the list is ours, and has finished.
            unsafe { self.ctx.loader.library.zeCommandListDestroy(native(list)) };
        }
    }
}
