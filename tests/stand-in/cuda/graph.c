// Captures, and the graphs that they make.
#include <stdlib.h>

#include "checks.h"

enum { GLOBAL, RELAXED = 2 };

static _Thread_local int thread_mode = GLOBAL;
static size_t global_captures;

bool disturbs_a_capture(void) { return global_captures && thread_mode != RELAXED; }

static Work *append(Object *graph, Work work) {
  Work **end = &graph->work;
  while (*end) {
    end = &(*end)->next;
  }
  *end = malloc(sizeof work);
  work.next = NULL;
  **end = work;
  return *end;
}

Status enqueue(Object *stream, Work work) {
  if (!stream->graph) {
    return perform(&work, stream->last_use);
  }
  append(stream->graph, work);
  return SUCCESS;
}

API(cuThreadExchangeStreamCaptureMode, (int *mode), (mode)) {
  int previous = thread_mode;
  thread_mode = *mode;
  *mode = previous;
  return SUCCESS;
}

API(cuStreamIsCapturing, (Object *stream, int *status), (stream, status)) {
  EXPECT_STREAM(stream)
  *status = stream->graph != NULL;
  return SUCCESS;
}

API(cuStreamBeginCapture_v2, (Object *stream, int mode), (stream, mode)) {
  EXPECT_RUNNING(stream)
  stream->graph = create(GRAPH, current());
  // It is not the caller's until the capture ends.
  stream->graph->alive = false;
  stream->graph->size = mode == GLOBAL;
  global_captures += stream->graph->size;
  return SUCCESS;
}

API(cuStreamEndCapture, (Object *stream, Object **graph), (stream, graph)) {
  EXPECT_STREAM(stream)
  if (!stream->graph) {
    return violate(INVALID_VALUE, "the stream is not being captured");
  }
  *graph = stream->graph;
  (*graph)->alive = true;
  global_captures -= (*graph)->size;
  stream->graph = NULL;
  return SUCCESS;
}

API(cuGraphCreate, (Object **graph, unsigned flags), (graph, flags)) {
  EXPECT_CONTEXT()
  *graph = create(GRAPH, current());
  return SUCCESS;
}

// Nodes run in the order in which they were added, whatever they depend on.
API(cuGraphAddChildGraphNode, (Work **node, Object *graph, Work **after, size_t count, Object *child),
    (node, graph, after, count, child)) {
  EXPECT(graph, GRAPH)
  EXPECT(child, GRAPH)
  for (const Work *work = child->work; work; work = work->next) {
    *node = append(graph, *work);
  }
  return SUCCESS;
}

// It gives only the first.
API(cuGraphGetRootNodes, (Object *graph, Work **nodes, size_t *count), (graph, nodes, count)) {
  EXPECT(graph, GRAPH)
  *nodes = graph->work;
  *count = graph->work != NULL;
  return SUCCESS;
}

// It fills in only the first field, which is the function.
API(cuGraphKernelNodeGetParams, (const Work *node, Object **parameters), (node, parameters)) {
  *parameters = node->function;
  return node->function ? SUCCESS : violate(INVALID_VALUE, "the node is no kernel");
}

API(cuGraphInstantiateWithFlags, (Object **instance, Object *graph, uint64_t flags),
    (instance, graph, flags)) {
  EXPECT(graph, GRAPH)
  *instance = create(INSTANCE, graph->parent);
  (*instance)->work = graph->work;
  return SUCCESS;
}

API(cuGraphLaunch, (Object *instance, Object *stream), (instance, stream)) {
  EXPECT_RUNNING(stream)
  EXPECT(instance, INSTANCE)
  instance->last_use = submit(stream);
  Status status = SUCCESS;
  for (const Work *work = instance->work; work && !status; work = work->next) {
    status = perform(work, instance->last_use);
  }
  return status;
}

API(cuGraphDestroy, (Object *graph), (graph)) {
  EXPECT(graph, GRAPH)
  graph->alive = false;
  return SUCCESS;
}

API(cuGraphExecDestroy, (Object *instance), (instance)) {
  EXPECT(instance, INSTANCE)
  instance->alive = false;
  return has_finished(instance) ? SUCCESS : violate(SUCCESS, "the graph is running");
}
