// The tests of floats that host code calls by SYCL's names. They are the standard library's own
// functions, so a program may use both namespaces.
#pragma once

#include <cmath>

namespace sycl {
inline namespace rust_v1 {

// NOLINTBEGIN(misc-unused-using-decls)
using std::isfinite;
using std::isinf;
using std::isnan;
using std::signbit;
// NOLINTEND(misc-unused-using-decls)

} // namespace rust_v1
} // namespace sycl
