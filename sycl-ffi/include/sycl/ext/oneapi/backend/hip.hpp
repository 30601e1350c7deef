// HIP's handles, on AMD's platform. Ownership never moves, and a context has no handle.
// It declares what it needs of HIP's headers, so it compiles without those.
#pragma once

#include "../../../sycl.hpp"

#ifndef SYCL_EXT_ONEAPI_BACKEND_HIP
#error "This build of sycl-ffi lacks the backend. Build it with the feature hip."
#endif

struct ihipEvent_t;
struct ihipModule_t;
struct ihipModuleSymbol_t;
struct ihipStream_t;

namespace sycl {
inline namespace rust_v1 {

namespace detail {

constexpr backend hip = backend::ext_oneapi_hip;

template <> struct interop<hip, platform> : ordinals<hip> {};
template <> struct interop<hip, device> : plain<hip, device, int> {};
template <> struct interop<hip, queue> : plain<hip, queue, ihipStream_t *> {};
template <> struct interop<hip, event> : plain<hip, event, ihipEvent_t *> {};
template <> struct interop<hip, executable> : listed<plain<hip, executable, ihipModule_t *>> {};
template <> struct interop<hip, kernel> : plain<hip, kernel, ihipModuleSymbol_t *> {};
template <> struct interop<hip, ext::rust::memory> : plain<hip, ext::rust::memory, void *> {};
template <> struct interop<hip, any_buffer> : pointer_buffer<hip> {};

} // namespace detail

} // namespace rust_v1
} // namespace sycl
