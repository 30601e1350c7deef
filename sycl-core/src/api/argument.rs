//! What `bind` takes and gives.

use std::fmt;
use std::marker::PhantomData;

use sycl_kernel::entry::{Entry, Kernel};
use sycl_kernel::param::ObjectSlice;
use sycl_kernel::{
    Atomic, AtomicNumber, Element, Item, Local, NdItem, NdScatter, NdSlice, Number, Reducer,
    Scatter,
};

use super::{Buffer, ObjectBuffer, Slice, SliceMut, SliceRef, View, ViewCell, ViewMut};
use crate::backend::{Address, Backend, Handle};
use crate::command::{Erased, ErasedList, MemoryArgument};

impl<T> Slice<T> {
    #[inline]
    pub(crate) fn as_memory(&self) -> MemoryArgument<'_> {
        MemoryArgument::of_region(self.region(), self.len())
    }
}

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
/// | an [`Element`] | that value |
/// | `&T`, `&[T]` | a `&` or `&mut` of a [`Buffer<T>`], [`Slice<T>`] or [`Borrowed<T>`]; for `&T` also a [`View`] |
/// | `&mut T`, `&mut [T]` | a `&mut` of a buffer, or a [`ViewMut`] |
/// | `NdSlice<T, D>` | a [`View`] of `D` dimensions |
/// | `NdScatter<T, D>` | a [`ViewMut`] of `D` dimensions |
/// | `Scatter<T>`, `&[Atomic<T>]` | a `&mut` of a buffer |
/// | `&mut Reducer<T, Op>` | a `&mut` of a buffer, or [`overwrite`] of that `&mut` |
/// | `Local<T>` | [`local`] |
/// | `&[&dyn Trait]` | a `&` of an [`ObjectBuffer`] |
///
/// In the table, "a buffer" also stands for a `Slice<T>` or a `Borrowed<T>`, and a [`ViewCell`] can take the
/// place of either view. Every lifetime in `P` is
/// `'static`. For a parameter `&[&dyn Trait]`, `P` is a hidden type that programs cannot name.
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
    note = "a value takes that value, `&T` and `&[T]` take `&buffer`, `Local<T>` takes \
            `sycl::local(len)`, `NdSlice` and `NdScatter` take views, and whatever else writes takes \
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
    ($generics:tt $param:ty: $($argument:ty),*) => {$(
        argument!($generics $param, $argument, |memory, into| {
            into.push(Erased::Memory(memory.as_memory()))
        });
    )*};
}

macro_rules! view_arguments {
    ($param:ty: $($view:ident),*) => {$(
        argument!([T: Element, const D: usize] $param, $view<'_, T, D>, |view, into| into.push(view.0.erased()));
    )*};
}

macro_rules! written_arguments {
    ($($argument:ty),*) => {$(
        memory_arguments!([T: Element] &'static T: $argument);
        memory_arguments!([T: Element] &'static [T]: $argument);
        memory_arguments!([T: Element] &'static mut T: $argument);
        memory_arguments!([T: Element] &'static mut [T]: $argument);
        memory_arguments!([T: Element] Scatter<'static, T>: $argument);
        memory_arguments!([T: AtomicNumber] &'static [Atomic<T>]: $argument);
        memory_arguments!([T: Number, Op: 'static] &'static mut Reducer<T, Op>: $argument);
        argument!([T: Number, Op: 'static] &'static mut Reducer<T, Op>, Overwrite<$argument>, |result, into| {
            into.push(Erased::Overwritten(result.0.as_memory()))
        });
    )*};
}

memory_arguments!([T: Element] &'static T: &Buffer<T>, &Slice<T>, &SliceRef<'_, T>, &SliceMut<'_, T>, &Borrowed<T>);
memory_arguments!([T: Element] &'static [T]: &Buffer<T>, &Slice<T>, &SliceRef<'_, T>, &SliceMut<'_, T>, &Borrowed<T>);
written_arguments!(&mut Buffer<T>, &mut Slice<T>, &mut SliceMut<'_, T>, &mut Borrowed<T>);
argument!([T: Element] T, T, |value, into| into.push(Erased::Value(bytemuck::bytes_of(value))));
view_arguments!(&'static T: View, ViewCell);
view_arguments!(NdSlice<'static, T, D>: View, ViewCell);
view_arguments!(&'static mut T: ViewMut, ViewCell);
view_arguments!(&'static mut [T]: ViewMut, ViewCell);
view_arguments!(NdScatter<'static, T, D>: ViewMut, ViewCell);
argument!([T: Element] Local<'static, T>, LocalLen, |local, into| {
    into.push(Erased::Local { len: local.0, align: align_of::<T>() })
});
argument!([D: ?Sized] ObjectSlice<D>, &ObjectBuffer<D>, |objects, into| {
    let (memory, types) = objects.as_memory();
    into.push(Erased::Objects(memory, types, objects.context()))
});
argument!([const D: usize] Item<D>, NoArgument, |_none, _into| ());
argument!([const D: usize] NdItem<'static, D>, NoArgument, |_none, _into| ());

/// The argument for a [`Local`] of `len` elements, which each work-group gets anew.
pub fn local(len: usize) -> LocalLen {
    LocalLen(len)
}

/// What [`local`] returns.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct LocalLen(usize);

/// The argument for a [`Reducer`] whose result replaces what `&mut buffer` holds. A plain
/// `&mut buffer` has the result combined with it.
pub fn overwrite<B>(buffer: B) -> Overwrite<B> {
    Overwrite(buffer)
}

/// What [`overwrite`] returns.
#[derive(Debug)]
#[must_use]
pub struct Overwrite<B>(B);

/// What `bind` puts in the argument list for an `Item` or an `NdItem`, which the launch provides.
pub struct NoArgument;

/// Foreign memory that a kernel can use with no allocation, tracking or wait.
///
/// It comes from a backend's `borrow`, and is given to `bind` as a buffer is. Kernels check indices
/// against its length. The runtime does not track its uses, so only the order of commands within one
/// queue keeps them from racing. A launch in a graph has finished only when its last replay has.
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
    pub(crate) fn as_memory(&self) -> MemoryArgument<'_> {
        MemoryArgument::borrowed(self.backend, Address { memory: self.memory, offset: 0 }, self.len)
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
    /// Pairs the kernel with `arguments`, unchecked. The result implements [`BoundKernel`], as a launch
    /// demands, only if the arguments suit the kernel.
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
