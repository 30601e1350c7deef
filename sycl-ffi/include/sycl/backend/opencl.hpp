// OpenCL's handles. An import adds a reference of its own. So does `get_native`, and the caller
// releases that one, so link with -lOpenCL.
#pragma once

#include "../sycl.hpp"

#ifndef SYCL_BACKEND_OPENCL
#error "This build of sycl-ffi lacks the backend. Build it with the feature opencl."
#endif

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300
#endif
#include <CL/cl.h>

namespace sycl {
inline namespace rust_v1 {

namespace detail {

template <class Class, class Native, cl_int(CL_API_CALL *Retain)(Native)>
struct retained : plain<backend::opencl, Class, Native> {
  static Native pack(sycl_native_t bits, std::uint32_t) {
    const auto native = from_bits<Native>(bits);
    if (const cl_int status = native ? Retain(native) : CL_SUCCESS; status != CL_SUCCESS) {
      fail(errc::runtime, "opencl: cannot retain a handle: the driver returned " +
                              std::to_string(status) +
                              ". Check that the program has not released it too often.");
    }
    return native;
  }
  static Native get(const Class &object) { return pack(native_bits<backend::opencl>(object), 0); }
};

template <>
struct interop<backend::opencl, platform> : plain<backend::opencl, platform, cl_platform_id> {};
template <>
struct interop<backend::opencl, device> : plain<backend::opencl, device, cl_device_id> {};
template <>
struct interop<backend::opencl, context> : retained<context, cl_context, clRetainContext> {};
template <>
struct interop<backend::opencl, queue> : retained<queue, cl_command_queue, clRetainCommandQueue> {};
template <>
struct interop<backend::opencl, event> : listed<retained<event, cl_event, clRetainEvent>> {
  using input_type = std::vector<cl_event>;
  static imported unpack(const input_type &events) {
    if (events.size() != 1) {
      fail(errc::invalid,
           "opencl: an event is made of exactly one cl_event. Join them with a marker.");
    }
    return {backend::opencl, bits_of(events.front())};
  }
};
template <>
struct interop<backend::opencl, executable>
    : listed<retained<executable, cl_program, clRetainProgram>> {};
template <>
struct interop<backend::opencl, kernel> : retained<kernel, cl_kernel, clRetainKernel> {};
template <>
struct interop<backend::opencl, ext::rust::memory>
    : retained<ext::rust::memory, cl_mem, clRetainMemObject> {};

} // namespace detail

} // namespace rust_v1
} // namespace sycl
