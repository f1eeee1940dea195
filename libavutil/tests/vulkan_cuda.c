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
 * Free the CUDA side of a Vulkan frame on a thread that has no context. The
 * imported object is a dummy, so no Vulkan driver is needed.
 */

#include "libavutil/hwcontext_vulkan.c"

static AVCUDADeviceContext *hwctx;
static int destroyed_in_context;

static CUresult CUDAAPI destroy_memory(CUexternalMemory memory)
{
    CUcontext current;

    destroyed_in_context = !hwctx->internal->cuda_dl->cuCtxGetCurrent(&current) &&
                           current == hwctx->cuda_ctx;
    return CUDA_SUCCESS;
}

int main(void)
{
    AVVkFrame *frame = av_vk_frame_alloc();
    AVHWFramesContext *frames;
    AVBufferRef *device;

    if (!frame || av_hwdevice_ctx_create(&device, AV_HWDEVICE_TYPE_CUDA, NULL, NULL, 0) < 0 ||
        !(frame->internal->cuda_fc_ref = av_hwframe_ctx_alloc(device)))
        return 2;

    frames = (AVHWFramesContext *)frame->internal->cuda_fc_ref->data;
    frames->sw_format = AV_PIX_FMT_RGB32;
    hwctx = frames->device_ctx->hwctx;
    hwctx->internal->cuda_dl->cuDestroyExternalMemory = destroy_memory;
    frame->internal->ext_mem[0] = (CUexternalMemory)frame;

    vulkan_free_internal(NULL, frame);
    av_free(frame);
    av_buffer_unref(&device);
    return !destroyed_in_context;
}
