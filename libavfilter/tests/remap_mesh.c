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
 * Check the tiles that come from the meshes of random views against the lens model.
 */

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "libavutil/common.h"
#include "libavutil/lfg.h"
#include "libavutil/mem.h"

#include "libavfilter/remap/compile/mesh.h"
#include "libavfilter/remap/geometry/matrix.h"

#define ACCURACY (1.0 / 64)

static AVLFG lfg;

static double uniform(double low, double high)
{
    return low + (high - low) * av_lfg_get(&lfg) / UINT32_MAX;
}

static int pick(int count)
{
    return av_lfg_get(&lfg) % count;
}

/** @param projection of the output, or NULL for the lens's own view */
static void make_case(RemapViewfinder *viewfinder, int size[2], RemapGeometry *g,
                      const RemapProjection *projection)
{
    static RemapCanvas canvas;
    const int interp = pick(4), turn = pick(3) ? 10 : 100;
    RemapCameras cameras = { .nb_lenses = 1 };
    RemapLens *lens      = cameras.lenses;
    RemapView view       = {
        .alpha = -1,
        .zoom  = exp(uniform(-1.5, 1)),
        .yaw   = uniform(-turn, turn),
        .pitch = uniform(-turn, turn),
        .roll  = uniform(-turn, turn),
    };
    RemapViewSizes sizes = { { 0 } };

    *g = (RemapGeometry){
        .chroma_location = pick(AVCHROMA_LOC_NB),
        .bits            = interp ? REMAP_FRAC_BITS : 0,
        .margin          = interp == 3 ? 3 : interp == 2,
        .border          = pick(2) ? REMAP_BORDER_FILL : pick(REMAP_BORDER_SPHERE + 1),
    };
    canvas      = (RemapCanvas){ .type = REMAP_CANVAS_LENS };
    lens->model = pick(2) ? REMAP_MODEL_PINHOLE : REMAP_MODEL_FISHEYE;
    remap_matrix_identity(lens->camera);
    remap_matrix_identity(lens->rectification);

    for (int c = 0; c < 2; c++) {
        g->log2_chroma[c] = pick(REMAP_MAX_LOG2_CHROMA + 1);
        g->src_size[c]    = sizes.src[c] = 8 + pick(2000);
        size[c]           = sizes.dst[c] = 2 + pick(700);
        lens->camera[4 * c]     = g->src_size[0] * uniform(0.5, 0.6);
        lens->camera[3 * c + 2] = g->src_size[c] * uniform(0.45, 0.55);
    }
    for (int i = 0; i < 4; i++)
        lens->coeffs[i] = uniform(-0.3, 0.2) / (1 + 8 * i * i);
    for (int i = 0; i < 9; i++)
        lens->projection[i] = lens->camera[i];
    ff_remap_lens_prepare(lens);
    if (projection) {
        /* Chroma that lies on two faces belongs to neither. */
        if (projection->nb_faces > 1)
            g->log2_chroma[0] = g->log2_chroma[1] = 0;
        view.zoom = 1;
        ff_remap_canvas_init(&canvas, projection, size, 0);
    }
    ff_remap_viewfinder_init(viewfinder, &cameras, &canvas, &view, &sizes);
    for (int c = 0; c < 2; c++) {
        const double start = uniform(-0.2, 0.6) * size[c], length = 10 + uniform(0, size[c]);

        if (!pick(3))
            ff_remap_limit_cutout(&viewfinder->box, c, start, start + length);
    }
}

/** @return a number that is positive if the pixel has a position, and near 0 at their edge */
static double extrapolate(const RemapViewfinder *v, double x, double y, double pos[2])
{
    double ray[3];
    const double within = ff_remap_find_ray(v, ff_remap_find_face(v, x, y), x, y, ray);

    return fmin(within, ff_remap_lens_extrapolate(&v->lens, ray, pos));
}

