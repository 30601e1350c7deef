// Strided arrays for Rust kernels.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <string>
#include <utility>

#include "buffer.hpp"

namespace sycl {
inline namespace rust_v1 {

namespace detail {

// The first element of anything shaped like `mdspan`. Kokkos calls it `data`.
template <class Array> auto first_of(const Array &array, int) -> decltype(+array.data_handle()) {
  return array.data_handle();
}
template <class Array> auto first_of(const Array &array, long) -> decltype(+array.data()) {
  return array.data();
}

// An `mdspan` whose accessor computes its elements, as a scaled one does, has other values in
// memory.
template <class Array, class = void> struct computes_elements : std::false_type {};
template <class Array>
struct computes_elements<Array, std::void_t<typename Array::reference>>
    : std::negation<std::is_lvalue_reference<typename Array::reference>> {};

template <class Array>
using array_element =
    std::enable_if_t<!computes_elements<Array>::value &&
                         std::is_integral_v<decltype(std::declval<const Array &>().extent(0) +
                                                     std::declval<const Array &>().stride(0))>,
                     std::remove_pointer_t<decltype(first_of(std::declval<const Array &>(), 0))>>;

// One number for each axis. Unlike `std::array`, it takes any integers in braces, and no fewer than
// `D`.
template <class Number, int D> struct axes : std::array<Number, static_cast<std::size_t>(D)> {
  using numbers = std::array<Number, static_cast<std::size_t>(D)>;

  template <class... Given,
            class = std::enable_if_t<sizeof...(Given) == D && (std::is_integral_v<Given> && ...)>>
  axes(Given... given) : numbers{static_cast<Number>(given)...} {}
  axes(const numbers &all) : numbers(all) {}
};

[[noreturn]] inline void refuse_view(const std::string &why) {
  fail(errc::invalid, "cannot make the view: " + why);
}

} // namespace detail

namespace ext::rust {

// An array of `D` dimensions, with strides in elements. With `const` elements a kernel only reads
// it. It refers to its memory as a span does, and a launch checks it.
template <class T, int D> class view : public detail::view_argument {
  static_assert(D >= 1 && D <= SYCL_MAX_VIEW_DIMENSIONS, "a view has one to four dimensions");
  template <class, int> friend class view;
  template <class Memory>
  using if_pointer = std::enable_if_t<std::is_constructible_v<span<T>, Memory *, std::size_t>>;
  template <class Yours>
  using if_suited = std::enable_if_t<std::is_convertible_v<span<Yours>, span<T>>>;

public:
  using extents_type = detail::axes<std::size_t, D>;
  using strides_type = detail::axes<std::ptrdiff_t, D>;

  // `first` points at the element whose indices are all zero. Without strides the array is
  // row-major.
  template <class Yours, class = if_pointer<Yours>>
  view(Yours *first, const extents_type &extents, const strides_type &strides)
      : view(span<T>(first, std::size_t{0}).described, extents, strides, 0) {}
  template <class Yours, class = if_pointer<Yours>>
  view(Yours *first, const extents_type &extents) : view(first, extents, row_major(extents)) {}

  // That element comes after `offset` others.
  view(_cl_mem *memory, const extents_type &extents, const strides_type &strides,
       std::size_t offset)
      : view(span<T>(memory, std::size_t{0}).described, extents, strides, offset) {}

  // An array inside a buffer or a span.
  view(const span<T> &memory, const extents_type &extents, const strides_type &strides,
       std::size_t offset = 0)
      : view(memory.described, extents, strides, offset) {
    if (memory.layout) {
      detail::refuse_view("its memory is strided already. Use that view's `slice` and `step_by`, "
                          "or make this one of the whole buffer.");
    }
    expect_inside(offset, memory.size());
  }
  view(const span<T> &memory, const extents_type &extents)
      : view(memory, extents, row_major(extents)) {}

  template <class Array, class = if_pointer<detail::array_element<Array>>,
            class = std::enable_if_t<Array::rank() == D>>
  view(const Array &array) : view(detail::first_of(array, 0), typename extents_type::numbers{}) {
    for (unsigned axis = 0; axis < D; axis++) {
      layout->extents[axis] = static_cast<std::size_t>(array.extent(axis));
      layout->strides[axis] = static_cast<std::ptrdiff_t>(array.stride(axis));
    }
  }

  // The range of an accessor of the command group that launches.
  template <class Yours, access_mode Mode, access::placeholder Placeholder,
            class = if_suited<typename accessor<Yours, D, Mode>::value_type>>
  view(const accessor<Yours, D, Mode, sycl::target::device, Placeholder> &elements)
      : view_argument(elements.ext_rust_view()) {
    described.flags = span<T>(elements).described.flags;
  }

  template <class Yours, class = if_suited<Yours>>
  view(const view<Yours, D> &other) : view_argument(other) {
    described.flags = span<T>(nullptr, std::size_t{0}).described.flags;
  }

  static constexpr std::size_t rank() noexcept { return D; }
  std::size_t extent(int axis) const { return layout->extents[checked(axis)]; }
  std::ptrdiff_t stride(int axis) const { return layout->strides[checked(axis)]; }

  // The range in which each work-item owns one element.
  template <int Same = D> sycl::range<Same> range() const {
    return range_of(std::make_index_sequence<static_cast<std::size_t>(Same)>());
  }

  // Keeps `count` indices of one axis, from `first` on.
  [[nodiscard]] view slice(int axis, std::size_t first, std::size_t count) const {
    if (first > extent(axis) || count > extent(axis) - first) {
      detail::refuse_view("axis " + std::to_string(axis) + " has " + std::to_string(extent(axis)) +
                          " indices. Pick some of those.");
    }
    return picked(axis, first, count, 1);
  }

  // Keeps the indices of one axis that are multiples of `step`.
  [[nodiscard]] view step_by(int axis, std::size_t step) const {
    if (step == 0) {
      detail::refuse_view("the step is 0. Use at least 1.");
    }
    return picked(axis, 0, extent(axis) / step + (extent(axis) % step != 0), step);
  }

  [[nodiscard]] view reverse(int axis) const {
    return picked(axis, extent(axis) - 1, extent(axis), ~std::size_t{0});
  }

  // Puts the axes in the opposite order.
  [[nodiscard]] view transpose() const {
    view result = *this;
    std::reverse(result.layout->extents, result.layout->extents + D);
    std::reverse(result.layout->strides, result.layout->strides + D);
    return result;
  }

  // Fixes the index of one axis, and so leaves that axis out.
  template <int Fewer = D - 1>
  [[nodiscard]] view<T, Fewer> index_axis(int axis, std::size_t index) const {
    view_argument result = slice(axis, index, 1);
    for (int later = axis + 1; later < D; later++) {
      result.layout->extents[later - 1] = extent(later);
      result.layout->strides[later - 1] = stride(later);
    }
    result.layout->dimensions--;
    return view<T, Fewer>(std::in_place, result);
  }

private:
  view(std::in_place_t, const view_argument &made) : view_argument(made) {}

  view(const sycl_argument_t &memory, const extents_type &extents, const strides_type &strides,
       std::size_t offset)
      : view_argument({SYCL_ARGUMENT_VIEW, memory.flags, nullptr, 1, sizeof(T), 0}) {
    layout = sycl_view_t{memory.kind, memory.data, memory.offset, D, {}, {}};
    std::copy(extents.begin(), extents.end(), layout->extents);
    std::copy(strides.begin(), strides.end(), layout->strides);
    skip(offset);
  }

  static strides_type row_major(const extents_type &extents) {
    typename strides_type::numbers strides{};
    for (std::size_t axis = D, stride = 1; axis-- > 0; stride *= extents[axis]) {
      strides[axis] = static_cast<std::ptrdiff_t>(stride);
    }
    return strides;
  }

  static int checked(int axis) {
    if (axis < 0 || axis >= D) {
      detail::refuse_view("it has no axis " + std::to_string(axis) + ". Use one from 0 to " +
                          std::to_string(D - 1) + ".");
    }
    return axis;
  }

  template <std::size_t... Axes> auto range_of(std::index_sequence<Axes...>) const {
    return sycl::range<sizeof...(Axes)>(layout->extents[Axes]...);
  }

  // A launch knows where a buffer ends, but not where a span of it or of a pointer does.
  void expect_inside(std::size_t first, std::size_t room) const {
    std::size_t before = first, after = room - first - 1;
    bool is_inside = first < room;
    for (int axis = 0; axis < D; axis++) {
      if (extent(axis) == 0) {
        return;
      }
      const auto bits = static_cast<std::size_t>(stride(axis));
      const std::size_t step = stride(axis) < 0 ? 0 - bits : bits;
      std::size_t &left = stride(axis) < 0 ? before : after;
      is_inside = is_inside && (step == 0 || extent(axis) - 1 <= left / step);
      left -= (extent(axis) - 1) * step;
    }
    if (!is_inside) {
      detail::refuse_view("it reaches outside its memory of " + std::to_string(room) +
                          " elements. Check its extents, strides and offset.");
    }
  }

  // The arithmetic here and in `picked` is unsigned, so that a negative number wraps.
  void skip(std::size_t elements) {
    if (layout->kind != SYCL_ARGUMENT_POINTER) {
      layout->offset += elements;
    } else if (layout->data) {
      const auto address = reinterpret_cast<std::uintptr_t>(layout->data) + elements * sizeof(T);
      layout->data = reinterpret_cast<const void *>(address); // NOLINT(performance-no-int-to-ptr)
    }
  }

  view picked(int axis, std::size_t first, std::size_t count, std::size_t step) const {
    view result = *this;
    const auto old = static_cast<std::size_t>(stride(axis));
    result.layout->extents[axis] = count;
    result.layout->strides[axis] = static_cast<std::ptrdiff_t>(old * step);
    result.skip(first * old);
    return result;
  }
};

// Rows that are `pitch` bytes apart, as `cudaMallocPitch` and `hipMallocPitch` give them.
template <class T>
view<T, 2> pitched(T *first, std::size_t pitch, std::size_t rows, std::size_t columns) {
  if (pitch % sizeof(T) != 0 || pitch / sizeof(T) < columns) {
    detail::refuse_view("a pitch of " + std::to_string(pitch) +
                        " bytes is not a whole number of at least " + std::to_string(columns) +
                        " elements. Give the allocation's pitch.");
  }
  return {first, {rows, columns}, {pitch / sizeof(T), 1}};
}

} // namespace ext::rust

} // namespace rust_v1
} // namespace sycl
