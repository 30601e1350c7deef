//! Which variant a path names. An import can rename one, so its spelling proves nothing.
//!
//! A tuple variant is also a function, whose type has its own name. A variant with named fields is
//! neither a type nor a value, so its pattern is tried on made-up values of the enum.

use std::any::type_name;
use std::marker::PhantomData;

use sycl_compiler::syntax::{Fact, Nominal, Sketch};

use super::slot::conjure;
use super::{Declared, LazyFact, Slot, never, type_of};

/// The variant that the function with this type name makes, if it is a constructor.
pub(super) fn constructed(function: &str, of: Nominal) -> Option<usize> {
    let path = function.strip_suffix("::{{constructor}}")?;
    match of.declaration.is_enum {
        true => of.declaration.variant(path.rsplit("::").next()?),
        false => Some(0),
    }
}

/// A function of any `Arguments`, which a pattern with `..` does not count.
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

/// A `T` that the function `F` makes.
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

/// A `T` of the variant for which `F` holds.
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

/// Those that a test may be for, given whether it held for some variants.
fn possible_variants(of: Nominal, answers: &[(usize, bool)]) -> Fact {
    let fits = |&variant: &usize| answers.iter().all(|&(tried, held)| (variant == tried) == held);
    Fact::Variants(of, Vec::from_iter((0..of.declaration.variants.len()).filter(fits)))
}

/// A pattern may also take apart a standard struct that a kernel cannot make by its name.
pub trait TestsDeclared {
    fn __variants(&self) -> LazyFact;
}

impl<T: Declared, F: Fn(&T) -> bool> TestsDeclared for Slot<Tested<T, F>> {
    fn __variants(&self) -> LazyFact {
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

/// Makes up a field of one of [`Declared::samples`], of a type that has an empty value.
pub trait HasEmpty<T> {
    fn __sample(&self, _: &Sketch) -> Option<T>;
}

impl<T> HasEmpty<Option<T>> for Slot<Option<T>> {
    fn __sample(&self, _: &Sketch) -> Option<Option<T>> {
        Some(None)
    }
}

impl<'a, T> HasEmpty<&'a [T]> for Slot<&'a [T]> {
    fn __sample(&self, _: &Sketch) -> Option<&'a [T]> {
        Some(&[])
    }
}

/// The same, for any other type.
pub trait LacksEmpty<T> {
    /// # Safety
    /// The sketch is that of a `T`.
    unsafe fn __sample(&self, sketch: &Sketch) -> Option<T> {
        // SAFETY: zero is a value of every number, and of `bool`.
        holds_only_numbers(sketch).then(|| unsafe { std::mem::zeroed() })
    }
}

impl<T> LacksEmpty<T> for &Slot<T> {}
