//! How the compiler learns a type's parts, and a constant's value.

use std::any::type_name;
use std::marker::PhantomData;
use std::rc::Rc;
use std::sync::atomic;
use std::{cmp, num, ops, ptr};

use half::{bf16, f16};
use sycl_abi::{ArchCategory, Architecture, Aspect};
use sycl_compiler::syntax::{
    Constant, Declaration, Layout, Nominal, Parts, Registry, Scalar, Sketch, standard,
};

use super::{Slot, answer, type_of};
use crate::number::to_word;
use crate::param::{ByValue, Param};
use crate::reducer::sealed::Operation;
use crate::{BitAnd, BitOr, BitXor, Maximum, Minimum, Multiplies, Plus};

pub type SharedLayout = Rc<Layout>;

/// A struct or an enum that a kernel can make.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot make a `{Self}`",
    label = "not available in a kernel",
    note = "if the type is yours, put `#[device]` on it",
    note = "a call in upper case is taken for a constructor: name a function in lower case, and not through a constant"
)]
pub trait Declared: Sized {
    fn nominal(registry: &mut Registry) -> Nominal;

    /// The index of the value's variant.
    fn variant(&self) -> usize {
        0
    }

    /// Passes `show` a made-up value of each variant that is not a tuple variant, or `None` if it cannot make
    /// one up. `variant.rs` tries a pattern on these values, to learn which variant the pattern names.
    fn samples(_: &mut Registry, _show: &mut dyn FnMut(Option<Self>)) {}
}

/// A type that a kernel's constant can have. An `Element` bound brings these methods into a user's scope, so their
/// names start with `__`.
pub trait Data {
    fn __constant(&self, registry: &mut Registry) -> Constant;

    /// How the type lies in memory. Only types that can be `Pod`, and so be in a buffer, override this.
    fn __data_layout(_: &mut Registry) -> SharedLayout
    where
        Self: Sized,
    {
        opaque_layout::<Self>()
    }

    fn __data_sketch(_: &mut Registry) -> Sketch {
        Sketch::Unknown
    }

    /// Registers how to read a value of this type, for generic code that meets such a constant and has no `Data`
    /// bound.
    fn __register_data(registry: &mut Registry)
    where
        Self: Sized,
    {
        /// # Safety
        /// `value` points to a `T`.
        unsafe fn capture<T: Data>(value: *const (), registry: &mut Registry) -> Constant {
            // SAFETY: the caller's promise.
            unsafe { &*value.cast::<T>() }.__constant(registry)
        }
        let ty = typeid::of::<Self>();
        registry.captures.insert(ty, Box::new(Capture(ty, capture::<Self>)));
    }
}

/// What a `#[device]` type's impl of [`Declared`] knows about the type, beside its declaration.
pub struct TypeFlags {
    /// Whether `Copy` could be proved. For a generic type, an instance may be `Copy` even if this is false.
    pub is_copy: bool,
    pub is_generic: bool,
    pub has_deref: bool,
}

pub fn nominal<T>(declaration: &'static Declaration, flags: TypeFlags) -> Nominal {
    let [is_copy, has_deref] =
        [flags.is_copy, flags.has_deref].map(|it| answer(it, flags.is_generic));
    Nominal { declaration, id: Some(typeid::of::<T>()), name: type_name::<T>(), is_copy, has_deref }
}

pub fn struct_layout<T: Declared>(
    fields: Vec<(usize, SharedLayout)>,
    registry: &mut Registry,
) -> SharedLayout {
    Layout::of::<T>(Parts::Struct(T::nominal(registry), fields))
}

fn opaque_layout<T>() -> SharedLayout {
    Layout::of::<T>(Parts::Opaque(type_name::<T>()))
}

/// A function that reads a value of one type. The type's id is stored beside the function and checked before
/// a call, because the registry is public, and safe code could move the entry under another type's key.
struct Capture(std::any::TypeId, unsafe fn(*const (), &mut Registry) -> Constant);

