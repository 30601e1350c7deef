// Events and their pools.
#include "command.h"

typedef struct _ze_event_pool_handle_t Pool;

struct _ze_event_pool_handle_t {
  Object object;
  bool is_host_visible;
  uint32_t capacity;
  bool *is_taken;
};

API(zeEventPoolCreate, (ze_context_handle_t context, const ze_event_pool_desc_t *desc, uint32_t device_count, ze_device_handle_t *devices, Pool **created), (context, desc, device_count, devices, created)) {
  TRY(check_handle(context, CONTEXT));
  REQUIRE_STYPE(desc, EVENT_POOL_DESC);
  REQUIRE(desc->count, ZE_RESULT_ERROR_INVALID_SIZE, "the pool is empty");
  for (uint32_t index = 0; index < device_count; index++) {
    TRY(check_handle(devices[index], DEVICE));
  }
  Pool *pool = *created = create(sizeof *pool, POOL, context);
  pool->is_host_visible = desc->flags & ZE_EVENT_POOL_FLAG_HOST_VISIBLE;
  pool->capacity = desc->count;
  pool->is_taken = allocate(desc->count * sizeof(bool));
  return SUCCESS;
}

API(zeEventPoolDestroy, (Pool *pool), (pool)) {
  TRY(destroy(pool, POOL));
  free(pool->is_taken);
  return SUCCESS;
}

TABLE(EventPool, ze_event_pool_dditable_t) {
  ENTRY(EventPool, Create);
  ENTRY(EventPool, Destroy);
}

API(zeEventCreate, (Pool *pool, const ze_event_desc_t *desc, Event **created), (pool, desc, created)) {
  TRY(check_handle(pool, POOL));
  REQUIRE_STYPE(desc, EVENT_DESC);
  REQUIRE(desc->index < pool->capacity, INVALID, "the index is outside the pool");
  REQUIRE(!pool->is_taken[desc->index], INVALID, "another event has this index");
  pool->is_taken[desc->index] = true;
  Event *event = *created = create(sizeof *event, EVENT, pool);
  event->index = desc->index;
  event->reaches_host = pool->is_host_visible && desc->signal & ZE_EVENT_SCOPE_FLAG_HOST;
  return SUCCESS;
}

API(zeEventDestroy, (Event *event), (event)) {
  TRY(destroy(event, EVENT));
  ((Pool *)event->object.parent)->is_taken[event->index] = false;
  return SUCCESS;
}

static Status wait_on_host(Event *event, uint64_t timeout) {
  TRY(check_handle(event, EVENT));
  REQUIRE(event->reaches_host, ZE_RESULT_ERROR_INVALID_SYNCHRONIZATION_OBJECT,
          "the pool is not HOST_VISIBLE, or the signal scope lacks HOST");
  event->object.uses++;
  Status status = wait_for_event(event, timeout);
  event->object.uses--;
  return status;
}

API(zeEventHostSynchronize, (Event *event, uint64_t timeout), (event, timeout)) {
  return wait_on_host(event, timeout);
}

API(zeEventQueryStatus, (Event *event), (event)) { return wait_on_host(event, 0); }

API(zeEventHostReset, (Event *event), (event)) {
  TRY(check_unused(event, EVENT));
  event->state = UNSIGNALLED;
  return SUCCESS;
}

Status claim_signal(Event *event) {
  if (event) {
    REQUIRE(event->state != PENDING, IN_USE, "the event has a signal pending");
    REQUIRE(event->state != SIGNALLED, INVALID, "the event is signalled and needs a reset");
    event->state = PENDING;
  }
  return SUCCESS;
}

API(zeEventHostSignal, (Event *event), (event)) {
  TRY(check_handle(event, EVENT));
  TRY(claim_signal(event));
  signal_from_host(event);
  return SUCCESS;
}

TABLE(Event, ze_event_dditable_t) {
  ENTRY(Event, Create);
  ENTRY(Event, Destroy);
  ENTRY(Event, HostSynchronize);
  ENTRY(Event, QueryStatus);
  ENTRY(Event, HostReset);
  ENTRY(Event, HostSignal);
}
