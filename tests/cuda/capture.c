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

#include <stdio.h>

#include "libavutil/adler32.h"
#include "libavutil/common.h"
#include "libavutil/imgutils.h"
#include "libavutil/mem.h"
#include "libavutil/pixdesc.h"

#include "capture.h"

uint32_t capture_checksum(const AVFrame *frame)
{
    const AVPixFmtDescriptor *desc = av_pix_fmt_desc_get(frame->format);
    uint16_t *line = av_malloc_array(frame->width, sizeof(*line));
    uint32_t checksum = 1;

    EXPECT(line);
    for (int c = 0; c < desc->nb_components; c++) {
        const int chroma = c == 1 || c == 2;
        const int w = AV_CEIL_RSHIFT(frame->width,  chroma * desc->log2_chroma_w);
        const int h = AV_CEIL_RSHIFT(frame->height, chroma * desc->log2_chroma_h);

        for (int y = 0; y < h; y++) {
            av_read_image_line(line, (const uint8_t **)frame->data, frame->linesize, desc,
                               0, y, c, w, 0);
            checksum = av_adler32_update(checksum, (const uint8_t *)line, w * sizeof(*line));
        }
    }
    av_free(line);
    return checksum;
}

void capture_add(Capture *capture, const AVFrame *frame)
{
    struct CaptureFrame *f = &capture->frames[capture->nb_frames];
    const AVHWFramesContext *frames;
    const AVCUDADeviceContext *hwctx;
    uint8_t *data[4];
    size_t sizes[4];
    int linesize[4];

    EXPECT(capture->nb_frames++ < CAPTURE_MAX_FRAMES);
    *f = (struct CaptureFrame){ .w = frame->width, .h = frame->height };
    if (frame->format != AV_PIX_FMT_CUDA) {
        f->checksum = capture_checksum(frame);
        return;
    }

    frames    = (AVHWFramesContext *)frame->hw_frames_ctx->data;
    hwctx     = frames->device_ctx->hwctx;
    f->ctx    = hwctx->cuda_ctx;
    f->format = frames->sw_format;

    app_push(f->ctx);
    EXPECT_CU(cuMemAlloc(&f->copy, av_image_get_buffer_size(f->format, f->w, f->h, 1)));
    EXPECT_OK(av_image_fill_arrays(data, linesize, (uint8_t *)f->copy, f->format, f->w, f->h, 1));
    EXPECT_OK(av_image_fill_plane_sizes(sizes, f->format, f->h,
                  (ptrdiff_t[]){ linesize[0], linesize[1], linesize[2], linesize[3] }));
    for (int i = 0; i < 4 && sizes[i]; i++) {
        const CUDA_MEMCPY2D copy = {
            .srcMemoryType = CU_MEMORYTYPE_DEVICE,
            .srcDevice     = (CUdeviceptr)frame->data[i],
            .srcPitch      = frame->linesize[i],
            .dstMemoryType = CU_MEMORYTYPE_DEVICE,
            .dstDevice     = (CUdeviceptr)data[i],
            .dstPitch      = linesize[i],
            .WidthInBytes  = linesize[i],
            .Height        = sizes[i] / linesize[i],
        };

        EXPECT_CU(cuMemcpy2DAsync(&copy, hwctx->stream));
    }
    app_pop();
}

void capture_finish(Capture *capture, CUstream stream)
{
    for (int i = 0; i < capture->nb_frames; i++) {
        struct CaptureFrame *f = &capture->frames[i];
        AVFrame frame = { .format = f->format, .width = f->w, .height = f->h };
        int size;

        if (!f->copy)
            continue;
        EXPECT_OK(size = av_image_alloc(frame.data, frame.linesize, f->w, f->h, f->format, 1));
        app_push(f->ctx);
        EXPECT_CU(cuMemcpyDtoHAsync(frame.data[0], f->copy, size, stream));
        EXPECT_CU(cuStreamSynchronize(stream));
        EXPECT_CU(cuMemFree(f->copy));
        app_pop();
        f->copy     = 0;
        f->checksum = capture_checksum(&frame);
        av_free(frame.data[0]);
    }
}

void capture_compare(const Capture *actual, const Capture *expected)
{
    EXPECT(expected->nb_frames > 0);
    EXPECT(actual->nb_frames == expected->nb_frames);
    for (int i = 0; i < actual->nb_frames; i++) {
        const struct CaptureFrame *a = &actual->frames[i], *e = &expected->frames[i];
        const int same = a->w == e->w && a->h == e->h && a->checksum == e->checksum;

        if (!same)
            fprintf(stderr, "Frame %d is %dx%d %08x, not %dx%d %08x\n",
                    i, a->w, a->h, a->checksum, e->w, e->h, e->checksum);
        EXPECT(same);
    }
}