/// Reads a constant whose type is not known to be [`Data`]. It is opaque unless some other code has registered the
/// type.
pub(super) fn capture_unknown<T>(value: &T, registry: &mut Registry) -> Constant {
    if !registry.captures.contains_key(&typeid::of::<bool>()) {
        register_numbers(registry);
        register_operations(registry);
    }
    let known =
        registry.captures.get(&typeid::of::<T>()).and_then(|it| it.downcast_ref::<Capture>());
    match known.filter(|it| it.0 == typeid::of::<T>()).map(|it| it.1) {
        // SAFETY: `capture` was registered for `T`. Only lifetimes may differ, and `capture` ignores them.
        Some(capture) => unsafe { capture(ptr::from_ref(value).cast(), registry) },
        None => Constant::Opaque(type_name::<T>()),
    }
}

fn made(declaration: &'static Declaration, variant: usize, fields: Vec<Constant>) -> Constant {
    Constant::Made(Nominal::standard(declaration), variant, fields)
}

fn wide(declaration: &'static Declaration, bits: u128) -> Constant {
    made(
        declaration,
        0,
        [bits, bits >> 64].map(|it| Constant::Scalar(Scalar::U64, it as u64)).into(),
    )
}

fn standard_sketch(declaration: &'static Declaration, variants: Vec<Vec<Sketch>>) -> Sketch {
    Sketch::Made(Nominal::standard(declaration), variants)
}

fn reference_sketch<T: Data + ?Sized>(is_mutable: bool, registry: &mut Registry) -> Sketch {
    const MAX_DEPTH: usize = 3;
    registry.sketch_depth += 1;
    let to = if registry.sketch_depth > MAX_DEPTH {
        Sketch::Unknown
    } else {
        T::__data_sketch(registry)
    };
    registry.sketch_depth -= 1;
    Sketch::Reference { to: to.into(), is_mutable }
}

macro_rules! numbers {
    ($($ty:ident $scalar:ident)*; $($half:ident $declaration:ident)*) => {
        $(impl Data for $ty {
            fn __constant(&self, _: &mut Registry) -> Constant {
                Constant::Scalar(Scalar::$scalar, to_word(*self))
            }

            fn __data_layout(_: &mut Registry) -> SharedLayout {
                Layout::of::<Self>(Parts::Scalar(Scalar::$scalar))
            }

            fn __data_sketch(_: &mut Registry) -> Sketch {
                Sketch::Scalar(Scalar::$scalar)
            }
        })*

        $(impl Data for $half {
            fn __constant(&self, registry: &mut Registry) -> Constant {
                made(&standard::$declaration, 0, vec![self.to_bits().__constant(registry)])
            }

            fn __data_layout(registry: &mut Registry) -> SharedLayout {
                let nominal = Nominal::standard(&standard::$declaration);
                Layout::of::<Self>(Parts::Struct(nominal, vec![(0, u16::__data_layout(registry))]))
            }

            fn __data_sketch(registry: &mut Registry) -> Sketch {
                standard_sketch(&standard::$declaration, vec![vec![u16::__data_sketch(registry)]])
            }
        })*

        $(impl Param for $ty { type Passing = ByValue<Self>; })*
        $(impl Param for $half { type Passing = ByValue<Self>; })*

        fn register_numbers(registry: &mut Registry) {
            bool::__register_data(registry);
            char::__register_data(registry);
            i128::__register_data(registry);
            u128::__register_data(registry);
            $($ty::__register_data(registry);)*
            $($half::__register_data(registry);)*
        }
    };
}
numbers! {
    i8 I8 i16 I16 i32 I32 i64 I64 isize I64 u8 U8 u16 U16 u32 U32 u64 U64 usize U64 f32 F32 f64 F64;
    f16 F16 bf16 BF16
}

impl<T: Data, const N: usize> Data for [T; N] {
    fn __constant(&self, registry: &mut Registry) -> Constant {
        self[..].__constant(registry)
    }

    fn __data_layout(registry: &mut Registry) -> SharedLayout {
        Layout::of::<Self>(Parts::Array(T::__data_layout(registry), N))
    }

