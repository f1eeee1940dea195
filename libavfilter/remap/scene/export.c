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

#include "libavutil/common.h"

#include "libavfilter/filters.h"

#include "libavfilter/remap/compile/mesh.h"
#include "libavfilter/remap/compile/weigh.h"
#include "export.h"
#include "scene.h"

#define REFUSE(...) (av_log(ctx, AV_LOG_ERROR, __VA_ARGS__), AVERROR(EINVAL))

/* Where a pixel with no position points. Other programs do not agree on what NaN means. */
#define FAR_OUTSIDE -1000

typedef struct Exporter {
    const RemapContext *s;
    AVFrame *out;
    RemapViewfinder viewfinders[REMAP_MAX_LAYERS];
    RemapMapper mappers[REMAP_MAX_LAYERS];
    const int *src_size;
    float nowhere;
} Exporter;

av_cold int ff_remap_init_export(AVFilterContext *ctx)
{
    RemapOptions *o = &((RemapContext *)ctx->priv)->options;

    if (!o->export_kind)
        return o->export_camera >= 0 ? REFUSE("export_camera needs the option export.\n") : 0;
    if (o->out_format != AV_PIX_FMT_NONE || o->mean || o->std)
        return REFUSE("export always gives gbrpf32, and does not go with out_format, mean or std.\n");

    o->out_format = AV_PIX_FMT_GBRPF32;
    o->kind       = FFMAX(o->kind, REMAP_KIND_PIXEL);
    o->antialias  = 0;
    return 0;
}

av_cold int ff_remap_check_export(AVFilterContext *ctx)
{
    const RemapContext *s = ctx->priv;
    const int camera      = s->options.export_camera;

    if (camera >= s->plan.nb_layers)
        return REFUSE("export_camera is %d, but the last camera is %d.\n", camera, s->plan.nb_layers - 1);
    if (camera < 0 && s->rig.nb_inputs > 1)
        return REFUSE("A map leads to one picture, and there are %d inputs. Export each camera's, with export_camera.\n",
                      s->rig.nb_inputs);
    if (camera < 0 && s->plan.nb_layers > 1)
        av_log(ctx, AV_LOG_INFO, "One map cannot blend, so its seams are hard. export_camera gives each "
               "camera's map with its weight.\n");
    return 0;
}

/**
 * Find a camera's share of a pixel, as the mix has it.
 *
 * @param camera if it is negative, set to the one that has the largest, and which then gets all
 */
static float find_weight(int *camera, const RemapContext *s, const float depths[REMAP_MAX_LAYERS])
{
    const float feather = ff_remap_camera_abuts(s->rig.cameras) ? s->plan.method != REMAP_INTERP_NEAR : s->options.feather;
    float second = 0, threshold, sum = 0;
    int deepest  = 0;

    for (int i = 1; i < s->plan.nb_layers; i++) {
        second  = FFMAX(second, FFMIN(depths[i], depths[deepest]));
        deepest = depths[i] > depths[deepest] ? i : deepest;
    }
    threshold = remap_fade_start(depths[deepest], second, feather);
    for (int i = 0; i < s->plan.nb_layers; i++)
        sum += FFMAX(depths[i] - threshold, 0);

    if (*camera >= 0 && sum)
        return FFMAX(depths[*camera] - threshold, 0) / sum;
    if (*camera < 0)
        *camera = deepest;
    return *camera == deepest && depths[deepest] > 0;
}

