//! Stands in for the disk cache on a system where we cannot tell who may have written a file.

use crate::Device;
use crate::hal::Recipe;

pub enum Slot {}

impl Slot {
    pub fn of(_: &Device, _: &Recipe) -> Option<Self> {
        None
    }

    pub fn read(&self) -> Option<Vec<u8>> {
        match *self {}
    }

    pub fn write(&self, _: impl FnOnce() -> Option<Vec<u8>>) {
        match *self {}
    }
}
