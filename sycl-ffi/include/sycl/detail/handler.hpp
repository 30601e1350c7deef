// Command groups.
#pragma once

#include <initializer_list>
#include <limits>

#include "event.hpp"
#include "kernel.hpp"

namespace sycl {
inline namespace rust_v1 {

class queue;

namespace detail {

// Each backend's header says here how its handles convert.
template <backend Backend, class Class> struct interop;

inline void expect_backend(backend wanted, backend actual) {
  if (wanted != actual) {
    fail(errc::backend_mismatch, "the object is of another backend. Check `get_backend()`.");
  }
}

// An event, a list of them, or none.
struct dependencies : std::vector<event> {
  dependencies() = default;
  dependencies(const event &one) : vector{one} {}
  dependencies(const std::vector<event> &all) : vector(all) {}
  dependencies(std::initializer_list<event> all) : vector(all) {}
};

// The size of `count` elements in bytes. A product that overflows is too large for any memory, and
// is refused as such.
template <class T> std::size_t bytes_in(std::size_t count) {
  constexpr std::size_t most = std::numeric_limits<std::size_t>::max();
  return count > most / sizeof(T) ? most : count * sizeof(T);
}

// Selects the `fill` that converts a number. SYCL's own would write the bits of an `int` into
// floats, or twice their bytes for a `double`. Memory that is given as bytes keeps SYCL's meaning.
template <class Element, class T>
using if_converted = std::enable_if_t<std::is_arithmetic_v<Element> && std::is_arithmetic_v<T> &&
                                          !std::is_same_v<Element, T> && sizeof(Element) != 1,
                                      bool>;

template <class Function> void refuse_lambda() {
  static_assert(
      std::is_same_v<Function, kernel>,
      "C++ lambdas are not device kernels here. Write the kernel in Rust, and call its launcher");
}

} // namespace detail

class interop_handle {
public:
  backend get_backend() const { return device_.get_backend(); }

  template <backend Backend> auto get_native_queue() const {
    detail::expect_backend(Backend, get_backend());
    return detail::interop<Backend, queue>::pack(view_.queue, view_.queue_flags);
  }
  template <backend Backend> auto get_native_device() const {
    return detail::interop<Backend, device>::get(device_);
  }
  template <backend Backend> auto get_native_context() const {
    return detail::interop<Backend, context>::get(context_);
  }

private:
  friend class handler;
  interop_handle(const sycl_task_view_t &view, device on, context in)
      : view_(view), device_(std::move(on)), context_(std::move(in)) {}

  sycl_task_view_t view_;
  device device_;
  context context_;
};

class handler {
public:
  handler(const handler &) = delete;
  handler &operator=(const handler &) = delete;

  void depends_on(const detail::dependencies &events) {
    awaited_.insert(awaited_.end(), events.begin(), events.end());
  }

  void memcpy(void *to, const void *from, std::size_t bytes) {
    set([=](sycl_queue_t *on, sycl_event_t **done) {
      return sycl_queue_memcpy(on, to, from, bytes, done);
    });
  }

  template <class T> void copy(const T *from, T *to, std::size_t count) {
    memcpy(to, from, detail::bytes_in<T>(count));
  }

  template <class T> void fill(void *to, const T &pattern, std::size_t count) {
    static_assert(std::is_trivially_copyable_v<T>, "a pattern must be plain bytes");
    set([=](sycl_queue_t *on, sycl_event_t **done) {
      return sycl_queue_fill(on, to, detail::bytes_in<T>(count), &pattern, sizeof pattern, done);
    });
  }

  template <class Element, class T, detail::if_converted<Element, T> = true>
  void fill(Element *to, const T &number, std::size_t count) {
    fill(to, static_cast<Element>(number), count);
  }

  void memset(void *to, int value, std::size_t bytes) {
    fill(to, static_cast<unsigned char>(value), bytes);
  }

  // `prefetch` and `mem_advise` are only hints, and do nothing but order the queue.
  void prefetch(const void *, std::size_t) { ext_oneapi_barrier(); }
  void mem_advise(const void *, std::size_t, int) { ext_oneapi_barrier(); }

  void ext_oneapi_barrier(const detail::dependencies &events = {}) {
    depends_on(events);
    set(sycl_queue_marker);
  }

  template <class Task> void host_task(Task &&task) {
    set_task(sycl_queue_host_task, std::forward<Task>(task));
  }

  template <class Task> void ext_codeplay_enqueue_native_command(Task &&task) {
    set_task(sycl_queue_native_command, std::forward<Task>(task));
  }

  template <class T> void set_arg(int index, const T &given) {
    if (index < 0 || index >= SYCL_MAX_ARGUMENTS) {
      detail::fail(errc::kernel_argument,
                   "there is no argument " + std::to_string(index) + ". Check the index.");
    }
    const auto position = static_cast<std::size_t>(index);
    arguments_.resize(std::max(arguments_.size(), position + 1));
    arguments_[position] = detail::argument_of(given);
  }

  template <class... Ts> void set_args(const Ts &...given) {
    [[maybe_unused]] int index = 0;
    (set_arg(index++, given), ...);
  }

  template <class Name = void, class Kernel>
  void parallel_for(const ext::rust::any_range &items, const Kernel &code) {
    detail::refuse_lambda<Kernel>();
    set([this, items, code](sycl_queue_t *on, sycl_event_t **done) {
      const std::vector<sycl_argument_t> lent(arguments_.begin(), arguments_.end());
      const sycl_launch_t launch = items.launch_of(code, lent.data(), lent.size());
      return sycl_queue_launch(on, &launch, done);
    });
  }

  template <class Name = void, class Kernel> void single_task(const Kernel &code) {
    parallel_for({}, code);
  }

private:
  friend class queue;
  using command = std::function<sycl_status_t(sycl_queue_t *, sycl_event_t **)>;

  explicit handler(const std::shared_ptr<const detail::queue_state> &state) : state_(state) {}

  void set(command only) {
    if (command_) {
      detail::fail(errc::invalid, "a command group has one command. Submit another for the next.");
    }
    command_ = std::move(only);
  }

  template <class Task> void set_task(decltype(&sycl_queue_host_task) submit, Task &&task) {
    struct job {
      std::decay_t<Task> work;
      std::shared_ptr<detail::error_sink> sink;
      device on;
      context in;
    };
    using owner = std::shared_ptr<job>;
    const device own = detail::devices_of(state_->queue.get()).front();
    owner made(new job{std::forward<Task>(task), state_->sink, own, state_->scope});
    set([made = std::move(made), submit](sycl_queue_t *on, sycl_event_t **done) mutable {
      sycl_task_t described{};
      described.size = sizeof described;
      described.data = new owner(std::move(made));
      described.release = [](void *data) noexcept { delete static_cast<owner *>(data); };
      described.run = [](void *data, const sycl_task_view_t *view) noexcept -> sycl_status_t {
        job &it = **static_cast<owner *>(data);
        try {
          if constexpr (std::is_invocable_v<std::decay_t<Task> &>) {
            static_cast<void>(view);
            it.work();
          } else {
            it.work(interop_handle(*view, it.on, it.in));
          }
        } catch (...) {
          return it.sink->add(std::current_exception());
        }
        return SYCL_SUCCESS;
      };
      return submit(on, &described, done);
    });
  }

  event finish() {
    sycl_queue_t *on = state_->queue.get();
    for (const event &it : awaited_) {
      if (it.ext_rust_handle() && detail::access::state_of(it).lock() != state_) {
        detail::check(sycl_queue_wait_for(on, it.ext_rust_handle(), nullptr));
      }
    }
    const command only = command_ ? std::move(command_) : sycl_queue_marker;
    return event(detail::handle<sycl_event_t>::from(std::cref(only), on), state_);
  }

  const std::shared_ptr<const detail::queue_state> &state_;
  std::vector<event> awaited_;
  std::vector<detail::kept_argument> arguments_;
  command command_;
};

} // namespace rust_v1
} // namespace sycl
