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

#include "libavutil/colorspace.h"
#include "libavutil/csp.h"
#include "libavutil/imgutils.h"
#include "libavutil/mem.h"
#include "libavutil/pixdesc.h"

#include "filters.h"
#include "formats.h"
#include "remap.h"
#include "video.h"

static int check_view(AVFilterContext *ctx)
{
    const RemapContext *s = ctx->priv;
    const RemapView *v    = &s->view;

    if (!isfinite(v->alpha + v->zoom + v->yaw + v->pitch + v->roll)) {
        av_log(ctx, AV_LOG_ERROR, "alpha, zoom, yaw, pitch and roll must be finite.\n");
        return AVERROR(EINVAL);
    }
    if (s->nb_maps && (v->alpha >= 0 || v->zoom != 1 || v->yaw || v->pitch || v->roll)) {
        av_log(ctx, AV_LOG_ERROR, "alpha, zoom, yaw, pitch and roll need a calibration.\n");
        return AVERROR(EINVAL);
    }
    return 0;
}

static av_cold int read_calibration(AVFilterContext *ctx)
{
    static const RemapNode empty;
    RemapContext *s   = ctx->priv;
    RemapDocument doc = { 0 };
    int ret = 0;

    if (s->kind != REMAP_KIND_PIXEL) {
        av_log(ctx, AV_LOG_ERROR, "The option map does not go with a calibration.\n");
        return AVERROR(EINVAL);
    }
    if (s->calibration_path)
        ret = ff_remap_document_read(&doc, s->calibration_path, ctx);
    if (ret >= 0)
        ret = ff_remap_calibrate(&s->lens, doc.root || !s->calibration_path ? doc.root : &empty,
                                 &s->calibration, ctx);
    ff_remap_document_free(&doc);
    return ret;
}

