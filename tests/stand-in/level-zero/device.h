// The one device: its limits, and the OpenCL device behind it.
#pragma once

#include "books.h"

#pragma GCC visibility push(hidden)

#define GIB (UINT64_C(1) << 30)
#define MEMORY_SIZE (16 * GIB)
#define MAX_ALLOCATION (4 * GIB - 8192)

// Copying comes first, so that taking ordinal 0 for granted fails.
enum { COPY_GROUP, COMPUTE_GROUP, QUEUE_GROUPS };
enum { MAX_PATTERN = 16, MAX_GROUP_SIZE = 1024, SUB_GROUP_SIZE = 8, MAX_LOCAL_MEMORY = 64 << 10 };

typedef struct {
  cl_device_id device;
  cl_context context;
  clSetKernelArgMemPointerINTEL_fn set_pointer_argument;
} OpenCl;

extern OpenCl opencl;
extern Object the_device;
extern size_t allocated_bytes;

// Whether there is a suitable device. Fills in `opencl` the first time.
bool open_opencl(void);

Status check_context_and_device(ze_context_handle_t context, ze_device_handle_t device);
// Checks what a queue or a list asks of the device.
Status check_engine(uint32_t ordinal, bool in_order);

// The global clock, which wraps around as a real one does.
enum { NANOSECONDS_PER_TICK = 40, TIMESTAMP_BITS = 36 };

#pragma GCC visibility pop
