/* One picture through one filter, with no conversion on the way. */

#include <stdio.h>
#include <string.h>

#include "libavfilter/buffersink.h"
#include "libavfilter/buffersrc.h"
#include "libavutil/common.h"
#include "libavutil/mem.h"
#include "libavutil/pixdesc.h"
#include "tests/cuda/app.h"

#include "cells.h"

#define MAX_WIDTH 256

/** Files hold one component after the other, in 32 bits a sample. */
static void transfer(AVFrame *frame, FILE *file, int save)
{
    const AVPixFmtDescriptor *desc = av_pix_fmt_desc_get(frame->format);
    uint32_t line[MAX_WIDTH];

    EXPECT(file && frame->width <= MAX_WIDTH);
    for (int c = 0; c < desc->nb_components; c++) {
        const int chroma = c == 1 || c == 2;
        const int w = AV_CEIL_RSHIFT(frame->width, chroma * desc->log2_chroma_w);

        for (int y = 0; y < AV_CEIL_RSHIFT(frame->height, chroma * desc->log2_chroma_h); y++) {
            if (save) {
                av_read_image_line2(line, (const uint8_t **)frame->data, frame->linesize, desc,
                                    0, y, c, w, 0, sizeof(*line));
                EXPECT(fwrite(line, sizeof(*line), w, file) == w);
            } else {
                EXPECT(fread(line, sizeof(*line), w, file) == w);
                av_write_image_line2(line, frame->data, frame->linesize, desc, 0, y, c, w, sizeof(*line));
            }
        }
    }
}

static AVFrame *load(enum AVPixelFormat format)
{
    AVFrame *frame = av_frame_alloc();
    FILE *file;

    EXPECT(frame && sscanf(next_word(), "%dx%d", &frame->width, &frame->height) == 2);
    frame->format = format;
    EXPECT_OK(av_frame_get_buffer(frame, 0));
    memset(frame->buf[0]->data, 0, frame->buf[0]->size);
    EXPECT(file = fopen(next_word(), "rb"));
    transfer(frame, file, 0);
    fclose(file);
    return frame;
}

static void upload(AVFrame **frame)
{
    AVBufferRef *device = app_device(app.ctx, app.stream);
    AVBufferRef *frames = app_frames(device, (*frame)->format, (*frame)->width, (*frame)->height);
    AVFrame *uploaded   = app_upload(frames, *frame);

    av_frame_free(frame);
    *frame = uploaded;
    av_buffer_unref(&frames);
    av_buffer_unref(&device);
}

static AVFilterContext *add_source(AVFilterGraph *graph, const AVFrame *frame)
{
    AVFilterContext *source = avfilter_graph_alloc_filter(graph, avfilter_get_by_name("buffer"), NULL);
    AVBufferSrcParameters *par = av_buffersrc_parameters_alloc();

    EXPECT(source && par);
    par->time_base     = (AVRational){ 1, 1 };
    par->hw_frames_ctx = frame->hw_frames_ctx;
    par->format        = frame->format;
    par->width         = frame->width;
    par->height        = frame->height;
    EXPECT_OK(av_buffersrc_parameters_set(source, par));
    av_free(par);
    EXPECT_OK(avfilter_init_dict(source, NULL));
    return source;
}

/** Job: filter NAME OPTIONS [FORMAT WxH FILE]..., for each input. Writes the picture to stdout. */
void run_filter(void)
{
    const char *name = next_word(), *options = next_word();
    AVFilterGraph *graph = avfilter_graph_alloc();
    AVFrame *out = av_frame_alloc(), *downloaded = av_frame_alloc(), *inputs[3];
    AVFilterContext *filter, *sink, *sources[3];

    EXPECT(graph && out && downloaded);
    graph->nb_threads = 1;
    avfilter_graph_set_auto_convert(graph, AVFILTER_AUTO_CONVERT_NONE);
    EXPECT_OK(avfilter_graph_create_filter(&filter, avfilter_get_by_name(name), NULL, options, NULL, graph));
    EXPECT_OK(avfilter_graph_create_filter(&sink, avfilter_get_by_name("buffersink"), NULL, NULL, NULL, graph));
    EXPECT_OK(avfilter_link(filter, 0, sink, 0));
    EXPECT(filter->nb_inputs <= FF_ARRAY_ELEMS(inputs));

    for (int i = 0; i < filter->nb_inputs; i++) {
        inputs[i] = load(next_format());
        if (!i && strstr(name, "_cuda"))
            upload(&inputs[i]);
        inputs[i]->pts = 0;
        sources[i] = add_source(graph, inputs[i]);
        EXPECT_OK(avfilter_link(sources[i], 0, filter, i));
    }
    EXPECT_OK(avfilter_graph_config(graph, NULL));
    for (int i = 0; i < filter->nb_inputs; i++) {
        EXPECT_OK(av_buffersrc_add_frame(sources[i], inputs[i]));
        EXPECT_OK(av_buffersrc_add_frame(sources[i], NULL));
        av_frame_free(&inputs[i]);
    }

    EXPECT_OK(av_buffersink_get_frame(sink, out));
    if (out->hw_frames_ctx)
        EXPECT_OK(av_hwframe_transfer_data(downloaded, out, 0));
    transfer(out->hw_frames_ctx ? downloaded : out, stdout, 1);

    av_frame_free(&downloaded);
    av_frame_free(&out);
    avfilter_graph_free(&graph);
}
