//! The processor's properties. Only Linux tells its clock and its caches.

use std::fs;

use sycl_core::hal::{MAX_ALIGNMENT, Property, Scalar, atomic_features, float_features};

use crate::group::MAX_GROUP_SIZE;
use crate::machine;

/// A number in a file about the first core. A size may end in `K`.
fn number_in(file: &str) -> Option<u64> {
    let text = fs::read_to_string(format!("/sys/devices/system/cpu/cpu0/{file}")).ok()?;
    let (digits, unit) = text.trim().strip_suffix('K').map_or((text.trim(), 1), |it| (it, 1024));
    digits.parse::<u64>().ok().map(|number| number * unit)
}

/// The bytes in the widest vector that the loops of kernels use.
fn vector_bytes() -> Option<u64> {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        return Some(if is_x86_feature_detected!("avx512bw") { 64 } else { 32 });
    }
    cfg!(any(target_arch = "x86_64", target_arch = "aarch64")).then_some(16)
}

pub fn property(property: Property) -> Option<u64> {
    Some(match property {
        Property::VendorId => match &*machine::vendor()? {
            "GenuineIntel" => 0x8086,
            "AuthenticAMD" => 0x1022,
            _ => return None,
        },
        Property::MaxWorkItems(_) => MAX_GROUP_SIZE as u64,
        Property::MaxMegahertz => number_in("cpufreq/cpuinfo_max_freq")? / 1000,
        Property::AddressBits => usize::BITS.into(),
        // 16-bit floats compute as `f32`.
        Property::PreferredVectorWidth(of) | Property::NativeVectorWidth(of) => {
            vector_bytes()? / if of == Scalar::F16 { Scalar::F32 } else { of }.bytes()
        }
        Property::BaseAlignmentBits => MAX_ALIGNMENT as u64 * 8,
        // Rust has only the default rounding mode.
        Property::FloatFeatures(_) => {
            float_features::IEEE_TO_NEAREST | float_features::ROUNDED_DIVIDE_SQRT
        }
        Property::CacheType | Property::LocalMemoryType => 2,
        Property::CacheLineSize => number_in("cache/index0/coherency_line_size")?,
        Property::CacheSize => {
            (0..).map_while(|level| number_in(&format!("cache/index{level}/size"))).max()?
        }
        Property::SharesHostMemory => 1,
        Property::AtomicFeatures | Property::FenceFeatures => {
            atomic_features::WITHIN_THE_DEVICE | atomic_features::SYSTEM
        }
        #[cfg(unix)]
        Property::TimerNanoseconds => {
            let mut tick = libc::timespec { tv_sec: 0, tv_nsec: 0 };
            // SAFETY: the call writes one `timespec`.
            let status = unsafe { libc::clock_getres(libc::CLOCK_MONOTONIC, &raw mut tick) };
            u64::try_from(tick.tv_nsec).ok().filter(|_| status == 0)?
        }
        _ => return None,
    })
}
