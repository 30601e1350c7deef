// Accessors. One of a command group gives its elements to a host task, to a copy or to a kernel's
// launcher, and a `host_accessor` gives them to the program.
#pragma once

#include "handler.hpp"
#include "indexing.hpp"
#include "multi_ptr.hpp"

namespace sycl {
inline namespace rust_v1 {

enum class access_mode { read, write, read_write };
enum class target { device, host_task };

namespace access {
using mode = access_mode;
using target = sycl::target;
// An accessor's constructor decides whether it is a placeholder, so this has no effect.
enum class placeholder { false_t, true_t };
} // namespace access

template <access_mode Mode, target Target> struct mode_target_tag_t {
  explicit mode_target_tag_t() = default;
};
template <access_mode Mode> using mode_tag_t = mode_target_tag_t<Mode, target::device>;

inline constexpr mode_tag_t<access_mode::read> read_only{};
inline constexpr mode_tag_t<access_mode::write> write_only{};
inline constexpr mode_tag_t<access_mode::read_write> read_write{};
inline constexpr mode_target_tag_t<access_mode::read, target::host_task> read_only_host_task{};
inline constexpr mode_target_tag_t<access_mode::write, target::host_task> write_only_host_task{};
inline constexpr mode_target_tag_t<access_mode::read_write, target::host_task>
    read_write_host_task{};

namespace property {
// It allows the old elements to be lost. Here they are kept all the same.
struct no_init : detail::property_with<4> {};
} // namespace property
inline constexpr property::no_init no_init{};

template <class T, int Dimensions, class Allocator> class buffer;

namespace detail {

template <class T>
inline constexpr access_mode usual_mode =
    std::is_const_v<T> ? access_mode::read : access_mode::read_write;

// The mode and the target that a constructor's arguments ask for, with `Mode` if none is a tag.
template <access_mode Mode, class... Arguments> struct tag_among {
  static constexpr access_mode mode = Mode;
  static constexpr sycl::target target = sycl::target::device;
};
template <access_mode Mode, class First, class... Others>
struct tag_among<Mode, First, Others...> : tag_among<Mode, Others...> {};
template <access_mode Usual, access_mode Mode, target Target, class... Others>
struct tag_among<Usual, mode_target_tag_t<Mode, Target>, Others...> {
  static constexpr access_mode mode = Mode;
  static constexpr sycl::target target = Target;
};
template <class T, class... Arguments>
using tag_for = tag_among<usual_mode<T>, std::decay_t<Arguments>...>;

// What an accessor of one or more dimensions converts to in place of its element.
struct no_element {};

// What `accessor` and `host_accessor` share. One with no dimension has the first element of a
// buffer of one.
template <class T, int Dimensions, access_mode Mode, target Target, bool IsHostAccessor>
class accessor_base : public any_accessor {
  static_assert(!std::is_const_v<T> || Mode == access_mode::read,
                "an accessor of constant elements only reads");
  static constexpr int rank = std::max(Dimensions, 1);
  using tag = mode_target_tag_t<Mode, Target>;
  template <class U, class A> using source = buffer<U, rank, A>;
  using options = const property_list &;

public:
  using value_type = std::conditional_t<Mode == access_mode::read, const T, T>;
  using reference = value_type &;
  using const_reference = const T &;
  using iterator = box_iterator<value_type, rank>;
  using const_iterator = box_iterator<const T, rank>;
  using reverse_iterator = std::reverse_iterator<iterator>;
  using const_reverse_iterator = std::reverse_iterator<const_iterator>;
  using difference_type = std::ptrdiff_t;
  using size_type = std::size_t;

  accessor_base() = default;

  template <class U, class A>
  accessor_base(source<U, A> &of, options given = {})
      : accessor_base(of, Dimensions == 0 ? range<rank>() + 1 : of.get_range(), given) {}
  template <class U, class A>
  accessor_base(source<U, A> &of, range<rank> extents, options given = {})
      : accessor_base(of, extents, id<rank>(), given) {}
  template <class U, class A>
  accessor_base(source<U, A> &of, range<rank> extents, id<rank> offset, options given = {})
      : part_{of.get_range(), extents, offset} {
    static_assert(std::is_same_v<const U, const T>, "the buffer has another type of element");
    static_assert(!std::is_const_v<U> || Mode == access_mode::read,
                  "a buffer of constant elements can only be read");
    begin_with(access::state_of(of), given);
  }
  template <class U, class A>
  accessor_base(source<U, A> &of, tag, options given = {}) : accessor_base(of, given) {}
  template <class U, class A>
  accessor_base(source<U, A> &of, range<rank> extents, tag, options given = {})
      : accessor_base(of, extents, given) {}
  template <class U, class A>
  accessor_base(source<U, A> &of, range<rank> extents, id<rank> offset, tag, options given = {})
      : accessor_base(of, extents, offset, given) {}

  template <class U, class A>
  accessor_base(source<U, A> &of, handler &group, options given = {}) : accessor_base(of, given) {
    join(group);
  }
  template <class U, class A>
  accessor_base(source<U, A> &of, handler &group, range<rank> extents, options given = {})
      : accessor_base(of, group, extents, id<rank>(), given) {}
  template <class U, class A>
  accessor_base(source<U, A> &of, handler &group, range<rank> extents, id<rank> offset,
                options given = {})
      : accessor_base(of, extents, offset, given) {
    join(group);
  }
  template <class U, class A>
  accessor_base(source<U, A> &of, handler &group, tag, options given = {})
      : accessor_base(of, group, given) {}
  template <class U, class A>
  accessor_base(source<U, A> &of, handler &group, range<rank> extents, tag, options given = {})
      : accessor_base(of, group, extents, given) {}
  template <class U, class A>
  accessor_base(source<U, A> &of, handler &group, range<rank> extents, id<rank> offset, tag,
                options given = {})
      : accessor_base(of, group, extents, offset, given) {}

  // An accessor that reads converts to one that only reads.
  template <class U, access_mode Other,
            class = std::enable_if_t<Mode == access_mode::read && Other != access_mode::write &&
                                     std::is_same_v<const U, const T>>>
  accessor_base(const accessor_base<U, Dimensions, Other, Target, IsHostAccessor> &other)
      : any_accessor(other), part_(other.part_), is_placeholder_(other.is_placeholder_) {}

  size_type size() const noexcept { return part_.extents.size(); }
  size_type byte_size() const noexcept { return size() * sizeof(T); }
  size_type max_size() const noexcept { return std::numeric_limits<difference_type>::max(); }
  bool empty() const noexcept { return size() == 0; }
  range<rank> get_range() const { return part_.extents; }
  id<rank> get_offset() const { return part_.offset; }

  template <class Property> bool has_property() const noexcept {
    return required_ && required_->properties.has_property<Property>();
  }
  template <class Property> Property get_property() const {
    return (required_ ? required_->properties : property_list()).template get_property<Property>();
  }

  // An index counts from the accessor's offset.
  reference operator[](const id<rank> &index) const { return first()[part_.position(index)]; }
  template <class N, int D = Dimensions, class = if_integer<N>, class = std::enable_if_t<(D > 0)>>
  decltype(auto) operator[](N index) const {
    return subscript<value_type, rank, 0>{first(), part_, {}}[static_cast<std::size_t>(index)];
  }
  operator std::conditional_t<Dimensions == 0, reference, no_element>() const { return *first(); }

  iterator begin() const { return {first(), part_, 0}; }
  iterator end() const { return begin() + static_cast<difference_type>(size()); }
  const_iterator cbegin() const { return begin(); }
  const_iterator cend() const { return end(); }
  reverse_iterator rbegin() const { return reverse_iterator(end()); }
  reverse_iterator rend() const { return reverse_iterator(begin()); }
  const_reverse_iterator crbegin() const { return const_reverse_iterator(cend()); }
  const_reverse_iterator crend() const { return const_reverse_iterator(cbegin()); }

  // The accessor's bytes in the buffer of the C interface, as runs of consecutive ones.
  std::vector<byte_range> ext_rust_runs() const {
    std::vector<byte_range> runs;
    for (std::size_t done = 0; done < size(); done += part_.run()) {
      runs.push_back({required_->window.offset + part_.position_of_nth(done) * sizeof(T),
                      part_.run() * sizeof(T)});
    }
    return runs;
  }

  bool ext_rust_has_gaps() const { return !part_.is_contiguous(); }

  // The accessor as a kernel's argument of consecutive elements.
  sycl_argument_t ext_rust_argument() const {
    const view_argument array = ext_rust_view();
    if (ext_rust_has_gaps()) {
      fail(errc::kernel_argument, "the accessor's elements are not consecutive. Give the kernel "
                                  "whole rows, or an `ext::rust::view` of the accessor.");
    }
    return {SYCL_ARGUMENT_BUFFER, array.described.flags, array.layout->data, size(), sizeof(T),
            array.layout->offset};
  }

  // The accessor as a kernel's strided array.
  view_argument ext_rust_view() const {
    static_assert(!IsHostAccessor && Target == target::device,
                  "a kernel takes an accessor whose target is `device`");
    if (!required_ || required_->groups == 0) {
      fail(errc::kernel_argument, "the accessor is not in this command group. Make it with the "
                                  "group's handler, or give it to `require`.");
    }
    const std::size_t start =
        empty() ? 0 : required_->window.offset + part_.position({}) * sizeof(T);
    if (start % sizeof(T) != 0) {
      fail(errc::kernel_argument, "the accessor's sub-buffer does not start at a multiple of its "
                                  "elements' size. Reinterpret its parent instead.");
    }
    const std::uint32_t flags =
        type_flag<T>() | (Mode == access_mode::read ? SYCL_ARGUMENT_READ_ONLY : 0U);
    sycl_view_t layout{
        SYCL_ARGUMENT_BUFFER, required_->memory->moved(), start / sizeof(T), rank, {}, {}};
    std::size_t stride = 1;
    for (int each = rank - 1; each >= 0; each--) {
      layout.extents[each] = part_.extents[each];
      layout.strides[each] = static_cast<std::ptrdiff_t>(stride);
      stride *= part_.whole[each];
    }
    view_argument array({SYCL_ARGUMENT_VIEW, flags, nullptr, 1, sizeof(T), 0});
    array.layout = layout;
    return array;
  }

protected:
  // The start of the buffer, whatever the accessor's offset.
  value_type *first() const {
    if (required_ && !required_->first && !empty()) {
      fail(errc::accessor,
           "the accessor's elements are not on the host now. Use them inside the host task of its "
           "command group. If that takes an `interop_handle`, make the accessor with a tag such as "
           "`read_write_host_task`.");
    }
    return required_ ? reinterpret_cast<value_type *>(required_->first) : nullptr;
  }

  bool has_no_group() const noexcept { return is_placeholder_; }

private:
  template <class, int, access_mode, target, bool> friend class accessor_base;

  void begin_with(const std::shared_ptr<buffer_state> &state, options given) {
    if (!state) {
      fail(errc::invalid, "this buffer was moved from. Assign another to it.");
    } else if (!part_.is_inside()) {
      fail(errc::invalid, "the accessor's range and offset reach outside its buffer. Check both.");
    } else if (Mode == access_mode::read && given.has_property<property::no_init>()) {
      fail(errc::invalid, "an accessor that only reads cannot have `no_init`. Leave that out.");
    }
    required_ = std::make_shared<requirement>();
    requirement &it = *required_;
    it.memory = state->memory;
    it.window = state->window;
    it.writes = Mode != access_mode::read;
    it.is_for_the_host = Target == target::host_task;
    it.properties = given;
    if (it.writes) {
      it.memory->is_written = true;
    }
    is_placeholder_ = true;
    if constexpr (IsHostAccessor) {
      it.buffer = state;
      it.loan = it.memory->lend(it.window, it.writes);
      it.first = it.loan->first + (it.window.offset - it.loan->window.offset);
    }
  }

  void join(handler &group) {
    static_assert(!IsHostAccessor, "a host accessor is in no command group. Use an `accessor`");
    group.require(*this);
    is_placeholder_ = false;
  }

  box<rank> part_;
  bool is_placeholder_ = false;
};

struct accessor_hasher {
  std::size_t operator()(const any_accessor &it) const noexcept {
    return std::hash<const void *>()(it.ext_rust_requirement().get());
  }
};

} // namespace detail

template <class T, int Dimensions = 1, access_mode Mode = detail::usual_mode<T>,
          target Target = target::device, access::placeholder = access::placeholder::false_t>
class accessor : public detail::accessor_base<T, Dimensions, Mode, Target, false> {
  using base = detail::accessor_base<T, Dimensions, Mode, Target, false>;

public:
  using typename base::value_type;
  template <access::decorated Decorated> using accessor_ptr = global_ptr<value_type, Decorated>;

  using base::base;
  accessor() = default;

  void swap(accessor &other) noexcept { std::swap(*this, other); }
  bool is_placeholder() const noexcept { return this->has_no_group(); }

  template <access::decorated Decorated> accessor_ptr<Decorated> get_multi_ptr() const {
    return accessor_ptr<Decorated>(this->first());
  }
  std::conditional_t<Target == target::device, global_ptr<value_type>, value_type *>
  get_pointer() const {
    return get_multi_ptr<access::decorated::legacy>();
  }

  template <int D = Dimensions, class = std::enable_if_t<D == 0 && Mode != access_mode::read>>
  // NOLINTNEXTLINE(misc-unconventional-assign-operator): it assigns the element, as SYCL says.
  const accessor &operator=(const T &element) const {
    *this->first() = element;
    return *this;
  }
};

// Its constructor waits for the commands that conflict with it, and later ones wait for its last
// copy to be destroyed.
template <class T, int Dimensions = 1, access_mode Mode = detail::usual_mode<T>>
class host_accessor : public detail::accessor_base<T, Dimensions, Mode, target::device, true> {
  using base = detail::accessor_base<T, Dimensions, Mode, target::device, true>;

public:
  using base::base;
  host_accessor() = default;

  void swap(host_accessor &other) noexcept { std::swap(*this, other); }
  typename base::value_type *get_pointer() const { return this->first(); }

  template <int D = Dimensions, class = std::enable_if_t<D == 0 && Mode != access_mode::read>>
  // NOLINTNEXTLINE(misc-unconventional-assign-operator): as above.
  const host_accessor &operator=(const T &element) const {
    *this->first() = element;
    return *this;
  }
};

template <class T, int D, class A, class... Others>
accessor(buffer<T, D, A> &, Others &&...)
    -> accessor<T, D, detail::tag_for<T, Others...>::mode, detail::tag_for<T, Others...>::target>;
template <class T, int D, class A, class... Others>
host_accessor(buffer<T, D, A> &, Others &&...)
    -> host_accessor<T, D, detail::tag_for<T, Others...>::mode>;

// These two serve for a list of properties in braces, whose type nothing could deduce.
template <class T, int D, class A, access_mode Mode, target Target>
accessor(buffer<T, D, A> &, handler &, mode_target_tag_t<Mode, Target>, const property_list &)
    -> accessor<T, D, Mode, Target>;
template <class T, int D, class A, access_mode Mode>
host_accessor(buffer<T, D, A> &, mode_tag_t<Mode>, const property_list &)
    -> host_accessor<T, D, Mode>;

template <class T, int D, access_mode Mode, target Target, access::placeholder P>
struct is_property_of<property::no_init, accessor<T, D, Mode, Target, P>> : std::true_type {};
template <class T, int D, access_mode Mode>
struct is_property_of<property::no_init, host_accessor<T, D, Mode>> : std::true_type {};

} // namespace rust_v1
} // namespace sycl

template <class T, int D, sycl::access_mode Mode, sycl::target Target, sycl::access::placeholder P>
struct std::hash<sycl::accessor<T, D, Mode, Target, P>> : sycl::detail::accessor_hasher {};
template <class T, int D, sycl::access_mode Mode>
struct std::hash<sycl::host_accessor<T, D, Mode>> : sycl::detail::accessor_hasher {};
