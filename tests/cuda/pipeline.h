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
 * Demux, decode, filter and encode one video. Errors are returned, not fatal.
 */

#ifndef TESTS_CUDA_PIPELINE_H
#define TESTS_CUDA_PIPELINE_H

#include "libavcodec/avcodec.h"
#include "libavfilter/avfilter.h"
#include "libavformat/avformat.h"

typedef struct Pipeline {
    /* Set by the caller. One of the first two is required. */
    const char *input;
    /** Takes the place of the demuxer and the decoder. */
    int (*produce)(struct Pipeline *p, AVFrame *frame);
    /** "software" or a decoder's name. By default the hwaccel, if there is a device. */
    const char *decoder_name;
    const char *filters;
    /** Is given each frame that pipeline_read() returns. */
    const char *encoder_name;
    AVBufferRef *device;
    /** For hwupload and hwmap; by default, device. */
    AVBufferRef *filter_device;
    int threads;
    int hwaccel_flags;
    /** Called by get_format() before it picks AV_PIX_FMT_CUDA. */
    void (*prepare_frames)(AVCodecContext *decoder);

    AVFormatContext *demuxer;
    AVCodecContext *decoder, *encoder;
    AVFilterGraph *graph;
    AVFilterContext *source, *sink;
    AVPacket *packet;
    int width, height;  ///< that graph was made for
    int nb_inputs;      ///< frames decoded or produced
    int nb_packets;     ///< encoded
    uint32_t packets_checksum;
} Pipeline;

int pipeline_open(Pipeline *p);
/** Make the graph for frames like this one. pipeline_read() does so as needed. */
int pipeline_configure(Pipeline *p, const AVFrame *frame);
/** @return 0 with a frame, AVERROR_EOF, or an error */
int pipeline_read(Pipeline *p, AVFrame *frame);
/** Go back to the start, dropping whatever is under way. */
int pipeline_rewind(Pipeline *p);
void pipeline_close(Pipeline *p);

#endif /* TESTS_CUDA_PIPELINE_H */
