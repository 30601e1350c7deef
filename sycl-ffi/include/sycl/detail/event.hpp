// Events, and the errors that come after a command was submitted.
#pragma once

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

// Makes `error` one of the queue's own, as the outcome of a task.
inline void fail_on(const sycl_queue_t *queue, const std::exception_ptr &error) noexcept {
  sycl_task_t task{};
  task.size = sizeof task;
  task.data = new (std::nothrow) std::exception_ptr(error);
  task.release = [](void *data) noexcept { delete static_cast<std::exception_ptr *>(data); };
  task.run = [](void *data, const sycl_task_view_t *) noexcept {
    return as_status(*static_cast<std::exception_ptr *>(data));
  };
  if (!task.data || sycl_queue_host_task(queue, &task, nullptr) != SYCL_SUCCESS) {
    report(error);
  }
}

// One queue's errors until they are delivered. Its tasks share it, so it may outlive the queue.
class error_sink {
public:
  explicit error_sink(async_handler handler) : handler_(std::move(handler)) {}
  error_sink(const error_sink &) = delete;
  error_sink &operator=(const error_sink &) = delete;

  // Delivers the remaining errors when the queue goes. The handler's data may go with the queue, so
  // any later error is printed instead.
  void close() noexcept {
    while (has_errors_or_closes()) {
      try {
        deliver();
      } catch (...) {
        report(std::current_exception());
      }
    }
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
      fail(static_cast<errc>(status), message);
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
  bool has_errors_or_closes() {
    const std::lock_guard<std::mutex> guard(mutex_);
    is_closed_ = errors_.empty();
    return !is_closed_;
  }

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

// What the copies of a queue share.
struct queue_state {
  std::shared_ptr<error_sink> sink;
  handle<sycl_queue_t> queue;
  context scope;
  property_list properties;
  queue_origin origin;

  ~queue_state() {
    if (origin == queue_origin::borrowed) {
      for (const std::exception_ptr &error : sink->hand_over()) {
        fail_on(queue.get(), error);
      }
      return;
    }
    (origin == queue_origin::created ? sycl_queue_finish : sycl_queue_flush)(queue.get());
    collect_errors();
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

} // namespace detail

class event : public detail::object<event, sycl_event_t> {
public:
  // A default event is already complete.
  event() noexcept : object(detail::handle<c_type>()) {}
  explicit event(detail::handle<c_type> adopted,
                 const std::shared_ptr<const detail::queue_state> &queue = {}) noexcept
      : object(std::move(adopted)), state_(queue),
        has_sink_(queue && queue->origin != detail::queue_origin::borrowed) {}

  backend get_backend() const {
    return ext_rust_handle() ? object::get_backend() : device().get_backend();
  }
  std::vector<event> get_wait_list() const { return {}; }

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
  std::weak_ptr<const detail::queue_state> state_;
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

template <> struct std::hash<sycl::event> : sycl::detail::hasher {};
