// OpenCL's handles. An import adds a reference of its own. So does `get_native`, and the caller
// releases that one, so link with -lOpenCL. This declares what it needs of CL/cl.h, so that
// sycl.hpp can include it and leave the choice of OpenCL's version to the program.
#pragma once

#include "../detail/buffer.hpp"

struct _cl_command_queue;
struct _cl_context;
struct _cl_device_id;
struct _cl_event;
struct _cl_kernel;
struct _cl_platform_id;
struct _cl_program;

extern "C" {
std::int32_t clRetainCommandQueue(_cl_command_queue *);
std::int32_t clRetainContext(_cl_context *);
std::int32_t clRetainEvent(_cl_event *);
std::int32_t clRetainKernel(_cl_kernel *);
std::int32_t clRetainMemObject(_cl_mem *);
std::int32_t clRetainProgram(_cl_program *);
}

namespace sycl {
inline namespace rust_v1 {

namespace detail {

template <class Class, class Native, std::int32_t (*Retain)(Native)>
struct retained : plain<backend::opencl, Class, Native> {
  static Native pack(sycl_native_t bits, std::uint32_t) {
    const auto native = from_bits<Native>(bits);
    if (const std::int32_t status = native ? Retain(native) : 0; status != 0) {
      fail(errc::runtime, "opencl: cannot retain a handle: the driver returned " +
                              std::to_string(status) +
                              ". Check that the program has not released it too often.");
    }
    return native;
  }
  static Native get(const Class &object) { return pack(native_bits<backend::opencl>(object), 0); }
};

template <>
struct interop<backend::opencl, platform> : plain<backend::opencl, platform, _cl_platform_id *> {};
template <>
struct interop<backend::opencl, device> : plain<backend::opencl, device, _cl_device_id *> {};
template <>
struct interop<backend::opencl, context> : retained<context, _cl_context *, clRetainContext> {};
template <>
struct interop<backend::opencl, queue>
    : retained<queue, _cl_command_queue *, clRetainCommandQueue> {};
template <>
struct interop<backend::opencl, event> : listed<retained<event, _cl_event *, clRetainEvent>> {
  using input_type = std::vector<_cl_event *>;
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
    : listed<retained<executable, _cl_program *, clRetainProgram>> {};
template <>
struct interop<backend::opencl, kernel> : retained<kernel, _cl_kernel *, clRetainKernel> {};
template <>
struct interop<backend::opencl, ext::rust::memory>
    : retained<ext::rust::memory, _cl_mem *, clRetainMemObject> {};
template <> struct interop<backend::opencl, any_buffer> {
  using input_type = _cl_mem *;
  using return_type = std::vector<_cl_mem *>;
  static return_type lend(sycl_native_t bits) { return {from_bits<_cl_mem *>(bits)}; }
};

} // namespace detail

} // namespace rust_v1
} // namespace sycl
