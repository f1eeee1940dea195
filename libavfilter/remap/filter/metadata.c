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

#include <string.h>

#include "libavutil/avstring.h"
#include "libavutil/dict.h"

#include "libavfilter/remap/geometry/matrix.h"
#include "metadata.h"

void ff_remap_note_viewfinder(RemapContext *s, const RemapViewfinder *p)
{
    RemapUpdater *u = &s->updater;

    remap_matrix_identity(u->camera_matrix);
    if (!p->canvas)
        memcpy(u->camera_matrix, p->lens.projection, sizeof(u->camera_matrix));
    memcpy(u->rotation, u->camera_matrix, sizeof(u->rotation));
    remap_matrix_apply(u->rotation, p->to_ray);
    if (s->plan.is_mixed)
        remap_matrix_apply(u->rotation, p->lens.rectification);

    memcpy(u->to_source, p->to_ray, sizeof(u->to_source));
    remap_matrix_apply(u->to_source, p->lens.camera);
}

/** @param matrix NULL to remove the key */
static int set_matrix(AVFrame *frame, const char *key, const double matrix[9])
{
    char text[256] = "";

    for (int i = 0; matrix && i < 9; i++)
        av_strlcatf(text, sizeof(text), "%s%.9g", i ? "|" : "", fabs(matrix[i]) < 1e-12 ? 0 : matrix[i]);
    /* The application's locale may have a decimal comma. */
    for (char *comma; (comma = strchr(text, ',')); )
        *comma = '.';
    return av_dict_set(&frame->metadata, key, matrix ? text : NULL, 0);
}

int ff_remap_write_metadata(const RemapContext *s, AVFrame *out)
{
    const RemapUpdater *u = &s->updater;
    /* These have a field of view only for the engine's sake. */
    const int is_nominal = s->is_resizing || (s->options.corners && !s->cameras.nb_lenses && !s->options.calibration.lens.model);
    const int has_rays   = !s->nb_maps && !is_nominal && !s->options.inverse, is_flat = s->canvas.type != REMAP_CANVAS_SHEETS;
    int ret;

    if ((ret = set_matrix(out, "lavfi.remap.camera_matrix", has_rays && is_flat ? u->camera_matrix : NULL)) < 0 ||
        (ret = set_matrix(out, "lavfi.remap.rotation",      has_rays            ? u->rotation      : NULL)) < 0)
        return ret;
    return set_matrix(out, "lavfi.remap.to_source", is_nominal && !s->options.inverse ? u->to_source : NULL);
}
