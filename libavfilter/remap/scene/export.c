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
 * Write the positions that the filter would sample, in place of the picture.
 */

#include <math.h>

#include "libavutil/common.h"

#include "libavfilter/remap/compile/mix.h"
#include "libavfilter/remap/compile/weigh.h"

#include "scene.h"

/* Where a pixel with no position points. Other programs do not agree on what NaN means. */
#define FAR_OUTSIDE -1000

typedef struct Exporter {
    const RemapScene *scene;
    AVFrame *out;
    RemapMapper mappers[REMAP_MAX_LAYERS];
    int src_size[2];
    int eye_origin[2], out_origin[2];   ///< of the eye's pictures in their frames
    float nowhere;
} Exporter;

/**
 * Find a camera's share of a pixel, as the mix has it.
 *
 * @param camera if it is negative, set to the one that has the largest, and which then gets all
 */
static float find_weight(int *camera, const RemapPlan *plan, const float *depths)
{
    float second = 0, threshold, sum = 0;
    int deepest  = 0;

    for (int i = 1; i < plan->nb_layers; i++) {
        second  = FFMAX(second, FFMIN(depths[i], depths[deepest]));
        deepest = depths[i] > depths[deepest] ? i : deepest;
    }
    threshold = remap_fade_start(depths[deepest], second, plan->mix.feathers[0]);
    for (int i = 0; i < plan->nb_layers; i++)
        sum += FFMAX(depths[i] - threshold, 0);

    if (*camera >= 0 && sum)
        return FFMAX(depths[*camera] - threshold, 0) / sum;
    if (*camera < 0)
        *camera = deepest;
    return *camera == deepest && depths[deepest] > 0;
}

/** Take a position from a camera's rectangle to its frame, where it has no border of its own. */
static void leave_rectangle(double pos[2], const RemapJob *job, const RemapPlacedCamera *camera)
{
    const int is_clamped = camera->border == REMAP_BORDER_CLAMP && job->border != camera->border;

    if (camera->border == REMAP_BORDER_RING && !(pos[1] > -0.5 && pos[1] < camera->size[1] - 0.5))
        pos[0] = pos[1] = NAN;
    for (int c = 0; c < 2 && !isnan(pos[c]); c++) {
        if (is_clamped || (c && camera->border >= REMAP_BORDER_RING))
            pos[c] = av_clipd(pos[c], 0, camera->size[c] - 1);
        pos[c] += camera->origin[c];
    }
}

/** The inverse of how a map of that kind is read. @param own the output pixel's coordinate */
static double encode(double pos, enum RemapMapKind kind, int c, int own, int size)
{
    const double length = FFMAX(size - (kind == REMAP_KIND_ST_CENTERS), 1);
    const double part   = (pos + (kind == REMAP_KIND_ST ? 0.5 : 0)) / length;

    if (kind < REMAP_KIND_ST)
        return kind == REMAP_KIND_RELATIVE ? pos - own : pos;
    return c ? 1 - part : part;
}

static float *find_row(const AVFrame *frame, int plane, ptrdiff_t y)
{
    return (float *)(frame->data[plane] + y * frame->linesize[plane]);
}

static void export_run(const Exporter *e, int x0, int y, int count)
{
    const RemapJob *job   = e->scene->job;
    const RemapPlan *plan = &e->scene->plan;
    /* The planes are green, blue and red. */
    float *const maps[2] = { find_row(e->out, 2, y) + x0, find_row(e->out, 0, y) + x0 };
    float *const weights = find_row(e->out, 1, y) + x0;
    float xs[REMAP_MAX_LAYERS][REMAP_BATCH_W], ys[REMAP_MAX_LAYERS][REMAP_BATCH_W];

    for (int i = 0; i < plan->nb_layers; i++)
        e->mappers[i].get_row(&e->mappers[i], xs[i], ys[i], x0, y, count);

    for (int x = 0; x < count; x++) {
        float depths[REMAP_MAX_LAYERS] = { 0 }, weight = 1;
        int camera = plan->is_mixed ? job->export_camera : 0, is_mapped;
        double pos[2];

        if (plan->is_mixed) {
            for (int i = 0; i < plan->nb_layers; i++)
                if (isfinite(xs[i][x]))
                    depths[i] = remap_outline_depth(&plan->layers[i].outline, xs[i][x], ys[i][x]);
            weight = find_weight(&camera, plan, depths);
        }
        pos[0] = xs[camera][x];
        pos[1] = ys[camera][x];
        if (job->type != REMAP_JOB_MAPS && !job->framing.is_inverse)
            leave_rectangle(pos, job, &e->scene->placed[camera]);

        is_mapped = isfinite(pos[0]) && isfinite(pos[1]) && (!plan->is_mixed || depths[camera] > 0);
        weights[x] = is_mapped ? weight : 0;
        for (int c = 0; c < 2; c++)
            maps[c][x] = encode(is_mapped ? e->eye_origin[c] + pos[c] : e->nowhere,
                                job->export_kind, c, e->out_origin[c] + (c ? y : x0 + x),
                                e->src_size[c]);
    }
}

static void export_slice(void *arg, int jobnr, int nb_jobs)
{
    const Exporter *e = arg;

    for (int y = jobnr; y < e->out->height; y += nb_jobs)
        for (int x = 0; x < e->out->width; x += REMAP_BATCH_W)
            export_run(e, x, y, FFMIN(e->out->width - x, REMAP_BATCH_W));
}

void ff_remap_export(const RemapScene *scene, AVFrame *out, int half)
{
    const RemapEyes *eyes       = &scene->job->eyes;
    const RemapThreads *threads = &scene->params.threads;
    const int camera   = FFMAX(scene->job->export_camera, 0);
    /* Any other border would find a picture even far outside. */
    const int has_fill = scene->job->border == REMAP_BORDER_FILL &&
                         scene->placed[camera].border < REMAP_BORDER_RING;
    Exporter e = {
        .scene    = scene,
        .out      = out,
        .nowhere  = has_fill ? FAR_OUTSIDE : NAN,
    };

    for (int c = 0; c < 2; c++) {
        const int size  = scene->params.sources[scene->plan.layers[camera].input].size[c];
        const int count = remap_source_eyes(eyes, c);

        e.src_size[c]   = size * count;
        e.eye_origin[c] = count > 1 && half ? size : 0;
        e.out_origin[c] = count > 1 && half != eyes->first ? scene->plan.size[c] : 0;
    }
    for (int i = 0; i < scene->rig.nb_cameras; i++) {
        e.mappers[i].get_row = ff_remap_project_row;
        e.mappers[i].opaque  = &scene->viewfinders[i];
    }
    if (scene->job->type == REMAP_JOB_MAPS)
        e.mappers[0] = ff_remap_describe_maps(scene);
    threads->run(threads->opaque, export_slice, &e, FFMIN(out->height, threads->count));
}
