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

#include "libavutil/avassert.h"
#include "libavutil/cuda_scope.h"

#include "libavfilter/remap/plan/grids.h"

#include "compiler.h"
#include "fit_params.h"

#define CHECK_CU(x) FF_CUDA_CHECK_DL(c->logctx, c->hwctx->internal->cuda_dl, x)

static int describe_maps(void *logctx, RemapCUDAMaps *m, const RemapMapper *mapper)
{
    m->kind         = mapper->kind;
    m->is_stretched = mapper->frames[0]->width  != mapper->size[0] ||
                      mapper->frames[0]->height != mapper->size[1];
    m->is_plain     = !m->is_stretched;

    for (int c = 0; c < 2; c++) {
        const RemapChannel channel = ff_remap_mapper_channel(mapper, c);
        const int size = (channel.depth + 7) / 8;

        if (((uintptr_t)channel.data | channel.linesize) % size) {
            av_log(logctx, AV_LOG_ERROR,
                   "The address and linesize of a map must be multiples of %d.\n", size);
            return AVERROR(EINVAL);
        }
        m->channels[c] = channel;
        m->scales[c]   = remap_find_value_scale(mapper->kind, c, mapper->src_size[c]);
        m->is_plain   &= channel.is_float && channel.depth == 32 && !channel.is_swapped;
    }
    return 0;
}

static void describe_plain(RemapCUDAPlain *plain, const RemapCUDAMaps *m)
{
    plain->slope = m->kind == REMAP_KIND_RELATIVE ? REMAP_POINT_ONE : 0;
    for (int c = 0; c < 2; c++) {
        plain->scales[c].factor = m->scales[c].factor * REMAP_POINT_ONE;
        plain->scales[c].offset = m->scales[c].offset * REMAP_POINT_ONE;
        plain->ends[c]          = m->limits.end[c]    * REMAP_POINT_ONE;
    }
}

int ff_remap_cuda_fit(RemapCUDACompiler *c, const RemapPlan *plan, const RemapMapper *mapper)
{
    CudaFunctions *cu      = c->hwctx->internal->cuda_dl;
    const RemapMap *map    = &plan->layers->map;
    const RemapGeometry *g = &map->geometry;
    const int has_chroma   = remap_has_chroma_grid(g);
    const int down         = has_chroma ? 1 << remap_out_log2(g, 1) : 2;
    unsigned data_start    = ff_remap_map_data_start(map);
    RemapCUDAMaps m = {
        .luma_tiles   = REMAP_FIT_ACROSS * down,
        .chroma_tiles = has_chroma ? REMAP_FIT_ACROSS >> remap_out_log2(g, 0) : 0,
        .geometry     = *g,
        .luma         = map->grids[0],
        .chroma       = map->grids[1],
    };
    const int tiles    = m.luma_tiles + m.chroma_tiles;
    const int blocks_x = (m.luma.tiles_x + REMAP_FIT_ACROSS - 1) / REMAP_FIT_ACROSS;
    const int blocks_y = (m.luma.tiles_y + down - 1) / down;
    void *args[]       = { &c->maps[0], &data_start, &m };
    int pushed, ret    = describe_maps(c->logctx, &m, mapper);

    if (ret < 0)
        return ret;
    /* CUDA frames are 4:2:0, 4:2:2 or 4:4:4. */
    av_assert0(remap_out_log2(g, 0) <= 1 && tiles <= REMAP_FIT_MAX_TILES);
    m.chroma_rows = REMAP_TILE_H * m.chroma_tiles / m.luma_tiles;
    ff_remap_siting_init(&m.siting, g);
    remap_find_limits(&m.limits, g);
    describe_plain(&m.plain, &m);

    pushed = ff_cuda_enter(c->logctx, c->hwctx);
    if (pushed < 0)
        return pushed;
    ret = ff_remap_cuda_prepare_map(c, 0, map);
    if (ret >= 0)
        ret = CHECK_CU(cu->cuLaunchKernel(c->compile, blocks_x, blocks_y, 1, REMAP_TILE_W, tiles, 1,
                                          0, c->hwctx->stream, args, NULL));
    return ff_cuda_leave(c->logctx, c->hwctx, pushed, ret);
}
