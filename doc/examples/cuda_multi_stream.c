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
 * @file CUDA multiple streams API usage example
 * @example cuda_multi_stream.c
 *
 * Decode several feeds on one CUDA context, each on a stream of its own, and
 * tile them into a video wall on one more stream. No frame is copied on its way
 * between the streams, and the host waits only to write the wall to a file.
 *
 * One thread serves all the feeds here. A thread for each works just as well.
 */

#include <stdio.h>

#include <ffnvcodec/dynlink_loader.h>

#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/hwcontext.h>
#include <libavutil/hwcontext_cuda.h>

#define MAX_FEEDS 16
#define COLUMNS   4

typedef struct Lane {
    CUstream stream;
    AVBufferRef *device;
} Lane;

typedef struct Feed {
    Lane lane;
    AVFormatContext *demuxer;
    AVCodecContext *decoder;
    int stream_index;
} Feed;

static CudaFunctions *cu;
static CUcontext context;

static Feed feeds[MAX_FEEDS];
static int nb_feeds, tile_w, tile_h;

static Lane consumer;
static AVBufferRef *wall_frames;
static AVFrame *wall, *host_wall, *decoded, *mapped;
static AVPacket *packet;

static int open_lane(Lane *lane)
{
    if (cu->cuStreamCreate(&lane->stream, CU_STREAM_NON_BLOCKING))
        return AVERROR_EXTERNAL;
    return av_hwdevice_ctx_set_cuda(&lane->device, context, lane->stream, 0);
}

/* Everything that uses the device must have been freed. */
static void close_lane(Lane *lane)
{
    av_buffer_unref(&lane->device);
    if (lane->stream)
        cu->cuStreamDestroy(lane->stream);
}

static int open_feed(Feed *feed, const char *path)
{
    const AVCodec *codec;
    int ret;

    if ((ret = avformat_open_input(&feed->demuxer, path, NULL, NULL)) < 0 ||
        (ret = avformat_find_stream_info(feed->demuxer, NULL)) < 0 ||
        (ret = av_find_best_stream(feed->demuxer, AVMEDIA_TYPE_VIDEO, -1, -1, &codec, 0)) < 0) {
        fprintf(stderr, "Cannot read a video from '%s'\n", path);
        return ret;
    }
    feed->stream_index = ret;

    if ((ret = open_lane(&feed->lane)) < 0)
        return ret;
    if (!(feed->decoder = avcodec_alloc_context3(codec)) ||
        !(feed->decoder->hw_device_ctx = av_buffer_ref(feed->lane.device)))
        return AVERROR(ENOMEM);
    ret = avcodec_parameters_to_context(feed->decoder,
                                        feed->demuxer->streams[feed->stream_index]->codecpar);
    return ret < 0 ? ret : avcodec_open2(feed->decoder, codec, NULL);
}

static int open_wall(void)
{
    AVHWFramesContext *frames;
    int ret = open_lane(&consumer);

    if (ret < 0)
        return ret;
    if (!(wall_frames = av_hwframe_ctx_alloc(consumer.device)))
        return AVERROR(ENOMEM);

    tile_w = feeds[0].decoder->width;
    tile_h = feeds[0].decoder->height;
    frames = (AVHWFramesContext *)wall_frames->data;
    frames->format    = AV_PIX_FMT_CUDA;
    frames->sw_format = AV_PIX_FMT_NV12;
    frames->width     = tile_w * FFMIN(nb_feeds, COLUMNS);
    frames->height    = tile_h * ((nb_feeds + COLUMNS - 1) / COLUMNS);
    if ((ret = av_hwframe_ctx_init(wall_frames)) < 0 ||
        (ret = av_hwframe_get_buffer(wall_frames, wall, 0)) < 0)
        return ret;

    printf("Play the output with: ffplay -f rawvideo -pixel_format nv12 -video_size %dx%d\n",
           wall->width, wall->height);
    /* Tiles without a feed stay gray. */
    return cu->cuMemsetD8Async((CUdeviceptr)wall->data[0], 128, wall->buf[0]->size,
                               consumer.stream) ? AVERROR_EXTERNAL : 0;
}

static int decode(Feed *feed)
{
    int ret;

    while ((ret = avcodec_receive_frame(feed->decoder, decoded)) == AVERROR(EAGAIN)) {
        ret = av_read_frame(feed->demuxer, packet);
        if (ret == AVERROR_EOF || (ret >= 0 && packet->stream_index == feed->stream_index))
            ret = avcodec_send_packet(feed->decoder, ret < 0 ? NULL : packet);
        av_packet_unref(packet);
        if (ret < 0)
            return ret;
    }
    if (ret >= 0 && (decoded->format != AV_PIX_FMT_CUDA ||
                     decoded->width != tile_w || decoded->height != tile_h)) {
        fprintf(stderr, "All feeds must be %dx%d, in a codec that NVDEC decodes\n", tile_w, tile_h);
        return AVERROR(EINVAL);
    }
    return ret;
}

