/*
 * This file is part of FFmpeg.
 *
 * FFmpeg is free software; you can redistribute it and/or
 * modify it under the terms of the GNU Lesser General Public
 * License as published by the Free Software Foundation; either
 * version 2.1 of the License, or (at your option) any later version.
 *
 * FFmpeg is distributed in the hope that it will be useful,
 * but WITHOUT ANY WARRANTY; without even the implied warranty of
 * MERCHANTABILITY or FITNESS FOR A PARTICULAR PURPOSE.  See the GNU
 * Lesser General Public License for more details.
 *
 * You should have received a copy of the GNU Lesser General Public
 * License along with FFmpeg; if not, write to the Free Software
 * Foundation, Inc., 51 Franklin Street, Fifth Floor, Boston, MA 02110-1301 USA
 */

/**
 * @file
 * Graphs of remap or remap_cuda alone, and random numbers, for the tests that compare the two.
 */

#ifndef TESTS_CUDA_REMAP_GRAPH_H
#define TESTS_CUDA_REMAP_GRAPH_H

#include "libavfilter/buffersink.h"
#include "libavfilter/buffersrc.h"
#include "libavutil/lfg.h"
#include "libavutil/mem.h"

#include "capture.h"

typedef struct Graph {
    AVFilterGraph *graph;
    AVFilterContext *sources[4], *sink;
} Graph;

static AVLFG lfg;

static inline int below(int limit)
{
    return av_lfg_get(&lfg) % limit;
}

static inline float between(float min, float max)
{
    return min + (max - min) * below(1 << 20) / (1 << 20);
}

static inline int open_graph(Graph *g, const char *name, const char *options,
                             AVFrame *const *inputs)
{
    AVFilterContext *filter;

    *g = (Graph){ 0 };
    EXPECT(g->graph = avfilter_graph_alloc());
    EXPECT_OK(avfilter_graph_create_filter(&filter, avfilter_get_by_name(name), name,
                                           options, NULL, g->graph));
    for (unsigned i = 0; i < filter->nb_inputs; i++) {
        AVBufferSrcParameters *par = av_buffersrc_parameters_alloc();

        g->sources[i] = avfilter_graph_alloc_filter(g->graph, avfilter_get_by_name("buffer"), NULL);
        EXPECT(par && g->sources[i]);
        par->format        = inputs[i]->format;
        par->width         = inputs[i]->width;
        par->height        = inputs[i]->height;
        par->hw_frames_ctx = inputs[i]->hw_frames_ctx;
        par->time_base     = (AVRational){ 1, 25 };
        EXPECT_OK(av_buffersrc_parameters_set(g->sources[i], par));
        EXPECT_OK(avfilter_init_dict(g->sources[i], NULL));
        EXPECT_OK(avfilter_link(g->sources[i], 0, filter, i));
        av_free(par);
    }
    EXPECT_OK(avfilter_graph_create_filter(&g->sink, avfilter_get_by_name("buffersink"), NULL,
                                           NULL, NULL, g->graph));
    EXPECT_OK(avfilter_link(filter, 0, g->sink, 0));
    avfilter_graph_set_auto_convert(g->graph, AVFILTER_AUTO_CONVERT_NONE);
    return avfilter_graph_config(g->graph, NULL);
}

/**
 * @param inputs the sources and the maps, with NULL for one that has no frame; or NULL at
 *               the end
 */
static inline void feed(Graph *g, AVFrame *const inputs[3], int64_t pts, Capture *capture)
{
    AVFrame *frame = av_frame_alloc();
    int ret;

    EXPECT(frame);
    for (int i = 0; i < 3 && g->sources[i]; i++) {
        if (inputs && !inputs[i])
            continue;
        if (inputs)
            inputs[i]->pts = pts;
        EXPECT_OK(av_buffersrc_write_frame(g->sources[i], inputs ? inputs[i] : NULL));
    }
    while ((ret = av_buffersink_get_frame(g->sink, frame)) >= 0) {
        capture_add(capture, frame);
        av_frame_unref(frame);
    }
    EXPECT(ret == (inputs ? AVERROR(EAGAIN) : AVERROR_EOF));
    av_frame_free(&frame);
}

#endif /* TESTS_CUDA_REMAP_GRAPH_H */
