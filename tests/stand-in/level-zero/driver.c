// A Level Zero driver for tests, which Intel's loader takes from ZE_ENABLE_ALT_DRIVERS. It runs
// kernels on Intel's OpenCL CPU runtime, orders commands no more than the specification promises,
// and reports on stderr what the specification forbids.
//
// This file has initialisation, the driver and contexts.
#include "allocation.h"
#include "device.h"

#include <dlfcn.h>

static Object the_driver = {.kind = DRIVER, .alive = true};

// The loader unloads its drivers, but this one's threads never end.
static void stay_loaded(void) {
  Dl_info library;
  if (dladdr(&the_driver, &library)) {
    dlopen(library.dli_fname, RTLD_NOW | RTLD_NOLOAD | RTLD_NODELETE);
  }
}

static Status initialise(bool wants_gpu) {
  stay_loaded();
  return wants_gpu && open_opencl() ? SUCCESS : ZE_RESULT_ERROR_UNINITIALIZED;
}

static Status list_drivers(uint32_t *count, ze_driver_handle_t *drivers) {
  if (items_to_write(count, drivers, 1)) {
    *drivers = (ze_driver_handle_t)&the_driver;
  }
  return SUCCESS;
}

API(zeInit, (ze_init_flags_t flags), (flags)) {
  return initialise(!flags || flags & ZE_INIT_FLAG_GPU_ONLY);
}

API(zeInitDrivers, (uint32_t *count, ze_driver_handle_t *drivers, ze_init_driver_type_desc_t *desc), (count, drivers, desc)) {
  REQUIRE_STYPE(desc, INIT_DRIVER_TYPE_DESC);
  TRY(initialise(desc->flags & ZE_INIT_DRIVER_TYPE_FLAG_GPU));
  return list_drivers(count, drivers);
}

TABLE(Global, ze_global_dditable_t) {
  ENTRY(, Init);
  if (version >= ZE_API_VERSION_1_10) {
    ENTRY(, InitDrivers);
  }
}

API(zeDriverGet, (uint32_t *count, ze_driver_handle_t *drivers), (count, drivers)) {
  return opencl.context ? list_drivers(count, drivers) : ZE_RESULT_ERROR_UNINITIALIZED;
}

API(zeDriverGetApiVersion, (ze_driver_handle_t driver, ze_api_version_t *version), (driver, version)) {
  *version = api_version();
  return check_handle(driver, DRIVER);
}

API(zeDriverGetProperties, (ze_driver_handle_t driver, ze_driver_properties_t *properties), (driver, properties)) {
  REQUIRE_STYPE(properties, DRIVER_PROPERTIES);
  properties->uuid = (ze_driver_uuid_t){"stand-in driver"};
  properties->driverVersion = 1;
  return check_handle(driver, DRIVER);
}

API(zeDriverGetExtensionProperties, (ze_driver_handle_t driver, uint32_t *count, ze_driver_extension_properties_t *extensions), (driver, count, extensions)) {
  if (items_to_write(count, extensions, 1)) {
    *extensions = (ze_driver_extension_properties_t){ZE_RELAXED_ALLOCATION_LIMITS_EXP_NAME,
                                                     ZE_RELAXED_ALLOCATION_LIMITS_EXP_VERSION_1_0};
  }
  return check_handle(driver, DRIVER);
}

TABLE(Driver, ze_driver_dditable_t) {
  ENTRY(Driver, Get);
  ENTRY(Driver, GetApiVersion);
  ENTRY(Driver, GetProperties);
  ENTRY(Driver, GetExtensionProperties);
}

API(zeContextCreate, (ze_driver_handle_t driver, const ze_context_desc_t *desc, ze_context_handle_t *context), (driver, desc, context)) {
  TRY(check_handle(driver, DRIVER));
  REQUIRE_STYPE(desc, CONTEXT_DESC);
  *context = create(sizeof(Object), CONTEXT, NULL);
  return SUCCESS;
}

API(zeContextDestroy, (ze_context_handle_t context), (context)) {
  return destroy(context, CONTEXT);
}

// Battlemage's driver tells of a lack of memory only here. A test plans that failure.
API(zeContextMakeMemoryResident, (ze_context_handle_t context, ze_device_handle_t device, void *pointer, size_t bytes), (context, device, pointer, bytes)) {
  TRY(check_context_and_device(context, device));
  return check_range(allocation_near(pointer), pointer, bytes, context);
}

TABLE(Context, ze_context_dditable_t) {
  ENTRY(Context, Create);
  ENTRY(Context, Destroy);
  ENTRY(Context, MakeMemoryResident);
}

// The loader rejects a driver that lacks one of these.
TABLE(Fence, ze_fence_dditable_t) {}
TABLE(Image, ze_image_dditable_t) {}
TABLE(PhysicalMem, ze_physical_mem_dditable_t) {}
TABLE(Sampler, ze_sampler_dditable_t) {}
TABLE(VirtualMem, ze_virtual_mem_dditable_t) {}
