// Two libraries of kernels have a runtime each, and neither takes the other's handles.
#include <dlfcn.h>

#include "expect.h"

#define CALL(library, function, ...)                                                               \
  ((__typeof__(function) *)dlsym(library, #function))(__VA_ARGS__)

int main(int count, char **arguments) {
  EXPECT(count == 3);
  void *first = dlopen(arguments[1], RTLD_NOW), *second = dlopen(arguments[2], RTLD_NOW);
  sycl_device_t *device = NULL;
  EXPECT(first && second && CALL(first, sycl_select_device, NULL, &device) == SYCL_SUCCESS);
  EXPECT(CALL(second, sycl_release, device) == SYCL_ERROR_INVALID);
  EXPECT(CALL(first, sycl_release, device) == SYCL_SUCCESS);
  return 0;
}
