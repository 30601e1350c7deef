// NVRTC's functions. A program is a copy of its source, and so is its image.
#define _GNU_SOURCE // NOLINT: the name is the C library's.
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "books.h"

static const char LOG[] = "kernel.cu(1): error: the stand-in was told to fail";

// The version is the one at the end of the file's name, if that has one.
static int major_version(void) {
  Dl_info library;
  const char *name = dladdr(LOG, &library) ? strstr(library.dli_fname, "libnvrtc.so.") : NULL;
  return name ? (int)strtol(name + strlen("libnvrtc.so."), NULL, 10) : 99;
}

API(nvrtcVersion, (int *major, int *minor), (major, minor)) {
  *major = major_version();
  *minor = 0;
  return SUCCESS;
}

const char *nvrtcGetErrorString(Status status) {
  return status == 6 ? "NVRTC_ERROR_COMPILATION" : "NVRTC_ERROR_OF_THE_STAND_IN";
}

API(nvrtcGetNumSupportedArchs, (int *count), (count)) {
  *count = 2;
  return SUCCESS;
}

API(nvrtcGetSupportedArchs, (int *architectures), (architectures)) {
  architectures[0] = major_version() < 13 ? 50 : 75;
  architectures[1] = 90;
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
