//! What `bind` takes and gives.

use std::fmt;
use std::marker::PhantomData;

use arrayvec::ArrayVec;
use sycl_kernel::Item;
use sycl_kernel::entry::{Entry, Kernel, MAX_PARAMS};
use sycl_kernel::primitive::Number;

use crate::buffer::Storage;
use crate::hal::{Handle, Word};
use crate::order::Access;
use crate::queue::Use;
use crate::{Backend, Buffer, Queue, Result};

/// An argument without its type. Only this crate can make one, which seals the traits here.
pub struct Erased<'a>(pub(crate) Source<'a>);

pub(crate) enum Source<'a> {
    Value(Word),
    Memory(Memory<'a>),
}

/// A buffer or borrowed memory, without its element type.
pub struct Memory<'a> {
    pub(crate) handle: Handle,
    pub(crate) len: usize,
    home: Home<'a>,
}

enum Home<'a> {
    Buffer(&'a Storage),
    Borrowed(Backend),
}

impl<'a> Memory<'a> {
    /// Checks that `queue` can use the memory, which is `what` in a launch. Returns the use to
    /// track.
    #[inline]
    pub(crate) fn use_on(
        &self,
        queue: &Queue,
        access: Access,
        what: fmt::Arguments<'_>,
    ) -> Result<Option<Use<'a>>> {
        match self.home {
            Home::Buffer(storage) => {
                queue.context().expect(storage.context(), format_args!("the buffer for {what}"))?;
                Ok(Some(storage.use_for(access)))
            }
            Home::Borrowed(backend) => {
                queue.backend().expect(backend, "borrowed memory").map(|()| None)
            }
        }
    }
}

impl<T> Buffer<T> {
    #[inline]
    pub(crate) fn as_memory(&self) -> Memory<'_> {
        let storage = self.storage();
        Memory { handle: storage.handle(), len: self.len(), home: Home::Buffer(storage) }
    }
}

pub type ErasedList<'a> = ArrayVec<Erased<'a>, MAX_PARAMS>;

mod sealed {
    pub trait Argument<P> {
        fn erase<'a>(&'a self, into: &mut super::ErasedList<'a>);
    }

    pub trait BoundKernel {
        fn entry(&self) -> &'static super::Entry;
        fn erase<'a>(&'a self, into: &mut super::ErasedList<'a>);
    }
}

/// What `bind` accepts for a kernel parameter of type `P`.
///
/// | `P` | Argument |
/// |---|---|
/// | a number | that number |
/// | `&T`, `&[T]` | a `&` or `&mut` of a [`Buffer<T>`] or a [`Borrowed<T>`] |
/// | `&mut T` | a `&mut` of either |
///
/// ```
/// # use sycl_core::prelude::*;
/// #[kernel]
/// fn double(x: &f32, y: &mut f32) {
///     *y = 2.0 * x;
/// }
/// fn launch(queue: &Queue, x: &Buffer<f32>, y: &mut Buffer<f32>) -> sycl_core::Result<Event> {
///     queue.parallel_for(x.len(), double::bind(x, y))
/// }
/// ```
///
/// An output is borrowed mutably, so it cannot also be an input:
///
/// ```compile_fail,E0502
/// # use sycl_core::prelude::*;
/// # #[kernel]
/// # fn double(x: &f32, y: &mut f32) {}
/// # fn launch(y: &mut Buffer<f32>) {
/// let _ = double::bind(&*y, &mut *y);
/// # }
/// ```
///
/// ```compile_fail,E0277
/// # use sycl_core::prelude::*;
/// # #[kernel]
/// # fn double(x: &f32, y: &mut f32) {}
/// # fn launch(y: &Buffer<f32>) {
/// let _ = double::bind(y, y);
/// # }
/// ```
///
/// No parameter outlives the call:
///
/// ```compile_fail,E0521
/// # use sycl_core::prelude::*;
/// #[kernel]
/// fn keep(x: &'static f32) {}
/// ```
#[diagnostic::on_unimplemented(
    message = "`bind` cannot take `{Self}` for a parameter of type `{P}`",
    note = "a number takes that number, `&T` and `&[T]` take `&buffer`, and `&mut T` takes \
            `&mut buffer`"
)]
pub trait Argument<P>: sealed::Argument<P> {}

