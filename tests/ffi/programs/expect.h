// Assertions that no build flag turns off.
#pragma once

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static inline void expect_at(bool holds, const char *what, const char *detail, int line) {
  if (!holds) {
    (void)fprintf(stderr, "line %d: %s\n%s\n", line, what, detail);
    abort();
  }
}

#define EXPECT(...) expect_at((__VA_ARGS__), #__VA_ARGS__, "", __LINE__)

#ifdef __cplusplus
// Expects a `sycl::exception` with this code, and these words in its message.
#define EXPECT_THROW(errc_name, words, ...)                                                        \
  try {                                                                                            \
    __VA_ARGS__;                                                                                   \
    expect_at(false, #__VA_ARGS__, "it did not throw", __LINE__);                                  \
  } catch (const sycl::exception &error) {                                                         \
    expect_at(error.code() == sycl::errc::errc_name && strstr(error.what(), words), #__VA_ARGS__,  \
              error.what(), __LINE__);                                                             \
  }
#else
#include <sycl/sycl.h>

static inline void expect_status(sycl_status_t actual, sycl_status_t wanted, const char *words,
                                 const char *call, int line) {
  const char *message = actual == SYCL_SUCCESS ? "it succeeded" : sycl_last_error();
  expect_at(actual == wanted && strstr(message, words), call, message, line);
}

#define OK(...) expect_status((__VA_ARGS__), SYCL_SUCCESS, "", #__VA_ARGS__, __LINE__)
#define FAILS(code, words, ...)                                                                    \
  expect_status((__VA_ARGS__), SYCL_ERROR_##code, words, #__VA_ARGS__, __LINE__)
#endif
