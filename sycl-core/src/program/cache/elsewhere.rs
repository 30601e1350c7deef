//! Stands in for the disk cache on a system where we cannot tell who may have written a file.

use crate::backend::{BackendDevice, CompilerSettings};

pub enum CacheEntry {}

impl CacheEntry {
    pub fn of(_: &BackendDevice, _: &[u8], _: &CompilerSettings) -> Option<Self> {
        None
    }

    pub fn read(&self) -> Option<Vec<u8>> {
        match *self {}
    }

    pub fn write(&self, _: impl FnOnce() -> Option<Vec<u8>>) {
        match *self {}
    }
}
