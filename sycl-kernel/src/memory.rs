//! Memory that many work-items may write.

use std::cell::Cell;
use std::fmt;
use std::marker::PhantomData;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64};

use crate::{Atomic, AtomicNumber, Element};

/// A buffer that any work-item can read and write anywhere.
///
/// If two work-items race to write an element, each scalar of the element gets a value that one of them
/// wrote.
pub struct Scatter<'a, T> {
    first: *mut T,
    len: usize,
    borrow: PhantomData<&'a [Cell<T>]>,
}

/// Memory that the work-items of a group share. It starts zeroed, and racing writes behave as in a
/// [`Scatter`].
pub struct Local<'a, T>(pub(crate) Scatter<'a, T>);

/// Evaluates `$body` with `$pieces` as the element seen as a slice of atomics, and `$piece` as their integer type.
/// Each atomic is as large as the element's alignment, so a race never tears a scalar.
macro_rules! in_pieces {
    ($element:expr, |$pieces:ident: $piece:ident| $body:expr) => {
        in_pieces!(@by $element, $pieces, $piece, $body, 1 => AtomicU8 u8, 2 => AtomicU16 u16, 4 => AtomicU32 u32, _ => AtomicU64 u64)
    };
    (@by $element:expr, $pieces:ident, $piece:ident, $body:expr, $($align:pat => $atomic:ident $bits:ident),*) => {
        match align_of::<T>() {
            $($align => {
                type $piece = $bits;
                let count = size_of::<T>() / size_of::<$bits>();
                // SAFETY: the element is live and aligned for these atomics, and every work-item accesses it
                // through atomics of the same size.
                let $pieces = unsafe { std::slice::from_raw_parts($element.cast::<$atomic>(), count) };
                $body
            })*
        }
    };
}

impl<'a, T: Element> Scatter<'a, T> {
    /// A view of `elements`, for calling a kernel as the plain function that it also is. In such a call a
    /// fault is a panic.
    pub fn new(elements: &'a mut [T]) -> Self {
        // SAFETY: `elements` is borrowed mutably for `'a`, so nothing else can use it.
        unsafe { Self::from_raw(elements.as_mut_ptr(), elements.len()) }
    }

    /// # Safety
    /// For `'a` the elements are live and aligned, and only used through `Scatter`s.
    #[inline]
    pub(crate) unsafe fn from_raw(first: *mut T, len: usize) -> Self {
        Self { first, len, borrow: PhantomData }
    }

    #[inline]
    #[track_caller]
    fn check(&self, index: usize) {
        let len = self.len;
        assert!(index < len, "index out of bounds: the len is {len} but the index is {index}");
    }

    /// The number of elements.
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no elements.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The element at `index`. An index that is out of bounds is a fault.
    #[inline]
    #[track_caller]
    pub fn get(&self, index: usize) -> T {
        self.check(index);
        // SAFETY: checked above.
        unsafe { self.get_unchecked(index) }
    }

    /// Replaces the element at `index`. An index that is out of bounds is a fault.
    #[inline]
    #[track_caller]
    pub fn set(&self, index: usize, value: T) {
        self.check(index);
        // SAFETY: checked above.
        unsafe { self.set_unchecked(index, value) }
    }

    /// As [`Self::get`], with no check.
    ///
    /// # Safety
    /// `index` is less than the length.
    #[inline]
    pub unsafe fn get_unchecked(&self, index: usize) -> T {
        let mut value = [T::zeroed()];
        in_pieces!(self.first.wrapping_add(index), |pieces: Piece| {
            let copies = bytemuck::cast_slice_mut::<T, Piece>(&mut value);
            copies.iter_mut().zip(pieces).for_each(|(copy, piece)| *copy = piece.load(Relaxed));
        });
        value[0]
    }

    /// As [`Self::set`], with no check.
    ///
    /// # Safety
    /// `index` is less than the length.
    #[inline]
    pub unsafe fn set_unchecked(&self, index: usize, value: T) {
        in_pieces!(self.first.wrapping_add(index), |pieces: Piece| {
            let given = bytemuck::cast_slice::<T, Piece>(std::slice::from_ref(&value));
            given.iter().zip(pieces).for_each(|(&bits, piece)| piece.store(bits, Relaxed));
        });
    }
}

impl<'a, T: Element> Local<'a, T> {
    /// The number of elements.
    #[inline]
    pub fn len(&self) -> usize {
        self.0.len
    }

    /// Whether there are no elements.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The element at `index`. An index that is out of bounds is a fault.
    #[inline]
    #[track_caller]
    pub fn get(&self, index: usize) -> T {
        self.0.get(index)
    }

    /// Replaces the element at `index`. An index that is out of bounds is a fault.
    #[inline]
    #[track_caller]
    pub fn set(&self, index: usize, value: T) {
        self.0.set(index, value);
    }

    /// As [`Self::get`], with no check.
    ///
    /// # Safety
    /// `index` is less than the length.
    #[inline]
    pub unsafe fn get_unchecked(&self, index: usize) -> T {
        // SAFETY: the caller's promise.
        unsafe { self.0.get_unchecked(index) }
    }

    /// As [`Self::set`], with no check.
    ///
    /// # Safety
    /// `index` is less than the length.
    #[inline]
    pub unsafe fn set_unchecked(&self, index: usize, value: T) {
        // SAFETY: the caller's promise.
        unsafe { self.0.set_unchecked(index, value) }
    }

    /// The element at `index`, for atomic operations. An index that is out of bounds is a fault.
    #[inline]
    #[track_caller]
    pub fn atomic(&self, index: usize) -> &'a Atomic<T>
    where
        T: AtomicNumber,
    {
        self.0.check(index);
        // SAFETY: the element is live, and `get` and `set` access a number as one atomic of its size.
        unsafe { &*self.0.first.add(index).cast() }
    }
}

macro_rules! handle {
    ($($name:ident $($path:tt).+;)*) => {$(
        impl<T> Clone for $name<'_, T> {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<T> Copy for $name<'_, T> {}

        impl<T> fmt::Debug for $name<'_, T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_struct(stringify!($name)).field("len", &self.$($path).+).finish_non_exhaustive()
            }
        }
    )*};
}
handle!(Scatter len; Local 0 . len;);
