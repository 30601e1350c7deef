// Loading, devices and errors.
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "forward.h"

static _Thread_local int current_device;
static CUcontext contexts[MAX_DEVICES];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void *find(const char *variable, const char *name, const char *function) {
  const char *path = getenv(variable);
  void *library = dlopen(path ? path : name, RTLD_NOW);
  void *found = library ? dlsym(library, function) : NULL;
  if (!found) {
    (void)fprintf(stderr, "hip stand-in: %s\n", dlerror());
    abort();
  }
  return found;
}

CUresult enter(void) {
  pthread_mutex_lock(&lock);
  CUcontext *context = &contexts[current_device];
  CUresult status = *context ? CUDA_SUCCESS : CU(cuInit)(0);
  if (!status && !*context) {
    status = CU(cuDevicePrimaryCtxRetain)(context, current_device);
  }
  pthread_mutex_unlock(&lock);
  return status ? status : CU(cuCtxPushCurrent)(*context);
}

CUcontext context_of(int device) { return contexts[device]; }

static _Thread_local hipError_t last_error;

hipError_t noted(unsigned status) {
  if (status && status != CUDA_ERROR_NOT_READY) {
    last_error = (hipError_t)status;
  }
  return (hipError_t)status;
}

hipError_t leave(CUresult status) {
  CUcontext context = NULL;
  CU(cuCtxPopCurrent)(&context);
  return noted(status);
}

hipError_t hipInit(unsigned flags) { return noted(CU(cuInit)(flags)); }

hipError_t hipRuntimeGetVersion(int *version) {
  *version = HIP_MAJOR * 10000000 + 2 * 100000;
  return hipSuccess;
}

const char *hipGetErrorName(hipError_t status) {
  return status == hipErrorOutOfMemory ? "hipErrorOutOfMemory" : "hipErrorOfTheStandIn";
}

hipError_t hipGetLastError(void) {
  const hipError_t last = last_error;
  last_error = hipSuccess;
  return last;
}

hipError_t hipGetDeviceCount(int *count) { return noted(CU(cuDeviceGetCount)(count)); }

hipError_t hipGetDevice(int *device) {
  *device = current_device;
  return hipSuccess;
}

hipError_t hipSetDevice(int device) {
  int count = 0;
  if (hipInit(0) || hipGetDeviceCount(&count) || device < 0 || device >= count) {
    return noted(hipErrorInvalidDevice);
  }
  current_device = device;
  return hipSuccess;
}

hipError_t hipDeviceGetUuid(hipUUID *uuid, hipDevice_t device) {
  if (getenv("STAND_IN_HIP_NO_UUID")) {
    *uuid = (hipUUID){"XX"};
    return hipSuccess;
  }
  return noted(CU(cuDeviceGetUuid)((CUuuid *)uuid, device));
}

hipError_t hipDeviceGetPCIBusId(char *text, int size, int device) {
  return noted(CU(cuDeviceGetPCIBusId)(text, size, device));
}

hipError_t hipMemGetInfo(size_t *unused, size_t *total) { FORWARD(cuMemGetInfo, unused, total); }

int hipGetStreamDeviceId(hipStream_t stream) {
  CUcontext context = NULL;
  if (!CU(cuStreamGetCtx)((CUstream)stream, &context)) {
    for (int device = 0; device < MAX_DEVICES; device++) {
      if (contexts[device] == context) {
        return device;
      }
    }
  }
  noted(hipErrorContextIsDestroyed);
  return -1;
}

int attribute(CUdevice_attribute name, int device) {
  int value = 0;
  CU(cuDeviceGetAttribute)(&value, name, device);
  return value;
}

const char *architecture(int device) { return device % 2 ? "gfx1100" : "gfx90a:sramecc+:xnack-"; }

static hipDeviceProp_t describe(int device) {
  // A real GPU runs the kernels, so its own warps count. Otherwise a gfx90a has 64 lanes.
  int warp_size = attribute(CU_DEVICE_ATTRIBUTE_WARP_SIZE, device);
  hipDeviceProp_t properties = {
      .sharedMemPerBlock = attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK, device),
      .warpSize = device % 2 || !getenv("STAND_IN_CUDA") ? warp_size : 64,
      .maxThreadsPerBlock = attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, device),
      .maxThreadsDim = {attribute(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X, device),
                        attribute(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y, device),
                        attribute(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z, device)},
      .multiProcessorCount = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, device),
  };
  CU(cuDeviceTotalMem)(&properties.totalGlobalMem, device);
  (void)snprintf(properties.name, sizeof properties.name, "HIP stand-in %d", device);
  (void)snprintf(properties.gcnArchName, sizeof properties.gcnArchName, "%s", architecture(device));
  return properties;
}

#if HIP_MAJOR == 5
hipError_t hipGetDeviceProperties(hipDeviceProp_t *properties, int device) {
  *properties = describe(device);
  return hipSuccess;
}
#else
// HIP 6 keeps the old layout under the old name. Here that fails, to show a caller that uses it.
hipError_t hipGetDeviceProperties(hipDeviceProp_t *properties, int device) {
  return hipErrorNotSupported;
}

// The header of HIP 5 lacks this layout, so these are its size and offsets.
hipError_t hipGetDevicePropertiesR0600(char *properties, int device) {
  hipDeviceProp_t old = describe(device);
  memset(properties, '?', 1472);
#define PUT(field, offset) memcpy(properties + (offset), &old.field, sizeof old.field)
  PUT(name, 0);
  PUT(totalGlobalMem, 288);
  PUT(sharedMemPerBlock, 296);
  PUT(warpSize, 308);
  PUT(maxThreadsPerBlock, 320);
  PUT(maxThreadsDim, 324);
  PUT(clockRate, 348);
  PUT(totalConstMem, 352);
  PUT(multiProcessorCount, 388);
  PUT(integrated, 396);
  PUT(ECCEnabled, 580);
  PUT(l2CacheSize, 616);
  PUT(gcnArchName, 1160);
  return hipSuccess;
}
#endif
