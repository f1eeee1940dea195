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
 * Send the meshes of a view to the GPU, and have it derive the maps and the mix.
 */

#include <string.h>

#include "libavutil/common.h"
#include "libavutil/cuda_scope.h"
#include "libavutil/mem.h"

#include "libavfilter/remap/plan/grids.h"
#include "libavfilter/remap/plan/mix_grid.h"

#include "compiler.h"
#include "derive_params.h"

#define CHECK_CU(x) FF_CUDA_CHECK_DL(c->logctx, c->hwctx->internal->cuda_dl, x)

/* In bytes. That of a 4K view takes some 30000, and a patch that is listed up to 50000. */
#define USUAL_MESH_SIZE (512 << 10)

static size_t usual_view_size(const RemapPlan *plan)
{
    return plan->nb_layers * USUAL_MESH_SIZE;
}

/** Of both grids, in one map or in the mix. */
static int count_tiles(const RemapPlan *plan)
{
    const RemapGrid *grids = plan->layers->map.grids;

    return grids[0].tiles_x * grids[0].tiles_y + grids[1].tiles_x * grids[1].tiles_y;
}

static int allocate(RemapCUDACompiler *c, CUdeviceptr *data, size_t size)
{
    return *data ? 0 : CHECK_CU(c->hwctx->internal->cuda_dl->cuMemAlloc(data, size));
}

static int prepare_layer(RemapCUDACompiler *c, const RemapLayer *layer, int index)
{
    const RemapMask *mask = layer->outline.mask;
    int ret = ff_remap_cuda_prepare_map(c, index, &layer->map);

    if (ret >= 0 && mask)
        ret = allocate(c, &c->masks[index], sizeof(*mask));
    if (ret >= 0 && mask)
        ret = ff_remap_cuda_send_chunks(c, c->masks[index], mask, sizeof(*mask));
    return ret;
}

/** Allocate all that any view needs, and send what is the same for all. */
static int prepare(RemapCUDACompiler *c, const RemapPlan *plan)
{
    const size_t nb_tiles  = count_tiles(plan);
    const size_t tile_size = sizeof(RemapMixTile) + plan->nb_layers * REMAP_OPACITY_SIZE;
    int ret = 0;

    for (int i = 0; ret >= 0 && i < plan->nb_layers; i++)
        ret = prepare_layer(c, &plan->layers[i], i);
    if (ret >= 0)
        ret = allocate(c, &c->unfinished, plan->nb_layers * nb_tiles * sizeof(RemapCUDAUnfinished));
    if (ret >= 0 && plan->is_mixed)
        ret = allocate(c, &c->unweighed, nb_tiles * sizeof(RemapCUDAUnweighed));
    if (ret >= 0 && plan->is_mixed)
        ret = allocate(c, &c->mix, nb_tiles * tile_size);
    if (ret >= 0)
        ret = ff_cuda_upload_reserve(c->logctx, c->hwctx, &c->view, usual_view_size(plan));
    c->is_prepared = ret >= 0;
    return ret;
}

static void describe_mix(RemapCUDAView *view, const RemapCUDACompiler *c, const RemapPlan *plan)
{
    view->opacities_start = count_tiles(plan) * sizeof(RemapMixTile);
    view->opacities_size  = plan->nb_layers * REMAP_OPACITY_SIZE;

    for (int g = 0; g < 2; g++) {
        RemapMixGrid *grid = &view->mix[g];

        ff_remap_mix_describe_grid(grid, plan, g);
        for (int i = 0; i < plan->nb_layers; i++) {
            grid->maps[i]          = (const unsigned char *)(uintptr_t)c->maps[i];
            grid->outlines[i].mask = (const RemapMask *)(uintptr_t)c->masks[i];
        }
    }
}

/**
 * Put a RemapCUDAView together in c->packed.
 *
 * @return its size with all that follows it, or an error
 */
