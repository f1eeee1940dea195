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

#include <string.h>

#include "libavutil/common.h"
#include "libavutil/cuda_drain.h"
#include "libavutil/cuda_scope.h"
#include "libavutil/mem.h"

#include "libavfilter/cuda/load_helper.h"
#include "libavfilter/remap/plan/grids.h"

#include "compiler.h"
#include "derive_params.h"
#include "modules.h"

REMAP_DECLARE_MODULE(maps)
REMAP_DECLARE_MODULE(mesh)
REMAP_DECLARE_MODULE(mix)

#define CHECK_CU(x) FF_CUDA_CHECK_DL(c->logctx, c->hwctx->internal->cuda_dl, x)

int ff_remap_cuda_send_chunks(RemapCUDACompiler *c, CUdeviceptr dst, const void *src, size_t size)
{
    CudaFunctions *cu      = c->hwctx->internal->cuda_dl;
    RemapCUDAChunk chunk = { { 0 } };
    int ret = 0;

    for (size_t done = 0; ret >= 0 && done < size; done += sizeof(chunk)) {
        const int part    = FFMIN(size - done, sizeof(chunk));
        CUdeviceptr place = dst + done;

        memcpy(&chunk, (const uint8_t *)src + done, part);
        ret = CHECK_CU(cu->cuLaunchKernel(c->unpack, 1, 1, 1, part / 4, 1, 1, 0, c->hwctx->stream,
                                          (void *[]){ &place, &chunk }, NULL));
    }
    return ret;
}

int ff_remap_cuda_prepare_map(RemapCUDACompiler *c, int layer, const RemapMap *map)
{
    CudaFunctions *cu = c->hwctx->internal->cuda_dl;
    CUdeviceptr *data = &c->maps[layer];
    int ret = *data ? 0 : CHECK_CU(cu->cuMemAlloc(data, ff_remap_map_max_size(map)));

    if (ret >= 0 && !(c->has_weights >> layer & 1))
        ret = ff_remap_cuda_send_chunks(c, *data, map->data,
                                         map->grids[0].first_tile * sizeof(RemapTile));
    c->has_weights |= (ret >= 0) << layer;
    return ret;
}

static av_cold int find_kernel(RemapCUDACompiler *c, CUfunction *kernel, CUmodule module,
                               const char *name)
{
    return CHECK_CU(c->hwctx->internal->cuda_dl->cuModuleGetFunction(kernel, module, name));
}

static av_cold int load_map_kernels(RemapCUDACompiler *c, int for_maps)
{
    const RemapCUDAModule module = for_maps ? (RemapCUDAModule)REMAP_MODULE(maps)
                                            : (RemapCUDAModule)REMAP_MODULE(mesh);
    int ret = ff_cuda_load_module(c->logctx, c->hwctx, &c->module, module.ptx, *module.size);

    if (ret >= 0)
        ret = find_kernel(c, &c->unpack, c->module, "remap_unpack");
    if (ret >= 0)
        ret = find_kernel(c, &c->compile, c->module, for_maps ? "remap_fit" : "remap_derive");
    if (ret >= 0 && !for_maps)
        ret = find_kernel(c, &c->finish, c->module, "remap_finish");
    return ret;
}

static av_cold int load_mix_kernels(RemapCUDACompiler *c)
{
    const RemapCUDAModule module = REMAP_MODULE(mix);
    int ret = ff_cuda_load_module(c->logctx, c->hwctx, &c->mix_module, module.ptx, *module.size);

    if (ret >= 0)
        ret = find_kernel(c, &c->choose, c->mix_module, "remap_choose");
    if (ret >= 0)
        ret = find_kernel(c, &c->weigh, c->mix_module, "remap_weigh");
    return ret;
}

av_cold int ff_remap_cuda_compiler_init(RemapCUDACompiler *c, void *logctx,
                                        AVCUDADeviceContext *hwctx, const RemapPlan *plan,
                                        int for_maps)
{
    int ret, pushed = ff_cuda_enter(logctx, hwctx);

    if (pushed < 0)
        return pushed;
    c->logctx = logctx;
    c->hwctx  = hwctx;

    ret = load_map_kernels(c, for_maps);
    if (ret >= 0 && plan->is_mixed)
        ret = load_mix_kernels(c);
    return ff_cuda_leave(logctx, hwctx, pushed, ret);
}

static av_cold void free_memory(RemapCUDACompiler *c, CUdeviceptr data)
{
    if (data)
        CHECK_CU(c->hwctx->internal->cuda_dl->cuMemFree(data));
}

av_cold void ff_remap_cuda_compiler_uninit(RemapCUDACompiler *c)
{
    /* That is the first to be allocated. */
    const int pushed = c->maps[0] ? ff_cuda_enter(c->logctx, c->hwctx) : -1;

    if (pushed >= 0) {
        ff_cuda_drain(c->logctx, c->hwctx);
        for (int i = 0; i < REMAP_MAX_LAYERS; i++) {
            free_memory(c, c->maps[i]);
            free_memory(c, c->masks[i]);
        }
        free_memory(c, c->mix);
        free_memory(c, c->unfinished);
        free_memory(c, c->unweighed);
        ff_cuda_leave(c->logctx, c->hwctx, pushed, 0);
    }
    av_freep(&c->packed);
    ff_cuda_upload_uninit(c->logctx, c->hwctx, &c->view);
    ff_cuda_unload_module(c->logctx, c->hwctx, &c->module, NULL);
    ff_cuda_unload_module(c->logctx, c->hwctx, &c->mix_module, NULL);
}
