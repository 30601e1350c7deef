use std::{fmt, ptr};

use sycl_abi::KernelInfo;
use sycl_abi::plan::Refusal;

use crate::entry::{Entry, Kernel};
use crate::program::Program;

/// Names a kernel, or one instance of a generic one. `#[kernel]` provides it as `my_kernel::ID`.
#[derive(Clone, Copy)]
pub struct KernelId(Route);

#[derive(Clone, Copy)]
enum Route {
    Linked(fn() -> &'static Entry),
    Stored(&'static Entry),
}

impl KernelId {
    #[doc(hidden)]
    pub const fn of<K: Kernel>() -> Self {
        Self(Route::Linked(K::entry))
    }

    /// A kernel that is known only from a bundle file, with a program for each variant. It lives until
    /// exit.
    #[doc(hidden)]
    pub fn stored(info: KernelInfo, programs: [Result<Program, Refusal>; 3]) -> Self {
        Self(Route::Stored(Box::leak(Box::new(Entry::stored(info, programs)))))
    }

    #[doc(hidden)]
    #[inline]
    pub fn entry(self) -> &'static Entry {
        match self.0 {
            Route::Linked(entry) => entry(),
            Route::Stored(entry) => entry,
        }
    }

    /// The kernel's `INFO`.
    pub fn info(self) -> &'static KernelInfo {
        self.entry().info()
    }
}

impl PartialEq for KernelId {
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self.entry(), other.entry())
    }
}

impl Eq for KernelId {}

impl std::hash::Hash for KernelId {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        ptr::hash(self.entry(), state);
    }
}

impl fmt::Debug for KernelId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "KernelId({})", self.info().instance())
    }
}
