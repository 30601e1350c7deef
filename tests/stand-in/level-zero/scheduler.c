// Runs commands in the order that is least kind to a caller who forgot a wait.
//
// Commands linger until the host waits or a moment has passed, and are then released as a batch. Of
// the released commands of all streams, the newest that may run goes first. They run one at a time,
// which makes the wrong result repeatable, except that a slow one is overtaken.
#include "command.h"

#include <time.h>

#define NEVER UINT64_MAX
#define SECOND UINT64_C(1000000000)
#define LINGER (SECOND / 2000)
#define SLOW (SECOND / 200)
#define EXIT_PATIENCE (10 * SECOND)

enum { MAX_WORKERS = 8, LOOKAHEAD = 64 };

static pthread_cond_t work_changed = PTHREAD_COND_INITIALIZER;
static pthread_cond_t progress = PTHREAD_COND_INITIALIZER;

static Stream *busy_streams;
// Numbers of commands.
static uint64_t submitted, released;
// When the lingering commands are due, and when the command that started last counts as slow.
static uint64_t release_time = NEVER, overtake_time;
static size_t workers, idle_workers, workers_with_alarm, running_commands;
static bool is_exiting;
static _Thread_local bool is_exiting_thread;

static uint64_t now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * SECOND + time.tv_nsec;
}

static void sleep_until(pthread_cond_t *condition, uint64_t deadline) {
  struct timespec time = {(time_t)(deadline / SECOND), (long)(deadline % SECOND)};
  pthread_cond_clockwait(condition, &books_lock, CLOCK_MONOTONIC, &time);
}

static bool is_first_on_its_engine(const Command *command) {
  for (const Stream *stream = busy_streams; stream; stream = stream->next) {
    const Command *oldest = stream->first;
    if (oldest->list->ordinal == command->list->ordinal && oldest->number < command->number) {
      return false;
    }
  }
  return true;
}

static bool may_start(const Command *command) {
  if (is_dg2() && !is_first_on_its_engine(command)) {
    return false;
  }
  const Command *earlier = command->earlier;
  bool follows_in_list = earlier && command->list->in_order && earlier->list == command->list;
  if (command->has_started || follows_in_list || (earlier && command->waits_for_earlier)) {
    return false;
  }
  for (size_t index = 0; index < command->need_count; index++) {
    const Object *need = command->needs[index];
    const Event *event = need->kind == EVENT ? (const Event *)need : NULL;
    if (event && event != command->signal && event->state != SIGNALLED) {
      return false;
    }
  }
  return true;
}

static Command *newest_runnable_in(const Stream *stream) {
  Command *newest = NULL;
  size_t seen = 0;
  for (Command *command = stream->first; command && command->number <= released;
       command = command->later) {
    newest = may_start(command) ? command : newest;
    // Looking through all of a long stream for each command would take quadratic time.
    if (stream->in_order || command->holds_later || (++seen >= LOOKAHEAD && newest)) {
      break;
    }
  }
  return newest;
}

static Command *newest_runnable(void) {
  Command *newest = NULL;
  for (const Stream *stream = busy_streams; stream; stream = stream->next) {
    Command *command = newest_runnable_in(stream);
    if (command && (!newest || command->number > newest->number)) {
      newest = command;
    }
  }
  return newest;
}

// Returns the command to start, or else sets when to look again.
static Command *choose(uint64_t *alarm) {
  if (is_exiting || !busy_streams) {
    *alarm = NEVER;
    return NULL;
  }
  uint64_t time = now();
  if (time < overtake_time) {
    *alarm = overtake_time;
    return NULL;
  }
  Command *command = newest_runnable();
  // A batch is used up before the next is released, so that old commands do not starve.
  if (!command && time >= release_time) {
    released = submitted;
    release_time = NEVER;
    command = newest_runnable();
  }
  *alarm = release_time;
  return command;
}

static void leave_stream(Command *command) {
  Stream *stream = command->stream;
  *(command->earlier ? &command->earlier->later : &stream->first) = command->later;
  *(command->later ? &command->later->earlier : &stream->last) = command->earlier;
  if (!stream->first) {
    for (Stream **link = &busy_streams; *link; link = &(*link)->next) {
      if (*link == stream) {
        *link = stream->next;
        return;
      }
    }
  }
}

