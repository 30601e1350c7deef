//! Checks that a macro with a standard name is the standard one, since an attribute cannot see what
//! a macro expands to.

/// The standard macros, for a glob import. If a glob-imported macro has the name of a different one in an outer
/// scope, rustc reports the name as ambiguous, and so a user's own `assert!` is caught.
pub mod standard_macros {
    pub use std::{
        assert, assert_eq, assert_ne, cfg, column, concat, debug_assert, debug_assert_eq,
        debug_assert_ne, eprint, eprintln, file, line, matches, print, println, stringify, todo,
        unimplemented, unreachable,
    };
}

/// Invokes the given macro with [`standard_macros`] imported. Rustc's error about an ambiguous name ends with
/// the name of this macro, which tells the user what to do.
#[macro_export]
#[doc(hidden)]
macro_rules! a_kernel_cannot_expand_your_macro_so_use_a_device_function_or_the_std_macro {
    ($($call:tt)*) => {{
        use $crate::__private::standard_macros::*;
        let _ = || $($call)*;
    }};
}
pub use a_kernel_cannot_expand_your_macro_so_use_a_device_function_or_the_std_macro;

pub mod standard_derives {
    pub use core::prelude::v1::{Clone, Copy, Debug, Ord, PartialEq, PartialOrd};
}

/// Checks that each derive, such as `Clone`, is the standard one, whose code the compiler knows. Any other
/// derive of that name is ambiguous with the glob import of `standard_derives`.
#[macro_export]
#[doc(hidden)]
macro_rules! a_device_type_needs_the_full_path_of_another_crates_derive {
    ($($name:ident)*) => {{
        use $crate::__private::standard_derives::*;
        $(use $name as _;)*
    }};
}
pub use a_device_type_needs_the_full_path_of_another_crates_derive;

/// The result type of the closure `|| panic!("")`, by which a twin checks that `panic!` diverges. The glob
/// import of `standard_macros` cannot check `panic!`, since `core` and `std` each have a `panic!`. Rustc
/// prints this name if the macro gives a value.
#[allow(non_camel_case_types)]
pub enum a_kernel_cannot_expand_your_panic_macro_so_use_the_std_macro {}
pub use a_kernel_cannot_expand_your_panic_macro_so_use_the_std_macro as Panicked;
