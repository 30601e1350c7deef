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

#define sycl_add(to, a) __atomic_fetch_add(to, a, __ATOMIC_RELAXED)
#define sycl_xchg(to, a) __atomic_exchange_n(to, a, __ATOMIC_RELAXED)
#define sycl_and(to, a) __atomic_fetch_and(to, a, __ATOMIC_RELAXED)
#define sycl_or(to, a) __atomic_fetch_or(to, a, __ATOMIC_RELAXED)
#define sycl_xor(to, a) __atomic_fetch_xor(to, a, __ATOMIC_RELAXED)
#define SYCL_EXCHANGE(to, old, a)                                                                  \
  __atomic_compare_exchange_n(to, &old, a, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED)
// The library loads by an exchange that changes nothing.
#define sycl_cmpxchg(to, expected, a)                                                            \
  ({                                                                                               \
    __typeof__(*(to)) old = (expected);                                                            \
    if (old == (a))                                                                                \
      old = __atomic_load_n(to, __ATOMIC_RELAXED);                                                 \
    else                                                                                           \
      SYCL_EXCHANGE(to, old, a);                                                                   \
    old;                                                                                           \
  })
#define SYCL_GLOBAL_BOUND(to, a, is_beyond)                                                        \
  ({                                                                                               \
    __typeof__(*(to)) old = __atomic_load_n(to, __ATOMIC_RELAXED);                                 \
    while (!SYCL_EXCHANGE(to, old, (is_beyond) ? (a) : old)) {                                     \
    }                                                                                              \
    old;                                                                                           \
  })
#define sycl_min(to, a) SYCL_GLOBAL_BOUND(to, a, (a) < old)
#define sycl_max(to, a) SYCL_GLOBAL_BOUND(to, a, (a) > old)

#if defined(__FMA__) || defined(__aarch64__)
#define SYCL_MAD(a, b, c) __builtin_fma(a, b, c)
#else
#define SYCL_MAD(a, b, c) ((a) * (b) + (c))
#endif

// The bits that the system's `expf` gives, in code that can be vectorised, or else a NaN.
//
// Before it rounds, `expf` in glibc and musl is within 0.0017 units in the last place of the true
// value, and this polynomial is within 0.0003. So both round to the same float, unless the value is
// within 0.002 units of halfway between two.
SYCL_INLINE float sycl_expf(float x) {
  double power = x * 1.4426950408889634, shifted = power + 0x1.8p52;
  double r = (power - (shifted - 0x1.8p52)) * 0.6931471805599453, y = 1.0 / 362880;
  y = SYCL_MAD(y, r, 1.0 / 40320);
  y = SYCL_MAD(y, r, 1.0 / 5040);
  y = SYCL_MAD(y, r, 1.0 / 720);
  y = SYCL_MAD(y, r, 1.0 / 120);
  y = SYCL_MAD(y, r, 1.0 / 24);
  y = SYCL_MAD(y, r, 1.0 / 6);
  y = SYCL_MAD(y, r, 0.5);
  y = SYCL_MAD(y, r, 1.0);
  y = SYCL_MAD(y, r, 1.0);
  ulong bits = as_ulong(y) + (as_ulong(shifted) << 52);
  // A double has 29 more bits than a float.
  uint margin = 1100000, past_halfway = ((uint)bits + margin - (1u << 28)) & ((1u << 29) - 1);
  uint is_sure = (past_halfway > 2 * margin) & (__builtin_fabsf(x) < 87);
#ifndef __linux__
  is_sure = 0;
#endif
  return as_float((as_uint((float)as_double(bits)) | (is_sure - 1)) & ((x < -105) - 1));
}
