//! Enums whose variants have names that files, messages or generated code depend on.

/// Declares an enum whose variants are written `Variant = "name"`, with a list of them and their names.
#[doc(hidden)]
#[macro_export]
macro_rules! named_enum {
    (
        $(#[$attribute:meta])*
        pub enum $ty:ident { $($(#[$doc:meta])* $variant:ident = $name:literal,)* }
    ) => {
        $(#[$attribute])*
        pub enum $ty {
            $($(#[$doc])* $variant,)*
        }

        impl $ty {
            /// The variants, in the order of their discriminants.
            #[doc(hidden)]
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The variants as Rust spells them, in the same order.
            #[doc(hidden)]
            pub const VARIANT_NAMES: &[&str] = &[$(stringify!($variant)),*];

            /// The name that the declaration gives this variant.
            #[doc(hidden)]
            pub const fn name(self) -> &'static str {
                [$($name),*][self as usize]
            }
        }
    };
}
