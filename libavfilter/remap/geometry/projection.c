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

#include "libavutil/macros.h"
#include "libavutil/mathematics.h"

#include "projection.h"
#include "matrix.h"

#define CELL(x, y, columns, rows) .area = { { (double)(x) / (columns), (double)(y) / (rows) }, \
                                            { ((x) + 1.0) / (columns), ((y) + 1.0) / (rows) } }
#define AROUND(x, y) .extent = { { -(x), -(y) }, { x, y } }
#define UPPER_HALF   .extent = { { -1, -1 }, { 1, 0 } }
#define LOWER_HALF   .extent = { { -1,  0 }, { 1, 1 } }

/* Projections of one face, with the half width and height of its extent, or a field of view. */
#define WHOLE(chart, x, y) \
    .nb_faces = 1, .faces = { { REMAP_CHART_##chart, "rdf", CELL(0, 0, 1, 1), AROUND(x, y) } }
#define PANORAMA(chart, x, y)    WHOLE(chart, x, y), .max_fov = 360
#define FOV(chart, usual, max)   WHOLE(chart, 0, 0), .usual_fov = usual, .max_fov = max
#define ROUND(chart, usual, max) FOV(chart, usual, max), .is_round = 1

#define SIDE(axes, x, y, columns, rows) \
    { REMAP_CHART_PLANE, axes, CELL(x, y, columns, rows), AROUND(1, 1) }
#define CUBE(columns, rows) .nb_faces = 6, .faces = {       \
    SIDE("bdr", 0 % columns, 0 / columns, columns, rows),   \
    SIDE("fdl", 1 % columns, 1 / columns, columns, rows),   \
    SIDE("rfu", 2 % columns, 2 / columns, columns, rows),   \
    SIDE("rbd", 3 % columns, 3 / columns, columns, rows),   \
    SIDE("rdf", 4 % columns, 4 / columns, columns, rows),   \
    SIDE("ldb", 5 % columns, 5 / columns, columns, rows),   \
}

/* Each row of three has 2 pixels of padding all round. */
#define EAC_SIDE(axes, x, y) { REMAP_CHART_EQUIANGULAR, axes, CELL(x, y, 3, 2), AROUND(1, 1), \
    .padding = { { 2 - 4.0 * x / 3, 2 }, { 2 - 4.0 * (2 - x) / 3, 2 } } }

/* A barrel's faces reach this much farther than they have to. */
#define SPARE (1 / 0.99)

