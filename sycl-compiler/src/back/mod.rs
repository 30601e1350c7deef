//! The emitters, which print a kernel as C or as SPIR-V.
//!
//! They decide nothing. The passes have already left only what the target's language has, so an emitter
//! reads the IR alone, and gives the same bytes for the same kernel.

mod c;
#[cfg(feature = "spirv")]
mod spirv;

use c::CDialect;
use sycl_abi::names::identifier;
use sycl_abi::target::{Dialect, TargetInfo};

use crate::ir::Kernel;

/// The length of a row in a long constant table. A SPIR-V instruction has fewer than 2^16 words, so a longer
/// table is declared as an array of rows. OpenCL C gets rows too, since some drivers translate it to SPIR-V.
const TABLE_ROW: usize = 1 << 15;

/// Code with one entry point, named [`Kernel::symbol`].
pub fn code(kernel: &Kernel, target: &TargetInfo) -> Vec<u8> {
    let dialect = match target.dialect {
        Dialect::Cuda => CDialect::Cuda,
        Dialect::Hip => CDialect::Hip,
        Dialect::HostC => CDialect::Host,
        Dialect::OpenClC => CDialect::OpenCl { is_cpu: target.is_cpu },
        #[cfg(feature = "spirv")]
        Dialect::Spirv => return spirv::module(kernel),
        _ => unreachable!(
            "the host has no code, and each backend that takes SPIR-V turns its feature on"
        ),
    };
    c::translation_unit(kernel, dialect).into_bytes()
}
