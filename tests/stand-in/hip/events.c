// Which stream recorded each event, and the event's lock.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "forward.h"

typedef struct Record {
  struct Record *next;
  hipEvent_t event;
  hipStream_t stream;
  bool is_orphan;
  pthread_mutex_t lock;
} Record;

static Record *records;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static Record *record_of(hipEvent_t event) {
  Record *record = records;
  while (record && record->event != event) {
    record = record->next;
  }
  if (!record) {
    record = malloc(sizeof *record);
    *record = (Record){.next = records, .event = event, .lock = PTHREAD_MUTEX_INITIALIZER};
    records = record;
  }
  return record;
}

void note_record(hipEvent_t event, hipStream_t stream) {
  pthread_mutex_lock(&lock);
  Record *record = record_of(event);
  record->stream = stream;
  record->is_orphan = (uintptr_t)stream == 1; // Through hipStreamLegacy, it points to address 1.
  pthread_mutex_unlock(&lock);
}

void orphan_events_of(hipStream_t stream) {
  pthread_mutex_lock(&lock);
  for (Record *record = records; record; record = record->next) {
    record->is_orphan |= record->stream == stream;
  }
  pthread_mutex_unlock(&lock);
}

bool is_orphan(hipEvent_t event) {
  pthread_mutex_lock(&lock);
  bool orphaned = record_of(event)->is_orphan;
  pthread_mutex_unlock(&lock);
  if (orphaned) {
    (void)fputs("hip stand-in: violation: an event is used without its stream\n", stderr);
  }
  return orphaned;
}

static pthread_mutex_t *lock_of(hipEvent_t event) {
  pthread_mutex_lock(&lock);
  Record *record = record_of(event);
  pthread_mutex_unlock(&lock);
  return &record->lock;
}

void lock_event(hipEvent_t event) { pthread_mutex_lock(lock_of(event)); }

hipError_t unlock_event(hipEvent_t event, hipError_t status) {
  pthread_mutex_unlock(lock_of(event));
  return status;
}
