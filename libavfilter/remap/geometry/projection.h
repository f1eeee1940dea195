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
 * The projections that the v360 filter knows, under its names.
 *
 * A projection cuts a picture into rectangles, its faces. Each shows a part of a chart.
 */

#ifndef AVFILTER_REMAP_GEOMETRY_PROJECTION_H
#define AVFILTER_REMAP_GEOMETRY_PROJECTION_H

#include "chart.h"

#define REMAP_MAX_FACES 6

/** Expands F(name, TYPE, description) for each projection. */
#define REMAP_PROJECTION_NAMES(F)                                       \
    F("flat",          FLAT,          "regular video")                  \
    F("equirect",      EQUIRECT,      "equirectangular")                \
    F("hequirect",     HEQUIRECT,     "the front half of that")         \
    F("cylindrical",   CYLINDRICAL,   "cylindrical")                    \
    F("cylindricalea", CYLINDRICALEA, "cylindrical with equal areas")   \
    F("mercator",      MERCATOR,      "Mercator")                       \
    F("pannini",       PANNINI,       "Pannini")                        \
    F("equidistant",   FISHEYE,       "equidistant fisheye")            \
    F("equisolid",     EQUISOLID,     "equisolid fisheye")              \
    F("sg",            SG,            "stereographic fisheye")          \
    F("og",            OG,            "orthographic fisheye")           \
    F("dfisheye",      DFISHEYE,      "two fisheyes, back to back")     \
    F("ball",          BALL,          "mirror ball")                    \
    F("perspective",   PERSPECTIVE,   "a globe from the outside")       \
    F("hammer",        HAMMER,        "Hammer")                         \
    F("sinusoidal",    SINUSOIDAL,    "sinusoidal")                     \
    F("c3x2",          C3X2,          "cube map, 3x2")                  \
    F("c6x1",          C6X1,          "cube map, 6x1")                  \
    F("c1x6",          C1X6,          "cube map, 1x6")                  \
    F("eac",           EAC,           "equi-angular cube map")          \
    F("barrel",        BARREL,        "barrel")                         \
    F("barrelsplit",   BARRELSPLIT,   "split barrel")                   \
    F("tsp",           TSP,           "truncated square pyramid")       \
    F("tetrahedron",   TETRAHEDRON,   "tetrahedron")                    \
    F("octahedron",    OCTAHEDRON,    "octahedron")

/** The same for other names. "fisheye" is missing, since as a model it may also be OpenCV's. */
#define REMAP_PROJECTION_ALIASES(F)                     \
    F("rectilinear",   FLAT,      "same as flat")       \
    F("gnomonic",      FLAT,      "same as flat")       \
    F("e",             EQUIRECT,  "same as equirect")   \
    F("he",            HEQUIRECT, "same as hequirect")  \
    F("stereographic", SG,        "same as sg")         \
    F("orthographic",  OG,        "same as og")         \
    F("fb",            BARREL,    "same as barrel")

#define REMAP_PROJECTION_TYPE(name, type, description) REMAP_PROJECTION_##type,

enum RemapProjectionType {
    REMAP_PROJECTION_NAMES(REMAP_PROJECTION_TYPE)
    REMAP_NB_PROJECTIONS,
};

/** A number for each edge of a face. */
typedef struct RemapEdges {
    double min[2];      ///< left and top
    double max[2];      ///< right and bottom
} RemapEdges;

typedef struct RemapFace {
    enum RemapChartType chart;
    /** Where the chart's x, y and z point: to the right, left, down, up, front or back. */
    char axes[4];
    /** Where its edges are in the picture, from 0 to 1. */
    RemapEdges area;
    /** The chart's points at those edges. All 0 if it needs a field of view. */
    RemapEdges extent;
    /** The chart's radius beyond which the face shows nothing, or 0. */
    double radius;
    /** How many pixels at those edges lie beyond the extent. If any do, it is not rounded. */
    RemapEdges padding;
} RemapFace;

typedef struct RemapProjection {
    double aspect;      ///< that its pictures usually have
    double usual_fov;   ///< in degrees, if its faces have no extent
    double max_fov;     ///< 0 if the field of view is fixed
    int is_round;       ///< a field of view is that of a circle
    int nb_faces;
    RemapFace faces[REMAP_MAX_FACES];
} RemapProjection;

extern const RemapProjection ff_remap_projections[REMAP_NB_PROJECTIONS];

/** A face in a picture of a certain size. */
typedef struct RemapPlacedFace {
    const RemapChart *chart;
    double half_fov;            ///< in radians, or 0 if the face has its own extent
    double min[2], max[2];      ///< its edges in pixels, where the picture's first are at -0.5
    double center[2], scale[2]; ///< a point lies at the pixel center + scale * point
    double radius;              ///< as in RemapFace
    double axes[9];             ///< takes a ray of the chart to one of the picture
} RemapPlacedFace;

const char *ff_remap_projection_name(const RemapProjection *projection);

/** @return NULL if there is none of that name */
const RemapProjection *ff_remap_find_projection(const char *name);

/** Whether a projection can have a field of view of that many degrees. */
int ff_remap_projection_takes(const RemapProjection *projection, double fov);

/**
 * @param index of one of the projection's faces
 * @param size  of the picture
 * @param fov   in degrees, across the face, which then has square pixels; 0 for the projection's
 */
void ff_remap_place_face(RemapPlacedFace *face, const RemapProjection *projection, int index,
                         const int size[2], double fov);

/**
 * Find the ray of a pixel, which may lie beyond the face.
 *
 * @return as RemapChart.to_ray
 */
double ff_remap_face_to_ray(const RemapPlacedFace *face, double x, double y, double ray[3]);

#endif /* AVFILTER_REMAP_GEOMETRY_PROJECTION_H */
