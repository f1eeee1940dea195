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

#include "libavutil/common.h"
#include "libavutil/mem.h"

#include "libavfilter/filters.h"

#include "compiler.h"

typedef struct RemapBand {
    RemapMap part;
    int y;          ///< of its first row
    size_t offset;  ///< of its tiles' data in the whole map
    int result;
} RemapBand;

typedef struct ThreadData {
    const RemapCompiler *compiler;
    const RemapMapper *mapper;
    const RemapMesh *mesh;
    RemapMap *map;
} ThreadData;

/** Bands start at whole rows of the coarsest tiles. */
static int count_rows(const RemapMap *map)
{
    return map->grids[!!map->grids[1].w].tiles_y;
}

static int make_tiles(const ThreadData *td, RemapMap *map, int y)
{
    if (td->mesh->nb_patches)
        return ff_remap_map_derive(map, td->mesh, y, &td->compiler->dsp);
    return ff_remap_map_fit(map, td->mapper, 0, y, &td->compiler->dsp.map);
}

static int compile_band(AVFilterContext *ctx, void *arg, int jobnr, int nb_jobs)
{
    const ThreadData *td = arg;
    const RemapMap *map  = td->map;
    const int row_h      = REMAP_TILE_H << remap_out_log2(&map->geometry, 1);
    const int start      = row_h * ff_slice_pos(count_rows(map), jobnr,     nb_jobs);
    const int end        = row_h * ff_slice_pos(count_rows(map), jobnr + 1, nb_jobs);
    const int size[2]    = { map->grids[0].w, FFMIN(end, map->grids[0].h) - start };
    RemapBand *band      = &td->compiler->bands[jobnr];

    band->y      = start;
    band->result = ff_remap_map_lay_out_part(&band->part, size, &map->geometry);
    if (band->result >= 0)
        band->result = make_tiles(td, &band->part, start);
    return 0;
}

static int paste_band(AVFilterContext *ctx, void *arg, int jobnr, int nb_jobs)
{
    const ThreadData *td  = arg;
    const RemapBand *band = &td->compiler->bands[jobnr];

    ff_remap_map_paste(td->map, &band->part, band->y, band->offset);
    return 0;
}

int ff_remap_compile(RemapCompiler *c, AVFilterContext *ctx, RemapMap *map,
                     const RemapMapper *mapper, const RemapMesh *mesh)
{
    const int nb_jobs = FFMIN(count_rows(map), ff_filter_get_nb_threads(ctx));
    ThreadData td     = { .compiler = c, .mapper = mapper, .mesh = mesh, .map = map };
    int ret;

    if (nb_jobs == 1)
        return make_tiles(&td, map, 0);

    if (nb_jobs != c->nb_bands) {
        ff_remap_compiler_uninit(c);
        if (!(c->bands = av_calloc(nb_jobs, sizeof(*c->bands))))
            return AVERROR(ENOMEM);
        c->nb_bands = nb_jobs;
    }
    if ((ret = ff_filter_execute(ctx, compile_band, &td, NULL, nb_jobs)) < 0)
        return ret;

    for (RemapBand *band = c->bands; band < c->bands + nb_jobs; band++) {
        size_t size;

        if (band->result < 0)
            return band->result;
        size = band->part.size - ff_remap_map_data_start(&band->part);
        if ((ret = ff_remap_map_reserve(map, size)) < 0)
            return ret;
        band->offset    = map->size;
        map->size      += size;
        map->in_source |= band->part.in_source;
    }
    return ff_filter_execute(ctx, paste_band, &td, NULL, nb_jobs);
}

av_cold void ff_remap_compiler_uninit(RemapCompiler *c)
{
    for (int i = 0; i < c->nb_bands; i++)
        av_free(c->bands[i].part.data);
    av_freep(&c->bands);
    c->nb_bands = 0;
}
