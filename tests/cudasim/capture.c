/*
 * Capturing a graph, as far as it concerns the other threads. Nothing is recorded.
 *
 * NVIDIA does not list the calls that are "potentially unsafe" meanwhile, so all are,
 * except for those that only queue work or look something up.
 */

#include <string.h>

#include "sim.h"

enum { MODE_GLOBAL, MODE_THREAD_LOCAL, MODE_RELAXED };

static CUstream capturing;
static _Thread_local int thread_mode = MODE_GLOBAL;

static const char *const safe_calls[] = {
    "cuCtxGetCurrent", "cuCtxGetDevice", "cuCtxPopCurrent_v2", "cuCtxPushCurrent_v2",
    "cuDeviceGetAttribute", "cuDeviceComputeCapability", "cuDeviceGetName",
    "cuEventCreate", "cuEventDestroy_v2", "cuEventRecord", "cuStreamWaitEvent",
    "cuLaunchKernel", "cuMemcpy2DAsync_v2", "cuMemcpyDtoDAsync_v2", "cuMemsetD8Async",
    "cuMemcpy3DAsync_v2", "cuStreamEndCapture", "cuThreadExchangeStreamCaptureMode",
};

void sim_check_capture(const char *call)
{
    if (!capturing)
        return;
    if (!strcmp(call, "cuCtxSynchronize"))
        sim_fault("this spoils a capture, in any mode");
    for (size_t i = 0; i < SIM_COUNT(safe_calls); i++)
        if (!strcmp(call, safe_calls[i]))
            return;
    if (thread_mode == MODE_GLOBAL)
        sim_fault("this spoils a capture, unless the thread has left the global mode");
}

/* Like a pop, going back to the default is not left undone by a failure. */
typedef CUresult tcuThreadExchangeStreamCaptureMode(int *mode);
SIM_API(cuThreadExchangeStreamCaptureMode)(int *mode)
{
    SIM_CALL_ANYWAY;
    const int previous = thread_mode;

    if (*mode < MODE_GLOBAL || *mode > MODE_RELAXED)
        sim_fault("there is no capture mode %d", *mode);
    if (!verdict || *mode != MODE_RELAXED) {
        thread_mode = *mode;
        *mode       = previous;
    }
    return verdict;
}

typedef CUresult tcuStreamBeginCapture_v2(CUstream stream, int mode);
SIM_API(cuStreamBeginCapture_v2)(CUstream stream, int mode)
{
    SIM_CALL;
    sim_object(SIM_STREAM, stream, sim_context());
    if (capturing || mode != MODE_GLOBAL)
        sim_fault("only one capture at a time, in the global mode, is modelled");
    capturing = stream;
    return CUDA_SUCCESS;
}

typedef CUresult tcuStreamEndCapture(CUstream stream, void **graph);
SIM_API(cuStreamEndCapture)(CUstream stream, void **graph)
{
    SIM_CALL_ANYWAY;
    if (!capturing || stream != capturing)
        sim_fault("the stream is not being captured");
    capturing = NULL;
    *graph    = sim_open(SIM_GRAPH, &capturing, sim_context());
    return verdict;
}

typedef CUresult tcuGraphDestroy(void *graph);
SIM_API(cuGraphDestroy)(void *graph)
{
    SIM_CALL_ANYWAY;
    sim_object(SIM_GRAPH, graph, NULL);
    sim_close(graph);
    return verdict;
}