av_cold int ff_remap_init(AVFilterContext *ctx)
{
    RemapContext *s = ctx->priv;
    const RemapCalibration *c = &s->calibration;
    const int calibrated = s->calibration_path || c->camera_matrix || c->distortion || c->rectification ||
                           c->projection || c->model || c->camera || c->size[0];
    int ret = calibrated ? read_calibration(ctx) : 0;

    ff_remap_map_dsp_init(&s->map_dsp);

    s->nb_maps = calibrated ? 0 : s->kind >= REMAP_KIND_ST ? 1 : 2;
    for (int i = 0; ret >= 0 && i < s->nb_maps; i++)
        ret = ff_append_inpad(ctx, &(AVFilterPad){ .name = s->nb_maps == 1 ? "stmap" : i ? "ymap" : "xmap",
                                                   .type = AVMEDIA_TYPE_VIDEO });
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

int ff_remap_query_formats(const AVFilterContext *ctx, AVFilterFormatsConfig **cfg_in,
                           AVFilterFormatsConfig **cfg_out, const enum AVPixelFormat *pix_fmts)
{
    static const enum AVPixelFormat map_fmts[] = {
        AV_PIX_FMT_GRAY16, AV_PIX_FMT_GRAYF32, AV_PIX_FMT_NONE
    };
    /* Converting floats would clip them. */
    static const enum AVPixelFormat st_fmts[] = {
        AV_PIX_FMT_GBRPF32, AV_PIX_FMT_GBRAPF32, AV_PIX_FMT_GBRPF16, AV_PIX_FMT_GBRAPF16,
        AV_PIX_FMT_RGBF32, AV_PIX_FMT_RGBAF32, AV_PIX_FMT_RGB48, AV_PIX_FMT_RGBA64,
        AV_PIX_FMT_GBRP16, AV_PIX_FMT_GBRAP16, AV_PIX_FMT_NONE
    };
    const RemapContext *s = ctx->priv;
    AVFilterFormats *formats = ff_make_pixel_format_list(pix_fmts);
    int ret;

    if ((ret = ff_formats_ref(formats, &cfg_in[0]->formats))  < 0 ||
        (ret = ff_formats_ref(formats, &cfg_out[0]->formats)) < 0)
        return ret;

    /* A list each: converting one map to the other's format would scale it. */
    for (int i = 1; ret >= 0 && i <= s->nb_maps; i++)
        ret = ff_formats_ref(ff_make_pixel_format_list(s->nb_maps == 1 ? st_fmts : map_fmts),
                             &cfg_in[i]->formats);
    return ret;
}

static void describe_planes(RemapContext *s, enum AVPixelFormat format)
{
    const AVPixFmtDescriptor *desc = av_pix_fmt_desc_get(format);

    s->format      = format;
    s->nb_planes   = av_pix_fmt_count_planes(format);
    s->depth       = desc->comp[0].depth;
    s->sample_size = s->depth > 8 ? 2 : 1;
    s->shift       = desc->comp[0].shift;
    memset(s->planes, 0, sizeof(s->planes));

    for (int i = 0; i < desc->nb_components; i++) {
        RemapPlane *plane = &s->planes[desc->comp[i].plane];

        plane->grid       = (i == 1 || i == 2) && (desc->log2_chroma_w || desc->log2_chroma_h);
        plane->nb_samples = desc->comp[i].step / s->sample_size;
    }

    s->geometry.log2_chroma[0] = desc->log2_chroma_w;
    s->geometry.log2_chroma[1] = desc->log2_chroma_h;
}

/* A frame that does not say otherwise is taken as BT.709 with limited range. */
static void update_fill(RemapContext *s, const AVFrame *in)
{
    const AVPixFmtDescriptor *desc = av_pix_fmt_desc_get(s->format);
    const AVLumaCoefficients *luma = av_csp_luma_coeffs_from_avcsp(in->colorspace);
    const int r = s->fill_rgba[0], g = s->fill_rgba[1], b = s->fill_rgba[2];
    const int is_rgb = desc->flags & AV_PIX_FMT_FLAG_RGB, max = (1 << s->depth) - 1;
    const int full   = in->color_range == AVCOL_RANGE_JPEG || s->format == AV_PIX_FMT_YUVJ444P;
    int color[4] = {
        is_rgb ? r : RGB_TO_Y_BT709(r, g, b),
        is_rgb ? g : RGB_TO_U_BT709(r, g, b, 0),
        is_rgb ? b : RGB_TO_V_BT709(r, g, b, 0),
        s->fill_rgba[3],
    };

    for (int i = 0; i < 4; i++)
        color[i] <<= s->depth - 8;

    if (!luma || in->colorspace == AVCOL_SPC_RGB)
        luma = av_csp_luma_coeffs_from_avcsp(AVCOL_SPC_BT709);
    if (!is_rgb && (full || luma != av_csp_luma_coeffs_from_avcsp(AVCOL_SPC_BT709))) {
        const double kr = av_q2d(luma->cr), kb = av_q2d(luma->cb), unit = 1 << (s->depth - 8);
        const double y  = (kr * r + (1 - kr - kb) * g + kb * b) / 255, swing = full ? max : 224 * unit;

        color[0] = lrint(full ? y * max : (16 + 219 * y) * unit);
        color[1] = av_clip(lrint(128 * unit + swing * (b / 255.0 - y) / (2 - 2 * kb)), 0, max);
        color[2] = av_clip(lrint(128 * unit + swing * (r / 255.0 - y) / (2 - 2 * kr)), 0, max);
    }

    for (int i = 0; i < desc->nb_components; i++)
        s->planes[desc->comp[i].plane].fill[desc->comp[i].offset / s->sample_size] = color[i] << s->shift;
}

static int same_buffers(const AVFrame *a, const AVFrame *b)
{
    return !memcmp(a->data, b->data, sizeof(a->data)) && !memcmp(a->linesize, b->linesize, sizeof(a->linesize));
}

static int same_content(const AVFrame *a, const AVFrame *b)
{
    /* Holding a reference keeps a buffer from being rewritten. */
    if (same_buffers(a, b))
        return 1;
    for (int p = 0; p < av_pix_fmt_count_planes(a->format); p++) {
        const int bytes = av_image_get_linesize(a->format, a->width, p);

        for (ptrdiff_t y = 0; y < a->height; y++)
            if (memcmp(a->data[p] + y * a->linesize[p], b->data[p] + y * b->linesize[p], bytes))
                return 0;
    }
    return 1;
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
    int ret;

    if (FFMAX(source.src_size[0], source.src_size[1]) > REMAP_MAX_SIZE &&
        !(s->nb_maps && s->kind == REMAP_KIND_PIXEL &&
          frames[0]->format == AV_PIX_FMT_GRAY16 && frames[1]->format == AV_PIX_FMT_GRAY16)) {
        av_log(ctx, AV_LOG_ERROR, "A source of over %d pixels in one direction only works with "
               "gray16 maps of coordinates.\n", REMAP_MAX_SIZE);
        return AVERROR(EINVAL);
    }

    if (!s->nb_maps) {
        ff_remap_projection_init(&projection, &s->lens, &s->view, source.src_size, source.size);
        source.projection = &projection;
    }
    s->compiled_view = s->view;

    ret = ff_remap_map_compile(&s->map, &source, &s->geometry, &s->map_dsp);
    if (ret >= 0 && s->map_changed)
        ret = s->map_changed(ctx);
    if (ret < 0) {
        /* So that it is tried again. */
        s->map.geometry.src_size[0] = 0;
        return ret;
    }
    av_log(ctx, AV_LOG_VERBOSE, "Compiled the map to %zu bytes, %.3f a pixel.\n",
           s->map.size, (double)s->map.size / source.size[0] / source.size[1]);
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
        const AVFilterLink *link = ctx->inputs[i + 1];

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
        changed = changed || !s->map_frames[i] || !same_content(frames[i], s->map_frames[i]);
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

static int process_frame(FFFrameSync *fs)
{
    AVFilterContext *ctx  = fs->parent;
    RemapContext *s       = ctx->priv;
    AVFilterLink *outlink = ctx->outputs[0];
    AVFrame *in, *out;
    int ret;

    if ((ret = ff_framesync_get_frame(fs, 0, &in, 0)) < 0 ||
        (ret = update_map(ctx, in)) < 0)
        return ret;

    update_fill(s, in);

    if (s->get_output)
        ret = s->get_output(ctx, &out);
    else if (!(out = ff_get_video_buffer(outlink, outlink->w, outlink->h)))
        ret = AVERROR(ENOMEM);
    if (ret < 0)
        return ret;

    if ((ret = av_frame_copy_props(out, in)) < 0 ||
        (ret = s->render(ctx, out, in)) < 0) {
        av_frame_free(&out);
        return ret;
    }
    if (out->width != in->width || out->height != in->height)
        av_frame_side_data_remove_by_props(&out->side_data, &out->nb_side_data,
                                           AV_SIDE_DATA_PROP_SIZE_DEPENDENT);
    out->pts      = av_rescale_q(fs->pts, fs->time_base, outlink->time_base);
    out->duration = av_rescale_q(in->duration, ctx->inputs[0]->time_base, outlink->time_base);

    return ff_filter_frame(outlink, out);
}

int ff_remap_config_output(AVFilterLink *outlink, enum AVPixelFormat format)
{
    AVFilterContext *ctx = outlink->src;
    RemapContext *s      = ctx->priv;
    AVFilterLink *source = ctx->inputs[0];
    AVFilterLink *xlink  = ctx->inputs[!!s->nb_maps], *ylink = ctx->inputs[s->nb_maps];
    const int *calibrated = s->lens.size;
    int whole_pixels, ret;

    if (xlink->w != ylink->w || xlink->h != ylink->h) {
        av_log(ctx, AV_LOG_ERROR, "The xmap input is %dx%d but the ymap input is %dx%d. "
               "Both must have the same size.\n", xlink->w, xlink->h, ylink->w, ylink->h);
        return AVERROR(EINVAL);
    }
    if (calibrated[0] && fabs((double)source->w * calibrated[1] / source->h / calibrated[0] - 1) > 0.005)
        av_log(ctx, AV_LOG_WARNING, "The video is %dx%d but the calibration is for %dx%d, another aspect "
               "ratio. It is stretched to fit, which is wrong if the camera crops instead.\n",
               source->w, source->h, calibrated[0], calibrated[1]);

    describe_planes(s, format);
    outlink->w = s->size[0] ? s->size[0] : xlink->w;
    outlink->h = s->size[1] ? s->size[1] : xlink->h;
    ret = av_image_check_size(outlink->w, outlink->h, 0, ctx);
    if (ret < 0)
        return ret;

    /* Then all methods give the same, and nearest is fastest. */
    whole_pixels = s->nb_maps && xlink->format == AV_PIX_FMT_GRAY16 && ylink->format == AV_PIX_FMT_GRAY16 &&
                   outlink->w == xlink->w && outlink->h == xlink->h && !s->planes[1].grid;
    s->method          = whole_pixels ? REMAP_INTERP_NEAR : s->interp;
    s->geometry.bits   = s->method == REMAP_INTERP_NEAR ? 0 : REMAP_FRAC_BITS;
    s->geometry.margin = s->method == REMAP_INTERP_LANCZOS ? 3 : s->method == REMAP_INTERP_CUBIC;
    s->geometry.border = s->border;

    outlink->sample_aspect_ratio        = source->sample_aspect_ratio;
    ff_filter_link(outlink)->frame_rate = ff_filter_link(source)->frame_rate;

    ret = ff_framesync_init(&s->fs, ctx, 1 + s->nb_maps);
    if (ret < 0)
        return ret;

    for (int i = 0; i <= s->nb_maps; i++) {
        s->fs.in[i].time_base = ctx->inputs[i]->time_base;
        s->fs.in[i].sync      = i ? 1 : 2;
        s->fs.in[i].before    =
        s->fs.in[i].after     = i ? EXT_INFINITY : EXT_STOP;
    }
    s->fs.on_event = process_frame;

    ret = ff_framesync_configure(&s->fs);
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
