//! What the twin of a function that returns an `impl Trait` needs.

use std::any::type_name;

use super::Slot;

/// Stands for the type itself, as a trait's argument. Where a bound has a `for<'a>` in it, rustc does
/// not ask for the bounds of that trait's parameter, which a macro cannot know.
pub trait Unchecked<'a> {
    type Same: ?Sized;
}

impl<T: ?Sized> Unchecked<'_> for T {
    type Same = T;
}

/// For a copy that lacks a bound of its result: checks that no literal fell back to `i32` or `f64`.
pub fn expect_no_fallback<Real, Copied>(_: Slot<Real>, _: Slot<Copied>) -> Result<(), String> {
    let fallbacks = |name: &str| {
        let words = name.split(|character: char| !character.is_alphanumeric() && character != '_');
        words.filter(|word| matches!(*word, "i32" | "f64")).count()
    };
    match fallbacks(type_name::<Copied>()) > fallbacks(type_name::<Real>()) {
        true => Err("a kernel cannot infer a literal's type from the `impl Trait` that this \
                     function returns: give the literal a suffix, as in `1_u32`"
            .into()),
        false => Ok(()),
    }
}
