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

#include <math.h>
#include <string.h>

#include "libavutil/common.h"
#include "libavutil/error.h"
#include "libavutil/mem.h"

#include "libavfilter/remap/geometry/matrix.h"

#include "probes.h"

/* So many points in each direction are tried in each layer, or in the picture of a plane. */
#define SIDE 96
/* In pixels. The rim of a picture is often dark. */
#define LEAST_DEPTH 2
/* In degrees. Lenses darken towards their rims, so only what lies along a seam is compared. */
#define SEAM_WIDTH 10

typedef struct Candidate {
    int layers;     ///< a bit for each whose seam it is near
    int pixels[REMAP_MAX_LAYERS][2];
} Candidate;

/** @return the depth of a ray of the rig in a camera, or 0 if it has no useful pixel there */
static float find_pixel(int found[2], const RemapPlacedCamera *camera, const double rig_ray[3])
{
    double pixel[2];
    const float depth = ff_remap_find_depth(pixel, camera, rig_ray);

    for (int c = 0; c < 2; c++) {
        if (!(pixel[c] >= 0 && pixel[c] <= camera->size[c] - 1))
            return 0;
        found[c] = lrint(pixel[c]);
    }
    return depth > LEAST_DEPTH * camera->outline.scale ? depth : 0;
}

/**
 * @param x,y from 0 to 1
 * @return whether there is a ray
 */
static int find_ray(double ray[3], const RemapRig *rig, const RemapPlacedCamera *camera,
                    double x, double y)
{
    const double pixel[2] = { floor(x * camera->size[0]), floor(y * camera->size[1]) };

    /* Much of what a camera shows of a plane is right under it, and may be its own vehicle. */
    if (rig->plane[0]) {
        ray[0] = 2 * x - 1;
        ray[1] = (2 * y - 1) * rig->plane[1] / rig->plane[0];
        ray[2] = 1;
        return 1;
    }
    if (!ff_remap_lens_find_ray(&camera->lens, pixel, ray))
        return 0;
    remap_matrix_transform(ray, camera->lens.rectification);
    return 1;
}

static void find_candidates(Candidate *c, const RemapRig *rig, const RemapPlacedCamera *cameras,
                            int index)
{
    for (int i = 0; i < SIDE * SIDE; i++, c++) {
        float depths[REMAP_MAX_LAYERS], deepest = 0;
        double ray[3];

        c->layers = 0;
        if (!find_ray(ray, rig, &cameras[index], (i % SIDE + 0.5) / SIDE, (i / SIDE + 0.5) / SIDE))
            continue;
        for (int j = 0; j < rig->nb_cameras; j++) {
            depths[j] = find_pixel(c->pixels[j], &cameras[j], ray);
            deepest   = FFMAX(deepest, depths[j]);
        }
        for (int j = 0; j < rig->nb_cameras; j++)
            c->layers |= (depths[j] > 0 && depths[j] > deepest - SEAM_WIDTH) << j;
    }
}

/** Keep the candidates that both of a pair's layers have, or an even share of them. */
static void fill_pair(RemapPair *pair, const Candidate *candidates)
{
    const int both = 1 << pair->layers[0] | 1 << pair->layers[1];
    int count = 0, seen = 0;

    for (const Candidate *c = candidates; c < candidates + SIDE * SIDE; c++)
        count += (c->layers & both) == both;

    pair->nb_probes = 0;
    for (const Candidate *c = candidates; c < candidates + SIDE * SIDE; c++) {
        if ((c->layers & both) != both)
            continue;
        /* Skip it if those seen so far already have their share of the probes. */
        if (seen++ * REMAP_MAX_PROBES / count < pair->nb_probes)
            continue;
        for (int i = 0; i < 2; i++)
            memcpy(pair->probes[pair->nb_probes][i], c->pixels[pair->layers[i]],
                   sizeof(*c->pixels));
        pair->nb_probes++;
    }
}

int ff_remap_find_probes(RemapMeter *meter, const RemapRig *rig, const RemapPlacedCamera *cameras)
{
    Candidate *candidates = av_malloc_array(SIDE * SIDE, sizeof(*candidates));
    RemapPair *pair       = meter->pairs;

    if (!candidates)
        return AVERROR(ENOMEM);

    for (int a = 0; a < rig->nb_cameras - 1; a++) {
        find_candidates(candidates, rig, cameras, a);
        for (int b = a + 1; b < rig->nb_cameras; b++) {
            pair->layers[0] = a;
            pair->layers[1] = b;
            fill_pair(pair, candidates);
            if (pair->nb_probes)
                pair++;
        }
    }
    av_free(candidates);
    return pair - meter->pairs;
}
