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
 * Check compiled maps against the coordinates that they were compiled from.
 */

#include <math.h>
#include <stdio.h>

#include "libavutil/common.h"
#include "libavutil/lfg.h"
#include "libavutil/mem.h"

#include "libavfilter/remap/compile/map.h"

#define W 641
#define H 479

enum Kind { IDENTITY, TURN, TIES, LENS, FISHEYE, STAIRS, HOLES, NOISE, NB_KINDS };

static const struct {
    const char *name;
    float max_size[2];  ///< bytes a pixel for 4:2:0, nearest and linear
} kinds[NB_KINDS] = {
    [IDENTITY] = { "identity", { 0.2, 0.2 } },
    [TURN]     = { "turn",     { 0.3, 0.3 } },
    [TIES]     = { "ties",     { 0.3, 0.3 } },
    [LENS]     = { "lens",     { 0.5, 0.5 } },
    [FISHEYE]  = { "fisheye",  { 3.0, 3.0 } },
    [STAIRS]   = { "stairs",   { 3.0, 4.0 } },
    [HOLES]    = { "holes",    { 3.0, 3.0 } },
    [NOISE]    = { "noise",    { 12,  12  } },
};

static float *at(const AVFrame *map, int x, int y)
{
    return (float *)(map->data[0] + y * map->linesize[0]) + x;
}

static void make_maps(AVFrame *maps[2], enum Kind kind, AVLFG *lfg)
{
    for (int y = 0; y < H; y++) {
        for (int x = 0; x < W; x++) {
            const double dx = x - W / 2.0, dy = y - H / 2.0, r = hypot(dx, dy) / 530;
            const double scale = kind == FISHEYE ? atan(3 * r) / r / 2 : 1 - 0.27 * r * r;
            double pos[2] = { W / 2.0 + dx * scale, H / 2.0 + dy * scale };

            for (int c = 0; c < 2; c++) {
                switch (kind) {
                case IDENTITY: pos[c] = c ? y : x;                              break;
                case TURN:     pos[c] = c ? W - 1 - x : y;                      break;
                case TIES:     pos[c] = (c ? y : x) * 0.75 + 0.5;               break;
                case STAIRS:   pos[c] = rint(pos[c]);                           break;
                case HOLES:    pos[c] = av_lfg_get(lfg) % 99 ? pos[c] : NAN;    break;
                case NOISE:    pos[c] = av_lfg_get(lfg) % 700000 / 1000.0 - 20; break;
                default:                                                        break;
                }
                *at(maps[c], x, y) = pos[c];
            }
        }
    }
}

static int is_outside(const double pos[2])
{
    return !(pos[0] > -1 && pos[0] < W && pos[1] > -1 && pos[1] < H);
}

/** @return nonzero if the tile claims to be inside and the sample is not */
static int look_up(double result[2], const RemapMap *map, const RemapGrid *grid, int x, int y)
{
    const RemapTile *tile = remap_find_tile(map, grid, x / REMAP_TILE_W, y / REMAP_TILE_H);
    const int bits = map->geometry.bits;
    int pos[2] = { REMAP_OUTSIDE, REMAP_OUTSIDE }, beyond = 0;

    if (tile->type != REMAP_TILE_FILL)
        remap_position(pos, tile, tile->type, map->data, x % REMAP_TILE_W, y % REMAP_TILE_H, bits);
    for (int c = 0; c < 2; c++) {
        result[c] = tile->origin[c] + (double)pos[c] / (1 << bits);
        beyond   |= result[c] < 0 || floor(result[c]) + !!bits >= (c ? grid->src_h : grid->src_w);
    }
    return tile->inside && beyond;
}

