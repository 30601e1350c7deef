// The CUDA driver's functions. They are stricter than NVIDIA's: whatever is used must belong to the
// current context, and nothing may be freed while a command uses it.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "books.h"

enum { MAX_DEPTH = 16, ALIGNMENT = 256, DEVICE_BYTES = 1 << 30, LEGACY_STREAM = 1 };

static _Thread_local Object *stack[MAX_DEPTH];
static _Thread_local int depth;

static Object *current(void) { return depth ? stack[depth - 1] : NULL; }

#define EXPECT_CONTEXT()                                                                           \
  if (!exists(current(), CONTEXT)) {                                                               \
    return violate(INVALID_CONTEXT, "no context is current");                                      \
  }

#define EXPECT(object, kind)                                                                       \
  if (!exists(object, kind)) {                                                                     \
    return violate(INVALID_HANDLE, "the " #object " does not exist");                              \
  }

#define EXPECT_DEVICE(device)                                                                      \
  if ((device) < 0 || (device) >= DEVICES) {                                                       \
    return INVALID_DEVICE;                                                                         \
  }

// A context stands for its own default stream.
#define EXPECT_STREAM(stream)                                                                      \
  EXPECT_CONTEXT()                                                                                 \
  if ((uintptr_t)(stream) <= LEGACY_STREAM) {                                                      \
    (stream) = current();                                                                          \
  } else if (!exists(stream, STREAM) || (stream)->parent != current()) {                           \
    return violate(INVALID_HANDLE, "the stream is not a live one of the current context");         \
  }

API(cuInit, (unsigned flags), (flags)) { return SUCCESS; }

// Later than any real version, so that no installed NVRTC is the first choice.
API(cuDriverGetVersion, (int *version), (version)) {
  *version = 99000;
  return SUCCESS;
}

Status cuGetErrorName(Status status, const char **name) {
  *name = status == OUT_OF_MEMORY ? "CUDA_ERROR_OUT_OF_MEMORY" : "CUDA_ERROR_OF_THE_STAND_IN";
  return SUCCESS;
}

Status cuGetErrorString(Status status, const char **text) {
  *text = "the stand-in's reason";
  return SUCCESS;
}

API(cuDeviceGetCount, (int *count), (count)) {
  *count = DEVICES;
  return SUCCESS;
}

API(cuDeviceGet, (int *device, int ordinal), (device, ordinal)) {
  EXPECT_DEVICE(ordinal)
  *device = ordinal;
  return SUCCESS;
}

API(cuDeviceGetName, (char *name, int size, int device), (name, size, device)) {
  (void)snprintf(name, (size_t)size, "Stand-in %d", device);
  return SUCCESS;
}

API(cuDeviceGetAttribute, (int *value, int attribute, int device), (value, attribute, device)) {
  enum { THREADS = 1, SHARED = 8, WARP = 10, PROCESSORS = 16, MAJOR = 75, MINOR = 76 };
  static const int values[] = {
      [THREADS] = 1024, [SHARED] = 49152, [WARP] = 32, [PROCESSORS] = 4, [MAJOR] = 9, [MINOR] = 0};
  EXPECT_DEVICE(device)
  *value = attribute <= MINOR ? values[attribute] : 0;
  return SUCCESS;
}

API(cuDeviceTotalMem_v2, (size_t *bytes, int device), (bytes, device)) {
  *bytes = DEVICE_BYTES;
  return SUCCESS;
}

API(cuDeviceGetUuid_v2, (unsigned char *uuid, int device), (uuid, device)) {
  EXPECT_DEVICE(device)
  for (int index = 0; index < 16; index++) {
    uuid[index] = (unsigned char)(0xa0 * device + index);
  }
  return SUCCESS;
}

// In capitals, as NVIDIA's is.
API(cuDeviceGetPCIBusId, (char *text, int size, int device), (text, size, device)) {
  EXPECT_DEVICE(device)
  (void)snprintf(text, (size_t)size, "0000:%02X:00.0", 0x3a + device);
  return SUCCESS;
}

API(cuMemGetInfo_v2, (size_t *unused, size_t *total), (unused, total)) {
  EXPECT_CONTEXT()
  *total = DEVICE_BYTES;
  *unused = *total - allocated_bytes(current()->device);
  return SUCCESS;
}

static Object *create_context(int device) {
  Object *context = create(CONTEXT, NULL);
  context->device = device;
  return context;
}

API(cuDevicePrimaryCtxRetain, (Object **context, int device), (context, device)) {
  EXPECT_DEVICE(device)
  if (primary_references[device]++ == 0) {
    primary_contexts[device] = create_context(device);
  }
  *context = primary_contexts[device];
  return SUCCESS;
}

API(cuDevicePrimaryCtxRelease_v2, (int device), (device)) {
  if (primary_references[device] == 0) {
    return violate(INVALID_CONTEXT, "the context has no reference");
  }
  primary_contexts[device]->alive = --primary_references[device] > 0;
  return SUCCESS;
}

API(cuDevicePrimaryCtxGetState, (int device, unsigned *flags, int *on), (device, flags, on)) {
  *flags = 0;
  *on = primary_references[device] > 0;
  return SUCCESS;
}

API(cuCtxCreate_v2, (Object **context, unsigned flags, int device), (context, flags, device)) {
  EXPECT_DEVICE(device)
  *context = stack[depth++] = create_context(device);
  return SUCCESS;
}

API(cuCtxDestroy_v2, (Object *context), (context)) {
  EXPECT(context, CONTEXT)
  if (context == primary_contexts[context->device]) {
    return violate(INVALID_CONTEXT, "a primary context is released, not destroyed");
  }
  if (has_children(context)) {
    violate(SUCCESS, "the context still has objects");
  }
  depth -= current() == context;
  context->alive = false;
  return SUCCESS;
}

API(cuCtxGetCurrent, (Object **context), (context)) {
  *context = current();
  return SUCCESS;
}

API(cuCtxGetDevice, (int *device), (device)) {
  EXPECT_CONTEXT()
  *device = current()->device;
  return SUCCESS;
}

API(cuCtxPushCurrent_v2, (Object *context), (context)) {
  EXPECT(context, CONTEXT)
  if (depth == MAX_DEPTH) {
    return violate(INVALID_VALUE, "contexts are pushed and never popped");
  }
  stack[depth++] = context;
  return SUCCESS;
}

API(cuCtxPopCurrent_v2, (Object **context), (context)) {
  if (depth == 0) {
    return violate(INVALID_CONTEXT, "no context is current");
  }
  *context = stack[--depth];
  return SUCCESS;
}

API(cuStreamCreate, (Object **stream, unsigned flags), (stream, flags)) {
  EXPECT_CONTEXT()
  *stream = create(STREAM, current());
  return SUCCESS;
}

API(cuStreamDestroy_v2, (Object *stream), (stream)) {
  EXPECT(stream, STREAM)
  stream->alive = false;
  return SUCCESS;
}

API(cuStreamGetCtx, (Object *stream, Object **context), (stream, context)) {
  EXPECT(stream, STREAM)
  *context = stream->parent;
  return SUCCESS;
}

API(cuStreamQuery, (Object *stream), (stream)) {
  EXPECT_STREAM(stream)
  return has_finished(stream) ? SUCCESS : NOT_READY;
}

API(cuStreamSynchronize, (Object *stream), (stream)) {
  EXPECT_STREAM(stream)
  wait_until_finished(stream);
  return SUCCESS;
}

API(cuStreamWaitEvent, (Object *stream, Object *event, unsigned flags), (stream, event, flags)) {
  EXPECT_STREAM(stream)
  EXPECT(event, EVENT)
  submit(stream);
  return SUCCESS;
}

API(cuEventCreate, (Object **event, unsigned flags), (event, flags)) {
  EXPECT_CONTEXT()
  *event = create(EVENT, current());
  return SUCCESS;
}

API(cuEventDestroy_v2, (Object *event), (event)) {
  EXPECT(event, EVENT)
  event->alive = false;
  return SUCCESS;
}

API(cuEventRecord, (Object *event, Object *stream), (event, stream)) {
  EXPECT_STREAM(stream)
  EXPECT(event, EVENT)
  event->last_use = stream->last_use;
  return event->parent == current() ? SUCCESS : violate(INVALID_HANDLE, "the contexts differ");
}

API(cuEventQuery, (Object *event), (event)) {
  EXPECT(event, EVENT)
  return has_finished(event) ? SUCCESS : NOT_READY;
}

API(cuEventSynchronize, (Object *event), (event)) {
  EXPECT(event, EVENT)
  wait_until_finished(event);
  return SUCCESS;
}

static Status allocate(char **pointer, size_t bytes) {
  EXPECT_CONTEXT()
  if (bytes == 0) {
    return violate(INVALID_VALUE, "the size is zero");
  }
  Object *memory = create(MEMORY, current());
  memory->size = bytes;
  // Fresh memory is not zero.
  *pointer = memory->data = memset(aligned_alloc(ALIGNMENT, bytes), 0xA5, bytes);
  return SUCCESS;
}

// The bytes stay allocated, so that their address is never given out again.
static Status release(const char *pointer) {
  Object *memory = allocation_at((uintptr_t)pointer, 1);
  if (!memory || memory->data != pointer) {
    return violate(INVALID_VALUE, "the address is not the start of a live allocation");
  }
  memory->alive = false;
  return has_finished(memory) ? SUCCESS : violate(SUCCESS, "the memory is in use");
}

API(cuMemAlloc_v2, (char **pointer, size_t bytes), (pointer, bytes)) {
  return allocate(pointer, bytes);
}

API(cuMemHostAlloc, (char **pointer, size_t bytes, unsigned flags), (pointer, bytes, flags)) {
  return allocate(pointer, bytes);
}

API(cuMemFree_v2, (char *pointer), (pointer)) { return release(pointer); }

API(cuMemFreeHost, (char *pointer), (pointer)) { return release(pointer); }

API(cuMemHostGetDevicePointer_v2, (char **to, char *host, unsigned flags), (to, host, flags)) {
  *to = host;
  return SUCCESS;
}

API(cuPointerGetAttributes, (unsigned count, const int *names, size_t **values, uintptr_t address),
    (count, names, values, address)) {
  enum { RANGE_START = 11, RANGE_SIZE = 12 };
  const Object *memory = allocation_at(address, 1);
  for (unsigned index = 0; index < count; index++) {
    if (names[index] != RANGE_START && names[index] != RANGE_SIZE) {
      return violate(INVALID_VALUE, "the stand-in lacks this attribute");
    }
    if (memory) {
      *values[index] = names[index] == RANGE_START ? (size_t)memory->data : memory->size;
    }
  }
  return SUCCESS;
}

static Status use(const char *pointer, size_t bytes, uint64_t command) {
  Object *memory = allocation_at((uintptr_t)pointer, bytes);
  if (!memory) {
    return violate(INVALID_VALUE, "the range is not inside a live allocation");
  }
  memory->last_use = command;
  return SUCCESS;
}

static Status copy(char *to, bool to_device, const char *from, bool from_device, size_t bytes,
                   Object *stream) {
  EXPECT_STREAM(stream)
  uint64_t command = submit(stream);
  if ((to_device && use(to, bytes, command)) || (from_device && use(from, bytes, command))) {
    return INVALID_VALUE;
  }
  memcpy(to, from, bytes);
  return SUCCESS;
}

#define COPY(name, to_device, from_device)                                                         \
  API(name, (char *to, const char *from, size_t size, Object *stream), (to, from, size, stream)) { \
    return copy(to, to_device, from, from_device, size, stream);                                   \
  }
COPY(cuMemcpyDtoDAsync_v2, true, true)
COPY(cuMemcpyDtoHAsync_v2, false, true)
COPY(cuMemcpyHtoDAsync_v2, true, false)

static Status fill(char *to, const void *value, size_t size, size_t count, Object *stream) {
  EXPECT_STREAM(stream)
  if ((uintptr_t)to % size || use(to, size * count, submit(stream))) {
    return violate(INVALID_VALUE, "the address is not aligned");
  }
  for (size_t index = 0; index < count; index++) {
    memcpy(to + index * size, value, size);
  }
  return SUCCESS;
}

#define FILL(name, Value)                                                                          \
  API(name, (char *to, Value value, size_t count, Object *stream), (to, value, count, stream)) {   \
    return fill(to, &value, sizeof value, count, stream);                                          \
  }
FILL(cuMemsetD8Async, uint8_t)
FILL(cuMemsetD16Async, uint16_t)
FILL(cuMemsetD32Async, uint32_t)

// The stand-in's NVRTC gives a kernel's source as its image. A real cubin is refused.
API(cuModuleLoadDataEx, (Object **module, const char *image, int count, int *names, void **values),
    (module, image, count, names, values)) {
  EXPECT_CONTEXT()
  if (strncmp(image, "\177ELF", 4) == 0) {
    return NO_BINARY_FOR_GPU;
  }
  size_t size = strlen(image) + 1;
  *module = create(MODULE, current());
  (*module)->data = memcpy(malloc(size), image, size);
  return SUCCESS;
}

API(cuModuleUnload, (Object *module), (module)) {
  EXPECT(module, MODULE)
  module->alive = false;
  return has_finished(module) ? SUCCESS : violate(SUCCESS, "a kernel of the module is running");
}

API(cuModuleGetFunction, (Object **function, Object *module, const char *name),
    (function, module, name)) {
  EXPECT(module, MODULE)
  char *definition = strstr(module->data, name);
  // PTX has the name in a comment first.
  while (definition && definition[strlen(name)] != '(') {
    definition = strstr(definition + 1, name);
  }
  if (!definition) {
    return NOT_FOUND;
  }
  *function = create(FUNCTION, module);
  (*function)->data = definition + strlen(name);
  return SUCCESS;
}

API(cuFuncGetAttribute, (int *value, int name, Object *function), (value, name, function)) {
  EXPECT(function, FUNCTION)
  enum { THREADS = 0, SHARED = 1, LOCAL = 3 };
  static const int values[] = {[THREADS] = 1024, [SHARED] = 16, [LOCAL] = 40};
  *value = name <= LOCAL ? values[name] : 0;
  return SUCCESS;
}

// It runs nothing, but marks the memory behind each pointer parameter as in use.
API(cuLaunchKernel,
    (Object *function, unsigned blocks, unsigned y, unsigned z, unsigned threads, unsigned thread_y,
     unsigned thread_z, unsigned shared, Object *stream, char ***arguments, void **extra),
    (function, blocks, y, z, threads, thread_y, thread_z, shared, stream, arguments, extra)) {
  EXPECT_STREAM(stream)
  EXPECT(function, FUNCTION)
  if (blocks == 0 || threads == 0 || function->parent->parent != current()) {
    return violate(INVALID_VALUE, "the grid is empty, or the kernel is of another context");
  }
  uint64_t command = function->parent->last_use = submit(stream);
  for (const char *letter = function->data; *letter != ')'; letter++) {
    arguments += *letter == ',';
    if (*letter == '*' && **arguments && use(**arguments, 1, command)) {
      return INVALID_VALUE;
    }
  }
  return SUCCESS;
}
