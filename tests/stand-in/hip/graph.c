// Captures and graphs. HIP numbers the modes and the states as CUDA does.
#include "forward.h"

hipError_t hipThreadExchangeStreamCaptureMode(hipStreamCaptureMode *mode) {
  return noted(CU(cuThreadExchangeStreamCaptureMode)((CUstreamCaptureMode *)mode));
}

hipError_t hipStreamIsCapturing(hipStream_t stream, hipStreamCaptureStatus *status) {
  FORWARD(cuStreamIsCapturing, (CUstream)stream, (CUstreamCaptureStatus *)status);
}

hipError_t hipStreamBeginCapture(hipStream_t stream, hipStreamCaptureMode mode) {
  FORWARD(cuStreamBeginCapture, (CUstream)stream, (CUstreamCaptureMode)mode);
}

hipError_t hipStreamEndCapture(hipStream_t stream, hipGraph_t *graph) {
  FORWARD(cuStreamEndCapture, (CUstream)stream, (CUgraph *)graph);
}

hipError_t hipGraphCreate(hipGraph_t *graph, unsigned flags) {
  FORWARD(cuGraphCreate, (CUgraph *)graph, flags);
}

hipError_t hipGraphAddChildGraphNode(hipGraphNode_t *node, hipGraph_t graph,
                                     const hipGraphNode_t *after, size_t count, hipGraph_t child) {
  FORWARD(cuGraphAddChildGraphNode, (CUgraphNode *)node, (CUgraph)graph, (const CUgraphNode *)after,
          count, (CUgraph)child);
}

hipError_t hipGraphInstantiate(hipGraphExec_t *instance, hipGraph_t graph, hipGraphNode_t *culprit,
                               char *log, size_t log_size) {
  return hipGraphInstantiateWithFlags(instance, graph, 0);
}

hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t *instance, hipGraph_t graph,
                                        unsigned long long flags) {
  FORWARD(cuGraphInstantiateWithFlags, (CUgraphExec *)instance, (CUgraph)graph, flags);
}

hipError_t hipGraphLaunch(hipGraphExec_t instance, hipStream_t stream) {
  FORWARD(cuGraphLaunch, (CUgraphExec)instance, (CUstream)stream);
}

hipError_t hipGraphDestroy(hipGraph_t graph) { FORWARD(cuGraphDestroy, (CUgraph)graph); }

hipError_t hipGraphExecDestroy(hipGraphExec_t instance) {
  FORWARD(cuGraphExecDestroy, (CUgraphExec)instance);
}
