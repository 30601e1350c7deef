use crate::emit::Dialect;

macro_rules! intrinsics {
    ($($variant:ident $cuda:literal $opencl:literal,)*) => {
        /// A function from the device's own library.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Intrinsic {
            $($variant,)*
        }

        impl Intrinsic {
            /// In CUDA the `f32` form of a float function adds an `f` to this name.
            pub(crate) fn name(self, dialect: Dialect) -> &'static str {
                match (self, dialect) {
                    $(
                        (Self::$variant, Dialect::Cuda) => $cuda,
                        (Self::$variant, Dialect::OpenCl) => $opencl,
                    )*
                }
            }
        }
    };
}

intrinsics! {
    //              CUDA          OpenCL
    MulHighI64      "__mul64hi"   "mul_hi",
    MulHighU64      "__umul64hi"  "mul_hi",
    Abs             "fabs"        "fabs",
    CopySign        "copysign"    "copysign",
    Min             "fmin"        "fmin",
    Max             "fmax"        "fmax",
    Remainder       "fmod"        "fmod",
    MulAdd          "fma"         "fma",
    Floor           "floor"       "floor",
    Ceil            "ceil"        "ceil",
    Round           "round"       "round",
    RoundTiesEven   "rint"        "rint",
    Trunc           "trunc"       "trunc",
    Sqrt            "sqrt"        "sqrt",
    Cbrt            "cbrt"        "cbrt",
    Hypot           "hypot"       "hypot",
    Pow             "pow"         "pow",
    Exp             "exp"         "exp",
    Exp2            "exp2"        "exp2",
    ExpM1           "expm1"       "expm1",
    Ln              "log"         "log",
    Ln1p            "log1p"       "log1p",
    Log2            "log2"        "log2",
    Log10           "log10"       "log10",
    Sin             "sin"         "sin",
    Cos             "cos"         "cos",
    Tan             "tan"         "tan",
    Asin            "asin"        "asin",
    Acos            "acos"        "acos",
    Atan            "atan"        "atan",
    Atan2           "atan2"       "atan2",
    Sinh            "sinh"        "sinh",
    Cosh            "cosh"        "cosh",
    Tanh            "tanh"        "tanh",
    Asinh           "asinh"       "asinh",
    Acosh           "acosh"       "acosh",
    Atanh           "atanh"       "atanh",
}
