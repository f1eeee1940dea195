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

#include "libavutil/imgutils.h"
#include "libavutil/mem.h"
#include "libavutil/pixdesc.h"
#include "libavutil/stereo3d.h"

#include "filters.h"
#include "remap.h"
#include "remap_format.h"
#include "remap_warn.h"
#include "video.h"

static int check_view(AVFilterContext *ctx)
{
    const RemapContext *s = ctx->priv;
    const RemapView *v    = &s->view;

    if (!isfinite(v->alpha) || !isfinite(v->zoom) ||
        !isfinite(v->yaw) || !isfinite(v->pitch) || !isfinite(v->roll)) {
        av_log(ctx, AV_LOG_ERROR, "alpha, zoom, yaw, pitch and roll must be finite.\n");
        return AVERROR(EINVAL);
    }
    if (s->nb_maps && (v->alpha >= 0 || v->zoom != 1 || v->yaw || v->pitch || v->roll)) {
        av_log(ctx, AV_LOG_ERROR, "alpha, zoom, yaw, pitch and roll need a calibration.\n");
        return AVERROR(EINVAL);
    }
    return 0;
}

static av_cold int is_calibrated(const RemapCalibration *c)
{
    for (int i = 0; i < REMAP_NB_FILES; i++)
        if (c->paths[i])
            return 1;
    return c->camera_matrix || c->distortion || c->rectification || c->projection ||
           c->model || c->camera || c->size[0];
}

av_cold int ff_remap_init(AVFilterContext *ctx, const char *first_option)
{
    RemapContext *s = ctx->priv;
    int ret = 0;

    if (s->unnamed && (ret = av_opt_set(s, first_option, s->unnamed, 0)) < 0) {
        av_log(ctx, AV_LOG_ERROR, "A value without a name is the option %s. For a calibration file, "
               "write %s=calibration=%s\n", first_option, ctx->filter->name, s->unnamed);
        return ret;
    }

    if (!is_calibrated(&s->calibration)) {
        s->nb_maps = s->kind >= REMAP_KIND_ST ? 1 : 2;
    } else if (s->kind != REMAP_KIND_PIXEL) {
        av_log(ctx, AV_LOG_ERROR, "The option map does not go with a calibration.\n");
        return AVERROR(EINVAL);
    } else {
        ret = ff_remap_read_cameras(&s->cameras, &s->calibration, ctx);
    }

    ff_remap_map_dsp_init(&s->map_dsp);

    for (int i = 0; ret >= 0 && i < s->nb_maps; i++)
        ret = ff_append_inpad(ctx, &(AVFilterPad){ .name = s->nb_maps == 1 ? "stmap" : i ? "ymap" : "xmap",
                                                   .type = AVMEDIA_TYPE_VIDEO, .flags = AVFILTERPAD_FLAG_DATA });
    return ret < 0 ? ret : check_view(ctx);
}

int ff_remap_process_command(AVFilterContext *ctx, const char *cmd, const char *arg,
                             char *res, int res_len, int flags)
{
    RemapContext *s = ctx->priv;
    const RemapView before = s->view;
    int ret = ff_filter_process_command(ctx, cmd, arg, res, res_len, flags);

    if (ret >= 0 && (ret = check_view(ctx)) < 0)
        s->view = before;
    return ret;
}

static int same_buffers(const AVFrame *a, const AVFrame *b)
{
    return !memcmp(a->data, b->data, sizeof(a->data)) && !memcmp(a->linesize, b->linesize, sizeof(a->linesize));
}

static int same_content(const AVFrame *a, const AVFrame *b)
{
    const AVPixFmtDescriptor *desc = av_pix_fmt_desc_get(a->format);

    /* Holding a reference keeps a buffer from being rewritten. */
    if (same_buffers(a, b))
        return 1;
    /* Of a YUV map, only the luma is read. */
    for (int p = 0; p < (desc->flags & AV_PIX_FMT_FLAG_RGB ? av_pix_fmt_count_planes(a->format) : 1); p++) {
        const int bytes = av_image_get_linesize(a->format, a->width, p);

        for (ptrdiff_t y = 0; y < a->height; y++)
            if (memcmp(a->data[p] + y * a->linesize[p], b->data[p] + y * b->linesize[p], bytes))
                return 0;
    }
    return 1;
}

/** Whether there are two maps, of whole numbers below 65536. */
static int has_integer_maps(const AVFilterContext *ctx)
{
    const RemapContext *s = ctx->priv;

    for (int i = 1; i <= s->nb_maps; i++) {
        const AVPixFmtDescriptor *desc = av_pix_fmt_desc_get(ctx->inputs[i]->format);

        if (desc->flags & AV_PIX_FMT_FLAG_FLOAT || desc->comp[0].depth > 16)
            return 0;
    }
    return s->nb_maps == 2;
}

