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
 * Deriving a CUDA device from a DRM device that names no GPU, as a camera's.
 */

#include "libavutil/hwcontext_drm.h"

#include "app.h"

int main(void)
{
    AVBufferRef *drm = av_hwdevice_ctx_alloc(AV_HWDEVICE_TYPE_DRM), *cuda = NULL;
    int nb_gpus, ret;

    app_open();
    EXPECT_CU(cuDeviceGetCount(&nb_gpus));
    EXPECT(drm);
    ((AVDRMDeviceContext *)((AVHWDeviceContext *)drm->data)->hwctx)->fd = -1;
    EXPECT_OK(av_hwdevice_ctx_init(drm));

    /* The only GPU is taken, but one of several is not guessed at. */
    ret = av_hwdevice_ctx_create_derived(&cuda, AV_HWDEVICE_TYPE_CUDA, drm, 0);
    EXPECT(ret == (nb_gpus == 1 ? 0 : AVERROR(ENODEV)));

    av_buffer_unref(&cuda);
    av_buffer_unref(&drm);
    app_close();
    return 0;
}
