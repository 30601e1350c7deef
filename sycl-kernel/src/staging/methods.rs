//! The methods that a kernel can call.
//!
//! For a method `m` the twin's witness calls a sibling, `m_in_kernel`, which rustc finds by its
//! ordinary method lookup. The sibling's return type says how to stage the call and what it gives.

use std::marker::PhantomData;

use sycl_compiler::ir::{BinaryOp, Comparison, Intrinsic, Value};
use sycl_compiler::lower::Lowering;

use super::{Shape, Stage, Staged, Val, val};
use crate::Item;

/// The traits that hold the siblings, without their names.
pub mod siblings {
    pub use super::float::Siblings as _;
    pub use super::integer::Siblings as _;
    pub use super::item::Siblings as _;
    pub use super::signed::Siblings as _;
    pub use super::slice::Siblings as _;
}

/// How to stage one method.
pub trait Method {
    /// `leaves` are the receiver's, then each argument's.
    fn stage(lower: &mut Lowering<'_>, leaves: &[Value]) -> Staged;
}

/// What a sibling returns: method `M` was called, and gives an `R`.
pub struct Call<M, R>(PhantomData<(M, R)>);

/// A method's arguments as a list, `(Val<A>, (Val<B>, ()))`.
pub trait Arguments {
    type Types;
    fn collect(self, values: &mut Vec<usize>);
}

impl Arguments for () {
    type Types = ();

    fn collect(self, _: &mut Vec<usize>) {}
}

impl<T, Rest: Arguments> Arguments for (Val<T>, Rest) {
    type Types = (T, Rest::Types);

    fn collect(self, values: &mut Vec<usize>) {
        values.push(self.0.0);
        self.1.collect(values);
    }
}

impl Stage {
    /// Dereferences a method's receiver, which Rust does before it evaluates the arguments.
    pub fn receiver<T: ?Sized>(&self, receiver: Val<T>) -> Val<T> {
        val(self.step(|state| {
            if state.values[receiver.0].shape != Shape::Reference {
                return Ok(receiver.0);
            }
            let scalar = state.scalar(receiver.0)?;
            Ok(state.add(scalar))
        }))
    }

    #[track_caller]
    pub fn method<T: ?Sized, A: Arguments, M: Method, R>(
        &self,
        receiver: Val<T>,
        arguments: A,
        _: impl FnOnce(&T, A::Types) -> Call<M, R>,
    ) -> Val<R> {
        let mut values = vec![receiver.0];
        arguments.collect(&mut values);
        val(self.method_any(&values, M::stage))
    }