static int init_projection(const RemapContext *s, RemapProjection *projection, const RemapSource *source)
{
    const RemapGeometry *g = &s->geometry;
    RemapSizes sizes;

    for (int c = 0; c < 2; c++) {
        sizes.src[c] = source->src_size[c];
        sizes.dst[c] = source->size[c];
        /* Subsampled chroma has wider taps, which its siting moves by up to one more. */
        sizes.rim[c] = g->border != REMAP_BORDER_FILL ? 0 :
                       g->margin && g->log2_chroma[c] ? (g->margin + 1) << g->log2_chroma[c] : g->margin;
    }
    return ff_remap_projection_init(projection, &s->cameras, &s->view, &sizes);
}

static int compile(AVFilterContext *ctx, AVFrame *const *frames)
{
    RemapContext *s = ctx->priv;
    RemapProjection projection;
    RemapSource source = {
        .size     = { ctx->outputs[0]->w, ctx->outputs[0]->h },
        .src_size = { s->geometry.src_size[0], s->geometry.src_size[1] },
        .kind     = s->kind,
        .frames   = { frames[0], frames[s->nb_maps > 1] },
    };
    int ret, framed = 1;

    if (FFMAX(source.src_size[0], source.src_size[1]) > REMAP_MAX_SIZE &&
        !(s->kind == REMAP_KIND_PIXEL && has_integer_maps(ctx))) {
        av_log(ctx, AV_LOG_ERROR, "A source of over %d pixels in one direction only works with "
               "gray16 maps of coordinates.\n", REMAP_MAX_SIZE);
        return AVERROR(EINVAL);
    }
    for (int i = 0; s->nb_maps == 2 && i < 2; i++) {
        if (!ff_remap_source_is_gray(frames[i])) {
            av_log(ctx, AV_LOG_ERROR, "The %s input is %s, and its three channels differ. Put extractplanes "
                   "before it to pick one, or give an ST map as the only one, with map=st.\n",
                   ctx->input_pads[i + 1].name, av_get_pix_fmt_name(frames[i]->format));
            return AVERROR(EINVAL);
        }
    }

    if (!s->nb_maps) {
        framed = init_projection(s, &projection, &source);
        source.projection = &projection;
    }
    s->compiled_view = s->view;

    ret = ff_remap_map_compile(&s->map, &source, &s->geometry, &s->map_dsp);
    if (ret == AVERROR(ERANGE))
        av_log(ctx, AV_LOG_ERROR, "The compiled map would take over 2 GiB. Make it smaller or smoother.\n");
    if (ret >= 0 && s->map_changed)
        ret = s->map_changed(ctx);
    if (ret < 0) {
        /* So that it is tried again. */
        s->map.geometry.src_size[0] = 0;
        return ret;
    }
    av_log(ctx, AV_LOG_VERBOSE, "Compiled the map to %zu bytes, %.3f a pixel.\n",
           s->map.size, (double)s->map.size / source.size[0] / source.size[1]);
    ff_remap_warn_of_map(ctx, framed);
    return 0;
}

static int update_map(AVFilterContext *ctx, const AVFrame *in)
{
    RemapContext *s = ctx->priv;
    AVFrame *frames[2] = { NULL };
    int changed, ret = 0;

    s->geometry.src_size[0]     = in->width;
    s->geometry.src_size[1]     = in->height;
    s->geometry.chroma_location = in->chroma_location;
    changed = memcmp(&s->geometry, &s->map.geometry, sizeof(s->geometry)) ||
              memcmp(&s->view, &s->compiled_view, sizeof(s->view));

    for (int i = 0; i < s->nb_maps; i++) {
        AVFilterLink *link = ctx->inputs[i + 1];

        ret = ff_framesync_get_frame(&s->fs, i + 1, &frames[i], 0);
        if (ret < 0)
            return ret;
        if (!frames[i]) {
            av_log(ctx, AV_LOG_ERROR, "The %s input ended without a frame.\n", link->dstpad->name);
            return AVERROR(EINVAL);
        }
        if (frames[i]->width != link->w || frames[i]->height != link->h ||
            frames[i]->format != link->format) {
            av_log(ctx, AV_LOG_ERROR, "The %s input must stay %dx%d %s.\n", link->dstpad->name,
                   link->w, link->h, av_get_pix_fmt_name(link->format));
            return AVERROR(EINVAL);
        }
        if (!s->map_frames[i]) {
            changed = 1;
        } else if (!same_content(frames[i], s->map_frames[i])) {
            changed = 1;
            ff_remap_warn_of_sequence(ctx, link);
        }
    }

    if (changed)
        ret = compile(ctx, frames);

    for (int i = 0; ret >= 0 && i < s->nb_maps; i++) {
        if (s->map_frames[i] && same_buffers(frames[i], s->map_frames[i]))
            continue;
        av_frame_free(&s->map_frames[i]);
        if (!(s->map_frames[i] = av_frame_clone(frames[i])))
            ret = AVERROR(ENOMEM);
    }
    return ret;
}

