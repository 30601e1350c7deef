//! Code for the drivers' compilers. Unstable.

mod c;
mod dialect;
mod expression;
mod flat;
mod frame;
#[cfg(feature = "spirv")]
mod spirv;

pub use c::c_source;
pub use dialect::Dialect;
pub use frame::c_frame_bytes;
#[cfg(feature = "spirv")]
pub use spirv::spirv;

/// What SPIR-V depends on, of the driver that it is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SpirvDialect {
    /// Those of `SPV_INTEL_subgroups`.
    pub sub_groups: bool,
    pub is_cpu: bool,
}

impl SpirvDialect {
    pub const INTEL_GPU: Self = Self { sub_groups: true, is_cpu: false };
}

/// Drivers put a kernel's name in file names, which have a limit.
const MAX_IDENTIFIER_LEN: usize = 64;

/// The user's `name` in characters that any C compiler takes. A prefix makes it an identifier.
pub(crate) fn identifier(name: &str) -> String {
    let plain = |c: char| if c.is_ascii_alphanumeric() { c } else { '_' };
    name.chars().take(MAX_IDENTIFIER_LEN).map(plain).collect()
}
