//! The types that a kernel's parameters can have. Unstable.
//!
//! A launch hands every backend the same list of words. A value or an own element takes one, and a
//! slice takes a pointer and a length. The range's extents follow, as many as the kernel's `Item`
//! has dimensions, or just the item count.

use std::slice;

use sycl_compiler::ir::{Scalar, Type};
use sycl_compiler::{ParamInfo, ParamKind};

use crate::Item;
use crate::host::{Position, Word};
use crate::primitive::{Number, Primitive, for_each_number};
use crate::staging::{Shape, Signature};

/// `<fn(&'static ()) -> T as Returns>::Type` is `T` with its elided lifetimes made `'static`.
pub trait Returns {
    type Type;
}

impl<T> Returns for fn(&'static ()) -> T {
    type Type = T;
}

/// A parameter type, with its lifetimes made `'static`.
///
/// # Safety
/// `unpack` and `declare` take the same words, and give the kernel the same memory.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a kernel's parameter",
    note = "a kernel takes an `Item<D>`, a number `T`, its own element as `&T` or `&mut T`, or a \
            slice `&[T]`"
)]
pub unsafe trait Param {
    /// What the function receives. The short lifetime keeps it from outliving the call.
    type At<'a>;
    /// What a host loop keeps of the parameter's words.
    type Unpacked: Copy;

    fn unpack(words: &mut slice::Iter<'_, Word>) -> Self::Unpacked;

    /// # Safety
    /// `unpacked` comes from the words of a checked launch that contains `position`, and no other
    /// call has the same position.
    unsafe fn at<'a>(unpacked: Self::Unpacked, position: &Position) -> Self::At<'a>;

    /// Adds the parameter's words to the IR's signature.
    fn declare(signature: &mut Signature, name: &'static str);
}

/// A parameter that `bind` takes an argument for.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a kernel's parameter",
    note = "a kernel takes an `Item<D>` (under that name), a number `T`, its own element as `&T` \
            or `&mut T`, or a slice `&[T]`"
)]
pub trait BoundParam: Param {
    const KIND: ParamKind;
    const SIZE: usize;
}

pub const fn param_info<P: BoundParam>(name: &'static str) -> ParamInfo {
    ParamInfo::new(name, P::KIND, P::SIZE)
}

/// A parameter that the launch itself provides.
#[diagnostic::on_unimplemented(message = "in a kernel's signature, `Item` must be `sycl::Item`")]
pub trait ItemParam: Param {
    const DIMENSIONS: usize;
}

#[inline(always)]
fn next(words: &mut slice::Iter<'_, Word>) -> u64 {
    words.next().expect("a launch has words for every parameter").bits
}

#[inline(always)]
fn next_pointer<T>(words: &mut slice::Iter<'_, Word>) -> *mut T {
    std::ptr::with_exposed_provenance_mut(next(words) as usize)
}

macro_rules! value_param {
    ($ty:ident $scalar:ident) => {
        // SAFETY: one word on both sides, and no memory.
        unsafe impl Param for $ty {
            type At<'a> = Self;
            type Unpacked = Self;

            #[inline(always)]
            fn unpack(words: &mut slice::Iter<'_, Word>) -> Self {
                Self::from_word(next(words))
            }

            #[inline(always)]
            unsafe fn at<'a>(value: Self, _: &Position) -> Self::At<'a> {
                value
            }

            fn declare(signature: &mut Signature, name: &'static str) {
                signature.add(name, Shape::Scalar, &[Type::Scalar(Self::SCALAR)]);
            }
        }

        impl BoundParam for $ty {
            const KIND: ParamKind = ParamKind::Value;
            const SIZE: usize = size_of::<Self>();
        }
    };
}
for_each_number!(value_param);

