#include "device.h"

enum { INTEL = 0x8086, PONTE_VECCHIO = 0x030f0007, ARC_A770 = 0x56a0 };

// An extension that is newer than the header.
enum { USABLE_MEMORY = 0x00020041 };
typedef struct {
  ze_base_properties_t base;
  uint64_t bytes;
} UsableMemory;

Object the_device = {.kind = DEVICE, .alive = true};

Status check_context_and_device(ze_context_handle_t context, ze_device_handle_t device) {
  TRY(check_handle(context, CONTEXT));
  return check_handle(device, DEVICE);
}

Status check_engine(uint32_t ordinal, bool in_order) {
  REQUIRE(ordinal < QUEUE_GROUPS, INVALID, "there is no queue group with this ordinal");
  REQUIRE(!in_order || api_version() > ZE_API_VERSION_1_3, ZE_RESULT_ERROR_INVALID_ENUMERATION,
          "this version of the API has no IN_ORDER flag");
  return SUCCESS;
}

API(zeDeviceGet, (ze_driver_handle_t driver, uint32_t *count, ze_device_handle_t *devices), (driver, count, devices)) {
  if (items_to_write(count, devices, 1)) {
    *devices = (ze_device_handle_t)&the_device;
  }
  return check_handle(driver, DRIVER);
}

// The device has two tiles, which are otherwise the same as it.
API(zeDeviceGetSubDevices, (ze_device_handle_t device, uint32_t *count, ze_device_handle_t *devices), (device, count, devices)) {
  static Object tiles[] = {{.kind = DEVICE, .alive = true}, {.kind = DEVICE, .alive = true}};
  uint32_t written = items_to_write(count, devices, (Object *)device == &the_device ? 2 : 0);
  for (uint32_t index = 0; index < written; index++) {
    devices[index] = (ze_device_handle_t)&tiles[index];
  }
  return check_handle(device, DEVICE);
}

API(zeDeviceGetProperties, (ze_device_handle_t device, ze_device_properties_t *properties), (device, properties)) {
  if (properties->stype == ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2) {
    properties->timerResolution = 1000000000 / NANOSECONDS_PER_TICK;
    return check_handle(device, DEVICE);
  }
  cl_uint cores = 1;
  clGetDeviceInfo(opencl.device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof cores, &cores, NULL);
  DESCRIBE(properties, DEVICE_PROPERTIES, .type = ZE_DEVICE_TYPE_GPU, .vendorId = INTEL,
           .deviceId = is_dg2() ? ARC_A770 : 0, .coreClockRate = 1000,
           .maxMemAllocSize = MAX_ALLOCATION, .maxHardwareContexts = 1024, .numThreadsPerEU = 1,
           .physicalEUSimdWidth = SUB_GROUP_SIZE, .numEUsPerSubslice = cores,
           .numSubslicesPerSlice = 1, .numSlices = 1, .timerResolution = NANOSECONDS_PER_TICK,
           .timestampValidBits = TIMESTAMP_BITS, .uuid = {"stand-in device"},
           .name = "Level Zero stand-in");
  ze_base_properties_t *extension = api_version() > ZE_API_VERSION_1_3 ? properties->pNext : NULL;
  if (extension && (int)extension->stype == USABLE_MEMORY) {
    ((UsableMemory *)extension)->bytes = MEMORY_SIZE - allocated_bytes;
  } else if (extension) {
    ze_device_ip_version_ext_t *ip = properties->pNext;
    REQUIRE_STYPE(ip, DEVICE_IP_VERSION_EXT);
    ip->ipVersion = PONTE_VECCHIO;
  }
  return check_handle(device, DEVICE);
}

API(zeDevicePciGetPropertiesExt, (ze_device_handle_t device, ze_pci_ext_properties_t *properties), (device, properties)) {
  DESCRIBE(properties, PCI_EXT_PROPERTIES, .address = {1, 0x4d, 2, 3});
  return check_handle(device, DEVICE);
}

