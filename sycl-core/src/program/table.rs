//! The kernels that one device has built in one context. A launch finds the general form of its own with no lock.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, OnceLock};

use super::build::Built;
use super::specialized::Forms;
use crate::backend::{Program, Result, lock};

#[derive(Default)]
pub(crate) struct KernelTable {
    /// The kernels by [`Program::index`]. Each chunk is twice as long as the one before, so the table grows
    /// without moving a kernel that a launch is reading.
    chunks: [OnceLock<Box<[Entry]>>; 32],
    /// Held while compiling a general form, so that racing first launches compile once.
    building: Mutex<()>,
    pub number: TableNumber,
}

/// A number that no other table of the process ever has.
pub(crate) struct TableNumber(pub u64);

impl Default for TableNumber {
    fn default() -> Self {
        static TABLES: AtomicU64 = AtomicU64::new(0);
        Self(TABLES.fetch_add(1, Ordering::Relaxed))
    }
}

#[derive(Default)]
struct Entry {
    general: OnceLock<Built>,
    /// It holds `None` for a program that is never specialised.
    forms: OnceLock<Option<Box<Forms>>>,
}

impl KernelTable {
    #[inline]
    fn entry(&self, program: &Program) -> &Entry {
        let number = program.index + 1;
        let len = 1 << number.ilog2();
        let chunk = self.chunks[number.ilog2() as usize]
            .get_or_init(|| (0..len).map(|_| Entry::default()).collect());
        &chunk[number - len]
    }

    /// The general form of `program`, from `build` the first time. A failure is not remembered.
    #[inline]
    pub fn get(&self, program: &Program, build: impl FnOnce() -> Result<Built>) -> Result<&Built> {
        let place = &self.entry(program).general;
        place.get().map_or_else(|| self.fill(place, build), Ok)
    }

    pub fn has_general_form(&self, program: &Program) -> bool {
        self.entry(program).general.get().is_some()
    }

    /// The specialised forms of `program`, if `decide` gave it any the first time.
    #[inline]
    pub fn forms(
        &self,
        program: &Program,
        decide: impl FnOnce() -> Option<Forms>,
    ) -> Option<&Forms> {
        let place = &self.entry(program).forms;
        // `decide` may build a kernel, which may run a callback, so no other thread is made to wait for it.
        let decided = place.get().unwrap_or_else(|| {
            let forms = decide().map(Box::new);
            place.get_or_init(|| forms)
        });
        decided.as_deref()
    }

    #[cold]
    fn fill<'a>(
        &self,
        place: &'a OnceLock<Built>,
        build: impl FnOnce() -> Result<Built>,
    ) -> Result<&'a Built> {
        let _building = lock(&self.building);
        place.get().map_or_else(|| build().map(|built| place.get_or_init(|| built)), Ok)
    }
}
