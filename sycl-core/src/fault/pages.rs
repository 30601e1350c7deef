//! Gives each launch that can fault a slot to report in, and reads the slots afterwards.
//!
//! A page is read only when every launch on it has finished, because OpenCL cannot read memory that
//! a running kernel may write. So a queue has one *open* page for new launches, and *seals* it
//! whenever it records a fence or is waited for. A sealed page takes no more launches.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use super::print_log::PrintLog;
use super::{Failures, ReplayFaults};
use crate::backend::{
    ContextImpl, Errc, Error, FAULT_SLOTS, Fault, FaultPage, Handle, Program, QueueImpl, Result,
    lock,
};
use crate::device::Device;

pub(super) struct Page {
    memory: Box<dyn FaultPage>,
    /// The log that the page's launches print to. It is allocated for the first kernel that prints.
    log: Option<PrintLog>,
    /// The serial and the kernel of each slot in use.
    launches: Vec<(u64, &'static Program)>,
}

/// Where one launch reports a fault, and prints.
pub(crate) struct FaultSlot<'a> {
    /// The slot's page, for a kernel that runs on the host. `None` in a driver's graph.
    pub page: Option<&'a dyn FaultPage>,
    /// The handle of the page's array of fault codes, in which the slot is at `index`.
    pub codes: Handle,
    pub index: usize,
    /// The handle of the print log, if the kernel prints.
    pub log: Option<Handle>,
}

/// The empty pages of one device in one context, which are kept because they are slow to allocate.
#[derive(Default)]
pub(crate) struct FaultPagePool(Mutex<Vec<Page>>);

impl FaultPagePool {
    pub fn is_empty(&self) -> bool {
        lock(&self.0).is_empty()
    }
}

/// The fault reports that one queue has not read yet.
#[derive(Default)]
pub(crate) struct QueueFaults {
    sealed: VecDeque<Page>,
    open: Option<Page>,
    replays: VecDeque<Replay>,
}

/// A command that replays a driver's graph.
pub(crate) struct Replay {
    pub serial: u64,
    /// Its number among that graph's replays.
    pub number: u64,
    pub graph: Arc<ReplayFaults>,
}

impl QueueFaults {
    pub fn has_open_page(&self) -> bool {
        self.open.is_some()
    }

    pub fn is_full(&self) -> bool {
        self.open.as_ref().is_some_and(|page| page.launches.len() == FAULT_SLOTS)
    }

    /// Whether the open page has a launch of this command.
    pub fn has_launch_of(&self, serial: u64) -> bool {
        self.open.as_ref().and_then(|page| page.launches.last()).is_some_and(|it| it.0 == serial)
    }

    /// Whether a page that has not been read yet has a fault already, or cannot be read.
    pub fn shows_a_fault(&self) -> bool {
        let is_clear =
            |page: &Page| page.memory.peek(page.launches.len()).is_ok_and(|it| it.is_empty());
        !self.sealed.iter().chain(&self.open).all(is_clear)
    }

