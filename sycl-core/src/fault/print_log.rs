//! What kernels print, which the host reads when it reads their faults.

use std::io::{self, Write};

use sycl_abi::print::{Format, LOG_WORDS, read_log, words_in_use};

use crate::backend::{ContextImpl, Handle, MemoryImpl, Placement, Program, Result, diagnostics};
use crate::device::Device;

/// The first word of a log that has no entries.
const EMPTY: [u8; 8] = [0; 8];

pub(super) struct PrintLog(Box<dyn MemoryImpl>);

impl PrintLog {
    pub fn new(context: &dyn ContextImpl, device: &Device) -> Result<Self> {
        let memory = context.allocate(device.hal(), 8 * LOG_WORDS, Placement::Device)?;
        // SAFETY: the log is longer than `EMPTY`, and nothing else has the new memory.
        unsafe { memory.write(0, &EMPTY)? };
        Ok(Self(memory))
    }

    pub fn handle(&self) -> Handle {
        self.0.handle()
    }

    fn read(&self, len: usize) -> Result<Vec<u64>> {
        let mut words = vec![0; len.min(LOG_WORDS)];
        // SAFETY: the log is at least as long as `words`, and its launches have finished.
        unsafe { self.0.read(0, bytemuck::cast_slice_mut(&mut words))? };
        Ok(words)
    }

    /// Prints what these launches, which have finished, left in the log, and empties it.
    pub fn print(&self, launches: &[(u64, &'static Program)]) -> Result<()> {
        if launches.iter().all(|launch| launch.1.plan.prints.is_empty()) {
            return Ok(());
        }
        let used = words_in_use(self.read(1)?[0]);
        if used == 0 {
            return Ok(());
        }
        let words = self.read(1 + used)?;
        // SAFETY: the log is longer than `EMPTY`, and no launch is using it now.
        unsafe { self.0.write(0, &EMPTY)? };
        // Unlike `print!`, these writes cannot panic if the stream is closed.
        let emit = |format: &Format, text: String| {
            let _ = match format.to_stderr {
                true => io::stderr().write_all(text.as_bytes()),
                false => io::stdout().write_all(text.as_bytes()),
            };
        };
        let sites = |slot| launches.get(slot).map(|launch: &(_, &Program)| launch.1.plan.prints);
        if !read_log(&words[1..], sites, emit) || used >= LOG_WORDS - 1 {
            diagnostics::warn(format_args!(
                "kernels filled their {} MiB for printing, and the rest is lost. Print from fewer \
                 work-items, or wait for the queue more often.",
                (8 * LOG_WORDS) >> 20
            ));
        }
        Ok(())
    }
}
