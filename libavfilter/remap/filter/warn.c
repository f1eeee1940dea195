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

#include "libavutil/avstring.h"
#include "libavutil/pixdesc.h"

#include "libavfilter/filters.h"

#include "libavfilter/remap/scene/scene.h"
#include "libavfilter/remap/compile/map.h"
#include "warn.h"

enum Warning {
    WARNING_INTERLACED,
    WARNING_RESIZED,
    WARNING_OUTSIDE,
    WARNING_UNFRAMED,
    WARNING_LONE_CAMERA,
    WARNING_FRAME_RATE,
    WARNING_TIME,
    WARNING_ALIASING,
    WARNING_SITING,
    WARNING_NEW_SIZE,
    WARNING_DELAY,      ///< and one more for each further source
};

static int is_first(AVFilterContext *ctx, enum Warning warning)
{
    RemapContext *s = ctx->priv;
    const int first = !(s->warned & 1 << warning);

    s->warned |= 1 << warning;
    return first;
}

static int is_about(double a, double b, double tolerance)
{
    return fabs(a / b - 1) <= tolerance;
}

static void compare_with_calibration(AVFilterContext *ctx, const RemapCamera *camera)
{
    const RemapContext *s = ctx->priv;
    const RemapLens *lens = &camera->lens;
    const int *size       = camera->region.size[0] ? camera->region.size : ff_remap_camera_size(s, camera->input);
    const char *name      = s->options.rig ? camera->name : "The video";
    const AVRational sar = ctx->inputs[camera->input]->sample_aspect_ratio;
    const double stored  = (double)size[0] / size[1];
    /* Anamorphic video may have been calibrated as it is stored, or as it is shown. */
    const double shown   = sar.num > 0 ? stored * av_q2d(sar) : stored;
    const int *known     = lens->size;
    int turned;

    if (known[0]) {
        const double aspect = (double)known[0] / known[1];

        if (is_about(stored, aspect, 0.005) || is_about(shown, aspect, 0.005) || is_about(stored * lens->stretch, aspect, 0.005))
            return;
        turned = is_about(1 / stored, aspect, 0.005) || is_about(1 / shown, aspect, 0.005);
    } else {
        /* A principal point is near the middle of the picture. */
        turned = !is_about(stored, 1, 0.24) && is_about(2 * lens->camera[REMAP_CX], size[1], 0.12) &&
                                               is_about(2 * lens->camera[REMAP_CY], size[0], 0.12);
    }

    if (turned)
        av_log(ctx, AV_LOG_WARNING, "%s is %dx%d but the calibration is for a %s picture, so one "
               "of them is rotated and the result will be wrong. If the video is a phone's, put "
               "-noautorotate before -i. Otherwise transpose it first.\n",
               name, size[0], size[1], stored < 1 ? "landscape" : "portrait");
    else if (known[0])
        av_log(ctx, AV_LOG_WARNING, "%s is %dx%d but the calibration is for %dx%d, another aspect "
               "ratio. It is stretched to fit, which is wrong if the camera crops instead.\n",
               name, size[0], size[1], known[0], known[1]);
}

/** A panorama is stretched to its projection, so a picture that is something else gives no error. */
static void compare_with_layout(AVFilterContext *ctx, const RemapCamera *camera)
{
    const RemapContext *s = ctx->priv;
    const int *size       = ff_remap_camera_size(s, camera->input);

    if (s->rig.nb_inputs == 1 && !camera->face && !camera->region.size[0] && !camera->circle.radius &&
        (camera->projection->nb_faces > 1 || (camera->projection == &ff_remap_projections[REMAP_PROJECTION_EQUIRECT] && !camera->fov)) &&
        !is_about((double)size[0] / size[1], camera->projection->aspect, 0.3))
        av_log(ctx, AV_LOG_WARNING, "The source is %dx%d, but a picture in %s is usually %.3g times as wide as it is "
               "high. Check the model. If it has a view for each eye, crop it to one.\n",
               size[0], size[1], ff_remap_projection_name(camera->projection), camera->projection->aspect);
}

