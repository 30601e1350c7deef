// What a Fortran application would have in C: a queue, and memory that its device can reach.
#include <sycl/sycl.h>

bool start(size_t bytes, sycl_queue_t **queue, void **memory) {
  sycl_device_t *device = NULL;
  sycl_context_t *context = NULL;
  return !sycl_select_device(NULL, &device) && !sycl_context_create(&device, 1, &context) &&
         !sycl_queue_create(context, device, 0, queue) &&
         !sycl_malloc(context, device, bytes, 0, SYCL_PLACEMENT_HOST, memory);
}
