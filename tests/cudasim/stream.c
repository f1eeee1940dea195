/* Streams and events. Work runs only once something depends on it. */

#include <stdlib.h>

#include "sim.h"

#define STREAM_LEGACY     ((CUstream)1)
#define STREAM_PER_THREAD ((CUstream)2)

/* A real queue is finite too. */
#define MAX_PENDING 1024

/** The moment at which a stream has done its first count operations. */
typedef struct Point {
    Stream *stream;
    uint64_t count;
} Point;

typedef struct Operation {
    struct Operation *next;
    Point after;
    void (*run)(void *data);
    void *data;
} Operation;

/* Never freed, since work and events outlive a stream's handle. */
struct Stream {
    Stream *next;
    Context *context;
    int blocking;
    unsigned eagerness; /**< out of 4: how often it runs ahead */
    uint64_t queued, done;
    Operation *first, *last;
};

typedef struct Callback {
    CUstreamCallback *function;
    CUstream stream;
    void *opaque;
} Callback;

typedef struct HostFunction {
    void (*function)(void *);
    void *opaque;
} HostFunction;

static Stream *streams;

static long seed(void)
{
    static long value = -1;

    if (value < 0)
        value = sim_setting("CUDASIM_SEED", 0);
    return value;
}

static unsigned random_below(unsigned limit)
{
    static uint64_t state;

    state = (state + seed()) * 6364136223846793005u + 1442695040888963407u;
    return (state >> 33) % limit;
}

Stream *sim_new_stream(Context *context, int blocking)
{
    Stream *stream = sim_alloc(sizeof(*stream));

    stream->context   = context;
    stream->blocking  = blocking;
    stream->eagerness = seed() == 1 ? 4 : random_below(5);
    stream->next      = streams;
    return streams = stream;
}

Stream *sim_stream(CUstream handle)
{
    static _Thread_local Stream *per_thread;
    Context *context = sim_context();

    if (!handle || handle == STREAM_LEGACY) {
        ++*sim_counter("default_stream");
        return context->legacy;
    }
    if (handle != STREAM_PER_THREAD)
        return sim_object(SIM_STREAM, handle, context);

    if (!per_thread)
        per_thread = sim_new_stream(context, 1);
    if (per_thread->context != context)
        sim_fault("one thread's own streams in two contexts are not modelled");
    return per_thread;
}

static Point end_of(Stream *stream)
{
    return (Point){ stream, stream->queued };
}

static int reached(Point point)
{
    return !point.stream || point.stream->done >= point.count;
}

static void run_to(Point point)
{
    while (!reached(point)) {
        Stream *stream = point.stream;
        Operation *operation = stream->first;

        run_to(operation->after);
        if (operation->run)
            operation->run(operation->data);
        sim_seal_memory();
        stream->first = operation->next;
        stream->done++;
        free(operation->data);
        free(operation);
    }
}

static void step(Stream *stream)
{
    run_to((Point){ stream, stream->done + 1 });
}

static void append(Stream *stream, Operation fields)
{
    Operation *operation = sim_alloc(sizeof(*operation));

    *operation = fields;
    if (stream->first)
        stream->last->next = operation;
    else
        stream->first = operation;
    stream->last = operation;
    if (++stream->queued - stream->done > MAX_PENDING)
        step(stream);
}

/* The legacy stream and the blocking streams of a context wait for each other. */
static void add_implicit_waits(Stream *stream)
{
    const Stream *legacy = stream->context->legacy;

    if (!stream->blocking)
        return;
    for (Stream *other = streams; other; other = other->next)
        if (other != stream && other->context == stream->context && other->blocking &&
            other->first && (stream == legacy || other == legacy))
            append(stream, (Operation){ .after = end_of(other) });
}

void sim_enqueue(Stream *stream, void (*run)(void *data), void *data)
{
    add_implicit_waits(stream);
    append(stream, (Operation){ .run = run, .data = data });
}

void sim_finish_stream(Stream *stream)
{
    add_implicit_waits(stream);
    run_to(end_of(stream));
}

void sim_finish_context(const Context *context)
{
    for (Stream *stream = streams; stream; stream = stream->next)
        if (!context || stream->context == context)
            run_to(end_of(stream));
}

static void run_callback(void *data)
{
    const Callback *callback = data;

    callback->function(callback->stream, CUDA_SUCCESS, callback->opaque);
}

void sim_run_ahead(void)
{
    if (!seed())
        return;
    /* Tests stall a stream with a callback, so that never runs early. */
    for (Stream *stream = streams; stream; stream = stream->next)
        while (stream->first && stream->first->run != run_callback &&
               reached(stream->first->after) && random_below(4) < stream->eagerness)
            step(stream);
}

