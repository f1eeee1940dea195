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
 * The scene: a job, for inputs of certain sizes and formats. It keeps the plan up to date.
 */

#ifndef AVFILTER_REMAP_SCENE_SCENE_H
#define AVFILTER_REMAP_SCENE_SCENE_H

#include "libavfilter/remap/compile/compiler.h"
#include "libavfilter/remap/compile/map.h"
#include "libavfilter/remap/compile/mesh.h"

#include "job.h"
#include "placement.h"
#include "rig_view.h"
#include "shape.h"

typedef struct RemapSceneParams {
    void *logctx;
    RemapThreads threads;
    int can_defer;              ///< the engine can compile maps

    enum AVPixelFormat format;  ///< of the sources' samples
    int is_full_range;          ///< their links say so
    RemapSourceShape sources[REMAP_MAX_LAYERS];
    RemapSourceShape first[REMAP_MAX_LAYERS];   ///< the cameras' first pictures, in any graph
    int map_size[2];
    enum AVPixelFormat map_formats[2];  ///< of x and of y
    int has_integer_maps;       ///< there are two, of whole numbers below 65536
    int has_hw_maps;            ///< only the engine can read them
} RemapSceneParams;

/** The frames that make one of the output. Their cropping has been applied. */
typedef struct RemapFrames {
    AVFrame *sources[REMAP_MAX_LAYERS];     ///< NULL for one that is left out
    const AVFrame *clock;                   ///< the one whose properties the output takes
    AVFrame *maps[2];
    double elapsed;                         ///< seconds since the last output
    int half;                               ///< of stereo sources that these are, as in RemapEyes
} RemapFrames;

/** Starts zeroed. */
typedef struct RemapScene {
    const RemapJob *job;
    RemapSceneParams params;    ///< its sources have the sizes of their last frames
    RemapGeometry geometry;     ///< what all layers have in common
    int keeps_aspect;           ///< the output has the source's pixel aspect
    AVRational aspect;          ///< or else this one

    RemapPlan plan;
    int is_current;             ///< the plan has been made, from all that is here
    RemapCompiler compiler;
    RemapMapDSPContext dsp;

    AVFrame *maps[2];           ///< that have been compiled
    int changed_maps;           ///< a bit for each that has ever been followed by another

    RemapRig rig;               ///< the job's, with the mode that fits the source
    const RemapCameras *mode;   ///< that mode, or NULL with no calibration
    RemapCameras lenses;        ///< those of that mode, for the source as it is turned
    RemapPlacedCamera placed[REMAP_MAX_LAYERS];
    enum AVChromaLocation sitings[REMAP_MAX_LAYERS];    ///< of each source
    RemapFraming framing;       ///< the job's, until a command or a motion file changes it
    int is_reframed;            ///< it has changed since the view was set
    RemapRigView rig_view;      ///< what a rig shows in it, unless it has a field of view
    RemapCanvas canvas;         ///< the output, or if the framing is inverse the source
    RemapView view;
    int is_turned;              ///< the view has changed since the plan was made
    int is_moving;              ///< it is likely to change again
    RemapViewfinder viewfinders[REMAP_MAX_LAYERS];
    RemapMeshDSPContext mesh_dsp;
    int is_unframed;            ///< alpha has had no effect on this view
    /** What alpha does to the view of a rig, and then to that of each cell. */
    double widenings[1 + REMAP_MAX_CELLS];
    double picture_aspect;      ///< of the canvas's pixels
    double box_scale[2];        ///< from the pixels that boxes are given in, to the canvas's
} RemapScene;

/** What has changed since the plan was made. */
enum RemapChange {
    REMAP_NEW_SIZE   = 1 << 0,  ///< of a source
    REMAP_NEW_SITING = 1 << 1,
};

/**
 * Set all of the plan that an engine is initialized with.
 *
 * @param job must outlive the scene
 */
int ff_remap_scene_init(RemapScene *scene, const RemapJob *job, const RemapSceneParams *params);

/** @return 1 if the plan's maps or its mix have been made anew, 0 if not, or an error */
int ff_remap_scene_update(RemapScene *scene, const RemapFrames *frames);

void ff_remap_scene_uninit(RemapScene *scene);

/** As ff_remap_scene_update(), for a job of maps. @param changes enum RemapChange */
int ff_remap_update_maps(RemapScene *scene, const RemapFrames *frames, int changes);

/** Describe the maps that have been compiled. */
RemapMapper ff_remap_describe_maps(const RemapScene *scene);

/** Whether the engine is to compile maps that will not last. They have been laid out. */
static inline int remap_can_defer(const RemapScene *scene)
{
    /* On the host it takes longer, but a map then needs far less memory. */
    return scene->params.can_defer && ff_remap_map_max_size(&scene->plan.layers->map) <= INT_MAX;
}

/** The size of the pictures that the cameras of a source take. */
static inline const int *remap_camera_size(const RemapScene *scene, int source)
{
    return scene->job->framing.is_inverse ? scene->plan.size : scene->params.sources[source].size;
}

/** The size of the output's frames. */
static inline int remap_output_size(const RemapScene *scene, int axis)
{
    int size = scene->plan.size[axis] * scene->plan.cells[axis];

    size *= remap_output_eyes(&scene->job->eyes, axis);
    return size;
}

/** Set the canvas, for cameras that have been placed. */
int ff_remap_frame_view(RemapScene *scene);

/** Make the canvas of a view that has a field of view of its own, and is of a cell's size. */
int ff_remap_frame_cell(RemapCanvas *canvas, const RemapScene *scene, double fov);

/** Find where a box lies in the canvas, and which part of its cell shows it. */
RemapCutout ff_remap_place_box(const RemapScene *scene, const double numbers[4]);

/** Frame the view anew, at the size that it has. On failure, nothing changes. */
int ff_remap_set_framing(RemapScene *scene, const RemapFraming *framing);

/** Set the output's pixel aspect, once its size is known. */
void ff_remap_set_aspect(RemapScene *scene);

/** Place the cameras, and set the plan's size and layers. */
int ff_remap_init_cameras(RemapScene *scene);

/** Find what the taps of a camera that has been placed must keep within. */
RemapRim ff_remap_find_rim(const RemapScene *scene, int index);

/** Set the view for the next update. @param is_steered it follows a formula or a file */
void ff_remap_set_view(RemapScene *scene, const RemapView *view, int is_steered);

/** As ff_remap_update_maps(), for any other job. */
int ff_remap_update_cameras(RemapScene *scene, const RemapFrames *frames, int changes);

/**
 * Write the positions that would be sampled, in place of the picture.
 *
 * @param half of a stereo source, as in RemapEyes
 */
void ff_remap_export(const RemapScene *scene, AVFrame *out, int half);

#endif /* AVFILTER_REMAP_SCENE_SCENE_H */
