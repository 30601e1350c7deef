//! What the twin of a function that returns an `impl Trait` needs.

use std::any::type_name;

use super::Slot;
use super::type_names::count_fallback_types;

/// `<T as Unchecked<'a>>::Same` is just `T`. Written as a trait's argument under a `for<'a>`, it stops rustc from
/// checking the bounds of that trait's parameter, which a macro cannot know and so cannot repeat.
pub trait Unchecked<'a> {
    type Same: ?Sized;
}

impl<T: ?Sized> Unchecked<'_> for T {
    type Same = T;
}

/// Checks that a twin's copy infers the same literal types as the real function, where the copy could not be
/// given every bound of the `impl Trait` result. Without a bound, a literal may fall back to `i32` or `f64`,
/// where the real function infers another type.
pub fn expect_no_fallback<Real, Copied>(_: Slot<Real>, _: Slot<Copied>) -> Result<(), String> {
    match count_fallback_types(type_name::<Copied>()) > count_fallback_types(type_name::<Real>()) {
        true => Err("a kernel cannot infer a literal's type from the `impl Trait` that this \
                     function returns: give the literal a suffix, as in `1_u32`"
            .into()),
        false => Ok(()),
    }
}
