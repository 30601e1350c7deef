// What the classes have in common: a counted handle, and questions about it.
#pragma once

#include <cstdint>
#include <iosfwd>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "exception.hpp"

namespace sycl {
inline namespace rust_v1 {

enum class backend : sycl_backend_t {
  opencl = SYCL_BACKEND_ID_OPENCL,
  ext_oneapi_cuda = SYCL_BACKEND_ID_CUDA,
  ext_oneapi_hip = SYCL_BACKEND_ID_HIP,
  ext_oneapi_level_zero = SYCL_BACKEND_ID_LEVEL_ZERO,
  ext_oneapi_native_cpu = SYCL_BACKEND_ID_NATIVE_CPU,
};

template <class Char, class Traits>
std::basic_ostream<Char, Traits> &operator<<(std::basic_ostream<Char, Traits> &out, backend it) {
  switch (it) {
  case backend::opencl:
    return out << "opencl";
  case backend::ext_oneapi_cuda:
    return out << "ext_oneapi_cuda";
  case backend::ext_oneapi_hip:
    return out << "ext_oneapi_hip";
  case backend::ext_oneapi_level_zero:
    return out << "ext_oneapi_level_zero";
  case backend::ext_oneapi_native_cpu:
    return out << "ext_oneapi_native_cpu";
  }
  return out << "unknown";
}

namespace detail {

// A number of elements, from any type of integer. A negative one is refused later, as too large.
struct count {
  template <class Integer,
            class = std::enable_if_t<std::is_integral_v<Integer> || std::is_enum_v<Integer>>>
  count(Integer given) : value(static_cast<std::size_t>(given)) {}
  std::size_t value;
};

template <class T>
using if_count =
    std::enable_if_t<std::is_convertible_v<T, std::size_t> && !std::is_floating_point_v<T>>;

template <class C> class handle {
public:
  handle() = default;
  explicit handle(C *adopted) noexcept : raw_(adopted) {}
  handle(const handle &other) noexcept : handle(shared(other.raw_)) {}
  handle(handle &&other) noexcept : raw_(std::exchange(other.raw_, nullptr)) {}
  handle &operator=(handle other) noexcept {
    std::swap(raw_, other.raw_);
    return *this;
  }
  ~handle() { sycl_release(raw_); }

  static handle shared(const C *lent) noexcept {
    return handle(lent && sycl_retain(lent) == SYCL_SUCCESS ? const_cast<C *>(lent) : nullptr);
  }

  // Calls a C function that makes a handle, and takes the handle from its last parameter.
  template <class Function, class... Arguments>
  static handle from(Function function, Arguments... arguments) {
    handle made;
    check(function(arguments..., &made.raw_));
    return made;
  }

  C *get() const noexcept { return raw_; }

private:
  C *raw_ = nullptr;
};

template <class Item, class Function, class... Arguments>
std::vector<Item> list_from(Function function, Arguments... arguments) {
  std::size_t count = 0;
  check(function(arguments..., nullptr, 0, &count));
  std::vector<Item> items(count);
  check(function(arguments..., items.data(), items.size(), &count));
  return items;
}

template <class Class, class Function, class... Arguments>
std::vector<Class> objects_from(Function function, Arguments... arguments) {
  using C = typename Class::c_type;
  std::vector<Class> objects;
  for (C *adopted : list_from<C *>(function, arguments...)) {
    objects.emplace_back(handle<C>(adopted));
  }
  return objects;
}

inline std::uint64_t number(const sycl_object_t *object, sycl_number_t what) {
  std::uint64_t answer = 0;
  check(sycl_get_number(object, what, &answer));
  return answer;
}

template <class Class, class C> class object {
public:
  using c_type = C;

  explicit object(handle<C> adopted) noexcept : handle_(std::move(adopted)) {}

  // The object's handle in the C interface. It is only lent, so the caller does not release it.
  C *ext_rust_handle() const noexcept { return handle_.get(); }
  // An object for a handle of the C interface. It adds a reference.
  static Class ext_rust_from_handle(const C *lent) {
    if (lent) {
      check(sycl_retain(lent));
    }
    return Class(handle<C>(const_cast<C *>(lent)));
  }

  backend get_backend() const {
    return static_cast<backend>(number(ext_rust_handle(), SYCL_NUMBER_BACKEND));
  }

  template <class Descriptor> typename Descriptor::return_type get_info() const {
    static_assert(std::is_same_v<typename Descriptor::subject, Class>,
                  "this descriptor is of another class");
    return Descriptor::ask(static_cast<const Class &>(*this));
  }

  bool ext_rust_is(const Class &other) const noexcept {
    const C *a = ext_rust_handle(), *b = other.ext_rust_handle();
    bool is_equal = false;
    return a == b || (a && b && sycl_equal(a, b, &is_equal) == SYCL_SUCCESS && is_equal);
  }

  friend bool operator==(const Class &first, const Class &second) noexcept {
    return first.ext_rust_is(second);
  }
  friend bool operator!=(const Class &first, const Class &second) noexcept {
    return !(first == second);
  }

private:
  handle<C> handle_;
};

struct hasher {
  template <class Class> std::size_t operator()(const Class &object) const noexcept {
    std::size_t hash = 0;
    const sycl_object_t *raw = object.ext_rust_handle();
    return raw && sycl_hash(raw, &hash) == SYCL_SUCCESS ? hash : 0;
  }
};

template <class Class, sycl_text_t What> struct text_info {
  using subject = Class;
  using return_type = std::string;
  static return_type ask(const Class &it) {
    return list_from<char>(sycl_get_text, it.ext_rust_handle(), What).data();
  }
};

template <class Class, sycl_number_t What, class Number> struct number_info {
  using subject = Class;
  using return_type = Number;
  static return_type ask(const Class &it) {
    return static_cast<Number>(number(it.ext_rust_handle(), What));
  }
};

template <class Class, class Answer, Answer (Class::*Method)() const> struct method_info {
  using subject = Class;
  using return_type = Answer;
  static return_type ask(const Class &it) { return (it.*Method)(); }
};

} // namespace detail

} // namespace rust_v1
} // namespace sycl
