//! Reads and sets the process's signal actions, and lends `SIGFPE` to PoCL while it needs it.
//!
//! OpenCL C lets an integer be divided by zero. On x86 that raises `SIGFPE`, and PoCL has a handler
//! that steps over the instruction. Rust kernels check each divisor first. Other kernels may not,
//! so that handler is set while any of them is in flight on PoCL, and only then.

use std::ffi::c_int;
use std::sync::{Mutex, MutexGuard};
use std::{mem, ptr};

use libc::{SIGFPE, sigaction};

use crate::backend::lock;

struct Division {
    /// PoCL's action, if it has ever set one.
    drivers: Option<sigaction>,
    /// How many `DivisionHandler`s there are.
    users: usize,
    /// The program's action for `SIGFPE`, while PoCL's is set in its place.
    displaced: Option<sigaction>,
}

static DIVISION: Mutex<Division> =
    Mutex::new(Division { drivers: None, users: 0, displaced: None });

/// Sets the action if one is given, and returns the earlier one. `None` for a signal that the C
/// library keeps for itself.
fn exchange(signal: c_int, new: Option<&sigaction>) -> Option<sigaction> {
    // SAFETY: zeros are a valid action. `new` is always an action that the signal has had before, and its
    // handler is still loaded, since drivers are never unloaded.
    unsafe {
        let (new, mut old) = (new.map_or(ptr::null(), ptr::from_ref), mem::zeroed());
        (sigaction(signal, new, &raw mut old) == 0).then_some(old)
    }
}

/// Sets the `new` action in place of the `expected` one, unless another thread has come first.
fn replace(signal: c_int, expected: &sigaction, new: &sigaction) {
    let is_other = |found: &sigaction| found.sa_sigaction != expected.sa_sigaction;
    if exchange(signal, None).is_some_and(|found| !is_other(&found))
        && let Some(newer) = exchange(signal, Some(new)).filter(is_other)
    {
        exchange(signal, Some(&newer));
    }
}

/// The process's signal actions. While `SIGFPE` is lent to PoCL, this reads and sets the program's
/// displaced action instead.
pub(super) struct Actions(MutexGuard<'static, Division>);

impl Actions {
    pub fn lock() -> Self {
        Self(lock(&DIVISION))
    }

    /// PoCL's action and the one that it has displaced, if this signal is lent.
    fn loan(&self, signal: c_int) -> Option<(sigaction, sigaction)> {
        self.0.drivers.zip(self.0.displaced).filter(|_| signal == SIGFPE)
    }

    pub fn get(&self, signal: c_int) -> Option<sigaction> {
        let found = exchange(signal, None)?;
        let loan = self.loan(signal).filter(|loan| loan.0.sa_sigaction == found.sa_sigaction);
        Some(loan.map_or(found, |loan| loan.1))
    }

    /// Sets the `new` action in place of the `expected` one, unless another thread has come first.
    pub fn replace(&mut self, signal: c_int, expected: &sigaction, new: &sigaction) {
        match self.loan(signal) {
            Some((drivers, _)) => {
                self.0.displaced = Some(*new);
                replace(signal, expected, &drivers);
            }
            None => replace(signal, expected, new),
        }
    }

    /// Remembers PoCL's action for `SIGFPE`, which a [`DivisionHandler`] sets.
    pub fn keep_for_divisions(&mut self, drivers: sigaction) {
        self.0.drivers = Some(drivers);
    }
}

/// While it lives, PoCL's kernels survive an integer division by zero.
pub(crate) struct DivisionHandler(());

impl DivisionHandler {
    pub fn install() -> Self {
        let mut division = lock(&DIVISION);
        division.users += 1;
        if let (Some(drivers), None) = (division.drivers, division.displaced) {
            division.displaced = exchange(SIGFPE, Some(&drivers));
        }
        Self(())
    }
}

impl Drop for DivisionHandler {
    fn drop(&mut self) {
        let mut division = lock(&DIVISION);
        division.users -= 1;
        if division.users == 0
            && let (Some(drivers), Some(displaced)) = (division.drivers, division.displaced.take())
        {
            replace(SIGFPE, &drivers, &displaced);
        }
    }
}
