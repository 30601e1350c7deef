//! The types that a kernel's parameters can have. Unstable.
//!
//! Each type says how the elaborator sees such a parameter, and how the host's loop reads it from a launch's
//! words.

use std::marker::PhantomData;
use std::slice;

use sycl_abi::arguments::{Argument, Arguments};
use sycl_abi::plan::Variant;
use sycl_abi::{ParamInfo, ParamKind};
use sycl_compiler::elaborate::Parameter;
use sycl_compiler::syntax::{Layout, Parts, Registry};

use crate::host::{ArgumentWords, Axes, Coordinates, Partials, Spacing, WordReader};
use crate::lanes::{Accumulator, Lanes};
use crate::nd::Strided;
use crate::staging::type_of;
use crate::{
    Atomic, AtomicNumber, Element, Item, Local, NdItem, NdScatter, NdSlice, Number, Operation,
    Reducer, Scatter,
};

/// The greatest alignment that an element may have. It is a cache line, to which the native CPU aligns its memory.
pub const MAX_ALIGNMENT: usize = 64;

/// `<fn(&'static ()) -> T as Returns>::Type` is `T` with its elided lifetimes made `'static`, because elision gives
/// a result the lifetime of the only input. A macro could not do that: `Local<f32>` does not show its lifetime.
pub trait Returns {
    type Type;
}

impl<T> Returns for fn(&'static ()) -> T {
    type Type = T;
}

/// A parameter type, with its lifetimes made `'static`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a kernel's parameter",
    note = "a kernel takes an `Item` or an `NdItem`, a value `T`, `&T`, `&mut T`, `&[T]`, \
            `&mut [T]`, `Scatter<T>`, `NdSlice<T, D>`, `NdScatter<T, D>`, `Local<T>`, \
            `&[Atomic<T>]`, `&mut Reducer<T, Op>` or `&[&dyn Trait]`",
    note = "`T` is a number, an array, or a struct that is `#[device]` and `bytemuck::Pod`; pass a \
            `bool` as a `u32`"
)]
pub trait Param {
    /// The type that implements [`Passing`] for this parameter: `ByValue<Self>` for a value, and otherwise `Self`.
    /// Coherence would not allow impls of `Passing` both for every `T: Element` and for every `&T`.
    type Passing;
}

pub struct ByValue<T>(PhantomData<T>);

/// # Safety
/// `unpack` takes the words that the compiler declares for `describe`, and `at` gives the kernel
/// the same memory.
pub unsafe trait Passing {
    /// What the function receives. The lifetime `'a` keeps the argument from outliving the call.
    type At<'a>;
    /// What a host loop keeps of the parameter's words.
    type State;
    type Lanes<const N: usize>: Accumulator<Self::State>;