/** Remove what says where things are in the picture. */
static void remove_geometry(AVFrameSideData ***side_data, int *count)
{
    const AVFrameSideData *stereo = av_frame_side_data_get(*side_data, *count, AV_FRAME_DATA_STEREO3D);

    if (stereo) {
        const enum AVStereo3DType type = ((const AVStereo3D *)stereo->data)->type;

        /* The others pack two views into one picture. */
        if (type != AV_STEREO3D_2D && type != AV_STEREO3D_FRAMESEQUENCE && type != AV_STEREO3D_UNSPEC)
            av_frame_side_data_remove(side_data, count, AV_FRAME_DATA_STEREO3D);
    }
    av_frame_side_data_remove_by_props(side_data, count, AV_SIDE_DATA_PROP_SIZE_DEPENDENT);
    av_frame_side_data_remove(side_data, count, AV_FRAME_DATA_AFD);
    av_frame_side_data_remove(side_data, count, AV_FRAME_DATA_VIDEO_ENC_PARAMS);
}

/** The planes of a CUDA frame are addressed like any others, so it can be cropped on all sides. */
static int apply_cropping(AVFilterContext *ctx, AVFrame *frame)
{
    const RemapContext *s = ctx->priv;
    int ret, format = frame->format;

    frame->format = s->format;
    ret = av_frame_apply_cropping(frame, AV_FRAME_CROP_UNALIGNED);
    frame->format = format;
    if (ret < 0)
        av_log(ctx, AV_LOG_ERROR, "The source frame's cropping leaves nothing of it.\n");
    return ret;
}

static int check_bypass(AVFilterContext *ctx, int w, int h)
{
    const AVFilterLink *outlink = ctx->outputs[0];

    if (w == outlink->w && h == outlink->h)
        return 0;
    av_log(ctx, AV_LOG_ERROR, "The option enable needs an output of the source's size, which is %dx%d "
           "and not %dx%d.\n", w, h, outlink->w, outlink->h);
    return AVERROR(EINVAL);
}

/** @param out set even on failure, if a frame has been made */
static int make_output(AVFilterContext *ctx, AVFrame **out, AVFrame *in)
{
    RemapContext *s       = ctx->priv;
    AVFilterLink *outlink = ctx->outputs[0];
    int ret;

    if ((ret = apply_cropping(ctx, in)) < 0 ||
        (ret = ctx->is_disabled ? check_bypass(ctx, in->width, in->height) : update_map(ctx, in)) < 0)
        return ret;
    if (ctx->is_disabled && !s->copy)
        return (*out = av_frame_clone(in)) ? 0 : AVERROR(ENOMEM);

    if (s->get_output)
        ret = s->get_output(ctx, out);
    else if (!(*out = ff_get_video_buffer(outlink, outlink->w, outlink->h)))
        ret = AVERROR(ENOMEM);
    if (ret < 0 || (ret = av_frame_copy_props(*out, in)) < 0)
        return ret;
    if (ctx->is_disabled)
        return s->copy(ctx, *out, in);

    ff_remap_warn_of_frame(ctx, in);
    ff_remap_update_fill(s, in);
    remove_geometry(&(*out)->side_data, &(*out)->nb_side_data);
    return s->render(ctx, *out, in);
}

static int process_frame(FFFrameSync *fs)
{
    AVFilterContext *ctx  = fs->parent;
    AVFilterLink *outlink = ctx->outputs[0];
    AVFrame *in = NULL, *out = NULL;
    int ret;

    /* Left in framesync until the next one comes, it would keep a camera's buffer. */
    FFSWAP(AVFrame *, in, fs->in[0].frame);
    if (!in)
        return 0;

    ret = make_output(ctx, &out, in);
    if (ret >= 0) {
        out->pts      = av_rescale_q(fs->pts, fs->time_base, outlink->time_base);
        out->duration = av_rescale_q(in->duration, ctx->inputs[0]->time_base, outlink->time_base);
    }
    av_frame_free(&in);
    if (ret < 0) {
        av_frame_free(&out);
        return ret;
    }
    return ff_filter_frame(outlink, out);
}