macro_rules! argument {
    ([$($generics:tt)*] $param:ty, $argument:ty, |$this:ident, $into:ident| $erase:expr) => {
        impl<$($generics)*> Argument<$param> for $argument {}

        impl<$($generics)*> sealed::Argument<$param> for $argument {
            #[inline]
            fn erase<'a>(&'a self, $into: &mut ErasedList<'a>) {
                let $this = self;
                $erase
            }
        }
    };
}

macro_rules! memory_arguments {
    ($($param:ty: $($mut:ident)?;)*) => {$(
        argument!([T: Number] $param, &$($mut)? Buffer<T>, |buffer, into| {
            into.push(Erased(Source::Memory(buffer.as_memory())))
        });
        argument!([T: Number] $param, &$($mut)? Borrowed<T>, |borrowed, into| {
            into.push(Erased(Source::Memory(borrowed.as_memory())))
        });
    )*};
}

memory_arguments! {
    &'static T: ;
    &'static T: mut;
    &'static [T]: ;
    &'static [T]: mut;
    &'static mut T: mut;
}
argument!([T: Number] T, T, |value, into| {
    into.push(Erased(Source::Value(Word { bits: value.to_word(), size: size_of::<T>() })))
});
argument!([const D: usize] Item<D>, NoArgument, |_none, _into| ());

/// Stands in the argument list for a parameter that the launch provides.
pub struct NoArgument;

/// Foreign memory that a kernel can use with no allocation, tracking or wait.
///
/// It comes from a backend's `borrow`, and is given to `bind` as a buffer is. Kernels check indices
/// against its length. Only the order of the queue protects it.
pub struct Borrowed<T> {
    backend: Backend,
    memory: Handle,
    len: usize,
    elements: PhantomData<fn() -> T>,
}

impl<T> Borrowed<T> {
    /// # Safety
    /// As for the backend's `borrow`.
    #[doc(hidden)]
    #[inline]
    pub unsafe fn from_hal(backend: Backend, memory: Handle, len: usize) -> Self {
        Self { backend, memory, len, elements: PhantomData }
    }

    #[inline]
    pub(crate) fn as_memory(&self) -> Memory<'_> {
        Memory { handle: self.memory, len: self.len, home: Home::Borrowed(self.backend) }
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }
}

impl<T> fmt::Debug for Borrowed<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let element = std::any::type_name::<T>();
        write!(f, "Borrowed<{element}>({}: {} at {:#x})", self.backend, self.len, self.memory)
    }
}

/// A kernel and its arguments, as `bind` returns them.
#[must_use = "binding does not run a kernel: pass it to `Queue::parallel_for`"]
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a kernel with its arguments",
    note = "mark the function `#[kernel]`, and pass `my_kernel::bind(..)`"
)]
pub trait BoundKernel: sealed::BoundKernel {}

/// Kernel `K` with a list of arguments, `(First, (Second, ()))`.
pub struct Bound<K, A>(A, PhantomData<fn() -> K>);

impl<K, A> Bound<K, A> {
    /// Launching checks, through [`BoundKernel`], that the arguments suit the kernel.
    #[inline]
    pub fn new(arguments: A) -> Self {
        Self(arguments, PhantomData)
    }
}

/// Arguments for the parameter list `P`.
pub trait ArgumentList<P> {
    fn erase<'a>(&'a self, into: &mut ErasedList<'a>);
}

impl ArgumentList<()> for () {
    #[inline]
    fn erase<'a>(&'a self, _: &mut ErasedList<'a>) {}
}

impl<P, Params, A: Argument<P>, Rest: ArgumentList<Params>> ArgumentList<(P, Params)>
    for (A, Rest)
{
    #[inline]
    fn erase<'a>(&'a self, into: &mut ErasedList<'a>) {
        self.0.erase(into);
        self.1.erase(into);
    }
}

impl<K: Kernel, A: ArgumentList<K::Params>> BoundKernel for Bound<K, A> {}

impl<K: Kernel, A: ArgumentList<K::Params>> sealed::BoundKernel for Bound<K, A> {
    #[inline]
    fn entry(&self) -> &'static Entry {
        K::entry()
    }

    #[inline]
    fn erase<'a>(&'a self, into: &mut ErasedList<'a>) {
        self.0.erase(into);
    }
}
