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
#include "libavutil/mem.h"

#include "mesh.h"
#include "surface.h"

#define NB_NODES REMAP_SURFACE_NODES

/* The side of the first squares that are tried. */
#define LARGEST_FIT (2 * REMAP_PATCH_SIZE)
/* In radians, from corner to corner. Hardly any lens fits over more, so it is not tried. */
#define WIDEST_FIT  0.85

/* In pixels. The tiles may use up the rest of REMAP_TOLERANCE. */
#define POSITION_TOLERANCE (1.0 / 512)
/* In a cell, one that cannot be quartered may take it all. Its tiles then have corrections. */
#define LAST_TOLERANCE     ((double)REMAP_TOLERANCE / REMAP_POINT_ONE)
/* A scrap's error comes on top of all of that. */
#define SCRAP_TOLERANCE    (1.0 / 2048)
/* Of the cosine that tells where the lens model is valid. */
#define COSINE_TOLERANCE   2e-6

typedef struct Fitter {
    RemapMesh *mesh;
    const RemapViewfinder *viewfinder;
    RemapMapper mapper;
    const RemapGeometry *geometry;
    const RemapMapDSPContext *dsp;
    double seen_angle;
    int min_size;       ///< of a patch
    int has_cells;      ///< they are small, and may all change on every frame
    RemapRange shown;   ///< as in RemapPatch
    RemapRange needed;  ///< no surface has to fit beyond these columns and rows
    RemapNodes nodes;

    RemapMap part;
} Fitter;

/** What the viewfinder gives at the nodes of a patch, by x and then y. */
typedef struct Nodes {
    double pos[2][NB_NODES][NB_NODES];      ///< x and y in the source
    double in_lens[NB_NODES][NB_NODES];     ///< positive where the lens model is valid
    double in_view[NB_NODES][NB_NODES];     ///< positive where the output's pixel has a ray
} Nodes;

/**
 * Fit a function that is positive where there is a picture.
 *
 * @param values as for ff_remap_fit_surface()
 * @return the type of patch that it calls for
 */
static int fit_edge(RemapSurface *surface, const Fitter *f, double values[][NB_NODES],
                    const int half[2])
{
    double range;
    const double middle = ff_remap_fit_surface(surface, &range, &f->nodes, values, half);

    if (surface->error > COSINE_TOLERANCE)
        return REMAP_PATCH_LISTED;
    surface->terms[0][0] = middle;
    if (middle + range < 0)
        return REMAP_PATCH_BLIND;
    return middle > range ? REMAP_PATCH_WHOLE : REMAP_PATCH_EDGED;
}

static int is_smallest(const Fitter *f, const int half[2])
{
    return 2 * FFMAX(half[0], half[1]) <= f->min_size;
}

enum Area { ANY_SHAPE, CONVEX };

/**
 * The same for a chart's function, which need not be smooth where it is far from 0.
 *
 * @param area in which it is positive. Of a convex one, the nodes at the corners tell all.
 */
static int fit_chart_edge(RemapSurface *surface, const Fitter *f, double values[][NB_NODES],
                          const int half[2], enum Area area)
{
    double low = INFINITY, high = -INFINITY;

    for (int i = 0; i < NB_NODES; i++) {
        for (int j = 0; j < NB_NODES; j++) {
            if (isnan(values[i][j]))
                return REMAP_PATCH_LISTED;
            low  = FFMIN(low,  values[i][j]);
            high = FFMAX(high, values[i][j]);
        }
    }
    if (low > (area == CONVEX ? 0 : (high - low) / 4))
        return REMAP_PATCH_WHOLE;
    if (-high > high - low && is_smallest(f, half))
        return REMAP_PATCH_BLIND;
    return fit_edge(surface, f, values, half);
}

