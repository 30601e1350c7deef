//! Turns a panic in a kernel into a fault, without printing it.

use std::cell::{Cell, RefCell};
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Mutex, Once};

use sycl_core::Result;
use sycl_core::hal::{Fault, FaultPage, Handle, lock, panic_text};

thread_local! {
    static IN_KERNEL: Cell<bool> = const { Cell::new(false) };
    static PANIC_SOURCE: RefCell<Option<(String, u32)>> = const { RefCell::new(None) };
}

/// Only the hook learns where a panic happened. Other panics go on to the program's own hook.
fn install_hook() {
    let outer = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        if IN_KERNEL.get() {
            let source = panic.location().map(|at| (at.file().to_owned(), at.line()));
            // A static's destructor may launch after this thread's own have run.
            let _ = PANIC_SOURCE.try_with(|it| it.replace(source));
        } else {
            outer(panic);
        }
    }));
}

pub fn catch(kernel: impl FnOnce()) -> Result<(), Fault> {
    static HOOK: Once = Once::new();
    // Without unwinding the process ends here, and the usual message is all that the user gets.
    if cfg!(panic = "unwind") {
        HOOK.call_once(install_hook);
    }
    IN_KERNEL.set(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(kernel));
    IN_KERNEL.set(false);
    outcome.map_err(|payload| {
        let message = panic_text(&*payload).unwrap_or("a panic").into();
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
