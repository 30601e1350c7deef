// For a build that has only OpenCL and the native CPU.
#include "expect.h"

int main(void) {
  sycl_backend_t backends[5];
  size_t count = 0;
  OK(sycl_get_backends(backends, 5, &count));
  EXPECT(count == 2 && backends[0] == SYCL_BACKEND_ID_OPENCL &&
         backends[1] == SYCL_BACKEND_ID_NATIVE_CPU);
  sycl_device_t *device = NULL;
  FAILS(PLATFORM, "does not have the backend",
        sycl_get_platforms(SYCL_BACKEND_ID_CUDA, NULL, 0, &count));
  FAILS(PLATFORM, "does not have the backend", sycl_device_import(SYCL_BACKEND_ID_HIP, 0, &device));
  return 0;
}
