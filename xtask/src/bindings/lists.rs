//! What is bound of each library.

pub struct Bindings {
    pub output: &'static str,
    /// The C that bindgen reads.
    pub source: &'static str,
    /// The struct that loads the functions. Loading fails if one is missing, so no call can panic.
    pub loader: &'static str,
    pub functions: &'static str,
    /// Functions that older versions lack. Each gets a pointer type, with `_t` after its name.
    pub optional: &'static str,
    /// Types and constants that no function mentions.
    pub types: &'static str,
}

pub const ALL: &[Bindings] = &[
    Bindings {
        output: "ext-oneapi-cuda/src/sys/cuda.rs",
        // cuda.h maps these two names to newer versions. The older ones, which every driver has,
        // are declared by hand.
        source: "#include <cuda.h>\nCUresult cuCtxCreate_v2(CUcontext *, unsigned int, CUdevice);
            #undef cuEventElapsedTime\nCUresult cuEventElapsedTime(float *, CUevent, CUevent);",
        loader: "CudaLibrary",
        functions: "cuInit cuDriverGetVersion cuGetErrorName cuGetErrorString
            cuDeviceGetCount cuDeviceGet cuDeviceGetName cuDeviceGetAttribute cuDeviceTotalMem_v2
            cuDeviceGetPCIBusId cuMemGetInfo_v2
            cuDevicePrimaryCtxRetain cuDevicePrimaryCtxRelease_v2 cuDevicePrimaryCtxGetState
            cuCtxCreate_v2 cuCtxDestroy_v2 cuCtxGetCurrent cuCtxGetDevice
            cuCtxPushCurrent_v2 cuCtxPopCurrent_v2
            cuStreamCreate cuStreamDestroy_v2 cuStreamGetCtx cuStreamQuery cuStreamSynchronize
            cuStreamWaitEvent cuStreamIsCapturing cuStreamBeginCapture_v2 cuStreamEndCapture
            cuThreadExchangeStreamCaptureMode cuGraphLaunch cuGraphDestroy cuGraphExecDestroy
            cuEventCreate cuEventDestroy_v2 cuEventQuery cuEventRecord cuEventSynchronize
            cuEventElapsedTime cuMemAllocManaged cuMemcpyAsync cuMemcpy2DAsync_v2 cuMemcpyPeerAsync
            cuMemAlloc_v2 cuMemFree_v2 cuMemHostAlloc cuMemHostGetDevicePointer_v2 cuMemFreeHost
            cuPointerGetAttributes cuMemcpyDtoHAsync_v2 cuMemcpyHtoDAsync_v2
            cuMemsetD8Async cuMemsetD16Async cuMemsetD32Async
            cuModuleLoadDataEx cuModuleUnload cuModuleGetFunction cuFuncGetAttribute
            cuFuncSetAttribute cuLaunchKernel",
        optional: "cuDeviceGetUuid_v2 cuFuncGetName cuFuncGetParamInfo cuGraphInstantiateWithFlags
            cuLaunchKernelEx",
        types: "CUstream_flags CUevent_flags CUmemAttach_flags CU_MEMHOSTALLOC_DEVICEMAP
            CU_LAUNCH_PARAM_.*_AS_INT",
    },
    Bindings {
        output: "ext-oneapi-cuda/src/sys/nvrtc.rs",
        source: "#include <nvrtc.h>",
        loader: "NvrtcLibrary",
        functions:
            "nvrtcVersion nvrtcGetErrorString nvrtcGetNumSupportedArchs nvrtcGetSupportedArchs
            nvrtcCreateProgram nvrtcDestroyProgram nvrtcCompileProgram
            nvrtcGetProgramLogSize nvrtcGetProgramLog
            nvrtcGetCUBINSize nvrtcGetCUBIN nvrtcGetPTXSize nvrtcGetPTX",
        optional: "",
        types: "",
    },
    Bindings {
        output: "ext-oneapi-hip/src/sys/hip.rs",
        source: "#include <hip/hip_runtime_api.h>",
        loader: "HipLibrary",
        functions: "hipInit hipRuntimeGetVersion hipGetErrorName hipGetLastError
            hipGetDeviceCount hipGetDevice hipSetDevice hipDeviceGetPCIBusId hipMemGetInfo
            hipStreamCreateWithFlags hipStreamDestroy hipGetStreamDeviceId hipStreamQuery
            hipStreamSynchronize hipStreamWaitEvent
            hipStreamIsCapturing hipStreamBeginCapture hipStreamEndCapture
            hipThreadExchangeStreamCaptureMode hipGraphInstantiateWithFlags hipGraphLaunch
            hipGraphDestroy hipGraphExecDestroy
            hipEventCreateWithFlags hipEventDestroy hipEventQuery hipEventRecord hipEventSynchronize
            hipMalloc hipFree hipHostMalloc hipHostGetDevicePointer hipHostFree hipMemGetAddressRange
            hipEventElapsedTime hipMallocManaged hipMemcpyAsync hipMemcpy2DAsync hipMemcpyPeerAsync
            hipMemcpyDtoHAsync hipMemcpyHtoDAsync hipPointerGetAttributes
            hipMemsetD8Async hipMemsetD16Async hipMemsetD32Async
            hipModuleLoadData hipModuleUnload hipModuleGetFunction hipFuncGetAttribute
            hipModuleLaunchKernel",
        optional: "hipDeviceGetUuid hipGetDeviceProperties hipKernelNameRef",
        types: "hipStreamNonBlocking hipEventDisableTiming hipHostMallocMapped hipHostMallocCoherent
            hipMemAttachGlobal",
    },
    Bindings {
        output: "ext-oneapi-hip/src/sys/hiprtc.rs",
        source: "#include <stddef.h>\n#include <hip/hiprtc.h>",
        loader: "HiprtcLibrary",
        functions: "hiprtcGetErrorString hiprtcCreateProgram hiprtcDestroyProgram hiprtcCompileProgram
            hiprtcGetProgramLogSize hiprtcGetProgramLog hiprtcGetCodeSize hiprtcGetCode",
        optional: "",
        types: "",
    },
    Bindings {
        output: "ext-oneapi-level-zero/src/sys/ze.rs",
        source: "#include <level_zero/ze_api.h>",
        loader: "ZeLibrary",
        functions: "zeInit zeDriverGet zeDriverGetApiVersion zeDriverGetProperties
            zeDriverGetExtensionProperties
            zeDeviceGet zeDeviceGetProperties zeDeviceGetComputeProperties zeDeviceGetMemoryProperties
            zeDeviceGetModuleProperties zeDeviceGetCommandQueueGroupProperties
            zeDeviceGetMemoryAccessProperties zeDeviceGetSubDevices
            zeContextCreate zeContextDestroy zeContextMakeMemoryResident
            zeCommandQueueCreate zeCommandQueueDestroy zeCommandQueueExecuteCommandLists
            zeCommandListCreate zeCommandListCreateImmediate zeCommandListDestroy zeCommandListClose
            zeCommandListReset zeCommandListAppendBarrier zeCommandListAppendWaitOnEvents
            zeCommandListAppendMemoryCopy zeCommandListAppendMemoryFill zeCommandListAppendLaunchKernel
            zeCommandListAppendMemoryCopyRegion zeCommandListAppendWriteGlobalTimestamp
            zeEventPoolCreate zeEventPoolDestroy zeEventCreate zeEventDestroy zeEventHostReset
            zeEventHostSignal zeEventHostSynchronize zeEventQueryStatus
            zeMemAllocDevice zeMemAllocHost zeMemAllocShared zeMemFree zeMemGetAddressRange
            zeMemGetAllocProperties
            zeModuleCreate zeModuleDestroy zeModuleGetKernelNames zeModuleGetNativeBinary
            zeModuleBuildLogGetString zeModuleBuildLogDestroy
            zeKernelCreate zeKernelDestroy zeKernelGetName zeKernelGetProperties
            zeKernelSetArgumentValue zeKernelSetGroupSize zeKernelSetIndirectAccess",
        optional: "zeInitDrivers zeCommandQueueGetOrdinal zeCommandListGetOrdinal
            zeCommandListIsImmediate zeCommandListHostSynchronize zeDevicePciGetPropertiesExt",
        types: "ze_init_flag_t ze_init_driver_type_flag_t ze_command_queue_flag_t
            ze_command_queue_group_property_flag_t ze_device_module_flag_t ze_device_fp_flag_t
            ze_event_pool_flag_t ze_event_scope_flag_t ze_relaxed_allocation_limits_exp_desc_t
            ze_relaxed_allocation_limits_exp_flag_t ZE_RELAXED_ALLOCATION_LIMITS_EXP_NAME
            ze_kernel_indirect_access_flag_t ze_device_ip_version_ext_t
            ze_kernel_preferred_group_size_properties_t ze_device_property_flag_t
            ze_memory_access_cap_flag_t",
    },
];