static int pack_view(RemapCUDACompiler *c, const RemapPlan *plan)
{
    RemapCUDAView view = { .data_start = ff_remap_map_data_start(&plan->layers->map) };
    int64_t size       = sizeof(view);

    for (int i = 0; i < plan->nb_layers; i++) {
        const RemapMesh *mesh     = &plan->layers[i].mesh;
        const size_t patches_size = mesh->nb_patches * sizeof(RemapPatch);

        if (!(plan->present >> i & 1))
            continue;
        view.meshes[i] = (RemapCUDAMesh){
            .map        = (unsigned char *)(uintptr_t)c->maps[i],
            .patches    = size,
            .lists      = size + patches_size,
            .nb_patches = mesh->nb_patches,
            .grids      = { mesh->grids[0], mesh->grids[1] },
        };
        size += patches_size + mesh->lists_size;
    }
    if (plan->is_mixed)
        describe_mix(&view, c, plan);

    if (size > INT_MAX)
        return AVERROR(ERANGE);
    av_fast_malloc(&c->packed, &c->packed_allocated, FFMAX(size, usual_view_size(plan)));
    if (!c->packed)
        return AVERROR(ENOMEM);

    memcpy(c->packed, &view, sizeof(view));
    for (int i = 0; i < plan->nb_layers; i++) {
        const RemapCUDAMesh *place = &view.meshes[i];
        const RemapMesh *mesh      = &plan->layers[i].mesh;

        memcpy(c->packed + place->patches, mesh->patches, place->nb_patches * sizeof(RemapPatch));
        if (place->nb_patches && mesh->lists_size)
            memcpy(c->packed + place->lists, mesh->lists, mesh->lists_size);
    }
    return size;
}

static int send_view(RemapCUDACompiler *c, const RemapPlan *plan)
{
    const int size = pack_view(c, plan);
    int is_behind  = 0;

    if (size < 0)
        return size;
    if (size <= usual_view_size(plan))
        is_behind = ff_cuda_upload_would_wait(c->logctx, c->hwctx, &c->view);
    if (is_behind < 0)
        return is_behind;
    return is_behind ? ff_remap_cuda_send_chunks(c, c->view.data, c->packed, size)
                     : ff_cuda_upload(c->logctx, c->hwctx, &c->view, c->packed, size);
}

/** The first of a job's two launches, with a thread for each tile. */
static int launch_tiles(RemapCUDACompiler *c, CUfunction kernel, int x, int y, int z, void **args)
{
    CudaFunctions *cu = c->hwctx->internal->cuda_dl;

    return CHECK_CU(cu->cuLaunchKernel(kernel, x, y, z, REMAP_BLOCK_TILES, 1, 1, 0,
                                       c->hwctx->stream, args, NULL));
}

/** The second. @param capacity the most tiles that the queue can have */
static int launch_queue(RemapCUDACompiler *c, CUfunction kernel, int capacity, void **args)
{
    CudaFunctions *cu = c->hwctx->internal->cuda_dl;

    return CHECK_CU(cu->cuLaunchKernel(kernel, FFMIN(capacity, REMAP_QUEUE_BLOCKS), 1, 1,
                                       REMAP_TILE_W, REMAP_QUEUE_ROWS, 1, 0,
                                       c->hwctx->stream, args, NULL));
}

static int make_maps(RemapCUDACompiler *c, const RemapPlan *plan)
{
    void *args[]   = { &c->view.data, &c->unfinished };
    int nb_patches = 0, ret;

    for (int i = 0; i < plan->nb_layers; i++)
        nb_patches = FFMAX(nb_patches, plan->layers[i].mesh.nb_patches);
    ret = launch_tiles(c, c->compile, nb_patches, REMAP_PATCH_BLOCKS, 2 * plan->nb_layers, args);
    return ret < 0 ? ret : launch_queue(c, c->finish, plan->nb_layers * count_tiles(plan), args);
}

static int make_mix(RemapCUDACompiler *c, const RemapPlan *plan)
{
    const RemapGrid *luma = &plan->layers->map.grids[0];
    const int nb_blocks   = (luma->tiles_x * luma->tiles_y - 1) / REMAP_BLOCK_TILES + 1;
    void *args[]          = { &c->view.data, &c->unweighed, &c->mix };
    const int ret         = launch_tiles(c, c->choose, nb_blocks, 2, 1, args);

    return ret < 0 ? ret : launch_queue(c, c->weigh, count_tiles(plan), args);
}

int ff_remap_cuda_derive(RemapCUDACompiler *c, const RemapPlan *plan)
{
    int ret = 0, pushed = ff_cuda_enter(c->logctx, c->hwctx);

    if (pushed < 0)
        return pushed;
    if (!c->is_prepared)
        ret = prepare(c, plan);
    if (ret >= 0)
        ret = send_view(c, plan);
    if (ret >= 0)
        ret = make_maps(c, plan);
    if (ret >= 0 && plan->is_mixed)
        ret = make_mix(c, plan);
    return ff_cuda_leave(c->logctx, c->hwctx, pushed, ret);
}