API(zeDeviceGetComputeProperties, (ze_device_handle_t device, ze_device_compute_properties_t *properties), (device, properties)) {
  DESCRIBE(properties, DEVICE_COMPUTE_PROPERTIES, .maxTotalGroupSize = MAX_GROUP_SIZE,
           .maxGroupSizeX = MAX_GROUP_SIZE, .maxGroupSizeY = MAX_GROUP_SIZE,
           .maxGroupSizeZ = MAX_GROUP_SIZE, .maxGroupCountX = UINT32_MAX,
           .maxGroupCountY = UINT32_MAX, .maxGroupCountZ = UINT32_MAX,
           .maxSharedLocalMemory = MAX_LOCAL_MEMORY, .numSubGroupSizes = 2,
           .subGroupSizes = {SUB_GROUP_SIZE, 2 * SUB_GROUP_SIZE}); // AVX2 and AVX-512
  return check_handle(device, DEVICE);
}

API(zeDeviceGetModuleProperties, (ze_device_handle_t device, ze_device_module_properties_t *properties), (device, properties)) {
  ze_device_fp_flags_t ieee = ZE_DEVICE_FP_FLAG_DENORM | ZE_DEVICE_FP_FLAG_INF_NAN |
                              ZE_DEVICE_FP_FLAG_ROUND_TO_NEAREST | ZE_DEVICE_FP_FLAG_FMA |
                              (is_dg2() ? 0 : ZE_DEVICE_FP_FLAG_ROUNDED_DIVIDE_SQRT);
  ze_device_module_flags_t wide = ZE_DEVICE_MODULE_FLAG_FP64 | ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS;
  DESCRIBE(properties, DEVICE_MODULE_PROPERTIES, .spirvVersionSupported = ZE_MAKE_VERSION(1, 4),
           .flags = is_narrow() ? 0 : wide, .fp32flags = ieee, .fp64flags = ieee,
           .maxArgumentsSize = 2048);
  return check_handle(device, DEVICE);
}

API(zeDeviceGetMemoryProperties, (ze_device_handle_t device, uint32_t *count, ze_device_memory_properties_t *memories), (device, count, memories)) {
  if (items_to_write(count, memories, 1)) {
    DESCRIBE(memories, DEVICE_MEMORY_PROPERTIES, .maxBusWidth = 64, .totalSize = MEMORY_SIZE,
             .name = "DDR");
  }
  return check_handle(device, DEVICE);
}

API(zeDeviceGetMemoryAccessProperties, (ze_device_handle_t device, ze_device_memory_access_properties_t *properties), (device, properties)) {
  ze_memory_access_cap_flags_t all =
      ZE_MEMORY_ACCESS_CAP_FLAG_RW | ZE_MEMORY_ACCESS_CAP_FLAG_ATOMIC;
  DESCRIBE(properties, DEVICE_MEMORY_ACCESS_PROPERTIES,
           .hostAllocCapabilities = is_dg2() ? ZE_MEMORY_ACCESS_CAP_FLAG_RW : all,
           .deviceAllocCapabilities = all, .sharedSingleDeviceAllocCapabilities = all);
  return check_handle(device, DEVICE);
}

API(zeDeviceGetCommandQueueGroupProperties, (ze_device_handle_t device, uint32_t *count, ze_command_queue_group_properties_t *groups), (device, count, groups)) {
  uint32_t written = items_to_write(count, groups, QUEUE_GROUPS);
  for (uint32_t ordinal = 0; ordinal < written; ordinal++) {
    uint32_t compute = ordinal == COMPUTE_GROUP ? ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE : 0;
    DESCRIBE(&groups[ordinal], COMMAND_QUEUE_GROUP_PROPERTIES,
             .flags = ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY | compute,
             .maxMemoryFillPatternSize = MAX_PATTERN, .numQueues = 1);
  }
  return check_handle(device, DEVICE);
}

TABLE(Device, ze_device_dditable_t) {
  ENTRY(Device, Get);
  ENTRY(Device, GetSubDevices);
  ENTRY(Device, GetProperties);
  ENTRY(Device, GetComputeProperties);
  ENTRY(Device, GetModuleProperties);
  ENTRY(Device, GetMemoryProperties);
  ENTRY(Device, GetMemoryAccessProperties);
  ENTRY(Device, GetCommandQueueGroupProperties);
  if (version > ZE_API_VERSION_1_3) {
    ENTRY(Device, PciGetPropertiesExt);
  }
}
