// Allocations, copies and fills.
#include <stdlib.h>
#include <string.h>

#include "checks.h"

enum { ALIGNMENT = 256 };

typedef enum { ON_DEVICE, ON_HOST, MANAGED } Placement;

static Status allocate(char **pointer, size_t bytes, Placement placement) {
  EXPECT_CONTEXT()
  EXPECT_NO_CAPTURE()
  if (bytes == 0) {
    return violate(INVALID_VALUE, "the size is zero");
  }
  Object *memory = create(MEMORY, current());
  memory->size = bytes;
  memory->is_on_host = placement == ON_HOST;
  memory->is_managed = placement == MANAGED;
  // Fresh memory is not zero.
  const size_t whole = (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
  *pointer = memory->data = memset(aligned_alloc(ALIGNMENT, whole), 0xA5, bytes);
  return SUCCESS;
}

// The bytes stay allocated, so that their address is never given out again.
static Status release(const char *pointer) {
  EXPECT_NO_CAPTURE()
  Object *memory = allocation_at((uintptr_t)pointer, 1);
  if (!memory || memory->data != pointer) {
    return violate(INVALID_VALUE, "the address is not the start of a live allocation");
  }
  memory->alive = false;
  return has_finished(memory) ? SUCCESS : violate(SUCCESS, "the memory is in use");
}

API(cuMemAlloc_v2, (char **pointer, size_t bytes), (pointer, bytes)) {
  return allocate(pointer, bytes, ON_DEVICE);
}

API(cuMemHostAlloc, (char **pointer, size_t bytes, unsigned flags), (pointer, bytes, flags)) {
  return allocate(pointer, bytes, ON_HOST);
}

API(cuMemAllocManaged, (char **pointer, size_t bytes, unsigned flags), (pointer, bytes, flags)) {
  return allocate(pointer, bytes, MANAGED);
}

API(cuMemAllocPitch_v2, (char **pointer, size_t *pitch, size_t width, size_t rows, unsigned size),
    (pointer, pitch, width, rows, size)) {
  *pitch = (width + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
  return allocate(pointer, *pitch * rows, ON_DEVICE);
}

API(cuMemAllocAsync, (char **pointer, size_t bytes, Object *stream), (pointer, bytes, stream)) {
  EXPECT_RUNNING(stream)
  return allocate(pointer, bytes, ON_DEVICE);
}

API(cuMemFreeAsync, (char *pointer, Object *stream), (pointer, stream)) {
  EXPECT_RUNNING(stream)
  wait_until_finished(stream);
  return release(pointer);
}

API(cuMemFree_v2, (char *pointer), (pointer)) { return release(pointer); }

API(cuMemFreeHost, (char *pointer), (pointer)) { return release(pointer); }

API(cuMemHostGetDevicePointer_v2, (char **to, char *host, unsigned flags), (to, host, flags)) {
  *to = host;
  return SUCCESS;
}

API(cuPointerGetAttributes, (unsigned count, const int *names, void **values, uintptr_t address),
    (count, names, values, address)) {
  enum { MEMORY_TYPE = 2, IS_MANAGED = 8, ORDINAL = 9, RANGE_START = 11, RANGE_SIZE = 12 };
  enum { HOST_TYPE = 1, DEVICE_TYPE = 2 };
  const Object *memory = allocation_at(address, 1);
  for (unsigned index = 0; memory && index < count; index++) {
    switch (names[index]) {
    case MEMORY_TYPE:
      *(unsigned *)values[index] = memory->is_on_host ? HOST_TYPE : DEVICE_TYPE;
      break;
    case IS_MANAGED:
      *(unsigned *)values[index] = memory->is_managed;
      break;
    case ORDINAL:
      *(int *)values[index] = memory->device;
      break;
    case RANGE_START:
      *(char **)values[index] = memory->data;
      break;
    case RANGE_SIZE:
      *(size_t *)values[index] = memory->size;
      break;
    default:
      return violate(INVALID_VALUE, "the stand-in lacks this attribute");
    }
  }
  return SUCCESS;
}

static Status use(const char *pointer, size_t pitch, const Work *work, uint64_t command) {
  size_t bytes = work->rows ? (work->rows - 1) * pitch + work->bytes : 1;
  Object *memory = allocation_at((uintptr_t)pointer, bytes);
  if (!memory) {
    return violate(INVALID_VALUE, "the range is not inside a live allocation");
  }
  memory->last_use = command;
  return SUCCESS;
}

Status perform(const Work *work, uint64_t command) {
  if ((!work->to_host && use(work->to, work->to_pitch, work, command)) ||
      (work->from && !work->from_host && use(work->from, work->from_pitch, work, command))) {
    return INVALID_VALUE;
  }
  for (size_t row = 0; row < work->rows; row++) {
    const void *from = work->from ? work->from + row * work->from_pitch : (char *)&work->pattern;
    memcpy(work->to + row * work->to_pitch, from, work->bytes);
  }
  return SUCCESS;
}

static Status start(Object *stream, Work work) {
  EXPECT_STREAM(stream)
  if (!stream->graph) {
    submit(stream);
  }
  return enqueue(stream, work);
}

#define COPY(name, ...)                                                                            \
  API(name, (char *to, const char *from, size_t size, Object *stream), (to, from, size, stream)) { \
    return start(stream, (Work){.to = to, .from = from, .bytes = size, .rows = 1, __VA_ARGS__});   \
  }
COPY(cuMemcpyAsync, .to_host = false)
COPY(cuMemcpyDtoHAsync_v2, .to_host = true)
COPY(cuMemcpyHtoDAsync_v2, .from_host = true)

static bool is_in(const char *pointer, const Object *context) {
  const Object *memory = allocation_at((uintptr_t)pointer, 1);
  return memory && memory->parent == context;
}

API(cuMemcpyPeerAsync,
    (char *to, Object *target, const char *from, Object *source, size_t size, Object *stream),
    (to, target, from, source, size, stream)) {
  if (!is_in(to, target) || !is_in(from, source)) {
    return violate(INVALID_VALUE, "the memory is of another context");
  }
  return start(stream, (Work){.to = to, .from = from, .bytes = size, .rows = 1});
}

typedef struct {
  size_t x, y;
  unsigned type;
  void *host;
  char *device;
  void *array;
  size_t pitch;
} Side;

typedef struct {
  Side from, to;
  size_t bytes, rows;
} Rectangle;

API(cuMemcpy2DAsync_v2, (const Rectangle *copy, Object *stream), (copy, stream)) {
  return start(stream, (Work){.to = copy->to.device,
                              .from = copy->from.device,
                              .to_pitch = copy->to.pitch,
                              .from_pitch = copy->from.pitch,
                              .bytes = copy->bytes,
                              .rows = copy->rows});
}

#define FILL(name, Value)                                                                          \
  API(name, (char *to, Value value, size_t count, Object *stream), (to, value, count, stream)) {   \
    size_t size = sizeof value;                                                                    \
    Work work = {.to = to, .to_pitch = size, .bytes = size, .rows = count, .pattern = value};      \
    return (uintptr_t)to % size ? violate(INVALID_VALUE, "the address is not aligned")             \
                                : start(stream, work);                                             \
  }
FILL(cuMemsetD8Async, uint8_t)
FILL(cuMemsetD16Async, uint16_t)
FILL(cuMemsetD32Async, uint32_t)
