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

#include "whole.h"

/* With these limits, all sums fit into 16 bits. */
#define MAX_SIZE  16384
#define MAX_SLOPE 16

int ff_remap_is_whole(const RemapMapper *mapper, const RemapGeometry *g)
{
    return mapper->is_changing && !g->bits && !remap_has_chroma_grid(g) &&
           FFMAX(g->src_size[0], g->src_size[1]) <= MAX_SIZE && ff_remap_mapper_whole_row(mapper, 0, 0);
}

int ff_remap_whole_tile(RemapTile *tile, uint8_t *data, const RemapMapper *mapper, int x, int y,
                        const RemapMapDSPContext *dsp)
{
    const int w = REMAP_TILE_W - 1, h = REMAP_TILE_H - 1;
    RemapWholeAxis axes[2];

    *tile = (RemapTile){ .type = REMAP_TILE_DELTA, .inside = 1 };
    for (int c = 0; c < 2; c++) {
        const uint16_t *top    = ff_remap_mapper_whole_row(mapper, c, y) + x;
        const uint16_t *bottom = ff_remap_mapper_whole_row(mapper, c, y + h) + x;
        const int across = ROUNDED_DIV(top[w] - top[0], w), down = ROUNDED_DIV(bottom[0] - top[0], h);

        if (top[0] >= mapper->src_size[c] || FFMAX(FFABS(across), FFABS(down)) > MAX_SLOPE)
            return 0;
        axes[c] = (RemapWholeAxis){
            .data     = (const uint8_t *)top,
            .linesize = mapper->frames[c]->linesize[0],
            .first    = top[0],
            .across   = across,
            .down     = down,
            .last     = mapper->src_size[c] - 1,
        };

        tile->origin[c]        = top[0] + FFMIN(across * w, 0) + FFMIN(down * h, 0);
        tile->poly[c][REMAP_1] = (top[0] - tile->origin[c]) * (1 << REMAP_POLY_BITS);
        tile->poly[c][REMAP_X] = across * (1 << REMAP_POLY_BITS);
        tile->poly[c][REMAP_Y] = down   * (1 << REMAP_POLY_BITS);
    }
    return !dsp->whole_deltas((int8_t *)data, axes);
}