static void project_nodes(Nodes *nodes, const Fitter *f, const RemapPatch *patch,
                          const RemapPlacedFace *face, const int half[2])
{
    const RemapLens *lens = &f->viewfinder->lens;
    const double period   = lens->chart ? lens->chart->period * lens->camera[REMAP_FX] : 0;

    for (int i = 0; i < NB_NODES; i++) {
        for (int j = 0; j < NB_NODES; j++) {
            const double x = patch->center[0] + half[0] * f->nodes.places[i];
            const double y = patch->center[1] + half[1] * f->nodes.places[j];
            double ray[3], pos[2];

            nodes->in_view[i][j] = ff_remap_find_ray(f->viewfinder, face, x, y, ray);
            nodes->in_lens[i][j] = ff_remap_lens_extrapolate(lens, ray, pos);
            nodes->pos[0][i][j]  = pos[0];
            nodes->pos[1][i][j]  = pos[1];
        }
    }

    /* Go on across the date line, where the border takes the positions back. */
    if (f->geometry->border >= REMAP_BORDER_RING && period) {
        const double middle = nodes->pos[0][NB_NODES / 2][NB_NODES / 2];

        for (int i = 0; i < NB_NODES; i++)
            for (int j = 0; j < NB_NODES; j++)
                if (fabs(nodes->pos[0][i][j] - middle) > period / 2)
                    nodes->pos[0][i][j] += nodes->pos[0][i][j] < middle ? period : -period;
    }
}

/**
 * @param type that the patch has if x and y fit
 * @return the patch's type
 */
static int fit_positions(const Fitter *f, RemapPatch *patch, Nodes *nodes, const int half[2],
                         int type)
{
    const RemapGeometry *g = f->geometry;
    const int is_last      = f->has_cells && g->bits && is_smallest(f, half);
    const double tolerance = is_last ? LAST_TOLERANCE : POSITION_TOLERANCE;
    int in_source = 1;

    for (int c = 0; c < 2; c++) {
        RemapSurface *surface = &patch->surfaces[c];
        double range;
        const double middle = ff_remap_fit_surface(surface, &range, &f->nodes,
                                                   nodes->pos[c], half);
        const double beyond = fmax(-middle, middle - (g->src_size[c] - 1)) - range;

        /* A rough fit is enough to tell that. */
        if (remap_ends_at_clamp(g) && surface->error < 1 && beyond > remap_clamp_distance(g))
            return REMAP_PATCH_BLIND;
        if (surface->error > tolerance || fabs(middle) > REMAP_MAX_SIZE) {
            type = REMAP_PATCH_LISTED;
            continue;
        }
        patch->origin[c]     = lrint(middle);
        surface->terms[0][0] = middle - patch->origin[c];
        in_source           &= beyond < 1;
    }
    f->mesh->in_source |= in_source && type != REMAP_PATCH_LISTED;
    return type;
}

/** Whether the source's rim may move any position of a patch. */
static int is_near_rim(const Fitter *f, const Nodes *n, const int half[2])
{
    const RemapRim *rim = &f->viewfinder->rim;
    const int middle    = NB_NODES / 2;
    /* The nodes are the farthest apart in the middle. */
    const double gap    = FFMIN(half[0], half[1]) *
                          (f->nodes.places[middle - 1] - f->nodes.places[middle]);
    double apart = 0, spare;

    for (int i = 0; i < NB_NODES; i++)
        for (int c = 0; c < 2; c++)
            apart = fmax(apart, fabs(n->pos[c][middle][i] - n->pos[c][middle - 1][i]) +
                                fabs(n->pos[c][i][middle] - n->pos[c][i][middle - 1]));
    /* For the bulge between two nodes, and for the samples that are averaged. */
    spare = apart / 16 + apart / gap * FFMAX(rim->spans[0], rim->spans[1]);

    for (int i = 0; i < NB_NODES; i++)
        for (int j = 0; j < NB_NODES; j++)
            if (!ff_remap_rim_clears(rim, (double[2]){ n->pos[0][i][j], n->pos[1][i][j] }, spare))
                return 1;
    return 0;
}

/**
 * Move a patch's center to the middle of what is needed of the square around it.
 *
 * @param half set to half of the width and of the height of that
 * @return 0 if nothing of the patch is shown
 */
static int narrow_patch(const Fitter *f, RemapPatch *patch, int side, int half[2])
{
    patch->shown = f->shown;
    for (int c = 0; c < 2; c++) {
        const int middle = patch->center[c] + 0.5f;
        const int start  = FFMAX(middle - side / 2, f->needed.min[c]);
        const int end    = FFMIN(middle + side / 2, f->needed.max[c] + 1);

        if (start >= end || patch->start[c] > f->shown.max[c] ||
            patch->start[c] + patch->size[c] <= f->shown.min[c])
            return 0;
        half[c]          = (end - start) / 2;
        patch->center[c] = start + half[c] - 0.5;
    }
    return 1;
}

