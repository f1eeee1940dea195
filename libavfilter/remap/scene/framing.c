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

#include "libavutil/mathematics.h"
#include "libavutil/mem.h"
#include "libavutil/spherical.h"
#include "libavutil/stereo3d.h"

#include "framing.h"

#define REFUSE(...) (av_log(ctx, AV_LOG_ERROR, __VA_ARGS__), AVERROR(EINVAL))

static const RemapProjection *view_projection(const RemapOptions *o)
{
    return &ff_remap_projections[o->projection < 0 ? REMAP_PROJECTION_FLAT : o->projection];
}

static int is_flat(const RemapOptions *o)
{
    return view_projection(o) == &ff_remap_projections[REMAP_PROJECTION_FLAT];
}

int ff_remap_check_view(AVFilterContext *ctx)
{
    const RemapContext *s     = ctx->priv;
    const RemapOptions *o     = &s->options;
    const RemapView *v        = &o->view;
    const RemapProjection *projection = view_projection(o);
    const char *name          = ff_remap_projection_name(projection);

    if (!isfinite(v->alpha) || !isfinite(v->zoom) || !isfinite(v->yaw) || !isfinite(v->pitch) || !isfinite(v->roll))
        return REFUSE("alpha, zoom, yaw, pitch and roll must be finite.\n");
    if (s->nb_maps && (v->alpha >= 0 || v->zoom != 1 || v->yaw || v->pitch || v->roll))
        return REFUSE("alpha, zoom, yaw, pitch and roll need a calibration, a model or a rig.\n");
    if (s->nb_maps && ff_remap_is_steered(o))
        return REFUSE("Expressions and a motion file need a calibration, a model or a rig.\n");

    if (s->is_resizing && (v->alpha >= 0 || v->zoom != 1 || v->yaw || v->pitch || v->roll || ff_remap_is_steered(o)))
        return REFUSE("To turn or zoom the view, give a calibration or a model, such as model=flat:fov=90.\n");
    if (o->fit && !s->is_resizing && (!s->cameras.nb_lenses || !is_flat(o) || o->view_fov || o->corners))
        return REFUSE("fit is for the source's own view, or a calibration's. Any other fills the size that it is given.\n");

    if (o->inverse && (s->nb_maps || s->is_resizing))
        return REFUSE("inverse needs a calibration, a model or corners. A map cannot be inverted.\n");
    if (o->inverse && (!is_flat(o) || s->plan.is_mixed))
        return REFUSE("inverse needs a flat view of one camera. Between projections, swap model and view instead.\n");

    if (v->alpha >= 0 && (!is_flat(o) || s->plan.is_mixed))
        return REFUSE("alpha needs a flat view of one camera.\n");
    if ((!projection->max_fov || projection->nb_faces > 1) && (v->zoom != 1 || o->exprs[REMAP_EXPR_ZOOM] ||
                                                       ff_remap_is_zoom_steered(&s->steering)))
        return REFUSE("view=%s shows all directions, and cannot be zoomed.\n", name);
    if (o->view_fov && !projection->max_fov)
        return REFUSE("view=%s shows all directions, and takes no view_fov.\n", name);
    if (o->view_fov && !ff_remap_projection_takes(projection, o->view_fov))
        return REFUSE("view_fov is %g, but view=%s takes 1 to %g degrees.\n", o->view_fov, name, projection->max_fov);
    if (o->corners && s->plan.is_mixed)
        return REFUSE("corners needs a source that has one face.\n");
    if (o->corners && (!is_flat(o) || o->view_fov || o->mount))
        return REFUSE("corners makes a flat view. It does not go with view, view_fov or mount.\n");
    return 0;
}

static av_cold int frame_corners(AVFilterContext *ctx, const int size[2])
{
    RemapContext *s = ctx->priv;
    double points[REMAP_MAX_NUMBERS], rays[4][3];
    const int count = ff_remap_parse_numbers(points, "corners", s->options.corners, ctx);

    if (count < 0)
        return count;
    if (count != 8)
        return REFUSE("corners has %d numbers. It needs x and y of the top left, top right, bottom right "
                      "and bottom left.\n", count);
    for (int i = 0; i < 4; i++)
        if (!ff_remap_lens_find_ray(&s->updater.parts->lens, points + 2 * i, rays[i]))
            return REFUSE("corners has the point %g, %g, which the lens does not see.\n", points[2 * i], points[2 * i + 1]);
    if (!ff_remap_canvas_init_corners(&s->canvas, rays, size))
        return REFUSE("corners must go round a convex quadrilateral: top left, top right, bottom right, bottom left.\n");
    return 0;
}

