// The life of command lists, regular and immediate.
#include "command.h"

API(zeCommandListCreate, (ze_context_handle_t context, ze_device_handle_t device, const ze_command_list_desc_t *desc, List **created), (context, device, desc, created)) {
  TRY(check_context_and_device(context, device));
  REQUIRE_STYPE(desc, COMMAND_LIST_DESC);
  bool in_order = desc->flags & ZE_COMMAND_LIST_FLAG_IN_ORDER;
  TRY(check_engine(desc->commandQueueGroupOrdinal, in_order));
  List *list = *created = create(sizeof *list, LIST, context);
  list->ordinal = desc->commandQueueGroupOrdinal;
  list->in_order = in_order;
  return SUCCESS;
}

API(zeCommandListCreateImmediate, (ze_context_handle_t context, ze_device_handle_t device, const ze_command_queue_desc_t *desc, List **created), (context, device, desc, created)) {
  TRY(check_context_and_device(context, device));
  Stream stream;
  TRY(open_stream(&stream, desc));
  List *list = *created = create(sizeof *list, LIST, context);
  list->ordinal = desc->ordinal;
  list->is_immediate = true;
  list->stream = stream;
  return SUCCESS;
}

static void forget_commands(List *list) {
  while (list->first_recorded) {
    Command *command = list->first_recorded;
    list->first_recorded = command->next_recorded;
    clear_command(command);
    free(command);
  }
  list->last_recorded = NULL;
}

OWNING_API(zeCommandListDestroy, list, (List * list), (list)) {
  TRY(destroy(list, LIST));
  forget_commands(list);
  return SUCCESS;
}

OWNING_API(zeCommandListClose, list, (List * list), (list)) {
  TRY(check_handle(list, LIST));
  list->is_closed = !list->is_immediate;
  return SUCCESS;
}

OWNING_API(zeCommandListReset, list, (List * list), (list)) {
  TRY(check_unused(list, LIST));
  forget_commands(list);
  list->is_closed = false;
  return SUCCESS;
}

API(zeCommandListHostSynchronize, (List *list, uint64_t timeout), (list, timeout)) {
  TRY(check_handle(list, LIST));
  REQUIRE(list->is_immediate, INVALID, "the list is not immediate");
  return wait_for_stream(&list->stream, timeout);
}

API(zeCommandListIsImmediate, (List *list, ze_bool_t *is_immediate), (list, is_immediate)) {
  TRY(check_handle(list, LIST));
  *is_immediate = list->is_immediate;
  return SUCCESS;
}

API(zeCommandListGetOrdinal, (List *list, uint32_t *ordinal), (list, ordinal)) {
  TRY(check_handle(list, LIST));
  *ordinal = list->ordinal;
  return SUCCESS;
}

TABLE(CommandList, ze_command_list_dditable_t) {
  ENTRY(CommandList, Create);
  ENTRY(CommandList, CreateImmediate);
  ENTRY(CommandList, Destroy);
  ENTRY(CommandList, Close);
  ENTRY(CommandList, Reset);
  add_append_entries(table);
  if (version >= ZE_API_VERSION_1_6) {
    ENTRY(CommandList, HostSynchronize);
  }
  if (version >= ZE_API_VERSION_1_9) {
    ENTRY(CommandList, IsImmediate);
    ENTRY(CommandList, GetOrdinal);
  }
}
