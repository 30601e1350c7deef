// A HIP library that forwards to CUDA. It is written against AMD's declarations, and a stream,
// event, module, function or pointer is CUDA's own. HIP_MAJOR says which version it plays.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define __HIP_PLATFORM_AMD__ // NOLINT: the header's own switch
#include <cuda.h>
#include <hip/hip_runtime_api.h>

#ifndef HIP_MAJOR
#define HIP_MAJOR 5
#endif

enum { MAX_DEVICES = 16 };

// A function of the library that `variable` names, or else of `name`. A missing one ends the
// process.
void *find(const char *variable, const char *name, const char *function);

#define TEXT(name) #name
#define FIND(variable, name, function) ((__typeof__(&function))find(variable, name, TEXT(function)))
#define CU(function) FIND("STAND_IN_CUDA", "libcuda.so.1", function)

// Makes the current device's context current for one call. HIP's codes are CUDA's.
CUresult enter(void);
hipError_t leave(CUresult status);
// Returns the status. As in HIP 7, a failure stays the thread's last error until that is read.
hipError_t noted(unsigned status);
#define FORWARD(function, ...)                                                                     \
  CUresult entered = enter();                                                                      \
  return entered ? noted(entered) : leave(CU(function)(__VA_ARGS__))

// Of a device that has been current.
CUcontext context_of(int device);

int attribute(CUdevice_attribute name, int device);

// Devices take turns to be a CDNA part with wavefronts of 64, and an RDNA part with 32.
const char *architecture(int device);

// AMD's events point to the stream that recorded them, so they must not be used once that is gone.
void note_record(hipEvent_t event, hipStream_t stream);
void orphan_events_of(hipStream_t stream);
bool is_orphan(hipEvent_t event);

// Each use of an event needs its lock, which hipEventSynchronize holds until it returns.
void lock_event(hipEvent_t event);
hipError_t unlock_event(hipEvent_t event, hipError_t status);
