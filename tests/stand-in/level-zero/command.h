// Commands, the lists that they are appended to, and the events between them.
#pragma once

#include "device.h"

#pragma GCC visibility push(hidden)

typedef struct _ze_event_handle_t Event;
typedef struct _ze_command_list_handle_t List;
typedef struct Command Command;

typedef enum { UNSIGNALLED, PENDING, SIGNALLED } EventState;

struct _ze_event_handle_t {
  Object object;
  uint32_t index;
  bool reaches_host;
  EventState state;
};

// The unfinished commands of a queue or an immediate list, oldest first.
typedef struct Stream {
  // The next stream that is not empty.
  struct Stream *next;
  Command *first, *last;
  bool in_order;
} Stream;

struct _ze_command_list_handle_t {
  Object object;
  uint32_t ordinal;
  bool is_immediate, is_closed, in_order;
  // Only an immediate list uses its stream, and only a regular one records.
  Stream stream;
  Command *first_recorded, *last_recorded;
};

typedef enum { NOTHING, COPY, FILL, TIMESTAMP, LAUNCH } Work;

typedef struct {
  // A clone, which keeps the arguments as they were.
  cl_kernel kernel;
  size_t global_size[3], group_size[3];
} Launch;

struct Command {
  Work work;
  char *destination;
  const void *source;
  size_t bytes;
  // A copy's rows after the first.
  size_t more_rows, destination_pitch, source_pitch;
  char pattern[MAX_PATTERN];
  size_t pattern_size;
  Launch launch;

  bool waits_for_earlier, holds_later;
  Event *signal;
  // Everything that must outlive it. The events among these, but for `signal`, are what it awaits.
  Object **needs;
  size_t need_count;

  List *list;
  Command *next_recorded;

  // Set at each submission.
  Stream *stream;
  Command *earlier, *later;
  uint64_t number;
  bool has_started;
};

void add_need(Command *command, void *object);
// Frees what the command owns, which does not include the structure itself.
void clear_command(Command *command);
// Does the work, without the lock.
void run_command(const Command *command, cl_command_queue queue);

// Makes the caller the one that will signal the event, if there is an event.
Status claim_signal(Event *event);
// Checks a descriptor of a queue or an immediate list, and sets the stream up for it.
Status open_stream(Stream *stream, const ze_command_queue_desc_t *desc);
void add_append_entries(ze_command_list_dditable_t *table);

// The scheduler. The command's signal must be claimed. An immediate list's command is freed when it
// finishes.
void submit(Stream *stream, Command *command);
void signal_from_host(Event *event);
// These give up the lock while they wait, and return ZE_RESULT_NOT_READY after `timeout` ns.
Status wait_for_event(const Event *event, uint64_t timeout);
Status wait_for_stream(const Stream *stream, uint64_t timeout);

#pragma GCC visibility pop
