//! The Rust types that are IR scalars. Unstable.

use bytemuck::{NoUninit, Pod};
use sycl_compiler::ir::Scalar;

mod sealed {
    pub trait Sealed {}
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be used in a kernel",
    note = "a kernel computes with `bool`, 8- to 64-bit integers, `usize`, `isize`, `f32` and `f64`"
)]
pub trait Primitive: NoUninit + Send + Sync + sealed::Sealed {
    const SCALAR: Scalar;

    /// The value's bits, zero-extended.
    #[inline]
    fn to_word(self) -> u64 {
        let mut word = [0; 8];
        word[..size_of::<Self>()].copy_from_slice(bytemuck::bytes_of(&self));
        u64::from_le_bytes(word)
    }
}

/// A primitive for which any bits are valid, so that it can come from memory.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot receive `{Self}`",
    note = "values and elements are 8- to 64-bit integers, `usize`, `isize`, `f32` or `f64`"
)]
pub trait Number: Primitive + Pod {
    #[inline]
    fn from_word(word: u64) -> Self {
        bytemuck::pod_read_unaligned(&word.to_le_bytes()[..size_of::<Self>()])
    }
}

/// Invokes a macro with each number type and its scalar.
macro_rules! for_each_number {
    ($apply:ident) => {
        $apply!(i8 I8);
        $apply!(i16 I16);
        $apply!(i32 I32);
        $apply!(i64 I64);
        $apply!(isize I64);
        $apply!(u8 U8);
        $apply!(u16 U16);
        $apply!(u32 U32);
        $apply!(u64 U64);
        $apply!(usize U64);
        $apply!(f32 F32);
        $apply!(f64 F64);
    };
}
pub(crate) use for_each_number;

macro_rules! primitive {
    ($ty:ident $scalar:ident) => {
        impl sealed::Sealed for $ty {}
        impl Primitive for $ty {
            const SCALAR: Scalar = Scalar::$scalar;
        }
    };
}
macro_rules! number {
    ($ty:ident $scalar:ident) => {
        primitive!($ty $scalar);
        impl Number for $ty {}
    };
}
primitive!(bool Bool);
for_each_number!(number);
