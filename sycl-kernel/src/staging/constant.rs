//! Constants, which the host evaluates.

use std::any::type_name;
use std::marker::PhantomData;

use sycl_compiler::syntax::{Constant, Fact, Nominal, Registry};

use super::data::capture_unknown;
use super::slot::conjure;
use super::{Data, Declared, LazyFact, Slot, never};

/// A constant of type `T`, which `F` lends to its argument.
pub struct Lent<T, F>(PhantomData<(T, F)>);

impl<T, F: Fn(&mut dyn FnMut(&T))> Slot<Lent<T, F>> {
    pub fn constant(self, _: F) -> T {
        never()
    }
}

type Lender<'a, T> = &'a dyn Fn(&mut dyn FnMut(&T));

fn captured<T>(
    lend: Lender<'_, T>,
    capture: fn(&T, &mut Registry) -> Constant,
    nominal: Option<Nominal>,
    registry: &mut Registry,
) -> Fact {
    let mut captured = Constant::Opaque(type_name::<T>());
    lend(&mut |value| captured = capture(value, registry));
    Fact::Constant(captured, nominal)
}

/// Called on a `&&&&Slot`, the first that applies is found.
macro_rules! probes {
    ($($name:ident for [$($reference:tt)*] [$($bound:tt)*] $capture:expr, |$registry:ident| $nominal:expr;)*) => {$(
        pub trait $name {
            fn __constant(&self) -> LazyFact;
        }

        impl<T: $($bound)*, F: Fn(&mut dyn FnMut(&T))> $name for $($reference)* Slot<Lent<T, F>> {
            fn __constant(&self) -> LazyFact {
                // SAFETY: whoever calls a `LazyFact` promises that `F` captures nothing.
                |$registry| captured(&unsafe { conjure::<F>() }, $capture, $nominal, $registry)
            }
        }
    )*};
}

probes! {
    OfData for [& & &] [Data] T::__constant, |registry| None;
    OfDeclared for [& &] [Declared] capture_unknown, |registry| Some(T::nominal(registry));
    OfUnknown for [] [] capture_unknown, |registry| None;
}

/// A tuple struct or variant of one field, as a function.
pub trait OfConstructor<Field> {
    fn __constant(&self) -> LazyFact;
}

impl<T: Fn(Field) -> Made, Made: Declared, Field, F> OfConstructor<Field> for &Slot<Lent<T, F>> {
    fn __constant(&self) -> LazyFact {
        |registry| match type_name::<T>().contains("{{constructor}}") {
            true => Fact::Nominal(Made::nominal(registry)),
            false => Fact::Constant(Constant::Opaque(type_name::<T>()), None),
        }
    }
}
