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
 * @file CUDA and dma-buf interop API usage example
 * @example cuda_v4l2_remap.c
 *
 * Remap the NV12 frames of a V4L2 camera straight from its dma-bufs into a dma-buf
 * of the application's. Each buffer is registered with CUDA once.
 *
 * A real program would hand the result to a display or an encoder. This one saves
 * each camera frame and then its result, as raw video.
 */

#define _DEFAULT_SOURCE
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <linux/dma-buf.h>
#include <linux/dma-heap.h>
#include <linux/videodev2.h>

#include <libavfilter/avfilter.h>
#include <libavfilter/buffersink.h>
#include <libavfilter/buffersrc.h>
#include <libavutil/hwcontext.h>
#include <libavutil/hwcontext_drm.h>
#include <libavutil/mem.h>
#include <libavutil/opt.h>
#include <libavutil/parseutils.h>

#define NB_BUFFERS 3
#define NB_FRAMES  12

static int camera, width, height, pitch;
static size_t size;
static AVDRMFrameDescriptor camera_buffers[NB_BUFFERS], result;

static AVBufferRef *cuda_frames;
static AVFilterGraph *graph;
static AVFilterContext *source, *target, *sink;
static AVFrame *drm_frame, *frame;

static int fail(const char *what)
{
    const int ret = AVERROR(errno);

    perror(what);
    return ret;
}

static AVDRMFrameDescriptor describe(int fd)
{
    return (AVDRMFrameDescriptor){
        .nb_objects = 1,
        .objects    = { { .fd = fd, .size = size, .format_modifier = 0 /* linear */ } },
        .nb_layers  = 1,
        .layers     = { { .format = MKTAG('N', 'V', '1', '2'), .nb_planes = 2,
                          .planes = { { 0, 0, pitch }, { 0, pitch * height, pitch } } } },
    };
}

/* libavutil calls this, maybe on a thread of its own, when the GPU is done with a buffer. */
static void requeue(void *opaque, uint8_t *data)
{
    struct v4l2_buffer buffer = { .type  = V4L2_BUF_TYPE_VIDEO_CAPTURE, .memory = V4L2_MEMORY_MMAP,
                                  .index = (AVDRMFrameDescriptor *)data - camera_buffers };

    if (ioctl(camera, VIDIOC_QBUF, &buffer) < 0)
        fail("VIDIOC_QBUF");
}

static void keep(void *opaque, uint8_t *data)
{
}

static int open_camera(const char *path)
{
    const int type = V4L2_BUF_TYPE_VIDEO_CAPTURE;
    struct v4l2_requestbuffers request = {
        .count  = NB_BUFFERS,
        .type   = type,
        .memory = V4L2_MEMORY_MMAP,
    };
    struct v4l2_format format = {
        .type    = type,
        .fmt.pix = { .width = width, .height = height, .pixelformat = V4L2_PIX_FMT_NV12 },
    };

    if ((camera = open(path, O_RDWR)) < 0 || ioctl(camera, VIDIOC_S_FMT, &format) < 0 ||
        ioctl(camera, VIDIOC_REQBUFS, &request) < 0)
        return fail(path);
    if (format.fmt.pix.pixelformat != V4L2_PIX_FMT_NV12 ||
        format.fmt.pix.width != width || format.fmt.pix.height != height) {
        fprintf(stderr, "The camera cannot deliver NV12 at %dx%d\n", width, height);
        return AVERROR(EINVAL);
    }
    pitch = format.fmt.pix.bytesperline;
    size  = format.fmt.pix.sizeimage;

    for (int i = 0; i < NB_BUFFERS; i++) {
        struct v4l2_exportbuffer exported = { .type = type, .index = i, .flags = O_RDWR };

        if (ioctl(camera, VIDIOC_EXPBUF, &exported) < 0)
            return fail("VIDIOC_EXPBUF");
        camera_buffers[i] = describe(exported.fd);
        requeue(NULL, (uint8_t *)&camera_buffers[i]);
    }
    return ioctl(camera, VIDIOC_STREAMON, &type) < 0 ? fail("VIDIOC_STREAMON") : 0;
}