void ff_remap_warn_of_sizes(AVFilterContext *ctx)
{
    const RemapContext *s = ctx->priv;
    const int *size       = s->updater.sizes[0];
    const int output[2]   = { ctx->outputs[0]->w, ctx->outputs[0]->h };

    for (const RemapCamera *camera = s->rig.cameras; camera < s->rig.cameras + s->rig.nb_cameras; camera++)
        (camera->projection ? compare_with_layout : compare_with_calibration)(ctx, camera);

    for (int c = 0; c < 2; c++) {
        if ((output[c] == size[c] && !s->plan.is_converted) || output[c] % (1 << remap_out_log2(&s->updater.geometry, c)) == 0)
            continue;
        av_log(ctx, AV_LOG_WARNING, "The output is %dx%d %s. Many encoders refuse a size that the chroma "
               "subsampling does not divide. For those, choose another size, or put format=yuv444p "
               "before this filter.\n", output[0], output[1], av_get_pix_fmt_name(s->plan.output.pix_fmt));
        break;
    }
}

/** Whether the graph has put a conversion before a link that does more than swap bytes. */
static int is_converted(const AVFilterLink *link)
{
    const AVFilterContext *src = link->src;

    return src->name && av_strstart(src->name, "auto_scale", NULL) &&
           strcmp(link->dst->filter->name, "format") && link->format != src->inputs[0]->format &&
           link->format != av_pix_fmt_swap_endianness(src->inputs[0]->format);
}

void ff_remap_warn_of_conversions(AVFilterContext *ctx)
{
    const RemapContext *s = ctx->priv;

    for (int i = 1; i <= s->nb_maps; i++) {
        const AVFilterLink *link = ctx->inputs[i];

        /* The count ends a walk round a cycle. */
        for (unsigned n = 0; n < ctx->graph->nb_filters && link->src->nb_inputs && !is_converted(link); n++)
            link = link->src->inputs[0];
        if (is_converted(link))
            av_log(ctx, AV_LOG_WARNING, "The %s input is converted from %s to %s for the filter %s. That "
                   "rescales the values and clips floats to between 0 and 1, which ruins coordinates.\n",
                   ctx->input_pads[i].name, av_get_pix_fmt_name(link->src->inputs[0]->format),
                   av_get_pix_fmt_name(link->format), link->dst->filter->name);
    }
}

void ff_remap_warn_of_frame(AVFilterContext *ctx, const AVFrame *in)
{
    const RemapContext *s       = ctx->priv;
    const AVFilterLink *outlink = ctx->outputs[0];

    if (!s->nb_maps && s->canvas.type == REMAP_CANVAS_LENS && !s->options.size[0] && !s->rig.cameras->lens.view_size[0] &&
        (in->width != outlink->w || in->height != outlink->h) && is_first(ctx, WARNING_RESIZED))
        av_log(ctx, AV_LOG_WARNING, "The source has been cropped or resized to %dx%d since the output was "
               "set up as %dx%d. The view is scaled to fit. Set the option size to choose.\n",
               in->width, in->height, outlink->w, outlink->h);

    if (in->flags & AV_FRAME_FLAG_INTERLACED && is_first(ctx, WARNING_INTERLACED))
        av_log(ctx, AV_LOG_WARNING, "The video is interlaced, and remapping mixes its two fields. "
               "Put %s before this filter.\n", in->hw_frames_ctx ? "bwdif_cuda" : "bwdif");
}

static enum AVChromaLocation siting_of(const AVFrame *frame)
{
    return frame->chroma_location == AVCHROMA_LOC_UNSPECIFIED ? AVCHROMA_LOC_CENTER : frame->chroma_location;
}

void ff_remap_warn_of_siting(AVFilterContext *ctx, AVFrame *const *inputs, const AVFrame *clock)
{
    const RemapContext *s = ctx->priv;

    for (int i = 0; i < s->rig.nb_inputs && s->plan.format.planes[1].grid; i++)
        if (inputs[i] && siting_of(inputs[i]) != siting_of(clock) && is_first(ctx, WARNING_SITING))
            av_log(ctx, AV_LOG_WARNING, "The chroma of input %d is sited %s, but is read as %s like the first "
                   "input's. That moves it by up to half a pixel.\n", i,
                   av_chroma_location_name(siting_of(inputs[i])), av_chroma_location_name(siting_of(clock)));
}

