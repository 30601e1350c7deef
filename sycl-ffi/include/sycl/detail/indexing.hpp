// Where an accessor's elements are in its buffer.
#pragma once

#include <iterator>

#include "range.hpp"

namespace sycl {
inline namespace rust_v1 {

namespace detail {

// A box of elements in an array whose last dimension is the contiguous one.
template <int Dimensions> struct box {
  range<Dimensions> whole, extents;
  id<Dimensions> offset;

  bool is_inside() const {
    for (int each = 0; each < Dimensions; each++) {
      if (offset[each] > whole[each] || extents[each] > whole[each] - offset[each]) {
        return false;
      }
    }
    return true;
  }

  // The position in the array of the element that has this `index` in the box.
  std::size_t position(const id<Dimensions> &index) const {
    std::size_t found = 0;
    for (int each = 0; each < Dimensions; each++) {
      found = found * whole[each] + offset[each] + index[each];
    }
    return found;
  }

  // As `position`, for the element that has so many of the box's before it.
  std::size_t position_of_nth(std::size_t before) const {
    id<Dimensions> index;
    for (int each = Dimensions - 1; each > 0 && extents[each] != 0; each--) {
      index[each] = before % extents[each];
      before /= extents[each];
    }
    index[0] = before;
    return position(index);
  }

  // The length of the box's runs of consecutive elements.
  std::size_t run() const {
    std::size_t length = 1;
    for (int each = Dimensions - 1; each >= 0; each--) {
      length *= extents[each];
      if (extents[each] != whole[each]) {
        break;
      }
    }
    return length;
  }

  bool is_contiguous() const { return extents.size() == 0 || run() == extents.size(); }
};

// An array with its first `Given` indices, as `accessor[i]` gives it.
template <class T, int Dimensions, int Given> struct subscript {
  T *first;
  box<Dimensions> part;
  id<Dimensions> index;

  decltype(auto) operator[](std::size_t next) const {
    id<Dimensions> longer = index;
    longer[Given] = next;
    if constexpr (Given + 1 == Dimensions) {
      return first[part.position(longer)];
    } else {
      return subscript<T, Dimensions, Given + 1>{first, part, longer};
    }
  }
};

template <class T, int Dimensions> class box_iterator {
public:
  using iterator_category = std::random_access_iterator_tag;
  using value_type = std::remove_const_t<T>;
  using difference_type = std::ptrdiff_t;
  using pointer = T *;
  using reference = T &;

  box_iterator() = default;
  box_iterator(T *first, const box<Dimensions> &part, difference_type before)
      : first_(first), part_(part), before_(before) {}
  template <class U, class = std::enable_if_t<std::is_same_v<const U, T> && !std::is_const_v<U>>>
  box_iterator(const box_iterator<U, Dimensions> &other)
      : box_iterator(other.first_, other.part_, other.before_) {}

  reference operator[](difference_type count) const {
    return first_[part_.position_of_nth(static_cast<std::size_t>(before_ + count))];
  }
  reference operator*() const { return (*this)[0]; }
  pointer operator->() const { return &**this; }

  box_iterator &operator+=(difference_type count) {
    before_ += count;
    return *this;
  }
  box_iterator &operator-=(difference_type count) { return *this += -count; }
  box_iterator &operator++() { return *this += 1; }
  box_iterator &operator--() { return *this -= 1; }
  // NOLINTBEGIN(cert-dcl21-cpp): an iterator's must not be constant.
  box_iterator operator++(int) { return ++*this - 1; }
  box_iterator operator--(int) { return --*this + 1; }
  // NOLINTEND(cert-dcl21-cpp)

  using self = const box_iterator &;
  friend box_iterator operator+(box_iterator it, difference_type count) { return it += count; }
  friend box_iterator operator+(difference_type count, box_iterator it) { return it += count; }
  friend box_iterator operator-(box_iterator it, difference_type count) { return it -= count; }
  friend difference_type operator-(self a, self b) { return a.before_ - b.before_; }
  friend bool operator==(self a, self b) { return a - b == 0; }
  friend bool operator!=(self a, self b) { return a - b != 0; }
  friend bool operator<(self a, self b) { return a - b < 0; }
  friend bool operator>(self a, self b) { return a - b > 0; }
  friend bool operator<=(self a, self b) { return a - b <= 0; }
  friend bool operator>=(self a, self b) { return a - b >= 0; }

private:
  template <class, int> friend class box_iterator;
  T *first_ = nullptr;
  box<Dimensions> part_;
  difference_type before_ = 0;
};

} // namespace detail

} // namespace rust_v1
} // namespace sycl
