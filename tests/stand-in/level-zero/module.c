// Modules and build logs.
#include "kernel.h"

typedef struct _ze_module_build_log_handle_t Log;

struct _ze_module_build_log_handle_t {
  Object object;
  char *text;
};

// A native binary is OpenCL's and then one of these, as the flag must survive in it.
enum { NARROW_MARK = 'n', WIDE_MARK = 'w' };

typedef struct {
  cl_program program;
  bool has_wide_offsets;
  char *options;
  char *log;
} Build;

static Status fail(Build *build, Status status, const char *why, const char *detail) {
  size_t size = strlen(why) + strlen(detail) + 1;
  build->log = allocate(size);
  (void)snprintf(build->log, size, "%s%s", why, detail);
  return status;
}

// Rewrites `build->options` in place, as no flag gets longer.
static Status translate_flags(Build *build, const char *flags) {
  size_t size = strlen(flags) + 1;
  build->options = memcpy(allocate(size), flags, size);
  for (char *flag = build->options; *flag; flag += strspn(flag, " ")) {
    size_t length = strcspn(flag, " ");
    char after = flag[length];
    flag[length] = '\0';
    if (strcmp(flag, "-ze-fp32-correctly-rounded-divide-sqrt") == 0) {
      flag[1] = 'c';
      flag[2] = 'l';
    } else if (strcmp(flag, "-ze-opt-greater-than-4GB-buffer-required") == 0) {
      // The CPU runtime needs no such flag, and knows none.
      memset(flag, ' ', length);
      build->has_wide_offsets = true;
    } else if (strncmp(flag, "-ze", strlen("-ze")) == 0) {
      return fail(build, ZE_RESULT_ERROR_MODULE_BUILD_FAILURE, "unknown build flag ", flag);
    }
    flag += length;
    *flag = after;
  }
  return SUCCESS;
}

enum { HEADER_WORDS = 5, OP_FDIV = 136, OP_ATOMIC_LOAD = 227, OP_ATOMIC_XOR = 242 };

// Whether the input is SPIR-V with an instruction from this range of opcodes.
static bool has_instruction(const ze_module_desc_t *desc, uint32_t first, uint32_t last) {
  const uint32_t *words = (const void *)desc->pInputModule;
  size_t count = desc->format == ZE_MODULE_FORMAT_IL_SPIRV ? desc->inputSize / 4 : 0;
  for (size_t at = HEADER_WORDS; at < count && words[at] >> 16; at += words[at] >> 16) {
    if ((words[at] & 0xffff) >= first && (words[at] & 0xffff) <= last) {
      return true;
    }
  }
  return false;
}

// Capabilities come first in a module, each as an instruction of two words.
static bool declares_wide_numbers(const uint32_t *words, size_t count) {
  enum { OP_CAPABILITY = 0x20011, FLOAT64 = 10, INT64_ATOMICS = 12 };
  for (size_t at = HEADER_WORDS; at + 1 < count && words[at] == OP_CAPABILITY; at += 2) {
    if (words[at + 1] == FLOAT64 || words[at + 1] == INT64_ATOMICS) {
      return true;
    }
  }
  return false;
}

static Status load(Build *build, const ze_module_desc_t *desc) {
  const uint8_t *input = desc->pInputModule;
  if (desc->format == ZE_MODULE_FORMAT_IL_SPIRV) {
    if (is_narrow() && declares_wide_numbers((const void *)input, desc->inputSize / 4)) {
      return fail(build, ZE_RESULT_ERROR_MODULE_BUILD_FAILURE, "no 64-bit floats or atomics", "");
    }
    build->program = clCreateProgramWithIL(opencl.context, input, desc->inputSize, NULL);
    return build->program ? SUCCESS
                          : fail(build, ZE_RESULT_ERROR_MODULE_BUILD_FAILURE, "not SPIR-V", "");
  }
  size_t size = desc->inputSize - 1;
  build->has_wide_offsets = input[size] == WIDE_MARK;
  if (build->has_wide_offsets || input[size] == NARROW_MARK) {
    build->program =
        clCreateProgramWithBinary(opencl.context, 1, &opencl.device, &size, &input, NULL, NULL);
  }
  return build->program
             ? SUCCESS
             : fail(build, ZE_RESULT_ERROR_INVALID_NATIVE_BINARY, "not a native binary", "");
}

