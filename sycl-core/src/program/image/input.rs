//! What a vendor's compiler is given, and the fingerprint that ties an image to it.

use sycl_compiler::emit::{Dialect, SpirvDialect, c_source};
use sycl_compiler::{ImageFormat, ir};
use xxhash_rust::xxh3::xxh3_128_with_seed;

/// All that decides an image, apart from its target.
pub struct CompilerInput {
    /// SPIR-V, or CUDA C++ without HIP's preamble.
    pub code: Vec<u8>,
    pub fast_math: bool,
}

impl CompilerInput {
    /// `kernel` is specialised for a device. `dialect` matters only to SPIR-V, which needs the
    /// `spirv` feature.
    pub fn new(kernel: &ir::Kernel, format: ImageFormat, dialect: SpirvDialect) -> Self {
        let code = match (format.is_from_spirv(), dialect) {
            (false, _) => c_source(kernel, Dialect::Cuda).into_bytes(),
            #[cfg(feature = "spirv")]
            (true, _) => sycl_compiler::emit::spirv(kernel, dialect),
            #[cfg(not(feature = "spirv"))]
            (true, _) => unreachable!("each backend that takes SPIR-V turns the feature on"),
        };
        Self { code, fast_math: kernel.fast_math }
    }

    pub fn fingerprint(&self) -> u128 {
        xxh3_128_with_seed(&self.code, self.fast_math.into())
    }
}

/// An image may run in place of `kernel` only if it has this fingerprint.
pub fn fingerprint(kernel: &ir::Kernel, format: ImageFormat, dialect: SpirvDialect) -> u128 {
    CompilerInput::new(kernel, format, dialect).fingerprint()
}