/** Find the angle from a camera's axis up to which it sees on all four sides. */
static av_cold double find_rim(const RemapPlacedCamera *part)
{
    const double step = M_PI / 1800;
    double angle = 0;

    for (; angle < M_PI; angle += step) {
        for (int i = 0; i < 4; i++) {
            const double aside = sin(angle + step) * (i & 1 ? 1 : -1);
            double pixel[2];

            ff_remap_lens_to_pixel(&part->lens, (double[3]){ i & 2 ? aside : 0, i & 2 ? 0 : aside, cos(angle + step) }, pixel);
            if (isnan(pixel[0]) || !(remap_outline_depth(&part->outline, pixel[0], pixel[1]) > part->outline.scale))
                return angle;
        }
    }
    return angle;
}

/**
 * A strip is a panorama from a camera that looks down or up. It starts at the rim of the lens.
 *
 * @return the angle of that, or 0 if the output is no strip
 */
static av_cold double find_strip(const RemapContext *s)
{
    const RemapProjection *projection = view_projection(&s->options);
    double rim;

    if (!s->options.mount || s->plan.nb_layers > 1 || projection->nb_faces > 1 || !ff_remap_charts[projection->faces->chart].period)
        return 0;
    rim = find_rim(s->updater.parts);
    return rim < 0.9 * M_PI ? rim : 0;
}

/** A view of all directions gets as many pixels as the source has. Any other gets no more, and as much detail. */
static av_cold void choose_size(int size[2], const RemapContext *s, double strip)
{
    const RemapProjection *projection = view_projection(&s->options);
    const int unit            = projection->nb_faces == 1 ? 2 : projection->aspect < 1 ? 12 : 8;
    double aspect = projection->aspect, area = 0, resolution = 0, w, span;
    RemapPlacedFace sheet;

    ff_remap_place_face(&sheet, projection, 0, (int[2]){ 1, 1 }, s->options.view_fov);
    span = 1 / sheet.scale[0];
    /* A strip ends at the middle of the lens, if its chart gets that far. */
    if (strip)
        aspect = span / (projection->faces->chart == REMAP_CHART_EQUIRECT   ? strip :
                         projection->faces->chart == REMAP_CHART_EQUAL_AREA ? 1 - cos(strip) : M_PI_2);

    for (const RemapPlacedCamera *part = s->updater.parts; part < s->updater.parts + s->plan.nb_layers; part++) {
        area      += (double)part->size[0] * part->size[1];
        resolution = fmax(resolution, ff_remap_part_resolution(part));
    }
    w = sqrt(area * aspect);
    if (projection->nb_faces == 1 && (strip || sheet.half_fov))
        w = fmin(w, span * resolution);

    size[1] = av_clipd(round(w / aspect / unit), 1, 1 << 20) * unit;
    size[0] = av_clipd(round(size[1] * aspect / 2), 1, 1 << 20) * 2;
}

av_cold void ff_remap_size_inverse(RemapContext *s)
{
    const RemapLens *lens = &s->rig.cameras->lens;

    for (int c = 0; c < 2; c++) {
        const int input = s->updater.sizes[0][c];

        s->output_size[c] = s->options.size[c] ? s->options.size[c] :
                            lens->view_size[c] ? av_clipd(round((double)input * lens->size[c] / lens->view_size[c]), 1, 1 << 24) : input;
    }
}

