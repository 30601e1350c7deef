#include "allocation.h"
#include "device.h"

#include <search.h>
#include <sys/mman.h>

enum { MIN_ALIGNMENT = 64, PAGE = 4096, MAX_JUNK = 1 << 20, JUNK = 0xa5 };
enum { UNBACKED = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE };

static void *allocations;
size_t allocated_bytes;

static int compare_mappings(const void *left, const void *right) {
  const Allocation *a = left;
  const Allocation *b = right;
  if ((uintptr_t)a->mapping + a->mapped <= (uintptr_t)b->mapping) {
    return -1;
  }
  return (uintptr_t)b->mapping + b->mapped <= (uintptr_t)a->mapping;
}

Allocation *allocation_near(const void *pointer) {
  Allocation key = {.mapping = (char *)pointer, .mapped = 1};
  Allocation **found = tfind(&key, &allocations, compare_mappings);
  return found ? *found : NULL;
}

static bool holds(const Allocation *allocation, const void *pointer, size_t bytes) {
  size_t offset = (uintptr_t)pointer - (uintptr_t)allocation->data;
  return offset <= allocation->size && bytes <= allocation->size - offset;
}

Status check_range(const Allocation *allocation, const void *pointer, size_t bytes,
                   const void *user) {
  REQUIRE(allocation, INVALID, "the pointer is not in an allocation");
  TRY(check_neighbour(allocation, MEMORY, user));
  REQUIRE(holds(allocation, pointer, bytes), INVALID, "the range is outside its allocation");
  return SUCCESS;
}

static Status read_extensions(const void *chain, bool *is_relaxed) {
  for (const ze_relaxed_allocation_limits_exp_desc_t *desc = chain; desc; desc = desc->pNext) {
    REQUIRE_STYPE(desc, RELAXED_ALLOCATION_LIMITS_EXP_DESC);
    *is_relaxed = desc->flags & ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE;
  }
  return SUCCESS;
}

// The descriptors that are given decide the type.
static Status allocate_memory(ze_context_handle_t context, ze_device_handle_t device,
                              const ze_device_mem_alloc_desc_t *on_device,
                              const ze_host_mem_alloc_desc_t *on_host, size_t size,
                              size_t alignment, void **pointer) {
  TRY(check_handle(context, CONTEXT));
  bool is_relaxed = false;
  if (on_device) {
    REQUIRE_STYPE(on_device, DEVICE_MEM_ALLOC_DESC);
    REQUIRE(on_device->ordinal == 0, INVALID, "there is no memory with this ordinal");
    TRY(read_extensions(on_device->pNext, &is_relaxed));
  }
  if (on_host) {
    REQUIRE_STYPE(on_host, HOST_MEM_ALLOC_DESC);
    TRY(read_extensions(on_host->pNext, &is_relaxed));
  }
  REQUIRE(!alignment || is_power_of_two(alignment), ZE_RESULT_ERROR_UNSUPPORTED_ALIGNMENT,
          "the alignment is not a power of two");
  if (!size || (size > MAX_ALLOCATION && !is_relaxed)) {
    return ZE_RESULT_ERROR_UNSUPPORTED_SIZE;
  }

  alignment = alignment < MIN_ALIGNMENT ? MIN_ALIGNMENT : alignment;
  size_t mapped = size + alignment + MIN_ALIGNMENT;
  char *mapping = size > MEMORY_SIZE - allocated_bytes
                      ? MAP_FAILED
                      : mmap(NULL, mapped, PROT_READ | PROT_WRITE, UNBACKED, -1, 0);
  if (mapping == MAP_FAILED) {
    return on_device ? ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY : ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY;
  }

  Allocation *allocation = create(sizeof *allocation, MEMORY, context);
  allocation->type = !on_host    ? ZE_MEMORY_TYPE_DEVICE
                     : on_device ? ZE_MEMORY_TYPE_SHARED
                                 : ZE_MEMORY_TYPE_HOST;
  allocation->data = mapping + alignment - (uintptr_t)mapping % alignment;
  allocation->device = device;
  allocation->size = size;
  allocation->mapping = mapping;
  allocation->mapped = mapped;
  if (size <= MAX_JUNK) {
    memset(allocation->data, JUNK, size);
  }
  (void)tsearch(allocation, &allocations, compare_mappings);
  allocated_bytes += size;
  *pointer = allocation->data;
  return SUCCESS;
}