    fn __data_sketch(registry: &mut Registry) -> Sketch {
        Sketch::Array(T::__data_sketch(registry).into(), N)
    }
}

impl<T, const N: usize> Param for [T; N] {
    type Passing = ByValue<Self>;
}

impl<T: ?Sized> Data for PhantomData<T> {
    fn __constant(&self, _: &mut Registry) -> Constant {
        made(&standard::PHANTOM, 0, Vec::new())
    }

    fn __data_layout(_: &mut Registry) -> SharedLayout {
        Layout::of::<Self>(Parts::Struct(Nominal::standard(&standard::PHANTOM), Vec::new()))
    }
}

macro_rules! data {
    ($([$($generics:tt)*] $ty:ty, |$this:ident, $registry:pat_param| $capture:expr $(, $sketch:expr)?;)*) => {$(
        impl<$($generics)*> Data for $ty {
            fn __constant(&self, $registry: &mut Registry) -> Constant {
                let $this = self;
                $capture
            }

            $(fn __data_sketch($registry: &mut Registry) -> Sketch {
                $sketch
            })?
        }
    )*};
    (operations $($ty:ty)*) => {
        data!($([] $ty, |_this, _| made(<$ty>::declaration(), 0, Vec::new());)*);

        fn register_operations(registry: &mut Registry) {
            $(<$ty>::__register_data(registry);)*
        }
    };
    (tuples) => { data!([] (), |_this, _| Constant::Tuple(Vec::new());); };
    (tuples $first:ident $($rest:ident)*) => {
        data!([$first: Data $(, $rest: Data)*] ($first, $($rest),*), |this, registry| {
            #[allow(non_snake_case, reason = "each is named for its type")]
            let ($first, $($rest),*) = this;
            Constant::Tuple(vec![$first.__constant(registry) $(, $rest.__constant(registry))*])
        }, Sketch::Tuple(vec![
            $first::__data_sketch(registry) $(, $rest::__data_sketch(registry))*
        ]););
        data!(tuples $($rest)*);
    };
}

