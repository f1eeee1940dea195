/* What the libraries claim to support, from their own tables. */

#include <stdio.h>

#include "libavfilter/filters.h"
#include "libavfilter/formats.h"
#include "libavutil/cuda_dmabuf_routes.h"
#include "libavutil/opt.h"
#include "tests/cuda/app.h"

#include "cells.h"

/* For its static table. */
#include "libavutil/cuda_dmabuf_layout.c"

static void print_format(const char *list, enum AVPixelFormat format)
{
    const AVPixFmtDescriptor *desc = av_pix_fmt_desc_get(format);

    if (desc->flags & AV_PIX_FMT_FLAG_HWACCEL)
        return;
    printf("%s\t%s\n", list, desc->name);
    printf("descriptor\t%s\t%d\t%d\t%d\t%d\t%d\t%d\t%d\n", desc->name, desc->nb_components,
           desc->comp[0].depth, desc->log2_chroma_w, desc->log2_chroma_h,
           !!(desc->flags & AV_PIX_FMT_FLAG_RGB), !!(desc->flags & AV_PIX_FMT_FLAG_FLOAT),
           av_pix_fmt_count_planes(format));
}

static void print_input(const char *list, const char *name, const char *options, int input)
{
    AVFilterGraph *graph = avfilter_graph_alloc();
    AVFilterFormatsConfig pads[4] = { 0 };
    AVFilterFormatsConfig *in[] = { &pads[0], &pads[1], &pads[2] }, *out[] = { &pads[3] };
    AVFilterContext *ctx;

    EXPECT(graph);
    EXPECT_OK(avfilter_graph_create_filter(&ctx, avfilter_get_by_name(name), NULL, options, NULL, graph));
    EXPECT_OK(fffilter(ctx->filter)->formats.query_func2(ctx, in, out));
    for (int i = 0; i < pads[input].formats->nb_formats; i++)
        print_format(list, pads[input].formats->formats[i]);
    for (int i = 0; i < FF_ARRAY_ELEMS(pads); i++)
        ff_formats_unref(&pads[i].formats);
    avfilter_graph_free(&graph);
}

/** Job: declared. Prints a line for each entry, after the name of its list. */
void list_declared(void)
{
    const AVClass *const *remap = &avfilter_get_by_name("remap")->priv_class;
    AVBufferRef *device = app_device(app.ctx, app.stream);
    AVHWFramesConstraints *cuda = av_hwdevice_get_hwframe_constraints(device, NULL);

    print_input("remap", "remap", "format=color", 0);
    print_input("remap", "remap", "format=gray",  0);
    EXPECT(cuda);
    for (const enum AVPixelFormat *format = cuda->valid_sw_formats; *format != AV_PIX_FMT_NONE; format++)
        print_format("remap_cuda", *format);
    av_hwframe_constraints_free(&cuda);
    av_buffer_unref(&device);

    for (const AVOption *o = NULL; (o = av_opt_next(remap, o)); ) {
        char option[64];

        if (o->type != AV_OPT_TYPE_CONST)
            continue;
        printf("%s\t%s\t%s\n", o->unit, o->name, o->help);
        snprintf(option, sizeof(option), "map=%s", o->name);
        if (!strcmp(o->unit, "map"))
            print_input(option, "remap", option, 1);
    }

    for (int i = 0; i < FF_DMABUF_NB_ROUTES; i++)
        printf("route\t%s\n", ff_dmabuf_routes[i].name);
    for (int i = 0; i < FF_ARRAY_ELEMS(formats); i++)
        printf("dmabuf\t%s\t%s\n", av_get_pix_fmt_name(formats[i].format), formats[i].layers);
}