API(zeMemAllocDevice, (ze_context_handle_t context, const ze_device_mem_alloc_desc_t *desc, size_t size, size_t alignment, ze_device_handle_t device, void **pointer), (context, desc, size, alignment, device, pointer)) {
  TRY(check_handle(device, DEVICE));
  return allocate_memory(context, device, desc, NULL, size, alignment, pointer);
}

API(zeMemAllocHost, (ze_context_handle_t context, const ze_host_mem_alloc_desc_t *desc, size_t size, size_t alignment, void **pointer), (context, desc, size, alignment, pointer)) {
  return allocate_memory(context, NULL, NULL, desc, size, alignment, pointer);
}

API(zeMemAllocShared, (ze_context_handle_t context, const ze_device_mem_alloc_desc_t *on_device, const ze_host_mem_alloc_desc_t *on_host, size_t size, size_t alignment, ze_device_handle_t device, void **pointer), (context, on_device, on_host, size, alignment, device, pointer)) {
  TRY(device ? check_handle(device, DEVICE) : SUCCESS);
  return allocate_memory(context, device, on_device, on_host, size, alignment, pointer);
}

API(zeMemFree, (ze_context_handle_t context, void *pointer), (context, pointer)) {
  TRY(check_handle(context, CONTEXT));
  Allocation *allocation = allocation_near(pointer);
  TRY(check_range(allocation, pointer, 0, context));
  REQUIRE(pointer == allocation->data, INVALID, "the pointer is not the start of its allocation");
  TRY(destroy(allocation, MEMORY));
  // The pages go but the addresses stay taken, so a stale pointer is never another allocation's.
  (void)mmap(allocation->mapping, allocation->mapped, PROT_NONE, UNBACKED | MAP_FIXED, -1, 0);
  allocated_bytes -= allocation->size;
  return SUCCESS;
}

// For queries, which may ask about any pointer.
static const Allocation *allocation_in(ze_context_handle_t context, const void *pointer) {
  const Allocation *allocation = allocation_near(pointer);
  bool is_known = allocation && allocation->object.alive &&
                  allocation->object.context == (Object *)context && holds(allocation, pointer, 1);
  return is_known ? allocation : NULL;
}

API(zeMemGetAddressRange, (ze_context_handle_t context, const void *pointer, void **base, size_t *size), (context, pointer, base, size)) {
  TRY(check_handle(context, CONTEXT));
  const Allocation *allocation = allocation_in(context, pointer);
  if (!allocation) {
    return INVALID;
  }
  if (base) {
    *base = allocation->data;
  }
  if (size) {
    *size = allocation->size;
  }
  return SUCCESS;
}

API(zeMemGetAllocProperties, (ze_context_handle_t context, const void *pointer, ze_memory_allocation_properties_t *properties, ze_device_handle_t *device), (context, pointer, properties, device)) {
  TRY(check_handle(context, CONTEXT));
  REQUIRE_STYPE(properties, MEMORY_ALLOCATION_PROPERTIES);
  const Allocation *allocation = allocation_in(context, pointer);
  properties->type = allocation ? allocation->type : ZE_MEMORY_TYPE_UNKNOWN;
  properties->id = (uintptr_t)allocation;
  properties->pageSize = PAGE;
  if (device) {
    *device = allocation ? allocation->device : NULL;
  }
  return SUCCESS;
}

TABLE(Mem, ze_mem_dditable_t) {
  ENTRY(Mem, AllocDevice);
  ENTRY(Mem, AllocHost);
  ENTRY(Mem, AllocShared);
  ENTRY(Mem, Free);
  ENTRY(Mem, GetAddressRange);
  ENTRY(Mem, GetAllocProperties);
}