/* Each poll of the same point in a row is a sign of a busy wait, which must end. */
static CUresult poll_point(Point point)
{
    static _Thread_local Point previous;
    static _Thread_local int repeats;

    repeats  = previous.stream == point.stream && previous.count == point.count ? repeats + 1 : 0;
    previous = point;
    if (repeats > MAX_PENDING)
        run_to(point);
    return reached(point) ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY;
}

SIM_API(cuStreamCreate)(CUstream *handle, unsigned flags)
{
    SIM_CALL;
    Context *context = sim_context();

    *handle = sim_open(SIM_STREAM, sim_new_stream(context, !(flags & CU_STREAM_NON_BLOCKING)),
                       context);
    return CUDA_SUCCESS;
}

/* With CUDASIM_GREEN, every stream (1) or every created one (2) is a green context's. */
typedef CUresult tcuStreamGetGreenCtx(CUstream stream, void **green);
SIM_API(cuStreamGetGreenCtx)(CUstream handle, void **green)
{
    SIM_CALL;
    const long setting = sim_setting("CUDASIM_GREEN", 0);

    if (handle)
        sim_stream(handle);
    *green = setting == 1 || (setting == 2 && handle) ? sim_context() : NULL;
    return CUDA_SUCCESS;
}

SIM_API(cuStreamDestroy_v2)(CUstream handle)
{
    SIM_CALL_ANYWAY;
    sim_object(SIM_STREAM, handle, sim_context());
    sim_close(handle);
    return verdict;
}

SIM_API(cuStreamSynchronize)(CUstream handle)
{
    SIM_CALL_ANYWAY;
    ++*sim_counter("host_waits");
    sim_finish_stream(sim_stream(handle));
    return verdict;
}

SIM_API(cuStreamQuery)(CUstream handle)
{
    SIM_CALL;
    return poll_point(end_of(sim_stream(handle)));
}

SIM_API(cuStreamAddCallback)(CUstream handle, CUstreamCallback *function, void *opaque,
                             unsigned flags)
{
    SIM_CALL;
    Callback *callback = sim_alloc(sizeof(*callback));

    *callback = (Callback){ function, handle, opaque };
    sim_enqueue(sim_stream(handle), run_callback, callback);
    return CUDA_SUCCESS;
}

static void run_host_function(void *data)
{
    const HostFunction *call = data;

    call->function(call->opaque);
}

typedef CUresult tcuLaunchHostFunc(CUstream stream, void (*function)(void *), void *opaque);
SIM_API(cuLaunchHostFunc)(CUstream handle, void (*function)(void *), void *opaque)
{
    SIM_CALL;
    HostFunction *call = sim_alloc(sizeof(*call));

    *call = (HostFunction){ function, opaque };
    sim_enqueue(sim_stream(handle), run_host_function, call);
    return CUDA_SUCCESS;
}

SIM_API(cuStreamWaitEvent)(CUstream handle, CUevent event, unsigned flags)
{
    SIM_CALL;
    Stream *stream = sim_stream(handle);

    add_implicit_waits(stream);
    append(stream, (Operation){ .after = *(Point *)sim_object(SIM_EVENT, event, NULL) });
    return CUDA_SUCCESS;
}

SIM_API(cuEventCreate)(CUevent *event, unsigned flags)
{
    SIM_CALL;
    *event = sim_open(SIM_EVENT, sim_alloc(sizeof(Point)), sim_context());
    return CUDA_SUCCESS;
}

SIM_API(cuEventDestroy_v2)(CUevent event)
{
    SIM_CALL_ANYWAY;
    free(sim_object(SIM_EVENT, event, sim_context()));
    sim_close(event);
    return verdict;
}

SIM_API(cuEventRecord)(CUevent event, CUstream handle)
{
    SIM_CALL;
    Stream *stream = sim_stream(handle);

    add_implicit_waits(stream);
    *(Point *)sim_object(SIM_EVENT, event, stream->context) = end_of(stream);
    return CUDA_SUCCESS;
}

SIM_API(cuEventSynchronize)(CUevent event)
{
    SIM_CALL_ANYWAY;
    ++*sim_counter("host_waits");
    run_to(*(Point *)sim_object(SIM_EVENT, event, NULL));
    return verdict;
}

SIM_API(cuEventQuery)(CUevent event)
{
    SIM_CALL;
    return poll_point(*(Point *)sim_object(SIM_EVENT, event, NULL));
}
