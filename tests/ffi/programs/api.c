// The C interface, on the default device. With an argument, its kernels come from that bundle file.
#include <pthread.h>
#include <stdatomic.h>

#include "expect.h"

enum { LEN = 8, BYTES = LEN * sizeof(float) };

static sycl_device_t *device;
static sycl_context_t *context;
static sycl_queue_t *queue;

static uint64_t number(const void *handle, sycl_number_t what) {
  uint64_t answer = 0;
  OK(sycl_get_number(handle, what, &answer));
  return answer;
}

static bool has(sycl_aspect_t aspect) {
  bool answer = false;
  OK(sycl_device_has(device, aspect, &answer));
  return answer;
}

static bool equal(const void *first, const void *second) {
  bool answer = false;
  OK(sycl_equal(first, second, &answer));
  return answer;
}

static sycl_buffer_t *buffer_of(const void *data) {
  sycl_buffer_t *buffer = NULL;
  OK(sycl_buffer_create(queue, data, BYTES, SYCL_PLACEMENT_DEVICE, &buffer));
  return buffer;
}

static float element(const sycl_buffer_t *buffer, size_t index) {
  float value = -1;
  OK(sycl_buffer_read(buffer, index * sizeof value, sizeof value, &value));
  return value;
}

static sycl_argument_t words(sycl_argument_kind_t kind, const void *data, size_t count) {
  return (sycl_argument_t){.kind = kind, .data = data, .count = count, .element_size = 4};
}

static sycl_status_t launch(const char *name, size_t items, const sycl_argument_t *arguments,
                            size_t count, sycl_event_t **event) {
  sycl_kernel_t *kernel = NULL;
  OK(sycl_find_kernel(name, NULL, &kernel));
  const sycl_launch_t it = {sizeof it, kernel, 1, {items}, {0}, arguments, count};
  const sycl_status_t status = sycl_queue_launch(queue, &it, event);
  OK(sycl_release(kernel));
  return status;
}

static void count_release(void *count) { atomic_fetch_add((atomic_int *)count, 1); }

static int32_t reject(void *calls, const sycl_device_t *lent) {
  *(int *)calls += number(lent, SYCL_NUMBER_MAX_COMPUTE_UNITS) > 0;
  return -1;
}

static void discovery(void) {
  EXPECT(sycl_version() == SYCL_FFI_VERSION);
  sycl_backend_t backends[8];
  size_t count = 0;
  OK(sycl_get_backends(backends, 8, &count));
  EXPECT(backends[count - 1] == SYCL_BACKEND_ID_NATIVE_CPU);

  sycl_platform_t *listed = NULL, *own = NULL;
  sycl_device_t *first = NULL;
  OK(sycl_get_platforms((sycl_backend_t)number(device, SYCL_NUMBER_BACKEND), &listed, 1, &count));
  OK(sycl_get_devices(listed, &first, 1, &count));
  OK(sycl_device_get_platform(device, &own));
  EXPECT(equal(first, device) && equal(listed, own) && !equal(first, own));
  OK(sycl_release(first) | sycl_release(listed) | sycl_release(own));

  char name[4] = "....";
  OK(sycl_get_text(device, SYCL_TEXT_NAME, name, 3, &count));
  EXPECT(count > 3 && strlen(name) == 2 && name[3] == '.');
  EXPECT(has(SYCL_ASPECT_NATIVE) != has(SYCL_ASPECT_OFFLOAD));

  int calls = 0;
  const sycl_selector_t none = {.size = sizeof none, .score = reject, .data = &calls};
  FAILS(RUNTIME, "its score is -1", sycl_select_device(&none, &first));
  EXPECT(calls > 0 && first == NULL);
  const sycl_aspect_t image = SYCL_ASPECT_IMAGE;
  const sycl_selector_t images = {.size = sizeof images, .required = &image, .required_count = 1};
  FAILS(RUNTIME, "without `image`", sycl_select_device(&images, &first));
}

static void *fail_on_a_thread(void *unused) {
  EXPECT(*sycl_last_error() == 0);
  FAILS(INVALID, "`event` is null", sycl_event_wait(NULL));
  return unused;
}