const RemapProjection ff_remap_projections[REMAP_NB_PROJECTIONS] = {
    [REMAP_PROJECTION_FLAT]          = { .aspect = 16.0 / 9, FOV(PLANE,    90,  179) },
    [REMAP_PROJECTION_PANNINI]       = { .aspect = 16.0 / 9, FOV(PANNINI,  150, 350) },
    [REMAP_PROJECTION_CYLINDRICAL]   = { .aspect = 3,        FOV(CYLINDER, 360, 360) },
    [REMAP_PROJECTION_EQUIRECT]      = { .aspect = 2, PANORAMA(EQUIRECT,   M_PI,   M_PI_2) },
    [REMAP_PROJECTION_HEQUIRECT]     = { .aspect = 1, PANORAMA(EQUIRECT,   M_PI_2, M_PI_2) },
    [REMAP_PROJECTION_CYLINDRICALEA] = { .aspect = 2, PANORAMA(EQUAL_AREA, M_PI,   1) },
    [REMAP_PROJECTION_MERCATOR]      = { .aspect = 1, PANORAMA(MERCATOR,   M_PI,   M_PI) },
    [REMAP_PROJECTION_FISHEYE]       = { .aspect = 1, ROUND(EQUIDISTANT,   180,    360) },
    [REMAP_PROJECTION_EQUISOLID]     = { .aspect = 1, ROUND(EQUISOLID,     180,    360) },
    [REMAP_PROJECTION_SG]            = { .aspect = 1, ROUND(STEREOGRAPHIC, 180,    350) },
    [REMAP_PROJECTION_OG]            = { .aspect = 1, ROUND(ORTHOGRAPHIC,  180,    180) },
    [REMAP_PROJECTION_PERSPECTIVE]   = { .aspect = 1, ROUND(GLOBE,         179.37, 180) },
    [REMAP_PROJECTION_BALL]          = { .aspect = 1, WHOLE(EQUISOLID,   2,           2) },
    [REMAP_PROJECTION_HAMMER]        = { .aspect = 2, WHOLE(HAMMER,      2 * M_SQRT2, M_SQRT2) },
    [REMAP_PROJECTION_SINUSOIDAL]    = { .aspect = 2, WHOLE(SINUSOIDAL,  M_PI,        M_PI_2) },
    [REMAP_PROJECTION_TETRAHEDRON]   = { .aspect = 2, WHOLE(TETRAHEDRON, 2,           1) },
    [REMAP_PROJECTION_OCTAHEDRON]    = { .aspect = 1, WHOLE(OCTAHEDRON,  1,           1) },
    [REMAP_PROJECTION_C3X2]          = { .aspect = 1.5,     CUBE(3, 2) },
    [REMAP_PROJECTION_C6X1]          = { .aspect = 6,       CUBE(6, 1) },
    [REMAP_PROJECTION_C1X6]          = { .aspect = 1.0 / 6, CUBE(1, 6) },
    [REMAP_PROJECTION_DFISHEYE] = { .aspect = 2, .nb_faces = 2, .faces = {
        { REMAP_CHART_EQUIDISTANT, "ldb", CELL(0, 0, 2, 1) },
        { REMAP_CHART_EQUIDISTANT, "rdf", CELL(1, 0, 2, 1) },
    }, .usual_fov = 180, .max_fov = 360, .is_round = 1 },
    [REMAP_PROJECTION_EAC] = { .aspect = 1.5, .nb_faces = 6, .faces = {
        EAC_SIDE("fdl", 0, 0), EAC_SIDE("rdf", 1, 0), EAC_SIDE("bdr", 2, 0),
        EAC_SIDE("bld", 0, 1), EAC_SIDE("ulb", 1, 1), EAC_SIDE("flu", 2, 1),
    } },
    [REMAP_PROJECTION_BARREL] = { .aspect = 2.5, .nb_faces = 3, .faces = {
        { REMAP_CHART_EQUIRECT, "rdf", .area = { { 0, 0 }, { 0.8, 1 } },
          AROUND(M_PI * SPARE, M_PI_4 * SPARE) },
        { REMAP_CHART_PLANE,    "rfu", CELL(4, 0, 5, 2), AROUND(SPARE, SPARE), .radius = SPARE },
        { REMAP_CHART_PLANE,    "rbd", CELL(4, 1, 5, 2), AROUND(SPARE, SPARE), .radius = SPARE },
    } },
    [REMAP_PROJECTION_BARRELSPLIT] = { .aspect = 1.5, .nb_faces = 6, .faces = {
        { REMAP_CHART_EQUIRECT, "rdf", CELL(0, 0, 1.5, 2), AROUND(M_PI_2, M_PI_4) },
        { REMAP_CHART_EQUIRECT, "ldb", CELL(0, 1, 1.5, 2), AROUND(M_PI_2, M_PI_4) },
        { REMAP_CHART_PLANE,    "rfu", CELL(2, 0, 3, 4), LOWER_HALF, .radius = 1 },
        { REMAP_CHART_PLANE,    "rbd", CELL(2, 1, 3, 4), UPPER_HALF, .radius = 1 },
        { REMAP_CHART_PLANE,    "lbu", CELL(2, 2, 3, 4), LOWER_HALF, .radius = 1 },
        { REMAP_CHART_PLANE,    "lfd", CELL(2, 3, 3, 4), UPPER_HALF, .radius = 1 },
    } },
    [REMAP_PROJECTION_TSP] = { .aspect = 2, .nb_faces = 2, .faces = {
        SIDE("rdf", 0, 0, 2, 1),
        { REMAP_CHART_PYRAMID, "ldb", CELL(1, 0, 2, 1), AROUND(1, 1) },
    } },
};

