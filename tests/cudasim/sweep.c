/*
 * Runs a pipeline again and again, failing each driver call or allocation in turn.
 *
 *   sweep calls|allocations INPUT [OPTION=VALUE]...
 *
 *   decoder, filters, encoder   as in tests/cuda/pipeline.h
 *   create=OPTIONS              make the device with av_hwdevice_ctx_create()
 *   second=1                    give hwmap and hwupload a device on another stream
 *   quiet=NAMES                 calls whose failure in mid-stream need only be logged
 *   from=N                      skip to the Nth, and show where an allocation fails
 */

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <sanitizer/common_interface_defs.h>

#include "libavutil/dict.h"

#include "tests/cuda/capture.h"
#include "tests/cuda/pipeline.h"

#include "control.h"

#define NB_FRAMES 2

typedef struct Outcome {
    int error;
    int failed_early;   /**< before anything was being freed */
    uint32_t checksum;
} Outcome;

static AVDictionary *options;
static CUstream second_stream;
static long trial, first_trial = 1, live_blocks, allocations_left;
static int sparing, allocation_failed, nb_logged;

static int refuse_allocation(void)
{
    if (sparing || !allocations_left || --allocations_left)
        return 0;
    if (trial == first_trial && trial > 1)
        __sanitizer_print_stack_trace();
    return allocation_failed = 1;
}

/* The linker sends libav*'s allocations here: see the Makefile. */
int   __real_posix_memalign(void **memory, size_t alignment, size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *memory, size_t size);
void  __real_free(void *memory);

int __wrap_posix_memalign(void **memory, size_t alignment, size_t size)
{
    if (refuse_allocation())
        return ENOMEM;
    live_blocks++;
    return __real_posix_memalign(memory, alignment, size);
}

void *__wrap_calloc(size_t count, size_t size)
{
    if (refuse_allocation())
        return NULL;
    live_blocks++;
    return __real_calloc(count, size);
}

void *__wrap_realloc(void *memory, size_t size)
{
    if (refuse_allocation())
        return NULL;
    live_blocks += !memory;
    return __real_realloc(memory, size);
}

void __wrap_free(void *memory)
{
    live_blocks -= !!memory;
    __real_free(memory);
}

/*
 * These set up options and the like, for any codec or filter. Running out of
 * memory there is not handled in places, and av_opt_set_defaults() cannot even
 * report it. They have nothing to do with CUDA, so they are spared.
 */
#define SPARE_IF(condition, type, name, params, args) \
    type __real_##name params;                        \
    type __wrap_##name params                         \
    {                                                 \
        const int spared = condition;                 \
        type result;                                  \
                                                      \
        sparing += spared;                            \
        result   = __real_##name args;                \
        sparing -= spared;                            \
        return result;                                \
    }
SPARE_IF(1, AVCodecContext *, avcodec_alloc_context3, (const AVCodec *codec), (codec))
SPARE_IF(1, AVFilterContext *, avfilter_graph_alloc_filter,
         (AVFilterGraph *graph, const AVFilter *filter, const char *name), (graph, filter, name))
SPARE_IF(1, int, avfilter_graph_segment_parse,
         (AVFilterGraph *graph, const char *text, int flags, AVFilterGraphSegment **segment),
         (graph, text, flags, segment))
SPARE_IF(!strcmp(filter->filter->name, "format"), int, avfilter_init_dict,
         (AVFilterContext *filter, AVDictionary **settings), (filter, settings))

static const char *text(const char *name)
{
    const AVDictionaryEntry *entry = av_dict_get(options, name, NULL, 0);

    return entry ? entry->value : NULL;
}

static void count_errors(void *avcl, int level, const char *format, va_list args)
{
    nb_logged += level <= AV_LOG_ERROR;
}

static int open_devices(Pipeline *p)
{
    AVDictionary *settings = NULL;
    int ret;

    if (!text("create"))
        ret = av_hwdevice_ctx_set_cuda(&p->device, app.ctx, app.stream, 0);
    else if ((ret = av_dict_parse_string(&settings, text("create"), "=", ",", 0)) >= 0)
        ret = av_hwdevice_ctx_create(&p->device, AV_HWDEVICE_TYPE_CUDA, NULL, settings, 0);
    av_dict_free(&settings);

    if (ret >= 0 && text("second"))
        ret = av_hwdevice_ctx_set_cuda(&p->filter_device, app.ctx, second_stream, 0);
    return ret;
}

