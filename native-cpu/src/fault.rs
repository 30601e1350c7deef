//! Turns a panic in a kernel into a fault. It is printed only if it ends the process instead.

use std::cell::{Cell, RefCell};
use std::panic::{self, AssertUnwindSafe, Location};
use std::sync::{Arc, Mutex, Once};

use sycl_core::Result;
use sycl_core::hal::{Fault, FaultPage, Handle, lock, panic_text};

const NO_MESSAGE: &str = "a panic";

thread_local! {
    static IN_KERNEL: Cell<bool> = const { Cell::new(false) };
    static PANIC_SOURCE: RefCell<Option<(String, u32)>> = const { RefCell::new(None) };
}

/// Keeps what is known of a panic for [`catch`], or for standard error if the panic never gets there.
fn hold_back(message: Option<&str>, at: Option<&Location<'_>>) {
    let source = at.map(|at| (at.file().to_owned(), at.line()));
    // A static's destructor may launch after this thread's own have run.
    let _ = PANIC_SOURCE.try_with(|it| it.replace(source));
    #[cfg(unix)]
    crate::last_words::add(&report(message.unwrap_or(NO_MESSAGE), at));
    #[cfg(not(unix))]
    let _ = message;
}

fn report(message: &str, at: Option<&Location<'_>>) -> String {
    let place = at.map_or_else(String::new, |at| format!(" at {at}"));
    format!("{}: a kernel faulted{place}: {message}", crate::BACKEND)
}

/// Only the hook learns where a panic happened. Other panics go on to the program's own hook.
fn install_hook() {
    let outer = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        if IN_KERNEL.get() {
            hold_back(panic.payload_as_str(), panic.location());
        } else {
            outer(panic);
        }
    }));
}

/// A fault of the runtime's own, which has no line.
pub fn failure(message: String) -> Fault {
    Fault::Panic { message, source: None }
}

/// Inside [`catch`], faults as if the kernel had panicked at this place.
pub fn raise(message: &'static str, at: &Location<'_>) -> ! {
    if cfg!(panic = "abort") {
        panic!("{}", report(message, Some(at)));
    }
    hold_back(Some(message), Some(at));
    panic::resume_unwind(Box::new(message))
}

pub fn catch(kernel: impl FnOnce()) -> Result<(), Fault> {
    static HOOK: Once = Once::new();
    // Without unwinding every fault ends the process, so the program's own hook must print it.
    if cfg!(panic = "unwind") {
        HOOK.call_once(install_hook);
    }
    IN_KERNEL.set(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(kernel));
    IN_KERNEL.set(false);
    outcome.map_err(|payload| {
        #[cfg(unix)]
        crate::last_words::withdraw();
        let message = panic_text(&*payload).unwrap_or(NO_MESSAGE).into();
        Fault::Panic { message, source: PANIC_SOURCE.try_with(RefCell::take).ok().flatten() }
    })
}

#[derive(Clone, Default)]
pub struct PanicPage(Arc<Mutex<Vec<(usize, Fault)>>>);

impl PanicPage {
    /// Launches run in order, so the slots arrive sorted.
    pub fn report(&self, slot: usize, fault: Fault) {
        lock(&self.0).push((slot, fault));
    }
}

impl FaultPage for PanicPage {
    fn handle(&self) -> Handle {
        0
    }

    fn collect(&mut self, _: usize) -> Result<Vec<(usize, Fault)>> {
        Ok(std::mem::take(&mut lock(&self.0)))
    }
}
