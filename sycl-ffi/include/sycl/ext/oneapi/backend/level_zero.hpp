// Level Zero's handles. An import takes ownership unless it says `keep`, and `get_native` only
// lends. It declares what it needs of ze_api.h, so it compiles without that.
#pragma once

#include <variant>

#include "../../../sycl.hpp"

#ifndef SYCL_EXT_ONEAPI_BACKEND_LEVEL_ZERO
#error "This build of sycl-ffi lacks the backend. Build it with the feature level-zero."
#endif

struct _ze_command_list_handle_t;
struct _ze_command_queue_handle_t;
struct _ze_context_handle_t;
struct _ze_device_handle_t;
struct _ze_driver_handle_t;
struct _ze_event_handle_t;
struct _ze_kernel_handle_t;
struct _ze_module_handle_t;

namespace sycl {
inline namespace rust_v1 {

namespace ext::oneapi::level_zero {
enum class ownership : sycl_ownership_t {
  transfer = SYCL_OWNERSHIP_TRANSFER,
  keep = SYCL_OWNERSHIP_KEEP
};
} // namespace ext::oneapi::level_zero

namespace detail {

constexpr backend level_zero = backend::ext_oneapi_level_zero;
using ze_ownership = ext::oneapi::level_zero::ownership;

template <class Native> imported import_of(Native native, ze_ownership ownership) {
  return {level_zero, bits_of(native), static_cast<sycl_ownership_t>(ownership)};
}

template <class Class, class Native> struct owned : plain<level_zero, Class, Native> {
  struct input_type {
    Native NativeHandle;
    ze_ownership Ownership = ze_ownership::transfer;
  };
  static imported unpack(const input_type &it) { return import_of(it.NativeHandle, it.Ownership); }
};

template <>
struct interop<level_zero, platform> : plain<level_zero, platform, _ze_driver_handle_t *> {};
template <>
struct interop<level_zero, device> : plain<level_zero, device, _ze_device_handle_t *> {};
template <> struct interop<level_zero, event> : owned<event, _ze_event_handle_t *> {};
template <>
struct interop<level_zero, executable> : listed<owned<executable, _ze_module_handle_t *>> {};
template <> struct interop<level_zero, ext::rust::memory> : owned<ext::rust::memory, void *> {};
template <> struct interop<level_zero, any_buffer> : pointer_buffer<level_zero> {};

template <>
struct interop<level_zero, context> : plain<level_zero, context, _ze_context_handle_t *> {
  struct input_type {
    _ze_context_handle_t *NativeHandle;
    std::vector<device> DeviceList;
    ze_ownership Ownership = ze_ownership::transfer;
  };
  static imported unpack(const input_type &it) {
    imported all = import_of(it.NativeHandle, it.Ownership);
    all.devices = it.DeviceList;
    return all;
  }
};

template <> struct interop<level_zero, kernel> : plain<level_zero, kernel, _ze_kernel_handle_t *> {
  struct input_type {
    executable KernelBundle;
    _ze_kernel_handle_t *NativeHandle;
    ze_ownership Ownership = ze_ownership::transfer;
  };
  static imported unpack(const input_type &it) {
    imported all = import_of(it.NativeHandle, it.Ownership);
    all.bundle = it.KernelBundle.ext_rust_handle();
    return all;
  }
};

template <> struct interop<level_zero, queue> {
  using return_type = std::variant<_ze_command_queue_handle_t *, _ze_command_list_handle_t *>;
  struct input_type {
    return_type NativeHandle;
    device Device;
    ze_ownership Ownership = ze_ownership::transfer;
    property_list Properties = {};
  };
  static imported unpack(const input_type &it) {
    imported all =
        std::visit([&](auto *native) { return import_of(native, it.Ownership); }, it.NativeHandle);
    all.described.flags = it.NativeHandle.index() == 0 ? SYCL_NATIVE_COMMAND_QUEUE : 0U;
    all.devices = {it.Device};
    all.properties = it.Properties;
    return all;
  }
  static return_type pack(sycl_native_t bits, std::uint64_t flags) {
    if ((flags & SYCL_NATIVE_COMMAND_QUEUE) != 0) {
      return from_bits<_ze_command_queue_handle_t *>(bits);
    }
    return from_bits<_ze_command_list_handle_t *>(bits);
  }
  static return_type get(const queue &it) {
    return pack(native_bits<level_zero>(it),
                number(it.ext_rust_handle(), SYCL_NUMBER_NATIVE_FLAGS));
  }
};

} // namespace detail

} // namespace rust_v1
} // namespace sycl
