/*
 * Time a filter graph on frames that are already in memory.
 *
 * usage: time_filter GRAPH OUTPUT INPUT...
 *
 * Each INPUT is FORMAT:WxH:FRAMES:FILE, of raw frames, and feeds the graph's pad
 * [0], [1]... in a ring. For each line on standard input, one frame is filtered and
 * the milliseconds of the thread's CPU time are printed. An input of one frame ends after it.
 * BENCH_CPUFLAGS in the environment is what -cpuflags is to ffmpeg.
 */

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "libavfilter/avfilter.h"
#include "libavfilter/buffersink.h"
#include "libavfilter/buffersrc.h"
#include "libavutil/bprint.h"
#include "libavutil/cpu.h"
#include "libavutil/imgutils.h"
#include "libavutil/pixdesc.h"

#define MAX_INPUTS 3
#define MAX_FRAMES 8

typedef struct Input {
    AVFrame *frames[MAX_FRAMES];
    int nb_frames;
    AVFilterContext *source;
} Input;

static void require(int condition, const char *what)
{
    if (!condition) {
        fprintf(stderr, "time_filter: cannot %s\n", what);
        exit(1);
    }
}

static void transfer(AVFrame *frame, FILE *file, int writing)
{
    const AVPixFmtDescriptor *desc = av_pix_fmt_desc_get(frame->format);

    for (int p = 0; p < av_pix_fmt_count_planes(frame->format); p++) {
        const size_t size = av_image_get_linesize(frame->format, frame->width, p);

        for (int y = 0; y < AV_CEIL_RSHIFT(frame->height, p ? desc->log2_chroma_h : 0); y++) {
            uint8_t *row = frame->data[p] + (ptrdiff_t)y * frame->linesize[p];

            // cppcheck-suppress IOWithoutPositioning ; it does only one of the two
            require(writing ? fwrite(row, size, 1, file) : fread(row, size, 1, file), "transfer a frame");
        }
    }
}

static void load(Input *input, int index, const char *argument, AVBPrint *graph)
{
    char format[32];
    int w, h, path = 0;
    FILE *file;

    require(sscanf(argument, "%31[^:]:%dx%d:%d:%n", format, &w, &h, &input->nb_frames, &path) == 4 &&
            input->nb_frames > 0 && input->nb_frames <= MAX_FRAMES, "understand an input");
    file = fopen(argument + path, "rb");
    require(!!file, "open an input");
    for (int i = 0; i < input->nb_frames; i++) {
        AVFrame *frame = input->frames[i] = av_frame_alloc();

        require(!!frame, "allocate a frame");
        frame->format = av_get_pix_fmt(format);
        frame->width  = w;
        frame->height = h;
        require(av_frame_get_buffer(frame, 0) >= 0, "allocate a frame");
        transfer(frame, file, 0);
    }
    fclose(file);
    av_bprintf(graph, "buffer@%d=video_size=%dx%d:pix_fmt=%s:time_base=1/25[%d];", index, w, h, format, index);
}

static void feed(Input *input, int64_t pts)
{
    AVFrame *frame = input->frames[pts % input->nb_frames];

    if (pts && input->nb_frames == 1)
        return;
    frame->pts = pts;
    require(av_buffersrc_write_frame(input->source, frame) >= 0, "feed a frame");
    if (input->nb_frames == 1)
        require(av_buffersrc_close(input->source, 1, 0) >= 0, "end an input");
}

static void limit_cpu(const char *names)
{
    unsigned flags = av_get_cpu_flags();

    require(!names || av_parse_cpu_caps(&flags, names) >= 0, "understand BENCH_CPUFLAGS");
    av_force_cpu_flags(flags);
}

static double now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * 1e3 + time.tv_nsec / 1e6;
}

int main(int argc, char **argv)
{
    AVFilterGraph *graph = avfilter_graph_alloc();
    AVFrame *out = av_frame_alloc();
    AVFilterContext *sink;
    Input inputs[MAX_INPUTS];
    const int nb_inputs = argc - 3;
    AVBPrint text;

    require(graph && out && nb_inputs > 0 && nb_inputs <= MAX_INPUTS, "understand the arguments");
    limit_cpu(getenv("BENCH_CPUFLAGS"));
    av_bprint_init(&text, 0, AV_BPRINT_SIZE_UNLIMITED);
    for (int i = 0; i < nb_inputs; i++)
        load(&inputs[i], i, argv[3 + i], &text);
    av_bprintf(&text, "%s,buffersink@out", argv[1]);

    graph->nb_threads = 1;
    require(avfilter_graph_parse_ptr(graph, text.str, NULL, NULL, NULL) >= 0 &&
            avfilter_graph_config(graph, NULL) >= 0, "set up the graph");
    sink = avfilter_graph_get_filter(graph, "buffersink@out");
    for (int i = 0; i < nb_inputs; i++) {
        char name[32];

        snprintf(name, sizeof(name), "buffer@%d", i);
        inputs[i].source = avfilter_graph_get_filter(graph, name);
        /* A filter with several inputs may look a frame ahead. */
        feed(&inputs[i], 0);
    }

    for (int64_t pts = 1; getchar() != EOF; pts++) {
        double time = now();

        for (int i = 0; i < nb_inputs; i++)
            feed(&inputs[i], pts);
        require(av_buffersink_get_frame(sink, out) >= 0, "get a frame");
        time = now() - time;

        if (pts == 1) {
            FILE *file = fopen(argv[2], "wb");

            require(!!file, "create the output");
            transfer(out, file, 1);
            require(!fclose(file), "write the output");
        }
        av_frame_unref(out);
        printf("%f\n", time);
        fflush(stdout);
    }

    av_bprint_finalize(&text, NULL);
    av_frame_free(&out);
    avfilter_graph_free(&graph);
    return 0;
}