/**
 * @param side of the square around the patch's center that holds it
 * @return the patch's type
 */
static int fit_patch(const Fitter *f, RemapPatch *patch, int side)
{
    const RemapViewfinder *v    = f->viewfinder;
    const int *start            = patch->start, *size = patch->size;
    const RemapPlacedFace *face = ff_remap_find_face(v, start[0], start[1]);
    RemapSurface *edge          = &patch->surfaces[REMAP_EDGE_SURFACE];
    Nodes nodes;
    RemapAngles angles;
    int type = REMAP_PATCH_WHOLE, half[2];

    if (!narrow_patch(f, patch, side, half))
        return REMAP_PATCH_BLIND;
    if (face != ff_remap_find_face(v, start[0] + size[0] - 1, start[1] + size[1] - 1))
        return REMAP_PATCH_LISTED;
    angles = ff_remap_bound_angles(v, face, patch->center, half);
    if (angles.min > f->seen_angle)
        return REMAP_PATCH_BLIND;
    if (angles.max - angles.min > WIDEST_FIT && !is_smallest(f, half))
        return REMAP_PATCH_LISTED;

    project_nodes(&nodes, f, patch, face, half);
    if (face || v->bar_axis >= 0 || v->is_inverse)
        type = fit_chart_edge(edge, f, nodes.in_view, half, CONVEX);
    if (type == REMAP_PATCH_BLIND || type == REMAP_PATCH_LISTED)
        return type;

    if (v->lens.max_sine || !(angles.max < v->lens.max_angle)) {
        RemapSurface rim = { 0 };
        const int other  = v->lens.chart ? fit_chart_edge(&rim, f, nodes.in_lens, half, ANY_SHAPE)
                                         : fit_edge(&rim, f, nodes.in_lens, half);

        if (other == REMAP_PATCH_BLIND || other == REMAP_PATCH_LISTED)
            return other;
        /* A patch has room for one edge. */
        if (other == REMAP_PATCH_EDGED && type == REMAP_PATCH_EDGED)
            return REMAP_PATCH_LISTED;
        if (other == REMAP_PATCH_EDGED) {
            *edge = rim;
            type  = other;
        }
    }

    if (v->rim.shape && is_near_rim(f, &nodes, half))
        return REMAP_PATCH_LISTED;
    return fit_positions(f, patch, &nodes, half, type);
}

static int is_all_shown(const RemapPatch *patch)
{
    for (int c = 0; c < 2; c++)
        if (patch->start[c] < patch->shown.min[c] ||
            patch->start[c] + patch->size[c] > patch->shown.max[c] + 1)
            return 0;
    return 1;
}

/** Fit a square of count by count scraps as one or, if that fails, each of its quarters. */
static void fit_scraps(RemapScraps *s, const Fitter *f, int column, int row, int count)
{
    const int side   = count * s->side, half = count / 2;
    RemapPatch patch = {
        .start = { s->start[0] + column * s->side, s->start[1] + row * s->side },
        .size  = { side, side },
        .type  = REMAP_PATCH_LISTED,
    };

    if (patch.start[0] >= f->mapper.size[0] || patch.start[1] >= f->mapper.size[1])
        return;
    for (int c = 0; c < 2; c++)
        patch.center[c] = patch.start[c] + side / 2 - 0.5;
    /* All of them together are the patch that has failed. */
    if (count < REMAP_NB_SCRAPS)
        patch.type = fit_patch(f, &patch, side);
    if (patch.type == REMAP_PATCH_EDGED ||
        (patch.type == REMAP_PATCH_WHOLE &&
         (FFMAX(patch.surfaces[0].error, patch.surfaces[1].error) > SCRAP_TOLERANCE ||
          !is_all_shown(&patch))))
        patch.type = REMAP_PATCH_LISTED;

    if (patch.type == REMAP_PATCH_LISTED && half) {
        for (int i = 0; i < 4; i++)
            fit_scraps(s, f, column + i % 2 * half, row + i / 2 * half, half);
        return;
    }
    for (int i = 0; i < count * count; i++)
        s->patches[row + i / count][column + i % count] = patch;
}

