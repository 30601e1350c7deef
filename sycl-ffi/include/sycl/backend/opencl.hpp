// OpenCL's own header, beside sycl.hpp. opencl_handles.hpp has the rules for its handles.
#pragma once

#include "../sycl.hpp"

#ifndef SYCL_BACKEND_OPENCL
#error "This build of sycl-ffi lacks the backend. Build it with the feature opencl."
#endif

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300
#endif
#include <CL/cl.h>
