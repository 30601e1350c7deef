//! Readings of a device's global clock.

use std::ptr::{null_mut, with_exposed_provenance_mut as native};
use std::sync::Arc;

use sycl_core::Result;
use sycl_core::hal::{EventImpl, Handle, Timestamp, lock, ours};
use sycl_driver::call;
use sycl_driver::raw::exposed;
use sycl_driver::status::Status;

use crate::event::ZeEvent;
use crate::immediate::Work;
use crate::queue::ZeQueue;

#[derive(Clone, Copy)]
pub struct Timer {
    pub ticks_per_second: f64,
    /// The count wraps around after this many bits.
    pub valid_bits: u32,
}

impl Timer {
    /// The shorter way around.
    fn seconds_between(self, start: u64, end: u64) -> f64 {
        let unused = 64 - self.valid_bits.clamp(32, 64);
        ((end.wrapping_sub(start) << unused).cast_signed() >> unused) as f64 / self.ticks_per_second
    }
}

pub struct ZeTimestamp {
    written: Arc<ZeEvent>,
    slot: Handle,
    timer: Timer,
}

impl ZeTimestamp {
    pub fn take(queue: &ZeQueue) -> Status<Self> {
        let (scope, mut slot) = (&queue.scope, 0);
        let written = ZeEvent::signalled_by(scope, |event| {
            slot = lock(&scope.events).slot_of(scope, exposed(event))?;
            // SAFETY: the slot is the event's, and both live as long as the context.
            queue.submit(Work::Compute, |list| unsafe {
                let to = native(slot);
                call!(
                    scope.loader,
                    zeCommandListAppendWriteGlobalTimestamp(list, to, event, 0, null_mut())
                )
            })
        })?;
        Ok(Self { written, slot, timer: queue.gpu.timer })
    }

    fn ticks(&self) -> Result<u64> {
        // SAFETY: the device has written the slot, which is this event's alone.
        self.written.wait().map(|()| unsafe { native::<u64>(self.slot).read() })
    }
}

impl Timestamp for ZeTimestamp {
    fn wait(&self) -> Result<()> {
        self.written.wait()
    }

    fn since(&self, other: &dyn Timestamp) -> Result<f64> {
        Ok(self.timer.seconds_between(ours::<Self>(other).ticks()?, self.ticks()?))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_interval_may_run_backwards_or_across_a_wrap() {
        let timer = super::Timer { ticks_per_second: 2.0, valid_bits: 36 };
        assert_eq!(timer.seconds_between((1 << 36) - 3, 5), 4.0);
        assert_eq!(timer.seconds_between(5, (1 << 36) - 3), -4.0);
    }
}
