// Host tasks and native commands: what they are lent, and how their accessors get their memory.
#pragma once

#include <tuple>

#include "storage.hpp"

namespace sycl {
inline namespace rust_v1 {

namespace ext::rust {
// Stands for any `buffer` in `backend_input_t` and `backend_return_t`.
struct memory;
} // namespace ext::rust

namespace detail {

// Each backend's header says here how its handles convert.
template <backend Backend, class Class> struct interop;

template <backend Backend, class Class> sycl_native_t native_bits(const Class &object) {
  sycl_native_t bits = 0;
  const auto id = static_cast<sycl_backend_t>(Backend);
  check(sycl_get_native_unflushed(object.ext_rust_handle(), id, &bits));
  return bits;
}

inline void expect_backend(backend wanted, backend actual) {
  if (wanted != actual) {
    fail(errc::backend_mismatch, "the object is of another backend. Check `get_backend()`.");
  }
}

// Stands for any `sycl::buffer` in `interop`.
struct any_buffer;

enum class task_kind { host, interop, native_command };

// The accessors of one task, as accesses of the C interface. That refuses accesses that overlap, so
// accessors that do share one.
class task_memory {
public:
  task_memory() = default;

  task_memory(const requirements &required, task_kind kind, backend of) {
    for (const std::shared_ptr<requirement> &it : required) {
      const bool is_on_host = kind == task_kind::host || of == backend::ext_oneapi_native_cpu ||
                              (kind == task_kind::interop && it->is_for_the_host);
      uses_.push_back({it, is_on_host, 0});
    }
    const auto key = [](const use &it) {
      return std::make_tuple(reinterpret_cast<std::uintptr_t>(it.required->memory.get()),
                             it.is_on_host, it.required->window.offset);
    };
    std::sort(uses_.begin(), uses_.end(),
              [&](const use &a, const use &b) { return key(a) < key(b); });
    const use *previous = nullptr;
    for (use &it : uses_) {
      sycl_access_t own = it.required->described();
      own.flags |= kind == task_kind::interop && it.is_on_host ? SYCL_ACCESS_ON_HOST : 0U;
      sycl_access_t *last =
          previous && previous->is_on_host == it.is_on_host ? &accesses_.back() : nullptr;
      if (last && last->buffer == own.buffer && own.offset < last->offset + last->bytes) {
        last->bytes = std::max(last->bytes, own.offset + own.bytes - last->offset);
        last->flags |= own.flags;
      } else {
        accesses_.push_back(own);
      }
      it.access = accesses_.size() - 1;
      previous = &it;
    }
  }

  const std::vector<sycl_access_t> &accesses() const noexcept { return accesses_; }

  // Calls `work`, and meanwhile gives the accessors that are on the host their addresses.
  void lend(const sycl_task_view_t &view, const std::function<void()> &work) const {
    std::vector<std::mutex *> shared;
    for (const use &it : uses_) {
      if (it.is_on_host) {
        shared.push_back(&it.required->running);
      }
    }
    const auto guards = lock_all(std::move(shared));
    const auto point = [&](bool is_lent) {
      for (const use &it : uses_) {
        if (it.is_on_host) {
          char *start = static_cast<char *>(view.memory[it.access]);
          it.required->first = is_lent ? start + offset_of(it) : nullptr;
        }
      }
    };
    point(true);
    try {
      work();
    } catch (...) {
      point(false);
      throw;
    }
    point(false);
  }

  sycl_native_t native_of(const requirement *wanted, const sycl_task_view_t &view,
                          backend of) const {
    const auto found = std::find_if(uses_.begin(), uses_.end(), [&](const use &it) {
      return it.required.get() == wanted && !it.is_on_host;
    });
    if (found == uses_.end()) {
      fail(errc::invalid, "the accessor has no native memory in this command group. Make it with "
                          "the group's handler or `require` it, with the target `device`.");
    } else if (of == backend::opencl && offset_of(*found) != 0) {
      fail(errc::invalid, "opencl: this sub-buffer overlaps another accessor of the command group, "
                          "and so has no cl_mem of its own. Use one accessor for both.");
    }
    return reinterpret_cast<sycl_native_t>(view.memory[found->access]) + offset_of(*found);
  }

private:
  struct use {
    std::shared_ptr<requirement> required;
    bool is_on_host;
    // The position of its access.
    std::size_t access;
  };

  std::size_t offset_of(const use &it) const noexcept {
    return it.required->window.offset - accesses_[it.access].offset;
  }

  std::vector<use> uses_;
  std::vector<sycl_access_t> accesses_;
};

} // namespace detail

class interop_handle {
public:
  backend get_backend() const noexcept { return backend_; }

  template <backend Backend = backend::opencl> auto get_native_queue() const {
    detail::expect_backend(Backend, backend_);
    return detail::interop<Backend, queue>::pack(view_.queue, view_.queue_flags);
  }
  template <backend Backend = backend::opencl> auto get_native_device() const {
    return detail::interop<Backend, device>::get(device_);
  }
  // One handle, even where `get_native` of a context gives a list.
  template <backend Backend = backend::opencl> auto get_native_context() const {
    return detail::interop<Backend, context>::pack(detail::native_bits<Backend>(context_), 0);
  }
  // The start of the accessor's buffer or sub-buffer, whatever the accessor's offset. It is only
  // lent, also on OpenCL.
  template <backend Backend = backend::opencl, class Accessor>
  auto get_native_mem(const Accessor &accessor) const {
    detail::expect_backend(Backend, backend_);
    return detail::interop<Backend, detail::any_buffer>::lend(
        memory_->native_of(accessor.ext_rust_requirement().get(), view_, Backend));
  }

private:
  friend class handler;
  interop_handle(const sycl_task_view_t &view, const detail::task_memory &memory, device on,
                 context in)
      : view_(view), memory_(&memory), backend_(on.get_backend()), device_(std::move(on)),
        context_(std::move(in)) {}

  sycl_task_view_t view_;
  const detail::task_memory *memory_;
  backend backend_;
  device device_;
  context context_;
};

} // namespace rust_v1
} // namespace sycl
