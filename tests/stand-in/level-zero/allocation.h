// Allocations of all three types, which are plain pages: the CPU runtime takes any pointer.
#pragma once

#include "books.h"

#pragma GCC visibility push(hidden)

typedef struct {
  Object object;
  ze_memory_type_t type;
  // Null for the host's memory, and for shared memory that is for no device.
  ze_device_handle_t device;
  char *data;
  size_t size;
  // Reaches past both ends of the data, so a pointer that is just outside is still recognised.
  char *mapping;
  size_t mapped;
} Allocation;

// The allocation, live or freed, that `pointer` is in or next to. NULL for ordinary host memory.
Allocation *allocation_near(const void *pointer);
// Checks that `user` may touch these bytes of the allocation.
Status check_range(const Allocation *allocation, const void *pointer, size_t bytes,
                   const void *user);

static inline bool is_power_of_two(size_t number) { return number && !(number & (number - 1)); }

#pragma GCC visibility pop
