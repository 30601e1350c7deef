// Finds the OpenCL device that runs the kernels.
#include "device.h"

enum { MAX_PLATFORMS = 16 };

OpenCl opencl;

static bool mentions(cl_device_id device, cl_device_info property, const char *word) {
  size_t size = 0;
  if (clGetDeviceInfo(device, property, 0, NULL, &size)) {
    return false;
  }
  char *text = allocate(size + 1);
  bool found = !clGetDeviceInfo(device, property, size, text, NULL) && strstr(text, word);
  free(text);
  return found;
}

static void try_platform(cl_platform_id platform) {
  if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &opencl.device, NULL) ||
      !mentions(opencl.device, CL_DEVICE_IL_VERSION, "SPIR-V") ||
      !mentions(opencl.device, CL_DEVICE_EXTENSIONS, "cl_intel_unified_shared_memory")) {
    return;
  }
  opencl.set_pointer_argument =
      (clSetKernelArgMemPointerINTEL_fn)clGetExtensionFunctionAddressForPlatform(
          platform, "clSetKernelArgMemPointerINTEL");
  opencl.context = clCreateContext(NULL, 1, &opencl.device, NULL, NULL, NULL);
}

bool open_opencl(void) {
  cl_platform_id platforms[MAX_PLATFORMS];
  cl_uint count = 0;
  if (!opencl.context && !clGetPlatformIDs(MAX_PLATFORMS, platforms, &count)) {
    for (cl_uint index = 0; index < count && index < MAX_PLATFORMS && !opencl.context; index++) {
      try_platform(platforms[index]);
    }
  }
  return opencl.context;
}
