// Streams, events, memory and modules.
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>

#include "forward.h"

#define EXPECT_ITS_STREAM(event)                                                                   \
  if (is_orphan(event)) {                                                                          \
    return hipErrorCapturedEvent;                                                                  \
  }

#define FORWARD_LOCKED(event, function, ...)                                                       \
  lock_event(event);                                                                               \
  CUresult entered = enter();                                                                      \
  return unlock_event(event, entered ? noted(entered) : leave(CU(function)(__VA_ARGS__)))

// The CUDA stand-in finishes held work only for a host that waits. So many polls in a row are a
// wait.
static size_t polls_of_a_wait(void) { return getenv("STAND_IN_HIP_SHORT_WAITS") ? 2 : 200; }

static atomic_size_t locking_waits;

size_t books_locking_waits(void) { return locking_waits; }

hipError_t hipStreamCreateWithFlags(hipStream_t *stream, unsigned flags) {
  FORWARD(cuStreamCreate, (CUstream *)stream,
          flags & hipStreamNonBlocking ? CU_STREAM_NON_BLOCKING : 0);
}

hipError_t hipStreamDestroy(hipStream_t stream) {
  orphan_events_of(stream);
  FORWARD(cuStreamDestroy, (CUstream)stream);
}

hipError_t hipStreamQuery(hipStream_t stream) { FORWARD(cuStreamQuery, (CUstream)stream); }

hipError_t hipStreamSynchronize(hipStream_t stream) {
  FORWARD(cuStreamSynchronize, (CUstream)stream);
}

hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned flags) {
  EXPECT_ITS_STREAM(event);
  FORWARD_LOCKED(event, cuStreamWaitEvent, (CUstream)stream, (CUevent)event, flags);
}

hipError_t hipLaunchHostFunc(hipStream_t stream, hipHostFn_t function, void *data) {
  FORWARD(cuLaunchHostFunc, (CUstream)stream, function, data);
}

hipError_t hipEventCreateWithFlags(hipEvent_t *event, unsigned flags) {
  FORWARD(cuEventCreate, (CUevent *)event,
          flags & hipEventDisableTiming ? CU_EVENT_DISABLE_TIMING : 0);
}

hipError_t hipEventDestroy(hipEvent_t event) {
  note_record(event, NULL);
  FORWARD(cuEventDestroy, (CUevent)event);
}

hipError_t hipEventQuery(hipEvent_t event) {
  EXPECT_ITS_STREAM(event);
  static _Thread_local hipEvent_t polled;
  static _Thread_local size_t polls;
  polls = polled == event ? polls + 1 : 1;
  polled = event;
  if (polls % polls_of_a_wait() == 0 && getenv("STAND_IN_CUDA")) {
    FORWARD(cuEventSynchronize, (CUevent)event);
  }
  FORWARD_LOCKED(event, cuEventQuery, (CUevent)event);
}

hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream) {
  note_record(event, stream);
  FORWARD(cuEventRecord, (CUevent)event, (CUstream)stream);
}

hipError_t hipEventSynchronize(hipEvent_t event) {
  EXPECT_ITS_STREAM(event);
  locking_waits++;
  FORWARD_LOCKED(event, cuEventSynchronize, (CUevent)event);
}

// The header leaves only the newest form of this one.
#undef cuEventElapsedTime
CUresult cuEventElapsedTime(float *, CUevent, CUevent);

hipError_t hipEventElapsedTime(float *milliseconds, hipEvent_t start, hipEvent_t end) {
  EXPECT_ITS_STREAM(start);
  EXPECT_ITS_STREAM(end);
  FORWARD(cuEventElapsedTime, milliseconds, (CUevent)start, (CUevent)end);
}

hipError_t hipMallocManaged(void **pointer, size_t bytes, unsigned flags) {
  FORWARD(cuMemAllocManaged, (CUdeviceptr *)pointer, bytes, flags);
}

hipError_t hipMalloc(void **pointer, size_t bytes) {
  FORWARD(cuMemAlloc, (CUdeviceptr *)pointer, bytes);
}

hipError_t hipMallocPitch(void **pointer, size_t *pitch, size_t width, size_t rows) {
  FORWARD(cuMemAllocPitch, (CUdeviceptr *)pointer, pitch, width, rows, 16);
}

hipError_t hipMallocAsync(void **pointer, size_t bytes, hipStream_t stream) {
  FORWARD(cuMemAllocAsync, (CUdeviceptr *)pointer, bytes, (CUstream)stream);
}

hipError_t hipFreeAsync(void *pointer, hipStream_t stream) {
  FORWARD(cuMemFreeAsync, (CUdeviceptr)pointer, (CUstream)stream);
}

hipError_t hipFree(void *pointer) { FORWARD(cuMemFree, (CUdeviceptr)pointer); }

hipError_t hipHostMalloc(void **pointer, size_t bytes, unsigned flags) {
  FORWARD(cuMemHostAlloc, pointer, bytes,
          flags & hipHostMallocMapped ? CU_MEMHOSTALLOC_DEVICEMAP : 0);
}

hipError_t hipHostGetDevicePointer(void **pointer, void *host, unsigned flags) {
  FORWARD(cuMemHostGetDevicePointer, (CUdeviceptr *)pointer, host, flags);
}

hipError_t hipHostFree(void *pointer) { FORWARD(cuMemFreeHost, pointer); }

