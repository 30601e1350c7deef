//! Readings of a device's global clock.

use std::ptr::{null_mut, with_exposed_provenance_mut as native};
use std::sync::Arc;

use sycl_core::Result;
use sycl_core::hal::{EventImpl, Handle, Timestamp, lock, ours};
use sycl_driver::call;
use sycl_driver::raw::exposed;
use sycl_driver::status::Status;

use crate::event::ZeEvent;
use crate::immediate::CommandKind;
use crate::queue::ZeQueue;

#[derive(Clone, Copy)]
pub struct Timer {
    pub ticks_per_second: f64,
    /// The count wraps around after this many bits.
    pub valid_bits: u32,
}

impl Timer {
    /// The seconds from `start` to `end`. The counter wraps around, so the difference is taken as
    /// signed in its valid bits.
    fn seconds_between(self, start: u64, end: u64) -> f64 {
        let unused = 64 - self.valid_bits.clamp(32, 64);
        ((end.wrapping_sub(start) << unused).cast_signed() >> unused) as f64 / self.ticks_per_second
    }
}

pub struct ZeTimestamp {
    written: Arc<ZeEvent>,
    address: Handle,
    timer: Timer,
}

impl ZeTimestamp {
    pub fn take(queue: &ZeQueue) -> Status<Self> {
        let (ctx, mut address) = (&queue.ctx, 0);
        let written = ZeEvent::signalled_by(ctx, |event| {
            address = lock(&ctx.events).timestamp_address(ctx, exposed(event))?;
            // SAFETY: the address is the event's, and both live as long as the context.
            queue.submit(CommandKind::Compute, |list| unsafe {
                let to = native(address);
                call!(
                    ctx.loader,
                    zeCommandListAppendWriteGlobalTimestamp(list, to, event, 0, null_mut())
                )
            })
        })?;
        Ok(Self { written, address, timer: queue.gpu.timer })
    }

    fn ticks(&self) -> Result<u64> {
        // SAFETY: the event is signalled, so the device has written the time at `address`, which no other
        // event uses.
        self.written.wait().map(|()| unsafe { native::<u64>(self.address).read() })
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