static const char *check_luma(const RemapMap *map, AVFrame *maps[2], enum Kind kind)
{
    const int nearest = !map->geometry.bits;
    const int exact   = kind == IDENTITY || kind == TURN || kind == STAIRS;

    for (int y = 0; y < H; y++) {
        for (int x = 0; x < W; x++) {
            double want[2], got[2];

            if (look_up(got, map, &map->grids[0], x, y))
                return "an inside tile reaches outside";
            for (int c = 0; c < 2; c++) {
                const double pos = *at(maps[c], x, y);

                want[c] = nearest ? floor(pos + 0.5) : pos;
                if (nearest && want[c] >= 0 && got[c] == floor(pos + 0.5 + 1 / 64.0))
                    want[c] = got[c];
            }

            if (is_outside(want) && !is_outside(got))
                return "a sample is not filled";
            for (int c = 0; c < 2 && !is_outside(want); c++)
                if (exact ? got[c] != want[c] : fabs(got[c] - want[c]) >= 1 / 64.0)
                    return "a position is off";
        }
    }
    return NULL;
}

static const char *check_chroma(const RemapMap *map, enum Kind kind)
{
    const RemapGrid *grid = &map->grids[1];

    for (int y = 0; y < grid->h; y++) {
        for (int x = 0; x < grid->w; x++) {
            double got[2];

            if (look_up(got, map, grid, x, y))
                return "an inside chroma tile reaches outside";
            if (kind == IDENTITY && (got[0] != x || got[1] != y))
                return "the identity moves chroma";
        }
    }
    return NULL;
}

/** Compile in two parts, as two threads would. */
static int compile(RemapMap *map, const RemapMapper *mapper, const RemapGeometry *geometry)
{
    const int split = 6 * REMAP_TILE_H;
    RemapMap part   = { 0 };
    RemapMapDSPContext dsp;
    int ret = ff_remap_map_lay_out(map, mapper->size, geometry);

    ff_remap_map_dsp_init(&dsp);
    for (int i = 0; ret >= 0 && i < 2; i++) {
        ret = ff_remap_map_lay_out_part(&part, (int[2]){ W, i ? H - split : split }, geometry);
        if (ret >= 0)
            ret = ff_remap_map_fit(&part, mapper, 0, i * split, &dsp);
        if (ret >= 0)
            ret = ff_remap_map_reserve(map, part.size);
        if (ret < 0)
            break;
        ff_remap_map_paste(map, &part, i * split, map->size);
        map->size += part.size - ff_remap_map_data_start(&part);
    }
    av_free(part.data);
    return ret;
}

static int test(RemapMap *map, AVFrame *maps[2], enum Kind kind, int linear, int siting)
{
    const RemapGeometry geometry = {
        .src_size        = { W, H },
        .log2_chroma     = { 1, 1 },
        .chroma_location = siting,
        .bits            = linear * REMAP_FRAC_BITS,
    };
    const RemapMapper mapper = {
        .get_row = ff_remap_read_maps,
        .size    = { W, H },
        .frames  = { maps[0], maps[1] },
    };
    const char *error = NULL;

    if (compile(map, &mapper, &geometry) < 0)
        error = "compiling failed";
    else if (map->size > kinds[kind].max_size[linear] * W * H)
        error = "the map is too large";
    else
        error = check_luma(map, maps, kind);
    if (!error)
        error = check_chroma(map, kind);

    if (error)
        printf("%s, %s, siting %d, %zu bytes: %s\n", kinds[kind].name,
               linear ? "linear" : "nearest", siting, map->size, error);
    return !!error;
}

int main(void)
{
    AVFrame *maps[2];
    RemapMap map = { 0 };
    int failed = 0;
    AVLFG lfg;

    for (int c = 0; c < 2; c++) {
        if (!(maps[c] = av_frame_alloc()))
            return 1;
        maps[c]->format = AV_PIX_FMT_GRAYF32;
        maps[c]->width  = W;
        maps[c]->height = H;
        if (av_frame_get_buffer(maps[c], 0) < 0)
            return 1;
    }

    av_lfg_init(&lfg, 1);
    for (int kind = 0; kind < NB_KINDS; kind++) {
        make_maps(maps, kind, &lfg);
        for (int siting = 0; siting < AVCHROMA_LOC_NB; siting++)
            for (int linear = 0; linear < 2; linear++)
                failed |= test(&map, maps, kind, linear, siting);
    }

    av_freep(&map.data);
    av_frame_free(&maps[0]);
    av_frame_free(&maps[1]);
    return failed;
}
