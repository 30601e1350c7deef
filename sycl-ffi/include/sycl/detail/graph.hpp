// Graphs, with the names of DPC++'s sycl_ext_oneapi_graph, and the handles that are lent on a
// queue.
#pragma once

#include "buffer.hpp"

struct CUgraph_st;
struct CUgraphExec_st;
struct hipGraphExec;
struct ihipGraph;

namespace sycl {
inline namespace rust_v1 {

namespace ext::oneapi::experimental {

enum class graph_state { modifiable, executable };

template <graph_state State = graph_state::modifiable> class command_graph;

// Commands that `ext_oneapi_graph` runs as one. Memory that they were given as a pointer must
// outlive the replays.
template <>
class command_graph<graph_state::executable>
    : public detail::object<command_graph<graph_state::executable>, sycl_graph_t> {
public:
  explicit command_graph(detail::handle<c_type> adopted, detail::requirements uses = {}) noexcept
      : object(std::move(adopted)), uses_(std::move(uses)) {}

  // Whether it is a CUDA or HIP graph, so that a replay is one call into the driver.
  bool ext_rust_is_native() const {
    return detail::number(ext_rust_handle(), SYCL_NUMBER_IS_NATIVE) != 0;
  }

private:
  friend class sycl::handler;
  detail::requirements uses_;
};

// The commands that queues have recorded. They run in the order in which they were submitted.
template <>
class command_graph<graph_state::modifiable>
    : public detail::object<command_graph<graph_state::modifiable>, sycl_recording_t> {
public:
  using object::object;

  command_graph(const context &in, const device &on, const property_list & = {})
      : object(detail::handle<c_type>::from(sycl_recording_create, in.ext_rust_handle(),
                                            on.ext_rust_handle())) {}
  explicit command_graph(const device &on, const property_list & = {})
      : command_graph(detail::context_of(on.ext_rust_handle()), on) {}
  explicit command_graph(const queue &like, const property_list & = {})
      : command_graph(like.get_context(), like.get_device()) {}

  void begin_recording(const queue &on, const property_list & = {}) {
    const detail::queue_state &state = *detail::access::state_of(on);
    const std::lock_guard<std::mutex> guard(state.recording_mutex);
    detail::check(sycl_queue_begin_recording(on.ext_rust_handle(), ext_rust_handle()));
    state.recording = uses_;
  }
  void begin_recording(const std::vector<queue> &queues, const property_list & = {}) {
    for (const queue &on : queues) {
      begin_recording(on);
    }
  }

  void end_recording() { detail::check(sycl_queue_end_recording(nullptr, ext_rust_handle())); }
  void end_recording(const queue &on) {
    detail::check(sycl_queue_end_recording(on.ext_rust_handle(), ext_rust_handle()));
  }
  void end_recording(const std::vector<queue> &queues) {
    for (const queue &on : queues) {
      end_recording(on);
    }
  }

  // A graph of the commands so far. More can be recorded afterwards, for another.
  command_graph<graph_state::executable> finalize(const property_list & = {}) const {
    auto made = detail::handle<sycl_graph_t>::from(sycl_graph_create, ext_rust_handle());
    return command_graph<graph_state::executable>(std::move(made), uses_->so_far());
  }

private:
  std::shared_ptr<detail::graph_uses> uses_ = std::make_shared<detail::graph_uses>();
};

command_graph(const context &, const device &, const property_list & = {})->command_graph<>;
command_graph(const device &, const property_list & = {})->command_graph<>;
command_graph(const queue &, const property_list & = {})->command_graph<>;

} // namespace ext::oneapi::experimental

namespace detail {

using executable_graph =
    ext::oneapi::experimental::command_graph<ext::oneapi::experimental::graph_state::executable>;

// A backend's graph of nodes, and its executable graph.
template <backend Backend> struct native_graph;
template <> struct native_graph<backend::ext_oneapi_cuda> {
  using nodes = CUgraph_st *;
  using instance = CUgraphExec_st *;
};
template <> struct native_graph<backend::ext_oneapi_hip> {
  using nodes = ihipGraph *;
  using instance = hipGraphExec *;
};

// What a graph does with a buffer or a span of one. It only reads a `const` buffer, and a span of
// `const` elements.
template <class Memory> sycl_access_t access_of(Memory &memory, const context &, requirements &) {
  if constexpr (std::is_base_of_v<argument, Memory>) {
    const sycl_argument_t &it = memory.described;
    if (it.kind == SYCL_ARGUMENT_VIEW) {
      fail(errc::invalid, "cannot import the graph: it was given a view. Give that view's buffer, "
                          "or nothing if it is of a pointer.");
    } else if (it.kind != SYCL_ARGUMENT_BUFFER) {
      fail(errc::invalid, "cannot import the graph: only a buffer's uses are ordered. Leave out "
                          "the memory that it uses through pointers.");
    }
    return {static_cast<const sycl_buffer_t *>(it.data), it.offset * it.element_size,
            it.count * it.element_size, access_flags((it.flags & SYCL_ARGUMENT_READ_ONLY) == 0)};
  } else {
    return {memory.ext_rust_handle(), 0, number(memory.ext_rust_handle(), SYCL_NUMBER_BYTES),
            access_flags(!std::is_const_v<Memory>)};
  }
}

// A SYCL buffer's elements may still be on the host, and then move to the graph's context. Its
// use is added to `uses`.
inline sycl_access_t access_of(const std::shared_ptr<buffer_state> &state, bool writes,
                               const context &in, requirements &uses) {
  if (!state) {
    fail(errc::invalid, "this buffer was moved from. Assign another to it.");
  }
  storage &memory = *state->memory;
  const queue mover(in, in.get_devices().front());
  memory.move_for(*access::state_of(mover));
  memory.is_written = memory.is_written || writes;
  requirement &use = *uses.emplace_back(std::make_shared<requirement>());
  use.memory = state->memory;
  use.window = state->window;
  use.writes = writes;
  return use.described();
}
template <class T, int Dimensions, class Allocator>
sycl_access_t access_of(buffer<T, Dimensions, Allocator> &it, const context &in,
                        requirements &uses) {
  return access_of(access::state_of(it), !std::is_const_v<T>, in, uses);
}
template <class T, int Dimensions, class Allocator>
sycl_access_t access_of(const buffer<T, Dimensions, Allocator> &it, const context &in,
                        requirements &uses) {
  return access_of(access::state_of(it), false, in, uses);
}

} // namespace detail

namespace ext::rust {

// Who destroys an imported graph: you do, or the runtime does after its last replay.
enum class ownership : sycl_ownership_t {
  keep = SYCL_OWNERSHIP_KEEP,
  transfer = SYCL_OWNERSHIP_TRANSFER,
};

// Lends the driver's graph, to instantiate or to add as a child node. `on` is the queue on whose
// stream you launch it, and reports its kernels' faults. Keep `graph` until the last launch has
// been enqueued.
template <backend Backend>
typename detail::native_graph<Backend>::nodes get_native(const detail::executable_graph &graph,
                                                         const queue &on) {
  sycl_native_t bits = 0;
  detail::check(sycl_graph_get_native(graph.ext_rust_handle(), on.ext_rust_handle(),
                                      static_cast<sycl_backend_t>(Backend), &bits));
  return detail::from_bits<typename detail::native_graph<Backend>::nodes>(bits);
}

// Lends the driver's function for a kernel on the queue's device, for occupancy queries and
// attributes. That of a Rust kernel must not be launched.
template <backend Backend>
backend_return_t<Backend, kernel> get_native(const kernel &code, const queue &on) {
  sycl_native_t bits = 0;
  detail::check(sycl_kernel_get_native(code.ext_rust_handle(), on.ext_rust_handle(),
                                       static_cast<sycl_backend_t>(Backend), &bits));
  return detail::from_bits<backend_return_t<Backend, kernel>>(bits);
}

// The application's executable graph, whose replays are ordered by the buffers that it uses.
template <backend Backend, class... Buffers>
detail::executable_graph make_graph(typename detail::native_graph<Backend>::instance native,
                                    const context &in, ownership owner, Buffers &&...buffers) {
  const detail::imported it(Backend, detail::bits_of(native), static_cast<sycl_ownership_t>(owner));
  detail::requirements uses;
  const std::vector<sycl_access_t> accesses{detail::access_of(buffers, in, uses)...};
  auto made = detail::handle<sycl_graph_t>::from(
      sycl_graph_import, &it.described, in.ext_rust_handle(), accesses.data(), accesses.size());
  return detail::executable_graph(std::move(made), std::move(uses));
}

} // namespace ext::rust

} // namespace rust_v1
} // namespace sycl

template <sycl::ext::oneapi::experimental::graph_state State>
struct std::hash<sycl::ext::oneapi::experimental::command_graph<State>> : sycl::detail::hasher {};