    fn describe(registry: &mut Registry) -> Parameter;
    fn unpack(words: &mut WordReader<'_>) -> Self::State;

    /// # Safety
    /// `state` comes from the words of a checked launch that contains `position`, and no other
    /// call has the same position.
    unsafe fn at<'a>(state: &'a mut Self::State, position: &Coordinates<'a>) -> Self::At<'a>;

    /// How a view's elements lie in a launch over this range, which decides the loop that can run it.
    #[inline(always)]
    fn spacing(_: &Self::State, _range: Axes<usize>) -> Spacing {
        Spacing::Dense
    }

    /// For elements that are read, asks the processor for those that come some time after this `count` of them.
    #[inline(always)]
    fn prefetch(_: &Self::State, _: &Coordinates<'_>, _count: usize) {}

    /// For a reducer, stores its partial result, or in the second launch combines them all into the result's buffer.
    ///
    /// # Safety
    /// As for `at`, and nothing else uses these partial results.
    #[inline(always)]
    unsafe fn reduce(_: &mut Self::State, _: &mut Partials<'_>) {}
}

/// A parameter for which `bind` takes an argument. That is every parameter but an `Item` or an `NdItem`.
pub trait Bound: Passing {
    const KIND: ParamKind;
    const DIMENSIONS: usize = 0;
    type Element: Element;
}

pub const fn param_info<P: Param<Passing: Bound>>(name: &'static str) -> ParamInfo {
    type Of<P> = <<P as Param>::Passing as Bound>::Element;
    assert!(
        align_of::<Of<P>>() <= MAX_ALIGNMENT,
        "a kernel's element is aligned to at most 64 bytes"
    );
    ParamInfo::new(name, <P::Passing as Bound>::KIND, std::alloc::Layout::new::<Of<P>>())
        .with_dimensions(<P::Passing as Bound>::DIMENSIONS)
}

/// A parameter that the launch itself provides.
#[diagnostic::on_unimplemented(
    message = "in a kernel's signature, `Item` and `NdItem` must be sycl's"
)]
pub trait ItemParam {
    /// The launch's number of dimensions, and whether it has work-groups.
    const SHAPE: (Option<usize>, bool);
}

fn plain<T: Element>(registry: &mut Registry) -> Parameter {
    T::__register_data(registry);
    Parameter::Bound { layout: T::__data_layout(registry), operation: None }
}

/// The words of a parameter that takes no view, which are the same in both variants that the host reads.
#[inline(always)]
fn take<'a, P: Bound>(words: &mut WordReader<'a>) -> ArgumentWords<'a> {
    words.take(const { Arguments::of_param(P::KIND, Variant::PITCHED) })
}

/// Reads a parameter's pointer to its first element, and its length.
#[inline(always)]
fn first_and_len<T>(own: ArgumentWords<'_>) -> (*mut T, usize) {
    (own.first(), own.get(Argument::Len))
}

/// Asks the processor for the cache lines that are a few pages after these `bytes`, which may be outside any memory.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
fn prefetch_ahead(start: *const i8, bytes: usize) {
    #[cfg(target_arch = "x86_64")]
    for skipped in (0..bytes.min(1024)).step_by(MAX_ALIGNMENT) {
        use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        // SAFETY: every x86-64 processor has the instruction, and it never faults.
        unsafe { _mm_prefetch::<_MM_HINT_T1>(start.wrapping_add((8 << 10) + skipped)) };
    }
}

/// What a host loop keeps of a reducer parameter.
pub struct ReducerState<T, Op> {
    pub(crate) reducer: Reducer<T, Op>,
    /// The one element of the buffer that gets the result.
    result: *mut T,
    /// Whether the result replaces that element, or is combined with it.
    overwrites: bool,
}

/// Implements `Param`, `Passing` and `Bound` for each row. A row has the generics, the type and its `ParamKind`; the
/// types `At`, `State` and `Lanes`; and then the bodies of `unpack`, `at` and `describe`,
/// and perhaps more methods. An array's kind is followed by its number of dimensions.
macro_rules! bound {
    ($(
        [$($generics:tt)*] $param:ty as $kind:ident $(($dimensions:ident))?: $at:ty, $state:ty, $lanes:ty,
        |$words:ident| $unpack:expr, |$unpacked:pat_param, $position:pat_param| $get:expr,
        $describe:expr $(, $method:item)*;
    )*) => {$(
        impl<$($generics)*> Param for $param {
            type Passing = Self;
        }

        // SAFETY: in each row, `unpack` takes the words that the compiler declares for that `ParamKind`.
        unsafe impl<$($generics)*> Passing for $param {
            type At<'a> = $at;
            type State = $state;
            type Lanes<const N: usize> = $lanes;

            fn describe(registry: &mut Registry) -> Parameter {
                $describe(registry)
            }

            #[inline(always)]
            fn unpack($words: &mut WordReader<'_>) -> $state {
                $unpack
            }

            #[inline(always)]
            #[allow(unused_unsafe, reason = "a reducer needs none")]
            unsafe fn at<'a>($unpacked: &'a mut $state, $position: &Coordinates<'a>) -> Self::At<'a> {
                // SAFETY: the launch checked that the memory is live and as large as the range needs, and
                // that what is written is given to one parameter only. A `&mut T` or a `&mut [T]` is a
                // different element or row at each position.
                unsafe { $get }
            }

            $($method)*
        }

        impl<$($generics)*> Bound for $param {
            const KIND: ParamKind = ParamKind::$kind;
            $(const DIMENSIONS: usize = $dimensions;)?
            type Element = T;
        }
    )*};
}

