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
 * Capture DRM PRIME frames with the v4l2 input device. The camera is this program's ioctl().
 */

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

#include "config.h"

#include "libavutil/avassert.h"
#include "libavutil/hwcontext.h"
#include "libavutil/hwcontext_drm.h"
#include "libavutil/pixdesc.h"

#include "libavdevice/avdevice.h"
#include "libavdevice/v4l2-common.h"

#define WIDTH      100
#define HEIGHT     50
#define NB_BUFFERS 4

typedef struct Model {
    const char *fourcc;
    int pitch;
    /** With the multi-planar API, the number of dma-bufs that a buffer has; otherwise 0. */
    int nb_planes;
    enum v4l2_field field;
    enum v4l2_colorspace colorspace;
} Model;

static struct Camera {
    Model model;
    int queue[NB_BUFFERS], nb_queued;   ///< the buffers that it has, the oldest first
    int nb_pictures;                    ///< that it has taken
    int nb_due;                         ///< how many more it is to take
    int nb_exported;
} camera;

static void describe_format(struct v4l2_format *format)
{
    const Model *m        = &camera.model;
    const uint32_t fourcc = v4l2_fourcc(m->fourcc[0], m->fourcc[1], m->fourcc[2], m->fourcc[3]);

    if (m->nb_planes) {
        format->fmt.pix_mp = (struct v4l2_pix_format_mplane){
            .width = WIDTH, .height = HEIGHT, .pixelformat = fourcc, .field = m->field,
            .colorspace = m->colorspace, .num_planes = m->nb_planes,
        };
        for (int i = 0; i < m->nb_planes; i++)
            format->fmt.pix_mp.plane_fmt[i].bytesperline = m->pitch;
    } else {
        format->fmt.pix = (struct v4l2_pix_format){
            .width = WIDTH, .height = HEIGHT, .pixelformat = fourcc, .field = m->field,
            .colorspace = m->colorspace, .bytesperline = m->pitch,
        };
    }
}

static void describe_buffer(struct v4l2_buffer *buffer)
{
    const unsigned size = camera.model.pitch * HEIGHT * 2;

    for (int i = 0; i < camera.model.nb_planes; i++)
        buffer->m.planes[i] = (struct v4l2_plane){ .bytesused = size, .length = size };
    if (!camera.model.nb_planes)
        buffer->length = buffer->bytesused = size;
}

static int take_picture(struct v4l2_buffer *buffer)
{
    if (!camera.nb_due || !camera.nb_queued)
        return EAGAIN;

    describe_buffer(buffer);
    buffer->index            = camera.queue[0];
    buffer->sequence         = camera.nb_pictures;
    buffer->timestamp.tv_sec = camera.nb_pictures++;
    camera.nb_due--;
    memmove(camera.queue, camera.queue + 1, --camera.nb_queued * sizeof(*camera.queue));
    return 0;
}

/** @return 0 or an errno */
static int answer(uint32_t request, void *argument)
{
    switch (request) {
    case VIDIOC_QUERYCAP:
        *(struct v4l2_capability *)argument = (struct v4l2_capability){
            .capabilities = V4L2_CAP_STREAMING |
                (camera.model.nb_planes ? V4L2_CAP_VIDEO_CAPTURE_MPLANE : V4L2_CAP_VIDEO_CAPTURE),
        };
        return 0;
    case VIDIOC_G_INPUT:
        *(int *)argument = 0;
        return 0;
    case VIDIOC_G_FMT:
    case VIDIOC_S_FMT:
        describe_format(argument);
        return 0;
    case VIDIOC_REQBUFS:
        ((struct v4l2_requestbuffers *)argument)->count = NB_BUFFERS;
        return 0;
    case VIDIOC_QUERYBUF:
        describe_buffer(argument);
        return 0;
    case VIDIOC_EXPBUF:
        ((struct v4l2_exportbuffer *)argument)->fd = dup(STDOUT_FILENO);
        camera.nb_exported++;
        return 0;
    case VIDIOC_QBUF:
        av_assert0(camera.nb_queued < NB_BUFFERS);
        camera.queue[camera.nb_queued++] = ((struct v4l2_buffer *)argument)->index;
        return 0;
    case VIDIOC_DQBUF:
        return take_picture(argument);
    case VIDIOC_ENUMINPUT:
    case VIDIOC_STREAMON:
    case VIDIOC_STREAMOFF:
        return 0;
    default:
        return ENOTTY;
    }
}

#if HAVE_IOCTL_POSIX
int ioctl(int fd, int request, ...)
#else
int ioctl(int fd, unsigned long request, ...)
#endif
{
    va_list arguments;
    int error;

    va_start(arguments, request);
    error = answer(request, va_arg(arguments, void *));
    va_end(arguments);
    if (error)
        errno = error;
    return error ? -1 : 0;
}