void ff_remap_warn_of_new_size(AVFilterContext *ctx, int input, const AVFrame *frame)
{
    const RemapContext *s = ctx->priv;

    for (const RemapCamera *c = s->rig.cameras; c < s->rig.cameras + s->rig.nb_cameras; c++)
        if (c->input == input &&
            (c->circle.radius || c->region.size[0] || c->mask.nb_polygons || (s->rig.plane[0] && !c->lens.size[0])) &&
            is_first(ctx, WARNING_NEW_SIZE))
            av_log(ctx, AV_LOG_WARNING, "Input %d has changed to %dx%d. Circles, regions, masks and homographies "
                   "are in pixels, and do not change with it.\n", input, frame->width, frame->height);
}

void ff_remap_warn_of_time(AVFilterContext *ctx, double time)
{
    const RemapContext *s = ctx->priv;
    const RemapMotion *m  = &s->steering.motion;

    if (m->nb_rows > 1 && (time < m->start - 0.5 || time > m->end + 0.5) && is_first(ctx, WARNING_TIME))
        av_log(ctx, AV_LOG_WARNING, "A frame is at %.3f s, but the motion file runs from %.3f to %.3f s. "
               "Outside of that, the view holds still.\n", time, m->start, m->end);
}

static int is_rectified(const RemapLens *lens)
{
    return lens->rectification[1] || lens->rectification[2] || lens->rectification[5];
}

void ff_remap_warn_of_map(AVFilterContext *ctx, int framed)
{
    const RemapContext *s = ctx->priv;

    if (!(s->plan.is_mixed ? s->plan.mix.in_source : s->plan.layers->map.in_source) && is_first(ctx, WARNING_OUTSIDE))
        av_log(ctx, AV_LOG_WARNING, "The %s points wholly outside the %dx%d source.%s\n",
               s->nb_maps ? "map" : "view", s->updater.sizes[0][0], s->updater.sizes[0][1],
               s->nb_maps ? " Check the option map, and that nothing has rescaled the values." : "");

    if (s->options.antialias < 0 && !s->plan.antialias && s->options.interp != REMAP_INTERP_NEAR &&
        !s->plan.is_deferred && !(s->warned & 1 << WARNING_ALIASING) && ff_remap_map_aliases(&s->plan.layers->map) &&
        is_first(ctx, WARNING_ALIASING))
        av_log(ctx, AV_LOG_WARNING, "The picture shrinks over 2 times, and fine detail will alias. Set "
               "antialias=1 to average it, or antialias=0 to keep it so without this warning.\n");

    if (!framed && is_first(ctx, WARNING_UNFRAMED))
        av_log(ctx, AV_LOG_WARNING, "alpha has no effect while the middle of the view is outside the source.\n");

    if (s->options.view.alpha >= 0 && s->cameras.nb_lenses == 1 && is_rectified(s->cameras.lenses) &&
        is_first(ctx, WARNING_LONE_CAMERA))
        av_log(ctx, AV_LOG_WARNING, "alpha is worked out for this camera alone. If it is one of a stereo "
               "pair, their rows will not match. Give the other's file as the option other_camera.\n");
}

void ff_remap_warn_of_delay(AVFilterContext *ctx, int input)
{
    if (is_first(ctx, WARNING_DELAY + input))
        av_log(ctx, AV_LOG_WARNING, "Input %d is more than max_delay behind. The others go on without it.\n", input);
}

void ff_remap_warn_of_sequence(AVFilterContext *ctx, AVFilterLink *map)
{
    const AVRational rates[2] = { ff_filter_link(ctx->inputs[0])->frame_rate, ff_filter_link(map)->frame_rate };

    for (int i = 0; i < 2; i++)
        if (rates[i].num <= 0 || rates[i].den <= 0)
            return;
    if (!is_about(av_q2d(rates[0]), av_q2d(rates[1]), 1e-4) && is_first(ctx, WARNING_FRAME_RATE))
        av_log(ctx, AV_LOG_WARNING, "The %s input has %g frames a second and the source %g. Maps are "
               "matched by time. For one map a frame, put -framerate %d/%d before each sequence of them.\n",
               map->dstpad->name, av_q2d(rates[1]), av_q2d(rates[0]), rates[0].num, rates[0].den);
}