/** @return nonzero if the tile claims to be inside and the sample is not */
static int look_up(double result[2], const RemapMap *map, const RemapGrid *grid, int x, int y)
{
    const RemapTile *tile = remap_find_tile(map, grid, x / REMAP_TILE_W, y / REMAP_TILE_H);
    const int bits = map->geometry.bits, margin = map->geometry.margin;
    int pos[2] = { REMAP_OUTSIDE, REMAP_OUTSIDE }, beyond = 0;

    if (tile->type != REMAP_TILE_FILL)
        remap_position(pos, tile, tile->type, map->data, x % REMAP_TILE_W, y % REMAP_TILE_H, bits);
    for (int c = 0; c < 2; c++) {
        result[c] = pos[0] == REMAP_OUTSIDE ? NAN : tile->origin[c] + (double)pos[c] / (1 << bits);
        beyond   |= !(result[c] >= margin &&
                      floor(result[c]) + !!bits + margin < (c ? grid->src_h : grid->src_w));
    }
    return tile->inside && beyond;
}

/** The remainder from 0 up to the period. */
static double wrap(double pos, double period)
{
    return period ? pos - floor(pos / period) * period : 0;
}

/** remap_fold_coordinate() in pixels, and without its rounding. */
static double fold(double pos, const RemapGeometry *g, int c)
{
    const int border   = remap_position_border(g, c), size = g->src_size[c];
    const int length   = size - (border == REMAP_BORDER_MIRROR);
    const double start = border == REMAP_BORDER_MIRROR ? 0 : -0.5;

    if (border == REMAP_BORDER_CLAMP || !length)
        return av_clipd(pos, -remap_clamp_distance(g), size - 1 + remap_clamp_distance(g));
    if (border == REMAP_BORDER_WRAP)
        return start + wrap(pos - start, length);
    return start + length - fabs(wrap(pos - start, 2 * length) - length);
}

/** How far two positions of luma are apart, once the border has been applied to both. */
static double distance(double a, double b, const RemapGeometry *g, int c)
{
    const int size = g->src_size[c];
    double apart;

    if (g->border == REMAP_BORDER_FILL)
        return fabs(a - b);
    apart = fabs(fold(a, g, c) - fold(b, g, c));
    return remap_position_border(g, c) == REMAP_BORDER_WRAP ? fmin(apart, size - apart) : apart;
}

static int is_filled(const double pos[2], const RemapMeshGrid *grid)
{
    const int margin = grid->geometry.margin;

    if (grid->geometry.border != REMAP_BORDER_FILL)
        return isnan(pos[0]);
    return !(pos[0] > -1 - margin && pos[0] < grid->grid.src_w + margin &&
             pos[1] > -1 - margin && pos[1] < grid->grid.src_h + margin);
}

