// The bookkeeping behind the Level Zero stand-in. One lock guards all of it.
// Every file includes this first, as it selects the system's interfaces.
#pragma once

#define _GNU_SOURCE // NOLINT: the name is the C library's.
#define CL_TARGET_OPENCL_VERSION 300

#include <CL/cl.h>
#include <CL/cl_ext.h>
#include <level_zero/ze_ddi.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#pragma GCC visibility push(hidden)

typedef ze_result_t Status;

#define SUCCESS ZE_RESULT_SUCCESS
#define INVALID ZE_RESULT_ERROR_INVALID_ARGUMENT
#define IN_USE ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE
#define UNSUPPORTED ZE_RESULT_ERROR_UNSUPPORTED_FEATURE

typedef enum {
  DRIVER,
  DEVICE,
  CONTEXT,
  QUEUE,
  LIST,
  POOL,
  EVENT,
  MEMORY,
  MODULE,
  KERNEL,
  LOG
} Kind;

// The start of whatever a handle points to. An object is never freed, so a handle that was
// destroyed is always recognised.
typedef struct Object {
  Kind kind;
  bool alive;
  struct Object *parent;
  const struct Object *context;
  size_t children;
  // How often unfinished commands and waiting threads refer to it.
  size_t uses;
  // The threads that are in a call which needs it for itself.
  atomic_int owners;
} Object;

extern pthread_mutex_t books_lock;

// Takes the lock, and returns the failure that a test planned or that sharing `owned` deserves.
Status begin_call(const char *function, Object *owned);
Status end_call(Object *owned, Status status);

// Defines `name##_entry`, whose body runs under the lock unless it is made to fail. No two threads
// may be in such calls with the same `owned` handle.
#define OWNING_API(name, owned, parameters, arguments)                                             \
  static Status name##_body parameters;                                                            \
  static Status name##_entry parameters {                                                          \
    Status refusal = begin_call(#name, (Object *)(owned));                                         \
    return end_call((Object *)(owned), refusal ? refusal : name##_body arguments);                 \
  }                                                                                                \
  static Status name##_body parameters

#define API(name, parameters, arguments) OWNING_API(name, NULL, parameters, arguments)

// Defines the function through which the loader finds a group of entries.
#define TABLE(group, type)                                                                         \
  static void fill_##group(type *table, ze_api_version_t version);                                 \
  Status zeGet##group##ProcAddrTable(ze_api_version_t version, type *table) {                      \
    fill_##group(table, version < api_version() ? version : api_version());                        \
    return SUCCESS;                                                                                \
  }                                                                                                \
  static void fill_##group(type *table, ze_api_version_t version)

#define ENTRY(group, name) table->pfn##name = ze##group##name##_entry

ze_api_version_t api_version(void);

// Whether the device plays one without 64-bit floats and atomics.
bool is_narrow(void);

// Whether the device plays an Arc A. Then each engine runs its commands in the order of their
// submission, kernels have no atomics on host memory and no exact division unless they ask for it,
// and an old driver cannot copy a region.
bool is_dg2(void);

// Prints a breach of the specification's rules.
void report_violation(const char *what);

#define TRY(call)                                                                                  \
  do {                                                                                             \
    Status failure = (call);                                                                       \
    if (failure) {                                                                                 \
      return failure;                                                                              \
    }                                                                                              \
  } while (0)

#define REQUIRE(condition, status, what)                                                           \
  do {                                                                                             \
    if (!(condition)) {                                                                            \
      report_violation(what);                                                                      \
      return status;                                                                               \
    }                                                                                              \
  } while (0)

#define REQUIRE_STYPE(structure, type)                                                             \
  REQUIRE((structure)->stype == ZE_STRUCTURE_TYPE_##type, INVALID, "the stype is not " #type)

// Checks a structure's type, and overwrites all of it but the header.
#define DESCRIBE(structure, type, ...)                                                             \
  REQUIRE_STYPE(structure, type);                                                                  \
  *(structure) = (__typeof__(*(structure))) {                                                      \
    .stype = (structure)->stype, .pNext = (structure)->pNext, __VA_ARGS__                          \
  }

Status check_handle(const void *handle, Kind kind);
// Also checks that the object is in the same context as `other`.
Status check_neighbour(const void *handle, Kind kind, const void *other);

// Zeroed memory. Aborts if there is none.
void *allocate(size_t bytes);
void *create(size_t bytes, Kind kind, void *parent);
Status check_unused(const void *handle, Kind kind);
Status destroy(void *handle, Kind kind);

// Answers a query for an array that has `available` items, and returns how many to write.
uint32_t items_to_write(uint32_t *count, const void *items, uint32_t available);
Status write_text(size_t *size, char *destination, const char *text);

#pragma GCC visibility pop
