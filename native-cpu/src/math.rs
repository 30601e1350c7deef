//! Rust's own math functions, as compiled work-groups call them.

use std::array;

use sycl_core::hal::erf;
use sycl_core::hal::host::MathFunction;

const COUNT: usize = MathFunction::ALL.len();

// SAFETY: these are C's functions, with their types, and any argument is valid. The standard library links the
// platform's math library, which has them.
unsafe extern "C" {
    safe fn erfc(x: f64) -> f64;
    safe fn tgamma(x: f64) -> f64;
    safe fn lgamma_r(x: f64, sign: &mut std::ffi::c_int) -> f64;
}

/// The contents of a library's `MATH_TABLE`.
#[repr(C)]
pub struct Table {
    of_f32: [extern "C" fn(f32, f32) -> f32; COUNT],
    of_f64: [extern "C" fn(f64, f64) -> f64; COUNT],
}

macro_rules! functions {
    ($float:ident |$a:ident, $b:ident| $($variant:ident: $result:expr,)*) => {
        array::from_fn(|index| match MathFunction::ALL[index] {
            $(MathFunction::$variant => {
                #[allow(unused_variables)]
                extern "C" fn function($a: $float, $b: $float) -> $float {
                    $result
                }
                function as extern "C" fn(_, _) -> _
            })*
        })
    };
    ($float:ident) => {
        functions! { $float |a, b|
            Cbrt: a.cbrt(), Hypot: a.hypot(b), Pow: a.powf(b), Erf: erf(a),
            Erfc: erfc(a.into()) as _, Gamma: tgamma(a.into()) as _, LnGamma: lgamma_r(a.into(), &mut 0) as _,
            Exp: a.exp(), Exp2: a.exp2(), ExpM1: a.exp_m1(),
            Ln: a.ln(), Ln1p: a.ln_1p(), Log2: a.log2(), Log10: a.log10(),
            Sin: a.sin(), Cos: a.cos(), Tan: a.tan(),
            Asin: a.asin(), Acos: a.acos(), Atan: a.atan(), Atan2: a.atan2(b),
            Sinh: a.sinh(), Cosh: a.cosh(), Tanh: a.tanh(),
            Asinh: a.asinh(), Acosh: a.acosh(), Atanh: a.atanh(),
        }
    };
}

pub fn table() -> Table {
    Table { of_f32: functions!(f32), of_f64: functions!(f64) }
}
