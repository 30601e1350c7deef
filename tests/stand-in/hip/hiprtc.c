// hipRTC's functions, on NVRTC. Their codes are the same.
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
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

// What HIP's language has and CUDA's lacks, as far as Rust kernels use it. HIP's shuffles name no
// threads, so those get all of the warp that exists.
static const char PRELUDE[] =
    "#define STAND_IN_REST (blockDim.x - threadIdx.x / 32 * 32)\n"
    "#define STAND_IN_MASK (STAND_IN_REST < 32 ? (1u << STAND_IN_REST) - 1 : ~0u)\n"
    "#define __shfl(value, from) __shfl_sync(STAND_IN_MASK, value, from)\n"
    "#define __any(condition) __any_sync(STAND_IN_MASK, condition)\n"
    "struct stand_in_half {\n"
    "  unsigned short bits;\n"
    "  __device__ explicit stand_in_half(unsigned short bits) : bits(bits) {}\n"
    "  __device__ explicit stand_in_half(float wide) {\n"
    "    asm(\"cvt.rn.f16.f32 %0, %1;\" : \"=h\"(bits) : \"f\"(wide));\n"
    "  }\n"
    "  __device__ explicit operator unsigned short() const { return bits; }\n"
    "  __device__ operator float() const {\n"
    "    float wide;\n"
    "    asm(\"cvt.f32.f16 %0, %1;\" : \"=f\"(wide) : \"h\"(bits));\n"
    "    return wide;\n"
    "  }\n"
    "};\n"
    "#define _Float16 stand_in_half\n"
    "#define __builtin_bit_cast(type, value) static_cast<type>(value)\n"
    "#line 1\n";

hiprtcResult hiprtcCreateProgram(hiprtcProgram *program, const char *source, const char *name,
                                 int count, const char **headers, const char **names) {
  size_t size = sizeof PRELUDE + strlen(source);
  char *whole = malloc(size);
  if (!whole) {
    return HIPRTC_ERROR_OUT_OF_MEMORY;
  }
  (void)snprintf(whole, size, "%s%s", PRELUDE, source);
  nvrtcResult status =
      RTC(nvrtcCreateProgram)((nvrtcProgram *)program, whole, name, count, headers, names);
  free(whole);
  return (hiprtcResult)status;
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
    if (strcmp(option, "-gline-tables-only") == 0) {
      translated[index] = "--generate-line-info";
    }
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