/** Take a position from a camera's rectangle to its frame, where it has no border of its own. */
static void leave_part(double pos[2], const RemapContext *s, const RemapPlacedCamera *part)
{
    const int is_clamped = part->border == REMAP_BORDER_CLAMP && s->options.border != REMAP_BORDER_CLAMP;

    if (part->border == REMAP_BORDER_RING && !(pos[1] > -0.5 && pos[1] < part->size[1] - 0.5))
        pos[0] = pos[1] = NAN;
    for (int c = 0; c < 2 && !isnan(pos[c]); c++) {
        if (is_clamped || (c && part->border >= REMAP_BORDER_RING))
            pos[c] = av_clipd(pos[c], 0, part->size[c] - 1);
        pos[c] += part->origin[c];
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

static void export_run(const Exporter *e, int x0, int y, int count)
{
    const RemapContext *s  = e->s;
    const RemapPlacedCamera *parts = s->updater.parts;
    const AVFrame *out     = e->out;
    /* The planes are green, blue and red. */
    float *const maps[2] = { (float *)(out->data[2] + (ptrdiff_t)y * out->linesize[2]) + x0,
                             (float *)(out->data[0] + (ptrdiff_t)y * out->linesize[0]) + x0 };
    float *const weights =   (float *)(out->data[1] + (ptrdiff_t)y * out->linesize[1]) + x0;
    float xs[REMAP_MAX_LAYERS][REMAP_BATCH_W], ys[REMAP_MAX_LAYERS][REMAP_BATCH_W];

    for (int i = 0; i < s->plan.nb_layers; i++)
        e->mappers[i].get_row(&e->mappers[i], xs[i], ys[i], x0, y, count);

    for (int x = 0; x < count; x++) {
        float depths[REMAP_MAX_LAYERS] = { 0 }, weight = 1;
        int camera = s->plan.is_mixed ? s->options.export_camera : 0, is_mapped;
        double pos[2];

        if (s->plan.is_mixed) {
            for (int i = 0; i < s->plan.nb_layers; i++)
                depths[i] = isfinite(xs[i][x]) ? remap_outline_depth(&parts[i].outline, xs[i][x], ys[i][x]) : 0;
            weight = find_weight(&camera, s, depths);
        }
        pos[0] = xs[camera][x];
        pos[1] = ys[camera][x];
        if (!s->nb_maps && !s->options.inverse)
            leave_part(pos, s, &parts[camera]);

        is_mapped  = isfinite(pos[0]) && isfinite(pos[1]) && (!s->plan.is_mixed || depths[camera] > 0);
        weights[x] = is_mapped ? weight : 0;
        for (int c = 0; c < 2; c++)
            maps[c][x] = encode(is_mapped ? pos[c] : e->nowhere, s->options.export_kind - 1, c, c ? y : x0 + x, e->src_size[c]);
    }
}

static int export_slice(AVFilterContext *ctx, void *arg, int jobnr, int nb_jobs)
{
    const Exporter *e = arg;

    for (int y = jobnr; y < e->out->height; y += nb_jobs)
        for (int x = 0; x < e->out->width; x += REMAP_BATCH_W)
            export_run(e, x, y, FFMIN(e->out->width - x, REMAP_BATCH_W));
    return 0;
}

int ff_remap_export(AVFilterContext *ctx, AVFrame *out, AVFrame *const *inputs)
{
    const RemapContext *s = ctx->priv;
    const RemapUpdater *u = &s->updater;
    const int camera      = FFMAX(s->options.export_camera, 0);
    AVFrame *frames[2]    = { NULL };
    Exporter e = { .s = s, .out = out, .src_size = u->sizes[s->plan.layers[camera].input] };

    /* Any other border would find a picture even there. */
    e.nowhere = s->options.border == REMAP_BORDER_FILL && u->parts[camera].border < REMAP_BORDER_RING ? FAR_OUTSIDE : NAN;
    for (int i = 0; i < s->nb_maps; i++)
        frames[i] = u->map_frames[i];

    for (int i = 0; i < s->plan.nb_layers; i++) {
        e.mappers[i] = (RemapMapper){
            .size       = { out->width, out->height },
            .src_size   = { e.src_size[0], e.src_size[1] },
            .kind       = s->options.kind,
            .frames     = { frames[0], frames[s->nb_maps > 1] },
            .get_row    = s->nb_maps ? ff_remap_read_maps : ff_remap_project_row,
            .opaque     = &e.viewfinders[i],
        };
        if (!s->nb_maps)
            ff_remap_aim_part(&e.viewfinders[i], s, i, &s->plan.layers[i].map.geometry);
    }
    return ff_filter_execute(ctx, export_slice, &e, NULL, FFMIN(out->height, ff_filter_get_nb_threads(ctx)));
}
