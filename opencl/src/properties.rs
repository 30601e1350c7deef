//! A device's properties, as the driver tells them.

use cl3::device::*;
use cl3::platform::{CL_PLATFORM_EXTENSIONS, CL_PLATFORM_PROFILE, get_platform_data};
use sycl_core::hal::{Handle, Property, Scalar, TextProperty, atomic_features};

use crate::device::parse_version;
use crate::driver::{Status, number, numbers, text};
use crate::exit::Call;
use crate::object::raw;

fn ask(device: Handle, name: u32) -> Status<Vec<u8>> {
    Call::FollowUp.run(|| get_device_data(raw(device), name))
}

/// An answer of either width.
fn unsigned(device: Handle, name: u32) -> Option<u64> {
    let answer = ask(device, name);
    number::<u32>(answer.clone()).map(u64::from).or_else(|_| number(answer)).ok()
}

/// The queries for the preferred and the native width of a vector.
fn vector_widths(of: Scalar) -> (u32, u32) {
    match of {
        Scalar::I8 => (CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR, CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR),
        Scalar::I16 => {
            (CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT, CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT)
        }
        Scalar::I32 => (CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT, CL_DEVICE_NATIVE_VECTOR_WIDTH_INT),
        Scalar::I64 => (CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG, CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG),
        Scalar::F16 => (CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF, CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF),
        Scalar::F32 => {
            (CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT)
        }
        Scalar::F64 => {
            (CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE, CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE)
        }
    }
}

/// OpenCL 3.0 has the query `name` for these. An earlier version has what its standard demands,
/// which for OpenCL 1.2 is `oldest`.
fn atomics(device: Handle, name: u32, oldest: u64) -> Option<u64> {
    match parse_version(&text(ask(device, CL_DEVICE_VERSION)).ok()?)?.0 {
        1 => Some(oldest),
        2 => Some(atomic_features::WITHIN_THE_DEVICE),
        _ => unsigned(device, name),
    }
}

pub fn property(device: Handle, property: Property) -> Option<u64> {
    use atomic_features::{ACQUIRE_RELEASE, RELAXED, WORK_GROUP};
    let name = match property {
        Property::VendorId => CL_DEVICE_VENDOR_ID,
        Property::MaxWorkItems(axis) => {
            let sizes = numbers(ask(device, CL_DEVICE_MAX_WORK_ITEM_SIZES)).ok()?;
            return sizes.get(axis).map(|&size| size as u64);
        }
        Property::MaxMegahertz => CL_DEVICE_MAX_CLOCK_FREQUENCY,
        Property::AddressBits => CL_DEVICE_ADDRESS_BITS,
        Property::PreferredVectorWidth(of) => vector_widths(of).0,
        Property::NativeVectorWidth(of) => vector_widths(of).1,
        Property::MaxParameterSize => CL_DEVICE_MAX_PARAMETER_SIZE,
        Property::BaseAlignmentBits => CL_DEVICE_MEM_BASE_ADDR_ALIGN,
        Property::FloatFeatures(Scalar::F16) => CL_DEVICE_HALF_FP_CONFIG,
        Property::FloatFeatures(Scalar::F64) => CL_DEVICE_DOUBLE_FP_CONFIG,
        Property::FloatFeatures(_) => CL_DEVICE_SINGLE_FP_CONFIG,
        Property::CacheType => CL_DEVICE_GLOBAL_MEM_CACHE_TYPE,
        Property::CacheLineSize => CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE,
        Property::CacheSize => CL_DEVICE_GLOBAL_MEM_CACHE_SIZE,
        Property::MaxConstantBufferSize => CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE,
        Property::MaxConstantArguments => CL_DEVICE_MAX_CONSTANT_ARGS,
        Property::LocalMemoryType => CL_DEVICE_LOCAL_MEM_TYPE,
        Property::HasErrorCorrection => CL_DEVICE_ERROR_CORRECTION_SUPPORT,
        Property::SharesHostMemory => CL_DEVICE_HOST_UNIFIED_MEMORY,
        Property::AtomicFeatures => {
            return atomics(device, CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES, RELAXED | WORK_GROUP);
        }
        Property::FenceFeatures => {
            let oldest = RELAXED | ACQUIRE_RELEASE | WORK_GROUP;
            return atomics(device, CL_DEVICE_ATOMIC_FENCE_CAPABILITIES, oldest);
        }
        Property::TimerNanoseconds => CL_DEVICE_PROFILING_TIMER_RESOLUTION,
        Property::PrintfBufferSize => CL_DEVICE_PRINTF_BUFFER_SIZE,
        Property::RunsNativeKernels => {
            let capabilities = unsigned(device, CL_DEVICE_EXECUTION_CAPABILITIES)?;
            return Some((capabilities & CL_EXEC_NATIVE_KERNEL != 0).into());
        }
        Property::PrefersUserSync => CL_DEVICE_PREFERRED_INTEROP_USER_SYNC,
    };
    unsigned(device, name)
}

pub fn text_property(platform: Handle, device: Handle, property: TextProperty) -> Option<String> {
    let ask_platform = |name| Call::FollowUp.run(|| get_platform_data(raw(platform), name));
    let answer = match property {
        TextProperty::Extensions => ask(device, CL_DEVICE_EXTENSIONS),
        TextProperty::Profile => ask(device, CL_DEVICE_PROFILE),
        TextProperty::PlatformExtensions => ask_platform(CL_PLATFORM_EXTENSIONS),
        TextProperty::PlatformProfile => ask_platform(CL_PLATFORM_PROFILE),
    };
    text(answer).ok()
}
