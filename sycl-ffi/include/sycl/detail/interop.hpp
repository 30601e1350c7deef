// Native handles, in and out. Each backend's header names its own.
#pragma once

#include "queue.hpp"

namespace sycl {
inline namespace rust_v1 {

namespace detail {

template <class Native> sycl_native_t bits_of(Native native) {
  if constexpr (std::is_pointer_v<Native>) {
    return reinterpret_cast<sycl_native_t>(native);
  } else {
    return static_cast<sycl_native_t>(native);
  }
}

template <class Native> Native from_bits(sycl_native_t bits) {
  if constexpr (std::is_pointer_v<Native>) {
    return reinterpret_cast<Native>(bits);
  } else {
    return static_cast<Native>(bits);
  }
}

// A native handle, with all that its import may need.
struct imported {
  imported(backend of, sycl_native_t bits, sycl_ownership_t ownership = SYCL_OWNERSHIP_KEEP)
      : described{sizeof described, static_cast<sycl_backend_t>(of), ownership, bits, 0, nullptr,
                  nullptr} {}

  sycl_import_t described;
  std::vector<device> devices;
  const sycl_bundle_t *bundle = nullptr;
  property_list properties;
};

// The conversions for a native handle that needs nothing else to be imported, and stays its
// owner's.
template <backend Backend, class Class, class Native> struct plain {
  using input_type = Native;
  using return_type = Native;
  static imported unpack(Native native) { return {Backend, bits_of(native)}; }
  static Native pack(sycl_native_t bits, std::uint32_t) { return from_bits<Native>(bits); }
  static Native get(const Class &object) { return pack(native_bits<Backend>(object), 0); }
};

// As `One`, for an object whose `get_native` gives a list of handles.
template <class One> struct listed : One {
  using return_type = std::vector<typename One::return_type>;
  template <class Class> static return_type get(const Class &object) {
    return object.ext_rust_handle() ? return_type{One::get(object)} : return_type{};
  }
};

// The conversions for CUDA's and HIP's platform, which has no handle and stands for its devices'
// ordinals.
template <backend Backend> struct ordinals {
  using input_type = std::vector<int>;
  using return_type = input_type;
  static return_type get(const platform &all) {
    return_type numbers;
    for (const device &it : all.get_devices()) {
      numbers.push_back(from_bits<int>(native_bits<Backend>(it)));
    }
    return numbers;
  }
};

// The conversions for a `sycl::buffer`, where its memory is a pointer.
template <backend Backend> struct pointer_buffer {
  using memory = interop<Backend, ext::rust::memory>;
  using input_type = typename memory::input_type;
  using return_type = typename memory::return_type;
  static return_type lend(sycl_native_t bits) { return memory::pack(bits, 0); }
};

using executable = kernel_bundle<bundle_state::executable>;

} // namespace detail

template <backend Backend> struct backend_traits {
  template <class Class> using input_type = typename detail::interop<Backend, Class>::input_type;
  template <class Class> using return_type = typename detail::interop<Backend, Class>::return_type;
};

template <backend Backend, class Class>
using backend_input_t = typename detail::interop<Backend, Class>::input_type;
template <backend Backend, class Class>
using backend_return_t = typename detail::interop<Backend, Class>::return_type;

template <backend Backend, class Class>
backend_return_t<Backend, Class> get_native(const Class &object) {
  return detail::interop<Backend, Class>::get(object);
}

template <backend Backend> device make_device(const backend_input_t<Backend, device> &native) {
  const auto id = static_cast<sycl_backend_t>(Backend);
  return device(
      detail::handle<sycl_device_t>::from(sycl_device_import, id, detail::bits_of(native)));
}

template <backend Backend>
platform make_platform(const backend_input_t<Backend, platform> &native) {
  if constexpr (std::is_pointer_v<backend_input_t<Backend, platform>>) {
    const auto id = static_cast<sycl_backend_t>(Backend);
    return platform(
        detail::handle<sycl_platform_t>::from(sycl_platform_import, id, detail::bits_of(native)));
  } else {
    return make_device<Backend>(native.empty() ? 0 : native.front()).get_platform();
  }
}

template <backend Backend>
context make_context(const backend_input_t<Backend, context> &native, async_handler on_error = {}) {
  const detail::imported it = detail::interop<Backend, context>::unpack(native);
  const std::vector<sycl_device_t *> members = detail::handles_of(it.devices);
  using made = detail::handle<sycl_context_t>;
  return context(made::from(sycl_context_import, &it.described, members.data(), members.size()),
                 std::move(on_error));
}

template <backend Backend>
queue make_queue(const backend_input_t<Backend, queue> &native, const context &in,
                 const async_handler &on_error = {}) {
  detail::expect_backend(Backend, in.get_backend());
  const detail::imported it = detail::interop<Backend, queue>::unpack(native);
  sycl_queue_t *raw = nullptr;
  sycl_status_t status = SYCL_SUCCESS;
  // The import accepts only the queue's own device, so each candidate is tried in turn.
  for (const device &candidate : it.devices.empty() ? in.get_devices() : it.devices) {
    if (!raw) {
      status =
          sycl_queue_import(&it.described, in.ext_rust_handle(), candidate.ext_rust_handle(), &raw);
    }
  }
  detail::check(status);
  const detail::handle<sycl_queue_t> made(raw);
  if (detail::context_of(raw) != in) {
    detail::fail(errc::invalid,
                 "cannot import the queue: it is of another context. Import that one first.");
  }
  return {made, in, on_error, it.properties, detail::queue_origin::imported};
}

template <backend Backend>
event make_event(const backend_input_t<Backend, event> &native, const context &in) {
  const detail::imported it = detail::interop<Backend, event>::unpack(native);
  return event(
      detail::handle<sycl_event_t>::from(sycl_event_import, &it.described, in.ext_rust_handle()));
}

template <backend Backend, bundle_state State>
kernel_bundle<State>
make_kernel_bundle(const backend_input_t<Backend, kernel_bundle<State>> &native,
                   const context &in) {
  const detail::imported it = detail::interop<Backend, kernel_bundle<State>>::unpack(native);
  using made = detail::handle<sycl_bundle_t>;
  return kernel_bundle<State>(
      made::from(sycl_bundle_import, &it.described, in.ext_rust_handle(), nullptr));
}

template <backend Backend>
kernel make_kernel(const backend_input_t<Backend, kernel> &native, const context &in) {
  const detail::imported it = detail::interop<Backend, kernel>::unpack(native);
  return kernel(detail::handle<sycl_kernel_t>::from(sycl_kernel_import, &it.described,
                                                    in.ext_rust_handle(), it.bundle));
}

} // namespace rust_v1
} // namespace sycl
