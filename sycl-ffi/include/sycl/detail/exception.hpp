// Errors, as exceptions.
#pragma once

#include <exception>
#include <functional>
#include <memory>
#include <string>
#include <system_error>
#include <vector>

#include "../sycl.h"

namespace sycl {
inline namespace rust_v1 {

enum class errc {
  success = SYCL_SUCCESS,
  runtime = SYCL_ERROR_RUNTIME,
  kernel = SYCL_ERROR_KERNEL,
  accessor = SYCL_ERROR_ACCESSOR,
  nd_range = SYCL_ERROR_ND_RANGE,
  event = SYCL_ERROR_EVENT,
  kernel_argument = SYCL_ERROR_KERNEL_ARGUMENT,
  build = SYCL_ERROR_BUILD,
  invalid = SYCL_ERROR_INVALID,
  memory_allocation = SYCL_ERROR_MEMORY_ALLOCATION,
  platform = SYCL_ERROR_PLATFORM,
  profiling = SYCL_ERROR_PROFILING,
  feature_not_supported = SYCL_ERROR_FEATURE_NOT_SUPPORTED,
  kernel_not_supported = SYCL_ERROR_KERNEL_NOT_SUPPORTED,
  backend_mismatch = SYCL_ERROR_BACKEND_MISMATCH,
};

// Categories compare by address, so all shared libraries must have the same one.
[[gnu::visibility("default")]] inline const std::error_category &sycl_category() noexcept {
  struct category : std::error_category {
    const char *name() const noexcept override { return "sycl"; }
    std::string message(int code) const override { return "SYCL error " + std::to_string(code); }
  };
  // The category is never destroyed, since the destructors of statics may need it.
  alignas(category) static unsigned char storage[sizeof(category)];
  static const category *const only = new (storage) category;
  return *only;
}

inline std::error_code make_error_code(errc code) noexcept {
  return {static_cast<int>(code), sycl_category()};
}

class context;

class [[gnu::visibility("default")]] exception : public virtual std::exception {
public:
  exception(std::error_code code, const std::string &what)
      : code_(code), what_(std::make_shared<const std::string>(what)) {}
  exception(std::error_code code) : exception(code, code.message()) {}
  exception(int code, const std::error_category &category, const std::string &what)
      : exception(std::error_code(code, category), what) {}
  exception(int code, const std::error_category &category)
      : exception(std::error_code(code, category)) {}
  template <class... Others>
  exception(const context &in, const Others &...others) : exception(others...) {
    context_ = std::make_shared<const context>(in);
  }
  exception(const exception &) noexcept = default;
  exception &operator=(const exception &) noexcept = default;

  const std::error_code &code() const noexcept { return code_; }
  const std::error_category &category() const noexcept { return code_.category(); }
  const char *what() const noexcept override { return what_->c_str(); }
  bool has_context() const noexcept { return context_ != nullptr; }
  context get_context() const;

private:
  std::error_code code_;
  std::shared_ptr<const std::string> what_;
  std::shared_ptr<const context> context_;
};

using exception_list = std::vector<std::exception_ptr>;
using async_handler = std::function<void(exception_list)>;

namespace detail {

[[noreturn]] inline void fail(errc code, const std::string &what) {
  throw exception(make_error_code(code), what);
}

// Throws an error of the C interface, whose message names C's calls.
[[noreturn]] inline void fail_as_c(sycl_status_t status, const char *message) {
  fail(static_cast<errc>(status), sycl_reword_for_cpp(message));
}

inline void check(sycl_status_t status) {
  if (status != SYCL_SUCCESS) {
    fail_as_c(status, sycl_last_error());
  }
}

} // namespace detail

} // namespace rust_v1
} // namespace sycl

template <> struct std::is_error_code_enum<sycl::errc> : std::true_type {};
