//! One allocation of a buffer, as the host reaches it.

use std::sync::Arc;
use std::{ptr, slice};

use crate::hal::MemoryImpl;
use crate::{Aspect, Context, Errc, Error, Pod, Result};

/// It has at least one byte.
// The fields drop in this order: the memory goes before its context.
#[derive(Clone)]
pub struct Place {
    pub(crate) memory: Arc<dyn MemoryImpl>,
    pub(crate) bytes: usize,
    pub(crate) context: Context,
}

/// `len` zeros, or an error in place of an abort.
pub(crate) fn zeroed_vec<T: Pod>(len: usize) -> Result<Vec<T>> {
    bytemuck::try_zeroed_vec(len).map_err(|()| {
        let message = format!(
            "cannot bring a buffer of {} bytes to the host, which is out of memory. Free some, or \
             use smaller buffers.",
            len * size_of::<T>()
        );
        Error::new(Errc::MemoryAllocation, message)
    })
}

impl Place {
    /// The address, if the memory is the host's own.
    pub(crate) fn on_host(&self) -> Option<*mut u8> {
        let is_native = self.context.devices()[0].has(Aspect::Native);
        is_native.then(|| ptr::with_exposed_provenance_mut(self.memory.handle()))
    }

    /// # Safety
    /// The two are distinct and equally long, `self` is initialised, nothing writes it meanwhile, and
    /// nothing else uses `to`.
    pub(crate) unsafe fn copy_to(&self, to: &Self) -> Result<()> {
        // SAFETY: the caller's promise. Host memory is zeroed first, so that it is initialised even if
        // the read fails.
        unsafe {
            match (self.on_host(), to.on_host()) {
                (Some(from), _) => to.memory.write(slice::from_raw_parts(from, self.bytes)),
                (None, Some(to)) => {
                    to.write_bytes(0, self.bytes);
                    self.memory.read(slice::from_raw_parts_mut(to, self.bytes))
                }
                (None, None) => {
                    let mut staged = zeroed_vec(self.bytes)?;
                    self.memory.read(&mut staged).and_then(|()| to.memory.write(&staged))
                }
            }
        }
    }
}
