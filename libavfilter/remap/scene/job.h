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
 * The job: what the options, the files that they name and the sources' tags ask for.
 *
 * It stays as it is for as long as the tags do. Nothing in it is "auto", and it has no
 * combination that is refused. What depends on the inputs' sizes and formats is in the scene.
 */

#ifndef AVFILTER_REMAP_SCENE_JOB_H
#define AVFILTER_REMAP_SCENE_JOB_H

#include "libavfilter/remap/files/camera.h"
#include "libavfilter/remap/files/motion.h"
#include "libavfilter/remap/geometry/view.h"
#include "libavfilter/remap/plan/plan.h"

/** Where the positions in the source come from. */
enum RemapJobType {
    REMAP_JOB_MAPS,     ///< further inputs
    REMAP_JOB_RESIZE,   ///< the sizes alone, by way of a camera of REMAP_NOMINAL_FOV
    REMAP_JOB_CAMERAS,  ///< a lens, a projection or a rig, and a view of that
};

enum RemapMount {
    REMAP_MOUNT_WALL,
    REMAP_MOUNT_CEILING,
    REMAP_MOUNT_FLOOR,
};

#define REMAP_MAX_CELLS 64

/** What the cells of a grid show. */
typedef struct RemapCells {
    int count;              ///< any further cells show the fill color
    int are_boxes;          ///< rectangles of the picture that there would be with no grid
    enum RemapFit fit;      ///< of a box in its cell
    double numbers[REMAP_MAX_CELLS][4];     ///< x, y, w and h; or else yaw, pitch and fov
} RemapCells;

/** What the output shows, before the view is turned or zoomed. */
typedef struct RemapFraming {
    const RemapProjection *projection;
    int is_flat;            ///< that is the flat one
    double fov;             ///< in degrees, or 0 for the usual one
    enum RemapMount mount;
    enum RemapFit fit;
    double alpha;           ///< that shapes a rig's own view, from 0 to 1
    int has_corners;
    double corners[4][2];   ///< pixels of the source, clockwise from the top left
    int is_inverse;         ///< the source is the view, and the output is the camera's picture
    RemapCells cells;       ///< if the job has a grid
} RemapFraming;

enum RemapPacking {
    REMAP_PACKING_MONO,
    REMAP_PACKING_SBS,
    REMAP_PACKING_TB,
};

/** Which halves of a stereo source are shown. The scene has the sizes of one eye's pictures. */
typedef struct RemapEyes {
    enum RemapPacking packing;
    int first;      ///< 0 for the left or top half of the source, 1 for the other
    int is_both;    ///< the other half follows, in an output that is packed as the source is
} RemapEyes;

/** How many eyes' pictures lie along an axis of the source. */
static inline int remap_source_eyes(const RemapEyes *eyes, int axis)
{
    return eyes->packing == (axis ? REMAP_PACKING_TB : REMAP_PACKING_SBS) ? 2 : 1;
}

/** The same, for the output. */
static inline int remap_output_eyes(const RemapEyes *eyes, int axis)
{
    return eyes->is_both ? remap_source_eyes(eyes, axis) : 1;
}

typedef struct RemapJob {
    enum RemapJobType type;
    int nb_sources;
    int nb_maps;                    ///< inputs after the sources
    enum RemapMapKind map_kind;

    enum RemapInterp interp;
    enum RemapBorder border;
    uint8_t fill[4];                ///< red, green, blue and alpha
    int antialias;
    int warns_of_aliasing;          ///< antialias is off, and the user has not said so

    /** A resize is of the source as it would be if it were transposed, and then flipped. */
    int is_transposed, is_flipped[2];
    int size[2];                    ///< of the output, or 0 if it follows from the inputs
    enum AVPixelFormat out_format;  ///< AV_PIX_FMT_NONE for the source's
    int is_normalized;              ///< mean and std have an effect
    double mean[3], std[3];

    RemapRig rig;
    int has_rig_file;
    int is_mixed;                   ///< each camera is a layer with an outline
    int is_nominal;                 ///< nothing is known of the camera, so its rays mean nothing
    /** Those of a calibration, if there is one. The first is in the rig. */
    RemapCameras modes[REMAP_MAX_MODES];
    int nb_modes;
    int calibrated_size[2];         ///< picks the mode, unless it is 0
    RemapFraming framing;
    int grid[2];                    ///< columns and rows of cells, or 0. With any, size is 0.
    int cell_size[2];               ///< or 0 for the size that the output would have
    RemapMotion motion;

    double feather;                 ///< in degrees
    int match_exposure;
    int match_color;                ///< as well
    int64_t match_time, max_delay;  ///< in AV_TIME_BASE

    int is_exported;                ///< the output is the map, and not the picture
    enum RemapMapKind export_kind;
    int export_camera;              ///< or -1 for whichever shows the most

    int takes_model;                ///< from the spherical tag; one stands in until there is a tag
    double tagged_pose[3];          ///< yaw, pitch and roll of the source, for the view's default
    RemapEyes eyes;
} RemapJob;

#endif /* AVFILTER_REMAP_SCENE_JOB_H */
