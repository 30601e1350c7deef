// CUDA's handles, which are the same in its driver and runtime APIs. Ownership never moves.
// It declares what it needs of cuda.h, so it compiles without that.
#pragma once

#include "../../../sycl.hpp"

#ifndef SYCL_EXT_ONEAPI_BACKEND_CUDA
#error "This build of sycl-ffi lacks the backend. Build it with the feature cuda."
#endif

struct CUctx_st;
struct CUevent_st;
struct CUfunc_st;
struct CUmod_st;
struct CUstream_st;

namespace sycl {
inline namespace rust_v1 {

namespace detail {

constexpr backend cuda = backend::ext_oneapi_cuda;

template <> struct interop<cuda, platform> : ordinals<cuda> {};
template <> struct interop<cuda, device> : plain<cuda, device, int> {};
template <> struct interop<cuda, context> : listed<plain<cuda, context, CUctx_st *>> {};
template <> struct interop<cuda, queue> : plain<cuda, queue, CUstream_st *> {};
template <> struct interop<cuda, event> : plain<cuda, event, CUevent_st *> {};
template <> struct interop<cuda, executable> : listed<plain<cuda, executable, CUmod_st *>> {};
template <> struct interop<cuda, kernel> : plain<cuda, kernel, CUfunc_st *> {};
template <>
struct interop<cuda, ext::rust::memory> : plain<cuda, ext::rust::memory, unsigned long long> {};
template <> struct interop<cuda, any_buffer> : pointer_buffer<cuda> {};

} // namespace detail

} // namespace rust_v1
} // namespace sycl
