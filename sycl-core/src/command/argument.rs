//! A launch's arguments, without their types.

use std::cell::Cell;

use arrayvec::ArrayVec;
use sycl_abi::arguments::MAX_PARAMS;
use sycl_abi::layout::Layout;
use sycl_compiler::syntax::Identity;

use super::{Queue, Use};
use crate::backend::{Address, Backend, Handle, Placement, Result};
use crate::context::Context;
use crate::memory::{Intent, Region};

pub type ErasedList<'a> = ArrayVec<Erased<'a>, MAX_PARAMS>;

/// An argument without its type. No other crate can name it, which seals the traits that take one.
pub enum Erased<'a> {
    Value(&'a [u8]),
    Memory(MemoryArgument<'a>),
    /// A strided array that is inside the memory, with the index of its first element there.
    View(MemoryArgument<'a>, usize, &'a Layout),
    /// The buffer of a reducer whose result replaces the element, and is not combined with it.
    Overwritten(MemoryArgument<'a>),
    /// An `ObjectBuffer`'s table, the types of its objects, and the only context that can read
    /// them.
    Objects(MemoryArgument<'a>, &'a [Identity], &'a Context),
    Local {
        len: usize,
        align: usize,
    },
}

impl<'a> Erased<'a> {
    #[inline]
    pub(crate) fn is_view(&self) -> bool {
        matches!(self, Self::View(..))
    }

    #[inline]
    pub(crate) fn layout(&self) -> Option<&'a Layout> {
        if let Self::View(_, _, layout) = *self { Some(layout) } else { None }
    }

    /// The argument's memory, unless it has none that another argument could share.
    #[inline]
    pub(crate) fn memory(&self) -> Option<&MemoryArgument<'a>> {
        match self {
            Self::Memory(memory) | Self::View(memory, ..) | Self::Overwritten(memory) => {
                Some(memory)
            }
            _ => None,
        }
    }

    /// Whether the argument's first element comes after the start of its buffer.
    #[inline]
    pub(crate) fn has_an_offset(&self) -> bool {
        let Some(memory) = self.memory() else { return false };
        matches!(self, Self::View(_, 1.., _))
            || match memory.home {
                Home::Buffer(region) => region.bytes.start > 0,
                Home::Borrowed(_) => memory.address.get().offset > 0,
            }
    }
}

/// A buffer or borrowed memory, without its element type.
pub struct MemoryArgument<'a> {
    /// Where the command finds the memory. For a buffer, [`MemoryArgument::use_on`] sets it.
    pub(crate) address: Cell<Address>,
    pub(crate) len: usize,
    home: Home<'a>,
}

/// Whose memory an argument is. The runtime tracks a buffer's uses, but not those of borrowed
/// memory.
#[derive(Clone, Copy)]
enum Home<'a> {
    Buffer(&'a Region),
    Borrowed(Backend),
}

/// A [`MemoryArgument`] that no command has located yet, so that threads can share it.
#[derive(Clone, Copy)]
pub(crate) struct Source<'a>(Address, usize, Home<'a>);

impl<'a> Source<'a> {
    #[inline]
    pub fn argument(self) -> MemoryArgument<'a> {
        MemoryArgument { address: Cell::new(self.0), len: self.1, home: self.2 }
    }

    pub fn backend(self) -> Backend {
        match self.2 {
            Home::Buffer(region) => region.context().backend(),
            Home::Borrowed(backend) => backend,
        }
    }
}

impl<'a> MemoryArgument<'a> {
    #[inline]
    pub(crate) fn source(&self) -> Source<'a> {
        Source(self.address.get(), self.len, self.home)
    }

    #[inline]
    pub(crate) fn region(&self) -> Option<&'a Region> {
        if let Home::Buffer(region) = self.home { Some(region) } else { None }
    }

    /// Where the memory starts, for comparing it with other memory: at an offset into an object, or at an address if
    /// the object is zero. `has_pointers` says which of those borrowed memory has.
    pub(crate) fn position(&self, has_pointers: bool) -> (Handle, usize) {
        let (address, has_pointers) = match self.home {
            Home::Buffer(region) => (region.home_address(), region.context().has_pointers()),
            Home::Borrowed(_) => (self.address.get(), has_pointers),
        };
        if has_pointers { (0, address.pointer()) } else { (address.memory, address.offset) }
    }

    #[inline]
    pub(crate) fn of_region(region: &'a Region, len: usize) -> Self {
        Self { address: Cell::default(), len, home: Home::Buffer(region) }
    }

    #[inline]
    pub(crate) fn borrowed(backend: Backend, address: Address, len: usize) -> Self {
        Self { address: Cell::new(address), len, home: Home::Borrowed(backend) }
    }

    /// Whether the argument is a bare pointer or handle, whose uses no buffer tracks.
    pub(crate) fn is_borrowed(&self) -> bool {
        matches!(self.home, Home::Borrowed(_))
    }

    /// Where a command in `context` finds the memory, which has elements and has been located. For
    /// foreign memory this asks the driver.
    pub(crate) fn placement_in(&self, context: &Context) -> Result<Placement> {
        let address = self.address.get();
        let known = match self.home {
            Home::Buffer(region) if region.context() == context => region.known_placement(),
            Home::Buffer(_) => Some(Placement::Device),
            Home::Borrowed(_) => context.placement_at(address),
        };
        // SAFETY: whoever imported or borrowed the memory promised that commands can use it.
        known.map_or_else(|| unsafe { context.native().placement_of(address.memory) }, Ok)
    }

    /// The memory's address and its region, if a command on `queue` can use it with no transfer or fill.
    #[inline(always)]
    pub(crate) fn as_it_is_on(&self, queue: &Queue) -> Option<(Address, Option<&'a Region>)> {
        match self.home {
            Home::Buffer(region) => {
                region.is_ready_for(queue.ordered()).then(|| (region.home_address(), Some(region)))
            }
            Home::Borrowed(backend) => {
                (backend == queue.backend()).then(|| (self.address.get(), None))
            }
        }
    }

    /// Makes the memory available to the next command on `queue`, and returns the use to track. For a
    /// buffer, `find` gives the address that the command must use.
    #[inline]
    pub(crate) fn use_on(
        &self,
        queue: &Queue,
        intent: Intent,
        find: impl FnOnce(&'a Region) -> Result<Address>,
    ) -> Result<Option<Use<'a>>> {
        match self.home {
            Home::Buffer(region) => {
                self.address.set(find(region)?);
                Ok(Some(Use::Buffer(region, intent.access())))
            }
            Home::Borrowed(backend) => {
                queue.backend().expect(backend, "borrowed memory").map(|()| None)
            }
        }
    }
}