static int list_tiles(Fitter *f, RemapPatch *patch)
{
    RemapMesh *mesh    = f->mesh;
    RemapMapper mapper = f->mapper;
    RemapScraps scraps = {
        .viewfinder = f->viewfinder,
        .start      = { patch->start[0], patch->start[1] },
        .side       = f->min_size / REMAP_NB_SCRAPS,
    };
    uint8_t *lists;
    int ret = ff_remap_map_lay_out_part(&f->part, patch->size, f->geometry);

    if (ret < 0)
        return ret;
    /* With nearest sampling, the least error would decide a tie between two pixels. */
    if (f->geometry->bits) {
        fit_scraps(&scraps, f, 0, 0, REMAP_NB_SCRAPS);
        mapper.get_row = ff_remap_scraps_row;
        mapper.opaque  = &scraps;
    }
    ret = ff_remap_map_fit(&f->part, &mapper, patch->start[0], patch->start[1], f->dsp);
    if (ret < 0)
        return ret;

    if (f->part.size > INT_MAX / 2 - mesh->lists_size)
        return AVERROR(ERANGE);
    lists = av_fast_realloc(mesh->lists, &mesh->lists_allocated, mesh->lists_size + f->part.size);
    if (!lists)
        return AVERROR(ENOMEM);
    memcpy(lists + mesh->lists_size, f->part.data, f->part.size);

    patch->list       = mesh->lists_size;
    mesh->lists       = lists;
    mesh->lists_size += f->part.size;
    mesh->in_source  |= f->part.in_source;
    return 0;
}

/** Add a patch, in parts of up to REMAP_PATCH_SIZE. */
static int add_patch(RemapMesh *mesh, const RemapPatch *patch)
{
    for (int y = 0; y < patch->size[1]; y += REMAP_PATCH_SIZE) {
        for (int x = 0; x < patch->size[0]; x += REMAP_PATCH_SIZE) {
            RemapPatch *part = av_fast_realloc(mesh->patches, &mesh->patches_allocated,
                                               (mesh->nb_patches + 1) * sizeof(*part));

            if (!part)
                return AVERROR(ENOMEM);
            mesh->patches = part;
            part         += mesh->nb_patches++;

            *part = *patch;
            part->start[0] += x;
            part->start[1] += y;
            part->size[0]   = FFMIN(patch->size[0] - x, REMAP_PATCH_SIZE);
            part->size[1]   = FFMIN(patch->size[1] - y, REMAP_PATCH_SIZE);
        }
    }
    return 0;
}

/** Cover a square with one patch or, if that does not fit, each of its quarters likewise. */
static int cover(Fitter *f, int x, int y, int size)
{
    const int half   = size / 2;
    RemapPatch patch = { .start = { x, y } };
    int ret = 0;

    for (int c = 0; c < 2; c++) {
        const int end = FFALIGN(f->mapper.size[c], f->min_size);

        patch.size[c] = FFMIN(f->mapper.size[c] - patch.start[c], size);
        if (patch.size[c] <= 0)
            return 0;
        /* The square keeps within the output if it can: what lies beyond may be harder to fit. */
        patch.center[c] = FFMIN(patch.start[c] + half, FFMAX(end - half, end / 2)) - 0.5;
    }

    patch.type = fit_patch(f, &patch, size);
    if (patch.type == REMAP_PATCH_LISTED && size > f->min_size) {
        for (int i = 0; ret >= 0 && i < 4; i++)
            ret = cover(f, x + i % 2 * half, y + i / 2 * half, half);
        return ret;
    }
    if (patch.type == REMAP_PATCH_LISTED)
        ret = list_tiles(f, &patch);
    return ret < 0 ? ret : add_patch(f->mesh, &patch);
}

static void init_grid(RemapMeshGrid *grid, const RemapMap *map, int is_chroma)
{
    const RemapGeometry *g = &map->geometry;

    *grid = (RemapMeshGrid){
        .grid      = map->grids[is_chroma],
        .geometry  = *g,
        .size      = { map->grids[0].w, map->grids[0].h },
        .is_chroma = is_chroma,
        .plain     = { { INT_MIN, INT_MIN }, { INT_MAX, INT_MAX } },
    };
    remap_find_limits(&grid->limits, g);
    if (!is_chroma)
        return;

    ff_remap_siting_init(&grid->siting, g);
    for (int c = 0; c < 2 && g->border == REMAP_BORDER_FILL; c++) {
        const int site = grid->siting.site[c];
        const int last = (grid->siting.chroma.max[c] << g->log2_chroma[c]) + site;

        grid->plain.min[c] = AV_CEIL_RSHIFT(site, REMAP_POINT_BITS);
        grid->plain.max[c] = FFMIN(last >> REMAP_POINT_BITS, remap_source_size(g, c) - 1);
    }
}

