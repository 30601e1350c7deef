//! The interpreter's memories. They are sparse, so a test can have a slice of 2^40 elements.

use std::collections::BTreeMap;

/// A buffer, or a group's local memory. Positions count bytes from the pointer that the kernel gets.
#[derive(Clone, Debug, Default)]
pub struct Memory {
    /// The bytes that the kernel may use.
    start: u64,
    end: u64,
    /// Decides what the bytes hold at first. Without a seed they are undefined, and with zero they are zeros.
    seed: Option<u64>,
    written: BTreeMap<u64, u8>,
    /// The end of the furthest access.
    reached: u64,
}

impl Memory {
    /// Random bytes, which do not depend on `start`. With a `seed` of zero they are all zero.
    pub fn new(start: u64, bytes: u64, seed: u64) -> Self {
        Self { start, end: start + bytes, seed: Some(seed), reached: start, ..Self::default() }
    }

    pub(super) fn undefined(bytes: u64) -> Self {
        Self { end: bytes, ..Self::default() }
    }

    /// The byte at this distance from the start, unless it is undefined.
    pub fn byte(&self, at: u64) -> Option<u8> {
        self.written.get(&at).copied().or_else(|| self.first_byte(at))
    }

    fn first_byte(&self, at: u64) -> Option<u8> {
        let mixed = at.wrapping_add(self.seed?).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        Some(((mixed ^ mixed >> 29).wrapping_mul(self.seed?) >> 56) as u8)
    }

    /// Each byte that differs from what it was at first, with its distance from the start.
    pub fn changes(&self) -> impl Iterator<Item = (u64, u8)> {
        let written = self.written.iter().map(|(&at, &byte)| (at, byte));
        written.filter(|&(at, byte)| self.first_byte(at) != Some(byte))
    }

    /// The fewest bytes that would have served every access so far.
    pub fn used_bytes(&self) -> u64 {
        self.reached - self.start
    }

    /// The distance from the start of the scalar at `index`.
    fn reach(&mut self, index: u64, bytes: u64) -> Result<u64, String> {
        let is_inside = |at: &u64| self.start <= *at && at.saturating_add(bytes) <= self.end;
        let at = (index.checked_mul(bytes).filter(is_inside))
            .ok_or_else(|| format!("the index {index} is outside its memory"))?;
        self.reached = self.reached.max(at + bytes);
        Ok(at - self.start)
    }

    pub(super) fn load(&mut self, index: u64, bytes: u64) -> Result<u64, String> {
        let at = self.reach(index, bytes)?;
        (at..at + bytes)
            .try_rfold(0, |bits, at| Some(bits << 8 | u64::from(self.byte(at)?)))
            .ok_or_else(|| format!("nothing has written the byte {at} of local memory"))
    }

    pub(super) fn store(&mut self, index: u64, bytes: u64, bits: u64) -> Result<(), String> {
        let at = self.reach(index, bytes)?;
        self.written.extend((at..at + bytes).zip(bits.to_le_bytes()));
        Ok(())
    }
}
