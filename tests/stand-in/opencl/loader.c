// Stands before the real OpenCL loader, counts references, and fails a chosen call. With
// STAND_IN_OPENCL_GPU it passes the device off as a discrete GPU, and has the strictest ways of
// those.
//
// Every argument of these functions is an integer or a pointer, so a word can stand for each.
#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>

#include "../plan.h"

typedef intptr_t Word;

enum { INVALID_VALUE = -30, MAX_OBJECTS = 4096 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
  Word handle;
  size_t references;
} objects[MAX_OBJECTS];

// Returns false, with a report, for a release of what the program does not hold.
static bool count(const char *function, Word handle, int change) {
  pthread_mutex_lock(&lock);
  size_t found = MAX_OBJECTS;
  for (size_t index = MAX_OBJECTS; index-- > 0;) {
    if (objects[index].references && objects[index].handle == handle) {
      found = index;
      break;
    }
    found = !objects[index].references && change > 0 ? index : found;
  }
  if (found < MAX_OBJECTS) {
    objects[found].handle = handle;
    objects[found].references += change;
  } else {
    (void)fprintf(stderr, "opencl stand-in: violation: %s: no such object, or too many\n",
                  function);
  }
  pthread_mutex_unlock(&lock);
  return found < MAX_OBJECTS;
}

size_t books_objects(void) {
  size_t alive = 0;
  pthread_mutex_lock(&lock);
  for (size_t index = 0; index < MAX_OBJECTS; index++) {
    alive += objects[index].references > 0;
  }
  pthread_mutex_unlock(&lock);
  return alive;
}

static void *real(const char *function) {
  return dlsym(dlopen("libOpenCL.so.1", RTLD_LAZY), function);
}

#define LIST_1(T) T a1
#define LIST_2(T) LIST_1(T), T a2
#define LIST_3(T) LIST_2(T), T a3
#define LIST_4(T) LIST_3(T), T a4
#define LIST_5(T) LIST_4(T), T a5
#define LIST_6(T) LIST_5(T), T a6
#define LIST_7(T) LIST_6(T), T a7
#define LIST_8(T) LIST_7(T), T a8
#define LIST_9(T) LIST_8(T), T a9
#define LIST_13(T) LIST_9(T), T a10, T a11, T a12, T a13

#define FORWARD(name, arity) ((__typeof__(name) *)real(#name))(LIST_##arity())