data! {
    [] bool, |this, _| Constant::Scalar(Scalar::Bool, (*this).into()), Sketch::Scalar(Scalar::Bool);
    [] char, |this, registry| made(&standard::CHAR, 0, vec![u32::from(*this).__constant(registry)]);
    [] i128, |this, _| wide(&standard::I128, this.cast_unsigned());
    [] u128, |this, _| wide(&standard::U128, *this);
    [T: Data] num::Wrapping<T>, |this, registry| made(&standard::WRAPPING, 0, vec![this.0.__constant(registry)]);
    [T: Data] num::Saturating<T>, |this, registry|
        made(&standard::SATURATING, 0, vec![this.0.__constant(registry)]);
    [T: Data] cmp::Reverse<T>, |this, registry| made(&standard::REVERSE, 0, vec![this.0.__constant(registry)]);
    [] str, |this, _| Constant::Text(this.into());
    [T: Data] [T], |this, registry|
        Constant::Array(this.iter().map(|it| it.__constant(registry)).collect()),
        Sketch::Slice(T::__data_sketch(registry).into());
    [T: Data + ?Sized] &T, |this, registry|
        Constant::Reference((**this).__constant(registry).into()),
        reference_sketch::<T>(false, registry);
    [T: Data + ?Sized] &mut T, |this, registry| <&T>::__constant(&&**this, registry),
        reference_sketch::<T>(true, registry);
    [T: Data] Option<T>, |this, registry| {
        let fields = this.iter().map(|it| it.__constant(registry));
        made(&standard::OPTION, this.is_some().into(), fields.collect())
    }, standard_sketch(&standard::OPTION, vec![Vec::new(), vec![T::__data_sketch(registry)]]);
    [T: Data, E: Data] Result<T, E>, |this, registry| {
        let field = match this {
            Ok(value) => value.__constant(registry),
            Err(error) => error.__constant(registry),
        };
        made(&standard::RESULT, this.is_err().into(), vec![field])
    }, standard_sketch(&standard::RESULT, vec![vec![T::__data_sketch(registry)], vec![E::__data_sketch(registry)]]);
    [T: Data] ops::RangeFrom<T>, |this, registry|
        made(&standard::RANGE_FROM, 0, vec![this.start.__constant(registry)]);
    [T: Data] ops::RangeTo<T>, |this, registry|
        made(&standard::RANGE_TO, 0, vec![this.end.__constant(registry)]);
    [T: Data] ops::RangeToInclusive<T>, |this, registry|
        made(&standard::RANGE_TO_INCLUSIVE, 0, vec![this.end.__constant(registry)]);
    [] ops::RangeFull, |_this, _| made(&standard::RANGE_FULL, 0, Vec::new());
    [T: Data] ops::Range<T>, |this, registry| {
        let fields = [&this.start, &this.end].map(|it| it.__constant(registry));
        made(&standard::RANGE, 0, fields.into())
    }, standard_sketch(&standard::RANGE, vec![vec![T::__data_sketch(registry); 2]]);
    [T: Data] ops::RangeInclusive<T>, |this, registry| {
        let [start, end] = [this.start(), this.end()].map(|it| it.__constant(registry));
        let fields = [start, end, false.__constant(registry)];
        made(&standard::RANGE_INCLUSIVE, 0, fields.into())
    };
    [] cmp::Ordering, |this, _| made(&standard::ORDERING, (*this as i8 + 1) as usize, Vec::new());
    [] atomic::Ordering, |this, _| made(&standard::MEMORY_ORDER, *this as usize, Vec::new());
    [] Aspect, |this, _| made(&standard::ASPECT, *this as usize, Vec::new());
    [] ArchCategory, |this, _| made(&standard::ARCH_CATEGORY, *this as usize, Vec::new());
    [] Architecture, |this, registry| {
        made(&standard::ARCHITECTURE, 0, this.parts().map(|part| part.__constant(registry)).into())
    };
    [] num::FpCategory, |this, _| made(&standard::CATEGORY, *this as usize, Vec::new());
}
data!(operations Plus Multiplies Minimum Maximum BitAnd BitOr BitXor);
data!(tuples A B C D E F G H I J K L);

macro_rules! declared {
    ($($($ty:ident)::+<$($parameter:ident),*> $declaration:ident $($is_second:ident)?;)*) => {$(
        impl<$($parameter),*> Declared for $($ty)::+<$($parameter),*> {
            fn nominal(_: &mut Registry) -> Nominal {
                Nominal::standard(&standard::$declaration)
            }

            $(fn variant(&self) -> usize {
                self.$is_second().into()
            })?
        }
    )*};
}
declared! {
    Option<T> OPTION is_some; Result<T, E> RESULT is_err; ops::ControlFlow<B, C> CONTROL_FLOW is_break;
    num::Wrapping<T> WRAPPING; num::Saturating<T> SATURATING; cmp::Reverse<T> REVERSE;
}

type Capturer<T> = fn(&T, &mut Registry) -> Constant;

/// The probes that read and describe a field of a `#[device]` struct or enum. They are probes because a
/// field's type need not be [`Data`].
impl<T: Data> Slot<T> {
    pub fn __capturer(&self) -> Capturer<T> {
        T::__constant
    }

    pub fn __layout(&self, registry: &mut Registry) -> SharedLayout {
        T::__data_layout(registry)
    }

    pub fn __sketch(&self, registry: &mut Registry) -> Sketch {
        T::__data_sketch(registry)
    }
}

/// The fallbacks of the probes `__capturer`, `__layout` and `__sketch`, for a type that is not known to be
/// [`Data`].
pub trait NotData<T> {
    fn __capturer(&self) -> Capturer<T> {
        capture_unknown
    }

    fn __layout(&self, _: &mut Registry) -> SharedLayout {
        opaque_layout::<T>()
    }

    fn __sketch(&self, _: &mut Registry) -> Sketch {
        type_of::<T>().scalar().map_or(Sketch::Unknown, Sketch::Scalar)
    }
}

impl<T> NotData<T> for &Slot<T> {}
