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
 * @file CUDA decoding and remapping API usage example
 * @example cuda_decode_remap.c
 *
 * Lend the application's own CUDA context and stream to libavutil, decode with
 * NVDEC, remap each frame with remap_cuda, and write the frames as raw video.
 * The remapping is given by a camera's calibration, or by two maps.
 *
 * The driver is loaded through the ffnvcodec headers, so that no CUDA toolkit is
 * needed. A program that uses cuda.h includes that and calls it directly.
 */

#include <stdio.h>

#include <ffnvcodec/dynlink_loader.h>

#include <libavcodec/avcodec.h>
#include <libavfilter/avfilter.h>
#include <libavfilter/buffersink.h>
#include <libavfilter/buffersrc.h>
#include <libavformat/avformat.h>
#include <libavutil/hwcontext.h>
#include <libavutil/hwcontext_cuda.h>
#include <libavutil/imgutils.h>
#include <libavutil/mem.h>
#include <libavutil/opt.h>
#include <libavutil/pixdesc.h>

typedef struct Job {
    AVFormatContext *demuxer;
    AVStream *stream;
    AVCodecContext *decoder;
    AVFilterGraph *graph;
    AVFilterContext *source, *sink;
    const char *calibration;
    const char *map_paths[2];   /* if there is no calibration */
    FILE *output;
    int nb_frames;
} Job;

static enum AVPixelFormat get_format(AVCodecContext *decoder, const enum AVPixelFormat *formats)
{
    for (; *formats != AV_PIX_FMT_NONE; formats++)
        if (*formats == AV_PIX_FMT_CUDA)
            return *formats;

    fprintf(stderr, "NVDEC cannot decode this video\n");
    return AV_PIX_FMT_NONE;
}

static int open_input(Job *job, const char *path, AVBufferRef *device)
{
    const AVCodec *codec;
    int ret;

    if ((ret = avformat_open_input(&job->demuxer, path, NULL, NULL)) < 0 ||
        (ret = avformat_find_stream_info(job->demuxer, NULL)) < 0 ||
        (ret = av_find_best_stream(job->demuxer, AVMEDIA_TYPE_VIDEO, -1, -1, &codec, 0)) < 0) {
        fprintf(stderr, "Cannot read a video from '%s'\n", path);
        return ret;
    }
    job->stream = job->demuxer->streams[ret];

    job->decoder = avcodec_alloc_context3(codec);
    if (!job->decoder)
        return AVERROR(ENOMEM);
    ret = avcodec_parameters_to_context(job->decoder, job->stream->codecpar);
    if (ret < 0)
        return ret;

    job->decoder->get_format    = get_format;
    job->decoder->hw_device_ctx = av_buffer_ref(device);
    if (!job->decoder->hw_device_ctx)
        return AVERROR(ENOMEM);
    return avcodec_open2(job->decoder, codec, NULL);
}

static int add_source(Job *job, const AVFrame *frame)
{
    AVBufferSrcParameters *par = av_buffersrc_parameters_alloc();
    int ret = AVERROR(ENOMEM);

    job->source = avfilter_graph_alloc_filter(job->graph, avfilter_get_by_name("buffer"), NULL);
    if (par && job->source) {
        par->format        = frame->format;
        par->width         = frame->width;
        par->height        = frame->height;
        par->color_space   = frame->colorspace;
        par->color_range   = frame->color_range;
        par->time_base     = job->stream->time_base;
        /* This is how the filters come to use our context and stream. */
        par->hw_frames_ctx = frame->hw_frames_ctx;
        ret = av_buffersrc_parameters_set(job->source, par);
    }
    av_free(par);
    return ret < 0 ? ret : avfilter_init_dict(job->source, NULL);
}

/** Paths are set as options and not parsed from a string, so they need no escaping. */
static int add_filter(Job *job, AVFilterContext **filter, const char *name,
                      const char *option, const char *path)
{
    int ret;

    if (!(*filter = avfilter_graph_alloc_filter(job->graph, avfilter_get_by_name(name), name)))
        return AVERROR(ENOMEM);
    if (path && (ret = av_opt_set(*filter, option, path, AV_OPT_SEARCH_CHILDREN)) < 0)
        return ret;
    return avfilter_init_dict(*filter, NULL);
}

static int open_graph(Job *job, const AVFrame *frame)
{
    AVFilterContext *remap, *map;
    int ret;

    if (!(job->graph = avfilter_graph_alloc()))
        return AVERROR(ENOMEM);

    if ((ret = add_source(job, frame)) < 0 ||
        (ret = add_filter(job, &remap, "remap_cuda", "calibration", job->calibration)) < 0 ||
        (ret = avfilter_graph_create_filter(&job->sink, avfilter_get_by_name("buffersink"),
                                            NULL, NULL, NULL, job->graph)) < 0 ||
        (ret = avfilter_link(job->source, 0, remap, 0)) < 0 ||
        (ret = avfilter_link(remap, 0, job->sink, 0)) < 0)
        return ret;

    for (int i = 0; !job->calibration && i < 2; i++)
        if ((ret = add_filter(job, &map, "movie", "filename", job->map_paths[i])) < 0 ||
            (ret = avfilter_link(map, 0, remap, i + 1)) < 0)
            return ret;
    return avfilter_graph_config(job->graph, NULL);
}

