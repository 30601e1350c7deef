#ifndef APP_UNITS_H
#define APP_UNITS_H

#ifdef __OPENCL_VERSION__
#define APP_FUNCTION static
#else
#include <cmath>
#include <cstdint>
#define APP_FUNCTION __device__ inline
static_assert(sizeof(std::uint32_t) == 4 && M_PI > 3, "the C library's headers are there");
#endif

#define APP_SCALE 7919u

#endif
