// What the driver's functions expect of their arguments, and how they hand work to a stream.
#pragma once

#include "books.h"

enum { LEGACY_STREAM = 1, CAPTURE_UNSUPPORTED = 900 };

Object *current(void);

#define EXPECT_CONTEXT()                                                                           \
  if (!exists(current(), CONTEXT)) {                                                               \
    return violate(INVALID_CONTEXT, "no context is current");                                      \
  }

#define EXPECT(object, kind)                                                                       \
  if (!exists(object, kind)) {                                                                     \
    return violate(INVALID_HANDLE, "the " #object " does not exist");                              \
  }

#define EXPECT_DEVICE(device)                                                                      \
  if ((device) < 0 || (device) >= DEVICES) {                                                       \
    return INVALID_DEVICE;                                                                         \
  }

// A context stands for its own default stream.
#define EXPECT_STREAM(stream)                                                                      \
  EXPECT_CONTEXT()                                                                                 \
  if ((uintptr_t)(stream) <= LEGACY_STREAM) {                                                      \
    (stream) = current();                                                                          \
  } else if (!exists(stream, STREAM) || (stream)->parent != current()) {                           \
    return violate(INVALID_HANDLE, "the stream is not a live one of the current context");         \
  }

// For a call that a capture forbids, unless the thread is in the relaxed mode.
#define EXPECT_NO_CAPTURE()                                                                        \
  if (disturbs_a_capture()) {                                                                      \
    return violate(CAPTURE_UNSUPPORTED, "the call ruins a capture");                               \
  }

#define EXPECT_RUNNING(stream)                                                                     \
  EXPECT_STREAM(stream)                                                                            \
  if ((stream)->graph) {                                                                           \
    return violate(CAPTURE_UNSUPPORTED, "the stream is being captured");                           \
  }

bool disturbs_a_capture(void);

// Rows to copy, or with no source to fill. With no rows it only marks `to` as in use.
typedef struct Work {
  struct Work *next;
  char *to;
  const char *from;
  // Whether that side may be ordinary memory.
  bool to_host, from_host;
  size_t to_pitch, from_pitch, bytes, rows;
  uint32_t pattern;
  // The kernel, if the work stands for one's use of `to`.
  Object *function;
} Work;

// Does the work as this command.
Status perform(const Work *work, uint64_t command);
// Does it as the stream's last command, or adds it to the graph that the stream is capturing.
Status enqueue(Object *stream, Work work);
