// SYCL's buffers. storage.hpp has the bytes behind them.
#pragma once

#include <variant>

#include "accessor.hpp"
#include "interop.hpp"

namespace sycl {
inline namespace rust_v1 {

namespace property::buffer {

struct use_host_ptr : detail::property_with<8> {};

class use_mutex : public detail::property_with<16> {
public:
  use_mutex(std::mutex &given) : mutex_(&given) {}
  std::mutex *get_mutex_ptr() const { return mutex_; }

private:
  std::mutex *mutex_;
};

class context_bound : public detail::property_with<32> {
public:
  context_bound(context given) : context_(std::move(given)) {}
  context get_context() const { return context_; }

private:
  context context_;
};

} // namespace property::buffer

// Whether a copy of the bytes is a copy of the value. Specialise it for a class of your own.
template <class T> struct is_device_copyable : std::is_trivially_copyable<T> {};
template <class T> struct is_device_copyable<const T> : is_device_copyable<T> {};
template <class T> struct is_device_copyable<std::optional<T>> : is_device_copyable<T> {};
template <class T, std::size_t N>
struct is_device_copyable<std::array<T, N>> : is_device_copyable<T> {};
template <class... Ts>
struct is_device_copyable<std::tuple<Ts...>> : std::conjunction<is_device_copyable<Ts>...> {};
template <class A, class B>
struct is_device_copyable<std::pair<A, B>> : is_device_copyable<std::tuple<A, B>> {};
template <class... Ts>
struct is_device_copyable<std::variant<Ts...>> : is_device_copyable<std::tuple<Ts...>> {};
template <class T> inline constexpr bool is_device_copyable_v = is_device_copyable<T>::value;

template <class T> using buffer_allocator = std::allocator<T>;

namespace detail {

template <class Iterator>
using if_input =
    std::enable_if_t<std::is_base_of_v<std::input_iterator_tag,
                                       typename std::iterator_traits<Iterator>::iterator_category>>;

// The type of a contiguous container's elements, with their `const`.
template <class Container>
using element_in =
    std::remove_pointer_t<decltype(static_cast<void>(std::size(std::declval<Container &>())),
                                   std::data(std::declval<Container &>()))>;

template <class T> struct is_weak_ptr : std::false_type {};
template <class T> struct is_weak_ptr<std::weak_ptr<T>> : std::true_type {};
template <class T> struct is_shared_ptr : std::false_type {};
template <class T> struct is_shared_ptr<std::shared_ptr<T>> : std::true_type {};

template <class T, int Dimensions> std::size_t bytes_in(const range<Dimensions> &extents) {
  std::size_t bytes = sizeof(T);
  for (int each = 0; each < Dimensions; each++) {
    const std::size_t most = std::numeric_limits<std::ptrdiff_t>::max();
    if (extents[each] != 0 && bytes > most / extents[each]) {
      fail(errc::memory_allocation,
           "no memory has room for the buffer's range. Check its extents.");
    }
    bytes *= extents[each];
  }
  return bytes;
}

} // namespace detail

template <class T, int Dimensions = 1, class Allocator = buffer_allocator<std::remove_const_t<T>>>
class buffer {
  using element = std::remove_const_t<T>;
  using extents = const range<Dimensions> &;
  using options = const property_list &;
  template <class U>
  using rebound =
      typename std::allocator_traits<Allocator>::template rebind_alloc<std::remove_const_t<U>>;
  template <class Container>
  using if_container =
      std::enable_if_t<Dimensions == 1 &&
                       std::is_same_v<const detail::element_in<Container>, const T>>;
  template <class U>
  using if_shared = std::enable_if_t<std::is_same_v<const std::remove_extent_t<U>, const T>>;

public:
  using value_type = T;
  using reference = T &;
  using const_reference = const T &;
  using allocator_type = Allocator;

  // Its elements start as zeros.
  buffer(extents size, options given = {}) : buffer(size, Allocator(), given) {}
  buffer(extents size, Allocator allocator, options given = {})
      : range_(size), allocator_(std::move(allocator)) {
    static_assert(is_device_copyable_v<T>, "a buffer's elements are copied as bytes. If that is "
                                           "sound, specialise `is_device_copyable`");
    const auto memory = std::make_shared<detail::storage>(detail::bytes_in<T>(size));
    memory->allocate = [from = rebound<T>(allocator_), count = size.size()]() mutable {
      using traits = std::allocator_traits<rebound<T>>;
      const auto free = [from, count](void *first) mutable {
        traits::deallocate(from, static_cast<element *>(first), count);
      };
      element *first = traits::allocate(from, count);
      if (!first && count != 0) {
        detail::fail(errc::memory_allocation,
                     "the buffer's allocator gave null. Free some memory, or use another.");
      }
      return std::shared_ptr<void>(first, free);
    };
    memory->uses_host_pointer = given.has_property<property::buffer::use_host_ptr>();
    if (given.has_property<property::buffer::use_mutex>()) {
      memory->users_mutex = given.get_property<property::buffer::use_mutex>().get_mutex_ptr();
    }
    if (given.has_property<property::buffer::context_bound>()) {
      memory->only_context = given.get_property<property::buffer::context_bound>().get_context();
    }
    state_ =
        std::make_shared<detail::buffer_state>(memory, detail::byte_range{0, memory->bytes}, given);
  }

  // The buffer has the memory until its last copy is destroyed, and then writes the elements back.
  buffer(element *host, extents size, options given = {})
      : buffer(host, size, Allocator(), given) {}
  buffer(element *host, extents size, Allocator allocator, options given = {})
      : buffer(static_cast<const T *>(host), size, std::move(allocator), given) {
    if (host && !std::is_const_v<T>) {
      state_->memory->is_writable = true;
      state_->memory->users_memory = reinterpret_cast<char *>(host);
      state_->final_address = host;
    }
  }

  // The memory is never written. This is a template so that a null pointer means the other kind.
  template <class = void>
  buffer(const T *host, extents size, options given = {})
      : buffer(host, size, Allocator(), given) {}
  template <class = void>
  buffer(const T *host, extents size, Allocator allocator, options given = {})
      : buffer(size, std::move(allocator), given) {
    // The pointer owns nothing.
    state_->memory->host = {std::shared_ptr<void>(), const_cast<element *>(host)};
    state_->waits = host != nullptr;
  }

  template <class Container, class = if_container<Container>>
  buffer(Container &elements, options given = {}) : buffer(elements, Allocator(), given) {}
  template <class Container, class = if_container<Container>>
  buffer(Container &elements, Allocator allocator, options given = {})
      : buffer(std::data(elements), std::size(elements), std::move(allocator), given) {}

  template <class U, class = if_shared<U>>
  buffer(const std::shared_ptr<U> &host, extents size, options given = {})
      : buffer(host, size, Allocator(), given) {}
  template <class U, class = if_shared<U>>
  buffer(const std::shared_ptr<U> &host, extents size, Allocator allocator, options given = {})
      : buffer(host.get(), size, std::move(allocator), given) {
    state_->kept = host;
  }
  template <class U, class Deleter, class = if_shared<U>>
  buffer(std::unique_ptr<U, Deleter> &&host, extents size, options given = {})
      : buffer(std::shared_ptr<U>(std::move(host)), size, given) {}

  // The elements are copied, and are not written back.
  template <class Iterator, class = detail::if_input<Iterator>>
  buffer(Iterator first, Iterator last, options given = {})
      : buffer(first, last, Allocator(), given) {}
  template <class Iterator, class = detail::if_input<Iterator>>
  buffer(Iterator first, Iterator last, Allocator allocator, options given = {})
      : buffer(copy_of(std::vector<element>(first, last), std::move(allocator), given)) {}

  // A sub-buffer, which may start at any element.
  buffer(buffer &parent, const id<Dimensions> &offset, extents size)
      : range_(size), allocator_(parent.allocator_) {
    const detail::box<Dimensions> part{parent.range_, size, offset};
    if (parent.is_sub_buffer()) {
      detail::fail(errc::invalid,
                   "a sub-buffer has no sub-buffers. Take this one from its parent.");
    } else if (!part.is_inside()) {
      detail::fail(errc::invalid, "the sub-buffer reaches outside its parent. Check its range.");
    } else if (!part.is_contiguous()) {
      detail::fail(errc::invalid,
                   "a sub-buffer's elements must be consecutive. Take whole rows, or "
                   "use an accessor with a range.");
    }
    const detail::byte_range window{size.size() == 0 ? 0 : part.position({}) * sizeof(T),
                                    byte_size()};
    state_ = std::make_shared<detail::buffer_state>(parent.state().memory, window,
                                                    parent.state().properties);
    state_->parent = parent.state_;
  }

  range<Dimensions> get_range() const { return range_; }
  std::size_t size() const noexcept { return range_.size(); }
  std::size_t byte_size() const noexcept { return size() * sizeof(T); }
  Allocator get_allocator() const { return allocator_; }
  bool is_sub_buffer() const { return state().parent != nullptr; }

  template <class Property> bool has_property() const noexcept {
    return state_ && state_->properties.has_property<Property>();
  }
  template <class Property> Property get_property() const {
    return state().properties.template get_property<Property>();
  }

  template <access_mode Mode = detail::usual_mode<T>, target Target = target::device>
  accessor<T, Dimensions, Mode, Target> get_access(handler &group) {
    return {*this, group};
  }
  template <access_mode Mode = detail::usual_mode<T>, target Target = target::device>
  accessor<T, Dimensions, Mode, Target> get_access(handler &group, range<Dimensions> size,
                                                   id<Dimensions> offset = {}) {
    return {*this, group, size, offset};
  }
  template <class... Arguments> auto get_access(Arguments &&...arguments) {
    return accessor(*this, std::forward<Arguments>(arguments)...);
  }
  template <class... Arguments> auto get_host_access(Arguments &&...arguments) {
    return host_accessor(*this, std::forward<Arguments>(arguments)...);
  }

  // Takes null, a pointer, a `std::weak_ptr`, a `std::shared_ptr` or an output iterator.
  template <class Destination = std::nullptr_t> void set_final_data(Destination to = nullptr) {
    detail::buffer_state &it = state();
    it.final_address = nullptr;
    it.final_writer = nullptr;
    const std::size_t count = size();
    if constexpr (std::is_same_v<Destination, element *> || std::is_same_v<Destination, void *>) {
      it.final_address = to;
    } else if constexpr (detail::is_shared_ptr<Destination>::value) {
      set_final_data(typename Destination::weak_type(to));
    } else if constexpr (detail::is_weak_ptr<Destination>::value) {
      it.final_writer = [to, count](const void *first) {
        if (const auto kept = to.lock()) {
          if (kept.get() != first) {
            std::copy_n(static_cast<const T *>(first), count, kept.get());
          }
        }
      };
    } else if constexpr (!std::is_null_pointer_v<Destination>) {
      it.final_writer = [to, count](const void *first) {
        std::copy_n(static_cast<const T *>(first), count, to);
      };
    }
    static_cast<void>(count);
  }

  void set_write_back(bool writes_back = true) { state().writes_back = writes_back; }

  template <class U, int D> buffer<U, D, rebound<U>> reinterpret(range<D> size) const {
    if (detail::bytes_in<U>(size) != byte_size()) {
      detail::fail(errc::invalid, "cannot reinterpret " + std::to_string(byte_size()) +
                                      " bytes as " + std::to_string(size.size()) + " elements of " +
                                      std::to_string(sizeof(U)) + ". Make the sizes equal.");
    } else if (state().window.offset % alignof(U) != 0) {
      detail::fail(errc::invalid, "cannot reinterpret a sub-buffer whose start does not suit the "
                                  "new type's alignment. Start it elsewhere.");
    }
    return {state_, size, rebound<U>(allocator_)};
  }
  template <class U, int D = Dimensions> buffer<U, D, rebound<U>> reinterpret() const {
    if constexpr (D == 1) {
      return reinterpret<U>(range<1>(byte_size() / sizeof(U)));
    } else {
      static_assert(D == Dimensions && sizeof(U) == sizeof(T), "give `reinterpret` the new range");
      return reinterpret<U>(range_);
    }
  }

  friend bool operator==(const buffer &a, const buffer &b) noexcept {
    return a.state_ == b.state_ && a.range_ == b.range_;
  }
  friend bool operator!=(const buffer &a, const buffer &b) noexcept { return !(a == b); }

private:
  template <class, int, class> friend class buffer;
  friend struct detail::access;

  buffer(std::shared_ptr<detail::buffer_state> state, extents size, Allocator allocator)
      : state_(std::move(state)), range_(size), allocator_(std::move(allocator)) {}

  static buffer copy_of(const std::vector<element> &elements, Allocator allocator, options given) {
    static_assert(Dimensions == 1, "a buffer from iterators has one dimension");
    buffer made(elements.size(), std::move(allocator), given);
    auto *first = static_cast<element *>(made.state().memory->host_memory(true).get());
    std::uninitialized_copy(elements.begin(), elements.end(), first);
    return made;
  }

  detail::buffer_state &state() const {
    if (!state_) {
      detail::fail(errc::invalid, "this buffer was moved from. Assign another to it.");
    }
    return *state_;
  }

  std::shared_ptr<detail::buffer_state> state_;
  range<Dimensions> range_;
  Allocator allocator_;
};

template <class Iterator, class = detail::if_input<Iterator>>
buffer(Iterator, Iterator, const property_list & = {})
    -> buffer<typename std::iterator_traits<Iterator>::value_type, 1>;
template <class Iterator, class A, class = detail::if_input<Iterator>,
          class = typename A::value_type>
buffer(Iterator, Iterator, A, const property_list & = {})
    -> buffer<typename std::iterator_traits<Iterator>::value_type, 1, A>;
template <class T, int D>
buffer(const T *, const range<D> &, const property_list & = {}) -> buffer<T, D>;
template <class T, int D, class A, class = typename A::value_type>
buffer(const T *, const range<D> &, A, const property_list & = {}) -> buffer<T, D, A>;
template <class U, int D>
buffer(const std::shared_ptr<U> &, const range<D> &, const property_list & = {})
    -> buffer<std::remove_extent_t<U>, D>;
template <class U, int D, class A, class = typename A::value_type>
buffer(const std::shared_ptr<U> &, const range<D> &, A, const property_list & = {})
    -> buffer<std::remove_extent_t<U>, D, A>;
template <class Container>
buffer(Container &, const property_list & = {})
    -> buffer<std::remove_const_t<detail::element_in<Container>>, 1>;
template <class Container, class A, class = typename A::value_type>
buffer(Container &, A, const property_list & = {})
    -> buffer<std::remove_const_t<detail::element_in<Container>>, 1, A>;

template <class T, int D, class A>
struct is_property_of<property::buffer::use_host_ptr, buffer<T, D, A>> : std::true_type {};
template <class T, int D, class A>
struct is_property_of<property::buffer::use_mutex, buffer<T, D, A>> : std::true_type {};
template <class T, int D, class A>
struct is_property_of<property::buffer::context_bound, buffer<T, D, A>> : std::true_type {};

namespace detail {

template <backend Backend, class T, int D, class A>
struct interop<Backend, buffer<T, D, A>> : interop<Backend, any_buffer> {
  // Waits for the buffer's commands, and gives its memory in the context that first used it.
  static typename interop<Backend, any_buffer>::return_type get(const buffer<T, D, A> &whole) {
    const std::shared_ptr<buffer_state> &state = access::state_of(whole);
    std::unique_lock<std::recursive_mutex> guard;
    if (state) {
      guard = std::unique_lock<std::recursive_mutex>(state->memory->mutex);
    }
    if (!state || state->parent || !state->memory->moved()) {
      fail(errc::invalid, "a sub-buffer, or a buffer that no command has used, has no native "
                          "memory of its own. Use `get_native_mem` in a host task.");
    }
    const handle<sycl_queue_t> own = state->memory->new_queue();
    guard.unlock();
    check(sycl_buffer_finish(state->memory->moved()));
    guard.lock();
    sycl_native_t bits = 0;
    check(sycl_buffer_get_native(state->memory->moved(), own.get(),
                                 static_cast<sycl_backend_t>(Backend), &bits));
    state->memory->is_written = true;
    guard.unlock();
    return {interop<Backend, ext::rust::memory>::pack(bits, 0)};
  }
};

} // namespace detail

// A buffer over native memory, up to the end of its allocation. Its commands follow `available`.
template <backend Backend, class T, int Dimensions = 1,
          class Allocator = buffer_allocator<std::remove_const_t<T>>>
buffer<T, Dimensions, Allocator>
make_buffer(const backend_input_t<Backend, buffer<T, Dimensions, Allocator>> &native,
            const context &in, const event &available = {}) {
  static_assert(Dimensions == 1, "a buffer over native memory has one dimension");
  detail::expect_backend(Backend, in.get_backend());
  const detail::imported it = detail::interop<Backend, ext::rust::memory>::unpack(native);
  std::size_t bytes = 0;
  detail::check(sycl_get_native_size(in.ext_rust_handle(), it.described.handle, &bytes));
  buffer<T, 1, Allocator> made{range<1>(bytes / sizeof(T))};
  const auto lender = detail::handle<sycl_queue_t>::from(
      sycl_queue_create, in.ext_rust_handle(), in.get_devices().front().ext_rust_handle(), 0U);
  if (available.ext_rust_handle()) {
    detail::check(sycl_queue_wait_for(lender.get(), available.ext_rust_handle(), nullptr));
  }
  detail::buffer_state &state = *detail::access::state_of(made);
  state.memory->adopt(detail::handle<sycl_buffer_t>::from(sycl_buffer_import, &it.described,
                                                          made.byte_size(), lender.get()),
                      lender);
  state.waits = true;
  return made;
}

} // namespace rust_v1
} // namespace sycl

template <class T, int D, class A> struct std::hash<sycl::buffer<T, D, A>> {
  std::size_t operator()(const sycl::buffer<T, D, A> &it) const noexcept {
    return std::hash<const void *>()(sycl::detail::access::state_of(it).get());
  }
};