// All under the lock, so whoever sees the signal also sees that nothing is in use any more.
static void finish(Command *command) {
  leave_stream(command);
  for (size_t index = 0; index < command->need_count; index++) {
    command->needs[index]->uses--;
  }
  if (command->signal) {
    command->signal->state = SIGNALLED;
  }
  if (command->list->is_immediate) {
    clear_command(command);
    free(command);
  }
  pthread_cond_broadcast(&progress);
}

static void *work(void *queue);

static void start_worker(void) {
  cl_command_queue queue =
      clCreateCommandQueueWithProperties(opencl.context, opencl.device, NULL, NULL);
  pthread_t thread;
  if (!queue || pthread_create(&thread, NULL, work, queue)) {
    abort();
  }
  pthread_detach(thread);
  workers++;
  idle_workers++;
}

static void wake_worker(void) {
  if (idle_workers) {
    pthread_cond_signal(&work_changed);
  } else if (workers < MAX_WORKERS && !is_exiting) {
    start_worker();
  }
}

// Sees to it that some worker looks at the streams soon.
static void keep_watch(void) {
  if (!workers_with_alarm) {
    wake_worker();
  }
}

static void run_unlocked(Command *command, cl_command_queue queue) {
  command->has_started = true;
  uint64_t slow_time = overtake_time = now() + SLOW;
  idle_workers--;
  running_commands++;
  if (busy_streams->next || command->earlier || command->later) {
    keep_watch();
  }
  pthread_mutex_unlock(&books_lock);
  run_command(command, queue);
  pthread_mutex_lock(&books_lock);
  running_commands--;
  idle_workers++;
  if (overtake_time == slow_time) {
    overtake_time = 0;
  }
}

static void *work(void *queue) {
  pthread_mutex_lock(&books_lock);
  for (;;) {
    uint64_t alarm = NEVER;
    Command *command = choose(&alarm);
    if (!command) {
      workers_with_alarm += alarm != NEVER;
      sleep_until(&work_changed, alarm);
      workers_with_alarm -= alarm != NEVER;
      continue;
    }
    if (command->work != NOTHING) {
      run_unlocked(command, queue);
    }
    finish(command);
  }
  return NULL;
}

// The OpenCL runtime is about to be torn down, and must not be in use then.
static void stop_workers(void) {
  pthread_mutex_lock(&books_lock);
  is_exiting = is_exiting_thread = true;
  uint64_t deadline = now() + EXIT_PATIENCE;
  while (running_commands && now() < deadline) {
    sleep_until(&progress, deadline);
  }
  pthread_mutex_unlock(&books_lock);
}

void submit(Stream *stream, Command *command) {
  if (!submitted) {
    (void)atexit(stop_workers);
  }
  for (size_t index = 0; index < command->need_count; index++) {
    command->needs[index]->uses++;
  }
  if (!stream->first) {
    stream->next = busy_streams;
    busy_streams = stream;
  }
  command->stream = stream;
  command->earlier = stream->last;
  command->later = NULL;
  command->number = ++submitted;
  command->has_started = false;
  *(stream->last ? &stream->last->later : &stream->first) = command;
  stream->last = command;
  if (release_time == NEVER) {
    release_time = now() + LINGER;
  }
  keep_watch();
}

void signal_from_host(Event *event) {
  event->state = SIGNALLED;
  pthread_cond_broadcast(&progress);
  if (busy_streams) {
    wake_worker();
  }
}

typedef bool Condition(const void *subject, uint64_t last_number);

static Status wait_until(Condition *is_done, const void *subject, uint64_t timeout) {
  uint64_t last_number = submitted;
  uint64_t start = now();
  uint64_t deadline = timeout < NEVER - start ? start + timeout : NEVER;
  if (timeout && release_time != NEVER && !is_done(subject, last_number)) {
    release_time = start;
    wake_worker();
  }
  while (!is_done(subject, last_number)) {
    if (is_exiting_thread) {
      return ZE_RESULT_ERROR_DEVICE_LOST;
    }
    if (now() >= deadline) {
      return ZE_RESULT_NOT_READY;
    }
    sleep_until(&progress, deadline);
  }
  return SUCCESS;
}

static bool is_signalled(const void *event, uint64_t last_number) {
  return ((const Event *)event)->state == SIGNALLED;
}

static bool has_passed(const void *stream, uint64_t last_number) {
  const Command *oldest = ((const Stream *)stream)->first;
  return !oldest || oldest->number > last_number;
}

Status wait_for_event(const Event *event, uint64_t timeout) {
  return wait_until(is_signalled, event, timeout);
}

Status wait_for_stream(const Stream *stream, uint64_t timeout) {
  return wait_until(has_passed, stream, timeout);
}
