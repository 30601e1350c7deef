// Unified shared memory. With no element type, a count is of bytes.
#pragma once

#include <new>

#include "queue.hpp"

namespace sycl {
inline namespace rust_v1 {

namespace usm {
enum class alloc : sycl_placement_t {
  host = SYCL_PLACEMENT_HOST,
  device = SYCL_PLACEMENT_DEVICE,
  shared = SYCL_PLACEMENT_SHARED,
  unknown = SYCL_PLACEMENT_UNKNOWN,
};
} // namespace usm

// Null if there is not enough memory, the alignment is no power of two, or the kind is `unknown`.
template <class T = void>
T *aligned_alloc(std::size_t alignment, std::size_t count, const device &on, const context &in,
                 usm::alloc kind, const property_list & = {}) {
  using element = std::conditional_t<std::is_void_v<T>, char, T>;
  if ((alignment & (alignment - 1)) != 0 || kind == usm::alloc::unknown) {
    return nullptr;
  }
  void *pointer = nullptr;
  const sycl_status_t status = sycl_malloc(
      in.ext_rust_handle(), on.ext_rust_handle(), detail::bytes_in<element>(count),
      std::max(alignment, alignof(element)), static_cast<sycl_placement_t>(kind), &pointer);
  if (status != SYCL_ERROR_MEMORY_ALLOCATION) {
    detail::check(status);
  }
  return static_cast<T *>(pointer);
}
template <class T = void>
T *aligned_alloc(std::size_t alignment, std::size_t count, const queue &on, usm::alloc kind,
                 const property_list & = {}) {
  return aligned_alloc<T>(alignment, count, on.get_device(), on.get_context(), kind);
}
template <class T = void>
T *malloc(std::size_t count, const device &on, const context &in, usm::alloc kind,
          const property_list & = {}) {
  return aligned_alloc<T>(0, count, on, in, kind);
}
template <class T = void>
T *malloc(std::size_t count, const queue &on, usm::alloc kind, const property_list & = {}) {
  return aligned_alloc<T>(0, count, on, kind);
}

template <class T = void>
T *aligned_alloc_device(std::size_t alignment, std::size_t count, const device &on,
                        const context &in, const property_list & = {}) {
  return aligned_alloc<T>(alignment, count, on, in, usm::alloc::device);
}
template <class T = void>
T *aligned_alloc_device(std::size_t alignment, std::size_t count, const queue &on,
                        const property_list & = {}) {
  return aligned_alloc<T>(alignment, count, on, usm::alloc::device);
}
template <class T = void>
T *malloc_device(std::size_t count, const device &on, const context &in,
                 const property_list & = {}) {
  return malloc<T>(count, on, in, usm::alloc::device);
}
template <class T = void>
T *malloc_device(std::size_t count, const queue &on, const property_list & = {}) {
  return malloc<T>(count, on, usm::alloc::device);
}

template <class T = void>
T *aligned_alloc_shared(std::size_t alignment, std::size_t count, const device &on,
                        const context &in, const property_list & = {}) {
  return aligned_alloc<T>(alignment, count, on, in, usm::alloc::shared);
}
template <class T = void>
T *aligned_alloc_shared(std::size_t alignment, std::size_t count, const queue &on,
                        const property_list & = {}) {
  return aligned_alloc<T>(alignment, count, on, usm::alloc::shared);
}
template <class T = void>
T *malloc_shared(std::size_t count, const device &on, const context &in,
                 const property_list & = {}) {
  return malloc<T>(count, on, in, usm::alloc::shared);
}
template <class T = void>
T *malloc_shared(std::size_t count, const queue &on, const property_list & = {}) {
  return malloc<T>(count, on, usm::alloc::shared);
}

template <class T = void>
T *aligned_alloc_host(std::size_t alignment, std::size_t count, const context &in,
                      const property_list & = {}) {
  return aligned_alloc<T>(alignment, count, in.get_devices().front(), in, usm::alloc::host);
}
template <class T = void>
T *aligned_alloc_host(std::size_t alignment, std::size_t count, const queue &on,
                      const property_list & = {}) {
  return aligned_alloc<T>(alignment, count, on, usm::alloc::host);
}
template <class T = void>
T *malloc_host(std::size_t count, const context &in, const property_list & = {}) {
  return malloc<T>(count, in.get_devices().front(), in, usm::alloc::host);
}
template <class T = void>
T *malloc_host(std::size_t count, const queue &on, const property_list & = {}) {
  return malloc<T>(count, on, usm::alloc::host);
}

// Frees the memory once the commands that the context's queues have now are finished.
inline void free(void *pointer, const context &in) {
  detail::check(sycl_free(in.ext_rust_handle(), pointer));
}
inline void free(void *pointer, const queue &on) { free(pointer, on.get_context()); }

// It also knows the memory that the application got from the driver itself.
inline usm::alloc get_pointer_type(const void *pointer, const context &in) {
  sycl_placement_t placement = SYCL_PLACEMENT_UNKNOWN;
  detail::check(sycl_get_placement(in.ext_rust_handle(), pointer, &placement));
  return static_cast<usm::alloc>(placement);
}

inline device get_pointer_device(const void *pointer, const context &in) {
  return device(
      detail::handle<sycl_device_t>::from(sycl_get_pointer_device, in.ext_rust_handle(), pointer));
}

template <class T, usm::alloc Kind, std::size_t Alignment = 0> class usm_allocator {
  static_assert(Kind != usm::alloc::device, "the host must be able to reach a container's memory");

public:
  using value_type = T;
  using propagate_on_container_copy_assignment = std::true_type;
  using propagate_on_container_move_assignment = std::true_type;
  using propagate_on_container_swap = std::true_type;
  template <class U> struct rebind { using other = usm_allocator<U, Kind, Alignment>; };

  usm_allocator(context in, device on, const property_list & = {})
      : context_(std::move(in)), device_(std::move(on)) {}
  usm_allocator(const queue &on, const property_list & = {})
      : usm_allocator(on.get_context(), on.get_device()) {}
  // Moving an allocator copies it, because a container goes on using the allocator that it moved
  // from.
  usm_allocator(const usm_allocator &) = default;
  usm_allocator &operator=(const usm_allocator &) = default;
  template <class U>
  usm_allocator(const usm_allocator<U, Kind, Alignment> &other)
      : usm_allocator(other.context_, other.device_) {}

  T *allocate(std::size_t count) {
    T *pointer = aligned_alloc<T>(Alignment, count, device_, context_, Kind);
    if (!pointer && count != 0) {
      detail::check(SYCL_ERROR_MEMORY_ALLOCATION);
    }
    return pointer;
  }
  void deallocate(T *pointer, std::size_t) { free(pointer, context_); }

  template <class U, usm::alloc OtherKind, std::size_t OtherAlignment>
  bool operator==(const usm_allocator<U, OtherKind, OtherAlignment> &other) const {
    return Kind == OtherKind && Alignment == OtherAlignment && context_ == other.context_;
  }
  template <class U, usm::alloc OtherKind, std::size_t OtherAlignment>
  bool operator!=(const usm_allocator<U, OtherKind, OtherAlignment> &other) const {
    return !(*this == other);
  }

private:
  template <class, usm::alloc, std::size_t> friend class usm_allocator;
  context context_;
  device device_;
};

} // namespace rust_v1
} // namespace sycl
