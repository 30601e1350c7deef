//! Lets kernels call this crate's free functions.

/// Writes the struct and the sibling that `#[device]` would put beside each function. The sibling leads to the
/// library's function of that name, and not to a twin, since the function's own body serves only the host.
macro_rules! siblings {
    ($($name:ident $(<$($generic:ident: $bound:path),*>)? ($($parameter:ty),*) -> $result:ty;)*) => {
        use sycl_compiler::syntax::{Callee, Registry, Type};

        use crate::staging::{Called, NoTwin, Same, Target, never};

        $(
            #[doc(hidden)]
            #[allow(non_camel_case_types, reason = "`use` must bring it with the function")]
            pub struct $name {}

            impl $name {
                pub fn __kernel $(<$($generic: $bound),*>)? ($(_: $parameter),*) -> Called<$result, Self, (), Same<Self>> {
                    never()
                }
            }

            impl Target for $name {
                type Twin = NoTwin;

                unsafe fn callee(result: Type, _: &mut Registry) -> Callee {
                    Callee::Library { name: stringify!($name), result }
                }
            }
        )*
    };
}
pub(crate) use siblings;
