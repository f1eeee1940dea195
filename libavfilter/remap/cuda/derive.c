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
#include "libavutil/mem.h"

#include "libavfilter/remap/plan/grids.h"
#include "libavfilter/remap/plan/mix_grid.h"

#include "compiler.h"
#include "derive_params.h"

REMAP_DECLARE_MODULE(mesh)
REMAP_DECLARE_MODULE(mix)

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

static int prepare_layer(RemapCUDACompiler *c, const RemapLayer *layer, int index)
{
    const RemapMask *mask = layer->outline.mask;
    int ret = ff_remap_cuda_prepare_map(c, index, &layer->map);

    if (ret >= 0 && mask)
        ret = ff_remap_cuda_allocate(c->device, &c->masks[index], sizeof(*mask));
    if (ret >= 0 && mask)
        ret = ff_remap_cuda_send(c, c->masks[index], mask, sizeof(*mask));
    return ret;
}

/** Allocate all that any view needs, and send what is the same for all. */
static int prepare(RemapCUDACompiler *c, const RemapPlan *plan)
{
    const size_t nb_tiles  = count_tiles(plan);
    const size_t tile_size = sizeof(RemapMixTile) + plan->nb_layers * REMAP_OPACITY_SIZE;
    RemapCUDADevice *d     = c->device;
    int ret = 0;

    for (int i = 0; ret >= 0 && i < plan->nb_layers; i++)
        ret = prepare_layer(c, &plan->layers[i], i);
    if (ret >= 0)
        ret = ff_remap_cuda_allocate(d, &c->unfinished,
                                     plan->nb_layers * nb_tiles * sizeof(RemapCUDAUnfinished));
    if (ret >= 0 && plan->is_mixed)
        ret = ff_remap_cuda_allocate(d, &c->unweighed, nb_tiles * sizeof(RemapCUDAUnweighed));
    if (ret >= 0 && plan->is_mixed)
        ret = ff_remap_cuda_allocate(d, &c->mix, nb_tiles * tile_size);
    if (ret >= 0)
        ret = ff_cuda_upload_reserve(d->logctx, d->hwctx, &c->view, usual_view_size(plan));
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
    const RemapCUDADevice *d = c->device;
    const int size = pack_view(c, plan);
    int is_behind  = 0;

    if (size < 0)
        return size;
    if (size <= usual_view_size(plan))
        is_behind = ff_cuda_upload_would_wait(d->logctx, d->hwctx, &c->view);
    if (is_behind < 0)
        return is_behind;
    return is_behind ? ff_remap_cuda_send(c, c->view.data, c->packed, size)
                     : ff_cuda_upload(d->logctx, d->hwctx, &c->view, c->packed, size);
}

/** The second launch of a step. @param capacity the most tiles that the queue can have */
static int launch_queue(RemapCUDACompiler *c, CUfunction kernel, int capacity, void **args)
{
    const RemapCUDAShape shape = {
        .blocks  = { FFMIN(capacity, REMAP_QUEUE_BLOCKS), 1, 1 },
        .threads = { REMAP_TILE_W, REMAP_QUEUE_ROWS },
    };

    return ff_remap_cuda_launch(c->device, kernel, &shape, args);
}

static int make_maps(RemapCUDACompiler *c, const RemapPlan *plan)
{
    RemapCUDAShape shape = {
        .blocks  = { 0, REMAP_PATCH_BLOCKS, 2 * plan->nb_layers },
        .threads = { REMAP_BLOCK_TILES, 1 },
    };
    void *args[] = { &c->view.data, &c->unfinished };
    int ret;

    for (int i = 0; i < plan->nb_layers; i++)
        shape.blocks[0] = FFMAX(shape.blocks[0], plan->layers[i].mesh.nb_patches);
    ret = ff_remap_cuda_launch(c->device, c->compile, &shape, args);
    return ret < 0 ? ret : launch_queue(c, c->finish, plan->nb_layers * count_tiles(plan), args);
}

static int make_mix(RemapCUDACompiler *c, const RemapPlan *plan)
{
    const RemapGrid *luma = &plan->layers->map.grids[0];
    const RemapCUDAShape shape = {
        .blocks  = { (luma->tiles_x * luma->tiles_y - 1) / REMAP_BLOCK_TILES + 1, 2, 1 },
        .threads = { REMAP_BLOCK_TILES, 1 },
    };
    void *args[]  = { &c->view.data, &c->unweighed, &c->mix };
    const int ret = ff_remap_cuda_launch(c->device, c->choose, &shape, args);

    return ret < 0 ? ret : launch_queue(c, c->weigh, count_tiles(plan), args);
}

int ff_remap_cuda_derive(RemapCUDACompiler *c, const RemapPlan *plan)
{
    int ret = c->is_prepared ? 0 : prepare(c, plan);

    if (ret >= 0)
        ret = send_view(c, plan);
    if (ret >= 0)
        ret = make_maps(c, plan);
    if (ret >= 0 && plan->is_mixed)
        ret = make_mix(c, plan);
    return ret;
}

av_cold int ff_remap_cuda_derive_init(RemapCUDACompiler *c, const RemapPlan *plan)
{
    RemapCUDADevice *d = c->device;
    int ret = ff_remap_cuda_load(d, &(RemapCUDAModule)REMAP_MODULE(mesh));

    if (ret >= 0)
        ret = ff_remap_cuda_find(d, &c->unpack, "remap_unpack");
    if (ret >= 0)
        ret = ff_remap_cuda_find(d, &c->compile, "remap_derive");
    if (ret >= 0)
        ret = ff_remap_cuda_find(d, &c->finish, "remap_finish");
    if (ret < 0 || !plan->is_mixed)
        return ret;

    ret = ff_remap_cuda_load(d, &(RemapCUDAModule)REMAP_MODULE(mix));
    if (ret >= 0)
        ret = ff_remap_cuda_find(d, &c->choose, "remap_choose");
    if (ret >= 0)
        ret = ff_remap_cuda_find(d, &c->weigh, "remap_weigh");
    return ret;
}
