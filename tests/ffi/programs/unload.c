// Loads the library, leaves work running, and closes it again. Its threads must keep their code.
#include <dlfcn.h>
#include <stdatomic.h>
#include <threads.h>

#include "expect.h"

static atomic_int stage;

static sycl_status_t outlast_the_library(void *data, const sycl_task_view_t *view) {
  (void)data, (void)view;
  while (stage == 0) {
    thrd_yield();
  }
  return SYCL_SUCCESS;
}

static void note_the_end(void *data) { (void)data, stage = 2; }

#define CALL(function, ...)                                                                        \
  EXPECT(((__typeof__(function) *)dlsym(library, #function))(__VA_ARGS__) == SYCL_SUCCESS)

static int submit(void *library) {
  sycl_device_t *device = NULL;
  sycl_queue_t *queue = NULL;
  const sycl_task_t task = {
      .size = sizeof task, .run = outlast_the_library, .release = note_the_end};
  CALL(sycl_select_device, NULL, &device);
  CALL(sycl_queue_create, NULL, device, 0, &queue);
  CALL(sycl_queue_host_task, queue, &task, NULL);
  return 0;
}

int main(int count, char **arguments) {
  void *library = count > 1 ? dlopen(arguments[1], RTLD_NOW) : NULL;
  // A thread that has used the library would keep it loaded for as long as it lives.
  thrd_t user = 0;
  EXPECT(library && thrd_create(&user, submit, library) == thrd_success);
  EXPECT(thrd_join(user, NULL) == thrd_success && dlclose(library) == 0);
  for (stage = 1; stage != 2;) {
    thrd_yield();
  }
  EXPECT(thrd_sleep(&(struct timespec){.tv_nsec = 50000000}, NULL) == 0);
  EXPECT(dlopen(arguments[1], RTLD_NOW | RTLD_NOLOAD) == library);
  return 0;
}
