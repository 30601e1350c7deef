//! A device's properties. What the driver has no attribute for is as CUDA's programming guide states it.

use sycl_core::hal::{Property, Scalar, atomic_features, float_features};

use crate::device::attribute;
use crate::driver::Driver;
use crate::sys::cuda::*;

const NVIDIA: u64 = 0x10de;

/// `architecture` is the compute capability, as 90 for 9.0.
pub fn property(
    driver: &Driver,
    device: CUdevice,
    architecture: u32,
    property: Property,
) -> Option<u64> {
    let ask = |name| attribute(driver, device, name).ok().map(u64::from);
    Some(match property {
        Property::VendorId => NVIDIA,
        Property::MaxWorkItems(0) => ask(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X)?,
        Property::MaxWorkItems(1) => ask(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y)?,
        Property::MaxWorkItems(_) => ask(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z)?,
        Property::MaxMegahertz => ask(CU_DEVICE_ATTRIBUTE_CLOCK_RATE)? / 1000,
        Property::AddressBits => usize::BITS.into(),
        // A thread computes on single numbers, and on pairs of 16-bit floats.
        Property::PreferredVectorWidth(of) | Property::NativeVectorWidth(of) => {
            if of == Scalar::F16 { 2 } else { 1 }
        }
        Property::MaxParameterSize if architecture >= 70 && driver.version >= (12, 1) => 32764,
        Property::MaxParameterSize => 4096,
        Property::BaseAlignmentBits => 256 * 8,
        Property::FloatFeatures(Scalar::F16) => float_features::IEEE_TO_NEAREST,
        Property::FloatFeatures(_) => float_features::IEEE,
        Property::CacheType => 2,
        Property::CacheLineSize => 128,
        Property::CacheSize => ask(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE)?,
        Property::MaxConstantBufferSize => ask(CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY)?,
        Property::LocalMemoryType => 1,
        Property::HasErrorCorrection => ask(CU_DEVICE_ATTRIBUTE_ECC_ENABLED)?,
        Property::SharesHostMemory => ask(CU_DEVICE_ATTRIBUTE_INTEGRATED)?,
        Property::AtomicFeatures if architecture < 60 => atomic_features::WITHIN_THE_DEVICE,
        Property::AtomicFeatures | Property::FenceFeatures => {
            atomic_features::WITHIN_THE_DEVICE | atomic_features::SYSTEM
        }
        // The resolution that `cuEventElapsedTime` documents.
        Property::TimerNanoseconds => 500,
        _ => return None,
    })
}
