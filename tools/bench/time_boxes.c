/*
 * Time what the host does for a 1080p NV12 frame of remap_cuda whose 64 boxes are all new.
 *
 * usage: time_boxes OPTIONS
 *
 * That is the command, and all of the filter but its engine, which would make the driver's calls.
 * So it runs remap, with an engine that does nothing. It prints the median in milliseconds.
 */

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "libavfilter/buffersink.h"
#include "libavfilter/buffersrc.h"
#include "libavfilter/remap/filter/filter.h"
#include "libavutil/bprint.h"
#include "libavutil/lfg.h"

#define COUNT 501

static int init(void *priv, const RemapPlan *plan, const RemapEngineParams *params)
{
    return 0;
}

static int update(void *priv, const RemapPlan *plan)
{
    return 0;
}

static int render(void *priv, const RemapPlan *plan, AVFrame *out, AVFrame *const *sources)
{
    return 0;
}

static void uninit(void *priv)
{
}

static const RemapEngine idle_engine = {
    .can_compile = 1, .init = init, .update = update, .render = render, .uninit = uninit,
};

static void require(int ret)
{
    if (ret < 0) {
        fprintf(stderr, "time_boxes: %s\n", av_err2str(ret));
        exit(1);
    }
}

static int compare(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

/** As a detector gives them: in fractions of pixels, 30 to 430 a side, four past the corners. */
static void make_boxes(AVBPrint *text, AVLFG *random)
{
    av_bprint_clear(text);
    for (int i = 0; i < REMAP_MAX_CELLS; i++) {
        double parts[4], x, y, w, h;

        for (int k = 0; k < 4; k++)
            parts[k] = av_lfg_get(random) / 4294967296.0;
        w = 30 + 400 * parts[2];
        h = 30 + 400 * parts[3];
        x = i < 4 ? i % 2 * 1920 - w / 3 : parts[0] * (1920 - w);
        y = i < 4 ? i / 2 * 1080 - h / 3 : parts[1] * (1080 - h);
        av_bprintf(text, "%.3f|%.3f|%.3f|%.3f|", x, y, w, h);
    }
}

int main(int argc, char **argv)
{
    AVFilterGraph *graph = avfilter_graph_alloc();
    AVFrame *in = av_frame_alloc(), *out = av_frame_alloc();
    AVFilterContext *remap;
    RemapContext *context;
    RemapFilter filter;
    int times[COUNT];
    AVBPrint text;
    AVLFG random;

    require(argc == 2 && graph && in && out ? 0 : AVERROR(EINVAL));
    av_lfg_init(&random, 1);
    av_bprint_init(&text, 0, AV_BPRINT_SIZE_UNLIMITED);
    av_bprintf(&text, "buffer@in=video_size=1920x1080:pix_fmt=nv12:time_base=1/25,"
               "remap@boxes=grid=1x64:%s,buffersink@out", argv[1]);
    graph->nb_threads = 1;
    require(avfilter_graph_parse_ptr(graph, text.str, NULL, NULL, NULL));

    remap           = avfilter_graph_get_filter(graph, "remap@boxes");
    context         = remap->priv;
    filter          = *context->filter;
    filter.engine   = &idle_engine;
    context->filter = &filter;
    require(avfilter_graph_config(graph, NULL));

    in->format = AV_PIX_FMT_NV12;
    in->width  = 1920;
    in->height = 1080;
    require(av_frame_get_buffer(in, 0));

    for (int n = 0; n < COUNT; n++) {
        clock_t start;

        make_boxes(&text, &random);
        in->pts = n;
        start   = clock();
        require(avfilter_process_command(remap, "boxes", text.str, NULL, 0, 0));
        require(av_buffersrc_write_frame(avfilter_graph_get_filter(graph, "buffer@in"), in));
        require(av_buffersink_get_frame(avfilter_graph_get_filter(graph, "buffersink@out"), out));
        av_frame_unref(out);
        times[n] = clock() - start;
    }
    qsort(times, COUNT, sizeof(*times), compare);
    printf("%f\n", times[COUNT / 2] * 1000.0 / CLOCKS_PER_SEC);

    av_bprint_finalize(&text, NULL);
    av_frame_free(&in);
    av_frame_free(&out);
    avfilter_graph_free(&graph);
    return 0;
}
