//! The bindings come from HIP 5. This compares them with the version of HIP that
//! `.cargo/config.toml` chooses for `cubecl-hip-sys`. CI runs it for another version too.

use std::mem::offset_of;

use cubecl_hip_sys as theirs;
use sycl_ext_oneapi_hip::sys::{hip as ours, hiprtc, r0600};

#[test]
fn the_properties_have_the_same_layout() {
    type Ours = r0600::hipDeviceProp_tR0600;
    type Theirs = theirs::hipDeviceProp_tR0600;
    fn size<S, F>(_: fn(&S) -> &F) -> usize {
        size_of::<F>()
    }
    macro_rules! same_field {
        ($($field:ident)*) => {$(
            assert_eq!(
                (offset_of!(Ours, $field), size(|ours: &Ours| &ours.$field)),
                (offset_of!(Theirs, $field), size(|theirs: &Theirs| &theirs.$field)),
                stringify!($field)
            );
        )*};
    }
    same_field!(name totalGlobalMem sharedMemPerBlock warpSize maxThreadsPerBlock);
    same_field!(maxThreadsDim clockRate totalConstMem multiProcessorCount integrated ECCEnabled);
    same_field!(l2CacheSize gcnArchName);
    assert_eq!(
        (size_of::<Ours>(), align_of::<Ours>()),
        (size_of::<Theirs>(), align_of::<Theirs>())
    );
}

#[test]
fn the_constants_in_use_have_the_same_values() {
    macro_rules! same {
        ($($ours:ident $(= $theirs:ident)?,)*) => {$(
            assert_eq!(ours::$ours, same!(@theirs $($theirs)? $ours), stringify!($ours));
        )*};
        (@theirs $name:ident $($ours:ident)?) => { theirs::$name };
    }
    same! {
        hipStreamNonBlocking,
        hipEventDisableTiming,
        hipHostMallocMapped,
        hipHostMallocCoherent,
        hipMemAttachGlobal,
        hipMemcpyDefault = hipMemcpyKind_hipMemcpyDefault,
        hipStreamCaptureModeRelaxed = hipStreamCaptureMode_hipStreamCaptureModeRelaxed,
        hipStreamCaptureStatusNone = hipStreamCaptureStatus_hipStreamCaptureStatusNone,
        hipErrorStreamCaptureUnsupported = hipError_t_hipErrorStreamCaptureUnsupported,
        hipErrorCapturedEvent = hipError_t_hipErrorCapturedEvent,
        HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK =
            hipFunction_attribute_HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
        hipErrorAssert = hipError_t_hipErrorAssert,
        hipErrorContextIsDestroyed = hipError_t_hipErrorContextIsDestroyed,
        hipErrorDeinitialized = hipError_t_hipErrorDeinitialized,
        hipErrorIllegalAddress = hipError_t_hipErrorIllegalAddress,
        hipErrorInsufficientDriver = hipError_t_hipErrorInsufficientDriver,
        hipErrorInvalidConfiguration = hipError_t_hipErrorInvalidConfiguration,
        hipErrorInvalidDevice = hipError_t_hipErrorInvalidDevice,
        hipErrorInvalidDevicePointer = hipError_t_hipErrorInvalidDevicePointer,
        hipErrorInvalidHandle = hipError_t_hipErrorInvalidHandle,
        hipErrorInvalidImage = hipError_t_hipErrorInvalidImage,
        hipErrorInvalidKernelFile = hipError_t_hipErrorInvalidKernelFile,
        hipErrorInvalidValue = hipError_t_hipErrorInvalidValue,
        hipErrorLaunchFailure = hipError_t_hipErrorLaunchFailure,
        hipErrorLaunchTimeOut = hipError_t_hipErrorLaunchTimeOut,
        hipErrorNoBinaryForGpu = hipError_t_hipErrorNoBinaryForGpu,
        hipErrorNoDevice = hipError_t_hipErrorNoDevice,
        hipErrorNotFound = hipError_t_hipErrorNotFound,
        hipErrorNotReady = hipError_t_hipErrorNotReady,
        hipErrorNotSupported = hipError_t_hipErrorNotSupported,
        hipErrorOutOfMemory = hipError_t_hipErrorOutOfMemory,
        hipErrorSharedObjectInitFailed = hipError_t_hipErrorSharedObjectInitFailed,
    }
    assert_eq!(hiprtc::HIPRTC_SUCCESS, theirs::hiprtcResult_HIPRTC_SUCCESS);
}

#[test]
fn the_chosen_version_is_the_one_compared() {
    let major = match env!("CUBECL_HIP_SYS_HIP_VERSION_OVERRIDE") {
        "43483" => 6,
        _ => 7,
    };
    assert_eq!(theirs::HIP_VERSION_MAJOR, major);
}

#[test]
fn a_pointers_attributes_have_the_same_layout() {
    macro_rules! layout {
        ($type:ty: $($field:ident)*) => { [size_of::<$type>(), $(offset_of!($type, $field)),*] };
    }
    assert_eq!(
        layout!(ours::hipPointerAttribute_t: devicePointer hostPointer isManaged),
        layout!(theirs::hipPointerAttribute_t: devicePointer hostPointer isManaged)
    );
}