static void misuse(void) {
  const uint64_t garbage[8] = {0};
  sycl_queue_t *made = queue;
  uint64_t answer = 0;
  FAILS(INVALID, "is a device, and must be a queue", sycl_queue_wait((sycl_queue_t *)device));
  FAILS(INVALID, "no handle", sycl_queue_wait((const sycl_queue_t *)garbage));
  FAILS(INVALID, "no handle", sycl_release(garbage));
  FAILS(INVALID, "`result` is null", sycl_queue_create(NULL, device, 0, NULL));
  FAILS(INVALID, "`flags` cannot be 6", sycl_queue_create(NULL, device, 6, &made));
  EXPECT(made == NULL);
  FAILS(INVALID, "no answer", sycl_get_number(queue, SYCL_NUMBER_BYTES, &answer));
  FAILS(INVALID, "`list` is null", sycl_get_devices(context, NULL, 1, &(size_t){0}));
  FAILS(INVALID, "absent.sycl", sycl_install_file("absent.sycl"));
  FAILS(INVALID, "not a bundle", sycl_install_bytes("hello", 5));
  OK(sycl_release(NULL));

  FAILS(INVALID, "`queue` is null", sycl_queue_wait(NULL));
  pthread_t thread = 0;
  EXPECT(pthread_create(&thread, NULL, fail_on_a_thread, NULL) == 0);
  EXPECT(pthread_join(thread, NULL) == 0 && strstr(sycl_last_error(), "`queue` is null"));
}

static void structs_grow(void) {
  struct {
    sycl_selector_t known;
    size_t later;
  } newer = {{.size = sizeof newer}, 0};
  sycl_device_t *chosen = NULL;
  OK(sycl_select_device(&newer.known, &chosen));
  EXPECT(equal(chosen, device));
  OK(sycl_release(chosen));
  newer.later = 1;
  FAILS(FEATURE_NOT_SUPPORTED, "later release", sycl_select_device(&newer.known, &chosen));
  newer.known.size = 0;
  FAILS(INVALID, "sizeof", sycl_select_device(&newer.known, &chosen));
}

static void buffers(void) {
  const float values[LEN] = {0, 1, 2, 3, 4, 5, 6, 7}, pair[2] = {8, 9}, a = 2;
  sycl_buffer_t *x = buffer_of(values), *y = buffer_of(NULL);
  EXPECT(number(y, SYCL_NUMBER_BYTES) == BYTES && element(y, 7) == 0);
  OK(sycl_queue_fill_buffer(queue, y, 4, 16, pair, sizeof pair, NULL));
  OK(sycl_queue_copy_buffer(queue, y, 24, x, 8, 8, NULL));
  OK(sycl_buffer_write(y, 0, 4, &values[5]));
  EXPECT(element(y, 0) == 5 && element(y, 4) == 9 && element(y, 5) == 0 && element(y, 7) == 3);
  FAILS(INVALID, "Stay inside", sycl_buffer_read(y, SIZE_MAX, 4, &(float){0}));
  FAILS(INVALID, "divides", sycl_queue_fill_buffer(queue, y, 0, 12, pair, sizeof pair, NULL));
  FAILS(INVALID, "overlap", sycl_queue_copy_buffer(queue, y, 0, y, 4, 8, NULL));

  // Two halves of one buffer may be an input and an output.
  sycl_argument_t arguments[] = {words(SYCL_ARGUMENT_VALUE, &a, 1),
                                 words(SYCL_ARGUMENT_BUFFER, x, 4),
                                 words(SYCL_ARGUMENT_BUFFER, x, 4)};
  arguments[2].offset = 4;
  OK(launch(" SAXPY ", 4, arguments, 3, NULL));
  EXPECT(element(x, 3) == 3 && element(x, 7) == 13);
  arguments[2].offset = 3;
  FAILS(KERNEL_ARGUMENT, "writes `y`, which overlaps `x`", launch("saxpy", 4, arguments, 3, NULL));
  arguments[2].offset = 5;
  FAILS(INVALID, "argument 2", launch("saxpy", 4, arguments, 3, NULL));
  OK(sycl_release(x) | sycl_release(y));
}

