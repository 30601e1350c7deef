// Conversions of `f16`s by x86's F16C, which few compilers choose for a vector by themselves.

typedef float sycl_floats __attribute__((vector_size(32), aligned(4)));
typedef uint sycl_words __attribute__((vector_size(32), aligned(4)));
typedef ushort sycl_halves __attribute__((vector_size(16)));

SYCL_INLINE sycl_floats sycl_widen_all(sycl_halves halves) {
  sycl_floats wide;
  __asm__("vcvtph2ps %1, %0" : "=x"(wide) : "x"(halves));
  return wide;
}

SYCL_INLINE sycl_halves sycl_narrow_all(sycl_floats wide) {
  sycl_halves halves;
  __asm__("vcvtps2ph $0, %1, %0" : "=x"(halves) : "x"(wide));
  return halves;
}

SYCL_INLINE float sycl_widen(ushort bits) { return sycl_widen_all((sycl_halves){bits})[0]; }
SYCL_INLINE ushort sycl_narrow(float wide) { return sycl_narrow_all((sycl_floats){wide})[0]; }

static void sycl_map_widen(float *numbers, ulong count) {
  for (; count >= 8; count -= 8, numbers += 8)
    *(sycl_floats *)numbers =
        sycl_widen_all(__builtin_convertvector(*(sycl_words *)numbers, sycl_halves));
  for (; count > 0; count--, numbers++)
    *numbers = sycl_widen(as_uint(*numbers));
}

static void sycl_map_narrow(float *numbers, ulong count) {
  for (; count >= 8; count -= 8, numbers += 8)
    *(sycl_words *)numbers =
        __builtin_convertvector(sycl_narrow_all(*(sycl_floats *)numbers), sycl_words);
  for (; count > 0; count--, numbers++)
    *numbers = as_float(sycl_narrow(*numbers));
}
