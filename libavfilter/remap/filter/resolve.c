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
 * Resolve the options into the job: decide what "auto" means, and refuse what does not go together.
 */

#include <math.h>
#include <string.h>

#include "libavfilter/remap/files/numbers.h"
#include "libavfilter/remap/scene/color.h"

#include "options.h"

static av_cold int resolve_sampling(RemapJob *job, const RemapOptions *o, void *logctx)
{
    if (o->antialias > 0 && o->interp == REMAP_INTERP_NEAR)
        return REMAP_REFUSE(logctx, "antialias=1 averages pixels, which interp=near does not. "
                            "Drop one of them.\n");

    job->interp = o->interp;
    job->border = o->border;
    memcpy(job->fill, o->fill, sizeof(job->fill));
    return 0;
}

static av_cold void resolve_antialias(RemapJob *job, const RemapOptions *o)
{
    const int is_auto = o->antialias < 0 && o->interp != REMAP_INTERP_NEAR;

    /* A map that the user supplies is sampled where it says. */
    job->antialias         = is_auto ? job->type != REMAP_JOB_MAPS : o->antialias > 0;
    job->warns_of_aliasing = is_auto && !job->antialias;
}

/** @param text one number, or one for each of red, green and blue */
static av_cold int read_triple(double values[3], const char *name, const char *text, void *logctx)
{
    double found[REMAP_MAX_NUMBERS];
    const int count = ff_remap_parse_numbers(found, name, text, logctx);

    if (count < 0)
        return count;
    if (count != 1 && count != 3)
        return REMAP_REFUSE(logctx, "%s has %d numbers. Give one, or three as r|g|b.\n",
                            name, count);
    for (int i = 0; i < 3; i++)
        values[i] = found[i % count];
    return 0;
}

static av_cold int resolve_conversion(RemapJob *job, const RemapOptions *o, void *logctx)
{
    int ret = read_triple(job->mean, "mean", o->mean ? o->mean : "0", logctx);

    if (ret >= 0)
        ret = read_triple(job->std, "std", o->std ? o->std : "1", logctx);
    if (ret >= 0 && o->out_format != AV_PIX_FMT_NONE)
        ret = ff_remap_check_conversion(AV_PIX_FMT_NONE, o->out_format, logctx);
    if (ret < 0)
        return ret;

    job->out_format = o->out_format;
    for (int i = 0; i < 3; i++)
        job->is_normalized |= job->mean[i] != 0 || job->std[i] != 1;
    if (job->is_normalized && o->out_format != AV_PIX_FMT_GBRPF16 &&
                              o->out_format != AV_PIX_FMT_GBRPF32)
        return REMAP_REFUSE(logctx, "mean and std need floats: out_format=gbrpf32 or gbrpf16.\n");

    for (int i = 0; i < 3; i++) {
        if (!(job->std[i] > 1e-6 && job->std[i] < 1e6))
            return REMAP_REFUSE(logctx, "std has %g. It must be between 1e-6 and 1e6.\n",
                                job->std[i]);
        /* Many networks publish theirs for values up to 255. */
        if (fabs(job->mean[i]) > 1)
            return REMAP_REFUSE(logctx, "mean has %g, but R, G and B run from 0 to 1. If it is for "
                                "values up to 255, divide mean and std by 255.\n", job->mean[i]);
    }
    return 0;
}

static av_cold int resolve_transpose(RemapJob *job, const RemapOptions *o, void *logctx)
{
    const int dir = o->transpose;

    if (job->type != REMAP_JOB_RESIZE || o->export_kind)
        return REMAP_REFUSE(logctx, "The option transpose is for a plain resize, as with fit or "
                            "boxes. For anything else, put a filter that transposes first.\n");

    job->is_transposed = dir < TRANSPOSE_REVERSAL;
    job->is_flipped[0] = dir == TRANSPOSE_CLOCK    || dir == TRANSPOSE_CLOCK_FLIP ||
                         dir == TRANSPOSE_REVERSAL || dir == TRANSPOSE_HFLIP;
    job->is_flipped[1] = dir == TRANSPOSE_CCLOCK   || dir == TRANSPOSE_CLOCK_FLIP ||
                         dir == TRANSPOSE_REVERSAL || dir == TRANSPOSE_VFLIP;
    return 0;
}

static av_cold int resolve_export(RemapJob *job, const RemapOptions *o, void *logctx)
{
    const int nb_layers = FFMAX(job->rig.nb_cameras, 1);

    if (o->out_format != AV_PIX_FMT_NONE)
        return REMAP_REFUSE(logctx, "export always gives gbrpf32, and does not go with out_format, "
                            "mean or std.\n");
    if (ff_remap_has_cells(o))
        return REMAP_REFUSE(logctx, "export does not go with views, boxes or grid.\n");
    if (o->export_camera >= nb_layers)
        return REMAP_REFUSE(logctx, "export_camera is %d, but the last camera is %d.\n",
                            o->export_camera, nb_layers - 1);
    if (o->export_camera < 0 && job->nb_sources > 1)
        return REMAP_REFUSE(logctx, "A map leads to one picture, and there are %d inputs. Export "
                            "each camera's, with export_camera.\n", job->nb_sources);
    if (o->export_camera < 0 && nb_layers > 1)
        av_log(logctx, AV_LOG_INFO, "One map cannot blend, so its seams are hard. export_camera "
               "gives each camera's map with its weight.\n");

    job->is_exported   = 1;
    job->export_kind   = o->export_kind - 1;
    job->export_camera = o->export_camera;
    job->out_format    = AV_PIX_FMT_GBRPF32;
    job->antialias     = job->warns_of_aliasing = 0;
    return 0;
}

av_cold int ff_remap_resolve(RemapJob *job, const RemapOptions *o, void *logctx)
{
    int ret;

    job->type       = REMAP_JOB_MAPS;
    job->nb_sources = 1;
    job->map_kind   = FFMAX(o->map_kind, REMAP_KIND_PIXEL);
    job->nb_maps    = job->map_kind >= REMAP_KIND_ST ? 1 : 2;
    job->out_format = AV_PIX_FMT_NONE;
    memcpy(job->size, o->size, sizeof(job->size));

    ret = resolve_sampling(job, o, logctx);
    if (ret >= 0)
        ret = resolve_conversion(job, o, logctx);
    if (ret >= 0)
        ret = ff_remap_resolve_cameras(job, o, logctx);
    if (ret >= 0)
        resolve_antialias(job, o);
    if (ret >= 0 && o->transpose >= 0)
        ret = resolve_transpose(job, o, logctx);
    if (ret >= 0 && o->export_kind)
        ret = resolve_export(job, o, logctx);
    return ret;
}
