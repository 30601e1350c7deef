//! The numbers of a device that only its driver has: those behind SYCL's device descriptors.

use sycl::hal::{Property, Scalar};
use sycl::{Aspect, Device, Errc, Error, Result};

use super::info::sycl_number_t;

/// From here on the numbers are of a device, and mean what SYCL's descriptors of these names do. One that
/// the driver does not tell gives SYCL_ERROR_FEATURE_NOT_SUPPORTED.
pub const SYCL_NUMBER_VENDOR_ID: sycl_number_t = 100;
/// X is the contiguous dimension, which is the last one of a range.
pub const SYCL_NUMBER_MAX_WORK_ITEMS_X: sycl_number_t = 101;
pub const SYCL_NUMBER_MAX_WORK_ITEMS_Y: sycl_number_t = 102;
pub const SYCL_NUMBER_MAX_WORK_ITEMS_Z: sycl_number_t = 103;
pub const SYCL_NUMBER_MAX_CLOCK_FREQUENCY: sycl_number_t = 104;
pub const SYCL_NUMBER_ADDRESS_BITS: sycl_number_t = 105;
pub const SYCL_NUMBER_MAX_PARAMETER_SIZE: sycl_number_t = 106;
pub const SYCL_NUMBER_MEM_BASE_ADDR_ALIGN: sycl_number_t = 107;
/// These three have the bits of OpenCL's `cl_device_fp_config`, and none if the device lacks the type.
pub const SYCL_NUMBER_HALF_FP_CONFIG: sycl_number_t = 108;
pub const SYCL_NUMBER_SINGLE_FP_CONFIG: sycl_number_t = 109;
pub const SYCL_NUMBER_DOUBLE_FP_CONFIG: sycl_number_t = 110;
/// 0 for none, 1 for one that only reads, and 2 for one that writes too.
pub const SYCL_NUMBER_GLOBAL_MEM_CACHE_TYPE: sycl_number_t = 111;
pub const SYCL_NUMBER_GLOBAL_MEM_CACHE_LINE_SIZE: sycl_number_t = 112;
pub const SYCL_NUMBER_GLOBAL_MEM_CACHE_SIZE: sycl_number_t = 113;
pub const SYCL_NUMBER_MAX_CONSTANT_BUFFER_SIZE: sycl_number_t = 114;
pub const SYCL_NUMBER_MAX_CONSTANT_ARGS: sycl_number_t = 115;
/// 0 for none, 1 for dedicated storage, and 2 for a part of global memory.
pub const SYCL_NUMBER_LOCAL_MEM_TYPE: sycl_number_t = 116;
pub const SYCL_NUMBER_ERROR_CORRECTION_SUPPORT: sycl_number_t = 117;
pub const SYCL_NUMBER_HOST_UNIFIED_MEMORY: sycl_number_t = 118;
/// These two have the bits of OpenCL's `cl_device_atomic_capabilities`.
pub const SYCL_NUMBER_ATOMIC_MEMORY_CAPABILITIES: sycl_number_t = 119;
pub const SYCL_NUMBER_ATOMIC_FENCE_CAPABILITIES: sycl_number_t = 120;
pub const SYCL_NUMBER_PROFILING_TIMER_RESOLUTION: sycl_number_t = 121;
pub const SYCL_NUMBER_PRINTF_BUFFER_SIZE: sycl_number_t = 122;
/// Only OpenCL tells these two.
pub const SYCL_NUMBER_EXECUTES_NATIVE_KERNELS: sycl_number_t = 123;
pub const SYCL_NUMBER_PREFERRED_INTEROP_USER_SYNC: sycl_number_t = 124;
/// Each of these two starts a run of seven: for integers of 8, 16, 32 and 64 bits, and for floats of 16, 32
/// and 64. The width is zero if the device lacks the type.
pub const SYCL_NUMBER_PREFERRED_VECTOR_WIDTHS: sycl_number_t = 130;
pub const SYCL_NUMBER_NATIVE_VECTOR_WIDTHS: sycl_number_t = 140;

const SCALARS: [Scalar; 7] =
    [Scalar::I8, Scalar::I16, Scalar::I32, Scalar::I64, Scalar::F16, Scalar::F32, Scalar::F64];

