//! Finds which enum variant a path names. An import can rename a variant, so the path's spelling proves
//! nothing.
//!
//! A tuple variant is also a function, and the name of that function's type has the variant's real name in
//! it. A variant with named fields is neither a type nor a value, so its pattern is tried on made-up values
//! of the enum.

use std::any::type_name;
use std::marker::PhantomData;

use sycl_compiler::syntax::{Fact, Nominal, Sketch};

use super::slot::conjure;
use super::type_names::constructor_name;
use super::{Declared, LazyFact, Slot, never, type_of};

/// The variant that the function with this type name makes, if it is a constructor.
pub(super) fn constructed(function: &str, of: Nominal) -> Option<usize> {
    let name = constructor_name(function)?;
    if of.declaration.is_enum { of.declaration.variant(name) } else { Some(0) }
}

/// A constructor with any number of `Arguments`. A pattern such as `Circle(..)` does not show that number, so rustc
/// infers it.
pub trait Constructor<Arguments> {
    type Made;
}

macro_rules! constructors {
    ($($argument:ident)*) => {
        impl<F: FnOnce($($argument),*) -> T, T $(, $argument)*> Constructor<($($argument,)*)> for F {
            type Made = T;
        }

        constructors!(@fewer $($argument)*);
    };
    (@fewer) => {};
    (@fewer $first:ident $($rest:ident)*) => { constructors!($($rest)*); };
}
constructors!(A1 A2 A3 A4 A5 A6 A7 A8 A9 A10 A11 A12 A13 A14 A15 A16 A17 A18 A19 A20);

/// Describes a value of type `T` that the tuple struct or tuple variant `F` makes.
pub struct Constructed<T, F>(PhantomData<(T, F)>);

impl<T, F> Slot<Constructed<T, F>> {
    pub fn function(self, function: F) -> F {
        function
    }

    pub fn made(self, value: T) -> T {
        value
    }

    pub fn made_by<Arguments>(self, _: F) -> Slot<T>
    where
        F: Constructor<Arguments, Made = T>,
    {
        never()
    }

    pub fn variants(self) -> LazyFact
    where
        T: Declared,
    {
        |registry| {
            let nominal = T::nominal(registry);
            Fact::Variants(nominal, Vec::from_iter(constructed(type_name::<F>(), nominal)))
        }
    }
}

/// Describes a value of type `T` whose variant is the one that the closure `F` matches.
pub struct Tested<T, F>(PhantomData<(T, F)>);

impl<T, F: Fn(&T) -> bool> Slot<Tested<T, F>> {
    pub fn tested(self, _: F) -> Slot<T> {
        never()
    }

    pub fn variants(self) -> LazyFact
    where
        T: Declared,
    {
        |registry| {
            // SAFETY: whoever calls a `LazyFact` promises that `F` is a closure.
            let test = unsafe { conjure::<F>() };
            let mut answers = Vec::new();
            T::samples(registry, &mut |sample| {
                if let Some(sample) = sample {
                    answers.push((sample.variant(), test(&sample)));
                }
            });
            possible_variants(T::nominal(registry), &answers)
        }
    }
}

/// The variants that a pattern may name. For each variant that has a sample value, `answers` has the
/// variant's index and whether the pattern matched that sample.
fn possible_variants(of: Nominal, answers: &[(usize, bool)]) -> Fact {
    let fits = |&variant: &usize| answers.iter().all(|&(tried, held)| (variant == tried) == held);
    Fact::Variants(of, Vec::from_iter((0..of.declaration.variants.len()).filter(fits)))
}

/// The probe for a pattern with named fields. It falls back to [`TestsUnknown`], because a pattern may also take
/// apart a standard struct that is not [`Declared`], as `Range { start, end }` does.
impl<T: Declared, F: Fn(&T) -> bool> Slot<Tested<T, F>> {
    pub fn __variants(&self) -> LazyFact {
        self.variants()
    }
}

pub trait TestsUnknown {
    fn __variants(&self) -> LazyFact;
}

impl<T, F> TestsUnknown for &Slot<Tested<T, F>> {
    fn __variants(&self) -> LazyFact {
        |_| Fact::Type(type_of::<T>())
    }
}

fn holds_only_numbers(sketch: &Sketch) -> bool {
    match sketch {
        Sketch::Scalar(_) => true,
        Sketch::Tuple(fields) => fields.iter().all(holds_only_numbers),
        Sketch::Array(element, _) => holds_only_numbers(element),
        Sketch::Made(nominal, variants) if !nominal.declaration.is_enum => {
            variants[0].iter().all(holds_only_numbers)
        }
        _ => false,
    }
}

/// The probe that makes up a field's value for [`Declared::samples`]. An option or a slice can be empty.
impl<T> Slot<Option<T>> {
    pub fn __sample(&self, _: &Sketch) -> Option<Option<T>> {
        Some(None)
    }
}

impl<'a, T> Slot<&'a [T]> {
    pub fn __sample(&self, _: &Sketch) -> Option<&'a [T]> {
        Some(&[])
    }
}

/// The fallback of `__sample`, which can make up only a value that consists of numbers.
pub trait LacksEmpty<T> {
    /// # Safety
    /// The sketch is that of a `T`.
    unsafe fn __sample(&self, sketch: &Sketch) -> Option<T> {
        // SAFETY: zero is a value of every number, and of `bool`.
        holds_only_numbers(sketch).then(|| unsafe { std::mem::zeroed() })
    }
}

impl<T> LacksEmpty<T> for &Slot<T> {}
