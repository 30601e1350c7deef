// Makes commands, and appends them to lists.
#include "allocation.h"
#include "kernel.h"

static Status check_open(const List *list) {
  TRY(check_handle(list, LIST));
  REQUIRE(!list->is_closed, INVALID, "the list is closed");
  return SUCCESS;
}

static Status add_event(Command *command, Event *event) {
  TRY(check_neighbour(event, EVENT, command->list));
  add_need(command, event);
  return SUCCESS;
}

static Status add_events(Command *command, uint32_t wait_count, Event **waits) {
  REQUIRE(waits || !wait_count, ZE_RESULT_ERROR_INVALID_SIZE, "the wait events are missing");
  for (uint32_t index = 0; index < wait_count; index++) {
    TRY(add_event(command, waits[index]));
    REQUIRE(waits[index] != command->signal, INVALID, "the command waits for its own signal");
  }
  TRY(command->signal ? add_event(command, command->signal) : SUCCESS);
  // A regular list's signals are claimed each time that it is executed.
  return command->list->is_immediate ? claim_signal(command->signal) : SUCCESS;
}

// Takes over the draft, or clears it if `status`, the result of drafting it, is an error.
static Status append(Command *draft, Status status, uint32_t wait_count, Event **waits) {
  status = status ? status : add_events(draft, wait_count, waits);
  if (status) {
    clear_command(draft);
    return status;
  }
  List *list = draft->list;
  Command *command = allocate(sizeof *command);
  *command = *draft;
  add_need(command, list);
  if (list->is_immediate) {
    submit(&list->stream, command);
  } else {
    *(list->last_recorded ? &list->last_recorded->next_recorded : &list->first_recorded) = command;
    list->last_recorded = command;
  }
  return SUCCESS;
}

OWNING_API(zeCommandListAppendBarrier, list,
           (List * list, Event *signal, uint32_t wait_count, Event **waits),
           (list, signal, wait_count, waits)) {
  Command draft = {
      .list = list, .signal = signal, .waits_for_earlier = !wait_count, .holds_later = true};
  return append(&draft, check_open(list), wait_count, waits);
}

OWNING_API(zeCommandListAppendWaitOnEvents, list, (List * list, uint32_t wait_count, Event **waits),
           (list, wait_count, waits)) {
  Command draft = {.list = list, .holds_later = true};
  return append(&draft, check_open(list), wait_count, waits);
}

OWNING_API(zeCommandListAppendSignalEvent, list, (List * list, Event *signal), (list, signal)) {
  TRY(check_handle(signal, EVENT));
  Command draft = {.list = list, .signal = signal};
  return append(&draft, check_open(list), 0, NULL);
}

static Status add_rows(Command *command, const void *pointer, size_t pitch) {
  Allocation *allocation = allocation_near(pointer);
  // Only a copy can reach ordinary host memory.
  if (allocation || command->work != COPY || !pointer) {
    TRY(check_range(allocation, pointer, command->more_rows * pitch + command->bytes,
                    command->list));
    add_need(command, allocation);
  }
  return SUCCESS;
}

static Status add_range(Command *command, const void *pointer) {
  return add_rows(command, pointer, 0);
}

OWNING_API(zeCommandListAppendMemoryCopyRegion, list,
           (List * list, void *destination, const ze_copy_region_t *to, uint32_t to_pitch,
            uint32_t to_slice, const void *source, const ze_copy_region_t *from,
            uint32_t from_pitch, uint32_t from_slice, Event *signal, uint32_t wait_count,
            Event **waits),
           (list, destination, to, to_pitch, to_slice, source, from, from_pitch, from_slice, signal,
            wait_count, waits)) {
  TRY(check_open(list));
  REQUIRE(!is_dg2() || api_version() > ZE_API_VERSION_1_3 || !list->is_immediate, INVALID,
          "this driver copies a region wrongly on an immediate list");
  ze_copy_region_t plane = {.width = to->width, .height = to->height};
  REQUIRE(plane.height && !memcmp(to, &plane, sizeof plane) && !memcmp(from, &plane, sizeof plane),
          INVALID, "the stand-in copies only equal planes that start at their pointers");
  Command draft = {.list = list,
                   .signal = signal,
                   .work = COPY,
                   .destination = destination,
                   .source = source,
                   .bytes = plane.width,
                   .more_rows = plane.height - 1,
                   .destination_pitch = to_pitch,
                   .source_pitch = from_pitch};
  Status status = add_rows(&draft, destination, to_pitch);
  return append(&draft, status ? status : add_rows(&draft, source, from_pitch), wait_count, waits);
}

