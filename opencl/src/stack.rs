//! The stacks on which drivers run.
//!
//! A driver compiles on the thread that calls it. Intel's CPU runtime also runs work-groups there, of any
//! queue, while the thread waits. Both assume a main thread's stack, so a thread that has less switches to
//! a spare one for the call.

use std::cell::Cell;

use corosensei::stack::{DefaultStack, Stack};

/// A thread with this much free stack, as a main thread usually has, calls the driver on its own
/// stack.
const MIN_FREE_STACK: usize = 7 << 20;

/// The size of a thread's spare stack. Only the pages that the driver touches take memory.
const SPARE_SIZE: usize = 16 << 20;

/// The addresses between which a stack lies.
#[derive(Clone, Copy, Default)]
pub struct Bounds {
    lowest: usize,
    highest: usize,
}

thread_local! {
    /// The bounds of the stack that the thread is on, once they are known. A stack that the program itself
    /// has switched to lies outside these bounds, so a call from there moves to the spare stack.
    static BOUNDS: Cell<Option<Bounds>> = const { Cell::new(None) };
    static SPARE: Cell<Option<DefaultStack>> = const { Cell::new(None) };
}

/// Makes a driver call that may need a large stack, on a spare one if the thread has too little
/// left.
#[inline]
pub fn with_large_stack<T>(call: impl FnOnce() -> T) -> T {
    let bounds = BOUNDS.get().unwrap_or_else(learn_bounds);
    let here = (&raw const bounds).addr();
    if (bounds.lowest + MIN_FREE_STACK..bounds.highest).contains(&here) {
        return call();
    }
    // The thread-local may be gone, if this is called from a static's destructor.
    let spare = SPARE.try_with(Cell::take).ok().flatten();
    // If no spare stack can be mapped, the call is still made, since it may be a wait that must not
    // be skipped.
    let Some(mut spare) = spare.or_else(|| DefaultStack::new(SPARE_SIZE).ok()) else {
        return call();
    };
    BOUNDS.set(Some(Bounds { lowest: spare.limit().get(), highest: spare.base().get() }));
    let result = corosensei::on_stack(&mut spare, call);
    BOUNDS.set(Some(bounds));
    let _ = SPARE.try_with(|it| it.set(Some(spare)));
    result
}

#[cold]
fn learn_bounds() -> Bounds {
    let bounds = system::own_bounds().unwrap_or_default();
    BOUNDS.set(Some(bounds));
    bounds
}

pub use system::default_size;

#[cfg(target_os = "linux")]
mod system {
    use std::mem::MaybeUninit;
    use std::ptr;

    use libc::{c_int, pthread_attr_t};

    /// Fills in a thread's attributes with `get`, and returns what `ask` reads from them.
    ///
    /// # Safety
    /// `get` initialises the attributes if it returns zero.
    unsafe fn read<T>(
        get: impl FnOnce(*mut pthread_attr_t) -> c_int,
        ask: impl FnOnce(&pthread_attr_t) -> Option<T>,
    ) -> Option<T> {
        let mut attributes = MaybeUninit::uninit();
        (get(attributes.as_mut_ptr()) == 0).then_some(())?;
        // SAFETY: the caller's promise, and nothing uses the attributes after they are destroyed.
        unsafe {
            let answer = ask(attributes.assume_init_ref());
            libc::pthread_attr_destroy(attributes.as_mut_ptr());
            answer
        }
    }

    pub fn own_bounds() -> Option<super::Bounds> {
        let (mut lowest, mut size) = (ptr::null_mut(), 0);
        // SAFETY: the first call initialises the attributes, and the second writes two locals.
        unsafe {
            read(
                |it| libc::pthread_getattr_np(libc::pthread_self(), it),
                |it| {
                    let status = libc::pthread_attr_getstack(it, &mut lowest, &mut size);
                    let lowest = lowest.addr();
                    (status == 0).then(|| super::Bounds { lowest, highest: lowest + size })
                },
            )
        }
    }

    /// The stack size of a thread that was started with the default attributes, as PoCL's threads are. The
    /// size follows `ulimit -s`, but is only 2 MiB if that limit is `unlimited`.
    pub fn default_size() -> Option<usize> {
        let mut size = 0;
        // SAFETY: as in `own_bounds`.
        unsafe {
            read(
                |it| libc::pthread_attr_init(it),
                |it| (libc::pthread_attr_getstacksize(it, &mut size) == 0).then_some(size),
            )
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    pub fn own_bounds() -> Option<super::Bounds> {
        None
    }

    pub fn default_size() -> Option<usize> {
        None
    }
}
