// The manual's C, with what it takes for granted. Its kernel comes from the bundle file given.
#include "expect.h"

static void launch_saxpy(sycl_queue_t *queue, float a, const float *x, const float *y, size_t n) {
  sycl_kernel_t *saxpy = NULL;
  sycl_find_kernel("saxpy", NULL, &saxpy);
  const sycl_argument_t arguments[] = {
      // The kind, the flags, the data, its count, the size of an element, and a buffer's offset.
      {SYCL_ARGUMENT_VALUE, SYCL_ARGUMENT_F32, &a, 1, sizeof a, 0},
      {SYCL_ARGUMENT_POINTER, SYCL_ARGUMENT_F32, x, n, sizeof *x, 0},
      {SYCL_ARGUMENT_POINTER, SYCL_ARGUMENT_F32, y, n, sizeof *y, 0}};
  const sycl_launch_t launch = {.size = sizeof launch,
                                .kernel = saxpy,
                                .dimensions = 1,
                                .global = {n},
                                .arguments = arguments,
                                .argument_count = 3};
  if (sycl_queue_launch(queue, &launch, NULL) != SYCL_SUCCESS) {
    puts(sycl_last_error());
  }
  OK(sycl_release(saxpy));
}

int main(int count, char **arguments) {
  sycl_device_t *device = NULL;
  sycl_context_t *context = NULL;
  sycl_queue_t *queue = NULL;
  float *numbers = NULL;
  EXPECT(count == 2);
  OK(sycl_install_file(arguments[1]));
  OK(sycl_select_device(NULL, &device));
  OK(sycl_context_create(&device, 1, &context));
  OK(sycl_queue_create(context, device, 0, &queue));
  OK(sycl_malloc(context, device, 2 * sizeof *numbers, 0, SYCL_PLACEMENT_HOST, (void **)&numbers));
  numbers[0] = 3, numbers[1] = 10;
  launch_saxpy(queue, 2, numbers, numbers + 1, 1);
  OK(sycl_queue_wait(queue));
  EXPECT(numbers[1] == 16);
  OK(sycl_free(context, numbers));
  OK(sycl_release(queue) | sycl_release(context) | sycl_release(device));
  return 0;
}
