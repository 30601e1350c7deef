//! A buffer's elements as an ordinary slice.

use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use bytemuck::Pod;

use super::Slice;
use crate::backend::{Result, fork};
use crate::memory::{Intent, Region, Staged};

/// The elements as a `&[T]`, from [`Slice::read`].
#[must_use]
pub struct ReadGuard<'a, T>(Staged<T>, PhantomData<&'a [T]>);

/// The elements as a `&mut [T]`, from [`Slice::write`].
#[must_use]
pub struct WriteGuard<'a, T: Pod> {
    staged: Staged<T>,
    /// Where the elements go back to. `None` once they have.
    region: Option<&'a Region>,
}

impl<T: Pod> Slice<T> {
    /// Waits for the last write, and lends the elements to the host. If that write failed, returns its
    /// error.
    ///
    /// The guard points at the buffer's memory if the host can reach it, and otherwise holds a copy.
    pub fn read(&self) -> Result<ReadGuard<'_, T>> {
        let segments = self.region().acquire(Intent::Read)?;
        // SAFETY: writes have finished, and the guard's borrow keeps out new ones.
        Ok(ReadGuard(unsafe { Staged::new(segments, self.len())? }, PhantomData))
    }

    /// As [`Slice::read`], but it waits for all earlier uses and lends the elements mutably. If the guard
    /// holds a copy, dropping the guard writes the copy back.
    ///
    /// ```
    /// # use sycl_core::prelude::*;
    /// # fn run(x: &mut Buffer<u32>) -> sycl_core::Result<()> {
    /// x.write()?.sort();
    /// assert!(x.read()?.is_sorted());
    /// # Ok(())
    /// # }
    /// ```
    pub fn write(&mut self) -> Result<WriteGuard<'_, T>> {
        let segments = self.region().acquire(Intent::Update)?;
        // SAFETY: all uses have finished, and the guard's borrow keeps out new ones.
        let staged = unsafe { Staged::new(segments, self.len())? };
        Ok(WriteGuard { staged, region: Some(self.region()) })
    }
}

impl<T: Pod> WriteGuard<'_, T> {
    /// Does what dropping does, and returns the error if the elements fail to go back. After a plain
    /// drop, the host's next read of the elements returns that error.
    pub fn finish(mut self) -> Result<()> {
        self.write_back()
    }

    fn write_back(&mut self) -> Result<()> {
        fork::expect_parent()?;
        self.region.take().map_or(Ok(()), |region| region.note_host_write(self.staged.write_back()))
    }
}

impl<T: Pod> Drop for WriteGuard<'_, T> {
    fn drop(&mut self) {
        if let Err(error) = self.write_back() {
            log::error!(target: "sycl", "{error}");
        }
    }
}

impl<T: Pod> Deref for ReadGuard<'_, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        self.0.elements()
    }
}

impl<T: Pod> Deref for WriteGuard<'_, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        self.staged.elements()
    }
}

impl<T: Pod> DerefMut for WriteGuard<'_, T> {
    fn deref_mut(&mut self) -> &mut [T] {
        self.staged.elements_mut()
    }
}

impl<T: Pod + fmt::Debug> fmt::Debug for ReadGuard<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}

impl<T: Pod + fmt::Debug> fmt::Debug for WriteGuard<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}
