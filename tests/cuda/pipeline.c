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
#include "libavutil/adler32.h"
#include "libavutil/mem.h"

#include "pipeline.h"

static const AVRational time_base = { 1, 25 };

/* Without a fallback to software, which would hide a failure. */
static enum AVPixelFormat get_cuda_format(AVCodecContext *decoder,
                                          const enum AVPixelFormat *formats)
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

    if (!(p->packet = av_packet_alloc()))
        return AVERROR(ENOMEM);
    if (p->produce)
        return 0;

    if (!p->demuxer && (ret = avformat_open_input(&p->demuxer, p->input, NULL, NULL)) < 0)
        return ret;
    stream = p->demuxer->streams[0];

    codec = p->decoder_name && !software ? avcodec_find_decoder_by_name(p->decoder_name)
                                         : avcodec_find_decoder(stream->codecpar->codec_id);
    if (!codec)
        return AVERROR_DECODER_NOT_FOUND;

    if (!(p->decoder = avcodec_alloc_context3(codec)))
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
        par->time_base     = time_base;
        ret = av_buffersrc_parameters_set(p->source, par);
    }
    av_free(par);
    return ret < 0 ? ret : avfilter_init_dict(p->source, NULL);
}

int pipeline_configure(Pipeline *p, const AVFrame *frame)
{
    const AVBufferRef *device = p->filter_device ? p->filter_device : p->device;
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
    for (unsigned i = 0; device && i < p->graph->nb_filters; i++) {
        AVFilterContext *filter = p->graph->filters[i];

        if ((filter->filter->flags & AVFILTER_FLAG_HWDEVICE) &&
            !(filter->hw_device_ctx = av_buffer_ref(device))) {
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

static int next_input(Pipeline *p, AVFrame *frame)
{
    int ret = p->produce ? p->produce(p, frame) : decode(p, frame);

    if (ret >= 0)
        frame->pts = p->nb_inputs++;
    return ret;
}

static int filter(Pipeline *p, AVFrame *frame)
{
    int ret;

    for (;;) {
        ret = p->graph ? av_buffersink_get_frame(p->sink, frame) : AVERROR(EAGAIN);
        if (ret != AVERROR(EAGAIN))
            return ret;

        ret = next_input(p, frame);
        if (ret >= 0 && (!p->graph || frame->width != p->width || frame->height != p->height))
            ret = pipeline_configure(p, frame);
        if (ret >= 0 || (ret == AVERROR_EOF && p->graph))
            ret = av_buffersrc_add_frame(p->source, ret >= 0 ? frame : NULL);
        av_frame_unref(frame);
        if (ret < 0)
            return ret;
    }
}

static int open_encoder(Pipeline *p, const AVFrame *frame)
{
    const AVCodec *codec = avcodec_find_encoder_by_name(p->encoder_name);

    if (!codec)
        return AVERROR_ENCODER_NOT_FOUND;
    if (!(p->encoder = avcodec_alloc_context3(codec)) ||
        !(p->encoder->hw_frames_ctx = av_buffer_ref(frame->hw_frames_ctx)))
        return AVERROR(ENOMEM);
    p->encoder->pix_fmt   = frame->format;
    p->encoder->width     = frame->width;
    p->encoder->height    = frame->height;
    p->encoder->time_base = time_base;
    return avcodec_open2(p->encoder, codec, NULL);
}

static int encode(Pipeline *p, const AVFrame *frame)
{
    int ret = p->encoder ? 0 : open_encoder(p, frame);

    if (ret >= 0)
        ret = avcodec_send_frame(p->encoder, frame);
    while (ret >= 0 && (ret = avcodec_receive_packet(p->encoder, p->packet)) >= 0) {
        p->nb_packets++;
        p->packets_checksum = av_adler32_update(p->packets_checksum, p->packet->data,
                                                p->packet->size);
        av_packet_unref(p->packet);
    }
    return ret == AVERROR(EAGAIN) ? 0 : ret;
}

int pipeline_read(Pipeline *p, AVFrame *frame)
{
    int ret = p->filters ? filter(p, frame) : next_input(p, frame);

    if (p->encoder_name && (ret >= 0 || (ret == AVERROR_EOF && p->encoder)))
        ret = encode(p, ret >= 0 ? frame : NULL);
    return ret;
}

int pipeline_rewind(Pipeline *p)
{
    avfilter_graph_free(&p->graph);
    avcodec_flush_buffers(p->decoder);
    p->nb_inputs = 0;
    return av_seek_frame(p->demuxer, 0, 0, AVSEEK_FLAG_BACKWARD);
}

void pipeline_close(Pipeline *p)
{
    avfilter_graph_free(&p->graph);
    avcodec_free_context(&p->decoder);
    avcodec_free_context(&p->encoder);
    avformat_close_input(&p->demuxer);
    av_packet_free(&p->packet);
}
