// The host's side of SYCL 2020, over the C interface. C++ lambdas are not device kernels here:
// kernels are Rust functions, or are written in a vendor's language.
#pragma once

#if __cplusplus < 201703L
#error "sycl/sycl.hpp needs C++17. C and older C++ can use sycl/sycl.h."
#endif

#include <sycl/config.h>

#include "detail/half.hpp"
#include "detail/interop.hpp"
#include "detail/usm.hpp"

#define SYCL_IMPLEMENTATION_RUST SYCL_FFI_VERSION
