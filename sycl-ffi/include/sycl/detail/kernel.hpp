// Kernels, bundles of them, and what a launch is made of.
#pragma once

#include <optional>

#include "context.hpp"
#include "element.hpp"
#include "range.hpp"

struct _cl_mem;

namespace sycl {
inline namespace rust_v1 {

// A Rust kernel, which runs on any device, or one of a bundle's.
class kernel : public detail::object<kernel, sycl_kernel_t> {
public:
  using object::object;

  context get_context() const { return detail::context_of(ext_rust_handle()); }
};

enum class bundle_state { input, object, executable };

// Kernels in a vendor's own language or format.
template <bundle_state State>
class kernel_bundle : public detail::object<kernel_bundle<State>, sycl_bundle_t> {
  static_assert(State == bundle_state::executable, "only executable bundles exist here");

public:
  using detail::object<kernel_bundle, sycl_bundle_t>::object;

  context get_context() const { return detail::context_of(this->ext_rust_handle()); }
  std::vector<device> get_devices() const { return detail::devices_of(this->ext_rust_handle()); }

  kernel ext_oneapi_get_kernel(const std::string &name) const {
    using made = detail::handle<sycl_kernel_t>;
    return kernel(made::from(sycl_bundle_get_kernel, this->ext_rust_handle(), name.c_str()));
  }
};

namespace ext::rust {

// A count, a `range` or an `nd_range`. With none it is a single work-item.
class any_range {
public:
  any_range() = default;
  template <class Integer, class = std::enable_if_t<std::is_convertible_v<Integer, detail::count>>>
  any_range(Integer count) : any_range(range<1>(detail::count(count).value)) {}

  template <int Dimensions> any_range(const range<Dimensions> &global) {
    launch_.dimensions = Dimensions;
    for (int each = 0; each < Dimensions; each++) {
      launch_.global[each] = global[each];
    }
  }

  template <int Dimensions>
  any_range(const nd_range<Dimensions> &tiled) : any_range(tiled.get_global_range()) {
    for (int each = 0; each < Dimensions; each++) {
      launch_.local[each] = tiled.get_local_range()[each];
    }
    if (tiled.get_local_range().size() == 0 && tiled.get_global_range().size() != 0) {
      detail::fail(errc::nd_range, "cannot launch: the work-groups are empty. Give them a size.");
    }
  }

  // The launch of `code` over this range, as the C interface takes it.
  sycl_launch_t launch_of(const kernel &code, const sycl_argument_t *arguments,
                          std::size_t count) const {
    sycl_launch_t launch = launch_;
    launch.size = sizeof launch;
    launch.kernel = code.ext_rust_handle();
    launch.arguments = arguments;
    launch.argument_count = count;
    return launch;
  }

private:
  sycl_launch_t launch_{};
};

} // namespace ext::rust

namespace detail {

// The base of the types that know what kind of argument they are.
struct argument {
  sycl_argument_t described;
};

struct requirement;

// The base of all accessors.
class any_accessor {
public:
  // It is null for a default accessor.
  const std::shared_ptr<requirement> &ext_rust_requirement() const noexcept { return required_; }

  friend bool operator==(const any_accessor &a, const any_accessor &b) noexcept {
    return a.required_ == b.required_;
  }
  friend bool operator!=(const any_accessor &a, const any_accessor &b) noexcept {
    return !(a == b);
  }

protected:
  std::shared_ptr<requirement> required_;
};

template <class T> inline constexpr bool is_accessor = std::is_base_of_v<any_accessor, T>;
template <class... Ts> using if_any_accessor = std::enable_if_t<(is_accessor<Ts> || ...)>;

// An argument that may be a view. Its `data` is set only as it is lent, since it may be copied.
struct view_argument : argument {
  explicit view_argument(const sycl_argument_t &given) noexcept : argument{given} {}

  // The number of elements.
  std::size_t size() const noexcept {
    std::size_t count = described.count;
    for (std::size_t axis = 0; layout && axis < layout->dimensions; axis++) {
      count *= layout->extents[axis];
    }
    return count;
  }

  std::optional<sycl_view_t> layout;
};

template <class T> sycl_argument_t argument_of(const T &given) {
  if constexpr (std::is_base_of_v<view_argument, T>) {
    sycl_argument_t lent = given.described;
    lent.data = given.layout ? &*given.layout : lent.data;
    return lent;
  } else if constexpr (std::is_base_of_v<argument, T>) {
    return given.described;
  } else if constexpr (is_accessor<T>) {
    return given.ext_rust_argument();
  } else if constexpr (std::is_same_v<T, _cl_mem *>) {
    return {SYCL_ARGUMENT_NATIVE, 0, given, 0, 0, 0};
  } else if constexpr (std::is_pointer_v<T> || std::is_null_pointer_v<T>) {
    return {SYCL_ARGUMENT_POINTER, 0, given, 0, 0, 0};
  } else {
    static_assert(std::is_trivially_copyable_v<T>, "a kernel's value must be plain bytes");
    return {SYCL_ARGUMENT_VALUE, type_flag<T>(), std::addressof(given), 1, sizeof given, 0};
  }
}

// An argument with its own copy of the value or reference to the buffer, so that it can outlive the
// expression that made it.
class kept_argument {
public:
  kept_argument(const sycl_argument_t &given = {}) : described_(given) {
    if (given.kind == SYCL_ARGUMENT_VALUE) {
      value_.assign(static_cast<const char *>(given.data), given.element_size);
    } else if (given.kind == SYCL_ARGUMENT_BUFFER) {
      buffer_ = handle<sycl_buffer_t>::shared(static_cast<const sycl_buffer_t *>(given.data));
    } else if (given.kind == SYCL_ARGUMENT_VIEW) {
      view_ = *static_cast<const sycl_view_t *>(given.data);
      if (view_->kind == SYCL_ARGUMENT_BUFFER) {
        buffer_ = handle<sycl_buffer_t>::shared(static_cast<const sycl_buffer_t *>(view_->data));
      }
    }
  }

  operator sycl_argument_t() const {
    sycl_argument_t lent = described_;
    lent.data = lent.kind == SYCL_ARGUMENT_VALUE ? value_.data() : lent.data;
    lent.data = view_ ? &*view_ : lent.data;
    return lent;
  }

private:
  sycl_argument_t described_;
  std::string value_;
  std::optional<sycl_view_t> view_;
  handle<sycl_buffer_t> buffer_;
};

} // namespace detail

} // namespace rust_v1
} // namespace sycl

template <> struct std::hash<sycl::kernel> : sycl::detail::hasher {};
template <sycl::bundle_state State>
struct std::hash<sycl::kernel_bundle<State>> : sycl::detail::hasher {};