av_cold int ff_remap_frame_output(AVFilterContext *ctx)
{
    RemapContext *s       = ctx->priv;
    const RemapOptions *o = &s->options;
    const int is_lens     = is_flat(o) && (s->cameras.nb_lenses || s->is_resizing);
    const AVRational sar  = ctx->inputs[0]->sample_aspect_ratio;
    const double strip    = find_strip(s);
    const int *given      = o->inverse                   ? s->updater.sizes[0] :
                            o->size[0]                   ? o->size :
                            is_lens || o->corners        ? s->updater.sizes[0] :
                            is_flat(o) && s->rig.plane[0] ? s->rig.plane : NULL;
    int size[2] = { given ? given[0] : 0, given ? given[1] : 0 };

    if (!given)
        choose_size(size, s, strip);
    if (is_lens && !o->size[0] && !o->corners && !o->inverse)
        ff_remap_find_view_size(size, &s->rig.cameras->lens, s->updater.sizes[0]);
    if (o->corners)
        return frame_corners(ctx, size);

    ff_remap_canvas_init(&s->canvas, view_projection(o), size, o->view_fov);
    for (int i = 0; i < s->canvas.nb_sheets; i++)
        if (!(s->canvas.sheets[i].scale[0] > 0 && s->canvas.sheets[i].scale[1] > 0))
            return REFUSE("%dx%d is too small for view=%s.\n", size[0], size[1], ff_remap_projection_name(view_projection(o)));
    if (is_lens && !o->view_fov)
        s->canvas.type = REMAP_CANVAS_LENS;

    s->canvas.fit          = o->fit;
    s->canvas.pixel_aspect = 1;
    if (sar.num > 0 && sar.den > 0 && o->size[0] && !o->inverse && !s->rig.cameras->lens.view_size[0])
        s->canvas.pixel_aspect = av_q2d(sar);
    for (int c = 0; c < 2; c++)
        s->canvas.unit[c] = 1 << (o->export_kind ? s->updater.geometry.log2_chroma[c] : remap_out_log2(&s->updater.geometry, c));

    s->canvas.tilt = o->mount == REMAP_MOUNT_CEILING ? M_PI_2 : o->mount == REMAP_MOUNT_FLOOR ? -M_PI_2 : 0;
    if (strip && o->mount == REMAP_MOUNT_CEILING)
        ff_remap_canvas_shift(&s->canvas, M_PI_2 - strip, -0.5);
    else if (strip)
        ff_remap_canvas_shift(&s->canvas, strip - M_PI_2, size[1] - 0.5);
    return 0;
}

int ff_remap_keeps_aspect(const RemapContext *s)
{
    if (s->rig.cameras->lens.view_size[0] && s->canvas.type == REMAP_CANVAS_LENS)
        return 0;
    if (s->options.fit)
        return !s->options.size[0];
    return s->nb_maps || s->canvas.type == REMAP_CANVAS_LENS || s->canvas.type == REMAP_CANVAS_CORNERS;
}

/** @return the enum AVSphericalProjection of the output, or -1 if none describes it */
static int find_projection(const RemapContext *s)
{
    const RemapPlacedFace *sheet = s->canvas.sheets;
    const int *size         = s->canvas.size;
    double spans[2];

    /* v360's cube map has its top and bottom turned otherwise than AV_SPHERICAL_CUBEMAP. */
    if (s->canvas.nb_sheets != 1 || sheet->chart != &ff_remap_charts[REMAP_CHART_EQUIRECT] ||
        s->options.view.zoom != 1 || ff_remap_is_zoom_steered(&s->steering))
        return -1;
    for (int c = 0; c < 2; c++)
        spans[c] = size[c] / sheet->scale[c] / M_PI;
    if (fabs(spans[1] - 1) > 1e-6 || fabs(sheet->center[1] - (size[1] - 1) / 2.0) > 1e-3)
        return -1;
    return fabs(spans[0] - 2) < 1e-6 ? AV_SPHERICAL_EQUIRECTANGULAR :
           fabs(spans[0] - 1) < 1e-6 ? AV_SPHERICAL_HALF_EQUIRECTANGULAR : -1;
}

int ff_remap_describe_output(const RemapContext *s, AVFrameSideData ***side_data, int *count)
{
    const AVFrameSideData *stereo = av_frame_side_data_get(*side_data, *count, AV_FRAME_DATA_STEREO3D);
    const int projection          = find_projection(s);
    AVSphericalMapping *mapping;
    AVBufferRef *buffer;
    size_t size;

    if (stereo) {
        const enum AVStereo3DType type = ((const AVStereo3D *)stereo->data)->type;

        /* The others pack two views into one picture. */
        if (type != AV_STEREO3D_2D && type != AV_STEREO3D_FRAMESEQUENCE && type != AV_STEREO3D_UNSPEC)
            av_frame_side_data_remove(side_data, count, AV_FRAME_DATA_STEREO3D);
    }
    av_frame_side_data_remove_by_props(side_data, count, AV_SIDE_DATA_PROP_SIZE_DEPENDENT);
    av_frame_side_data_remove(side_data, count, AV_FRAME_DATA_AFD);
    av_frame_side_data_remove(side_data, count, AV_FRAME_DATA_VIDEO_ENC_PARAMS);
    if (projection < 0)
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
