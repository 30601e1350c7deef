//! Constants, which the host evaluates.

use std::any::type_name;
use std::marker::PhantomData;
use std::mem::ManuallyDrop;

use sycl_compiler::syntax::{Constant, Fact, Registry};

use super::data::capture_unknown;
use super::slot::conjure;
use super::variant::constructed;
use super::{Data, Declared, LazyFact, Slot, never};

/// Describes a constant of type `T`. `F` is a closure such as `|visit| visit(&LIMIT)`, which lends the value and so
/// also serves a `static` that cannot be moved.
pub struct HostConstant<T, F>(PhantomData<(T, F)>);

impl<T, F: Fn(&mut dyn FnMut(&T))> Slot<HostConstant<T, F>> {
    pub fn constant(self, _: F) -> T {
        never()
    }
}

/// Refuses a `static mut`. The twin calls this in a `const` block, where reading mutable memory is an error that no
/// `allow` turns off. Rustc prints the function's name in that error.
///
/// ```compile_fail,E0080
/// # use sycl_kernel::__private::pass_a_buffer_in_place_of_a_static_mut;
/// static mut TOTAL: u32 = 0;
/// #[allow(static_mut_refs)]
/// let total = const { pass_a_buffer_in_place_of_a_static_mut(unsafe { &TOTAL }) };
/// ```
pub const fn pass_a_buffer_in_place_of_a_static_mut<T>(constant: &T) -> &T {
    // SAFETY: the reference is valid, and the copy is neither used nor dropped.
    let _copy = ManuallyDrop::new(unsafe { std::ptr::read(constant) });
    constant
}

/// Infers the type of the constant in `[CONSTANT; N]`. The element cannot be wrapped in a slot there, since
/// only a constant may be repeated without being `Copy`. So the array is passed as written, and the second
/// argument is the element again, in its slot, which gets the type `T`.
pub fn repeated<T, const N: usize>(array: [T; N], _: T) -> [T; N] {
    array
}

/// Whether the name that the closure `F` uses is a variable, and not a constant. A closure captures a
/// variable but not a constant, so `F` has a nonzero size only for a variable.
fn names_a_variable<F>() -> bool {
    size_of::<F>() > 0
}

/// # Safety
/// `F` is a closure.
unsafe fn captured<T, F: Fn(&mut dyn FnMut(&T))>(
    capture: fn(&T, &mut Registry) -> Constant,
    registry: &mut Registry,
) -> Fact {
    if names_a_variable::<F>() {
        return Fact::Variable;
    }
    registry.note_copy(size_of::<T>());
    let mut captured = Constant::Opaque(type_name::<T>());
    // SAFETY: the caller's promise, and the closure captures nothing.
    let lend = unsafe { conjure::<F>() };
    lend(&mut |value| captured = capture(value, registry));
    Fact::Constant(captured, type_name::<T>())
}

/// Captures a value of a type that is [`Declared`] but perhaps not [`Data`], such as `None::<T>`. A variant without
/// fields needs no bound on the enum's parameters.
fn capture_declared<T: Declared>(value: &T, registry: &mut Registry) -> Constant {
    let (nominal, variant) = (T::nominal(registry), value.variant());
    match nominal.declaration.variants[variant].fields {
        [] => Constant::Made(nominal, variant, Vec::new()),
        _ => capture_unknown(value, registry),
    }
}

/// The probes for a constant's fact. The twin calls `(&&&&slot).__constant()`, and method lookup removes one `&` at
/// a time, so of the impls whose bounds hold it takes the one with the most `&`s.
macro_rules! probes {
    ($($name:ident for [$($reference:tt)*] [$($bound:tt)*] $capture:expr;)*) => {$(
        pub trait $name {
            fn __constant(&self) -> LazyFact;
        }

        impl<T: $($bound)*, F: Fn(&mut dyn FnMut(&T))> $name for $($reference)* Slot<HostConstant<T, F>> {
            fn __constant(&self) -> LazyFact {
                // SAFETY: whoever calls a `LazyFact` promises that `F` is a closure.
                |registry| unsafe { captured::<T, F>($capture, registry) }
            }
        }
    )*};
}

probes! {
    OfData for [& & &] [Data] T::__constant;
    OfDeclared for [& &] [Declared] capture_declared;
    OfUnknown for [] [] capture_unknown;
}

/// The probe for a path such as `Some` in `.map(Some)`, which looks like a constant, but is the constructor
/// of a tuple struct or variant with one field.
pub trait OfConstructor<Field> {
    fn __constant(&self) -> LazyFact;
}

impl<T: Fn(Field) -> Made, Made: Declared, Field, F> OfConstructor<Field>
    for &Slot<HostConstant<T, F>>
{
    fn __constant(&self) -> LazyFact {
        |registry| {
            let nominal = Made::nominal(registry);
            match constructed(type_name::<T>(), nominal) {
                _ if names_a_variable::<F>() => Fact::Variable,
                Some(variant) => Fact::Variants(nominal, vec![variant]),
                None => Fact::Constant(Constant::Opaque(type_name::<T>()), type_name::<T>()),
            }
        }
    }
}
