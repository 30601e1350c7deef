// Modules and their kernels.
#pragma once

#include "command.h"

#pragma GCC visibility push(hidden)

typedef struct _ze_module_handle_t Module;
typedef struct _ze_kernel_handle_t Kernel;

struct _ze_module_handle_t {
  Object object;
  cl_program program;
  // Whether its kernels can address an allocation above 4 GiB.
  bool has_wide_offsets;
  bool has_atomics;
  // One after another, each with its terminator.
  char *kernel_names;
  uint32_t kernel_count;
};

// Gives the command the kernel's arguments and group size as they are now.
Status capture_launch(Command *command, Kernel *kernel, const ze_group_count_t *groups);

#pragma GCC visibility pop