#define NAME(name, type, description) { name, REMAP_PROJECTION_##type },

/* The first name of a projection is the one that messages use. */
static const struct {
    const char *name;
    enum RemapProjectionType type;
} names[] = {
    { "fisheye", REMAP_PROJECTION_FISHEYE },
    REMAP_PROJECTION_NAMES(NAME)
    REMAP_PROJECTION_ALIASES(NAME)
};

const char *ff_remap_projection_name(const RemapProjection *projection)
{
    int i = 0;

    while (&ff_remap_projections[names[i].type] != projection)
        i++;
    return names[i].name;
}

const RemapProjection *ff_remap_find_projection(const char *name)
{
    for (int i = 0; i < FF_ARRAY_ELEMS(names); i++)
        if (!strcmp(names[i].name, name))
            return &ff_remap_projections[names[i].type];
    return NULL;
}

int ff_remap_projection_takes(const RemapProjection *projection, double fov)
{
    return fov >= 1 && fov <= projection->max_fov;
}

/** @param m is zeroed */
static void read_axes(double m[9], const char *axes)
{
    static const char directions[] = "rldufb";

    for (int column = 0; column < 3; column++) {
        const int index = strchr(directions, axes[column]) - directions;

        m[index / 2 * 3 + column] = index % 2 ? -1 : 1;
    }
}

/** The edge before the first pixel that is not below a coordinate. */
static double pixel_edge(double coordinate)
{
    return ceil(coordinate - 1e-6) - 0.5;
}

void ff_remap_place_face(RemapPlacedFace *p, const RemapProjection *projection, int index,
                         const int size[2], double fov)
{
    const RemapFace *face = &projection->faces[index];
    const double half_fov = (fov ? fov : projection->usual_fov) * M_PI / 360;
    double edge[2];

    *p = (RemapPlacedFace){
        .chart    = &ff_remap_charts[face->chart],
        .half_fov = half_fov,
        .radius   = face->radius,
    };
    read_axes(p->axes, face->axes);
    if (half_fov)
        p->chart->to_point((double[3]){ sin(half_fov), 0, cos(half_fov) }, edge, half_fov);

    for (int c = 0; c < 2; c++) {
        const double start  = face->area.min[c] * size[c], end = face->area.max[c] * size[c];
        const double before = face->padding.min[c], after = face->padding.max[c];
        const double first  = before ? start - 0.5 + before : pixel_edge(start);
        const double last   = before ? end   - 0.5 - after  : pixel_edge(end);

        /* Padded faces that go on into each other meet where their extents do. */
        p->min[c] = pixel_edge(before && before < 1 ? first : start);
        p->max[c] = pixel_edge(before && after  < 1 ? last  : end);

        if (half_fov) {
            p->scale[c]  = (p->max[0] - p->min[0]) / (2 * fabs(edge[0]));
            p->center[c] = (first + last) / 2;
        } else {
            p->scale[c]  = (last - first) / (face->extent.max[c] - face->extent.min[c]);
            p->center[c] = first - face->extent.min[c] * p->scale[c];
        }
    }
}

double ff_remap_face_to_ray(const RemapPlacedFace *face, double x, double y, double ray[3])
{
    const double u      = (x - face->center[0]) / face->scale[0];
    const double v      = (y - face->center[1]) / face->scale[1];
    const double within = face->chart->to_ray((double[2]){ u, v }, ray, face->half_fov);

    remap_matrix_transform(ray, face->axes);
    if (!face->radius)
        return within;
    return fmin(within, 1 - (u * u + v * v) / (face->radius * face->radius));
}
