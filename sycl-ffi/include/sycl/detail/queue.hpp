// Queues.
#pragma once

#include "handler.hpp"

namespace sycl {
inline namespace rust_v1 {

namespace ext::oneapi::experimental {
enum class queue_state { executing, recording };
} // namespace ext::oneapi::experimental

class queue : public detail::object<queue, sycl_queue_t> {
public:
  explicit queue(const detail::handle<c_type> &adopted) : object(adopted) {
    share(new detail::queue_state{std::make_shared<detail::error_sink>(async_handler()), adopted,
                                  detail::context_of(adopted.get()), properties_of(adopted.get()),
                                  detail::queue_origin::borrowed});
  }

  queue(const detail::handle<c_type> &adopted, const context &in, const async_handler &on_error,
        const property_list &properties, detail::queue_origin origin)
      : object(adopted) {
    using owner = std::shared_ptr<detail::error_sink>;
    const owner sink =
        std::make_shared<detail::error_sink>(on_error ? on_error : detail::access::handler_of(in));
    detail::check(sycl_queue_set_error_handler(
        adopted.get(),
        [](void *data, sycl_status_t status, const char *message) noexcept {
          (*static_cast<owner *>(data))->add(status, message);
        },
        new owner(sink), [](void *data) noexcept { delete static_cast<owner *>(data); }));
    share(new detail::queue_state{sink, adopted, in, properties, origin});
  }

  explicit queue(const property_list &properties = {}) : queue(device(), properties) {}
  explicit queue(const async_handler &on_error, const property_list &properties = {})
      : queue(device(), on_error, properties) {}

  explicit queue(const device &on, const property_list &properties = {})
      : queue(on, async_handler(), properties) {}
  explicit queue(const device &on, const async_handler &on_error,
                 const property_list &properties = {})
      : queue(detail::context_of(on.ext_rust_handle()), on, on_error, properties) {}
  explicit queue(const context &in, const device &on, const property_list &properties = {})
      : queue(in, on, async_handler(), properties) {}
  explicit queue(const context &in, const device &on, const async_handler &on_error,
                 const property_list &properties = {})
      : queue(create(in, on, properties), in, on_error, properties, detail::queue_origin::created) {
  }

  template <class Selector, class = detail::if_selector<Selector>>
  explicit queue(const Selector &selector, const property_list &properties = {})
      : queue(device(selector), properties) {}
  template <class Selector, class = detail::if_selector<Selector>>
  explicit queue(const Selector &selector, const async_handler &on_error,
                 const property_list &properties = {})
      : queue(device(selector), on_error, properties) {}
  template <class Selector, class = detail::if_selector<Selector>>
  explicit queue(const context &in, const Selector &selector, const property_list &properties = {})
      : queue(in, best_of<Selector>(in, selector), properties) {}
  template <class Selector, class = detail::if_selector<Selector>>
  explicit queue(const context &in, const Selector &selector, const async_handler &on_error,
                 const property_list &properties = {})
      : queue(in, best_of<Selector>(in, selector), on_error, properties) {}

  device get_device() const { return detail::devices_of(ext_rust_handle()).front(); }
  context get_context() const { return state().scope; }

  template <class Property> bool has_property() const {
    return state().properties.has_property<Property>();
  }
  template <class Property> Property get_property() const {
    return state().properties.get_property<Property>();
  }
  bool is_in_order() const { return has_property<property::queue::in_order>(); }

  void wait() const { detail::check(sycl_queue_finish(ext_rust_handle())); }
  void throw_asynchronous() const { state().deliver_errors(); }
  void wait_and_throw() const {
    wait();
    throw_asynchronous();
  }

  // Blocks until no command is held back behind a host task, so that foreign work can follow.
  void ext_rust_flush() const { detail::check(sycl_queue_flush(ext_rust_handle())); }

  template <class CommandGroup> event submit(CommandGroup group) const {
    return submit_after({}, group);
  }

  // SYCL's overload with a fallback queue. The second queue is never used.
  template <class CommandGroup> event submit(CommandGroup group, const queue &) const {
    return submit(group);
  }

  event memcpy(void *to, const void *from, std::size_t bytes,
               const detail::dependencies &events = {}) const {
    return submit_after(events, [&](handler &it) { it.memcpy(to, from, bytes); });
  }
  template <class T>
  event copy(const T *from, T *to, std::size_t count,
             const detail::dependencies &events = {}) const {
    return submit_after(events, [&](handler &it) { it.copy(from, to, count); });
  }
  event ext_oneapi_memcpy2d(void *to, std::size_t to_pitch, const void *from,
                            std::size_t from_pitch, std::size_t width, std::size_t height,
                            const detail::dependencies &events = {}) const {
    return submit_after(events, [&](handler &it) {
      it.ext_oneapi_memcpy2d(to, to_pitch, from, from_pitch, width, height);
    });
  }
  template <class T>
  event ext_oneapi_copy2d(const T *from, std::size_t from_pitch, T *to, std::size_t to_pitch,
                          std::size_t width, std::size_t height,
                          const detail::dependencies &events = {}) const {
    return submit_after(events, [&](handler &it) {
      it.ext_oneapi_copy2d(from, from_pitch, to, to_pitch, width, height);
    });
  }
  event memset(void *to, int value, std::size_t bytes,
               const detail::dependencies &events = {}) const {
    return submit_after(events, [&](handler &it) { it.memset(to, value, bytes); });
  }
  template <class T>
  event fill(void *to, const T &pattern, std::size_t count,
             const detail::dependencies &events = {}) const {
    return submit_after(events, [&](handler &it) { it.fill(to, pattern, count); });
  }
  template <class Element, class T, detail::if_converted<Element, T> = true>
  event fill(Element *to, const T &number, std::size_t count,
             const detail::dependencies &events = {}) const {
    return fill(to, static_cast<Element>(number), count, events);
  }
  // These take placeholder accessors, as `handler`'s do.
  template <class From, class To, class = detail::if_any_accessor<From, To>>
  event copy(const From &from, To to) const {
    return submit([&](handler &it) { it.copy(from, to); });
  }
  template <class Accessor, class = detail::if_any_accessor<Accessor>>
  event fill(const Accessor &to, const typename Accessor::value_type &element) const {
    return submit([&](handler &it) { it.fill(to, element); });
  }
  event update_host(const detail::any_accessor &of) const {
    return submit([&](handler &it) { it.update_host(of); });
  }
  event prefetch(const void *, std::size_t, const detail::dependencies &events = {}) const {
    return ext_oneapi_submit_barrier(events);
  }
  event mem_advise(const void *, std::size_t, int, const detail::dependencies &events = {}) const {
    return ext_oneapi_submit_barrier(events);
  }
  event ext_oneapi_submit_barrier(const detail::dependencies &events = {}) const {
    return submit_after(events, [](handler &) {});
  }

  template <class Graph>
  event ext_oneapi_graph(const Graph &graph, const detail::dependencies &events = {}) const {
    return submit_after(events, [&](handler &it) { it.ext_oneapi_graph(graph); });
  }
  ext::oneapi::experimental::queue_state ext_oneapi_get_state() const {
    return static_cast<ext::oneapi::experimental::queue_state>(
        detail::number(ext_rust_handle(), SYCL_NUMBER_IS_RECORDING));
  }

  template <class Name = void, class Kernel>
  event parallel_for(const ext::rust::any_range &items, const Kernel &code) const {
    return submit([&](handler &it) { it.parallel_for(items, code); });
  }
  template <class Name = void, class Kernel> event single_task(const Kernel &code) const {
    return parallel_for({}, code);
  }

private:
  friend struct detail::access;

  void share(const detail::queue_state *adopted) {
    copies_ = std::make_shared<const detail::queue_copies>(
        std::shared_ptr<const detail::queue_state>(adopted));
  }

  static detail::handle<c_type> create(const context &in, const device &on,
                                       const property_list &properties) {
    if (in.get_backend() != on.get_backend()) {
      detail::fail(errc::invalid, "the device is of another backend than the context, and so not "
                                  "in it. Use one of `context.get_devices()`.");
    }
    const bool profiles = properties.has_property<property::queue::enable_profiling>();
    return detail::handle<c_type>::from(sycl_queue_create, in.ext_rust_handle(),
                                        on.ext_rust_handle(), profiles ? SYCL_QUEUE_PROFILING : 0U);
  }

  static property_list properties_of(const c_type *lent) {
    const bool profiles =
        (detail::number(lent, SYCL_NUMBER_QUEUE_FLAGS) & SYCL_QUEUE_PROFILING) != 0;
    return profiles ? property_list(property::queue::enable_profiling()) : property_list();
  }

  template <class Selector>
  static device best_of(const context &in, std::decay_t<const Selector> selector) {
    const std::vector<device> members = in.get_devices();
    const auto best =
        std::max_element(members.begin(), members.end(), [&](const device &a, const device &b) {
          return selector(a) < selector(b);
        });
    // A device from outside the context is refused as the queue is made, as SYCL says.
    return selector(*best) < 0 ? device(selector) : *best;
  }

  const std::shared_ptr<const detail::queue_state> &shared_state() const {
    if (!copies_) {
      detail::fail(errc::invalid, "this queue was moved from. Assign another to it.");
    }
    return copies_->state;
  }
  const detail::queue_state &state() const { return *shared_state(); }

  template <class CommandGroup>
  event submit_after(const detail::dependencies &events, CommandGroup &&group) const {
    handler it(shared_state());
    it.depends_on(events);
    group(it);
    return it.finish();
  }

  std::shared_ptr<const detail::queue_copies> copies_;
};

inline const std::shared_ptr<const detail::queue_state> &detail::access::state_of(const queue &it) {
  return it.shared_state();
}

namespace info::queue {
struct context : detail::method_info<sycl::queue, sycl::context, &sycl::queue::get_context> {};
struct device : detail::method_info<sycl::queue, sycl::device, &sycl::queue::get_device> {};
} // namespace info::queue

} // namespace rust_v1
} // namespace sycl

template <> struct std::hash<sycl::queue> : sycl::detail::hasher {};