bound! {
    [T: Element] ByValue<T> as Value: T, T, (),
    |words| words.value(), |value, _| *value,
    plain::<T>;

    [T: Element] &T as Element: &'a T, (*mut T, Axes<isize>), (),
    |words| words.own_elements(),
    |(first, strides), position| &*first.offset(position.element(*strides)),
    plain::<T>,
    #[inline(always)]
    fn spacing((_, strides): &Self::State, range: Axes<usize>) -> Spacing {
        Spacing::of(*strides, range, 1)
    },
    #[inline(always)]
    fn prefetch((first, strides): &Self::State, position: &Coordinates<'_>, count: usize) {
        prefetch_ahead(first.wrapping_offset(position.element(*strides)).cast(), count * size_of::<T>());
    };

    [T: Element] &mut T as ElementMut: &'a mut T, (*mut T, Axes<isize>), (),
    |words| words.own_elements(),
    |(first, strides), position| &mut *first.offset(position.element(*strides)),
    plain::<T>,
    #[inline(always)]
    fn spacing((_, strides): &Self::State, range: Axes<usize>) -> Spacing {
        Spacing::of(*strides, range, 1)
    };

    [T: Element] &[T] as Slice: &'a [T], (*mut T, usize), (),
    |words| first_and_len(take::<Self>(words)), |(first, len), _| slice::from_raw_parts(*first, *len),
    plain::<T>;

    [T: Element] &mut [T] as Row: &'a mut [T], (*mut T, usize, Axes<isize>), (),
    |words| words.own_rows(),
    |(first, len, strides), position| slice::from_raw_parts_mut(first.offset(position.offset(*strides)), *len),
    plain::<T>,
    #[inline(always)]
    fn spacing((_, len, strides): &Self::State, range: Axes<usize>) -> Spacing {
        // No loop assumes how far apart neighbouring rows are.
        Spacing::of(*strides, range, *len).min(Spacing::Pitched)
    };

    [T: Element, const D: usize] NdSlice<'_, T, D> as NdSlice(D): NdSlice<'a, T, D>, Strided<T, D>, (),
    |words| words.array(), |array, position| NdSlice::from_raw(position.array(*array)),
    plain::<T>,
    #[inline(always)]
    fn spacing(array: &Self::State, _: Axes<usize>) -> Spacing {
        Spacing::of_array(array)
    };

    [T: Element, const D: usize] NdScatter<'_, T, D> as NdScatter(D): NdScatter<'a, T, D>, Strided<T, D>, (),
    |words| words.array(), |array, position| NdScatter::from_raw(position.array(*array)),
    plain::<T>,
    #[inline(always)]
    fn spacing(array: &Self::State, _: Axes<usize>) -> Spacing {
        Spacing::of_array(array)
    };

    [T: Element] Scatter<'_, T> as Scatter: Scatter<'a, T>, (*mut T, usize), (),
    |words| first_and_len(take::<Self>(words)), |(first, len), _| Scatter::from_raw(*first, *len),
    plain::<T>;

    [T: AtomicNumber] &[Atomic<T>] as Atomics: &'a [Atomic<T>], (*mut Atomic<T>, usize), (),
    |words| first_and_len(take::<Self>(words)), |(first, len), _| slice::from_raw_parts(*first, *len),
    |registry| {
        let Parts::Scalar(scalar) = T::__data_layout(registry).parts else {
            unreachable!("it is a number")
        };
        Parameter::Bound { layout: Layout::of::<T>(Parts::Atomic(scalar)), operation: None }
    };

    [T: Element] Local<'_, T> as Local: Local<'a, T>, (usize, usize), (),
    |words| { let own = take::<Self>(words); (own.get(Argument::LocalStart), own.get(Argument::Len)) },
    |(start, len), position| Local(Scatter::from_raw(position.context().local.add(*start).cast(), *len)),
    plain::<T>;

    [T: Number, Op: Operation<T>] &mut Reducer<T, Op> as Reducer: &'a mut Reducer<T, Op>, ReducerState<T, Op>, Lanes<T, N>,
    |words| {
        let own = take::<Self>(words);
        ReducerState { reducer: Reducer::new(), result: own.first(), overwrites: own.get(Argument::Overwrites) != 0 }
    },
    |state, _| &mut state.reducer,
    |registry| Parameter::Bound {
        layout: T::__data_layout(registry),
        operation: Some(Op::declaration()),
    },
    #[inline(always)]
    unsafe fn reduce(ReducerState { reducer, result, overwrites }: &mut Self::State, partials: &mut Partials<'_>) {
        // SAFETY: the caller's promise, and the launch checked that the result has one element.
        unsafe {
            if partials.next(reducer.running()) {
                let total = reducer.running().value();
                **result = T::__narrow(if *overwrites { total } else { Op::__apply((**result).__widen(), total) });
            }
        }
    };
}