static int add_frame(Pipeline *p, uint32_t *checksum)
{
    AVFrame *frame = av_frame_alloc(), *host = av_frame_alloc();
    int ret = frame && host ? pipeline_read(p, frame) : AVERROR(ENOMEM);

    if (ret >= 0 && (ret = av_hwframe_transfer_data(host, frame, 0)) >= 0) {
        sparing++;
        *checksum = *checksum * 31 + capture_checksum(host);
        sparing--;
    }
    av_frame_free(&frame);
    av_frame_free(&host);
    return ret;
}

/** @param n the call or allocation to fail, or 0 */
static Outcome run(const char *input, int calls, long n)
{
    Pipeline p = {
        .decoder_name = text("decoder"),
        .filters      = text("filters"),
        .encoder_name = text("encoder"),
    };
    Outcome outcome = { 0 };

    /* libavformat is not what is being tested. */
    EXPECT_OK(avformat_open_input(&p.demuxer, input, NULL, NULL));
    allocations_left = calls ? 0 : n;
    cudasim_fail_call(calls ? n : 0);

    outcome.error = open_devices(&p);
    if (outcome.error >= 0)
        outcome.error = pipeline_open(&p);
    for (int i = 0; outcome.error >= 0 && i < NB_FRAMES; i++)
        outcome.error = add_frame(&p, &outcome.checksum);
    outcome.failed_early = !!cudasim_failed_call();

    /* Flushing cannot return an error either. */
    if (outcome.error >= 0)
        avcodec_flush_buffers(p.decoder);
    av_buffer_unref(&p.device);
    av_buffer_unref(&p.filter_device);
    pipeline_close(&p);
    return outcome;
}

/** @return what is wrong, or NULL */
static const char *judge(const Outcome *outcome, const char *call, uint32_t checksum)
{
    const int quiet = call && text("quiet") && strstr(text("quiet"), call);

    if (app_current() != app.other)
        return "the context stack changed";
    if (outcome->error < 0)
        return NULL;
    if (outcome->checksum != checksum)
        return "the frames are wrong and no error was returned";
    /* Without the answer to this one, libav* pushes, which is always right. */
    if (!call || !strcmp(call, "cuCtxGetCurrent"))
        return NULL;
    /* This one matters only beside a capture, where the next call would fail. */
    if (!strcmp(call, "cuThreadExchangeStreamCaptureMode"))
        return NULL;
    if (outcome->failed_early && !quiet)
        return "no error was returned";
    if (!nb_logged)
        return "no error was logged";

    /* A push fails when the context is gone, and with it all that it held. */
    if (!strcmp(call, "cuCtxPushCurrent_v2"))
        cudasim_reclaim();
    return NULL;
}

static void report_death(void)
{
    fprintf(stderr, "Died in trial %ld\n", trial);
}

int main(int argc, char **argv)
{
    const int calls = argc > 2 && !strcmp(argv[1], "calls");
    int nb_wrong = 0;
    uint32_t checksum;
    Outcome outcome;

    EXPECT(argc > 2);
    for (int i = 3; i < argc; i++) {
        char *value = strchr(argv[i], '=');

        EXPECT(value);
        *value++ = 0;
        EXPECT_OK(av_dict_set(&options, argv[i], value, 0));
    }
    app_open();
    second_stream = app_create_stream(app.ctx);
    app_push(app.other);

    outcome = run(argv[2], calls, 0);
    EXPECT_OK(outcome.error);
    checksum = outcome.checksum;
    av_log_set_callback(count_errors);
    __sanitizer_set_death_callback(report_death);
    if (text("from"))
        first_trial = atol(text("from"));

    for (trial = first_trial;; trial++) {
        const long blocks = live_blocks, handles = cudasim_open_handles();
        const char *call, *wrong;

        nb_logged = allocation_failed = 0;
        outcome = run(argv[2], calls, trial);
        call    = cudasim_failed_call();
        allocations_left = 0;
        cudasim_fail_call(0);
        if (!call && !allocation_failed)
            break;

        app_finish(app.ctx, app.stream);
        app_finish(app.ctx, second_stream);
        wrong = judge(&outcome, call, checksum);
        if (!wrong && cudasim_open_handles() != handles)
            wrong = "a handle leaked";
        if (!wrong && live_blocks != blocks)
            wrong = "memory leaked";
        if (wrong)
            fprintf(stderr, "Failing %s %ld: %s\n", call ? call : "allocation", trial, wrong);
        nb_wrong += !!wrong;
    }
    printf("%ld failures, %d handled wrongly\n", trial - first_trial, nb_wrong);
    fflush(stdout);
    EXPECT(trial > first_trial && !nb_wrong);

    app_pop();
    app_destroy_stream(app.ctx, second_stream);
    app_close();
    av_dict_free(&options);
    return 0;
}