/** @return NULL if the camera is refused */
static AVFormatContext *open_camera(const Model *model)
{
    AVFormatContext *ctx  = NULL;
    AVDictionary *options = NULL;

    camera = (struct Camera){ .model = *model };
    av_assert0(av_dict_set(&options, "dmabuf", "1", 0) >= 0);
    if (avformat_open_input(&ctx, "/dev/null", av_find_input_format("v4l2"), &options) >= 0)
        ctx->flags |= AVFMT_FLAG_NONBLOCK;
    av_dict_free(&options);
    return ctx;
}

/** Let the camera take one picture. @return NULL if no frame comes of it */
static AVPacket *capture(AVFormatContext *ctx)
{
    AVPacket *pkt = av_packet_alloc();

    av_assert0(pkt);
    camera.nb_due = 1;
    if (av_read_frame(ctx, pkt) < 0)
        av_packet_free(&pkt);
    return pkt;
}

static const AVDRMFrameDescriptor *get_descriptor(const AVPacket *pkt)
{
    return (const AVDRMFrameDescriptor *)((const AVFrame *)pkt->data)->data[0];
}

static void print_frame(const AVPacket *pkt)
{
    const AVFrame *frame              = (const AVFrame *)pkt->data;
    const AVHWFramesContext *frames   = (const AVHWFramesContext *)frame->hw_frames_ctx->data;
    const AVDRMLayerDescriptor *layer = &get_descriptor(pkt)->layers[0];

    printf("%dx%d %s, %s, %s, %s, as %s:", frame->width, frame->height,
           av_get_pix_fmt_name(frames->sw_format), av_color_space_name(frame->colorspace),
           av_color_range_name(frame->color_range),
           frame->flags & AV_FRAME_FLAG_INTERLACED ? "interlaced" : "progressive",
           av_fourcc2str(layer->format));
    for (int i = 0; i < layer->nb_planes; i++)
        printf(" object %d offset %td pitch %td;", layer->planes[i].object_index,
               layer->planes[i].offset, layer->planes[i].pitch);
    printf("\n");
}

static void test_layout(const Model *model)
{
    AVFormatContext *ctx = open_camera(model);
    AVPacket *pkt        = ctx ? capture(ctx) : NULL;

    printf("%s with a pitch of %d: ", model->fourcc, model->pitch);
    if (pkt)
        print_frame(pkt);
    else
        printf("refused\n");
    av_packet_free(&pkt);
    avformat_close_input(&ctx);
}

static AVPacket *print_capture(AVFormatContext *ctx)
{
    AVPacket *pkt = capture(ctx);

    printf("picture %d is %s, and the camera has %d buffers\n", camera.nb_pictures - 1,
           pkt ? "delivered" : "dropped", camera.nb_queued);
    av_assert0(!pkt || pkt->pts == (camera.nb_pictures - 1) * AV_TIME_BASE);
    return pkt;
}

static void test_buffers(const Model *model)
{
    AVFormatContext *ctx = open_camera(model);
    AVPacket *held[NB_BUFFERS];
    int fd;

    av_assert0(ctx);
    for (int i = 0; i < NB_BUFFERS; i++)
        held[i] = print_capture(ctx);

    printf("a frame is freed\n");
    fd = get_descriptor(held[1])->objects[0].fd;
    av_packet_free(&held[1]);
    held[1] = print_capture(ctx);
    printf("%d dma-bufs have been exported\n", camera.nb_exported);

    avformat_close_input(&ctx);
    printf("without the device they are %s\n", fcntl(fd, F_GETFD) < 0 ? "closed" : "open");
    for (int i = 0; i < NB_BUFFERS; i++)
        av_packet_free(&held[i]);
    printf("without the frames they are %s\n", fcntl(fd, F_GETFD) < 0 ? "closed" : "open");
}

int main(void)
{
    static const Model models[] = {
        { "NV12", 128, 0, V4L2_FIELD_NONE,          V4L2_COLORSPACE_REC709    },
        { "NM12", 128, 2, V4L2_FIELD_NONE,          V4L2_COLORSPACE_REC709    },
        { "YU12", 128, 1, V4L2_FIELD_NONE,          V4L2_COLORSPACE_JPEG      },
        { "YUYV", 200, 0, V4L2_FIELD_INTERLACED_TB, V4L2_COLORSPACE_SMPTE170M },
        { "XR24", 448, 0, V4L2_FIELD_NONE,          V4L2_COLORSPACE_SRGB      },
        /* Too short a pitch, one field after the other, and a compressed format. */
        { "YUYV", 198, 0, V4L2_FIELD_NONE,          V4L2_COLORSPACE_SRGB      },
        { "YUYV", 256, 0, V4L2_FIELD_SEQ_TB,        V4L2_COLORSPACE_SRGB      },
        { "MJPG", 200, 0, V4L2_FIELD_NONE,          V4L2_COLORSPACE_JPEG      },
    };

    avdevice_register_all();
    for (int i = 0; i < FF_ARRAY_ELEMS(models); i++)
        test_layout(&models[i]);
    test_buffers(&models[0]);
    return 0;
}
