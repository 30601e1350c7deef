// The bookkeeping behind the CUDA stand-in. One lock guards all of it.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <time.h>

typedef unsigned Status;

enum { SUCCESS, INVALID_VALUE, OUT_OF_MEMORY, INVALID_DEVICE = 101, INVALID_CONTEXT = 201 };
enum { NO_BINARY_FOR_GPU = 209, INVALID_HANDLE = 400, NOT_FOUND = 500, NOT_READY = 600 };
enum { DEVICES = 2 };

typedef enum { CONTEXT, STREAM, EVENT, MEMORY, MODULE, FUNCTION, GRAPH, INSTANCE } Kind;

// An object is never freed, so a handle that was destroyed is always recognised.
typedef struct Object {
  struct Object *next;
  // The context that it is in, or a function's module.
  struct Object *parent;
  Kind kind;
  bool alive;
  int device;
  // The number of the last command that uses it.
  uint64_t last_use;
  // An allocation's bytes, a module's source, or a function's parameter list inside that.
  char *data;
  size_t size;
  // Where an allocation is, if not on the device.
  bool is_on_host, is_managed;
  // The dynamic shared memory that a function has opted in to, or zero.
  int shared_bytes;
  // A function's preferred carve-out of shared memory.
  int carve_out;
  // When an event was recorded.
  struct timespec time;
  // The graph that a stream is capturing, and a graph's work.
  struct Object *graph;
  struct Work *work;
} Object;

extern Object *primary_contexts[DEVICES];
extern size_t primary_references[DEVICES];

// Takes the lock, counts the call, and returns the failure that a test planned for it.
Status begin_call(const char *function);
Status end_call(Status status);

// Defines an exported function, whose body runs under the lock unless it is made to fail.
#define API(name, parameters, arguments)                                                           \
  static Status name##_body parameters;                                                            \
  Status name parameters {                                                                         \
    Status planned = begin_call(#name);                                                            \
    return end_call(planned ? planned : name##_body arguments);                                    \
  }                                                                                                \
  static Status name##_body parameters

// Records a breach of the driver's rules, and returns `status`.
Status violate(Status status, const char *what);

Object *create(Kind kind, Object *parent);
bool exists(const Object *object, Kind kind);
bool has_children(const Object *parent);
size_t allocated_bytes(int device);
// The live allocation that holds these bytes, or NULL.
Object *allocation_at(uintptr_t address, size_t bytes);

// Commands finish in the order of their numbers, which is one that every program allows.
uint64_t submit(Object *stream);
bool has_finished(const Object *object);
void wait_until_finished(const Object *object);
