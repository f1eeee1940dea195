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
 * Have the GPU compile maps that are CUDA frames.
 */

#include "libavutil/avassert.h"

#include "libavfilter/remap/plan/grids.h"

#include "compiler.h"
#include "fit_params.h"

REMAP_DECLARE_MODULE(maps)

static int describe_maps(RemapCUDAMaps *m, const RemapCUDADevice *d, const RemapPlan *plan)
{
    const RemapGivenMaps *given = &plan->given;

    m->kind         = given->kind;
    m->is_stretched = given->channels->size[0] != plan->size[0] ||
                      given->channels->size[1] != plan->size[1];
    m->is_plain     = !m->is_stretched;

    for (int c = 0; c < 2; c++) {
        const RemapChannel *channel = &given->channels[c];
        const int size = (channel->depth + 7) / 8;

        if (!ff_remap_cuda_has_pool(d->hwctx, given->pools[c], given->formats[c]))
            return REMAP_REFUSE(d->logctx, "The %s input must keep its format, and be on the "
                                "source's CUDA context and stream. Upload it with hwupload to the "
                                "source's device, or bring it over from another stream with "
                                "hwmap.\n", m->kind >= REMAP_KIND_ST ? "stmap" :
                                            c ? "ymap" : "xmap");
        if (((uintptr_t)channel->data | channel->linesize) % size)
            return REMAP_REFUSE(d->logctx, "The address and linesize of a map must be multiples of "
                                "%d.\n", size);
        m->channels[c] = *channel;
        m->scales[c]   = remap_find_value_scale(m->kind, c, m->geometry.src_size[c]);
        m->is_plain   &= channel->is_float && channel->depth == 32 && !channel->is_swapped;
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

int ff_remap_cuda_fit(RemapCUDACompiler *c, const RemapPlan *plan)
{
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
    const int tiles = m.luma_tiles + m.chroma_tiles;
    const RemapCUDAShape shape = {
        .blocks  = { (m.luma.tiles_x - 1) / REMAP_FIT_ACROSS + 1,
                     (m.luma.tiles_y - 1) / down + 1, 1 },
        .threads = { REMAP_TILE_W, tiles },
    };
    void *args[] = { &c->maps[0], &data_start, &m };
    int ret      = describe_maps(&m, c->device, plan);

    if (ret >= 0 && !c->is_prepared)
        ret = ff_remap_cuda_prepare_map(c, 0, map);
    if (ret < 0)
        return ret;
    c->is_prepared = 1;

    /* CUDA frames are 4:2:0, 4:2:2 or 4:4:4. */
    av_assert0(remap_out_log2(g, 0) <= 1 && tiles <= REMAP_FIT_MAX_TILES);
    m.chroma_rows = REMAP_TILE_H * m.chroma_tiles / m.luma_tiles;
    ff_remap_siting_init(&m.siting, g);
    remap_find_limits(&m.limits, g);
    describe_plain(&m.plain, &m);
    return ff_remap_cuda_launch(c->device, c->compile, &shape, args);
}

av_cold int ff_remap_cuda_fit_init(RemapCUDACompiler *c)
{
    int ret = ff_remap_cuda_load(c->device, &(RemapCUDAModule)REMAP_MODULE(maps));

    if (ret >= 0)
        ret = ff_remap_cuda_find(c->device, &c->unpack, "remap_unpack");
    if (ret >= 0)
        ret = ff_remap_cuda_find(c->device, &c->compile, "remap_fit");
    return ret;
}
