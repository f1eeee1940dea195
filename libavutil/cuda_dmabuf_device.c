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
 * Find the CUDA GPU that a DRM device is.
 */

#include <stdio.h>

#include <xf86drm.h>

#include "cuda_check.h"
#include "cuda_dmabuf.h"
#include "hwcontext_drm.h"

int ff_cuda_dmabuf_find_gpu(AVHWDeviceContext *device_ctx, const AVHWDeviceContext *drm,
                            CUdevice *gpu)
{
    const AVCUDADeviceContext *hwctx = device_ctx->hwctx;
    const int fd = ((const AVDRMDeviceContext *)drm->hwctx)->fd;
    CudaFunctions *cu = hwctx->internal->cuda_dl;
    CUresult (CUDAAPI *by_address)(CUdevice *, const char *) =
        (void *)FFNV_SYM_FUNC(cu->lib, "cuDeviceGetByPCIBusId");
    char address[32] = "";
    drmDevicePtr node;
    int count, ret;

    if (fd >= 0 && !drmGetDevice2(fd, 0, &node)) {
        if (node->bustype == DRM_BUS_PCI)
            snprintf(address, sizeof(address), "%04x:%02x:%02x.%x", node->businfo.pci->domain,
                     node->businfo.pci->bus, node->businfo.pci->dev, node->businfo.pci->func);
        drmFreeDevice(&node);
    }
    if (*address && by_address && by_address(gpu, address) == CUDA_SUCCESS) {
        av_log(device_ctx, AV_LOG_VERBOSE, "The DRM device at %s is GPU %d.\n", address, *gpu);
        return 0;
    }

    /* Tegra's GPU is not on PCI, and a camera's buffers belong to no GPU. */
    ret = FF_CUDA_CHECK_DL(device_ctx, cu, cu->cuDeviceGetCount(&count));
    if (ret < 0)
        return ret;
    if (count == 1)
        return FF_CUDA_CHECK_DL(device_ctx, cu, cu->cuDeviceGet(gpu, 0));

    av_log(device_ctx, AV_LOG_ERROR,
           "The DRM device%s%s is none of the %d CUDA GPUs. Create a CUDA "
           "device on the one to use, instead of deriving it.\n",
           *address ? " at " : "", address, count);
    return AVERROR(ENODEV);
}
