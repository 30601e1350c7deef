use std::fmt;

use bytemuck::Pod;

use crate::api::argument::Borrowed;
use crate::api::buffer::{Buffer, Slice, SliceMut, SliceRef};
use crate::backend::Handle;
use crate::command::{Kernel, MemoryArgument};
use crate::memory::Intent;

/// A [`Kernel`] with its arguments so far, for [`Queue::launch`](crate::Queue::launch).
#[must_use = "binding does not run a kernel: pass it to `Queue::launch`"]
pub struct KernelArguments<'a> {
    pub(super) kernel: &'a Kernel,
    pub(super) arguments: Vec<Given<'a>>,
    /// The bytes of all the values.
    pub(super) values: Vec<u8>,
}

pub(super) enum Given<'a> {
    Value(std::ops::Range<usize>),
    Memory(MemoryArgument<'a>, Intent),
    Pointer(Handle),
    Local(usize),
}

impl<'a> KernelArguments<'a> {
    /// Adds a number or a `#[repr(C)]` struct. Give a literal its type, as in `2.0_f32`.
    pub fn value<T: Pod>(self, value: T) -> Self {
        self.bytes(bytemuck::bytes_of(&value))
    }

    pub(crate) fn bytes(mut self, value: &[u8]) -> Self {
        let start = self.values.len();
        self.values.extend_from_slice(value);
        self.arguments.push(Given::Value(start..self.values.len()));
        self
    }

    /// Adds a pointer to a buffer or to borrowed memory: `&` if the kernel only reads it, and
    /// `&mut` if it writes. A slice is passed as [`Slice::get_native`] gives it.
    pub fn memory(self, memory: impl KernelMemory<'a>) -> Self {
        let (memory, writes) = memory.erase();
        self.erased(memory, if writes { Intent::Update } else { Intent::Read })
    }

    pub(crate) fn erased(mut self, memory: MemoryArgument<'a>, intent: Intent) -> Self {
        self.arguments.push(Given::Memory(memory, intent));
        self
    }

    pub(crate) fn pointer(mut self, pointer: Handle) -> Self {
        self.arguments.push(Given::Pointer(pointer));
        self
    }

    /// Gives each work-group `bytes` of local memory. On OpenCL and Level Zero that is the next
    /// parameter. On CUDA and HIP it adds to the `extern __shared__` array, and is no parameter.
    pub fn local_bytes(mut self, bytes: usize) -> Self {
        self.arguments.push(Given::Local(bytes));
        self
    }
}

impl fmt::Debug for KernelArguments<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "KernelArguments({} for {:?})", self.arguments.len(), self.kernel)
    }
}

mod sealed {
    pub trait KernelMemory<'a> {
        /// The memory, and whether the kernel may write it.
        fn erase(self) -> (super::MemoryArgument<'a>, bool);
    }
}

/// A `&` or a `&mut` of a [`Buffer`], a [`Slice`] or a [`Borrowed`].
pub trait KernelMemory<'a>: sealed::KernelMemory<'a> {}

macro_rules! kernel_memory {
    ($($reference:ty: $writes:literal,)*) => {$(
        impl<'a, T> KernelMemory<'a> for $reference {}

        impl<'a, T> sealed::KernelMemory<'a> for $reference {
            fn erase(self) -> (MemoryArgument<'a>, bool) {
                (self.as_memory(), $writes)
            }
        }
    )*};
}

kernel_memory! {
    &'a Buffer<T>: false,
    &'a mut Buffer<T>: true,
    &'a Slice<T>: false,
    &'a mut Slice<T>: true,
    &'a SliceRef<'_, T>: false,
    &'a SliceMut<'_, T>: false,
    &'a mut SliceMut<'_, T>: true,
    &'a Borrowed<T>: false,
    &'a mut Borrowed<T>: true,
}
