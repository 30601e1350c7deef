// The CUDA driver's functions. They are stricter than NVIDIA's: whatever is used must belong to the
// current context, and nothing may be freed while a command uses it.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "checks.h"

enum { MAX_DEPTH = 16, DEVICE_BYTES = 1 << 30 };
// Each function declares `STATIC_SHARED` bytes of shared memory, which count towards both limits.
enum { STATIC_SHARED = 16, USUAL_SHARED = 48 << 10, MOST_SHARED = 227 << 10 };

static _Thread_local Object *stack[MAX_DEPTH];
static _Thread_local int depth;

Object *current(void) { return depth ? stack[depth - 1] : NULL; }

API(cuInit, (unsigned flags), (flags)) { return SUCCESS; }

static int number_in(const char *variable, int otherwise) {
  const char *text = getenv(variable);
  return text ? (int)strtol(text, NULL, 10) : otherwise;
}

// Unless a test chooses, later than any real version, so that no installed NVRTC is the first
// choice.
API(cuDriverGetVersion, (int *version), (version)) {
  *version = 1000 * number_in("STAND_IN_CUDA_VERSION", 99);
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
  enum { X = 2, Y = 3, Z = 4 };
  enum { THREADS = 1, SHARED = 8, WARP = 10, PROCESSORS = 16, MAJOR = 75, OPT_IN = 97 };
  const int major = number_in("STAND_IN_CUDA_CAPABILITY", 9);
  const int values[] = {[X] = 1024,
                        [Y] = 1024,
                        [Z] = 64,
                        [THREADS] = 1024,
                        [SHARED] = USUAL_SHARED,
                        [WARP] = 32,
                        [PROCESSORS] = 4,
                        [MAJOR] = major,
                        [OPT_IN] = major < 7 ? 0 : MOST_SHARED};
  EXPECT_DEVICE(device)
  *value = attribute <= OPT_IN ? values[attribute] : 0;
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
  EXPECT_RUNNING(stream)
  EXPECT_NO_CAPTURE()
  return has_finished(stream) ? SUCCESS : NOT_READY;
}

API(cuStreamSynchronize, (Object *stream), (stream)) {
  EXPECT_RUNNING(stream)
  EXPECT_NO_CAPTURE()
  wait_until_finished(stream);
  return SUCCESS;
}

API(cuStreamWaitEvent, (Object *stream, Object *event, unsigned flags), (stream, event, flags)) {
  EXPECT_RUNNING(stream)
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
  EXPECT_RUNNING(stream)
  EXPECT(event, EVENT)
  event->last_use = stream->last_use;
  (void)timespec_get(&event->time, TIME_UTC);
  return event->parent == current() ? SUCCESS : violate(INVALID_HANDLE, "the contexts differ");
}

API(cuEventQuery, (Object *event), (event)) {
  EXPECT_NO_CAPTURE()
  EXPECT(event, EVENT)
  return has_finished(event) ? SUCCESS : NOT_READY;
}

API(cuEventSynchronize, (Object *event), (event)) {
  EXPECT_NO_CAPTURE()
  EXPECT(event, EVENT)
  wait_until_finished(event);
  return SUCCESS;
}

API(cuEventElapsedTime, (float *millis, Object *start, Object *end), (millis, start, end)) {
  EXPECT(start, EVENT)
  EXPECT(end, EVENT)
  *millis = (float)(end->time.tv_sec - start->time.tv_sec) * 1e3F +
            (float)(end->time.tv_nsec - start->time.tv_nsec) / 1e6F;
  return has_finished(start) && has_finished(end) ? SUCCESS : NOT_READY;
}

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
  (*function)->carve_out = -1;
  return SUCCESS;
}

enum { MAX_DYNAMIC_SHARED = 8, CARVE_OUT = 9 };

static int dynamic_shared_limit(const Object *function) {
  return function->shared_bytes ? function->shared_bytes : USUAL_SHARED - STATIC_SHARED;
}

// As an old driver does, it lacks the attributes of clusters.
API(cuFuncGetAttribute, (int *value, int name, Object *function), (value, name, function)) {
  EXPECT(function, FUNCTION)
  enum { THREADS = 0, SHARED = 1, LOCAL = 3, REGISTERS = 4 };
  static const int values[] = {
      [THREADS] = 1024, [SHARED] = STATIC_SHARED, [LOCAL] = 40, [REGISTERS] = 24};
  *value = name <= REGISTERS            ? values[name]
           : name == MAX_DYNAMIC_SHARED ? dynamic_shared_limit(function)
           : name == CARVE_OUT          ? function->carve_out
                                        : 0;
  return name <= CARVE_OUT ? SUCCESS : INVALID_VALUE;
}

API(cuOccupancyMaxActiveBlocksPerMultiprocessor,
    (int *blocks, Object *function, int threads, size_t shared),
    (blocks, function, threads, shared)) {
  EXPECT(function, FUNCTION)
  *blocks = 2048 / threads;
  return SUCCESS;
}

API(cuFuncSetAttribute, (Object *function, int name, int value), (function, name, value)) {
  EXPECT(function, FUNCTION)
  EXPECT_NO_CAPTURE()
  if (name == CARVE_OUT) {
    function->carve_out = value;
    return SUCCESS;
  }
  if (name != MAX_DYNAMIC_SHARED || value + STATIC_SHARED > MOST_SHARED) {
    return violate(INVALID_VALUE, "the device has less shared memory");
  }
  if (value < function->shared_bytes) {
    return violate(INVALID_VALUE, "a limit is lowered that another launch may rely on");
  }
  function->shared_bytes = value;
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
  if (shared > (unsigned)dynamic_shared_limit(function)) {
    return violate(INVALID_VALUE, "the kernel has not opted in to so much shared memory");
  }
  if (!stream->graph) {
    function->parent->last_use = submit(stream);
  }
  for (const char *letter = function->data; *letter != ')'; letter++) {
    arguments += *letter == ',';
    if (*letter == '*' && **arguments &&
        enqueue(stream, (Work){.to = **arguments, .function = function})) {
      return INVALID_VALUE;
    }
  }
  return SUCCESS;
}
