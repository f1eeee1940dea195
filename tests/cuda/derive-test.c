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
 * Deriving a CUDA device from a Vulkan device that is not one of CUDA's GPUs.
 */

#include <string.h>

#include "config.h"

#include "libavutil/hwcontext_vulkan.h"

#include "app.h"

static VKAPI_ATTR void VKAPI_CALL get_properties(VkPhysicalDevice device,
                                                 VkPhysicalDeviceProperties2 *properties)
{
    VkPhysicalDeviceIDProperties *id = properties->pNext;

    memset(id->deviceUUID, 0xff, sizeof(id->deviceUUID));
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_proc_addr(VkInstance instance, const char *name)
{
    EXPECT(!strcmp(name, "vkGetPhysicalDeviceProperties2"));
    return (PFN_vkVoidFunction)get_properties;
}

int main(void)
{
    AVBufferRef *vulkan = av_hwdevice_ctx_alloc(AV_HWDEVICE_TYPE_VULKAN), *cuda;
    AVVulkanDeviceContext *hwctx;

    EXPECT(vulkan);
    hwctx = ((AVHWDeviceContext *)vulkan->data)->hwctx;
    hwctx->get_proc_addr = get_proc_addr;
    EXPECT(av_hwdevice_ctx_create_derived(&cuda, AV_HWDEVICE_TYPE_CUDA, vulkan, 0) ==
           AVERROR(ENODEV));
    av_buffer_unref(&vulkan);
    return 0;
}