static void wrong_arguments(void) {
  const float a = 2;
  sycl_buffer_t *x = buffer_of(NULL), *y = buffer_of(NULL);
  const sycl_argument_t right[] = {words(SYCL_ARGUMENT_VALUE, &a, 1),
                                   words(SYCL_ARGUMENT_BUFFER, x, LEN),
                                   words(SYCL_ARGUMENT_BUFFER, y, LEN)};
  const struct {
    size_t index;
    sycl_argument_t wrong;
    sycl_status_t status;
    const char *words;
  } cases[] = {
      {0,
       {SYCL_ARGUMENT_VALUE, 0, &a, 1, 2, 0},
       SYCL_ERROR_KERNEL_ARGUMENT,
       "`a` has a type of 4 bytes"},
      {0,
       {SYCL_ARGUMENT_VALUE, SYCL_ARGUMENT_I32, &a, 1, 4, 0},
       SYCL_ERROR_KERNEL_ARGUMENT,
       "`a` takes `f32`, and is given `i32`"},
      {1,
       {SYCL_ARGUMENT_BUFFER, SYCL_ARGUMENT_U32, x, LEN, 4, 0},
       SYCL_ERROR_KERNEL_ARGUMENT,
       "given `u32`"},
      {1, {SYCL_ARGUMENT_BUFFER, 0xf00, x, LEN, 4, 0}, SYCL_ERROR_INVALID, "`flags` cannot be"},
      {0, words(SYCL_ARGUMENT_VALUE, NULL, 1), SYCL_ERROR_INVALID, "is null"},
      {0, right[1], SYCL_ERROR_KERNEL_ARGUMENT, "`a` takes a value"},
      {1, right[0], SYCL_ERROR_KERNEL_ARGUMENT, "`x` takes a buffer"},
      {1, right[2], SYCL_ERROR_KERNEL_ARGUMENT, "overlaps"},
      {1, {SYCL_ARGUMENT_BUFFER, 0, x, LEN, 2, 0}, SYCL_ERROR_KERNEL_ARGUMENT, "given one of 2"},
      {1, words(SYCL_ARGUMENT_BUFFER, x, 4), SYCL_ERROR_KERNEL_ARGUMENT, "`x` has 4 elements"},
      {1, words(SYCL_ARGUMENT_BUFFER, queue, LEN), SYCL_ERROR_INVALID, "must be a buffer"},
      {1, words(SYCL_ARGUMENT_POINTER, NULL, LEN), SYCL_ERROR_KERNEL_ARGUMENT, "`x` is null"},
      {1, words(SYCL_ARGUMENT_POINTER, &a, SIZE_MAX), SYCL_ERROR_KERNEL_ARGUMENT, "no memory has"},
      {1, words(9, x, LEN), SYCL_ERROR_INVALID, "`kind` cannot be 9"},
      {2,
       {SYCL_ARGUMENT_BUFFER, SYCL_ARGUMENT_READ_ONLY, y, LEN, 4, 0},
       SYCL_ERROR_KERNEL_ARGUMENT,
       "may write"},
      {2,
       {SYCL_ARGUMENT_BUFFER, SYCL_ARGUMENT_OVERWRITE, y, LEN, 4, 0},
       SYCL_ERROR_KERNEL_ARGUMENT,
       "no reducer"},
  };
  for (size_t each = 0; each < sizeof cases / sizeof *cases; each++) {
    sycl_argument_t arguments[] = {right[0], right[1], right[2]};
    arguments[cases[each].index] = cases[each].wrong;
    const sycl_status_t status = launch("saxpy", LEN, arguments, 3, NULL);
    expect_status(status, cases[each].status, cases[each].words, cases[each].words, __LINE__);
  }
  FAILS(KERNEL_ARGUMENT, "3 parameters (a, x, y)", launch("saxpy", LEN, right, 2, NULL));
  FAILS(KERNEL_ARGUMENT, "at most 128", launch("saxpy", LEN, right, SIZE_MAX, NULL));
  FAILS(INVALID, "is null", launch("saxpy", LEN, NULL, 3, NULL));
  FAILS(INVALID, "`launch` is null", sycl_queue_launch(queue, NULL, NULL));
  sycl_kernel_t *kernel = NULL;
  OK(sycl_find_kernel("reverse_groups", "NdItem<1>, element_mut u32, local u32", &kernel));
  OK(sycl_release(kernel));
  OK(sycl_find_kernel("double",
                      "value {by: {0: f32, 1: f32}, default: [u16; 2], größe: f32}, element_mut "
                      "{0: f32, 1: f32}, element_mut u32",
                      &kernel));
  OK(sycl_release(kernel));
  FAILS(INVALID, "Choose from saxpy, gather", sycl_find_kernel("daxpy", NULL, &kernel));
  FAILS(KERNEL_ARGUMENT, "takes (value f32, element f32, element_mut f32)",
        sycl_find_kernel("saxpy", "value f64", &kernel));
  OK(sycl_release(x) | sycl_release(y));
}

