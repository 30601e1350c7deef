//! What kernels can call, written once for every device that is not the host.
//!
//! The bodies here never reach rustc. `#[library]` turns them into trees, which the compiler inlines
//! with the types of the values that they get. So one body serves every width of integer, and:
//!
//! - A call goes by name: to the block whose `#[kind]` is the receiver's, then `Any`, then
//!   `Iterator`; or with no receiver to `Free`, then to the compiler's primitives.
//! - A literal without a suffix takes the type of the other operand, or else is a `usize`.
//! - Arithmetic wraps. `user_add` and its kin check for overflow if the calling crate does.
//! - A fault is reported at the user's call.
//!
//! A `pub` function is one that users call, so its signature is the real one, and becomes a
//! sibling's. After the kind, `inherent` is for a type of ours, and the name of a receiver's wrapper
//! for numbers. Other functions need no types.

mod adapters;
mod any;
mod atomic;
mod device;
mod float;
mod group;
mod half;
mod integer;
mod items;
mod iterator;
mod joining;
mod memory;
mod option;
mod protocol;
mod range;
mod skipping;
mod slice;
mod typed;

use sycl_compiler::syntax::Module;
pub use typed::by_path;

macro_rules! library {
    ($($module:ident)*; $($private:ident)*) => {
        pub(crate) static LIBRARY: &[&[Module]] = &[$($module::MODULES,)* $($private::MODULES,)*];

        pub mod siblings {
            pub use super::items::*;
            pub use super::typed::*;
            $(pub use super::$module::*;)*
        }
    };
}
library! {
    any device float integer iterator option range slice;
    adapters atomic group half joining memory protocol skipping
}

/// The types in the signatures of numbers' methods.
pub trait Parts {
    type Unsigned;
    type Signed;
    type Bytes;
}

pub trait Signed: crate::Integer + Parts {}
pub trait Unsigned: crate::Integer + Parts {}

macro_rules! parts {
    ($($unsigned:ident $signed:ident $($float:ty)*;)*) => {$(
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
parts!(u8 i8; u16 i16 crate::f16 crate::bf16; u32 i32 f32; u64 i64 f64; usize isize;);