static int allocate_result(void)
{
    struct dma_heap_allocation_data allocation = { .len = size, .fd_flags = O_RDWR };
    const int heap = open("/dev/dma_heap/system", O_RDONLY);

    if (heap < 0 || ioctl(heap, DMA_HEAP_IOCTL_ALLOC, &allocation) < 0)
        return fail("/dev/dma_heap/system");
    close(heap);
    result = describe(allocation.fd);
    return 0;
}

/* A program with a CUDA context of its own would use av_hwdevice_ctx_set_cuda(). */
static int open_cuda(void)
{
    AVDictionary *options = NULL;
    AVHWFramesContext *frames;
    AVBufferRef *device;
    int ret = av_dict_parse_string(&options, "stream=1,keep_current=1", "=", ",", 0);

    if (ret >= 0)
        ret = av_hwdevice_ctx_create(&device, AV_HWDEVICE_TYPE_CUDA, NULL, options, 0);
    av_dict_free(&options);
    if (ret < 0) {
        fprintf(stderr, "Cannot set up CUDA. This example needs an NVIDIA GPU and its driver.\n");
        return ret;
    }
    cuda_frames = av_hwframe_ctx_alloc(device);
    av_buffer_unref(&device);
    if (!cuda_frames)
        return AVERROR(ENOMEM);

    frames = (AVHWFramesContext *)cuda_frames->data;
    frames->format    = AV_PIX_FMT_CUDA;
    frames->sw_format = AV_PIX_FMT_NV12;
    frames->width     = width;
    frames->height    = height;
    return av_hwframe_ctx_init(cuda_frames);
}

static int add_source(AVFilterContext **source, AVFilterContext *remap, int pad,
                      AVBufferRef *frames_ref)
{
    const AVHWFramesContext *frames = (AVHWFramesContext *)frames_ref->data;
    AVBufferSrcParameters *par = av_buffersrc_parameters_alloc();
    int ret = AVERROR(ENOMEM);

    *source = avfilter_graph_alloc_filter(graph, avfilter_get_by_name("buffer"), NULL);
    if (par && *source) {
        par->format        = AV_PIX_FMT_CUDA;
        par->width         = frames->width;
        par->height        = frames->height;
        par->time_base     = (AVRational){ 1, 25 };
        par->hw_frames_ctx = frames_ref;
        ret = av_buffersrc_parameters_set(*source, par);
    }
    av_free(par);
    if (ret < 0 || (ret = avfilter_init_dict(*source, NULL)) < 0)
        return ret;
    return avfilter_link(*source, 0, remap, pad);
}

/* With target=1, the filter renders into the frames of its fourth input. */
static int open_graph(char **map_paths)
{
    AVFilterContext *remap;
    int ret;

    if (!(graph = avfilter_graph_alloc()))
        return AVERROR(ENOMEM);
    if ((ret = avfilter_graph_create_filter(&remap, avfilter_get_by_name("remap_cuda"),
                                            "remap_cuda", "target=1", NULL, graph)) < 0 ||
        (ret = avfilter_graph_create_filter(&sink, avfilter_get_by_name("buffersink"),
                                            NULL, NULL, NULL, graph)) < 0 ||
        (ret = avfilter_link(remap, 0, sink, 0)) < 0 ||
        (ret = add_source(&source, remap, 0, cuda_frames)) < 0 ||
        (ret = add_source(&target, remap, 3, cuda_frames)) < 0)
        return ret;

    for (int i = 0; i < 2; i++) {
        const AVFilter *movie = avfilter_get_by_name("movie");
        AVFilterContext *map  = avfilter_graph_alloc_filter(graph, movie, NULL);

        if (!map)
            return AVERROR(ENOMEM);
        if ((ret = av_opt_set(map, "filename", map_paths[i], AV_OPT_SEARCH_CHILDREN)) < 0 ||
            (ret = avfilter_init_dict(map, NULL)) < 0 ||
            (ret = avfilter_link(map, 0, remap, i + 1)) < 0)
            return ret;
    }
    return avfilter_graph_config(graph, NULL);
}