static int draw_tile(int index)
{
    int ret;

    /* From here on, the consumer's stream waits for this frame. Any frames
     * context on its device that has the format and is large enough will do. */
    mapped->format = AV_PIX_FMT_CUDA;
    if (!(mapped->hw_frames_ctx = av_buffer_ref(wall_frames)))
        return AVERROR(ENOMEM);
    ret = av_hwframe_map(mapped, decoded, AV_HWFRAME_MAP_READ);
    av_frame_unref(decoded);

    /* The application's own work, for which a copy stands in. */
    for (int plane = 0; ret >= 0 && plane < 2; plane++) {
        const CUDA_MEMCPY2D copy = {
            .srcMemoryType = CU_MEMORYTYPE_DEVICE,
            .srcDevice     = (CUdeviceptr)mapped->data[plane],
            .srcPitch      = mapped->linesize[plane],
            .dstMemoryType = CU_MEMORYTYPE_DEVICE,
            .dstDevice     = (CUdeviceptr)wall->data[plane],
            .dstPitch      = wall->linesize[plane],
            .dstXInBytes   = index % COLUMNS * tile_w,
            .dstY          = index / COLUMNS * tile_h >> plane,
            .WidthInBytes  = tile_w,
            .Height        = tile_h >> plane,
        };

        if (cu->cuMemcpy2DAsync(&copy, consumer.stream))
            ret = AVERROR_EXTERNAL;
    }

    /* The feed's stream will not reuse the frame until that work is done. */
    av_frame_unref(mapped);
    return ret;
}

static int write_wall(FILE *output)
{
    int ret = av_hwframe_transfer_data(host_wall, wall, 0);

    for (int plane = 0; ret >= 0 && plane < 2; plane++)
        for (int y = 0; y < wall->height >> plane; y++)
            if (fwrite(host_wall->data[plane] + y * host_wall->linesize[plane],
                       wall->width, 1, output) != 1)
                return AVERROR(errno);
    return ret;
}

static int run(const char *output_path, char **paths)
{
    FILE *output;
    int nb_walls = 0, ret = 0;

    if (!(wall = av_frame_alloc()) || !(host_wall = av_frame_alloc()) ||
        !(decoded = av_frame_alloc()) || !(mapped = av_frame_alloc()) ||
        !(packet = av_packet_alloc()))
        return AVERROR(ENOMEM);

    for (int i = 0; ret >= 0 && i < nb_feeds; i++)
        ret = open_feed(&feeds[i], paths[i]);
    if (ret < 0 || (ret = open_wall()) < 0)
        return ret;

    if (!(output = fopen(output_path, "wb"))) {
        ret = AVERROR(errno);
        fprintf(stderr, "Cannot write to '%s'\n", output_path);
        return ret;
    }

    /* Until the shortest feed ends. */
    while (ret >= 0) {
        for (int i = 0; ret >= 0 && i < nb_feeds; i++)
            if ((ret = decode(&feeds[i])) >= 0)
                ret = draw_tile(i);
        if (ret >= 0 && (ret = write_wall(output)) >= 0)
            nb_walls++;
    }
    if (fclose(output) && ret == AVERROR_EOF)
        ret = AVERROR(errno);
    if (ret != AVERROR_EOF)
        return ret;

    printf("Wrote %d frames of %d feeds\n", nb_walls, nb_feeds);
    return 0;
}

int main(int argc, char **argv)
{
    CUdevice gpu;
    int ret = -1;

    nb_feeds = argc - 2;
    if (nb_feeds < 1 || nb_feeds > MAX_FEEDS) {
        fprintf(stderr, "Usage: %s <raw output> <up to %d 8-bit videos of one size>...\n",
                argv[0], MAX_FEEDS);
        return 1;
    }

    if (cuda_load_functions(&cu, NULL) < 0 || cu->cuInit(0) || cu->cuDeviceGet(&gpu, 0) ||
        cu->cuCtxCreate(&context, 0, gpu))
        fprintf(stderr, "Cannot set up CUDA. This example needs an NVIDIA GPU and its driver.\n");
    else if ((ret = run(argv[1], argv + 2)) < 0)
        fprintf(stderr, "Error: %s\n", av_err2str(ret));

    av_packet_free(&packet);
    av_frame_free(&decoded);
    av_frame_free(&mapped);
    av_frame_free(&host_wall);
    av_frame_free(&wall);
    av_buffer_unref(&wall_frames);
    for (int i = 0; i < nb_feeds; i++) {
        avcodec_free_context(&feeds[i].decoder);
        avformat_close_input(&feeds[i].demuxer);
        close_lane(&feeds[i].lane);
    }
    close_lane(&consumer);

    if (context)
        cu->cuCtxDestroy(context);
    cuda_free_functions(&cu);
    return ret < 0;
}
