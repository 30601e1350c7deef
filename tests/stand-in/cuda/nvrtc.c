// NVRTC's functions. A program is a copy of its source, and so is its image.
#include <stdlib.h>
#include <string.h>

#include "books.h"

static const char LOG[] = "kernel.cu(1): error: the stand-in was told to fail";

API(nvrtcVersion, (int *major, int *minor), (major, minor)) {
  *major = 99;
  *minor = 0;
  return SUCCESS;
}

const char *nvrtcGetErrorString(Status status) {
  return status == 6 ? "NVRTC_ERROR_COMPILATION" : "NVRTC_ERROR_OF_THE_STAND_IN";
}

API(nvrtcGetNumSupportedArchs, (int *count), (count)) {
  *count = 1;
  return SUCCESS;
}

API(nvrtcGetSupportedArchs, (int *architectures), (architectures)) {
  architectures[0] = 90;
  return SUCCESS;
}

API(nvrtcCreateProgram,
    (char **program, const char *source, const char *name, int count, void *headers, void *names),
    (program, source, name, count, headers, names)) {
  size_t size = strlen(source) + 1;
  *program = memcpy(malloc(size), source, size);
  return SUCCESS;
}

API(nvrtcDestroyProgram, (char **program), (program)) {
  free(*program);
  return SUCCESS;
}

API(nvrtcCompileProgram, (char *program, int count, void *options), (program, count, options)) {
  return SUCCESS;
}

#define OUTPUT(name, text)                                                                         \
  API(name##Size, (const char *program, size_t *size), (program, size)) {                          \
    *size = strlen(text) + 1;                                                                      \
    return SUCCESS;                                                                                \
  }                                                                                                \
  API(name, (const char *program, char *to), (program, to)) {                                      \
    memcpy(to, text, strlen(text) + 1);                                                            \
    return SUCCESS;                                                                                \
  }
OUTPUT(nvrtcGetProgramLog, LOG)
OUTPUT(nvrtcGetCUBIN, program)
OUTPUT(nvrtcGetPTX, program)