/** Map a dma-buf and give it to the graph. drm_frame is left referring to it. */
static int send_buffer(AVFilterContext *input, AVDRMFrameDescriptor *desc,
                       void (*release)(void *opaque, uint8_t *data), int flags, int64_t pts)
{
    int ret;

    av_frame_unref(drm_frame);
    drm_frame->format  = AV_PIX_FMT_DRM_PRIME;
    drm_frame->width   = width;
    drm_frame->height  = height;
    drm_frame->data[0] = (uint8_t *)desc;
    frame->format      = AV_PIX_FMT_CUDA;
    frame->pts         = pts;
    if (!(drm_frame->buf[0] = av_buffer_create((uint8_t *)desc, sizeof(*desc), release, NULL, 0)) ||
        !(frame->hw_frames_ctx = av_buffer_ref(cuda_frames)))
        return AVERROR(ENOMEM);

    ret = av_hwframe_map(frame, drm_frame, flags);
    return ret < 0 ? ret : av_buffersrc_add_frame(input, frame);
}

static int save(FILE *file, const AVDRMFrameDescriptor *desc)
{
    const int fd = desc->objects[0].fd;
    uint8_t *pixels = mmap(NULL, size, PROT_READ, MAP_SHARED, fd, 0);

    if (pixels == MAP_FAILED)
        return fail("mmap");
    ioctl(fd, DMA_BUF_IOCTL_SYNC, &(struct dma_buf_sync){ DMA_BUF_SYNC_START | DMA_BUF_SYNC_READ });
    for (int y = 0; y < height * 3 / 2; y++)
        fwrite(pixels + y * pitch, width, 1, file);
    ioctl(fd, DMA_BUF_IOCTL_SYNC, &(struct dma_buf_sync){ DMA_BUF_SYNC_END | DMA_BUF_SYNC_READ });
    munmap(pixels, size);
    return fflush(file) || ferror(file) ? fail("Saving") : 0;
}

static int remap_frame(FILE *file, int64_t pts)
{
    struct v4l2_buffer buffer = { .type = V4L2_BUF_TYPE_VIDEO_CAPTURE, .memory = V4L2_MEMORY_MMAP };
    int ret;

    if (ioctl(camera, VIDIOC_DQBUF, &buffer) < 0)
        return fail("VIDIOC_DQBUF");
    ret = save(file, &camera_buffers[buffer.index]);
    if (ret < 0)
        return ret;
    ret = send_buffer(source, &camera_buffers[buffer.index], requeue, AV_HWFRAME_MAP_READ, pts);
    if (ret < 0)
        return ret;
    ret = send_buffer(target, &result, keep, AV_HWFRAME_MAP_OVERWRITE, pts);
    if (ret < 0)
        return ret;
    ret = av_buffersink_get_frame(sink, frame);
    if (ret < 0)
        return ret;

    /* We still refer to the result, so this waits until it is complete. To avoid
     * that, drop drm_frame first and carry on from its release callback. */
    av_frame_unref(frame);
    return save(file, &result);
}

int main(int argc, char **argv)
{
    int ret = AVERROR(ENOMEM);
    FILE *file;

    if (argc != 6 || av_parse_video_size(&width, &height, argv[2]) < 0) {
        fprintf(stderr, "Usage: %s <camera device> <WxH> <xmap> <ymap> <raw output>\n"
                "The maps must have that size too.\n", argv[0]);
        return 1;
    }
    if (!(file = fopen(argv[5], "wb"))) {
        perror(argv[5]);
        return 1;
    }

    if ((frame = av_frame_alloc()) && (drm_frame = av_frame_alloc()) && (ret = open_cuda()) >= 0 &&
        (ret = open_camera(argv[1])) >= 0 && (ret = allocate_result()) >= 0)
        ret = open_graph(argv + 3);
    for (int i = 0; ret >= 0 && i < NB_FRAMES; i++)
        ret = remap_frame(file, i);

    if (ret < 0)
        fprintf(stderr, "Error: %s\n", av_err2str(ret));
    else
        printf("Remapped %d frames\n", NB_FRAMES);

    av_frame_free(&frame);
    av_frame_free(&drm_frame);
    avfilter_graph_free(&graph);
    av_buffer_unref(&cuda_frames);
    fclose(file);
    return ret < 0;
}
