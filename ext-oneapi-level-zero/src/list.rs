//! The regular command lists that carry commands to an imported command queue.

use std::collections::VecDeque;
use std::ptr::{null_mut, with_exposed_provenance_mut as native};
use std::sync::Arc;

use sycl_core::hal::Handle;
use sycl_driver::raw::exposed;
use sycl_driver::status::Status;
use sycl_driver::{call, fetch};

use crate::context::Scope;
use crate::driver::{Loader, typed};
use crate::event::ZeEvent;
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

/// Each list ends with an event, and not a fence: a fence would have to be destroyed before the
/// queue, which its owner may destroy first.
pub struct Lists {
    scope: Arc<Scope>,
    device: Handle,
    ordinal: u32,
    /// Oldest first, each with the event that says when it can be used again.
    executed: VecDeque<(Handle, Arc<ZeEvent>)>,
}

impl Lists {
    pub fn new(scope: &Arc<Scope>, device: Handle, ordinal: u32) -> Self {
        Self { scope: scope.clone(), device, ordinal, executed: VecDeque::new() }
    }

    fn empty_list(&mut self) -> Status<Handle> {
        let (loader, context) = (self.scope.loader, self.scope.raw());
        if let Some(&(list, ref done)) = self.executed.front()
            && done.is_signalled()?
        {
            // SAFETY: the list is ours, and has finished.
            unsafe { call!(loader, zeCommandListReset(native(list)))? };
            self.executed.pop_front();
            return Ok(list);
        }
        let description = typed!(
            ze_command_list_desc_t,
            ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC,
            commandQueueGroupOrdinal: self.ordinal,
        );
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
        let (loader, mut list) = (self.scope.loader, native(handle));
        // SAFETY: the caller's promise, and the list is ours alone.
        let executed = ZeEvent::signalled_by(&self.scope, |event| unsafe {
            let lists = &raw mut list;
            append(*lists)
                .and_then(|()| barrier(loader, *lists, event))
                .and_then(|()| call!(loader, zeCommandListClose(*lists)))
                .and_then(|()| {
                    call!(
                        loader,
                        zeCommandQueueExecuteCommandLists(native(queue), 1, lists, null_mut())
                    )
                })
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
            unsafe { self.scope.loader.library.zeCommandListDestroy(native(list)) };
        }
    }
}
