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
 * With an argument, the program sees only one GPU, and two such devices must share their context.
 */

#include <stdio.h>
#include <stdlib.h>

#include "libavutil/hwcontext_drm.h"

#include "app.h"

static int derive(AVBufferRef **cuda)
{
    AVBufferRef *drm = av_hwdevice_ctx_alloc(AV_HWDEVICE_TYPE_DRM);
    int ret;

    EXPECT(drm);
    ((AVDRMDeviceContext *)((AVHWDeviceContext *)drm->data)->hwctx)->fd = -1;
    EXPECT_OK(av_hwdevice_ctx_init(drm));
    ret = av_hwdevice_ctx_create_derived(cuda, AV_HWDEVICE_TYPE_CUDA, drm, 0);
    av_buffer_unref(&drm);
    return ret;
}

static void hide_other_gpus(void)
{
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    char first[128]     = "0";

    if (visible)
        sscanf(visible, "%127[^,]", first);
    EXPECT(!setenv("CUDA_VISIBLE_DEVICES", first, 1));
}

int main(int argc, char **argv)
{
    AVBufferRef *first = NULL, *second = NULL;
    int nb_gpus;

    if (argc > 1)
        hide_other_gpus();
    app_open();
    EXPECT_CU(cuDeviceGetCount(&nb_gpus));

    /* The only GPU is taken, but one of several is not guessed at. */
    EXPECT(derive(&first) == (nb_gpus == 1 ? 0 : AVERROR(ENODEV)));
    if (argc > 1) {
        EXPECT_OK(derive(&second));
        EXPECT(app_hwctx(first)->cuda_ctx == app_hwctx(second)->cuda_ctx);
    }

    av_buffer_unref(&first);
    av_buffer_unref(&second);
    app_close();
    return 0;
}