static double find_seen_angle(const RemapLens *lens, const RemapGeometry *g)
{
    if (lens->useful_angle)
        return lens->useful_angle;
    if (lens->chart || g->border != REMAP_BORDER_FILL)
        return lens->max_angle;
    return ff_remap_lens_seen_angle(lens, g->src_size, 1 + g->margin);
}

/** A surface is fitted over whole tiles, since their polynomials are taken at their middles. */
static void find_needed(Fitter *f)
{
    const RemapCutout *box = &f->viewfinder->box;

    for (int c = 0; c < 2; c++) {
        const int unit = (c ? REMAP_TILE_H : REMAP_TILE_W) << f->mesh->grids[1].siting.out_log2[c];
        int first      = f->shown.min[c] = box->first[c];
        int last       = f->shown.max[c] = box->last[c];

        /* A square may be far larger than its cell. */
        if (f->has_cells) {
            first = FFMAX(first, 0);
            last  = FFMIN(last, f->mapper.size[c] - 1);
        }
        f->needed.min[c] = first & -unit;
        f->needed.max[c] = last | (unit - 1);
    }
}

/** Add the patches of the fitter's view, which starts at that row of the map. */
static int add_view(Fitter *f, int top)
{
    const int *size = f->mapper.size, first = f->mesh->nb_patches;
    int side = LARGEST_FIT, ret = 0;

    find_needed(f);
    while (side > f->min_size && side / 2 >= FFMAX(size[0], size[1]))
        side /= 2;

    for (int y = 0; ret >= 0 && y < size[1]; y += side)
        for (int x = 0; ret >= 0 && x < size[0]; x += side)
            ret = cover(f, x, y, side);

    for (int i = first; i < f->mesh->nb_patches; i++) {
        RemapPatch *patch = &f->mesh->patches[i];

        patch->start[1]     += top;
        patch->center[1]    += top;
        patch->shown.min[1] += top;
        patch->shown.max[1] += top;
    }
    return ret;
}

static int add_cells(Fitter *f, const RemapMeshCells *cells, const RemapGrid *whole)
{
    const int end = cells->count * cells->pitch;
    const RemapPatch rest = {
        .type = REMAP_PATCH_BLIND, .start = { 0, end }, .size = { whole->w, whole->h - end },
    };
    int ret = 0;

    f->mapper.size[1] = cells->pitch;
    for (int i = 0; ret >= 0 && i < cells->count; i++) {
        ret = cells->aim(cells->opaque, i);
        if (ret >= 0)
            ret = add_view(f, i * cells->pitch);
    }
    return ret < 0 ? ret : add_patch(f->mesh, &rest);
}

int ff_remap_mesh_fit(RemapMesh *mesh, const RemapViewfinder *viewfinder,
                      const RemapMeshCells *cells, const RemapMap *map,
                      const RemapMapDSPContext *dsp)
{
    const RemapGeometry *g = &map->geometry;
    const int w = map->grids[0].w, h = map->grids[0].h;
    Fitter f = {
        .mesh       = mesh,
        .viewfinder = viewfinder,
        .mapper     = { .get_row = ff_remap_project_row, .opaque = viewfinder, .size = { w, h } },
        .geometry   = g,
        .dsp        = dsp,
        .seen_angle = find_seen_angle(&viewfinder->lens, g),
        .min_size   = REMAP_TILE_W << FFMAX(remap_out_log2(g, 0), 1),
        .has_cells  = !!cells,
    };
    int ret;

    ff_remap_nodes_init(&f.nodes);
    init_grid(&mesh->grids[0], map, 0);
    init_grid(&mesh->grids[1], map, 1);
    mesh->lists_size = mesh->nb_patches = mesh->in_source = 0;

    ret = cells ? add_cells(&f, cells, map->grids) : add_view(&f, 0);
    av_free(f.part.data);
    return ret;
}

void ff_remap_mesh_uninit(RemapMesh *mesh)
{
    av_free(mesh->patches);
    av_free(mesh->lists);
    *mesh = (RemapMesh){ 0 };
}
