//! The allocations behind a buffer's elements, as the host reaches them.

use std::ops::Range;
use std::sync::Arc;
use std::{ptr, slice};

use bytemuck::Pod;

use crate::backend::{Address, Errc, Error, MemoryImpl, Result};
use crate::context::Context;
use crate::trace;

/// The size of the host's staging buffer, through which a copy between two devices goes piece by
/// piece.
const STAGING: usize = 8 << 20;

/// A range of one allocation, never empty.
// The fields drop in this order: the memory goes before its context.
#[derive(Clone)]
pub(super) struct Segment {
    pub memory: Arc<dyn MemoryImpl>,
    pub bytes: Range<usize>,
    pub context: Context,
}

/// The segments that together hold a region's elements, in order. There are several if its parts
/// were last written in different contexts.
#[derive(Clone, Default)]
pub struct Segments(pub(super) Vec<Segment>);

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

impl Segment {
    pub fn address(&self) -> Address {
        Address { memory: self.memory.handle(), offset: self.bytes.start }
    }

    fn on_host(&self) -> Option<*mut u8> {
        Some(self.memory.host_address()?.wrapping_add(self.bytes.start))
    }

    /// A part of the segment. `bytes` count from the segment's start.
    pub fn part(&self, bytes: Range<usize>) -> Self {
        Self { bytes: self.bytes.start + bytes.start..self.bytes.start + bytes.end, ..self.clone() }
    }

    /// # Safety
    /// The two segments are distinct and equally long, `self` is initialised, nothing writes it
    /// meanwhile, and nothing else uses `to`.
    pub unsafe fn copy_to(&self, to: &Self) -> Result<()> {
        let (len, offset) = (self.bytes.len(), to.bytes.start);
        // Within one backend, memory that the host can address is staged like any other, since
        // Level Zero forbids a copy with another context's pinned memory.
        let backends_differ = self.context.backend() != to.context.backend();
        // SAFETY: the caller's promise. What the host can address came from a driver or was zeroed.
        unsafe {
            let direct = match (self.on_host(), to.on_host()) {
                (Some(from), Some(to)) => {
                    ptr::copy_nonoverlapping(from, to, len);
                    Some(Ok(()))
                }
                (Some(from), None) => backends_differ
                    .then(|| to.memory.write(offset, slice::from_raw_parts(from, len))),
                (None, Some(to)) => backends_differ.then(|| {
                    self.memory.read(self.bytes.start, slice::from_raw_parts_mut(to, len))
                }),
                (None, None) => to.memory.fetch(offset, &*self.memory, self.bytes.clone()),
            };
            if let Some(copied) = direct {
                return copied;
            }
            let mut staged = zeroed_vec(len.min(STAGING))?;
            (0..len).step_by(STAGING).try_for_each(|done| {
                let piece = &mut staged[..STAGING.min(len - done)];
                self.memory.read(self.bytes.start + done, piece)?;
                to.memory.write(offset + done, piece)
            })
        }
    }
}

impl Segments {
    /// Each segment, with the range of the region's bytes that it holds.
    pub(super) fn with_ranges(&self) -> impl Iterator<Item = (&Segment, Range<usize>)> {
        self.0.iter().scan(0, |end, segment| {
            *end += segment.bytes.len();
            Some((segment, *end - segment.bytes.len()..*end))
        })
    }

    /// The address of the elements, if they are in one segment that the host can use in place.
    pub(super) fn on_host(&self) -> Option<*mut u8> {
        if let [only] = &self.0[..] { only.on_host() } else { None }
    }

    /// Copies the segments into `to`, which is as long as they are together.
    ///
    /// # Safety
    /// The segments are initialised, and nothing writes them meanwhile.
    pub(crate) unsafe fn read(&self, to: &mut [u8]) -> Result<()> {
        let _span = trace::span(format_args!("read {} bytes", to.len()));
        // SAFETY: the caller's promise, and each part is as long as its segment.
        self.with_ranges().try_for_each(|(segment, part)| unsafe {
            let to = &mut to[part];
            let Some(from) = segment.on_host() else {
                return segment.memory.read(segment.bytes.start, to);
            };
            ptr::copy_nonoverlapping(from, to.as_mut_ptr(), to.len());
            Ok(())
        })
    }

    /// Overwrites the segments with `from`, which is as long as they are together.
    ///
    /// # Safety
    /// Nothing else uses the segments meanwhile.
    pub(crate) unsafe fn write(&self, from: &[u8]) -> Result<()> {
        let _span = trace::span(format_args!("write {} bytes", from.len()));
        // SAFETY: the caller's promise, and each part is as long as its segment.
        self.with_ranges().try_for_each(|(segment, part)| unsafe {
            let from = &from[part];
            let Some(to) = segment.on_host() else {
                return segment.memory.write(segment.bytes.start, from);
            };
            ptr::copy_nonoverlapping(from.as_ptr(), to, from.len());
            Ok(())
        })
    }
}
