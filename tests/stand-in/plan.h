// The failure that a test has planned. One file of each stand-in includes this.
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static struct {
  pthread_mutex_t lock;
  char prefix[200];
  size_t skipped;
  unsigned status;
  bool lasts;
  const char *failed;
} plan = {.lock = PTHREAD_MUTEX_INITIALIZER};

// The status with which this call must fail, or zero.
static unsigned planned_failure(const char *function) {
  pthread_mutex_lock(&plan.lock);
  bool fails = plan.status && strncmp(function, plan.prefix, strlen(plan.prefix)) == 0 &&
               (plan.failed ? plan.lasts : plan.skipped-- == 0);
  if (fails && !plan.failed) {
    plan.failed = function;
  }
  unsigned status = fails ? plan.status : 0;
  pthread_mutex_unlock(&plan.lock);
  return status;
}

// Of the calls that start with `prefix`, fails the next but `skipped`, and if it `lasts` all later.
void books_fail(const char *prefix, size_t skipped, unsigned status, bool lasts) {
  pthread_mutex_lock(&plan.lock);
  (void)snprintf(plan.prefix, sizeof plan.prefix, "%s", prefix);
  plan.skipped = skipped;
  plan.status = status;
  plan.lasts = lasts;
  plan.failed = NULL;
  pthread_mutex_unlock(&plan.lock);
}

// Returns the first function that failed, or NULL.
const char *books_stop_failing(void) {
  pthread_mutex_lock(&plan.lock);
  plan.status = 0;
  const char *failed = plan.failed;
  pthread_mutex_unlock(&plan.lock);
  return failed;
}
