// The bytes behind a `buffer` and its accessors, without their types.
//
// A SYCL buffer is made with no queue. So its bytes stay on the host until a command group first
// needs them, and then move into a buffer of the C interface in that group's context. From then on
// the runtime orders every use. Even a host accessor is then a host task, on a queue of its own,
// which returns when the accessor is destroyed.
#pragma once

#include <atomic>
#include <cstring>
#include <future>
#include <mutex>
#include <optional>
#include <thread>

#include "event.hpp"

namespace sycl {
inline namespace rust_v1 {

namespace detail {

struct byte_range {
  std::size_t offset = 0, bytes = 0;

  std::size_t end() const noexcept { return offset + bytes; }
  bool overlaps(byte_range other) const noexcept {
    return std::max(offset, other.offset) < std::min(end(), other.end());
  }
  bool covers(byte_range other) const noexcept {
    return offset <= other.offset && other.end() <= end();
  }
};

inline std::uint32_t access_flags(bool writes) noexcept {
  return SYCL_ACCESS_READ | (writes ? SYCL_ACCESS_WRITE : 0U);
}

inline void copy_bytes(void *to, const void *from, std::size_t bytes) noexcept {
  if (bytes != 0) {
    std::memcpy(to, from, bytes);
  }
}

// Some bytes that a host accessor has, until this is destroyed.
struct host_loan {
  byte_range window;
  bool writes = false;
  char *first = nullptr;
  std::thread::id borrower = std::this_thread::get_id();
  // Whether a command has been submitted that waits for the loan to end.
  bool is_awaited = false;
  // The host memory that `first` points into, if the loan began before the bytes moved.
  std::shared_ptr<void> memory;
  // The queue of the task that stands for the loan. Releasing it waits for the task's write-back.
  handle<sycl_queue_t> holder;
  std::promise<void> ending;
  std::shared_future<void> ended = ending.get_future().share();

  // NOLINTNEXTLINE(bugprone-exception-escape): the promise is set only here.
  ~host_loan() { ending.set_value(); }

  bool conflicts_with(byte_range other, bool other_writes) const noexcept {
    return window.overlaps(other) && (writes || other_writes);
  }
};

// Everything but `bytes`, `is_written` and the settings needs `mutex`. That also keeps the C
// interface's rule for threads, so it is held while a command that uses the bytes is submitted.
class storage {
public:
  explicit storage(std::size_t size) : bytes(size) {}

  const std::size_t bytes;
  std::recursive_mutex mutex;
  // Whether an accessor that may write has been made.
  std::atomic<bool> is_written{false};

  // The settings, which the buffer's constructor makes.
  // The first contents, or null for zeros. They are the bytes themselves if `is_writable`.
  std::shared_ptr<void> host;
  bool is_writable = false;
  // Gives new host memory, from the buffer's allocator.
  std::function<std::shared_ptr<void>()> allocate;
  // The program's own memory, which `update_host` writes, or null.
  char *users_memory = nullptr;
  // Whether host accessors always point into `users_memory`.
  bool uses_host_pointer = false;
  std::mutex *users_mutex = nullptr;
  std::optional<context> only_context;

  // The buffer of the C interface, or null while the bytes are on the host.
  sycl_buffer_t *moved() const noexcept { return buffer_.get(); }

  std::unique_lock<std::mutex> lock_users_memory() const {
    return users_mutex ? std::unique_lock<std::mutex>(*users_mutex)
                       : std::unique_lock<std::mutex>();
  }

  // A new queue in the context that the bytes have moved to.
  handle<sycl_queue_t> new_queue() const {
    return handle<sycl_queue_t>::from(sycl_queue_create, context_of(moved()).ext_rust_handle(),
                                      device_.get(), 0U);
  }

  // Takes native memory, which was imported on the queue `lender`.
  void adopt(handle<sycl_buffer_t> imported, const handle<sycl_queue_t> &lender) {
    settle(std::move(imported), lender.get());
    lender_ = lender;
  }

  // Prepares for a command of this queue.
  void move_for(const queue_state &on) {
    const std::lock_guard<std::recursive_mutex> guard(mutex);
    if (is_abandoned_) {
      fail(errc::invalid, "the accessor's buffer has been destroyed. Keep the buffer for longer.");
    } else if (only_context && *only_context != on.scope) {
      fail(errc::invalid, "the buffer is bound to another context. Use a queue of that context, or "
                          "leave out `context_bound`.");
    } else if (moved()) {
      return;
    }
    // The loans are kept from before the copy, so that none can write and end unseen.
    const std::vector<std::shared_ptr<host_loan>> early = live_loans();
    const std::unique_lock<std::mutex> users = lock_users_memory();
    settle(handle<sycl_buffer_t>::from(sycl_buffer_create, on.queue.get(), host.get(), bytes,
                                       sycl_placement_t{SYCL_PLACEMENT_DEVICE}),
           on.queue.get());
    try {
      for (const std::shared_ptr<host_loan> &loan : early) {
        hold(*loan, loan->first, false);
      }
    } catch (...) {
      buffer_ = {};
      throw;
    }
    host = nullptr;
  }

  // Notes that a command with this use has been submitted.
  void note_use(byte_range window, bool writes) {
    for (const std::shared_ptr<host_loan> &loan : live_loans()) {
      loan->is_awaited = loan->is_awaited || loan->conflicts_with(window, writes);
    }
  }

  // Waits for the earlier uses that conflict, and lends the bytes to the host. The loan may be a
  // larger one that this thread already has. The caller does not hold `mutex`.
  std::shared_ptr<const host_loan> lend(byte_range window, bool writes) {
    std::unique_lock<std::recursive_mutex> guard(mutex);
    for (;;) {
      if (std::shared_ptr<host_loan> own = own_loan(window, writes)) {
        return own;
      }
      const std::shared_future<void> other = moved() ? decltype(other)() : rival(window, writes);
      if (!other.valid()) {
        break;
      }
      guard.unlock();
      other.wait();
      guard.lock();
    }
    auto loan = std::make_shared<host_loan>();
    loan->window = window;
    loan->writes = writes;
    loans_.push_back(loan);
    if (!moved()) {
      loan->memory = host_memory(writes);
      loan->first = static_cast<char *>(loan->memory.get()) + window.offset;
      return loan;
    }
    char *mirror = uses_host_pointer && users_memory ? users_memory + window.offset : nullptr;
    std::future<char *> arrived = hold(*loan, mirror, true);
    guard.unlock();
    try {
      loan->first = arrived.get();
    } catch (const std::future_error &) {
      // The task never ran, and its queue knows why.
      check(sycl_queue_wait(loan->holder.get()));
      throw;
    }
    return loan;
  }

  // The bytes on the host, which have not moved. Memory that is constant is copied first if it is
  // to be written.
  const std::shared_ptr<void> &host_memory(bool writes) {
    if (!host || (writes && !is_writable)) {
      std::shared_ptr<void> own = allocate();
      if (host) {
        copy_bytes(own.get(), host.get(), bytes);
      } else if (bytes != 0) {
        std::memset(own.get(), 0, bytes);
      }
      host = std::move(own);
      is_writable = true;
    }
    return host;
  }

  // Lets go of the program's memory, as the last buffer is destroyed.
  void abandon() noexcept {
    const std::lock_guard<std::recursive_mutex> guard(mutex);
    is_abandoned_ = true;
    host = nullptr;
  }

private:
  void settle(handle<sycl_buffer_t> made, const sycl_queue_t *on) {
    device_ = handle<sycl_device_t>::shared(devices_of(on).front().ext_rust_handle());
    buffer_ = std::move(made);
  }

  std::vector<std::shared_ptr<host_loan>> live_loans() {
    std::vector<std::shared_ptr<host_loan>> live;
    for (const std::weak_ptr<host_loan> &it : loans_) {
      if (std::shared_ptr<host_loan> loan = it.lock()) {
        live.push_back(std::move(loan));
      }
    }
    loans_.assign(live.begin(), live.end());
    return live;
  }

  // A loan of this thread that serves for the new one too. Throws if the new one would have to
  // wait for a loan of this thread.
  std::shared_ptr<host_loan> own_loan(byte_range window, bool writes) {
    std::shared_ptr<host_loan> serving;
    for (const std::shared_ptr<host_loan> &loan : live_loans()) {
      if (loan->borrower != std::this_thread::get_id() || !loan->window.overlaps(window)) {
        continue;
      }
      if (!loan->is_awaited && loan->window.covers(window) && (loan->writes || !writes)) {
        serving = loan;
      } else if (loan->is_awaited || loan->conflicts_with(window, writes)) {
        fail(errc::invalid, "this host accessor would wait for ever, for another that this thread "
                            "has made of the same elements. Destroy the earlier one first.");
      }
    }
    return serving;
  }

  // The end of a loan that conflicts with a new one, if there is any.
  std::shared_future<void> rival(byte_range window, bool writes) {
    for (const std::shared_ptr<host_loan> &loan : live_loans()) {
      if (loan->conflicts_with(window, writes)) {
        return loan->ended;
      }
    }
    return {};
  }

  // Submits the task that stands for a loan, and gives the address that it lends. With a `mirror`,
  // the host works there, and the task takes the result from it. `fills` has it fill the mirror
  // first.
  std::future<char *> hold(host_loan &loan, char *mirror, bool fills) {
    const auto arrival = std::make_shared<std::promise<char *>>();
    std::future<char *> arrived = arrival->get_future();
    loan.holder = new_queue();
    const auto task = [arrival, mirror, fills, size = loan.window.bytes, writes = loan.writes,
                       ended = loan.ended, kept = loan.memory](const sycl_task_view_t &view) {
      char *staged = static_cast<char *>(view.memory[0]);
      // Another reader may be using a mirror that is already current.
      if (mirror && fills && size != 0 && std::memcmp(mirror, staged, size) != 0) {
        copy_bytes(mirror, staged, size);
      }
      arrival->set_value(mirror ? mirror : staged);
      ended.wait();
      if (mirror && writes) {
        copy_bytes(staged, mirror, size);
      }
      return SYCL_SUCCESS;
    };
    const sycl_access_t use{moved(), loan.window.offset, loan.window.bytes,
                            access_flags(loan.writes)};
    check(submit_task(sycl_queue_host_task, loan.holder.get(), {use}, task, nullptr));
    return arrived;
  }

  handle<sycl_queue_t> lender_;
  handle<sycl_buffer_t> buffer_;
  handle<sycl_device_t> device_;
  std::vector<std::weak_ptr<host_loan>> loans_;
  bool is_abandoned_ = false;
};

// What the copies of a `buffer` share. Its destructor waits, and writes the elements back.
struct buffer_state {
  buffer_state(std::shared_ptr<storage> all, byte_range part, property_list given)
      : memory(std::move(all)), window(part), properties(std::move(given)) {}
  buffer_state(const buffer_state &) = delete;
  buffer_state &operator=(const buffer_state &) = delete;

  std::shared_ptr<storage> memory;
  byte_range window;
  property_list properties;
  // The buffer that this is a sub-buffer of, or null.
  std::shared_ptr<buffer_state> parent;
  // Whether the destructor waits even with nothing to write, since the memory is the program's.
  bool waits = false;
  bool writes_back = true;
  // Keeps the program's memory, if it came in a smart pointer.
  std::shared_ptr<const void> kept;
  // Where the elements go in the end: to an address, through a function, or nowhere.
  void *final_address = nullptr;
  std::function<void(const void *)> final_writer;

  ~buffer_state() {
    try {
      finish();
    } catch (const exception &error) {
      // Once the driver has shut down at exit, nobody is left to want the elements.
      if (error.code() != errc::platform) {
        report(std::current_exception());
      }
    } catch (...) {
      report(std::current_exception());
    }
    if (!parent) {
      memory->abandon();
    }
  }

private:
  void finish() {
    const bool is_due = writes_back && memory->is_written && (final_address || final_writer);
    const auto deliver = [all = memory, address = final_address, writer = final_writer, kept = kept,
                          size = window.bytes](const void *elements) {
      const std::unique_lock<std::mutex> users = all->lock_users_memory();
      if (writer) {
        writer(elements);
      } else if (address != elements && size != 0) {
        std::memmove(address, elements, size);
      }
    };
    std::unique_lock<std::recursive_mutex> guard(memory->mutex);
    sycl_buffer_t *moved = memory->moved();
    if (!moved) {
      if (is_due) {
        deliver(static_cast<const char *>(memory->host_memory(false).get()) + window.offset);
      }
      return;
    }
    guard.unlock();
    const bool has_finished =
        !parent && (waits || is_due) && sycl_buffer_finish(moved) == SYCL_SUCCESS;
    if (!is_due || (has_finished && final_address && !memory->users_mutex &&
                    sycl_buffer_read(moved, 0, window.bytes, final_address) == SYCL_SUCCESS)) {
      return;
    }
    // A task gets the elements even if their last write failed, or if this destructor runs in a
    // command that still has them.
    const handle<sycl_queue_t> own = memory->new_queue();
    const auto task = [deliver](const sycl_task_view_t &view) {
      deliver(view.memory[0]);
      return SYCL_SUCCESS;
    };
    const sycl_access_t use{moved, window.offset, window.bytes, SYCL_ACCESS_READ};
    const std::lock_guard<std::recursive_mutex> submitting(memory->mutex);
    check(submit_task(sycl_queue_host_task, own.get(), {use}, task, nullptr));
  }
};

// What the copies of an accessor share: the bytes of its buffer, and what it may do with them.
struct requirement {
  std::shared_ptr<storage> memory;
  byte_range window;
  bool writes = false;
  // Whether the accessor's target is `host_task`.
  bool is_for_the_host = false;
  property_list properties;
  // How many command groups that have the accessor are being built.
  std::atomic<int> groups{0};
  // The window's address, while the host has it.
  char *first = nullptr;
  // Held by a task that has set `first`. Tasks of several queues may share a placeholder accessor.
  std::mutex running;
  // These two are set for a host accessor. The loan ends before the buffer is written back.
  std::shared_ptr<buffer_state> buffer;
  std::shared_ptr<const host_loan> loan;

  sycl_access_t described() const noexcept {
    return {memory->moved(), window.offset, window.bytes, access_flags(writes)};
  }
};

using requirements = std::vector<std::shared_ptr<requirement>>;

// The accessors of a graph's commands, with one for each kind of use. A replay is submitted as a
// command that has them all, so that host accessors and other threads know of it.
class graph_uses {
public:
  // Those of the graph that this queue is recording, or null.
  static std::shared_ptr<graph_uses> recorded_by(const queue_state &on) {
    const std::lock_guard<std::mutex> guard(on.recording_mutex);
    std::shared_ptr<graph_uses> last = on.recording.lock();
    return last && number(on.queue.get(), SYCL_NUMBER_IS_RECORDING) != 0 ? last : nullptr;
  }

  void add(const std::shared_ptr<requirement> &use) {
    const auto is_same = [&](const std::shared_ptr<requirement> &it) {
      return it->memory == use->memory && it->writes == use->writes &&
             it->window.covers(use->window);
    };
    const std::lock_guard<std::mutex> guard(mutex_);
    if (std::none_of(all_.begin(), all_.end(), is_same)) {
      all_.push_back(use);
    }
  }

  requirements so_far() {
    const std::lock_guard<std::mutex> guard(mutex_);
    return all_;
  }

private:
  std::mutex mutex_;
  requirements all_;
};

// Locks the mutexes in the order of their addresses, so that no two threads wait for each other.
template <class Mutex> std::vector<std::unique_lock<Mutex>> lock_all(std::vector<Mutex *> all) {
  std::sort(all.begin(), all.end(), std::less<>());
  all.erase(std::unique(all.begin(), all.end()), all.end());
  std::vector<std::unique_lock<Mutex>> guards;
  guards.reserve(all.size());
  for (Mutex *one : all) {
    guards.emplace_back(*one);
  }
  return guards;
}

} // namespace detail

} // namespace rust_v1
} // namespace sycl