#define CALL(name, arity, condition, afterwards)                                                   \
  int name(LIST_##arity(Word)) {                                                                   \
    int status = (int)planned_failure(#name);                                                      \
    status = status ? status : (condition) ? FORWARD(name, arity) : INVALID_VALUE;                 \
    if (!status) {                                                                                 \
      afterwards;                                                                                  \
    }                                                                                              \
    return status;                                                                                 \
  }

#define PLAIN(name, arity) CALL(name, arity, true, (void)0)
#define ENQUEUES(name, arity)                                                                      \
  CALL(name, arity, true, (void)(a##arity && count(#name, *(Word *)a##arity, 1)))
#define COUNTED(kind)                                                                              \
  CALL(clRetain##kind, 1, true, count(__func__, a1, 1))                                            \
  CALL(clRelease##kind, 1, count(__func__, a1, -1), (void)0)

#define CREATES(name, arity)                                                                       \
  Word name(LIST_##arity(Word)) {                                                                  \
    int failure = (int)planned_failure(#name), *report = (int *)a##arity;                          \
    Word made = failure ? 0 : FORWARD(name, arity);                                                \
    if (made) {                                                                                    \
      count(#name, made, 1);                                                                       \
    } else if (failure && report) {                                                                \
      *report = failure;                                                                           \
    }                                                                                              \
    return made;                                                                                   \
  }

// NOLINTBEGIN(performance-no-int-to-ptr)
PLAIN(clGetPlatformIDs, 3)
PLAIN(clGetDeviceIDs, 5)
PLAIN(clGetContextInfo, 5)
PLAIN(clGetCommandQueueInfo, 5)
PLAIN(clGetMemObjectInfo, 5)
PLAIN(clGetEventInfo, 5)
PLAIN(clGetEventProfilingInfo, 5)
PLAIN(clGetProgramInfo, 5)
PLAIN(clGetProgramBuildInfo, 6)
PLAIN(clGetKernelInfo, 5)
PLAIN(clGetKernelWorkGroupInfo, 6)
PLAIN(clSetKernelArg, 4)
PLAIN(clSetUserEventStatus, 2)
PLAIN(clWaitForEvents, 2)
PLAIN(clFlush, 1)
PLAIN(clFinish, 1)

ENQUEUES(clEnqueueMarkerWithWaitList, 4)
ENQUEUES(clEnqueueBarrierWithWaitList, 4)
ENQUEUES(clEnqueueReadBuffer, 9)
ENQUEUES(clEnqueueWriteBuffer, 9)
ENQUEUES(clEnqueueFillBuffer, 9)
ENQUEUES(clEnqueueCopyBuffer, 9)
ENQUEUES(clEnqueueCopyBufferRect, 13)

CREATES(clCreateContext, 6)
CREATES(clCreateCommandQueue, 4)
CREATES(clCreateBuffer, 5)
CREATES(clCreateSubBuffer, 5)
CREATES(clCreateProgramWithSource, 5)
CREATES(clCreateProgramWithBinary, 7)
CREATES(clCreateKernel, 3)
CREATES(clCreateUserEvent, 2)

COUNTED(Context)
COUNTED(CommandQueue)
COUNTED(MemObject)
COUNTED(Event)
COUNTED(Program)
COUNTED(Kernel)

static bool plays_a_gpu(void) { return getenv("STAND_IN_OPENCL_GPU") != NULL; }

static int answer(const void *value, size_t size, Word to, Word size_to) {
  if (to) {
    memcpy((void *)to, value, size);
  }
  if (size_to) {
    *(size_t *)size_to = size;
  }
  return 0;
}

#define PLANNED_OR(name, status)                                                                   \
  int planned = (int)planned_failure(#name);                                                       \
  return planned ? planned : (status)

int clGetPlatformInfo(LIST_5(Word)) {
  enum { NAME = 0x0902 };
  static const char INTEL[] = "Intel(R) OpenCL Graphics";
  PLANNED_OR(clGetPlatformInfo, plays_a_gpu() && (int)a2 == NAME
                                    ? answer(INTEL, sizeof INTEL, a4, a5)
                                    : FORWARD(clGetPlatformInfo, 5));
}

// As Intel's GPUs without f64 do, it does not report that it can round a division correctly.
int clGetDeviceInfo(LIST_5(Word)) {
  enum {
    TYPE = 0x1000,
    FLOATS = 0x101b,
    UNIFIED_MEMORY = 0x1035,
    GPU = 4,
    ALL_BUT_ROUNDING = 0x3f
  };
  switch (plays_a_gpu() ? (int)a2 : 0) {
  case TYPE:
    return answer(&(uint64_t){GPU}, sizeof(uint64_t), a4, a5);
  case FLOATS:
    return answer(&(uint64_t){ALL_BUT_ROUNDING}, sizeof(uint64_t), a4, a5);
  case UNIFIED_MEMORY:
    return answer(&(uint32_t){0}, sizeof(uint32_t), a4, a5);
  default:
    break;
  }
  PLANNED_OR(clGetDeviceInfo, FORWARD(clGetDeviceInfo, 5));
}

int clBuildProgram(LIST_6(Word)) {
  if (plays_a_gpu() && !(a4 && strstr((const char *)a4, "correctly-rounded"))) {
    (void)fputs("opencl stand-in: violation: a division would be approximate\n", stderr);
  }
  PLANNED_OR(clBuildProgram, FORWARD(clBuildProgram, 6));
}

// AMD's driver counts the work-items of each dimension in 32 bits.
static bool fits_32_bits(Word dimensions, const size_t *sizes) {
  for (uint32_t axis = 0; axis < (uint32_t)dimensions; axis++) {
    if (sizes[axis] > UINT32_MAX) {
      return false;
    }
  }
  return true;
}

CALL(clEnqueueNDRangeKernel, 9, !plays_a_gpu() || fits_32_bits(a3, (const size_t *)a5),
     (void)(a9 &&count(__func__, *(Word *)a9, 1)))
// NOLINTEND(performance-no-int-to-ptr)
