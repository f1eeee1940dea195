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
 * Pictures in dma-bufs, as a camera would deliver them.
 *
 * They come from /dev/udmabuf. Without that they are plain memfds, which some
 * software drivers take as well.
 */

#ifndef TESTS_CUDA_BUFFER_H
#define TESTS_CUDA_BUFFER_H

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <linux/dma-buf.h>
#include <linux/magic.h>
#include <linux/udmabuf.h>

#include "libavutil/common.h"
#include "libavutil/hwcontext_drm.h"
#include "libavutil/imgutils.h"
#include "libavutil/pixdesc.h"

#include "capture.h"

enum BufferStyle {
    BUFFER_ALIGNED,     ///< one object, laid out as CUDA likes it
    BUFFER_ODD,         ///< one object, with offsets and pitches that suit no texture
    BUFFER_SEPARATE,    ///< an object and a layer for each plane
    BUFFER_NB_STYLES,
};

typedef struct Buffer {
    AVDRMFrameDescriptor desc;
    uint8_t *memory[AV_DRM_MAX_PLANES];
    AVFrame view;       ///< for the CPU
    atomic_int busy;    ///< frames that refer to it
} Buffer;

static const struct {
    enum AVPixelFormat format;
    char whole[5], planes[3][5];
} buffer_formats[] = {
    { AV_PIX_FMT_NV12,    "NV12", { "R8  ", "GR88" } },
    { AV_PIX_FMT_P010LE,  "P010", { "R16 ", "GR32" } },
    { AV_PIX_FMT_YUV420P, "YU12", { "R8  ", "R8  ", "R8  " } },
    { AV_PIX_FMT_BGR0,    "XR24", { "XR24" } },
    { AV_PIX_FMT_RGB0,    "XB24", { "XB24" } },
    { AV_PIX_FMT_BGRA,    "AR24", { "AR24" } },
    { AV_PIX_FMT_RGBA,    "AB24", { "AB24" } },
    { AV_PIX_FMT_0RGB,    "BX24", { "BX24" } },
    { AV_PIX_FMT_ARGB,    "BA24", { "BA24" } },
    { AV_PIX_FMT_YUYV422, "YUYV", { "YUYV" } },
    { AV_PIX_FMT_UYVY422, "UYVY", { "UYVY" } },
    { AV_PIX_FMT_GRAY8,   "R8  ", { "R8  " } },
};

/* Takes the place of the C library's, so that a memfd passes for a dma-buf. Each of those
 * has an inode of its own too. */
int fstatfs64(int fd, struct statfs64 *filesystem)
{
    int (*next)(int, struct statfs64 *) = dlsym(RTLD_NEXT, "fstatfs64");
    const int ret = next(fd, filesystem);

    if (!ret && filesystem->f_type == TMPFS_MAGIC)
        filesystem->f_type = MKBETAG('D', 'M', 'A', 'B');
    return ret;
}

static inline int buffer_new_object(size_t size)
{
    const int memfd  = memfd_create("picture", MFD_ALLOW_SEALING);
    const int device = open("/dev/udmabuf", O_RDWR);
    int fd;

    EXPECT(memfd >= 0 && !ftruncate(memfd, size) && !fcntl(memfd, F_ADD_SEALS, F_SEAL_SHRINK));
    if (device < 0)
        return memfd;
    EXPECT_OK(fd = ioctl(device, UDMABUF_CREATE,
                         &(struct udmabuf_create){ .memfd = memfd, .size = size }));
    close(device);
    close(memfd);
    return fd;
}

/** Describe the objects, which must be large enough if they exist already. */
static inline void buffer_lay_out(Buffer *b, enum BufferStyle style)
{
    const int nb_planes = av_pix_fmt_count_planes(b->view.format);
    const int separate = style == BUFFER_SEPARATE;
    int index = 0, offset = 0;

    while (buffer_formats[index].format != b->view.format)
        index++;
    b->desc.nb_objects = b->desc.nb_layers = separate ? nb_planes : 1;

    for (int i = 0; i < nb_planes; i++) {
        const char *name = separate ? buffer_formats[index].planes[i] : buffer_formats[index].whole;
        const int row_size = av_image_get_linesize(b->view.format, b->view.width, i);
        const int object = separate * i;
        const int pitch = style == BUFFER_ODD ? FFALIGN(row_size, 4) + 12 + 8 * i
                                              : FFALIGN(row_size, 512);
        AVDRMObjectDescriptor *o    = &b->desc.objects[object];
        AVDRMLayerDescriptor *layer = &b->desc.layers[object];

        if (!b->memory[object]) {
            o->size = FFALIGN(4 * 1024 * (b->view.height + 1), 65536);
            o->fd   = buffer_new_object(o->size);
            b->memory[object] = mmap(NULL, o->size, PROT_READ | PROT_WRITE, MAP_SHARED, o->fd, 0);
            EXPECT(b->memory[object] != MAP_FAILED);
        }
        offset = separate ? 1024 : offset + (style == BUFFER_ODD ? 68 : 0);
        layer->format    = MKTAG(name[0], name[1], name[2], name[3]);
        layer->nb_planes = separate ? 1 : nb_planes;
        layer->planes[separate ? 0 : i] = (AVDRMPlaneDescriptor){ object, offset, pitch };
        b->view.data[i]     = b->memory[object] + offset;
        b->view.linesize[i] = pitch;
        offset += pitch * AV_CEIL_RSHIFT(b->view.height, !!i);
    }
}

static inline void buffer_open(Buffer *b, enum AVPixelFormat format, int w, int h,
                               enum BufferStyle style)
{
    *b = (Buffer){ .view = { .format = format, .width = w, .height = h } };
    buffer_lay_out(b, style);
}

static inline void buffer_close(Buffer *b)
{
    for (int i = 0; i < b->desc.nb_objects; i++) {
        munmap(b->memory[i], b->desc.objects[i].size);
        close(b->desc.objects[i].fd);
    }
}

static inline void buffer_sync(const Buffer *b, int flags)
{
    for (int i = 0; i < b->desc.nb_objects; i++)
        ioctl(b->desc.objects[i].fd, DMA_BUF_IOCTL_SYNC,
              &(struct dma_buf_sync){ flags | DMA_BUF_SYNC_RW });
}

static inline uint32_t buffer_checksum(const Buffer *b)
{
    uint32_t checksum;

    buffer_sync(b, DMA_BUF_SYNC_START);
    checksum = capture_checksum(&b->view);
    buffer_sync(b, DMA_BUF_SYNC_END);
    return checksum;
}

/** @return the checksum of the noise */
static inline uint32_t buffer_fill(Buffer *b, unsigned seed)
{
    AVFrame *noise = app_noise(b->view.format, b->view.width, b->view.height, seed);
    const uint32_t checksum = capture_checksum(noise);

    buffer_sync(b, DMA_BUF_SYNC_START);
    EXPECT_OK(av_frame_copy(&b->view, noise));
    buffer_sync(b, DMA_BUF_SYNC_END);
    av_frame_free(&noise);
    return checksum;
}

#endif /* TESTS_CUDA_BUFFER_H */