macro_rules! element_param {
    ($kind:ident $($mut:ident)?) => {
        // SAFETY: one pointer on both sides, offset by the work-item's linear index.
        unsafe impl<T: Number> Param for &$($mut)? T {
            type At<'a> = &'a $($mut)? T;
            type Unpacked = *mut T;

            #[inline(always)]
            fn unpack(words: &mut slice::Iter<'_, Word>) -> *mut T {
                next_pointer(words)
            }

            #[inline(always)]
            unsafe fn at<'a>(elements: *mut T, position: &Position) -> Self::At<'a> {
                // SAFETY: the launch checked that the buffer is as long as the range, and each
                // element belongs to one position.
                unsafe { &$($mut)? *elements.add(position.linear_id) }
            }

            fn declare(signature: &mut Signature, name: &'static str) {
                signature.add(name, Shape::Reference, &[Type::Pointer(T::SCALAR)]);
            }
        }

        impl<T: Number> BoundParam for &$($mut)? T {
            const KIND: ParamKind = ParamKind::$kind;
            const SIZE: usize = size_of::<T>();
        }
    };
}
element_param!(Element);
element_param!(ElementMut mut);

// SAFETY: a pointer and a length on both sides.
unsafe impl<T: Number> Param for &[T] {
    type At<'a> = &'a [T];
    type Unpacked = (*const T, usize);

    #[inline(always)]
    fn unpack(words: &mut slice::Iter<'_, Word>) -> Self::Unpacked {
        match (next_pointer::<T>(words), next(words) as usize) {
            // An empty buffer has no memory, and a slice cannot be null.
            (_, 0) => (std::ptr::dangling(), 0),
            (elements, len) => (elements, len),
        }
    }

    #[inline(always)]
    unsafe fn at<'a>((elements, len): Self::Unpacked, _: &Position) -> Self::At<'a> {
        // SAFETY: the words describe a live buffer that nothing writes during the launch.
        unsafe { slice::from_raw_parts(elements, len) }
    }

    fn declare(signature: &mut Signature, name: &'static str) {
        signature.add(name, Shape::Slice, &[Type::Pointer(T::SCALAR), Type::Scalar(Scalar::U64)]);
    }
}

impl<T: Number> BoundParam for &[T] {
    const KIND: ParamKind = ParamKind::Slice;
    const SIZE: usize = size_of::<T>();
}

// SAFETY: no words of its own, and no memory.
unsafe impl<const D: usize> Param for Item<D> {
    type At<'a> = Self;
    type Unpacked = ();

    #[inline(always)]
    fn unpack(_: &mut slice::Iter<'_, Word>) {}

    #[inline(always)]
    unsafe fn at<'a>((): (), position: &Position) -> Self::At<'a> {
        let innermost = |padded: &[usize; 3]| std::array::from_fn(|axis| padded[3 - D + axis]);
        Item {
            linear_id: position.linear_id,
            id: innermost(&position.id),
            range: innermost(&position.range),
        }
    }

    fn declare(signature: &mut Signature, name: &'static str) {
        signature.add(name, Shape::Item, &[]);
    }
}

impl<const D: usize> ItemParam for Item<D> {
    const DIMENSIONS: usize = {
        assert!(matches!(D, 1..=3), "an `Item` has one, two or three dimensions");
        D
    };
}

/// A kernel's parameters as a list, `(First, (Second, ()))`.
pub trait ParamList {
    type At<'a>;
    type Unpacked: Copy;

    fn unpack(words: &mut slice::Iter<'_, Word>) -> Self::Unpacked;

    /// # Safety
    /// As for [`Param::at`].
    unsafe fn at<'a>(unpacked: Self::Unpacked, position: &Position) -> Self::At<'a>;
}

impl ParamList for () {
    type At<'a> = ();
    type Unpacked = ();

    #[inline(always)]
    fn unpack(_: &mut slice::Iter<'_, Word>) {}

    #[inline(always)]
    unsafe fn at<'a>((): (), _: &Position) -> Self::At<'a> {}
}

impl<P: Param, Rest: ParamList> ParamList for (P, Rest) {
    type At<'a> = (P::At<'a>, Rest::At<'a>);
    type Unpacked = (P::Unpacked, Rest::Unpacked);

    #[inline(always)]
    fn unpack(words: &mut slice::Iter<'_, Word>) -> Self::Unpacked {
        (P::unpack(words), Rest::unpack(words))
    }

    #[inline(always)]
    unsafe fn at<'a>((first, rest): Self::Unpacked, position: &Position) -> Self::At<'a> {
        // SAFETY: the caller's promise covers every parameter.
        unsafe { (P::at(first, position), Rest::at(rest, position)) }
    }
}