static int init_framesync(AVFilterContext *ctx)
{
    RemapContext *s       = ctx->priv;
    const AVRational rate = ff_filter_link(ctx->inputs[0])->frame_rate;
    /* Matroska and FLV round times to milliseconds, so a frame may seem that much
     * earlier than its map. */
    AVRational tolerance  = { 1, 1000 };
    int ret = ff_framesync_init(&s->fs, ctx, 1 + s->nb_maps);

    if (ret < 0)
        return ret;
    if (rate.den > 0 && av_q2d(rate) > 500)
        tolerance = av_div_q((AVRational){ 1, 2 }, rate);

    for (int i = 0; i <= s->nb_maps; i++) {
        s->fs.in[i].time_base = ctx->inputs[i]->time_base;
        s->fs.in[i].sync      = i ? 1 : 2;
        s->fs.in[i].before    =
        s->fs.in[i].after     = i ? EXT_INFINITY : EXT_STOP;
    }
    s->fs.on_event = process_frame;

    ret = ff_framesync_configure(&s->fs);
    for (int i = 1; ret >= 0 && i <= s->nb_maps; i++)
        s->fs.in[i].tolerance = av_rescale_q_rnd(1, tolerance, s->fs.time_base, AV_ROUND_DOWN);
    return ret;
}

int ff_remap_config_output(AVFilterLink *outlink, enum AVPixelFormat format)
{
    AVFilterContext *ctx = outlink->src;
    RemapContext *s      = ctx->priv;
    FilterLink *source   = ff_filter_link(ctx->inputs[0]);
    const int size[2]    = { source->cropped_w ? source->cropped_w : source->pub.w,
                             source->cropped_h ? source->cropped_h : source->pub.h };
    int map_size[2] = { size[0], size[1] }, whole_pixels;
    int ret = ff_remap_check_map_formats(ctx);

    if (ret < 0)
        return ret;
    if (s->nb_maps) {
        const AVFilterLink *xlink = ctx->inputs[1], *ylink = ctx->inputs[s->nb_maps];

        if (xlink->w != ylink->w || xlink->h != ylink->h) {
            av_log(ctx, AV_LOG_ERROR, "The xmap input is %dx%d but the ymap input is %dx%d. "
                   "Both must have the same size.\n", xlink->w, xlink->h, ylink->w, ylink->h);
            return AVERROR(EINVAL);
        }
        map_size[0] = xlink->w;
        map_size[1] = xlink->h;
    }

    ff_remap_describe_planes(s, format);
    outlink->w = s->size[0] ? s->size[0] : map_size[0];
    outlink->h = s->size[1] ? s->size[1] : map_size[1];
    if ((ret = av_image_check_size(outlink->w, outlink->h, 0, ctx)) < 0 ||
        (ctx->enable_str && (ret = check_bypass(ctx, size[0], size[1])) < 0))
        return ret;
    ff_remap_warn_of_sizes(ctx, size);
    ff_remap_warn_of_conversions(ctx);

    /* Then all methods give the same, and nearest is fastest. */
    whole_pixels = has_integer_maps(ctx) && outlink->w == map_size[0] && outlink->h == map_size[1] &&
                   !s->planes[1].grid;
    s->method          = whole_pixels ? REMAP_INTERP_NEAR : s->interp;
    s->geometry.bits   = s->method == REMAP_INTERP_NEAR ? 0 : REMAP_FRAC_BITS;
    s->geometry.margin = s->method == REMAP_INTERP_LANCZOS ? 3 : s->method == REMAP_INTERP_CUBIC;
    s->geometry.border = s->border;

    remove_geometry(&outlink->side_data, &outlink->nb_side_data);
    outlink->sample_aspect_ratio        = source->pub.sample_aspect_ratio;
    ff_filter_link(outlink)->frame_rate = source->frame_rate;

    ret = init_framesync(ctx);
    outlink->time_base = s->fs.time_base;
    return ret;
}

int ff_remap_activate(AVFilterContext *ctx)
{
    RemapContext *s = ctx->priv;

    return ff_framesync_activate(&s->fs);
}

av_cold void ff_remap_uninit(AVFilterContext *ctx)
{
    RemapContext *s = ctx->priv;

    ff_framesync_uninit(&s->fs);
    av_frame_free(&s->map_frames[0]);
    av_frame_free(&s->map_frames[1]);
    av_freep(&s->map.data);
}
