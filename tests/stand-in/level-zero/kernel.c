#include "kernel.h"
#include "allocation.h"

typedef enum { SCALAR, POINTER, LOCAL } ArgumentKind;

typedef struct {
  ArgumentKind kind;
  bool is_set;
  Allocation *allocation;
  size_t local_bytes;
} Argument;

struct _ze_kernel_handle_t {
  Object object;
  cl_kernel kernel;
  char *name;
  Argument *arguments;
  cl_uint argument_count;
  cl_ulong own_local_bytes;
  // All zero until it is set.
  size_t group_size[3];
};

// The runtime has no argument information for SPIR-V, but it does refuse the wrong kind of value.
static ArgumentKind probe_argument(cl_kernel kernel, cl_uint index) {
  if (!opencl.set_pointer_argument(kernel, index, &opencl)) {
    return POINTER;
  }
  return clSetKernelArg(kernel, index, 1, NULL) ? SCALAR : LOCAL;
}

API(zeKernelCreate, (Module *module, const ze_kernel_desc_t *desc, Kernel **created), (module, desc, created)) {
  TRY(check_handle(module, MODULE));
  REQUIRE_STYPE(desc, KERNEL_DESC);
  cl_kernel native = clCreateKernel(module->program, desc->pKernelName, NULL);
  if (!native) {
    return ZE_RESULT_ERROR_INVALID_KERNEL_NAME;
  }
  Kernel *kernel = *created = create(sizeof *kernel, KERNEL, module);
  kernel->kernel = native;
  kernel->name = strdup(desc->pKernelName);
  clGetKernelWorkGroupInfo(native, opencl.device, CL_KERNEL_LOCAL_MEM_SIZE, sizeof(cl_ulong),
                           &kernel->own_local_bytes, NULL);
  clGetKernelInfo(native, CL_KERNEL_NUM_ARGS, sizeof(cl_uint), &kernel->argument_count, NULL);
  kernel->arguments = allocate(kernel->argument_count * sizeof(Argument));
  for (cl_uint index = 0; index < kernel->argument_count; index++) {
    kernel->arguments[index].kind = probe_argument(native, index);
  }
  return SUCCESS;
}

OWNING_API(zeKernelDestroy, kernel, (Kernel * kernel), (kernel)) {
  TRY(destroy(kernel, KERNEL));
  clReleaseKernel(kernel->kernel);
  free(kernel->name);
  free(kernel->arguments);
  return SUCCESS;
}

static Status set_pointer(Kernel *kernel, uint32_t index, size_t size, const void *value) {
  void *pointer = NULL;
  REQUIRE(size == sizeof pointer, ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE,
          "the size is not a pointer's");
  if (value) {
    memcpy(&pointer, value, sizeof pointer);
  }
  Allocation *allocation = allocation_near(pointer);
  TRY(pointer ? check_range(allocation, pointer, 0, kernel) : SUCCESS);
  REQUIRE(!opencl.set_pointer_argument(kernel->kernel, index, pointer), INVALID,
          "OpenCL refuses the pointer");
  kernel->arguments[index].allocation = allocation;
  return SUCCESS;
}

OWNING_API(zeKernelSetArgumentValue, kernel,
           (Kernel * kernel, uint32_t index, size_t size, const void *value),
           (kernel, index, size, value)) {
  TRY(check_handle(kernel, KERNEL));
  REQUIRE(index < kernel->argument_count, ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_INDEX,
          "the kernel has no such argument");
  Argument *argument = &kernel->arguments[index];
  if (argument->kind == POINTER) {
    TRY(set_pointer(kernel, index, size, value));
  } else if (clSetKernelArg(kernel->kernel, index, size, value)) {
    return ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE;
  } else {
    argument->local_bytes = argument->kind == LOCAL ? size : 0;
  }
  argument->is_set = true;
  return SUCCESS;
}

OWNING_API(zeKernelSetGroupSize, kernel, (Kernel * kernel, uint32_t x, uint32_t y, uint32_t z),
           (kernel, x, y, z)) {
  TRY(check_handle(kernel, KERNEL));
  uint64_t plane = (uint64_t)x * y;
  REQUIRE(plane && z && plane <= MAX_GROUP_SIZE / z, ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION,
          "the group is empty or too large");
  memcpy(kernel->group_size, (size_t[]){x, y, z}, sizeof kernel->group_size);
  return SUCCESS;
}

