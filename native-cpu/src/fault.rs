//! Turns a panic in a kernel into a fault. The panic is printed only if it aborts the process instead.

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

/// Records a kernel's panic without printing it. Its place is kept for [`catch`], and its message
/// for standard error in case the process aborts first.
fn remember_panic(message: Option<&str>, at: Option<&Location<'_>>) {
    let source = at.map(|at| (at.file().to_owned(), at.line()));
    // The thread-local may be gone, if the launch came from a static's destructor.
    let _ = PANIC_SOURCE.try_with(|it| it.replace(source));
    #[cfg(unix)]
    crate::abort_message::add(&report(message.unwrap_or(NO_MESSAGE), at));
    #[cfg(not(unix))]
    let _ = message;
}

fn report(message: &str, at: Option<&Location<'_>>) -> String {
    let place = at.map_or_else(String::new, |at| format!(" at {at}"));
    format!("{}: a kernel faulted{place}: {message}", crate::BACKEND)
}

/// Installs a panic hook, which is the only way to learn the file and line of a kernel's panic.
/// Panics outside kernels go on to the program's own hook.
fn install_hook() {
    let outer = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        if IN_KERNEL.get() {
            remember_panic(panic.payload_as_str(), panic.location());
        } else {
            outer(panic);
        }
    }));
}

/// A fault that the runtime itself causes, such as a lack of memory. It has no place in the
/// kernel's source.
pub fn failure(message: String) -> Fault {
    Fault::Panic { message, source: None }
}

/// Faults as if the kernel had panicked with `message` at the place `at`. Call it only inside [`catch`].
pub fn raise(message: &'static str, at: &Location<'_>) -> ! {
    if cfg!(panic = "abort") {
        panic!("{}", report(message, Some(at)));
    }
    remember_panic(Some(message), Some(at));
    panic::resume_unwind(Box::new(message))
}

/// Runs part of a kernel, and turns a panic in it into a fault.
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
        crate::abort_message::withdraw();
        let message = panic_text(&*payload).unwrap_or(NO_MESSAGE).into();
        Fault::Panic { message, source: PANIC_SOURCE.try_with(RefCell::take).ok().flatten() }
    })
}

/// The native CPU's fault page: a list of the faults so far, each with its launch's slot.
#[derive(Clone, Default)]
pub struct PanicPage(Arc<Mutex<Vec<(usize, Fault)>>>);

impl PanicPage {
    /// Adds a launch's fault. Launches run in order, so the list stays sorted by slot.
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
