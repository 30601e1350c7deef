// The host's side of SYCL 2020, over the C interface. C++ lambdas are not device kernels here:
// kernels are Rust functions, or are written in a vendor's language.
#pragma once

#if __cplusplus < 201703L
#error "sycl/sycl.hpp needs C++17. C and older C++ can use sycl/sycl.h."
#endif

#include <sycl/config.h>

#include "detail/buffer.hpp"
#include "detail/descriptors.hpp"
#include "detail/graph.hpp"
#include "detail/half.hpp"
#include "detail/math.hpp"
#include "detail/usm.hpp"

// These need no header of a vendor's.
#ifdef SYCL_BACKEND_OPENCL
#include "backend/opencl_handles.hpp"
#endif
#ifdef SYCL_EXT_ONEAPI_BACKEND_CUDA
#include "ext/oneapi/backend/cuda.hpp"
#endif
#ifdef SYCL_EXT_ONEAPI_BACKEND_HIP
#include "ext/oneapi/backend/hip.hpp"
#endif
#ifdef SYCL_EXT_ONEAPI_BACKEND_LEVEL_ZERO
#include "ext/oneapi/backend/level_zero.hpp"
#endif

#define SYCL_DEVICE_COPYABLE 1
#define SYCL_EXT_ONEAPI_ENQUEUE_BARRIER 1
#define SYCL_EXT_ONEAPI_ENQUEUE_NATIVE_COMMAND 1
#define SYCL_IMPLEMENTATION_RUST SYCL_FFI_VERSION
