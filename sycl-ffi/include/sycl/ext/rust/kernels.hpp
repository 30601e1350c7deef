// Finding and launching kernels. The launchers in a generated header are made of this.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "view.hpp"

namespace sycl {
inline namespace rust_v1 {

namespace ext::rust {

// Offers a bundle file's kernels to every device, until the process ends. Its images are code, so
// it must come from someone you trust.
inline void install_bundle(const std::string &path) {
  detail::check(sycl_install_file(path.c_str()));
}
inline void install_bundle(const void *file, std::size_t bytes) {
  detail::check(sycl_install_bytes(file, bytes));
}

// A Rust kernel that is exported, or is in an installed file.
inline kernel find_kernel(const std::string &name, const char *signature = nullptr) {
  return kernel(detail::handle<sycl_kernel_t>::from(sycl_find_kernel, name.c_str(), signature));
}

// As `find_kernel`, but the result is never destroyed, so the destructors of statics can launch it.
[[gnu::visibility("hidden")]] inline const kernel &keep_kernel(const char *name,
                                                               const char *signature) {
  return *new kernel(find_kernel(name, signature));
}

// Compiles now what the first launch would. Do that before a capture.
inline void prepare(const queue &on, const kernel &code) {
  detail::check(sycl_queue_prepare(on.ext_rust_handle(), code.ext_rust_handle()));
}

// Compiles CUDA C++, HIP C++ or OpenCL C, whichever the queue's backend takes.
inline kernel_bundle<bundle_state::executable>
build_source(const queue &on, const std::string &source,
             const std::vector<std::string> &options = {}) {
  std::vector<const char *> lent;
  lent.reserve(options.size());
  for (const std::string &option : options) {
    lent.push_back(option.c_str());
  }
  return detail::executable(detail::handle<sycl_bundle_t>::from(
      sycl_bundle_from_source, on.ext_rust_handle(), source.c_str(), lent.data(), lent.size()));
}

// Loads PTX, a cubin, a fatbin, an hsaco, SPIR-V or a driver's own binary.
inline kernel_bundle<bundle_state::executable> load_binary(const queue &on, const void *binary,
                                                           std::size_t bytes) {
  return detail::executable(detail::handle<sycl_bundle_t>::from(
      sycl_bundle_from_binary, on.ext_rust_handle(), binary, bytes));
}

// The argument for an integer parameter. It refuses a float, which C++ would convert silently.
template <class T> struct integer {
  template <class Given, class = std::enable_if_t<std::is_convertible_v<Given, detail::count>>>
  integer(Given given) : value(static_cast<T>(given)) {}
  T value;
};

// The argument for a `Local<T>`: so many elements for each work-group.
template <class T> struct local : detail::argument {
  explicit local(std::size_t count)
      : argument{{SYCL_ARGUMENT_LOCAL, detail::type_flag<T>(), nullptr, count, sizeof(T), 0}} {}
};

// The argument for a `Reducer`: one element, to add to.
template <class T> struct result : detail::view_argument {
  result(const span<T> &element) : view_argument(element) {}
  result(buffer<T> &element) : result(span<T>(element)) {}
  result(T *element) : result(span<T>(element, 1)) {}
  template <class Accessor, class = detail::if_any_accessor<Accessor>>
  result(const Accessor &element) : result(span<T>(element)) {}
};

// The argument for a `Reducer` whose result replaces the element, and is not added to it.
template <class T> result<T> overwrite(const span<T> &element) {
  result<T> replaced(element);
  replaced.described.flags |= SYCL_ARGUMENT_OVERWRITE;
  return replaced;
}
template <class T> result<T> overwrite(buffer<T> &element) { return overwrite(span<T>(element)); }
template <class T> result<T> overwrite(T *element) { return overwrite(span<T>(element, 1)); }
template <class Accessor, class = detail::if_any_accessor<Accessor>>
auto overwrite(const Accessor &element) {
  return overwrite(span<typename Accessor::value_type>(element));
}

// Where a launch goes: into a queue, or into a command group, whose `submit` then gives the event.
class target {
public:
  target(const queue &on) noexcept : queue_(&on) {}
  target(handler &group) noexcept : handler_(&group) {}

  // The arguments are values, spans, views, `local`s and `result`s. Their kinds and types are
  // checked when the call is made.
  template <class... Arguments>
  event launch(const kernel &code, const any_range &items, const Arguments &...arguments) const {
    if (handler_) {
      handler_->set_args(arguments...);
      handler_->parallel_for(items, code);
      return {};
    }
    const std::array<sycl_argument_t, sizeof...(Arguments)> lent{detail::argument_of(arguments)...};
    const sycl_launch_t described = items.launch_of(code, lent.data(), lent.size());
    if (!gives_event_) {
      detail::check(sycl_queue_launch(queue_->ext_rust_handle(), &described, nullptr));
      return {};
    }
    return event(detail::handle<sycl_event_t>::from(sycl_queue_launch, queue_->ext_rust_handle(),
                                                    &described),
                 detail::access::state_of(*queue_));
  }

private:
  friend target without_event(const queue &on) noexcept;

  const queue *queue_ = nullptr;
  handler *handler_ = nullptr;
  bool gives_event_ = true;
};

// A queue for a launcher that is to return an empty event. On a stream that the application shares,
// such a launch records no native event unless it uses a buffer.
inline target without_event(const queue &on) noexcept {
  target made(on);
  made.gives_event_ = false;
  return made;
}

} // namespace ext::rust

} // namespace rust_v1
} // namespace sycl