/// Stands for the parameter `&[&dyn Trait]`, where `D` is the `dyn Trait`. An impl for `&[&D]` itself would overlap
/// the one for `&[T]`, so `#[kernel]` recognises the spelling and uses this type.
pub struct ObjectSlice<D: ?Sized>(PhantomData<D>);

impl<D: ?Sized + 'static> Param for ObjectSlice<D> {
    type Passing = Self;
}

// SAFETY: `unpack` takes the words of a slice, as the compiler declares for a buffer of objects.
unsafe impl<D: ?Sized + 'static> Passing for ObjectSlice<D> {
    type At<'a> = &'a [&'a D];
    type State = (*mut *const D, usize);
    type Lanes<const N: usize> = ();

    fn describe(_: &mut Registry) -> Parameter {
        Parameter::Objects(type_of::<D>())
    }

    #[inline(always)]
    fn unpack(words: &mut WordReader<'_>) -> Self::State {
        first_and_len(take::<Self>(words))
    }

    #[inline(always)]
    unsafe fn at<'a>((first, len): &'a mut Self::State, _: &Coordinates<'a>) -> Self::At<'a> {
        // SAFETY: on the host, a buffer of objects starts with references into itself, and nothing
        // writes it.
        unsafe { slice::from_raw_parts(first.cast(), *len) }
    }
}

impl<D: ?Sized + 'static> Bound for ObjectSlice<D> {
    const KIND: ParamKind = ParamKind::Objects;
    type Element = [u64; 2];
}

