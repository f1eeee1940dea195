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

#include <string.h>

#include "libavfilter/buffersink.h"
#include "libavfilter/buffersrc.h"
#include "libavutil/mem.h"

#include "pipeline.h"

/* Without a fallback to software, which would hide a failure. */
static enum AVPixelFormat get_cuda_format(AVCodecContext *decoder, const enum AVPixelFormat *formats)
{
    const Pipeline *p = decoder->opaque;

    while (*formats != AV_PIX_FMT_NONE && *formats != AV_PIX_FMT_CUDA)
        formats++;
    if (*formats == AV_PIX_FMT_CUDA && p->prepare_frames)
        p->prepare_frames(decoder);
    return *formats;
}

int pipeline_open(Pipeline *p)
{
    const int software = !p->device || (p->decoder_name && !strcmp(p->decoder_name, "software"));
    const AVStream *stream;
    const AVCodec *codec;
    int ret;

    ret = avformat_open_input(&p->demuxer, p->input, NULL, NULL);
    if (ret < 0)
        return ret;
    stream = p->demuxer->streams[0];

    codec = p->decoder_name && !software ? avcodec_find_decoder_by_name(p->decoder_name)
                                         : avcodec_find_decoder(stream->codecpar->codec_id);
    if (!codec)
        return AVERROR_DECODER_NOT_FOUND;

    if (!(p->packet = av_packet_alloc()) || !(p->decoder = avcodec_alloc_context3(codec)))
        return AVERROR(ENOMEM);
    ret = avcodec_parameters_to_context(p->decoder, stream->codecpar);
    if (ret < 0)
        return ret;

    p->decoder->opaque           = p;
    p->decoder->pkt_timebase     = stream->time_base;
    p->decoder->thread_count     = p->threads ? p->threads : 1;
    p->decoder->hwaccel_flags   |= p->hwaccel_flags;
    p->decoder->err_recognition |= AV_EF_EXPLODE;
    if (!software) {
        p->decoder->get_format = get_cuda_format;
        if (!(p->decoder->hw_device_ctx = av_buffer_ref(p->device)))
            return AVERROR(ENOMEM);
    }
    return avcodec_open2(p->decoder, codec, NULL);
}

static int add_source(Pipeline *p, const AVFrame *frame)
{
    AVBufferSrcParameters *par = av_buffersrc_parameters_alloc();
    int ret = AVERROR(ENOMEM);

    p->source = avfilter_graph_alloc_filter(p->graph, avfilter_get_by_name("buffer"), "source");
    if (par && p->source) {
        par->format        = frame->format;
        par->width         = p->width  = frame->width;
        par->height        = p->height = frame->height;
        par->color_space   = frame->colorspace;
        par->color_range   = frame->color_range;
        par->hw_frames_ctx = frame->hw_frames_ctx;
        par->time_base     = p->demuxer->streams[0]->time_base;
        ret = av_buffersrc_parameters_set(p->source, par);
    }
    av_free(par);
    return ret < 0 ? ret : avfilter_init_dict(p->source, NULL);
}

int pipeline_configure(Pipeline *p, const AVFrame *frame)
{
    AVFilterInOut *in = NULL, *out = NULL;
    AVFilterGraphSegment *segment = NULL;
    int ret;

    avfilter_graph_free(&p->graph);
    if (!(p->graph = avfilter_graph_alloc()))
        return AVERROR(ENOMEM);
    p->graph->nb_threads = 1;

    if ((ret = avfilter_graph_segment_parse(p->graph, p->filters, 0, &segment)) < 0 ||
        (ret = avfilter_graph_segment_create_filters(segment, 0)) < 0)
        goto end;
    for (unsigned i = 0; p->device && i < p->graph->nb_filters; i++) {
        if (!(p->graph->filters[i]->hw_device_ctx = av_buffer_ref(p->device))) {
            ret = AVERROR(ENOMEM);
            goto end;
        }
    }

    if ((ret = avfilter_graph_segment_apply(segment, 0, &in, &out)) < 0 ||
        (ret = add_source(p, frame)) < 0 ||
        (ret = avfilter_graph_create_filter(&p->sink, avfilter_get_by_name("buffersink"), "sink",
                                            NULL, NULL, p->graph)) < 0 ||
        (ret = avfilter_link(p->source, 0, in->filter_ctx, in->pad_idx)) < 0 ||
        (ret = avfilter_link(out->filter_ctx, out->pad_idx, p->sink, 0)) < 0)
        goto end;
    ret = avfilter_graph_config(p->graph, NULL);

end:
    avfilter_inout_free(&in);
    avfilter_inout_free(&out);
    avfilter_graph_segment_free(&segment);
    return ret;
}

static int decode(Pipeline *p, AVFrame *frame)
{
    int ret;

    while ((ret = avcodec_receive_frame(p->decoder, frame)) == AVERROR(EAGAIN)) {
        ret = av_read_frame(p->demuxer, p->packet);
        if (ret >= 0 || ret == AVERROR_EOF)
            ret = avcodec_send_packet(p->decoder, ret >= 0 ? p->packet : NULL);
        av_packet_unref(p->packet);
        if (ret < 0)
            break;
    }
    return ret;
}

int pipeline_read(Pipeline *p, AVFrame *frame)
{
    int ret;

    if (!p->filters)
        return decode(p, frame);

    for (;;) {
        ret = p->graph ? av_buffersink_get_frame(p->sink, frame) : AVERROR(EAGAIN);
        if (ret != AVERROR(EAGAIN))
            return ret;

        ret = decode(p, frame);
        if (ret >= 0 && (!p->graph || frame->width != p->width || frame->height != p->height))
            ret = pipeline_configure(p, frame);
        if (ret >= 0 || (ret == AVERROR_EOF && p->graph))
            ret = av_buffersrc_add_frame(p->source, ret >= 0 ? frame : NULL);
        av_frame_unref(frame);
        if (ret < 0)
            return ret;
    }
}

int pipeline_rewind(Pipeline *p)
{
    avfilter_graph_free(&p->graph);
    avcodec_flush_buffers(p->decoder);
    return av_seek_frame(p->demuxer, 0, 0, AVSEEK_FLAG_BACKWARD);
}

void pipeline_close(Pipeline *p)
{
    avfilter_graph_free(&p->graph);
    avcodec_free_context(&p->decoder);
    avformat_close_input(&p->demuxer);
    av_packet_free(&p->packet);
}
