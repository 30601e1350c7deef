//! What the native CPU and a kernel's C for the host agree on.
//!
//! The C exports two symbols. The kernel's own is an [`Entry`]. [`MATH_TABLE`] is an array with a pointer for each
//! [`MathFunction`] of `f32`s, and then for each of `f64`s, which the loader fills in.

/// Runs one work-group. The words are laid out as for any launch on the host, with those that say where to report
/// a fault.
pub type Entry = unsafe extern "C" fn(words: *const u64, group: u64, local: *mut u8);

pub const MATH_TABLE: &str = "sycl_math";

crate::named_enum! {
    /// A function whose last bits depend on its library. The C calls Rust's own, so that it gets the same bits as the
    /// kernel's function. Each takes two arguments, and most ignore the second.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub enum MathFunction {
        Cbrt = "cbrt",
        Hypot = "hypot",
        Pow = "pow",
        Exp = "exp",
        Exp2 = "exp2",
        ExpM1 = "expm1",
        Ln = "log",
        Ln1p = "log1p",
        Log2 = "log2",
        Log10 = "log10",
        Sin = "sin",
        Cos = "cos",
        Tan = "tan",
        Asin = "asin",
        Acos = "acos",
        Atan = "atan",
        Atan2 = "atan2",
        Sinh = "sinh",
        Cosh = "cosh",
        Tanh = "tanh",
        Asinh = "asinh",
        Acosh = "acosh",
        Atanh = "atanh",
        Erf = "erf",
        Erfc = "erfc",
        Gamma = "tgamma",
        LnGamma = "lgamma",
    }
}
