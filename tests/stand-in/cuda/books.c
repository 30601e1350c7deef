#include "books.h"
#include "../plan.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_FUNCTIONS = 128, MAX_TEXT = 200 };

Object *primary_contexts[DEVICES];
size_t primary_references[DEVICES];

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Object *objects;
static const char *running;
static char violation[MAX_TEXT];
static bool has_violation;

static struct {
  const char *function;
  size_t count;
} calls[MAX_FUNCTIONS];

static uint64_t submitted, finished;
static bool held;
static size_t host_waits;

static bool starts_with(const char *text, const char *prefix) {
  return strncmp(text, prefix, strlen(prefix)) == 0;
}

Status begin_call(const char *function) {
  pthread_mutex_lock(&lock);
  running = function;
  size_t index = 0;
  while (calls[index].function && calls[index].function != function) {
    index++;
  }
  calls[index].function = function;
  calls[index].count++;
  return planned_failure(function);
}

Status end_call(Status status) {
  pthread_mutex_unlock(&lock);
  return status;
}

Status violate(Status status, const char *what) {
  if (!has_violation) {
    has_violation = true;
    (void)snprintf(violation, sizeof violation, "%s: %s", running, what);
  }
  return status;
}

Object *create(Kind kind, Object *parent) {
  Object *object = malloc(sizeof *object);
  *object = (Object){.next = objects, .parent = parent, .kind = kind, .alive = true};
  object->device = parent ? parent->device : 0;
  objects = object;
  return object;
}

bool exists(const Object *object, Kind kind) {
  for (const Object *known = objects; known; known = known->next) {
    if (known == object) {
      return known->alive && known->kind == kind && (!known->parent || known->parent->alive);
    }
  }
  return false;
}

bool has_children(const Object *parent) {
  for (const Object *object = objects; object; object = object->next) {
    if (object->alive && object->parent == parent) {
      return true;
    }
  }
  return false;
}

size_t allocated_bytes(int device) {
  size_t bytes = 0;
  for (const Object *object = objects; object; object = object->next) {
    bytes += object->device == device && object->kind == MEMORY && object->alive ? object->size : 0;
  }
  return bytes;
}

Object *allocation_at(uintptr_t address, size_t bytes) {
  for (Object *object = objects; object; object = object->next) {
    uintptr_t offset = address - (uintptr_t)object->data;
    if (object->alive && object->kind == MEMORY && offset < object->size) {
      return bytes <= object->size - offset ? object : NULL;
    }
  }
  return NULL;
}

uint64_t submit(Object *stream) {
  stream->last_use = ++submitted;
  if (!held) {
    finished = submitted;
  }
  return submitted;
}

bool has_finished(const Object *object) { return object->last_use <= finished; }

void wait_until_finished(const Object *object) {
  if (!has_finished(object)) {
    host_waits++;
    finished = object->last_use;
  }
}

// What the tests call, while no other thread is in the driver.

size_t books_calls(const char *prefix) {
  size_t count = 0;
  for (size_t index = 0; calls[index].function; index++) {
    count += starts_with(calls[index].function, prefix) ? calls[index].count : 0;
  }
  return count;
}

void books_hold_work(bool hold) {
  held = hold;
  finished = submitted;
}

size_t books_host_waits(void) { return host_waits; }

bool books_is_alive(uintptr_t handle) {
  for (const Object *object = objects; object; object = object->next) {
    if ((uintptr_t)object == handle) {
      return object->alive;
    }
  }
  return allocation_at(handle, 1);
}

size_t books_objects(void) {
  size_t count = 0;
  pthread_mutex_lock(&lock);
  for (const Object *object = objects; object; object = object->next) {
    bool is_primary = object == primary_contexts[object->device];
    count += object->kind != FUNCTION && !is_primary && exists(object, object->kind);
  }
  pthread_mutex_unlock(&lock);
  return count;
}

size_t books_primary_references(int device) { return primary_references[device]; }

const char *books_take_violation(void) {
  bool had_violation = has_violation;
  has_violation = false;
  return had_violation ? violation : NULL;
}
