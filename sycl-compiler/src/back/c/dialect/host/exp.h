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

// Replaces each number by its `exp`. About one in 250 needs the `exact` function.
static __attribute__((noinline)) void sycl_map_exp(float *numbers, ulong count,
                                                   float (*exact)(float, float)) {
  enum { BLOCK = 16 };
  ulong done = 0;
  for (; done + BLOCK <= count; done += BLOCK) {
    float quick[BLOCK], *block = numbers + done;
    uint has_nan = 0;
    for (int i = 0; i < BLOCK; i++) {
      quick[i] = sycl_expf(block[i]);
      has_nan |= quick[i] != quick[i];
    }
    for (int i = 0; has_nan && i < BLOCK; i++)
      if (quick[i] != quick[i])
        quick[i] = exact(block[i], 0);
    __builtin_memcpy(block, quick, sizeof quick);
  }
  for (; done < count; done++)
    numbers[done] = exact(numbers[done], 0);
}