macro_rules! items {
    ($($param:ty: $at:ty, $has_groups:literal, |$position:ident| $get:expr;)*) => {$(
        impl<const D: usize> Param for $param {
            type Passing = Self;
        }

        // SAFETY: an item parameter takes no words, and gives access to no buffer.
        unsafe impl<const D: usize> Passing for $param {
            type At<'a> = $at;
            type State = ();
            type Lanes<const N: usize> = ();

            fn describe(_: &mut Registry) -> Parameter {
                Parameter::Item
            }

            #[inline(always)]
            fn unpack(_: &mut WordReader<'_>) {}

            #[inline(always)]
            unsafe fn at<'a>((): &'a mut (), $position: &Coordinates<'a>) -> Self::At<'a> {
                $get
            }
        }

        impl<const D: usize> ItemParam for $param {
            const SHAPE: (Option<usize>, bool) = {
                assert!(matches!(D, 1..=3), "an item has one, two or three dimensions");
                (Some(D), $has_groups)
            };
        }
    )*};
}

items! {
    Item<D>: Self, false, |position| position.item();
    NdItem<'_, D>: NdItem<'a, D>, true, |position| position.nd_item();
}

/// A kernel's parameters as a list, `(First, (Second, ()))`.
pub trait ParamList {
    type At<'a>;
    type State;
    type Lanes<const N: usize>: Accumulator<Self::State>;

    fn describe(registry: &mut Registry, into: &mut Vec<Parameter>);
    fn unpack(words: &mut WordReader<'_>) -> Self::State;
    fn spacing(state: &Self::State, range: Axes<usize>) -> Spacing;
    fn prefetch(state: &Self::State, position: &Coordinates<'_>, count: usize);

    /// # Safety
    /// As for [`Passing::at`].
    unsafe fn at<'a>(state: &'a mut Self::State, position: &Coordinates<'a>) -> Self::At<'a>;

    /// # Safety
    /// As for [`Passing::reduce`].
    unsafe fn reduce(state: &mut Self::State, partials: &mut Partials<'_>);
}

#[diagnostic::do_not_recommend]
impl ParamList for () {
    type At<'a> = ();
    type State = ();
    type Lanes<const N: usize> = ();

    fn describe(_: &mut Registry, _: &mut Vec<Parameter>) {}

    #[inline(always)]
    fn unpack(_: &mut WordReader<'_>) {}

    #[inline(always)]
    fn spacing((): &(), _: Axes<usize>) -> Spacing {
        Spacing::Dense
    }

    #[inline(always)]
    fn prefetch((): &(), _: &Coordinates<'_>, _: usize) {}

    #[inline(always)]
    unsafe fn at<'a>((): &'a mut (), _: &Coordinates<'a>) -> Self::At<'a> {}

    #[inline(always)]
    unsafe fn reduce((): &mut (), _: &mut Partials<'_>) {}
}

impl<P: Param<Passing: Passing>, Rest: ParamList> ParamList for (P, Rest) {
    type At<'a> = (<P::Passing as Passing>::At<'a>, Rest::At<'a>);
    type State = (<P::Passing as Passing>::State, Rest::State);
    type Lanes<const N: usize> = (<P::Passing as Passing>::Lanes<N>, Rest::Lanes<N>);

    fn describe(registry: &mut Registry, into: &mut Vec<Parameter>) {
        into.push(P::Passing::describe(registry));
        Rest::describe(registry, into);
    }

    #[inline(always)]
    fn unpack(words: &mut WordReader<'_>) -> Self::State {
        (P::Passing::unpack(words), Rest::unpack(words))
    }

    #[inline(always)]
    fn spacing((first, rest): &Self::State, range: Axes<usize>) -> Spacing {
        P::Passing::spacing(first, range).max(Rest::spacing(rest, range))
    }

    #[inline(always)]
    fn prefetch((first, rest): &Self::State, position: &Coordinates<'_>, count: usize) {
        P::Passing::prefetch(first, position, count);
        Rest::prefetch(rest, position, count);
    }

    #[inline(always)]
    unsafe fn at<'a>(
        (first, rest): &'a mut Self::State,
        position: &Coordinates<'a>,
    ) -> Self::At<'a> {
        // SAFETY: the caller's promise covers every parameter.
        unsafe { (P::Passing::at(first, position), Rest::at(rest, position)) }
    }

    #[inline(always)]
    unsafe fn reduce((first, rest): &mut Self::State, partials: &mut Partials<'_>) {
        // SAFETY: the caller's promise covers every parameter.
        unsafe {
            P::Passing::reduce(first, partials);
            Rest::reduce(rest, partials);
        }
    }
}
