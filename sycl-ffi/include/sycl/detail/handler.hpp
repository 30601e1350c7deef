// Command groups.
#pragma once

#include <initializer_list>
#include <limits>

#include "kernel.hpp"
#include "task.hpp"

namespace sycl {
inline namespace rust_v1 {

namespace detail {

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

class handler {
public:
  handler(const handler &) = delete;
  handler &operator=(const handler &) = delete;

  ~handler() {
    for (const std::shared_ptr<detail::requirement> &it : required_) {
      it->groups--;
    }
  }

  // Orders the command as a use of the accessor's buffer. It does nothing with a default accessor.
  void require(const detail::any_accessor &accessor) {
    const std::shared_ptr<detail::requirement> &it = accessor.ext_rust_requirement();
    if (it && it->loan) {
      detail::fail(errc::invalid, "a host accessor is in no command group. Use an `accessor`.");
    } else if (it && std::find(required_.begin(), required_.end(), it) == required_.end()) {
      it->memory->move_for(*state_);
      required_.push_back(it);
      it->groups++;
    }
  }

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

  void ext_oneapi_memcpy2d(void *to, std::size_t to_pitch, const void *from, std::size_t from_pitch,
                           std::size_t width, std::size_t height) {
    set([=](sycl_queue_t *on, sycl_event_t **done) {
      return sycl_queue_memcpy_2d(on, to, to_pitch, from, from_pitch, width, height, done);
    });
  }

  template <class T>
  void ext_oneapi_copy2d(const T *from, std::size_t from_pitch, T *to, std::size_t to_pitch,
                         std::size_t width, std::size_t height) {
    ext_oneapi_memcpy2d(to, detail::bytes_in<T>(to_pitch), from, detail::bytes_in<T>(from_pitch),
                        detail::bytes_in<T>(width), height);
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

  // Copies between two accessors, or between one and the host's memory, which is a pointer or a
  // `std::shared_ptr`. The elements of a range go row by row. `to` is a value, so that an array
  // becomes a pointer to elements that are not constant.
  template <class From, class To, class = detail::if_any_accessor<From, To>>
  void copy(const From &from, To to) {
    if constexpr (!detail::is_accessor<To>) {
      void *first = address_of(to);
      copy_with_host(sycl_queue_read_buffer, from, static_cast<char *>(first), keeper_of(to));
    } else {
      static_assert(!std::is_const_v<typename To::value_type>, "the target accessor only reads");
      if constexpr (detail::is_accessor<From>) {
        copy_runs(buffer_of(from), from.ext_rust_runs(), buffer_of(to), to.ext_rust_runs());
      } else {
        const void *first = address_of(from);
        copy_with_host(sycl_queue_write_buffer, to, static_cast<const char *>(first),
                       keeper_of(from));
      }
    }
  }

  template <class Accessor, class = detail::if_any_accessor<Accessor>>
  void fill(const Accessor &to, const typename Accessor::value_type &element) {
    static_assert(!std::is_const_v<typename Accessor::value_type>, "the accessor only reads");
    const sycl_buffer_t *buffer = buffer_of(to);
    const std::string pattern(reinterpret_cast<const char *>(std::addressof(element)),
                              sizeof element);
    std::vector<command> parts;
    for (const detail::byte_range run : to.ext_rust_runs()) {
      parts.emplace_back([=](sycl_queue_t *on, sycl_event_t **done) {
        return sycl_queue_fill_buffer(on, buffer, run.offset, run.bytes, pattern.data(),
                                      pattern.size(), done);
      });
    }
    set_parts(std::move(parts));
  }

  // Writes the elements to the memory that their buffer was made with, if it writes back to that.
  void update_host(const detail::any_accessor &of) {
    const sycl_buffer_t *buffer = buffer_of(of);
    const std::shared_ptr<detail::requirement> &it = of.ext_rust_requirement();
    if (!it || !it->memory->users_memory) {
      return set_parts({});
    }
    const auto task = [all = it->memory, window = it->window](const sycl_task_view_t &view) {
      const std::unique_lock<std::mutex> users = all->lock_users_memory();
      detail::copy_bytes(all->users_memory + window.offset, view.memory[0], window.bytes);
      return SYCL_SUCCESS;
    };
    // It counts as a write, so that it runs beside no host accessor that points to that memory.
    const sycl_access_t use{buffer, it->window.offset, it->window.bytes,
                            detail::access_flags(it->memory->uses_host_pointer)};
    set([=](sycl_queue_t *on, sycl_event_t **done) {
      return detail::submit_task(sycl_queue_host_task, on, {use}, task, done);
    });
  }

  // `prefetch` and `mem_advise` are only hints, and do nothing but order the queue.
  void prefetch(const void *, std::size_t) { ext_oneapi_barrier(); }
  void mem_advise(const void *, std::size_t, int) { ext_oneapi_barrier(); }

  void ext_oneapi_barrier(const detail::dependencies &events = {}) {
    depends_on(events);
    set(sycl_queue_marker);
  }

  // A task with no parameter has all of its accessors' elements on the host. One that takes an
  // `interop_handle` has only those whose target is `host_task`, and the native memory of the
  // others.
  template <class Task> void host_task(Task &&task) {
    constexpr bool is_plain = std::is_invocable_v<std::decay_t<Task> &>;
    set_task(is_plain ? detail::task_kind::host : detail::task_kind::interop,
             work_of(std::forward<Task>(task)));
  }

  template <class Task> void ext_codeplay_enqueue_native_command(Task &&task) {
    set_task(detail::task_kind::native_command, work_of(std::forward<Task>(task)));
  }

  template <class Graph> void ext_oneapi_graph(const Graph &graph) {
    static_assert(std::is_same_v<typename Graph::c_type, sycl_graph_t>,
                  "only an executable graph can be replayed. Call `finalize` for one");
    set([graph](sycl_queue_t *on, sycl_event_t **done) {
      return sycl_queue_replay(on, graph.ext_rust_handle(), done);
    });
    for (const std::shared_ptr<detail::requirement> &it : graph.uses_) {
      required_.push_back(it);
      ordered_.push_back(it.get());
      it->groups++;
    }
  }

  template <class T> void set_arg(int index, const T &given) {
    if (index < 0 || index >= SYCL_MAX_ARGUMENTS) {
      detail::fail(errc::kernel_argument,
                   "there is no argument " + std::to_string(index) + ". Check the index.");
    }
    if constexpr (detail::is_accessor<T>) {
      require(given);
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
    if constexpr (std::is_same_v<Kernel, kernel>) {
      set([this, items, code](sycl_queue_t *on, sycl_event_t **done) {
        const std::vector<sycl_argument_t> lent(arguments_.begin(), arguments_.end());
        const sycl_launch_t launch = items.launch_of(code, lent.data(), lent.size());
        return sycl_queue_launch(on, &launch, done);
      });
      is_launch_ = true;
    }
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

  // Sets a command that is several of the C interface's. Its event is that of the last.
  void set_parts(std::vector<command> parts) {
    set([parts = std::move(parts)](sycl_queue_t *on, sycl_event_t **done) {
      sycl_status_t status = parts.empty() ? sycl_queue_marker(on, done) : SYCL_SUCCESS;
      for (std::size_t each = 0; each < parts.size() && status == SYCL_SUCCESS; each++) {
        status = parts[each](on, each + 1 == parts.size() ? done : nullptr);
      }
      return status;
    });
  }

  // Requires an accessor that the command itself orders.
  const sycl_buffer_t *buffer_of(const detail::any_accessor &accessor) {
    require(accessor);
    const detail::requirement *it = accessor.ext_rust_requirement().get();
    ordered_.push_back(it);
    return it ? it->memory->moved() : nullptr;
  }

  template <class T> static T *address_of(T *pointer) { return pointer; }
  template <class T> static auto *address_of(const std::shared_ptr<T> &owner) {
    return owner.get();
  }
  static std::shared_ptr<const void> keeper_of(const void *) { return {}; }
  template <class T> static std::shared_ptr<const void> keeper_of(const std::shared_ptr<T> &owner) {
    return owner;
  }

  template <class Transfer, class Accessor, class Byte>
  void copy_with_host(Transfer transfer, const Accessor &accessor, Byte *host,
                      const std::shared_ptr<const void> &kept) {
    const sycl_buffer_t *buffer = buffer_of(accessor);
    if (!host && !accessor.empty()) {
      detail::fail(errc::invalid,
                   "cannot copy an accessor's elements with null. Check the pointer.");
    }
    std::vector<command> parts;
    for (const detail::byte_range run : accessor.ext_rust_runs()) {
      parts.emplace_back([=](sycl_queue_t *on, sycl_event_t **done) {
        return transfer(on, buffer, run.offset, run.bytes, host, done);
      });
      host += run.bytes;
    }
    if (kept) {
      parts.emplace_back([kept](sycl_queue_t *on, sycl_event_t **done) {
        const auto keep = [kept](const sycl_task_view_t &) { return SYCL_SUCCESS; };
        return detail::submit_task(sycl_queue_host_task, on, {}, keep, done);
      });
    }
    set_parts(std::move(parts));
  }

  void copy_runs(const sycl_buffer_t *from, const std::vector<detail::byte_range> &sources,
                 const sycl_buffer_t *to, std::vector<detail::byte_range> targets) {
    std::vector<command> parts;
    auto target = targets.begin();
    for (detail::byte_range source : sources) {
      while (source.bytes != 0) {
        if (target == targets.end()) {
          detail::fail(errc::invalid, "cannot copy an accessor into one with fewer bytes. Check "
                                      "their ranges.");
        }
        const std::size_t bytes = std::min(source.bytes, target->bytes), start = target->offset;
        parts.emplace_back([=](sycl_queue_t *on, sycl_event_t **done) {
          return sycl_queue_copy_buffer(on, to, start, from, source.offset, bytes, done);
        });
        source = {source.offset + bytes, source.bytes - bytes};
        *target = {start + bytes, target->bytes - bytes};
        target += target->bytes == 0 ? 1 : 0;
      }
    }
    set_parts(std::move(parts));
  }

  using work = std::function<void(const interop_handle &)>;

  // The task is behind a pointer, since a `std::function` takes none that cannot be copied.
  template <class Task> static work work_of(Task &&task) {
    using plain = std::decay_t<Task>;
    return [kept = std::make_shared<plain>(std::forward<Task>(task))](
               [[maybe_unused]] const interop_handle &lent) {
      if constexpr (std::is_invocable_v<plain &>) {
        (*kept)();
      } else {
        (*kept)(interop_handle(lent));
      }
    };
  }

  void set_task(detail::task_kind kind, work task) {
    set([this, kind, task = std::move(task)](sycl_queue_t *on, sycl_event_t **done) mutable {
      const device own = detail::devices_of(on).front();
      const detail::task_memory memory(required_, kind, own.get_backend());
      auto body = [task = std::exchange(task, nullptr), memory, own, in = state_->scope,
                   sink = state_->sink](const sycl_task_view_t &view) {
        try {
          memory.lend(view, [&] { task(interop_handle(view, memory, own, in)); });
        } catch (...) {
          return sink->add(std::current_exception());
        }
        return SYCL_SUCCESS;
      };
      const auto submit = kind == detail::task_kind::host      ? sycl_queue_host_task
                          : kind == detail::task_kind::interop ? sycl_queue_interop_task
                                                               : sycl_queue_native_command;
      return detail::submit_task(submit, on, memory.accesses(), std::move(body), done);
    });
    is_task_ = true;
  }

  // Whether the command itself is ordered as a use of the accessor's elements.
  bool orders(const detail::requirement &accessor) const {
    const auto is_given = [&](const sycl_argument_t &it) {
      const auto *view =
          it.kind == SYCL_ARGUMENT_VIEW ? static_cast<const sycl_view_t *>(it.data) : nullptr;
      const detail::byte_range first{(view ? view->offset : it.offset) * it.element_size,
                                     it.element_size};
      return (view ? view->data : it.data) == accessor.memory->moved() && it.count != 0 &&
             first.overlaps(accessor.window) &&
             (!accessor.writes || (it.flags & SYCL_ARGUMENT_READ_ONLY) == 0);
    };
    return is_task_ || std::find(ordered_.begin(), ordered_.end(), &accessor) != ordered_.end() ||
           (is_launch_ && std::any_of(arguments_.begin(), arguments_.end(), is_given));
  }

  // Submits the command between two uses of the accessors that it does not order itself.
  detail::handle<sycl_event_t> submit_ordered(const command &only) const {
    sycl_queue_t *on = state_->queue.get();
    std::vector<std::recursive_mutex *> mutexes;
    for (const std::shared_ptr<detail::requirement> &it : required_) {
      mutexes.push_back(&it->memory->mutex);
    }
    const auto guards = detail::lock_all(std::move(mutexes));
    const std::shared_ptr<detail::graph_uses> recorded =
        required_.empty() ? nullptr : detail::graph_uses::recorded_by(*state_);
    std::vector<sycl_access_t> others;
    for (const std::shared_ptr<detail::requirement> &it : required_) {
      recorded ? recorded->add(it) : it->memory->note_use(it->window, it->writes);
      if (!orders(*it)) {
        others.push_back(it->described());
      }
    }
    const auto use_others = [&] {
      if (!others.empty()) {
        detail::check(sycl_queue_use_buffers(on, others.data(), others.size(), nullptr));
      }
    };
    use_others();
    auto done = detail::handle<sycl_event_t>::from(std::cref(only), on);
    use_others();
    return done;
  }

  event finish() {
    for (const event &it : awaited_) {
      if (it.ext_rust_handle() && it.state_.lock() != state_) {
        detail::check(sycl_queue_wait_for(state_->queue.get(), it.ext_rust_handle(), nullptr));
      }
    }
    event done(submit_ordered(command_ ? std::move(command_) : sycl_queue_marker), state_);
    if (!awaited_.empty()) {
      done.set_wait_list(std::move(awaited_));
    }
    return done;
  }

  const std::shared_ptr<const detail::queue_state> &state_;
  std::vector<event> awaited_;
  std::vector<detail::kept_argument> arguments_;
  detail::requirements required_;
  // The accessors of a copy, a fill or a graph.
  std::vector<const detail::requirement *> ordered_;
  command command_;
  bool is_task_ = false, is_launch_ = false;
};

} // namespace rust_v1
} // namespace sycl
