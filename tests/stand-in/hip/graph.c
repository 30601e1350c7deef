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