OWNING_API(zeCommandListAppendWriteGlobalTimestamp, list,
           (List * list, uint64_t *to, Event *signal, uint32_t wait_count, Event **waits),
           (list, to, signal, wait_count, waits)) {
  TRY(check_open(list));
  Command draft = {.list = list,
                   .signal = signal,
                   .work = TIMESTAMP,
                   .destination = (char *)to,
                   .bytes = sizeof *to};
  return append(&draft, add_range(&draft, to), wait_count, waits);
}

OWNING_API(zeCommandListAppendMemoryCopy, list,
           (List * list, void *destination, const void *source, size_t bytes, Event *signal,
            uint32_t wait_count, Event **waits),
           (list, destination, source, bytes, signal, wait_count, waits)) {
  TRY(check_open(list));
  Command draft = {.list = list,
                   .signal = signal,
                   .work = COPY,
                   .destination = destination,
                   .source = source,
                   .bytes = bytes};
  Status status = add_range(&draft, destination);
  return append(&draft, status ? status : add_range(&draft, source), wait_count, waits);
}

OWNING_API(zeCommandListAppendMemoryFill, list,
           (List * list, void *destination, const void *pattern, size_t pattern_size, size_t bytes,
            Event *signal, uint32_t wait_count, Event **waits),
           (list, destination, pattern, pattern_size, bytes, signal, wait_count, waits)) {
  TRY(check_open(list));
  REQUIRE(is_power_of_two(pattern_size), ZE_RESULT_ERROR_INVALID_SIZE,
          "the pattern's size is not a power of two");
  REQUIRE(pattern_size <= MAX_PATTERN, ZE_RESULT_ERROR_INVALID_SIZE, "the pattern is too long");
  REQUIRE(bytes % pattern_size == 0, ZE_RESULT_ERROR_INVALID_SIZE,
          "the pattern does not divide the size");
  Command draft = {.list = list,
                   .signal = signal,
                   .work = FILL,
                   .destination = destination,
                   .bytes = bytes,
                   .pattern_size = bytes ? pattern_size : 0};
  memcpy(draft.pattern, pattern, pattern_size);
  return append(&draft, add_range(&draft, destination), wait_count, waits);
}

OWNING_API(zeCommandListAppendLaunchKernel, list,
           (List * list, Kernel *kernel, const ze_group_count_t *groups, Event *signal,
            uint32_t wait_count, Event **waits),
           (list, kernel, groups, signal, wait_count, waits)) {
  TRY(check_open(list));
  REQUIRE(list->ordinal == COMPUTE_GROUP, ZE_RESULT_ERROR_INVALID_COMMAND_LIST_TYPE,
          "the list's queue group can only copy");
  Command draft = {.list = list, .signal = signal, .work = LAUNCH};
  return append(&draft, capture_launch(&draft, kernel, groups), wait_count, waits);
}

void add_append_entries(ze_command_list_dditable_t *table) {
  ENTRY(CommandList, AppendBarrier);
  ENTRY(CommandList, AppendWaitOnEvents);
  ENTRY(CommandList, AppendSignalEvent);
  ENTRY(CommandList, AppendMemoryCopy);
  ENTRY(CommandList, AppendMemoryCopyRegion);
  ENTRY(CommandList, AppendWriteGlobalTimestamp);
  ENTRY(CommandList, AppendMemoryFill);
  ENTRY(CommandList, AppendLaunchKernel);
}
