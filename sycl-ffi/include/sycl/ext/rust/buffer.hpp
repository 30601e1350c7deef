// Memory for Rust kernels: buffers, and spans of those or of plain pointers.
#pragma once

#include "../../sycl.hpp"

namespace sycl {
inline namespace rust_v1 {

namespace ext::rust {

template <class T> class buffer;
template <class T, int D> class view;

// A kernel's argument for memory. With `const` elements the kernel only reads it.
template <class T> class span : public detail::view_argument {
  using element = std::remove_const_t<T>;
  static constexpr std::uint32_t flags() {
    return detail::type_flag<T>() | (std::is_const_v<T> ? SYCL_ARGUMENT_READ_ONLY : 0U);
  }

  template <class Yours>
  using if_suited = std::enable_if_t<stands_for<std::remove_const_t<Yours>, element>::value &&
                                     (std::is_const_v<T> || !std::is_const_v<Yours>)>;

public:
  // The memory is only borrowed, so nothing but the order of queues and events protects it.
  template <class Yours, class = if_suited<Yours>>
  span(Yours *first, detail::count count)
      : view_argument({SYCL_ARGUMENT_POINTER, flags(), first, count.value, sizeof(T), 0}) {
    static_assert(sizeof(Yours) == sizeof(T), "the two types differ in size");
  }
  span(_cl_mem *memory, detail::count count)
      : view_argument({SYCL_ARGUMENT_NATIVE, flags(), memory, count.value, sizeof(T), 0}) {}

  // The buffer must outlive the span, but not the launch.
  span(std::conditional_t<std::is_const_v<T>, const buffer<element>, buffer<element>> &all)
      : view_argument(
            {SYCL_ARGUMENT_BUFFER, flags(), all.ext_rust_handle(), all.size(), sizeof(T), 0}) {}

  // The accessor must be in the command group that launches. One with gaps is taken as a view.
  template <class Accessor, class = detail::if_any_accessor<Accessor>,
            class = if_suited<typename Accessor::value_type>>
  span(const Accessor &elements)
      : view_argument(elements.ext_rust_has_gaps() ? elements.ext_rust_view()
                                                   : view_argument(elements.ext_rust_argument())) {
    static_assert(sizeof(typename Accessor::value_type) == sizeof(T),
                  "the two types differ in size");
    described.flags = flags();
  }

  template <class Yours, class = if_suited<Yours>>
  span(buffer<Yours> &all) : span(all.slice(0, all.size())) {}
  template <class Yours, class = if_suited<const Yours>>
  span(const buffer<Yours> &all) : span(all.slice(0, all.size())) {}

  template <class Yours, class = if_suited<Yours>>
  span(const span<Yours> &other) : view_argument(other) {
    static_assert(sizeof(Yours) == sizeof(T), "the two types differ in size");
    described.flags = flags();
  }

  // A view, or anything that makes one. Only own elements and own rows may have gaps.
  template <class Array, int D = static_cast<int>(Array::rank()),
            class = std::enable_if_t<std::is_convertible_v<const Array &, view<T, D>>>>
  span(const Array &array) : view_argument(view<T, D>(array)) {}
};

// An array whose uses the runtime orders across all queues and devices. Copies share it.
template <class T> class buffer : public detail::object<buffer<T>, sycl_buffer_t> {
  static_assert(std::is_trivially_copyable_v<T>, "a buffer's elements must be plain bytes");
  using adopted = detail::handle<sycl_buffer_t>;

public:
  explicit buffer(const adopted &raw)
      : detail::object<buffer, sycl_buffer_t>(raw),
        size_(count_in(detail::number(raw.get(), SYCL_NUMBER_BYTES))) {}

  // A buffer of zeros. The count's type is deduced, so that a list in braces is never taken for a
  // count.
  template <class Count, class = detail::if_count<Count>>
  buffer(const queue &on, Count count, usm::alloc kind = usm::alloc::device)
      : buffer(create(on, nullptr, static_cast<std::size_t>(count), kind)) {}
  buffer(const queue &on, const T *first, std::size_t count, usm::alloc kind = usm::alloc::device)
      : buffer(create(on, not_null(first, count), count, kind)) {}
  buffer(const queue &on, std::initializer_list<T> elements, usm::alloc kind = usm::alloc::device)
      : buffer(on, elements.begin(), elements.size(), kind) {}
  buffer(const queue &on, const std::vector<T> &elements, usm::alloc kind = usm::alloc::device)
      : buffer(on, elements.data(), elements.size(), kind) {}

  std::size_t size() const noexcept { return size_; }

  span<T> slice(std::size_t offset, std::size_t count) { return part<T>(*this, offset, count); }
  span<const T> slice(std::size_t offset, std::size_t count) const {
    return part<const T>(*this, offset, count);
  }

  // Copies elements out, after waiting for their last write. If that failed, throws its error.
  void read(T *to, std::size_t offset, std::size_t count) const {
    detail::check(sycl_buffer_read(this->ext_rust_handle(), detail::bytes_in<T>(offset),
                                   detail::bytes_in<T>(count), to));
  }

  std::vector<T> to_vector() const {
    std::vector<T> elements(size_);
    read(elements.data(), 0, size_);
    return elements;
  }

  // Replaces elements, after waiting for their earlier uses.
  void write(const T *from, std::size_t offset, std::size_t count) {
    detail::check(sycl_buffer_write(this->ext_rust_handle(), detail::bytes_in<T>(offset),
                                    detail::bytes_in<T>(count), from));
  }

  // Its memory for foreign work on a queue, which this orders after the buffer's uses.
  template <backend Backend> backend_return_t<Backend, memory> get_native(const queue &on) const {
    sycl_native_t bits = 0;
    detail::check(sycl_buffer_get_native(this->ext_rust_handle(), on.ext_rust_handle(),
                                         static_cast<sycl_backend_t>(Backend), &bits));
    return detail::interop<Backend, memory>::pack(bits, 0);
  }

private:
  static adopted create(const queue &on, const T *first, std::size_t count, usm::alloc kind) {
    return adopted::from(sycl_buffer_create, on.ext_rust_handle(), first,
                         detail::bytes_in<T>(count), static_cast<sycl_placement_t>(kind));
  }

  // Refuses a null pointer to data, which the C interface would take as a request for zeros.
  static const T *not_null(const T *first, std::size_t count) {
    if (!first && count != 0) {
      detail::fail(errc::invalid,
                   "cannot copy a buffer's elements from null. For zeros, give only the count.");
    }
    return first;
  }

  static std::size_t count_in(std::uint64_t bytes) {
    if (bytes % sizeof(T) != 0) {
      detail::fail(errc::invalid, "a buffer of " + std::to_string(bytes) +
                                      " bytes has no whole number of elements of " +
                                      std::to_string(sizeof(T)) + ". Check the type.");
    }
    return bytes / sizeof(T);
  }

  template <class U> static span<U> part(span<U> all, std::size_t offset, std::size_t count) {
    all.described.offset = offset;
    all.described.count = count;
    return all;
  }

  std::size_t size_;
};

// A buffer over existing memory. Foreign work on the queue counts as a write.
template <backend Backend, class T>
buffer<T> make_buffer(const backend_input_t<Backend, memory> &native, std::size_t count,
                      const queue &on) {
  const detail::imported it = detail::interop<Backend, memory>::unpack(native);
  return buffer<T>(detail::handle<sycl_buffer_t>::from(
      sycl_buffer_import, &it.described, detail::bytes_in<T>(count), on.ext_rust_handle()));
}

} // namespace ext::rust

} // namespace rust_v1
} // namespace sycl

template <class T> struct std::hash<sycl::ext::rust::buffer<T>> : sycl::detail::hasher {};