/*
 * frame->data holds device pointers, and the picture is ready for whatever is
 * queued on our stream from here on. An application would launch its kernels
 * and unreference the frame, without waiting. Only downloading has to wait.
 */
static int consume(Job *job, const AVFrame *frame)
{
    AVFrame *host = av_frame_alloc();
    uint8_t *buffer = NULL;
    int size, ret;

    if (!host)
        return AVERROR(ENOMEM);
    ret = av_hwframe_transfer_data(host, frame, 0);
    if (ret < 0)
        goto end;

    if (!job->nb_frames++)
        printf("Play the output with: ffplay -f rawvideo -pixel_format %s -video_size %dx%d\n",
               av_get_pix_fmt_name(host->format), host->width, host->height);

    size = av_image_get_buffer_size(host->format, host->width, host->height, 1);
    if (!(buffer = av_malloc(size))) {
        ret = AVERROR(ENOMEM);
        goto end;
    }
    ret = av_image_copy_to_buffer(buffer, size, (const uint8_t *const *)host->data, host->linesize,
                                  host->format, host->width, host->height, 1);
    if (ret >= 0 && fwrite(buffer, size, 1, job->output) != 1)
        ret = AVERROR(errno);

end:
    av_free(buffer);
    av_frame_free(&host);
    return ret;
}

/** Take what the graph has ready. */
static int drain_graph(Job *job, AVFrame *frame)
{
    int ret;

    while ((ret = av_buffersink_get_frame(job->sink, frame)) >= 0) {
        ret = consume(job, frame);
        av_frame_unref(frame);
        if (ret < 0)
            return ret;
    }
    return ret == AVERROR(EAGAIN) || ret == AVERROR_EOF ? 0 : ret;
}

static int decode(Job *job, const AVPacket *packet, AVFrame *frame)
{
    int ret = avcodec_send_packet(job->decoder, packet);

    while (ret >= 0 && (ret = avcodec_receive_frame(job->decoder, frame)) >= 0) {
        frame->pts = frame->best_effort_timestamp;
        if ((!job->graph && (ret = open_graph(job, frame)) < 0) ||
            (ret = av_buffersrc_add_frame(job->source, frame)) < 0)
            return ret;
        ret = drain_graph(job, frame);
    }
    if (ret == AVERROR_EOF && job->graph && (ret = av_buffersrc_add_frame(job->source, NULL)) >= 0)
        return drain_graph(job, frame);
    return ret == AVERROR(EAGAIN) ? 0 : ret;
}

static int run(char **paths, int nb_paths, CUcontext context, CUstream stream)
{
    const char *output = paths[nb_paths - 1];
    Job job = {
        .calibration = nb_paths == 3 ? paths[1] : NULL,
        .map_paths   = { paths[1], paths[2] },
    };
    AVPacket *packet = av_packet_alloc();
    AVFrame *frame   = av_frame_alloc();
    AVBufferRef *device = NULL;
    int ret = AVERROR(ENOMEM);

    if (!packet || !frame ||
        (ret = av_hwdevice_ctx_set_cuda(&device, context, stream, 0)) < 0 ||
        (ret = open_input(&job, paths[0], device)) < 0)
        goto end;

    if (!(job.output = fopen(output, "wb"))) {
        ret = AVERROR(errno);
        fprintf(stderr, "Cannot write to '%s'\n", output);
        goto end;
    }

    while ((ret = av_read_frame(job.demuxer, packet)) >= 0) {
        if (packet->stream_index == job.stream->index)
            ret = decode(&job, packet, frame);
        av_packet_unref(packet);
        if (ret < 0)
            goto end;
    }
    if (ret == AVERROR_EOF)
        ret = decode(&job, NULL, frame);

end:
    if (job.output && fclose(job.output) && ret >= 0)
        ret = AVERROR(errno);
    if (ret >= 0)
        printf("Remapped %d frames\n", job.nb_frames);

    /* All of these refer to the context and the stream, so they go first. */
    av_frame_free(&frame);
    avfilter_graph_free(&job.graph);
    avcodec_free_context(&job.decoder);
    av_buffer_unref(&device);

    avformat_close_input(&job.demuxer);
    av_packet_free(&packet);
    return ret;
}

int main(int argc, char **argv)
{
    CudaFunctions *cu = NULL;
    CUcontext context = NULL;
    CUstream stream   = NULL;
    CUdevice gpu;
    int ret = -1;

    if (argc != 4 && argc != 5) {
        fprintf(stderr, "Usage: %s <input video> <calibration> <raw output>\n"
                        "   or: %s <input video> <xmap> <ymap> <raw output>\n", argv[0], argv[0]);
        return 1;
    }

    /* The new context stays current on this thread, so libav* never switches. */
    if (cuda_load_functions(&cu, NULL) < 0 || cu->cuInit(0) || cu->cuDeviceGet(&gpu, 0) ||
        cu->cuCtxCreate(&context, 0, gpu) || cu->cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING))
        fprintf(stderr, "Cannot set up CUDA. This example needs an NVIDIA GPU and its driver.\n");
    else if ((ret = run(argv + 1, argc - 1, context, stream)) < 0)
        fprintf(stderr, "Error: %s\n", av_err2str(ret));

    if (stream)
        cu->cuStreamDestroy(stream);
    if (context)
        cu->cuCtxDestroy(context);
    cuda_free_functions(&cu);
    return ret < 0;
}
