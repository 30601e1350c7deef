// What a command owns and does.
#include "command.h"

#include <time.h>

void add_need(Command *command, void *object) {
  command->needs = reallocarray(command->needs, command->need_count + 1, sizeof(Object *));
  if (!command->needs) {
    abort();
  }
  command->needs[command->need_count++] = object;
}

void clear_command(Command *command) {
  if (command->launch.kernel) {
    clReleaseKernel(command->launch.kernel);
  }
  free(command->needs);
}

static void fill(const Command *command) {
  size_t filled = command->pattern_size;
  memcpy(command->destination, command->pattern, filled);
  while (filled < command->bytes) {
    size_t left = command->bytes - filled;
    size_t step = left < filled ? left : filled;
    memcpy(command->destination + filled, command->destination, step);
    filled += step;
  }
}

static void write_timestamp(char *destination) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  uint64_t ticks = (now.tv_sec * 1000000000ULL + now.tv_nsec) / NANOSECONDS_PER_TICK;
  ticks %= 1ULL << TIMESTAMP_BITS;
  memcpy(destination, &ticks, sizeof ticks);
}

static void launch(const Launch *launch, cl_command_queue queue) {
  if (clEnqueueNDRangeKernel(queue, launch->kernel, 3, NULL, launch->global_size,
                             launch->group_size, 0, NULL, NULL) ||
      clFinish(queue)) {
    report_violation("OpenCL could not run the kernel");
  }
}

void run_command(const Command *command, cl_command_queue queue) {
  switch (command->work) {
  case COPY:
    for (size_t row = 0; row <= command->more_rows; row++) {
      memmove(command->destination + row * command->destination_pitch,
              (const char *)command->source + row * command->source_pitch, command->bytes);
    }
    break;
  case TIMESTAMP:
    write_timestamp(command->destination);
    break;
  case FILL:
    fill(command);
    break;
  case LAUNCH:
    launch(&command->launch, queue);
    break;
  case NOTHING:
    break;
  }
}
