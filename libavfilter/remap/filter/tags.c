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
#include "libavutil/mem.h"
#include "libavutil/spherical.h"

#include "libavfilter/remap/geometry/matrix.h"

#include "tags.h"

/** @return the enum AVSphericalProjection of a canvas, or -1 if none describes it */
static int find_projection(const RemapCanvas *canvas)
{
    const RemapPlacedFace *face = canvas->faces;
    double spans[2];

    /* v360's cube map has its top and bottom turned otherwise than AV_SPHERICAL_CUBEMAP. */
    if (canvas->nb_faces != 1 || face->chart != &ff_remap_charts[REMAP_CHART_EQUIRECT])
        return -1;
    for (int c = 0; c < 2; c++)
        spans[c] = canvas->size[c] / face->scale[c] / M_PI;
    if (fabs(spans[1] - 1) > 1e-6 || fabs(face->center[1] - (canvas->size[1] - 1) / 2.0) > 1e-3)
        return -1;
    return fabs(spans[0] - 2) < 1e-6 ? AV_SPHERICAL_EQUIRECTANGULAR :
           fabs(spans[0] - 1) < 1e-6 ? AV_SPHERICAL_HALF_EQUIRECTANGULAR : -1;
}

int ff_remap_tag_projection(AVFrameSideData ***side_data, int *count, const RemapScene *scene,
                            const RemapSteering *steering)
{
    const int projection = find_projection(&scene->canvas);
    AVSphericalMapping *mapping;
    AVBufferRef *buffer;
    size_t size;

    if (projection < 0 || steering->is_zoomed)
        return 0;

    mapping = av_spherical_alloc(&size);
    buffer  = mapping ? av_buffer_create((uint8_t *)mapping, size, NULL, NULL, 0) : NULL;
    if (!buffer) {
        av_free(mapping);
        return AVERROR(ENOMEM);
    }
    mapping->projection = projection;
    if (av_frame_side_data_add(side_data, count, AV_FRAME_DATA_SPHERICAL, &buffer, 0))
        return 0;
    av_buffer_unref(&buffer);
    return AVERROR(ENOMEM);
}

/** @param is_known if not, the key is removed */
static int set_matrix(AVFrame *frame, const char *key, const double matrix[9], int is_known)
{
    char text[256] = "";

    for (int i = 0; is_known && i < 9; i++)
        av_strlcatf(text, sizeof(text), "%s%.9g", i ? "|" : "",
                    fabs(matrix[i]) < 1e-12 ? 0 : matrix[i]);
    /* The application's locale may have a decimal comma. */
    for (char *c = text; *c; c++)
        *c = *c == ',' ? '.' : *c;
    return av_dict_set(&frame->metadata, key, is_known ? text : NULL, 0);
}

int ff_remap_tag_camera(AVFrame *out, const RemapScene *scene)
{
    const RemapJob *job      = scene->job;
    const RemapViewfinder *v = scene->viewfinders;
    const int has_view = job->type != REMAP_JOB_MAPS && !job->framing.is_inverse;
    const int has_rays = has_view && !job->is_nominal;
    const int is_flat  = scene->framing.is_flat;
    double rotation[9], to_source[9];
    int ret;

    remap_matrix_identity(rotation);
    if (is_flat)
        remap_matrix_apply(rotation, v->lens.projection);
    remap_matrix_apply(rotation, v->to_ray);
    if (job->is_mixed)
        remap_matrix_apply(rotation, v->lens.rectification);

    memcpy(to_source, v->to_ray, sizeof(to_source));
    remap_matrix_apply(to_source, v->lens.camera);

    ret = set_matrix(out, "lavfi.remap.camera_matrix", v->lens.projection, has_rays && is_flat);
    if (ret >= 0)
        ret = set_matrix(out, "lavfi.remap.rotation", rotation, has_rays);
    if (ret >= 0)
        ret = set_matrix(out, "lavfi.remap.to_source", to_source, has_view && job->is_nominal);
    return ret;
}