static const char *check_sample(const RemapMap *map, const RemapMeshGrid *grid,
                                const RemapViewfinder *v, int x, int y)
{
    const RemapGeometry *g = &map->geometry;
    const RemapSiting *s   = &grid->siting;
    const double site[2]   = { (double)s->site[0] / REMAP_POINT_ONE,
                               (double)s->site[1] / REMAP_POINT_ONE };
    const double out[2]    = { (x << s->log2_chroma[0]) + site[0],
                               (y << s->log2_chroma[1]) + site[1] };
    double want[2], next[2], got[2], validity, slack = ACCURACY, bend = 0;
    int is_outside = 0, is_near_edge = 0;

    if (look_up(got, map, &grid->grid, x, y))
        return "an inside tile reaches outside";
    for (int c = 0; c < 2; c++)
        if (ceil(out[c]) < v->box.first[c] || floor(out[c]) > v->box.last[c])
            return is_filled(got, grid) ? NULL : "what is cut off is not filled";

    validity = extrapolate(v, out[0], out[1], want);
    if (grid->is_chroma) {
        /* It may be made from the luma around it, and follows that at edges. */
        for (int c = 0; c < 2; c++)
            if (out[c] < v->box.first[c] + 1 || out[c] > v->box.last[c] - 1)
                return NULL;
        for (int i = 0; i < 4; i++) {
            double before[2];
            const double dx = i % 2 ? 3 : -3, dy = i / 2 ? 3 : -3;

            if (extrapolate(v, out[0] + dx, out[1] + dy, next) * validity <= 0)
                return NULL;
            extrapolate(v, out[0] - dx, out[1] - dy, before);
            for (int c = 0; c < 2; c++) {
                slack = fmax(slack, fabs(next[c] - want[c]) + 4);
                bend  = fmax(bend, fabs(next[c] + before[c] - 2 * want[c]) / 2);
            }
        }
        if (slack > REMAP_SEAM_DISTANCE / REMAP_POINT_ONE)
            return NULL;
    }
    if (fabs(validity) < 1e-5)
        return NULL;
    if (validity < 0)
        return is_filled(got, grid) ? NULL : "what the lens does not see is not filled";

    for (int c = 0; c < 2; c++) {
        const double low = grid->limits.min[c], high = grid->limits.end[c];
        const double within = wrap(want[c], g->src_size[c] - (g->border == REMAP_BORDER_MIRROR));

        /* A float cannot tell where it is. */
        if (fabs(want[c]) > 16384 && g->border != REMAP_BORDER_FILL)
            return NULL;
        if (g->border == REMAP_BORDER_FILL) {
            is_outside   |= want[c] < low - slack || want[c] > high + slack;
            is_near_edge |= want[c] < (grid->is_chroma ? 0 : low) + slack ||
                            want[c] > (grid->is_chroma ? g->src_size[c] - 1 : high) - slack;
        } else if (grid->is_chroma) {
            is_near_edge |= within < slack || within > g->src_size[c] - 1 - slack;
        }
    }
    if (is_outside)
        return is_filled(got, grid) ? NULL : "a sample is not filled";

    for (int c = 0; c < 2 && !is_near_edge; c++) {
        const int step       = 1 << s->log2_chroma[c];
        const double allowed = (ACCURACY + (g->bits ? 0 : 0.5)) * step + bend;

        if (isnan(got[c]))
            return "a sample is filled";
        if (distance(got[c] * step + site[c], want[c], g, c) >= allowed)
            return "a position is off";
    }
    return NULL;
}

static int check(const RemapMap *map, const RemapMesh *mesh, const RemapViewfinder *v, int number)
{
    for (const RemapMeshGrid *grid = mesh->grids; grid < mesh->grids + 2; grid++) {
        for (int y = 0; y < grid->grid.h; y++) {
            for (int x = y % 3; x < grid->grid.w; x += 3) {
                const char *error = check_sample(map, grid, v, x, y);

                if (error) {
                    printf("Case %d, %s at %d, %d: %s\n",
                           number, grid->is_chroma ? "chroma" : "luma", x, y, error);
                    return 1;
                }
            }
        }
    }
    return 0;
}

int main(int argc, char **argv)
{
    const int count = argc > 1 ? atoi(argv[1]) : 50;
    int failed = 0, types = 0;
    RemapMesh mesh = { 0 };
    RemapMap map   = { 0 };
    RemapMeshDSPContext dsp;

    av_lfg_init(&lfg, 1);
    ff_remap_mesh_dsp_init(&dsp);
    for (int i = 0; i < count + REMAP_NB_PROJECTIONS; i++) {
        RemapViewfinder viewfinder;
        RemapGeometry geometry;
        int size[2];

        make_case(&viewfinder, size, &geometry,
                  i < count ? NULL : &ff_remap_projections[i - count]);
        if (ff_remap_map_lay_out(&map, size, &geometry) < 0)
            return 1;
        if (ff_remap_mesh_fit(&mesh, &viewfinder, NULL, &map, &dsp.map) < 0)
            return 1;
        if (ff_remap_map_derive(&map, &mesh, 0, &dsp) < 0)
            return 1;
        failed |= check(&map, &mesh, &viewfinder, i);
        for (int j = 0; j < mesh.nb_patches; j++)
            types |= 1 << mesh.patches[j].type;
    }
    if (types != (2 << REMAP_PATCH_LISTED) - 1) {
        printf("A type of patch has not been tested.\n");
        failed = 1;
    }

    av_free(map.data);
    ff_remap_mesh_uninit(&mesh);
    return failed;
}
