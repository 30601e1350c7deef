// Command queues, which execute regular lists.
#include "command.h"

typedef struct _ze_command_queue_handle_t Queue;

struct _ze_command_queue_handle_t {
  Object object;
  uint32_t ordinal;
  Stream stream;
};

Status open_stream(Stream *stream, const ze_command_queue_desc_t *desc) {
  REQUIRE_STYPE(desc, COMMAND_QUEUE_DESC);
  REQUIRE(desc->index == 0, INVALID, "there is no queue with this index");
  *stream = (Stream){.in_order = desc->flags & ZE_COMMAND_QUEUE_FLAG_IN_ORDER};
  TRY(check_engine(desc->ordinal, stream->in_order));
  return desc->mode == ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS ? UNSUPPORTED : SUCCESS;
}

API(zeCommandQueueCreate, (ze_context_handle_t context, ze_device_handle_t device, const ze_command_queue_desc_t *desc, Queue **created), (context, device, desc, created)) {
  TRY(check_context_and_device(context, device));
  Stream stream;
  TRY(open_stream(&stream, desc));
  Queue *queue = *created = create(sizeof *queue, QUEUE, context);
  queue->ordinal = desc->ordinal;
  queue->stream = stream;
  return SUCCESS;
}

API(zeCommandQueueDestroy, (Queue *queue), (queue)) {
  TRY(check_handle(queue, QUEUE));
  REQUIRE(!queue->stream.first, IN_USE, "the queue has unfinished work");
  return destroy(queue, QUEUE);
}

static Status check_executable(const List *list, const Queue *queue) {
  TRY(check_neighbour(list, LIST, queue));
  REQUIRE(!list->is_immediate, ZE_RESULT_ERROR_INVALID_COMMAND_LIST_TYPE, "the list is immediate");
  REQUIRE(list->ordinal == queue->ordinal, ZE_RESULT_ERROR_INVALID_COMMAND_LIST_TYPE,
          "the list's ordinal is not the queue's");
  REQUIRE(list->is_closed, INVALID, "the list is not closed");
  REQUIRE(!list->object.uses, IN_USE, "the list is still executing");
  return SUCCESS;
}

// What a command refers to may have been destroyed since it was recorded.
static Status claim_command(const Command *command) {
  for (size_t index = 0; index < command->need_count; index++) {
    TRY(check_handle(command->needs[index], command->needs[index]->kind));
  }
  return claim_signal(command->signal);
}

static void give_signals_back(const List *list, const Command *end) {
  for (const Command *command = list->first_recorded; command != end;
       command = command->next_recorded) {
    if (command->signal) {
      command->signal->state = UNSIGNALLED;
    }
  }
}

// Claims the signals of all the list's commands, or of none.
static Status claim_list(const List *list) {
  for (const Command *command = list->first_recorded; command; command = command->next_recorded) {
    Status status = claim_command(command);
    if (status) {
      give_signals_back(list, command);
      return status;
    }
  }
  return SUCCESS;
}

API(zeCommandQueueExecuteCommandLists, (Queue *queue, uint32_t count, List **lists, ze_fence_handle_t fence), (queue, count, lists, fence)) {
  TRY(check_handle(queue, QUEUE));
  REQUIRE(!fence, INVALID, "the fence does not exist");
  for (uint32_t index = 0; index < count; index++) {
    TRY(check_executable(lists[index], queue));
    for (uint32_t earlier = 0; earlier < index; earlier++) {
      REQUIRE(lists[earlier] != lists[index], IN_USE, "a list is given twice");
    }
  }
  for (uint32_t index = 0; index < count; index++) {
    Status status = claim_list(lists[index]);
    if (status) {
      while (index--) {
        give_signals_back(lists[index], NULL);
      }
      return status;
    }
  }
  for (uint32_t index = 0; index < count; index++) {
    for (Command *command = lists[index]->first_recorded; command;
         command = command->next_recorded) {
      submit(&queue->stream, command);
    }
  }
  return SUCCESS;
}

API(zeCommandQueueSynchronize, (Queue *queue, uint64_t timeout), (queue, timeout)) {
  TRY(check_handle(queue, QUEUE));
  return wait_for_stream(&queue->stream, timeout);
}

API(zeCommandQueueGetOrdinal, (Queue *queue, uint32_t *ordinal), (queue, ordinal)) {
  TRY(check_handle(queue, QUEUE));
  *ordinal = queue->ordinal;
  return SUCCESS;
}

TABLE(CommandQueue, ze_command_queue_dditable_t) {
  ENTRY(CommandQueue, Create);
  ENTRY(CommandQueue, Destroy);
  ENTRY(CommandQueue, ExecuteCommandLists);
  ENTRY(CommandQueue, Synchronize);
  if (version >= ZE_API_VERSION_1_9) {
    ENTRY(CommandQueue, GetOrdinal);
  }
}
