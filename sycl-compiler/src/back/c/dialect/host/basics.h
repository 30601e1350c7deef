// What a kernel's C for the host starts with. It spells types and functions as OpenCL C does.

typedef _Bool bool;
typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned uint;
typedef unsigned long ulong;
#define true 1
#define false 0
#define SYCL_INLINE static inline __attribute__((always_inline))
#define SYCL_EXPORT __attribute__((visibility("default")))

#define SYCL_BITCAST(name, To, From)                                                               \
  SYCL_INLINE To name(From from) {                                                                 \
    union {                                                                                        \
      From from;                                                                                   \
      To to;                                                                                       \
    } both = {from};                                                                               \
    return both.to;                                                                                \
  }
SYCL_BITCAST(as_float, float, uint)
SYCL_BITCAST(as_double, double, ulong)
SYCL_BITCAST(as_uint, uint, float)
SYCL_BITCAST(as_ulong, ulong, double)
