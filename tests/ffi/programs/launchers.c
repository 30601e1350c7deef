// The typed C launchers, on the default device. With an argument, its kernels come from that bundle
// file.
#define SYCL_DEFINE_LAUNCHERS
#include <kernels_c.h>

#include "expect.h"

static sycl_device_t *device;
static sycl_context_t *context;
static sycl_queue_t *queue;

static void *on_device(const void *data, size_t bytes) {
  void *pointer = NULL;
  OK(sycl_malloc(context, device, bytes, 0, SYCL_PLACEMENT_DEVICE, &pointer));
  OK(sycl_queue_memcpy(queue, pointer, data, bytes, NULL));
  OK(sycl_queue_wait(queue));
  return pointer;
}

// Frees the memory too.
static bool holds(void *pointer, const void *wanted, size_t bytes) {
  char actual[64];
  OK(sycl_queue_memcpy(queue, actual, pointer, bytes, NULL));
  OK(sycl_queue_wait(queue));
  OK(sycl_free(context, pointer));
  return memcmp(actual, wanted, bytes) == 0;
}

#define ON_DEVICE(type, ...) on_device((type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}))
#define HOLDS(pointer, type, ...)                                                                  \
  EXPECT(holds(pointer, (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__})))

static void numbers(void) {
  float *x = ON_DEVICE(float, 1, 2, 10, 20);
  sycl_event_t *event = NULL;
  OK(kernels_saxpy(queue, 2, 3, x, 2, x + 2, 2, &event));
  EXPECT(event != NULL);
  OK(sycl_release(event));
  FAILS(KERNEL_ARGUMENT, "`y`", kernels_saxpy(queue, 2, 3, x, 2, x + 2, 1, &event));
  EXPECT(event == NULL);
  FAILS(KERNEL_ARGUMENT, "`y`", kernels_saxpy(queue, 2, 3, x, 2, x + 1, 2, NULL));
  FAILS(INVALID, "`queue` is null", kernels_saxpy(NULL, 2, 3, x, 2, x + 2, 2, NULL));
  HOLDS(x, float, 1, 2, 13, 26);
}

static void ranges(void) {
  uint32_t *ids = ON_DEVICE(uint32_t, 9, 9, 9, 9);
  OK(kernels_number(queue, 1, 2, ids, 2, NULL));
  HOLDS(ids, uint32_t, 0, 0, 0, 1);
  uint32_t *x = ON_DEVICE(uint32_t, 1, 2, 3, 4);
  OK(kernels_reverse_groups(queue, 4, 2, x, 4, 2, NULL));
  HOLDS(x, uint32_t, 2, 1, 4, 3);
}

static void reducers(void) {
  uint32_t *values = ON_DEVICE(uint32_t, 1, 5), *bins = ON_DEVICE(uint32_t, 0, 0, 0, 0);
  uint32_t *totals = ON_DEVICE(uint32_t, 100, 100);
  OK(kernels_tally(queue, 2, values, 2, bins, 4, totals, false, NULL));
  OK(kernels_tally(queue, 2, values, 2, bins, 4, totals + 1, true, NULL));
#define VIEW(first, count) (&(sycl_view_t){SYCL_ARGUMENT_POINTER, first, 0, 1, {count}, {1}})
  OK(kernels_tally_on_views(queue, 1, VIEW(values, 1), VIEW(bins, 4), VIEW(totals, 1), false,
                            NULL));
  HOLDS(totals, uint32_t, 107, 6);
  HOLDS(bins, uint32_t, 0, 5, 0, 0);
  HOLDS(values, uint32_t, 1, 5);
}

static void structs(void) {
  _Static_assert(_Alignof(kernels_Motion) == 16, "as in Rust");
  const kernels_Motion motion = {.by = {10, 20}, .default_ = {5, 6}, .gr_e = 0.5F};
  kernels_Point *points = ON_DEVICE(kernels_Point, {3, 4});
  uint32_t *tags = ON_DEVICE(uint32_t, 0);
  FAILS(INVALID, "is null", kernels_double(queue, 1, NULL, points, 1, tags, 1, NULL));
  OK(kernels_double(queue, 1, &motion, points, 1, tags, 1, NULL));
  HOLDS(points, float, 16, 18);
  HOLDS(tags, uint32_t, 6);
}

static void strides(void) {
  float *from = ON_DEVICE(float, 1, 2, 3, 0, 4, 5, 6), *to = ON_DEVICE(float, 0, 0, 0, 0, 0, 0);
  OK(kernels_flip(queue, 2, 3, from, 2, 3, 4, 1, to + 4, 3, 2, -2, 1, NULL));
  HOLDS(to, float, 3, 6, 2, 5, 1, 4);
  OK(sycl_free(context, from));
}

static void buffers(void) {
  float numbers[] = {1, 2, 10, 20, 30};
  sycl_buffer_t *both = NULL;
  OK(sycl_buffer_create(queue, numbers, sizeof numbers, SYCL_PLACEMENT_DEVICE, &both));
  const sycl_view_t x = {SYCL_ARGUMENT_BUFFER, both, 0, 1, {2}, {1}};
  const sycl_view_t y = {SYCL_ARGUMENT_BUFFER, both, 4, 1, {2}, {-2}};
  FAILS(INVALID, "is null", kernels_saxpy_on_views(queue, 2, 3, &x, NULL, NULL));
  OK(kernels_saxpy_on_views(queue, 2, 3, &x, &y, NULL));
  OK(sycl_buffer_read(both, 0, sizeof numbers, numbers));
  EXPECT(numbers[2] == 16 && numbers[3] == 20 && numbers[4] == 33);
  OK(sycl_release(both));
}

int main(int count, char **arguments) {
  OK(sycl_select_device(NULL, &device));
  OK(sycl_context_create(&device, 1, &context));
  OK(sycl_queue_create(context, device, 0, &queue));
  if (count > 1) {
    FAILS(INVALID, "Install a bundle file first", kernels_ask(queue, 0, NULL, 0, NULL));
    OK(sycl_install_file(arguments[1]));
  }
  buffers();
  bool has_pointers = false;
  OK(sycl_device_has(device, SYCL_ASPECT_USM_DEVICE_ALLOCATIONS, &has_pointers));
  if (has_pointers) {
    numbers();
    ranges();
    reducers();
    structs();
    strides();
  } else {
    puts("The launches on pointers are skipped: the device has none.");
  }
  OK(sycl_release(queue) | sycl_release(context) | sycl_release(device));
  return 0;
}
