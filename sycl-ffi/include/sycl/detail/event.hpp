// Events, and the errors that come after a command was submitted.
#pragma once

#include <atomic>
#include <cstdio>
#include <mutex>
#include <new>

#include "context.hpp"

namespace sycl {
inline namespace rust_v1 {

namespace detail {

// Gives `use` the status and the message that stand for an exception.
template <class Use> auto describe(const std::exception_ptr &error, Use use) noexcept {
  try {
    std::rethrow_exception(error);
  } catch (const exception &ours) {
    const bool has_status = ours.category() == sycl_category() && ours.code();
    return use(has_status ? ours.code().value() : SYCL_ERROR_RUNTIME, ours.what());
  } catch (const std::exception &known) {
    return use(SYCL_ERROR_RUNTIME, known.what());
  } catch (...) {
    return use(SYCL_ERROR_RUNTIME, "a host task threw");
  }
}

inline void report(const std::exception_ptr &error) noexcept {
  describe(error, [](sycl_status_t, const char *message) {
    static_cast<void>(std::fprintf(stderr, "sycl: an error was never collected: %s\n", message));
  });
}

// What a task returns to the C interface, to fail with this exception.
inline sycl_status_t as_status(const std::exception_ptr &error) noexcept {
  return describe(error, sycl_set_error);
}

using task_body = std::function<sycl_status_t(const sycl_task_view_t &)>;

// Calls `submit`, one of the C functions that take a task. An exception from `body` is the task's
// error.
inline sycl_status_t submit_task(decltype(&sycl_queue_host_task) submit, const sycl_queue_t *on,
                                 const std::vector<sycl_access_t> &accesses, task_body body,
                                 sycl_event_t **done) {
  sycl_task_t task{};
  task.size = sizeof task;
  task.accesses = accesses.data();
  task.access_count = accesses.size();
  task.data = new task_body(std::move(body));
  task.release = [](void *data) noexcept { delete static_cast<task_body *>(data); };
  task.run = [](void *data, const sycl_task_view_t *view) noexcept {
    try {
      return (*static_cast<task_body *>(data))(*view);
    } catch (...) {
      return as_status(std::current_exception());
    }
  };
  return submit(on, &task, done);
}

// Makes `error` one of the queue's own, as the outcome of a task.
inline void fail_on(const sycl_queue_t *queue, const std::exception_ptr &error) noexcept {
  try {
    const auto task = [error](const sycl_task_view_t &) { return as_status(error); };
    check(submit_task(sycl_queue_host_task, queue, {}, task, nullptr));
  } catch (...) {
    report(error);
  }
}

// One queue's errors until they are delivered. Its tasks share it, so it may outlive the queue.
class error_sink {
public:
  explicit error_sink(async_handler handler) : handler_(std::move(handler)) {}
  error_sink(const error_sink &) = delete;
  error_sink &operator=(const error_sink &) = delete;

  // Delivers the errors so far, as the queue's last copy goes. The handler's data may go with the
  // queue, so from now on only a call of `wait_and_throw` gives it any.
  void orphan() noexcept {
    while (handler_ && !is_orphaned_ && has_errors()) {
      try {
        deliver();
      } catch (...) {
        report(std::current_exception());
      }
    }
    is_orphaned_ = true;
  }

  // Prints the remaining errors, and any later one, once nothing is left that could ask for them.
  void close() noexcept {
    const std::lock_guard<std::mutex> guard(mutex_);
    is_closed_ = true;
    std::for_each(errors_.begin(), errors_.end(), report);
    errors_.clear();
  }

  // Closes the sink of a borrowed queue. What is left, and each later error, is for the queue's
  // owner.
  exception_list hand_over() noexcept {
    const std::lock_guard<std::mutex> guard(mutex_);
    is_handed_over_ = true;
    return std::exchange(errors_, {});
  }

  // Returns the status with which a task that threw `error` is to end.
  sycl_status_t add(const std::exception_ptr &error) noexcept {
    try {
      const std::lock_guard<std::mutex> guard(mutex_);
      if (is_handed_over_) {
        return as_status(error);
      }
      is_closed_ ? report(error) : errors_.push_back(error);
    } catch (...) {
      report(error);
    }
    return SYCL_SUCCESS;
  }

  void add(sycl_status_t status, const char *message) noexcept {
    try {
      fail_as_c(status, message);
    } catch (...) {
      add(std::current_exception());
    }
  }

  // Gives the waiting errors to the queue's handler. With no handler it throws the oldest, and
  // keeps the others for the next call.
  void deliver() {
    std::unique_lock<std::mutex> guard(mutex_);
    if (errors_.empty()) {
      return;
    }
    const auto end = handler_ ? errors_.end() : errors_.begin() + 1;
    exception_list due(errors_.begin(), end);
    errors_.erase(errors_.begin(), end);
    guard.unlock();
    if (!handler_) {
      std::rethrow_exception(due.front());
    }
    handler_(std::move(due));
  }

private:
  bool has_errors() {
    const std::lock_guard<std::mutex> guard(mutex_);
    return !errors_.empty();
  }

  bool is_orphaned_ = false;
  bool is_closed_ = false;
  bool is_handed_over_ = false;
  async_handler handler_;
  std::mutex mutex_;
  exception_list errors_;
};

enum class queue_origin {
  created,
  // The queue wraps a native one. Foreign work may be holding that up, so the destructor does not
  // wait for it.
  imported,
  // The queue wraps a C handle that has another owner, who keeps the error handler and gets the
  // errors that nobody asks for here.
  borrowed,
};

class graph_uses;

// What the copies of a queue share. The events of a queue that was created share it too, so that it
// is the last of them all whose destructor waits.
struct queue_state {
  std::shared_ptr<error_sink> sink;
  handle<sycl_queue_t> queue;
  context scope;
  property_list properties;
  queue_origin origin;
  // The uses of the graph that the queue last began to record. It needs `recording_mutex`.
  mutable std::weak_ptr<graph_uses> recording{};
  mutable std::mutex recording_mutex{};

  ~queue_state() {
    if (origin == queue_origin::borrowed) {
      for (const std::exception_ptr &error : sink->hand_over()) {
        fail_on(queue.get(), error);
      }
      return;
    }
    (origin == queue_origin::created ? sycl_queue_finish : sycl_queue_flush)(queue.get());
    collect_errors();
    sink->orphan();
    sink->close();
  }

  sycl_status_t collect_errors() const noexcept {
    for (sycl_status_t error = SYCL_SUCCESS;; sink->add(error, sycl_last_error())) {
      const sycl_status_t status = sycl_queue_take_error(queue.get(), &error);
      if (status != SYCL_SUCCESS || error == SYCL_SUCCESS) {
        return status;
      }
    }
  }

  void deliver_errors() const {
    if (origin != queue_origin::borrowed) {
      check(collect_errors());
      return sink->deliver();
    }
    // Only one error can be thrown, so the others stay in the borrowed queue for its owner.
    sink->deliver();
    sycl_status_t error = SYCL_SUCCESS;
    check(sycl_queue_take_error(queue.get(), &error));
    check(error);
  }
};

// What only the copies of a queue share, and none of its events.
struct queue_copies {
  std::shared_ptr<const queue_state> state;

  explicit queue_copies(std::shared_ptr<const queue_state> shared) : state(std::move(shared)) {}
  queue_copies(const queue_copies &) = delete;
  queue_copies &operator=(const queue_copies &) = delete;

  ~queue_copies() {
    if (state->origin == queue_origin::created && state.use_count() > 1) {
      state->collect_errors();
      state->sink->orphan();
    }
  }
};

// A number that no other default event has.
[[gnu::visibility("default")]] inline std::size_t next_default_event() noexcept {
  static std::atomic<std::size_t> last{0};
  return ++last;
}

} // namespace detail

class event : public detail::object<event, sycl_event_t> {
public:
  // A default event is already complete.
  event() noexcept : object(detail::handle<c_type>()), number_(detail::next_default_event()) {}
  explicit event(detail::handle<c_type> adopted,
                 const std::shared_ptr<const detail::queue_state> &queue = {}) noexcept
      : object(std::move(adopted)), state_(queue),
        kept_state_(queue && queue->origin == detail::queue_origin::created ? queue : nullptr),
        has_sink_(queue && queue->origin != detail::queue_origin::borrowed) {}

  // A default event has the default device's backend, or with no device the native CPU's.
  backend get_backend() const noexcept {
    try {
      return ext_rust_handle() ? object::get_backend() : device().get_backend();
    } catch (...) {
      return backend::ext_oneapi_native_cpu;
    }
  }

  // The events that the command group was told to depend on.
  std::vector<event> get_wait_list() const {
    std::vector<event> all = awaited_ ? *awaited_ : std::vector<event>();
    for (event &it : all) {
      it.awaited_ = it.lent_awaited_.lock();
    }
    return all;
  }

  bool ext_rust_is(const event &other) const noexcept {
    return number_ == other.number_ && object::ext_rust_is(other);
  }

  void wait() const {
    if (ext_rust_handle()) {
      detail::check(sycl_event_finish(ext_rust_handle()));
    }
  }

  void wait_and_throw() const {
    wait();
    if (const auto queue = state_.lock()) {
      queue->deliver_errors();
    } else if (!has_sink_ && ext_rust_handle()) {
      detail::check(sycl_event_wait(ext_rust_handle()));
    }
  }

  static void wait(const std::vector<event> &events) {
    for (const event &it : events) {
      it.wait();
    }
  }

  static void wait_and_throw(const std::vector<event> &events) {
    wait(events);
    for (const event &it : events) {
      it.wait_and_throw();
    }
  }

  template <class Descriptor> std::uint64_t get_profiling_info() const {
    if (!ext_rust_handle()) {
      detail::fail(errc::invalid, "this event is of no command, so it has no times.");
    }
    return detail::number(ext_rust_handle(), Descriptor::time);
  }

private:
  friend struct detail::access;
  friend struct std::hash<event>;
  friend class handler;

  // The list keeps neither the events' queues nor their own lists, so that a long chain of events
  // does not stay alive.
  void set_wait_list(std::vector<event> events) {
    for (event &it : events) {
      it.kept_state_ = nullptr;
      it.lent_awaited_ = std::exchange(it.awaited_, nullptr);
    }
    awaited_ = std::make_shared<const std::vector<event>>(std::move(events));
  }

  std::weak_ptr<const detail::queue_state> state_;
  std::shared_ptr<const detail::queue_state> kept_state_;
  std::shared_ptr<const std::vector<event>> awaited_;
  std::weak_ptr<const std::vector<event>> lent_awaited_;
  // Tells default events apart. It is zero for all others.
  std::size_t number_ = 0;
  // Whether the event's queue has an error sink, which delivers the command's error when the queue
  // is destroyed.
  bool has_sink_ = false;
};

namespace detail {
template <sycl_number_t What> struct time_info {
  using return_type = std::uint64_t;
  static constexpr sycl_number_t time = What;
};
} // namespace detail

namespace info {
enum class event_command_status { submitted, running, complete };

namespace event {
struct command_execution_status {
  using subject = sycl::event;
  using return_type = event_command_status;
  static return_type ask(const subject &it) {
    const sycl_event_t *raw = it.ext_rust_handle();
    const bool is_finished = !raw || detail::number(raw, SYCL_NUMBER_IS_FINISHED) != 0;
    return is_finished ? return_type::complete : return_type::submitted;
  }
};
} // namespace event

namespace event_profiling {
struct command_submit : detail::time_info<SYCL_NUMBER_SUBMITTED_NANOSECONDS> {};
struct command_start : detail::time_info<SYCL_NUMBER_STARTED_NANOSECONDS> {};
struct command_end : detail::time_info<SYCL_NUMBER_ENDED_NANOSECONDS> {};
} // namespace event_profiling
} // namespace info

} // namespace rust_v1
} // namespace sycl

template <> struct std::hash<sycl::event> {
  std::size_t operator()(const sycl::event &it) const noexcept {
    return sycl::detail::hasher()(it) + it.number_;
  }
};
