// Contexts.
#pragma once

#include "device.hpp"
#include "property.hpp"

namespace sycl {
inline namespace rust_v1 {

namespace detail {
struct access;
struct queue_state;
} // namespace detail

// A context. One that is constructed has a single device. On CUDA and HIP it is the context that
// the vendor's runtime uses.
class context : public detail::object<context, sycl_context_t> {
public:
  explicit context(detail::handle<c_type> adopted, async_handler handler = {})
      : object(std::move(adopted)), handler_(std::move(handler)) {}

  explicit context(const property_list & = {}) : context(device()) {}
  explicit context(async_handler handler, const property_list & = {})
      : context(device(), std::move(handler)) {}
  explicit context(const device &member, const property_list & = {}) : context(create({member})) {}
  explicit context(const device &member, async_handler handler, const property_list & = {})
      : context(create({member}), std::move(handler)) {}
  explicit context(const std::vector<device> &members, const property_list & = {})
      : context(create(members)) {}
  explicit context(const std::vector<device> &members, async_handler handler,
                   const property_list & = {})
      : context(create(members), std::move(handler)) {}
  explicit context(const platform &all, const property_list & = {}) : context(all.get_devices()) {}
  explicit context(const platform &all, async_handler handler, const property_list & = {})
      : context(all.get_devices(), std::move(handler)) {}

  std::vector<device> get_devices() const { return detail::devices_of(ext_rust_handle()); }
  template <class Property> bool has_property() const noexcept { return false; }
  template <class Property> Property get_property() const {
    return property_list().get_property<Property>();
  }
  platform get_platform() const { return get_devices().front().get_platform(); }

private:
  friend struct detail::access;

  static detail::handle<c_type> create(const std::vector<device> &members) {
    const std::vector<sycl_device_t *> lent = detail::handles_of(members);
    const backend own = lent.size() == 1 ? members[0].get_backend() : backend::opencl;
    if (own == backend::ext_oneapi_cuda || own == backend::ext_oneapi_hip) {
      return detail::handle<c_type>::from(sycl_get_context, lent[0]);
    }
    return detail::handle<c_type>::from(sycl_context_create, lent.data(), lent.size());
  }

  async_handler handler_;
};

inline context exception::get_context() const {
  if (!context_) {
    detail::fail(errc::invalid, "the exception has no context. Ask `has_context` first.");
  }
  return *context_;
}

namespace detail {

inline context context_of(const sycl_object_t *object, async_handler handler = {}) {
  return context(handle<sycl_context_t>::from(sycl_get_context, object), std::move(handler));
}

// Gives the classes access to each other's private parts.
struct access {
  static const async_handler &handler_of(const context &it) { return it.handler_; }
  static const std::shared_ptr<const queue_state> &state_of(const queue &it);
  template <class Class> static const auto &state_of(const Class &it) { return it.state_; }
};

} // namespace detail

} // namespace rust_v1
} // namespace sycl

template <> struct std::hash<sycl::context> : sycl::detail::hasher {};