static Status compile(Build *build, const ze_module_desc_t *desc) {
  TRY(translate_flags(build, desc->pBuildFlags ? desc->pBuildFlags : ""));
  REQUIRE(!is_dg2() || !has_instruction(desc, OP_FDIV, OP_FDIV) ||
              strstr(build->options, "correctly-rounded"),
          ZE_RESULT_ERROR_MODULE_BUILD_FAILURE, "a division would be approximate");
  TRY(load(build, desc));
  cl_int error = clBuildProgram(build->program, 1, &opencl.device, build->options, NULL, NULL);
  size_t size = 0;
  clGetProgramBuildInfo(build->program, opencl.device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
  build->log = allocate(size + 1);
  clGetProgramBuildInfo(build->program, opencl.device, CL_PROGRAM_BUILD_LOG, size, build->log,
                        NULL);
  return error ? ZE_RESULT_ERROR_MODULE_BUILD_FAILURE : SUCCESS;
}

static void read_kernel_names(Module *module) {
  size_t size = 0;
  clGetProgramInfo(module->program, CL_PROGRAM_KERNEL_NAMES, 0, NULL, &size);
  module->kernel_names = allocate(size + 1);
  clGetProgramInfo(module->program, CL_PROGRAM_KERNEL_NAMES, size, module->kernel_names, NULL);
  char *rest = module->kernel_names;
  while (rest && *strsep(&rest, ";")) {
    module->kernel_count++;
  }
}

API(zeModuleCreate, (ze_context_handle_t context, ze_device_handle_t device, const ze_module_desc_t *desc, Module **created, Log **log), (context, device, desc, created, log)) {
  TRY(check_context_and_device(context, device));
  REQUIRE_STYPE(desc, MODULE_DESC);
  REQUIRE(desc->pInputModule && desc->inputSize, ZE_RESULT_ERROR_INVALID_SIZE,
          "the input is empty");
  if (desc->pConstants && desc->pConstants->numConstants) {
    return UNSUPPORTED;
  }

  // Commands and other threads go on during a build.
  Build build = {0};
  ((Object *)context)->uses++;
  pthread_mutex_unlock(&books_lock);
  Status status = compile(&build, desc);
  pthread_mutex_lock(&books_lock);
  ((Object *)context)->uses--;

  free(build.options);
  if (log) {
    *log = create(sizeof **log, LOG, NULL);
    (*log)->text = build.log;
  } else {
    free(build.log);
  }
  if (!status) {
    Module *module = *created = create(sizeof *module, MODULE, context);
    module->program = build.program;
    module->has_wide_offsets = build.has_wide_offsets;
    module->has_atomics = has_instruction(desc, OP_ATOMIC_LOAD, OP_ATOMIC_XOR);
    read_kernel_names(module);
  } else if (build.program) {
    clReleaseProgram(build.program);
  }
  return status;
}

API(zeModuleDestroy, (Module *module), (module)) {
  TRY(destroy(module, MODULE));
  clReleaseProgram(module->program);
  free(module->kernel_names);
  return SUCCESS;
}

API(zeModuleGetKernelNames, (Module *module, uint32_t *count, const char **names), (module, count, names)) {
  TRY(check_handle(module, MODULE));
  uint32_t written = items_to_write(count, names, module->kernel_count);
  const char *name = module->kernel_names;
  for (uint32_t index = 0; index < written; index++, name += strlen(name) + 1) {
    names[index] = name;
  }
  return SUCCESS;
}

API(zeModuleGetNativeBinary, (Module *module, size_t *size, uint8_t *binary), (module, size, binary)) {
  TRY(check_handle(module, MODULE));
  size_t length = 0;
  clGetProgramInfo(module->program, CL_PROGRAM_BINARY_SIZES, sizeof length, &length, NULL);
  if (binary) {
    REQUIRE(*size > length, ZE_RESULT_ERROR_INVALID_SIZE, "the binary does not fit");
    clGetProgramInfo(module->program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL);
    binary[length] = module->has_wide_offsets ? WIDE_MARK : NARROW_MARK;
  }
  *size = length + 1;
  return SUCCESS;
}

TABLE(Module, ze_module_dditable_t) {
  ENTRY(Module, Create);
  ENTRY(Module, Destroy);
  ENTRY(Module, GetKernelNames);
  ENTRY(Module, GetNativeBinary);
}

API(zeModuleBuildLogGetString, (Log *log, size_t *size, char *text), (log, size, text)) {
  TRY(check_handle(log, LOG));
  return write_text(size, text, log->text);
}

API(zeModuleBuildLogDestroy, (Log *log), (log)) {
  TRY(destroy(log, LOG));
  free(log->text);
  return SUCCESS;
}

TABLE(ModuleBuildLog, ze_module_build_log_dditable_t) {
  ENTRY(ModuleBuildLog, GetString);
  ENTRY(ModuleBuildLog, Destroy);
}
