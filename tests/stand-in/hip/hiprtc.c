// hipRTC's functions, on NVRTC. Their codes are the same.
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "forward.h"

#include <hip/hiprtc.h>
#include <nvrtc.h>

#define RTC(function) FIND("STAND_IN_NVRTC", "libnvrtc.so.13", function)

enum { MAX_OPTIONS = 32 };

const char *hiprtcGetErrorString(hiprtcResult status) {
  return status == HIPRTC_ERROR_COMPILATION ? "HIPRTC_ERROR_COMPILATION"
                                            : "HIPRTC_ERROR_OF_THE_STAND_IN";
}

hiprtcResult hiprtcCreateProgram(hiprtcProgram *program, const char *source, const char *name,
                                 int count, const char **headers, const char **names) {
  return (hiprtcResult)RTC(nvrtcCreateProgram)((nvrtcProgram *)program, source, name, count,
                                               headers, names);
}

hiprtcResult hiprtcDestroyProgram(hiprtcProgram *program) {
  return (hiprtcResult)RTC(nvrtcDestroyProgram)((nvrtcProgram *)program);
}

static bool targets_a_device(const char *option) {
  static const char PREFIX[] = "--offload-arch=";
  if (strncmp(option, PREFIX, strlen(PREFIX)) != 0) {
    return false;
  }
  const char *name = option + strlen(PREFIX);
  return strcmp(name, architecture(0)) == 0 || strcmp(name, architecture(1)) == 0;
}

// NVRTC refuses any other option that is only clang's, and a wrong target is one.
hiprtcResult hiprtcCompileProgram(hiprtcProgram program, int count, const char **options) {
  char target[32];
  const char *translated[MAX_OPTIONS];
  if (count > MAX_OPTIONS) {
    return HIPRTC_ERROR_INVALID_INPUT;
  }
  (void)snprintf(target, sizeof target, "-arch=sm_%d%d",
                 attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 0),
                 attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 0));
  for (int index = 0; index < count; index++) {
    const char *option = options[index];
    bool no_contraction = strcmp(option, "-ffp-contract=off") == 0;
    translated[index] = no_contraction ? "--fmad=false" : option;
    if (targets_a_device(option)) {
      translated[index] = target;
    }
  }
  return (hiprtcResult)RTC(nvrtcCompileProgram)((nvrtcProgram)program, count, translated);
}

#define OUTPUT(name, nvrtc_name)                                                                   \
  hiprtcResult name##Size(hiprtcProgram program, size_t *size) {                                   \
    return (hiprtcResult)RTC(nvrtc_name##Size)((nvrtcProgram)program, size);                       \
  }                                                                                                \
  hiprtcResult name(hiprtcProgram program, char *to) {                                             \
    return (hiprtcResult)RTC(nvrtc_name)((nvrtcProgram)program, to);                               \
  }
OUTPUT(hiprtcGetProgramLog, nvrtcGetProgramLog)
OUTPUT(hiprtcGetCode, nvrtcGetCUBIN)