    /// The slot for the next launch, which stays free until [`QueueFaults::commit`]. The open page
    /// must not be full.
    pub fn next_slot(
        &mut self,
        pool: &FaultPagePool,
        context: &dyn ContextImpl,
        device: &Device,
        needs_log: bool,
    ) -> Result<FaultSlot<'_>> {
        let page = match self.open.take().or_else(|| lock(&pool.0).pop()) {
            Some(page) => page,
            None => Page {
                memory: context.create_fault_page(device.hal())?,
                log: None,
                launches: Vec::new(),
            },
        };
        let page = self.open.insert(page);
        if needs_log && page.log.is_none() {
            page.log = Some(PrintLog::new(context, device)?);
        }
        let log = page.log.as_ref().filter(|_| needs_log).map(PrintLog::handle);
        let (memory, index) = (&*page.memory, page.launches.len());
        Ok(FaultSlot { page: Some(memory), codes: memory.handle(), index, log })
    }

    /// Gives the next slot to a launch of `program` in command `serial`.
    pub fn commit(&mut self, serial: u64, program: &'static Program) {
        if let Some(page) = &mut self.open {
            page.launches.push((serial, program));
        }
    }

    pub fn add_replay(&mut self, replay: Replay) {
        self.replays.push_back(replay);
    }

    /// As `seal`, just before a fence or a wait. With a `queue`, it also enqueues the page's read
    /// there.
    pub fn seal_on(&mut self, queue: Option<&dyn QueueImpl>) {
        if let Some((page, queue)) = self.open.as_mut().zip(queue) {
            page.memory.prefetch(queue);
        }
        self.seal();
    }

    /// Closes the open page, so that it can be read once its launches have finished.
    pub fn seal(&mut self) {
        self.sealed.extend(self.open.take());
    }

    /// Adds to `into` the faults that unfinished launches have reported so far. An error is left for
    /// `collect` to find.
    pub fn peek(&self, device: &Device, into: &mut Failures) {
        for page in self.sealed.iter().chain(&self.open) {
            for (slot, fault) in page.memory.peek(page.launches.len()).unwrap_or_default() {
                let (serial, program) = page.launches[slot];
                into.push(serial, describe(fault, program, device));
            }
        }
    }

    /// Leaks the pages of the launches after command `serial`, which may run on with nothing to tell when they
    /// end.
    pub fn abandon_after(&mut self, serial: u64) {
        self.seal();
        let is_later = |page: &Page| page.launches.last().is_some_and(|last| last.0 > serial);
        let kept = self.sealed.iter().position(is_later).unwrap_or(self.sealed.len());
        self.sealed.drain(kept..).for_each(std::mem::forget);
    }

    /// Reads the reports of the commands up to `completed`, and adds their faults to `into`. A page
    /// that also has a later launch stays unread.
    pub fn collect(
        &mut self,
        completed: u64,
        device: &Device,
        pool: &FaultPagePool,
        into: &mut Failures,
    ) {
        while let Some(replay) = self.replays.pop_front_if(|it| it.serial <= completed) {
            let error = replay.graph.error_of(replay.number, device);
            error.into_iter().for_each(|error| into.push(replay.serial, error));
        }
        let finished =
            |page: &mut Page| page.launches.last().is_none_or(|last| last.0 <= completed);
        while let Some(mut page) = self.sealed.pop_front_if(finished) {
            let printed = page.log.as_ref().map_or(Ok(()), |log| log.print(&page.launches));
            match printed.and_then(|()| page.memory.collect(page.launches.len())) {
                Ok(faults) => {
                    for (slot, fault) in faults {
                        let (serial, program) = page.launches[slot];
                        into.push(serial, describe(fault, program, device));
                    }
                    page.launches.clear();
                    lock(&pool.0).push(page);
                }
                // Nothing is known of these launches, so none may pass for a success.
                Err(error) => {
                    page.launches.iter().for_each(|launch| into.push(launch.0, error.clone()))
                }
            }
        }
    }
}

pub(super) fn describe(fault: Fault, program: &Program, device: &Device) -> Error {
    let info = &program.info;
    let (message, source) = match fault {
        Fault::Panic { message, source } => (message, source),
        Fault::Code(code) => match program.plan.faults.get(code as usize - 1) {
            Some(site) => {
                (site.message.to_string(), Some((site.source.file.into(), site.source.line)))
            }
            None => ("a stray write damaged its fault report".into(), None),
        },
    };
    let place = match source {
        Some((file, line)) => format!("at {file}:{line}"),
        None => format!("in {}", info.file()),
    };
    let message = format!(
        "kernel `{}` faulted {place}: {message}. \
         The buffers that it writes are incomplete; the queue is still usable.",
        info.short_name()
    );
    Error::of(device.backend(), Errc::Kernel, message)
}
