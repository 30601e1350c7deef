//! The library: the standard functions and the built-ins that kernels can call, written once for every device
//! that is not the host. Each does what its namesake does on the host, including its panics.
//!
//! The bodies here look like Rust, but rustc never compiles them. `#[library]` turns them into syntax trees, which
//! the elaborator inlines with whatever values they are given. So one body serves every width of integer, and
//! these rules replace Rust's:
//!
//! - A method is found by its name: first among the methods of the receiver's *kind*, then in the kind `Any`, and
//!   then in the kind `Iterator`. An impl block's kind is the name of its type, unless it has a `#[kind(..)]`.
//! - Any other call is to a free function of any module here, or to a *primitive*, which the elaborator implements.
//!   `sycl-compiler/src/front/syntax/primitive.rs` lists those. A name that is neither is a compile error.
//! - A method without a body is the `Intrinsic` of the same name, a function of the device's own math library.
//! - An operator on a 128-bit integer, a `Wrapping`, a `Saturating` or a `Complex` is that kind's method.
//! - A struct needs no declaration: its literal says what fields it has.
//! - A literal without a suffix takes the type of the other operand, or else is a `usize`.
//! - Arithmetic wraps. `user_add` and its kin check for overflow if the calling crate does.
//! - A fault is reported at the line of the user's call.
//!
//! Users can call the `pub` methods. Such a method must have the signature of the real one, because the macro
//! makes its sibling from that. Other functions need no types. A second word in `#[kind]` says where the siblings
//! go: `inherent` puts them on a type of this crate, and `IntegerReceiver` or `FloatReceiver` also on that wrapper
//! for a number. Otherwise they are in a trait.
//!
//! A method that needs a type which no argument shows has `#[result(Type)]`, which makes that the *result type* of
//! the primitives. `#[default(Type)]` does the same, and also has the host compute the type's `default()`.

mod adapters;
mod any;
mod ascii;
mod atomic;
mod chunks;
mod collective;
#[cfg(feature = "num-complex-0_4")]
mod complex;
mod device;
mod float;
mod group;
mod half;
mod integer;
mod items;
mod iterator;
mod joining;
mod libm;
mod math;
mod memory;
mod nd;
mod option;
mod order;
mod protocol;
mod range;
mod result;
mod skipping;
mod slice;
mod sources;
mod splitting;
mod stateful;
mod typed;
mod wide;
mod wrapping;

use std::any::TypeId;

use sycl_compiler::syntax::Library;
pub use typed::by_path;

macro_rules! library {
    ($($(#[$cfg:meta])? $module:ident)*; $($private:ident)*) => {
        /// This is the value and not a reference to it. Rustc validates all that a kernel's entry leads to, and
        /// stops only at a named `static`. Behind a reference it would walk every tree here for each kernel.
        pub(crate) static LIBRARY: Library = Library {
            modules: &[$($(#[$cfg])? $module::MODULES,)* $($private::MODULES,)*],
            f16: TypeId::of::<crate::f16>(),
            bf16: TypeId::of::<crate::bf16>(),
        };

        /// Every name that the library's own code can call without a receiver.
        #[allow(unused_imports, reason = "some modules have no free functions")]
        mod callable {
            pub use sycl_compiler::syntax::primitive::{Numeric::*, Primitive::*};
            $($(#[$cfg])? pub use super::$module::functions::*;)*
            $(pub use super::$private::functions::*;)*
        }

        /// The traits that a twin imports, so that rustc finds the siblings of the library's methods.
        pub mod siblings {
            pub use super::items::*;
            pub use super::typed::*;
            $($(#[$cfg])? pub use super::$module::*;)*
        }
    };
}
// The modules after the semicolon have no sibling that a twin must import.
library! {
    any ascii chunks device float integer iterator option order range result slice splitting stateful
    #[cfg(feature = "num-complex-0_4")] complex;
    adapters atomic collective group half joining libm math memory nd protocol skipping sources wide wrapping
}

/// The types that go with a number type in the signatures of its methods, such as `u32` and `[u8; 4]` for `f32`.
pub trait Parts {
    type Unsigned;
    type Signed;
    type Bytes;
}

/// An integer of any width. Unlike [`Integer`](crate::Integer), this includes those of 128 bits.
pub trait Whole: Parts {}
pub trait Signed: Whole {}
pub trait Unsigned: Whole {}

macro_rules! parts {
    ($($unsigned:ident $signed:ident $($float:ty)*;)*) => {$(
        impl Whole for $unsigned {}
        impl Whole for $signed {}
        impl Unsigned for $unsigned {}
        impl Signed for $signed {}
        parts!(@each $unsigned $signed, $unsigned $signed $($float)*);
    )*};
    (@each $unsigned:ident $signed:ident, $($ty:ty)*) => {$(
        impl Parts for $ty {
            type Unsigned = $unsigned;
            type Signed = $signed;
            type Bytes = [u8; size_of::<$ty>()];
        }
    )*};
}
parts!(u8 i8; u16 i16 crate::f16 crate::bf16; u32 i32 f32; u64 i64 f64; u128 i128; usize isize;);

#[cfg(test)]
mod tests {
    use std::fs;
    use std::path::Path;

    use super::LIBRARY;

    /// The text of a file, or of all files under a folder. A relative path starts at the workspace's root.
    fn source_in(path: impl AsRef<Path>) -> String {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path);
        match fs::read_dir(&path) {
            Ok(entries) => entries.map(|entry| source_in(entry.unwrap().path())).collect(),
            Err(_) => fs::read_to_string(path).unwrap(),
        }
    }

    #[test]
    fn the_elaborator_calls_only_functions_that_exist() {
        let code = source_in("sycl-compiler/src/front/elaborate");
        let exists = |name: &str, is_free: bool| {
            let modules = LIBRARY.modules.iter().copied().flatten();
            let modules = modules.filter(|module| (module.kind == "Free") == is_free);
            modules.flat_map(|module| module.functions).any(|function| function.name == name)
        };
        for call in code.split(".call_library(").skip(1) {
            // Only a name that comes from the library's own tree is not a literal.
            let name = call.trim_start().strip_prefix('"').and_then(|it| it.split('"').next());
            assert!(name.map_or(call.starts_with("name,"), |it| exists(it, true)), "{call:.40}");
        }
        for name in code.split(".call_method(\"").skip(1).filter_map(|it| it.split('"').next()) {
            assert!(exists(name, false), "the library has no method `{name}`");
        }
    }

    /// A tree is decoded only when a kernel first calls the function.
    #[test]
    fn each_tree_can_be_decoded() {
        for function in LIBRARY.modules.iter().copied().flatten().flat_map(|it| it.functions) {
            assert_eq!(function.tree.body().parameters.len(), function.arity, "{}", function.name);
        }
    }

    /// `is_a` would answer `false` for a misspelt kind.
    #[test]
    fn each_kind_that_the_library_asks_about_exists() {
        let code = source_in("sycl-kernel/src/library");
        let code = code.replace(include_str!("mod.rs"), "");
        let standard = source_in("sycl-compiler/src/front/syntax");
        for kind in code.split("is_a(").skip(1).map(|call| call.split('"').nth(1).unwrap()) {
            let is_family = ["Slice", "Scalar", "Float"].contains(&kind);
            let is_declared =
                ["struct", "enum"].iter().any(|it| standard.contains(&format!("= {it} {kind} {{")));
            assert!(is_family || is_declared || code.contains(&format!(" {kind} {{")), "{kind}");
        }
    }
}
