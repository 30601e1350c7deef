//! How the twin of a function with foreign bodies describes its signature.
//!
//! The traits here have a parameter `How`, which rustc infers. It only keeps their impls from overlapping.

use sycl_compiler::syntax::{
    Fact, Foreign, ForeignCode, ForeignKind, ForeignType, Registry, Scalar,
};

use super::TwinResult;
use crate::{Atomic, AtomicNumber, Element, Group, Local, NdItem, Scatter, SubGroup};

type Describe<T> = fn(&mut Registry) -> Result<T, String>;

#[diagnostic::on_unimplemented(
    message = "a body in CUDA, HIP or OpenCL C cannot return `{Self}`",
    label = "not available in C",
    note = "it can return a number, a `bool`, an array, a `#[device]` struct that is `Pod`, or a tuple of those"
)]
pub trait ForeignValue<How> {
    fn describe(registry: &mut Registry) -> Result<ForeignType, String>;
}

#[diagnostic::on_unimplemented(
    message = "a body in CUDA, HIP or OpenCL C cannot take `{Self}`",
    label = "not available in C",
    note = "it can take a number, a `bool`, an array, a `#[device]` struct that is `Pod` or a tuple of those, \
            by value, by reference or as a slice",
    note = "it can also take `&Atomic<T>`, `&[Atomic<T>]`, `Scatter<T>`, `Local<T>`, `Group` and `SubGroup`"
)]
pub trait ForeignParameter<How> {
    fn describe(registry: &mut Registry) -> Result<ForeignKind, String>;
}

/// The ways of passing that OpenCL C has. A CPU's driver gets other groups than the kernel's.
#[diagnostic::on_unimplemented(
    message = "a body in OpenCL C cannot take a group or a sub-group",
    label = "only CUDA and HIP have this",
    note = "remove `opencl`, and OpenCL devices run the Rust body"
)]
pub trait InOpenCl {}

/// The `How` of a parameter that the body gets an argument for, and of one that stands for work-items.
pub struct AsArgument<How>(How);
pub struct AsWorkItems;

impl<How> InOpenCl for AsArgument<How> {}

#[diagnostic::do_not_recommend]
impl<T: Element> ForeignValue<u8> for T {
    fn describe(registry: &mut Registry) -> Result<ForeignType, String> {
        ForeignType::of(&T::__data_layout(registry))
    }
}

#[diagnostic::do_not_recommend]
impl ForeignValue<bool> for bool {
    fn describe(_: &mut Registry) -> Result<ForeignType, String> {
        Ok(ForeignType::Scalar(Scalar::Bool))
    }
}

macro_rules! tuples {
    ($(($($field:ident $how:ident)*))*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($field: ForeignValue<$how>, $how),*> ForeignValue<($($how,)*)> for ($($field,)*) {
            fn describe(_registry: &mut Registry) -> Result<ForeignType, String> {
                Ok(ForeignType::Record(None, vec![$($field::describe(_registry)?),*]))
            }
        }
    )*};
}
tuples! {
    () (A Ha) (A Ha B Hb) (A Ha B Hb C Hc) (A Ha B Hb C Hc D Hd) (A Ha B Hb C Hc D Hd E He)
    (A Ha B Hb C Hc D Hd E He F Hf) (A Ha B Hb C Hc D Hd E He F Hf G Hg)
    (A Ha B Hb C Hc D Hd E He F Hf G Hg H Hh)
}

macro_rules! parameters {
    ($($number:literal [$($bounds:tt)*] $ty:ty, |$described:ident| $kind:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<How, T: ForeignValue<How> $($bounds)*> ForeignParameter<AsArgument<[How; $number]>> for $ty {
            fn describe(registry: &mut Registry) -> Result<ForeignKind, String> {
                T::describe(registry).map(|$described| $kind)
            }
        }
    )*};
}
parameters! {
    0 [] T, |ty| ForeignKind::Value(ty);
    1 [] &T, |to| ForeignKind::Reference { to, is_mutable: false };
    2 [] &mut T, |to| ForeignKind::Reference { to, is_mutable: true };
    3 [] &[T], |of| ForeignKind::Slice { of, is_mutable: false };
    4 [] &mut [T], |of| ForeignKind::Slice { of, is_mutable: true };
    5 [+ AtomicNumber] &Atomic<T>, |to| ForeignKind::Reference { to, is_mutable: true };
    6 [+ AtomicNumber] &[Atomic<T>], |of| ForeignKind::Slice { of, is_mutable: true };
    7 [] Scatter<'_, T>, |of| ForeignKind::SharedMemory(of);
    8 [] &Scatter<'_, T>, |of| ForeignKind::SharedMemory(of);
    9 [] Local<'_, T>, |of| ForeignKind::SharedMemory(of);
    10 [] &Local<'_, T>, |of| ForeignKind::SharedMemory(of);
}

macro_rules! work_items {
    ($([$($generics:tt)*] $ty:ty, $kind:ident;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> ForeignParameter<AsWorkItems> for $ty {
            fn describe(_: &mut Registry) -> Result<ForeignKind, String> {
                Ok(ForeignKind::$kind)
            }
        }
    )*};
}
work_items! {
    [] Group<'_>, Group;
    [] &Group<'_>, Group;
    [const D: usize] NdItem<'_, D>, Group;
    [const D: usize] &NdItem<'_, D>, Group;
    [] SubGroup<'_>, SubGroup;
    [] &SubGroup<'_>, SubGroup;
}

pub fn foreign_result<T: ForeignValue<How>, How>() -> Describe<ForeignType> {
    T::describe
}

pub fn foreign_parameter<T: ForeignParameter<How>, How>() -> Describe<ForeignKind> {
    T::describe
}

/// As [`foreign_parameter`], for a function that has a body in OpenCL C.
pub fn opencl_parameter<T: ForeignParameter<How>, How: InOpenCl>() -> Describe<ForeignKind> {
    T::describe
}

/// The function of a `twin`, with its foreign bodies as one more fact.
///
/// # Safety
/// The `parameters` and the `result` are the function's, and each of the `codes` keeps the rules of
/// `#[device(unsafe(..))]`.
pub unsafe fn with_foreign_bodies(
    twin: TwinResult,
    (codes, is_pure): (&'static [ForeignCode], bool),
    (parameters, result): (&[(&'static str, Describe<ForeignKind>)], Describe<ForeignType>),
    registry: &mut Registry,
) -> TwinResult {
    let mut function = twin?;
    let parameters = parameters.iter().map(|&(name, describe)| Ok((name, describe(registry)?)));
    let parameters = parameters.collect::<Result<_, String>>()?;
    let foreign = Foreign { codes, is_pure, parameters, result: result(registry)? };
    function.facts.push(Fact::Foreign(foreign.into()));
    Ok(function)
}
