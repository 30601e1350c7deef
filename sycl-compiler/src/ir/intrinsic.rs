//! The functions of a device's own library, with their names in each target.

use sycl_abi::host::MathFunction;

macro_rules! intrinsics {
    ($($variant:ident $cuda:literal $opencl:literal $spirv:ident,)*) => {
        /// A function from the device's own library.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Intrinsic {
            $($variant,)*
        }

        impl Intrinsic {
            /// The function's name in CUDA's and HIP's C++, or else in OpenCL C. For an `f32` function in C++, the
            /// emitter appends an `f`.
            pub(crate) fn name(self, is_cpp: bool) -> &'static str {
                match self {
                    $(Self::$variant => if is_cpp { $cuda } else { $opencl },)*
                }
            }

            /// The function's number in SPIR-V's extended instruction set `OpenCL.std`.
            #[cfg(feature = "spirv")]
            pub(crate) fn spirv(self) -> u32 {
                match self {
                    $(Self::$variant => spirv::OpenclStd100Op::$spirv as u32,)*
                }
            }
        }
    };
}

impl Intrinsic {
    /// The function of Rust's that C for the host calls for this one, unless it computes the result itself.
    pub(crate) fn on_the_host(self) -> Option<MathFunction> {
        MathFunction::ALL.iter().copied().find(|it| it.name() == self.name(true))
    }
}

intrinsics! {
    //              CUDA, HIP     OpenCL      SPIR-V
    MulHighI64      "__mul64hi"   "mul_hi"    s_mul_hi,
    MulHighU64      "__umul64hi"  "mul_hi"    u_mul_hi,
    LeadingZeros32  "__clz"       "clz"       clz,
    LeadingZeros64  "__clzll"     "clz"       clz,
    CountOnes32     "__popc"      "popcount"  popcount,
    CountOnes64     "__popcll"    "popcount"  popcount,
    Abs             "fabs"        "fabs"      fabs,
    CopySign        "copysign"    "copysign"  copysign,
    Min             "fmin"        "fmin"      fmin,
    Max             "fmax"        "fmax"      fmax,
    Remainder       "fmod"        "fmod"      fmod,
    MulAdd          "fma"         "fma"       fma,
    Floor           "floor"       "floor"     floor,
    Ceil            "ceil"        "ceil"      ceil,
    Round           "round"       "round"     round,
    RoundTiesEven   "rint"        "rint"      rint,
    Trunc           "trunc"       "trunc"     trunc,
    Sqrt            "sqrt"        "sqrt"      sqrt,
    Cbrt            "cbrt"        "cbrt"      cbrt,
    Hypot           "hypot"       "hypot"     hypot,
    Pow             "pow"         "pow"       pow,
    Exp             "exp"         "exp"       exp,
    Exp2            "exp2"        "exp2"      exp2,
    ExpM1           "expm1"       "expm1"     expm1,
    Ln              "log"         "log"       log,
    Ln1p            "log1p"       "log1p"     log1p,
    Log2            "log2"        "log2"      log2,
    Log10           "log10"       "log10"     log10,
    Sin             "sin"         "sin"       sin,
    Cos             "cos"         "cos"       cos,
    Tan             "tan"         "tan"       tan,
    Asin            "asin"        "asin"      asin,
    Acos            "acos"        "acos"      acos,
    Atan            "atan"        "atan"      atan,
    Atan2           "atan2"       "atan2"     atan2,
    Sinh            "sinh"        "sinh"      sinh,
    Cosh            "cosh"        "cosh"      cosh,
    Tanh            "tanh"        "tanh"      tanh,
    Asinh           "asinh"       "asinh"     asinh,
    Acosh           "acosh"       "acosh"     acosh,
    Atanh           "atanh"       "atanh"     atanh,
    Erf             "erf"         "erf"       erf,
    Erfc            "erfc"        "erfc"      erfc,
    Gamma           "tgamma"      "tgamma"    tgamma,
    LnGamma         "lgamma"      "lgamma"    lgamma,
    // The approximations of `f32`s that `fast_math` allows. The preamble defines them in C++.
    FastRecip       "sycl_recip"  "native_recip"  native_recip,
    FastSqrt        "sycl_sqrt"   "native_sqrt"   native_sqrt,
    FastRsqrt       "sycl_rsqrt"  "native_rsqrt"  native_rsqrt,
    FastExp         "sycl_exp"    "native_exp"    native_exp,
    FastExp2        "sycl_exp2"   "native_exp2"   native_exp2,
    FastLn          "sycl_log"    "native_log"    native_log,
    FastLog2        "sycl_log2"   "native_log2"   native_log2,
    FastLog10       "sycl_log10"  "native_log10"  native_log10,
    FastSin         "sycl_sin"    "native_sin"    native_sin,
    FastCos         "sycl_cos"    "native_cos"    native_cos,
    FastTanh        "sycl_tanh"   "tanh"          tanh,
}