static void pointers(void) {
  float *x = NULL;
  const sycl_status_t status =
      sycl_malloc(context, device, 2 * (size_t)BYTES, 4096, SYCL_PLACEMENT_DEVICE, (void **)&x);
  if (!has(SYCL_ASPECT_USM_DEVICE_ALLOCATIONS)) {
    FAILS(FEATURE_NOT_SUPPORTED, "no pointers to device memory", status);
    return;
  }
  EXPECT(status == SYCL_SUCCESS && (uintptr_t)x % 4096 == 0);
  sycl_placement_t placement = 0;
  OK(sycl_get_placement(context, x + LEN, &placement));
  EXPECT(placement == SYCL_PLACEMENT_DEVICE);

  float values[LEN] = {0, 1, 2, 3, 4, 5, 6, 7};
  const float a = 2, one = 1;
  OK(sycl_queue_memcpy(queue, x, values, BYTES, NULL));
  OK(sycl_queue_fill(queue, x + LEN, BYTES, &one, sizeof one, NULL));
  sycl_argument_t arguments[] = {words(SYCL_ARGUMENT_VALUE, &a, 1),
                                 words(SYCL_ARGUMENT_POINTER, x + 1, LEN - 1),
                                 words(SYCL_ARGUMENT_POINTER, x + LEN, LEN - 1)};
  OK(launch("saxpy", LEN - 1, arguments, 3, NULL));
  OK(sycl_queue_memcpy(queue, values, x + LEN, BYTES, NULL));
  arguments[2].data = x + 2;
  FAILS(KERNEL_ARGUMENT, "overlaps", launch("saxpy", LEN - 1, arguments, 3, NULL));
  arguments[2].data = (char *)(x + LEN) + 1;
  FAILS(KERNEL_ARGUMENT, "multiple of 4", launch("saxpy", LEN - 1, arguments, 3, NULL));
  FAILS(INVALID, "overlap", sycl_queue_memcpy(queue, x, x + 1, BYTES, NULL));
  FAILS(INVALID, "`from` is null", sycl_queue_memcpy(queue, x, NULL, BYTES, NULL));
  FAILS(INVALID, "no allocation that starts there", sycl_free(context, x + 1));

  // The memory outlives the commands.
  OK(sycl_free(context, x));
  OK(sycl_queue_wait(queue));
  EXPECT(values[0] == 3 && values[6] == 15 && values[7] == 1);
  FAILS(INVALID, "Free each once", sycl_free(context, x));
  FAILS(MEMORY_ALLOCATION, "at most",
        sycl_malloc(context, device, SIZE_MAX / 4, 0, SYCL_PLACEMENT_DEVICE, (void **)&x));
}

static void remember(void *into, sycl_status_t status, const char *message) {
  *(bool *)into = status == SYCL_ERROR_KERNEL && strstr(message, "`gather`");
}

static void faults(void) {
  const uint32_t indices[LEN] = {0, 1, 2, LEN};
  sycl_buffer_t *from = buffer_of(indices), *to = buffer_of(NULL);
  const sycl_argument_t arguments[] = {words(SYCL_ARGUMENT_BUFFER, from, LEN),
                                       words(SYCL_ARGUMENT_BUFFER, from, LEN),
                                       words(SYCL_ARGUMENT_BUFFER, to, LEN)};
  sycl_event_t *event = NULL;
  bool is_finished = false;
  OK(launch("gather", LEN, arguments, 3, &event));
  OK(sycl_event_finish(event) | sycl_queue_finish(queue));
  FAILS(KERNEL, "kernels.rs:", sycl_queue_poll(queue, &is_finished));
  OK(sycl_queue_poll(queue, &is_finished));
  EXPECT(is_finished && number(event, SYCL_NUMBER_IS_FINISHED) == 1);
  FAILS(KERNEL, "`gather` faulted", sycl_event_wait(event));
  FAILS(KERNEL, "`gather` faulted", sycl_buffer_read(to, 0, 4, &(float){0}));

  bool was_handled = false;
  sycl_queue_t *first = queue;
  OK(sycl_queue_create(context, device, 0, &queue));
  OK(sycl_queue_set_error_handler(queue, remember, &was_handled, NULL));
  OK(launch("gather", LEN, arguments, 3, NULL));
  OK(sycl_release(queue));
  queue = first;
  EXPECT(was_handled);
  OK(sycl_release(event) | sycl_release(from) | sycl_release(to));
}

static sycl_status_t sum_and_fail(void *unused, const sycl_task_view_t *view) {
  const float *from = view->memory[0];
  *(float *)view->memory[1] = from[0] + from[1];
  FAILS(INVALID, "could never end", sycl_queue_wait(queue));
  return unused ? sycl_set_error(SYCL_ERROR_ACCESSOR, "as planned") : SYCL_SUCCESS;
}

static sycl_status_t note_handles(void *into, const sycl_task_view_t *view) {
  sycl_native_t *handles = into;
  handles[0] = view->queue;
  handles[1] = (sycl_native_t)view->memory[0];
  return SYCL_SUCCESS;
}

