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

#include "compiler.h"
#include "map.h"

typedef struct RemapBand {
    RemapMap part;
    int y;          ///< of its first row
    size_t offset;  ///< of its tiles' data in the whole map
    int result;
} RemapBand;

typedef struct ThreadData {
    RemapBand *bands;
    RemapMap *map;
    RemapMakeTiles make_tiles;
    const void *opaque;
} ThreadData;

/** Bands start at whole rows of the coarsest tiles. */
static int count_rows(const RemapMap *map)
{
    return map->grids[!!map->grids[1].w].tiles_y;
}

static void compile_band(void *arg, int jobnr, int nb_jobs)
{
    const ThreadData *td = arg;
    const RemapMap *map  = td->map;
    const int row_h      = REMAP_TILE_H << remap_out_log2(&map->geometry, 1);
    const int start      = row_h * remap_slice_start(count_rows(map), jobnr,     nb_jobs);
    const int end        = row_h * remap_slice_start(count_rows(map), jobnr + 1, nb_jobs);
    const int size[2]    = { map->grids[0].w, FFMIN(end, map->grids[0].h) - start };
    RemapBand *band      = &td->bands[jobnr];

    band->y      = start;
    band->result = ff_remap_map_lay_out_part(&band->part, size, &map->geometry);
    if (band->result >= 0)
        band->result = td->make_tiles(td->opaque, &band->part, start);
}

static void paste_band(void *arg, int jobnr, int nb_jobs)
{
    const ThreadData *td  = arg;
    const RemapBand *band = &td->bands[jobnr];

    ff_remap_map_paste(td->map, &band->part, band->y, band->offset);
}

int ff_remap_compile(RemapCompiler *c, RemapMap *map, RemapMakeTiles make_tiles, const void *opaque)
{
    const int nb_jobs = FFMIN(count_rows(map), c->threads.count);
    ThreadData td     = { .map = map, .make_tiles = make_tiles, .opaque = opaque };

    if (nb_jobs == 1)
        return make_tiles(opaque, map, 0);

    if (!c->bands) {
        c->bands = av_calloc(c->threads.count, sizeof(*c->bands));
        if (!c->bands)
            return AVERROR(ENOMEM);
        c->nb_bands = c->threads.count;
    }
    td.bands = c->bands;
    c->threads.run(c->threads.opaque, compile_band, &td, nb_jobs);

    for (RemapBand *band = c->bands; band < c->bands + nb_jobs; band++) {
        size_t size;
        int ret;

        if (band->result < 0)
            return band->result;
        size = band->part.size - ff_remap_map_data_start(&band->part);
        ret  = ff_remap_map_reserve(map, size);
        if (ret < 0)
            return ret;
        band->offset    = map->size;
        map->size      += size;
        map->in_source |= band->part.in_source;
    }
    c->threads.run(c->threads.opaque, paste_band, &td, nb_jobs);
    return 0;
}

av_cold void ff_remap_compiler_uninit(RemapCompiler *c)
{
    for (int i = 0; i < c->nb_bands; i++)
        av_free(c->bands[i].part.data);
    av_freep(&c->bands);
}
