#include "books.h"

#include "../plan.h"

enum { MAX_TEXT = 200 };

pthread_mutex_t books_lock = PTHREAD_MUTEX_INITIALIZER;

static _Thread_local const char *running = "a command";
static size_t live_objects;
// After either planned failure, objects that stay are not the program's fault.
static bool is_lost, has_refused;
static ze_api_version_t reported_version = ZE_API_VERSION_1_12;

static const char *const kind_names[] = {
    [DRIVER] = "driver",     [DEVICE] = "device",     [CONTEXT] = "context", [QUEUE] = "queue",
    [LIST] = "command list", [POOL] = "event pool",   [EVENT] = "event",     [MODULE] = "module",
    [KERNEL] = "kernel",     [MEMORY] = "allocation", [LOG] = "build log",
};

static void read_environment(void) {
  const char *version = getenv("STAND_IN_ZE_API");
  if (version && strcmp(version, "1.3") == 0) {
    reported_version = ZE_API_VERSION_1_3;
  }
}

bool is_narrow(void) { return getenv("STAND_IN_ZE_NARROW") != NULL; }

bool is_dg2(void) { return getenv("STAND_IN_ZE_DG2") != NULL; }

ze_api_version_t api_version(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, read_environment);
  return reported_version;
}

void report_violation(const char *what) {
  (void)fprintf(stderr, "level-zero stand-in: violation: %s: %s\n", running, what);
}

static Status blame(Kind kind, Status status, const char *what) {
  char text[MAX_TEXT];
  (void)snprintf(text, sizeof text, "the %s %s", kind_names[kind], what);
  report_violation(text);
  return status;
}

Status begin_call(const char *function, Object *owned) {
  // Counted before the lock, which would hide the overlap.
  bool is_shared = owned && atomic_fetch_add(&owned->owners, 1) > 0;
  pthread_mutex_lock(&books_lock);
  running = function;
  if (is_shared) {
    return blame(owned->kind, IN_USE, "is changed by two threads at once");
  }
  Status planned = (Status)planned_failure(function);
  is_lost |= planned == ZE_RESULT_ERROR_DEVICE_LOST;
  has_refused |= planned && (strstr(function, "Destroy") || strstr(function, "Free"));
  return planned;
}

Status end_call(Object *owned, Status status) {
  pthread_mutex_unlock(&books_lock);
  if (owned) {
    atomic_fetch_sub(&owned->owners, 1);
  }
  return status;
}

Status check_handle(const void *handle, Kind kind) {
  const Object *object = handle;
  if (!object || object->kind != kind) {
    return blame(kind, ZE_RESULT_ERROR_INVALID_NULL_HANDLE, "does not exist");
  }
  return object->alive ? SUCCESS : blame(kind, INVALID, "was destroyed");
}

Status check_neighbour(const void *handle, Kind kind, const void *other) {
  TRY(check_handle(handle, kind));
  bool is_near = ((const Object *)handle)->context == ((const Object *)other)->context;
  return is_near ? SUCCESS : blame(kind, INVALID, "is in another context");
}

void *allocate(size_t bytes) {
  void *memory = calloc(1, bytes ? bytes : 1);
  if (!memory) {
    abort();
  }
  return memory;
}

void *create(size_t bytes, Kind kind, void *parent) {
  Object *object = allocate(bytes);
  object->kind = kind;
  object->alive = true;
  object->parent = parent;
  object->context = object->parent ? object->parent->context : object;
  if (object->parent) {
    object->parent->children++;
  }
  live_objects++;
  return object;
}

Status check_unused(const void *handle, Kind kind) {
  TRY(check_handle(handle, kind));
  bool is_used = ((const Object *)handle)->uses;
  if (is_used && is_lost) {
    return ZE_RESULT_ERROR_DEVICE_LOST;
  }
  return is_used ? blame(kind, IN_USE, "is needed by an unfinished command or wait") : SUCCESS;
}

Status destroy(void *handle, Kind kind) {
  TRY(check_unused(handle, kind));
  Object *object = handle;
  if (object->children) {
    return is_lost || has_refused ? IN_USE : blame(kind, IN_USE, "still has objects in it");
  }
  if (object->parent) {
    object->parent->children--;
  }
  object->alive = false;
  live_objects--;
  return SUCCESS;
}

uint32_t items_to_write(uint32_t *count, const void *items, uint32_t available) {
  bool asks_for_count = *count == 0 || !items;
  if (asks_for_count || *count > available) {
    *count = available;
  }
  return asks_for_count ? 0 : *count;
}

Status write_text(size_t *size, char *destination, const char *text) {
  if (destination && *size) {
    (void)snprintf(destination, *size, "%s", text);
  } else {
    *size = strlen(text) + 1;
  }
  return SUCCESS;
}

size_t books_objects(void) {
  pthread_mutex_lock(&books_lock);
  size_t count = live_objects;
  pthread_mutex_unlock(&books_lock);
  return count;
}