    #[track_caller]
    fn method_any(
        &self,
        values: &[usize],
        stage: fn(&mut Lowering<'_>, &[Value]) -> Staged,
    ) -> usize {
        self.step(|state| {
            let leaves: Vec<_> =
                values.iter().flat_map(|&value| state.values[value].leaves.clone()).collect();
            let result = stage(&mut state.lower(), &leaves);
            Ok(state.add(result))
        })
    }
}

/// A module with a `Siblings` trait and a [`Method`] for each row. A row's body sees the lowering
/// and the leaves under the two names given, or is `@Intrinsic` for a plain library call.
macro_rules! methods {
    (
        mod $module:ident$(<const $dimensions:ident>)? $(: $bound:ident)?, |$lower:ident, $leaves:ident| {$(
            fn $name:ident($receiver:ty $(, $argument:ty)*) -> $result:ty =
                $(@$intrinsic:ident)? $({ $body:expr })?;
        )*}
    ) => {
        #[allow(non_camel_case_types, unused_variables)]
        pub mod $module {
            use super::*;

            pub trait Siblings$(<const $dimensions: usize>)? $(: $bound)? {$(
                fn $name(self: $receiver $(, _: $argument)*) -> Call<$name, $result> {
                    Call(PhantomData)
                }
            )*}

            $(
                pub struct $name;

                impl Method for $name {
                    fn stage($lower: &mut Lowering<'_>, $leaves: &[Value]) -> Staged {
                        $($lower.builder.call(Intrinsic::$intrinsic, $leaves).into())?
                        $($body.into())?
                    }
                }
            )*
        }
    };
}

pub trait Float: Sized {
    type Bits;
}

impl Float for f32 {
    type Bits = u32;
}

impl Float for f64 {
    type Bits = u64;
}

methods! {
    mod float: Float, |lower, x| {
        fn abs_in_kernel(Self) -> Self = @Abs;
        fn copysign_in_kernel(Self, Self) -> Self = @CopySign;
        fn signum_in_kernel(Self) -> Self = { lower.signum(x[0]) };
        fn min_in_kernel(Self, Self) -> Self = @Min;
        fn max_in_kernel(Self, Self) -> Self = @Max;
        fn clamp_in_kernel(Self, Self, Self) -> Self = { lower.clamp(x[0], x[1], x[2]) };
        fn mul_add_in_kernel(Self, Self, Self) -> Self = @MulAdd;
        fn recip_in_kernel(Self) -> Self = { lower.recip(x[0]) };
        fn floor_in_kernel(Self) -> Self = @Floor;
        fn ceil_in_kernel(Self) -> Self = @Ceil;
        fn round_in_kernel(Self) -> Self = @Round;
        fn round_ties_even_in_kernel(Self) -> Self = @RoundTiesEven;
        fn trunc_in_kernel(Self) -> Self = @Trunc;
        fn fract_in_kernel(Self) -> Self = { lower.fract(x[0]) };
        fn sqrt_in_kernel(Self) -> Self = @Sqrt;
        fn cbrt_in_kernel(Self) -> Self = @Cbrt;
        fn hypot_in_kernel(Self, Self) -> Self = @Hypot;
        fn powf_in_kernel(Self, Self) -> Self = @Pow;
        fn powi_in_kernel(Self, i32) -> Self = { lower.powi(x[0], x[1]) };
        fn exp_in_kernel(Self) -> Self = @Exp;
        fn exp2_in_kernel(Self) -> Self = @Exp2;
        fn exp_m1_in_kernel(Self) -> Self = @ExpM1;
        fn ln_in_kernel(Self) -> Self = @Ln;
        fn ln_1p_in_kernel(Self) -> Self = @Ln1p;
        fn log_in_kernel(Self, Self) -> Self = { lower.log(x[0], x[1]) };
        fn log2_in_kernel(Self) -> Self = @Log2;
        fn log10_in_kernel(Self) -> Self = @Log10;
        fn sin_in_kernel(Self) -> Self = @Sin;
        fn cos_in_kernel(Self) -> Self = @Cos;
        fn tan_in_kernel(Self) -> Self = @Tan;
        fn asin_in_kernel(Self) -> Self = @Asin;
        fn acos_in_kernel(Self) -> Self = @Acos;
        fn atan_in_kernel(Self) -> Self = @Atan;
        fn atan2_in_kernel(Self, Self) -> Self = @Atan2;
        fn sinh_in_kernel(Self) -> Self = @Sinh;
        fn cosh_in_kernel(Self) -> Self = @Cosh;
        fn tanh_in_kernel(Self) -> Self = @Tanh;
        fn asinh_in_kernel(Self) -> Self = @Asinh;
        fn acosh_in_kernel(Self) -> Self = @Acosh;
        fn atanh_in_kernel(Self) -> Self = @Atanh;
        fn to_degrees_in_kernel(Self) -> Self =
            { lower.scale(x[0], 1_f32.to_degrees(), 1_f64.to_degrees()) };
        fn to_radians_in_kernel(Self) -> Self =
            { lower.scale(x[0], 1_f32.to_radians(), 1_f64.to_radians()) };
        fn is_nan_in_kernel(Self) -> bool = { lower.is_nan(x[0]) };
        fn is_finite_in_kernel(Self) -> bool = { lower.against_infinity(Comparison::Lt, x[0]) };
        fn is_infinite_in_kernel(Self) -> bool = { lower.against_infinity(Comparison::Eq, x[0]) };
        fn to_bits_in_kernel(Self) -> Self::Bits = { lower.float_bits(x[0]) };
    }
}

methods! {
    mod integer: Sized, |lower, x| {
        fn min_in_kernel(Self, Self) -> Self = { lower.min(x[0], x[1]) };
        fn max_in_kernel(Self, Self) -> Self = { lower.max(x[0], x[1]) };
        fn clamp_in_kernel(Self, Self, Self) -> Self = { lower.clamp(x[0], x[1], x[2]) };
        fn wrapping_add_in_kernel(Self, Self) -> Self =
            { lower.builder.binary(BinaryOp::Add, x[0], x[1]) };
        fn wrapping_sub_in_kernel(Self, Self) -> Self =
            { lower.builder.binary(BinaryOp::Sub, x[0], x[1]) };
        fn wrapping_mul_in_kernel(Self, Self) -> Self =
            { lower.builder.binary(BinaryOp::Mul, x[0], x[1]) };
    }
}

methods! {
    mod signed: Sized, |lower, x| {
        fn abs_in_kernel(Self) -> Self = { lower.signed_abs(x[0]) };
    }
}

methods! {
    mod slice, |lower, x| {
        fn len_in_kernel(&Self) -> usize = { x[1] };
        fn is_empty_in_kernel(&Self) -> bool = { lower.builder.compare_to(Comparison::Eq, x[1], 0) };
    }
}

methods! {
    mod item<const D>, |lower, x| {
        fn linear_id_in_kernel(&Self) -> usize = { x[0] };
        fn id_in_kernel(&Self) -> [usize; D] = { coordinates(lower, x[0], &x[1..]) };
        fn range_in_kernel(&Self) -> [usize; D] =
            { Staged { shape: Shape::Array, leaves: x[1..].to_vec() } };
    }
}

macro_rules! implement {
    ($module:ident for $($ty:ty)*) => {
        $(impl $module::Siblings for $ty {})*
    };
}
implement!(float for f32 f64);
implement!(integer for i8 i16 i32 i64 isize u8 u16 u32 u64 usize);
implement!(signed for i8 i16 i32 i64 isize);
impl<T> slice::Siblings for [T] {}
impl<const D: usize> item::Siblings<D> for Item<D> {}

/// Splits a linear id. No extent is zero, since an empty range is never launched.
fn coordinates(lower: &mut Lowering<'_>, linear_id: Value, extents: &[Value]) -> Staged {
    let mut leaves = vec![linear_id; extents.len()];
    for axis in (1..extents.len()).rev() {
        leaves[axis - 1] = lower.builder.binary(BinaryOp::Div, leaves[axis], extents[axis]);
        leaves[axis] = lower.builder.binary(BinaryOp::Rem, leaves[axis], extents[axis]);
    }
    Staged { shape: Shape::Array, leaves }
}
