//! Copies between a buffer and the host's memory, which the caller gives as a plain pointer and
//! does not wait for.

use std::{ptr, slice};

use sycl_abi::Aspect;

use super::Part;
use crate::backend::{Errc, Error, Handle, Placement, Result};
use crate::command::Queue;
use crate::memory::{Intent, PendingTransfers};
use crate::order::Event;

impl Queue {
    /// Copies a part to the address `host` if `is_written` is not set, and otherwise from it. It
    /// runs as a [host task](Queue::host_task) does.
    ///
    /// # Safety
    /// No call that conflicts on the part runs beside this one. `host` is not null and has as many
    /// bytes, which stay valid, and free of conflicting uses, until the command has finished.
    #[doc(hidden)]
    pub unsafe fn transfer(
        &self,
        part: &Part<'_>,
        host: Handle,
        is_written: bool,
    ) -> Result<Event> {
        self.ordered().expect_running("copy between a buffer and the host with it")?;
        let context = self.context();
        if context.has_pointers()
            && !self.device().has(Aspect::Native)
            && context.identify(host)?.is_some_and(|it| it.0 == Placement::Device)
        {
            let message = "cannot copy between a buffer and a device's pointer. Copy in a native \
                           command, or through the host's memory.";
            return Err(Error::of(self.backend(), Errc::Invalid, message));
        }
        let (region, mut pending) = (&*part.0, PendingTransfers::default());
        let intent = if is_written { Intent::Replace } else { Intent::Read };
        let segments = region.segments_for_a_task(self.ordered(), intent, &mut pending)?;
        let (uses, len) = ([region.tracked(intent.access())], region.bytes.len());
        pending.submit_on_host(self.ordered(), "copy", &uses, move |waited| {
            waited?;
            let host = ptr::with_exposed_provenance_mut::<u8>(host);
            // SAFETY: the caller's promise, and the task is ordered as these segments' use.
            unsafe {
                match is_written {
                    true => segments.write(slice::from_raw_parts(host, len)),
                    false => segments.read(slice::from_raw_parts_mut(host, len)),
                }
            }
        })
    }
}
