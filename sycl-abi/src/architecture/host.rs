//! The architecture of the processor that runs this program.

use std::sync::LazyLock;

use super::{Architecture, ROWS};

impl Architecture {
    #[doc(hidden)]
    pub fn of_host() -> Self {
        // Under a hypervisor, CPUID takes microseconds.
        static HOST: LazyLock<Architecture> = LazyLock::new(detect);
        *HOST
    }

    /// Identifies a CPU by the vendor's name in CPUID's leaf 0, and the `signature` in EAX of leaf 1.
    #[doc(hidden)]
    pub fn from_cpuid(vendor: &[u8], signature: u32) -> Self {
        let field = |shift: u32, mask: u32| signature >> shift & mask;
        let family = field(8, 0xf) + if field(8, 0xf) == 0xf { field(20, 0xff) } else { 0 };
        let model = field(16, 0xf) << 4 | field(4, 0xf);
        let row = ROWS.iter().find(|row| row.models.contains(&(family, model)));
        row.filter(|_| vendor == b"GenuineIntel").map_or(Self::X86_64, |row| row.architecture)
    }
}

#[cfg(target_arch = "x86_64")]
fn detect() -> Architecture {
    use std::arch::x86_64::__cpuid;
    let vendor = __cpuid(0);
    let vendor = [vendor.ebx, vendor.edx, vendor.ecx].map(u32::to_le_bytes);
    Architecture::from_cpuid(vendor.as_flattened(), __cpuid(1).eax)
}

#[cfg(not(target_arch = "x86_64"))]
fn detect() -> Architecture {
    Architecture::UNKNOWN
}
