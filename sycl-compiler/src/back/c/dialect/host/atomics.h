// Atomics on global memory.

#define sycl_add(to, a) __atomic_fetch_add(to, a, __ATOMIC_RELAXED)
#define sycl_xchg(to, a) __atomic_exchange_n(to, a, __ATOMIC_RELAXED)
#define sycl_and(to, a) __atomic_fetch_and(to, a, __ATOMIC_RELAXED)
#define sycl_or(to, a) __atomic_fetch_or(to, a, __ATOMIC_RELAXED)
#define sycl_xor(to, a) __atomic_fetch_xor(to, a, __ATOMIC_RELAXED)
#define SYCL_EXCHANGE(to, old, a)                                                                  \
  __atomic_compare_exchange_n(to, &old, a, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED)
// The library loads by an exchange that changes nothing.
#define sycl_cmpxchg(to, expected, a)                                                              \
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
