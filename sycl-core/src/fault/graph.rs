//! Where the launches in a driver's graph report faults. A graph's arguments are fixed, so each kernel
//! keeps one slot for all replays, and the host reads the slot even while later replays run.

use std::ptr;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use super::{FaultSlot, describe};
use crate::backend::{ContextImpl, Error, FAULT_SLOTS, FaultPage, Program, Result, lock};
use crate::device::Device;

/// One fault slot for each kernel of a graph.
#[derive(Default)]
pub(crate) struct GraphFaultSlots {
    pages: Vec<Box<dyn FaultPage>>,
    /// The kernel of each slot in use.
    programs: Vec<&'static Program>,
}

impl GraphFaultSlots {
    pub fn slot_for(
        &mut self,
        program: &'static Program,
        context: &dyn ContextImpl,
        device: &Device,
    ) -> Result<FaultSlot<'static>> {
        let known = self.programs.iter().position(|&it| ptr::eq(it, program));
        let number = known.unwrap_or(self.programs.len());
        if number == self.pages.len() * FAULT_SLOTS {
            self.pages.push(context.create_fault_page(device.hal())?);
        }
        self.programs.extend(known.is_none().then_some(program));
        let codes = self.pages[number / FAULT_SLOTS].handle();
        Ok(FaultSlot { page: None, codes, index: number % FAULT_SLOTS, log: None })
    }

    pub fn is_empty(&self) -> bool {
        self.programs.is_empty()
    }

    /// Empties the slots, and returns the error of each kernel that has faulted.
    pub fn collect(&mut self, device: &Device) -> Vec<Error> {
        let mut errors = Vec::new();
        for (page, programs) in self.pages.iter_mut().zip(self.programs.chunks(FAULT_SLOTS)) {
            match page.collect(programs.len()) {
                Ok(faults) => errors.extend(
                    faults.into_iter().map(|(slot, fault)| describe(fault, programs[slot], device)),
                ),
                Err(error) => errors.push(error),
            }
        }
        errors
    }
}

/// Tells which replays of one graph have faulted. Replays are numbered from 1.
pub(crate) struct ReplayFaults(Mutex<State>);

/// Where a graph's launches report.
pub(crate) enum ReplaySlots {
    Own(GraphFaultSlots),
    /// The graph is the application's, and may have captured launches.
    Captured(Arc<CapturedFaults>),
}

struct State {
    slots: ReplaySlots,
    /// The number of replays so far.
    started: u64,
    /// Each fault with the last replay that can have caused it.
    faults: Vec<(u64, Error)>,
}

impl ReplayFaults {
    pub fn new(slots: ReplaySlots) -> Self {
        Self(Mutex::new(State { slots, started: 0, faults: Vec::new() }))
    }

    /// Numbers a replay that is about to reach the driver.
    pub fn start(&self) -> u64 {
        let mut state = lock(&self.0);
        state.started += 1;
        state.started
    }

    /// The error of a replay that has finished. A slot does not tell which replay faulted, so every
    /// replay that could have caused the fault gets the error.
    pub fn error_of(&self, replay: u64, device: &Device) -> Option<Error> {
        let state = &mut *lock(&self.0);
        let errors = match &mut state.slots {
            ReplaySlots::Own(slots) => slots.collect(device),
            ReplaySlots::Captured(captured) => captured.collect(device),
        };
        if let Some(error) = errors.into_iter().next() {
            state.faults.push((state.started, error));
        }
        let suspect = state.faults.partition_point(|fault| fault.0 < replay);
        state.faults.get(suspect).map(|fault| fault.1.clone())
    }
}

/// The fault slots of the launches that the application has captured into its own graphs. Nothing
/// tells when those graphs are destroyed, so the slots live as long as the context.
#[derive(Default)]
pub(crate) struct CapturedFaults {
    has_slots: AtomicBool,
    /// The slots, and the faults that have been read from them but not reported.
    slots: Mutex<(GraphFaultSlots, Vec<Error>)>,
}

impl CapturedFaults {
    pub fn slot_for(
        &self,
        program: &'static Program,
        context: &dyn ContextImpl,
        device: &Device,
    ) -> Result<FaultSlot<'static>> {
        if !program.plan.prints.is_empty() {
            let action = format!("launch kernel `{}`, which prints,", program.info.short_name());
            return Err(Error::while_capturing(device.backend(), &action));
        }
        self.with_slots(|slots| slots.slot_for(program, context, device))
    }

    /// Lends the slots to `take`, for a launch that goes into a graph of the application's.
    pub fn with_slots<T>(&self, take: impl FnOnce(&mut GraphFaultSlots) -> T) -> T {
        self.has_slots.store(true, Ordering::Relaxed);
        take(&mut lock(&self.slots).0)
    }

    /// As [`GraphFaultSlots::collect`].
    fn collect(&self, device: &Device) -> Vec<Error> {
        lock(&self.slots).0.collect(device)
    }

    /// Returns one fault from any replay so far. Each is returned once.
    pub fn report_next(&self, device: &Device) -> Result<()> {
        if !self.has_slots.load(Ordering::Relaxed) {
            return Ok(());
        }
        let (slots, errors) = &mut *lock(&self.slots);
        if errors.is_empty() {
            errors.extend(slots.collect(device).into_iter().rev());
        }
        errors.pop().map_or(Ok(()), Err)
    }
}