hipError_t hipMemGetAddressRange(hipDeviceptr_t *start, size_t *size, hipDeviceptr_t pointer) {
  CUpointer_attribute names[] = {CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
                                 CU_POINTER_ATTRIBUTE_RANGE_SIZE};
  *size = 0;
  CUresult status =
      CU(cuPointerGetAttributes)(2, names, (void *[]){start, size}, (CUdeviceptr)pointer);
  hipError_t unknown = HIP_MAJOR == 5 ? hipErrorInvalidDevicePointer : hipErrorNotFound;
  return noted(status || *size ? status : unknown);
}

hipError_t hipPointerGetAttributes(hipPointerAttribute_t *found, const void *pointer) {
  CUpointer_attribute names[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                                 CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL};
  unsigned type = 0;
  unsigned is_managed = 0;
  int device = 0;
  CUresult status = CU(cuPointerGetAttributes)(3, names, (void *[]){&type, &is_managed, &device},
                                               (CUdeviceptr)pointer);
  *found = (hipPointerAttribute_t){
      .device = device,
      .devicePointer = type ? (void *)pointer : NULL,
      .hostPointer = type == CU_MEMORYTYPE_HOST || is_managed ? (void *)pointer : NULL,
      .isManaged = is_managed != 0};
  return noted(status || type || HIP_MAJOR > 5 ? status : hipErrorInvalidValue);
}

hipError_t hipMemcpyAsync(void *to, const void *from, size_t bytes, hipMemcpyKind kind,
                          hipStream_t stream) {
  FORWARD(cuMemcpyAsync, (CUdeviceptr)to, (CUdeviceptr)from, bytes, (CUstream)stream);
}

hipError_t hipMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                            size_t bytes, size_t rows, hipMemcpyKind kind, hipStream_t stream) {
  CUDA_MEMCPY2D copy = {.srcMemoryType = CU_MEMORYTYPE_UNIFIED,
                        .srcDevice = (CUdeviceptr)from,
                        .srcPitch = from_pitch,
                        .dstMemoryType = CU_MEMORYTYPE_UNIFIED,
                        .dstDevice = (CUdeviceptr)to,
                        .dstPitch = to_pitch,
                        .WidthInBytes = bytes,
                        .Height = rows};
  FORWARD(cuMemcpy2DAsync, &copy, (CUstream)stream);
}

hipError_t hipMemcpyPeerAsync(void *to, int target, const void *from, int source, size_t bytes,
                              hipStream_t stream) {
  FORWARD(cuMemcpyPeerAsync, (CUdeviceptr)to, context_of(target), (CUdeviceptr)from,
          context_of(source), bytes, (CUstream)stream);
}

hipError_t hipMemcpyDtoHAsync(void *to, hipDeviceptr_t from, size_t bytes, hipStream_t stream) {
  FORWARD(cuMemcpyDtoHAsync, to, (CUdeviceptr)from, bytes, (CUstream)stream);
}

hipError_t hipMemcpyHtoDAsync(hipDeviceptr_t to, void *from, size_t bytes, hipStream_t stream) {
  FORWARD(cuMemcpyHtoDAsync, (CUdeviceptr)to, from, bytes, (CUstream)stream);
}

#define FILL(bits, Value)                                                                          \
  hipError_t hipMemsetD##bits##Async(hipDeviceptr_t to, Value value, size_t count,                 \
                                     hipStream_t stream) {                                         \
    FORWARD(cuMemsetD##bits##Async, (CUdeviceptr)to, value, count, (CUstream)stream);              \
  }
FILL(8, unsigned char)
FILL(16, unsigned short)
FILL(32, int)

hipError_t hipModuleLoadData(hipModule_t *module, const void *image) {
  FORWARD(cuModuleLoadDataEx, (CUmodule *)module, image, 0, NULL, NULL);
}

hipError_t hipModuleUnload(hipModule_t module) { FORWARD(cuModuleUnload, (CUmodule)module); }

hipError_t hipModuleGetFunction(hipFunction_t *function, hipModule_t module, const char *name) {
  FORWARD(cuModuleGetFunction, (CUfunction *)function, (CUmodule)module, name);
}

hipError_t hipFuncGetAttribute(int *value, hipFunction_attribute name, hipFunction_t function) {
  static const CUfunction_attribute names[] = {
      [HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK] = CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
      [HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES] = CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES,
      [HIP_FUNC_ATTRIBUTE_CONST_SIZE_BYTES] = CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES,
      [HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES] = CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES,
      [HIP_FUNC_ATTRIBUTE_NUM_REGS] = CU_FUNC_ATTRIBUTE_NUM_REGS};
  if (name > HIP_FUNC_ATTRIBUTE_NUM_REGS) {
    return hipErrorNotSupported;
  }
  FORWARD(cuFuncGetAttribute, value, names[name], (CUfunction)function);
}

hipError_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, hipFunction_t function,
                                                              int threads, size_t shared) {
  FORWARD(cuOccupancyMaxActiveBlocksPerMultiprocessor, blocks, (CUfunction)function, threads,
          shared);
}

hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned x, unsigned y, unsigned z,
                                 unsigned threads_x, unsigned threads_y, unsigned threads_z,
                                 unsigned shared, hipStream_t stream, void **arguments,
                                 void **extra) {
  // AMD's hardware counts threads in 32 bits, where NVIDIA's counts blocks.
  if ((uint64_t)x * threads_x > UINT32_MAX) {
    return hipErrorInvalidConfiguration;
  }
  FORWARD(cuLaunchKernel, (CUfunction)function, x, y, z, threads_x, threads_y, threads_z, shared,
          (CUstream)stream, arguments, extra);
}