static void tasks(void) {
  const float values[LEN] = {0, 1, 2, 3};
  sycl_buffer_t *x = buffer_of(values);
  sycl_access_t accesses[] = {{x, 8, 8, SYCL_ACCESS_READ}, {x, 0, 4, SYCL_ACCESS_WRITE}};
  sycl_task_t task = {sizeof task, sum_and_fail, NULL, NULL, accesses, 2};
  OK(sycl_queue_host_task(queue, &task, NULL));
  EXPECT(element(x, 0) == 5);

  atomic_int releases = 0;
  task.data = &releases;
  task.release = count_release;
  OK(sycl_queue_host_task(queue, &task, NULL));
  FAILS(ACCESSOR, "as planned", sycl_queue_wait(queue));
  EXPECT(releases == 1);
  accesses[1].bytes = 12;
  FAILS(INVALID, "overlap", sycl_queue_host_task(queue, &task, NULL));
  FAILS(INVALID, "`queue` is null", sycl_queue_host_task(NULL, &task, NULL));
  EXPECT(releases == 3);
  OK(sycl_release(x));
}

static void native_handles(void) {
  const sycl_backend_t backend = (sycl_backend_t)number(queue, SYCL_NUMBER_BACKEND);
  const float values[LEN] = {7};
  sycl_buffer_t *x = buffer_of(values), *again = NULL;
  sycl_native_t seen[2] = {0}, native = 0;
  const sycl_task_t task = {
      sizeof task, note_handles, seen, NULL, &(sycl_access_t){x, 0, BYTES, SYCL_ACCESS_READ}, 1};
  if (backend == SYCL_BACKEND_ID_NATIVE_CPU) {
    FAILS(FEATURE_NOT_SUPPORTED, "no native handle", sycl_queue_native_command(queue, &task, NULL));
    FAILS(BACKEND_MISMATCH, "belongs to", sycl_get_native(queue, SYCL_BACKEND_ID_CUDA, &native));
    OK(sycl_release(x));
    return;
  }
  OK(sycl_queue_native_command(queue, &task, NULL));
  OK(sycl_get_native(queue, backend, &native));
  EXPECT(native == seen[0]);

  sycl_ownership_t ownership = 0;
  OK(sycl_retain(x));
  FAILS(INVALID, "other references",
        sycl_buffer_into_native(x, queue, backend, &native, &ownership));
  OK(sycl_release(x));
  OK(sycl_buffer_into_native(x, queue, backend, &native, &ownership));
  EXPECT(native == seen[1] && ownership == SYCL_OWNERSHIP_TRANSFER);
  FAILS(INVALID, "given its memory up", sycl_buffer_read(x, 0, 4, &(float){0}));
  OK(sycl_release(x));

  atomic_int releases = 0;
  sycl_import_t import = {.size = sizeof import, .backend = backend, .handle = native};
  FAILS(INVALID, "`import->ownership` cannot be 0", sycl_buffer_import(&import, BYTES, queue, &x));
  import = (sycl_import_t){sizeof import, backend,  SYCL_OWNERSHIP_GUARD, native, 0,
                           count_release, &releases};
  FAILS(INVALID, "`queue` is null", sycl_buffer_import(&import, BYTES, NULL, &x));
  OK(sycl_buffer_import(&import, BYTES, queue, &x));
  EXPECT(element(x, 0) == 7 && releases == 1);
  OK(sycl_release(x) | sycl_queue_wait(queue));
  EXPECT(releases == 2);

  import = (sycl_import_t){sizeof import, backend, SYCL_OWNERSHIP_TRANSFER, native, 0, NULL, NULL};
  OK(sycl_buffer_import(&import, BYTES, queue, &again));
  const float a = 2;
  x = buffer_of(NULL);
  const sycl_argument_t arguments[] = {words(SYCL_ARGUMENT_VALUE, &a, 1),
                                       words(SYCL_ARGUMENT_NATIVE, (void *)native, LEN),
                                       words(SYCL_ARGUMENT_BUFFER, x, LEN)};
  OK(launch("saxpy", LEN, arguments, 3, NULL));
  EXPECT(element(x, 0) == 14);
  OK(sycl_release(x) | sycl_release(again));
}

int main(int count, char **arguments) {
  if (count > 1) {
    OK(sycl_install_file(arguments[1]));
  }
  OK(sycl_select_device(NULL, &device));
  OK(sycl_context_create(&device, 1, &context));
  OK(sycl_queue_create(context, device, 0, &queue));
  discovery();
  misuse();
  structs_grow();
  buffers();
  wrong_arguments();
  pointers();
  faults();
  tasks();
  native_handles();
  OK(sycl_release(device) | sycl_release(context) | sycl_release(queue));
  return 0;
}