OWNING_API(zeKernelSetIndirectAccess, kernel, (Kernel * kernel, uint32_t flags), (kernel, flags)) {
  return check_handle(kernel, KERNEL);
}

API(zeKernelGetProperties, (Kernel *kernel, ze_kernel_properties_t *properties), (kernel, properties)) {
  TRY(check_handle(kernel, KERNEL));
  size_t required[3] = {0};
  clGetKernelWorkGroupInfo(kernel->kernel, opencl.device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
                           sizeof required, required, NULL);
  cl_ulong private_bytes = 0;
  clGetKernelWorkGroupInfo(kernel->kernel, opencl.device, CL_KERNEL_PRIVATE_MEM_SIZE,
                           sizeof private_bytes, &private_bytes, NULL);
  DESCRIBE(properties, KERNEL_PROPERTIES, .numKernelArgs = kernel->argument_count,
           .requiredGroupSizeX = required[0], .requiredGroupSizeY = required[1],
           .requiredGroupSizeZ = required[2], .maxSubgroupSize = SUB_GROUP_SIZE,
           .maxNumSubgroups = MAX_GROUP_SIZE / SUB_GROUP_SIZE,
           .localMemSize = kernel->own_local_bytes, .privateMemSize = private_bytes);
  ze_kernel_preferred_group_size_properties_t *preferred = properties->pNext;
  if (preferred) {
    DESCRIBE(preferred, KERNEL_PREFERRED_GROUP_SIZE_PROPERTIES,
             .preferredMultiple = 2 * SUB_GROUP_SIZE);
  }
  return SUCCESS;
}

API(zeKernelGetName, (Kernel *kernel, size_t *size, char *name), (kernel, size, name)) {
  TRY(check_handle(kernel, KERNEL));
  return write_text(size, name, kernel->name);
}

TABLE(Kernel, ze_kernel_dditable_t) {
  ENTRY(Kernel, Create);
  ENTRY(Kernel, Destroy);
  ENTRY(Kernel, SetArgumentValue);
  ENTRY(Kernel, SetGroupSize);
  ENTRY(Kernel, SetIndirectAccess);
  ENTRY(Kernel, GetProperties);
  ENTRY(Kernel, GetName);
}

static Status capture_arguments(Command *command, const Kernel *kernel) {
  const Module *module = (const Module *)kernel->object.parent;
  size_t local_bytes = kernel->own_local_bytes;
  for (cl_uint index = 0; index < kernel->argument_count; index++) {
    const Argument *argument = &kernel->arguments[index];
    REQUIRE(argument->is_set, INVALID, "an argument is not set");
    local_bytes += argument->local_bytes;
    if (argument->allocation) {
      TRY(check_handle(argument->allocation, MEMORY));
      REQUIRE(argument->allocation->size <= 4 * GIB || module->has_wide_offsets, INVALID,
              "an allocation is above 4 GiB, and the module was not built for that");
      // The stand-in cannot tell which arguments have the atomics, so tests put those first.
      bool is_on_host = index == 0 && argument->allocation->type == ZE_MEMORY_TYPE_HOST;
      REQUIRE(!is_dg2() || !module->has_atomics || !is_on_host, INVALID,
              "the device has no atomics on host memory");
      add_need(command, argument->allocation);
    }
  }
  return local_bytes <= MAX_LOCAL_MEMORY ? SUCCESS : ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;
}

Status capture_launch(Command *command, Kernel *kernel, const ze_group_count_t *groups) {
  TRY(check_neighbour(kernel, KERNEL, command->list));
  REQUIRE(kernel->group_size[0], INVALID, "the group size is not set");
  TRY(capture_arguments(command, kernel));
  add_need(command, kernel);
  Launch *launch = &command->launch;
  size_t counts[] = {groups->groupCountX, groups->groupCountY, groups->groupCountZ};
  for (size_t axis = 0; axis < 3; axis++) {
    launch->group_size[axis] = kernel->group_size[axis];
    launch->global_size[axis] = kernel->group_size[axis] * counts[axis];
  }
  launch->kernel = clCloneKernel(kernel->kernel, NULL);
  return launch->kernel ? SUCCESS : ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY;
}
