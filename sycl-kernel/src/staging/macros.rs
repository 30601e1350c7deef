//! Checks that a macro with a standard name is the standard one, since an attribute cannot see what
//! a macro expands to.

/// Rustc refuses a macro's name that means one thing here and another in an outer scope.
pub mod standard_macros {
    pub use std::{
        assert, assert_eq, assert_ne, cfg, column, concat, debug_assert, debug_assert_eq,
        debug_assert_ne, eprint, eprintln, file, line, matches, print, println, stringify, todo,
        unimplemented, unreachable,
    };
}

/// Rustc's message about the two meanings ends with this macro's name, which gives the cure.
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

/// The same check for derives, whose code the compiler knows if they are the standard ones.
#[macro_export]
#[doc(hidden)]
macro_rules! a_device_type_needs_the_full_path_of_another_crates_derive {
    ($($name:ident)*) => {{
        use $crate::__private::standard_derives::*;
        $(use $name as _;)*
    }};
}
pub use a_device_type_needs_the_full_path_of_another_crates_derive;

/// What a closure returns that must panic. `core` and `std` each have a `panic!`, so that macro is
/// known by what it does. Rustc shows this name where one gives a value.
#[allow(non_camel_case_types)]
pub enum a_kernel_cannot_expand_your_panic_macro_so_use_the_std_macro {}
pub use a_kernel_cannot_expand_your_panic_macro_so_use_the_std_macro as Panicked;
