//! The stacks on which drivers run.
//!
//! A driver compiles on the thread that calls it. Intel's CPU runtime also runs work-groups there, of any
//! queue, while the thread waits. Both assume a main thread's stack, so a thread that has less switches to
//! a spare one for the call.

use std::cell::Cell;

use corosensei::stack::{DefaultStack, Stack};

/// A thread with so much left keeps its own stack, as a main thread usually does.
const ENOUGH: usize = 7 << 20;

/// Only the pages that the driver touches take memory.
const SPARE_SIZE: usize = 16 << 20;

/// The lowest and the highest address of a stack.
type Bounds = (usize, usize);

thread_local! {
    /// Those of the stack that the thread is on, unless the program has switched it to another.
    static BOUNDS: Cell<Option<Bounds>> = const { Cell::new(None) };
    static SPARE: Cell<Option<DefaultStack>> = const { Cell::new(None) };
}

/// Makes a call of the driver that may need a large stack.
#[inline]
pub fn with_room<T>(call: impl FnOnce() -> T) -> T {
    let bounds = BOUNDS.get().unwrap_or_else(learn_bounds);
    let here = (&raw const bounds).addr();
    if (bounds.0 + ENOUGH..bounds.1).contains(&here) {
        return call();
    }
    // A static's destructor may call after the thread's own have run.
    let spare = SPARE.try_with(Cell::take).ok().flatten();
    // Even with no memory left, a wait must be made.
    let Some(mut spare) = spare.or_else(|| DefaultStack::new(SPARE_SIZE).ok()) else {
        return call();
    };
    BOUNDS.set(Some((spare.limit().get(), spare.base().get())));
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

    /// # Safety
    /// `get` initialises the attributes if it returns zero.
    unsafe fn read<T>(
        get: impl FnOnce(*mut pthread_attr_t) -> c_int,
        ask: impl FnOnce(&pthread_attr_t) -> Option<T>,
    ) -> Option<T> {
        let mut attributes = MaybeUninit::uninit();
        (get(attributes.as_mut_ptr()) == 0).then_some(())?;
        // SAFETY: the caller's promise, and nothing uses them afterwards.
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
                    (status == 0).then(|| (lowest.addr(), lowest.addr() + size))
                },
            )
        }
    }

    /// The stack of a thread that was started with no size, as PoCL's are. It follows `ulimit -s`, but is
    /// only 2 MiB if that is unlimited.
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