/// The property that a number stands for, and the words for it in an error.
fn property_of(what: sycl_number_t) -> Option<(Property, &'static str)> {
    let scalar = |first| SCALARS.get(what.checked_sub(first)? as usize).copied();
    let floats = |of| (Property::FloatFeatures(of), "features of floats");
    Some(match what {
        SYCL_NUMBER_VENDOR_ID => (Property::VendorId, "vendor id"),
        SYCL_NUMBER_MAX_WORK_ITEMS_X..=SYCL_NUMBER_MAX_WORK_ITEMS_Z => {
            let axis = (what - SYCL_NUMBER_MAX_WORK_ITEMS_X) as usize;
            (Property::MaxWorkItems(axis), "largest extents of a work-group")
        }
        SYCL_NUMBER_MAX_CLOCK_FREQUENCY => (Property::MaxMegahertz, "clock frequency"),
        SYCL_NUMBER_ADDRESS_BITS => (Property::AddressBits, "address bits"),
        SYCL_NUMBER_MAX_PARAMETER_SIZE => (Property::MaxParameterSize, "room for parameters"),
        SYCL_NUMBER_MEM_BASE_ADDR_ALIGN => (Property::BaseAlignmentBits, "base alignment"),
        SYCL_NUMBER_HALF_FP_CONFIG => floats(Scalar::F16),
        SYCL_NUMBER_SINGLE_FP_CONFIG => floats(Scalar::F32),
        SYCL_NUMBER_DOUBLE_FP_CONFIG => floats(Scalar::F64),
        SYCL_NUMBER_GLOBAL_MEM_CACHE_TYPE => (Property::CacheType, "type of cache"),
        SYCL_NUMBER_GLOBAL_MEM_CACHE_LINE_SIZE => (Property::CacheLineSize, "cache line size"),
        SYCL_NUMBER_GLOBAL_MEM_CACHE_SIZE => (Property::CacheSize, "cache size"),
        SYCL_NUMBER_MAX_CONSTANT_BUFFER_SIZE => {
            (Property::MaxConstantBufferSize, "size of constant memory")
        }
        SYCL_NUMBER_MAX_CONSTANT_ARGS => {
            (Property::MaxConstantArguments, "number of constant arguments")
        }
        SYCL_NUMBER_LOCAL_MEM_TYPE => (Property::LocalMemoryType, "type of local memory"),
        SYCL_NUMBER_ERROR_CORRECTION_SUPPORT => (Property::HasErrorCorrection, "error correction"),
        SYCL_NUMBER_HOST_UNIFIED_MEMORY => (Property::SharesHostMemory, "sharing of host memory"),
        SYCL_NUMBER_ATOMIC_MEMORY_CAPABILITIES => (Property::AtomicFeatures, "features of atomics"),
        SYCL_NUMBER_ATOMIC_FENCE_CAPABILITIES => (Property::FenceFeatures, "features of fences"),
        SYCL_NUMBER_PROFILING_TIMER_RESOLUTION => (Property::TimerNanoseconds, "timer resolution"),
        SYCL_NUMBER_PRINTF_BUFFER_SIZE => (Property::PrintfBufferSize, "printf buffer size"),
        SYCL_NUMBER_EXECUTES_NATIVE_KERNELS => {
            (Property::RunsNativeKernels, "execution capabilities")
        }
        SYCL_NUMBER_PREFERRED_INTEROP_USER_SYNC => {
            (Property::PrefersUserSync, "preference for synchronising")
        }
        _ => {
            let native = scalar(SYCL_NUMBER_NATIVE_VECTOR_WIDTHS).map(Property::NativeVectorWidth);
            let preferred =
                scalar(SYCL_NUMBER_PREFERRED_VECTOR_WIDTHS).map(Property::PreferredVectorWidth);
            (native.or(preferred)?, "vector widths")
        }
    })
}

/// The error for something that the device's driver does not tell.
pub(super) fn untold(device: &Device, what: &str) -> Error {
    let message = format!(
        "the driver does not tell the {what} of `{}`. Handle this error, and use a default.",
        device.name()
    );
    Error::of(device.backend(), Errc::FeatureNotSupported, message)
}

/// The answer to the question `what`, or `None` if that is none of this file's.
pub(super) fn number_of(device: &Device, what: sycl_number_t) -> Option<Result<u64>> {
    let (property, words) = property_of(what)?;
    if let Property::FloatFeatures(of)
    | Property::PreferredVectorWidth(of)
    | Property::NativeVectorWidth(of) = property
        && (of == Scalar::F16 && !device.has(Aspect::Fp16)
            || of == Scalar::F64 && !device.has(Aspect::Fp64))
    {
        return Some(Ok(0));
    }
    Some(device.property(property).and_then(|told| told.ok_or_else(|| untold(device, words))))
}
