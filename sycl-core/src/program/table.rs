//! The kernels that one device has built in one context. A launch finds its own with no lock.

use std::sync::{Mutex, OnceLock};

use super::build::Built;
use crate::backend::{Program, Result, lock};

#[derive(Default)]
pub(crate) struct KernelTable {
    /// The kernels by [`Program::index`]. Each chunk is twice as long as the one before, so the table grows
    /// without moving a kernel that a launch is reading.
    chunks: [OnceLock<Box<[OnceLock<Built>]>>; 32],
    /// Held while compiling, so that racing first launches compile once.
    building: Mutex<()>,
}

impl KernelTable {
    /// The compiled `program`, from `build` the first time. A failure is not remembered.
    #[inline]
    pub fn get(&self, program: &Program, build: impl FnOnce() -> Result<Built>) -> Result<&Built> {
        let number = program.index + 1;
        let len = 1 << number.ilog2();
        let chunk = self.chunks[number.ilog2() as usize]
            .get_or_init(|| (0..len).map(|_| OnceLock::new()).collect());
        let place = &chunk[number - len];
        place.get().map_or_else(|| self.fill(place, build), Ok)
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
