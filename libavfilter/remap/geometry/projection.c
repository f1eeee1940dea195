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

#define CELL(x, y, columns, rows) \
    .area = { { (double)(x) / (columns), (double)(y) / (rows) }, { ((x) + 1.0) / (columns), ((y) + 1.0) / (rows) } }
#define AROUND(x, y) .extent = { { -(x), -(y) }, { x, y } }
#define UPPER_HALF   .extent = { { -1, -1 }, { 1, 0 } }
#define LOWER_HALF   .extent = { { -1,  0 }, { 1, 1 } }

/* A projection of one face, with the half width and height of its extent. */
#define WHOLE(chart, x, y) .nb_faces = 1, .faces = { { REMAP_CHART_##chart, "rdf", CELL(0, 0, 1, 1), AROUND(x, y) } }

#define SIDE(axes, x, y, columns, rows) { REMAP_CHART_PLANE, axes, CELL(x, y, columns, rows), AROUND(1, 1) }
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
    /*                               aspect, usual_fov, max_fov, is_round */
    [REMAP_PROJECTION_FLAT]          = { 16.0 / 9, 90,     179, 0, WHOLE(PLANE,         0,           0)       },
    [REMAP_PROJECTION_EQUIRECT]      = { 2,        0,      360, 0, WHOLE(EQUIRECT,      M_PI,        M_PI_2)  },
    [REMAP_PROJECTION_HEQUIRECT]     = { 1,        0,      360, 0, WHOLE(EQUIRECT,      M_PI_2,      M_PI_2)  },
    [REMAP_PROJECTION_CYLINDRICAL]   = { 3,        360,    360, 0, WHOLE(CYLINDER,      0,           0)       },
    [REMAP_PROJECTION_CYLINDRICALEA] = { 2,        0,      360, 0, WHOLE(EQUAL_AREA,    M_PI,        1)       },
    [REMAP_PROJECTION_MERCATOR]      = { 1,        0,      360, 0, WHOLE(MERCATOR,      M_PI,        M_PI)    },
    [REMAP_PROJECTION_PANNINI]       = { 16.0 / 9, 150,    350, 0, WHOLE(PANNINI,       0,           0)       },
    [REMAP_PROJECTION_FISHEYE]       = { 1,        180,    360, 1, WHOLE(EQUIDISTANT,   0,           0)       },
    [REMAP_PROJECTION_EQUISOLID]     = { 1,        180,    360, 1, WHOLE(EQUISOLID,     0,           0)       },
    [REMAP_PROJECTION_SG]            = { 1,        180,    350, 1, WHOLE(STEREOGRAPHIC, 0,           0)       },
    [REMAP_PROJECTION_OG]            = { 1,        180,    180, 1, WHOLE(ORTHOGRAPHIC,  0,           0)       },
    [REMAP_PROJECTION_PERSPECTIVE]   = { 1,        179.37, 180, 1, WHOLE(GLOBE,         0,           0)       },
    [REMAP_PROJECTION_BALL]          = { 1,        0,      0,   0, WHOLE(EQUISOLID,     2,           2)       },
    [REMAP_PROJECTION_HAMMER]        = { 2,        0,      0,   0, WHOLE(HAMMER,        2 * M_SQRT2, M_SQRT2) },
    [REMAP_PROJECTION_SINUSOIDAL]    = { 2,        0,      0,   0, WHOLE(SINUSOIDAL,    M_PI,        M_PI_2)  },
    [REMAP_PROJECTION_TETRAHEDRON]   = { 2,        0,      0,   0, WHOLE(TETRAHEDRON,   2,           1)       },
    [REMAP_PROJECTION_OCTAHEDRON]    = { 1,        0,      0,   0, WHOLE(OCTAHEDRON,    1,           1)       },
    [REMAP_PROJECTION_C3X2]          = { 1.5,      0,      0,   0, CUBE(3, 2) },
    [REMAP_PROJECTION_C6X1]          = { 6,        0,      0,   0, CUBE(6, 1) },
    [REMAP_PROJECTION_C1X6]          = { 1.0 / 6,  0,      0,   0, CUBE(1, 6) },
    [REMAP_PROJECTION_DFISHEYE] = { .aspect = 2, .usual_fov = 180, .max_fov = 360, .is_round = 1, .nb_faces = 2, .faces = {
        { REMAP_CHART_EQUIDISTANT, "ldb", CELL(0, 0, 2, 1) },
        { REMAP_CHART_EQUIDISTANT, "rdf", CELL(1, 0, 2, 1) },
    } },
    [REMAP_PROJECTION_EAC] = { .aspect = 1.5, .nb_faces = 6, .faces = {
        EAC_SIDE("fdl", 0, 0), EAC_SIDE("rdf", 1, 0), EAC_SIDE("bdr", 2, 0),
        EAC_SIDE("bld", 0, 1), EAC_SIDE("ulb", 1, 1), EAC_SIDE("flu", 2, 1),
    } },
    [REMAP_PROJECTION_BARREL] = { .aspect = 2.5, .nb_faces = 3, .faces = {
        { REMAP_CHART_EQUIRECT, "rdf", .area = { { 0, 0 }, { 0.8, 1 } }, AROUND(M_PI * SPARE, M_PI_4 * SPARE) },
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

static void read_axes(double m[9], const char *axes)
{
    static const char directions[] = "rldufb";

    memset(m, 0, 9 * sizeof(*m));
    for (int column = 0; column < 3; column++) {
        const int index = strchr(directions, axes[column]) - directions;

        m[index / 2 * 3 + column] = index % 2 ? -1 : 1;
    }
}

void ff_remap_place_face(RemapPlacedFace *sheet, const RemapProjection *projection, int index, const int size[2], double fov)
{
    const RemapFace *face = &projection->faces[index];
    double edge[2];

    *sheet = (RemapPlacedFace){
        .chart    = &ff_remap_charts[face->chart],
        .half_fov = (fov ? fov : projection->usual_fov) * M_PI / 360,
        .radius   = face->radius,
    };
    read_axes(sheet->axes, face->axes);
    for (int c = 0; c < 2; c++) {
        sheet->min[c] = ceil(face->area.min[c] * size[c] - 1e-6) - 0.5;
        sheet->max[c] = ceil(face->area.max[c] * size[c] - 1e-6) - 0.5;
    }

    if (sheet->half_fov)
        sheet->chart->to_point((double[3]){ sin(sheet->half_fov), 0, cos(sheet->half_fov) }, edge, sheet->half_fov);
    for (int c = 0; c < 2; c++) {
        const double before = face->padding.min[c], after = face->padding.max[c];
        const double first  = before ? face->area.min[c] * size[c] - 0.5 + before : sheet->min[c];
        const double last   = before ? face->area.max[c] * size[c] - 0.5 - after  : sheet->max[c];

        /* Padded faces that go on into each other meet where their extents do. */
        sheet->min[c] = before && before < 1 ? ceil(first - 1e-6) - 0.5 : sheet->min[c];
        sheet->max[c] = before && after  < 1 ? ceil(last  - 1e-6) - 0.5 : sheet->max[c];

        if (sheet->half_fov) {
            sheet->scale[c]  = (sheet->max[0] - sheet->min[0]) / (2 * fabs(edge[0]));
            sheet->center[c] = (first + last) / 2;
        } else {
            sheet->scale[c]  = (last - first) / (face->extent.max[c] - face->extent.min[c]);
            sheet->center[c] = first - face->extent.min[c] * sheet->scale[c];
        }
    }
}

double ff_remap_sheet_to_ray(const RemapPlacedFace *sheet, double x, double y, double ray[3])
{
    const double point[2] = { (x - sheet->center[0]) / sheet->scale[0], (y - sheet->center[1]) / sheet->scale[1] };
    const double within   = sheet->chart->to_ray(point, ray, sheet->half_fov);

    remap_matrix_transform(ray, sheet->axes);
    if (!sheet->radius)
        return within;
    return fmin(within, 1 - (point[0] * point[0] + point[1] * point[1]) / (sheet->radius * sheet->radius));
}
