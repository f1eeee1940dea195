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

#include "libavutil/pixdesc.h"

#include "eyes.h"

/** @param name of the picture, for the message */
static int check_halves(const RemapEyes *eyes, const int size[2], enum AVPixelFormat format,
                        const char *name, void *logctx)
{
    const AVPixFmtDescriptor *desc = av_pix_fmt_desc_get(format);
    const int axis = eyes->packing == REMAP_PACKING_TB;
    const int unit = 2 << (axis ? desc->log2_chroma_h : desc->log2_chroma_w);

    if (size[axis] % unit == 0)
        return 0;
    return REMAP_REFUSE(logctx, "The %s is %dx%d %s. To hold two eyes, its %s must be a multiple "
                        "of %d. Check the options stereo and size%s.\n", name, size[0], size[1],
                        desc->name, axis ? "height" : "width", unit,
                        size[axis] % 2 ? "" : ", or use a format such as yuv444p");
}

av_cold int ff_remap_describe_eyes(RemapSceneParams *params, const RemapJob *job)
{
    for (int i = 0; job->eyes.packing && i < job->nb_sources; i++) {
        int *size     = params->sources[i].size;
        const int ret = check_halves(&job->eyes, size, params->format, "source", params->logctx);

        if (ret < 0)
            return ret;
        for (int c = 0; c < 2; c++)
            size[c] /= remap_source_eyes(&job->eyes, c);
    }
    return 0;
}

av_cold int ff_remap_check_eyes(const RemapScene *scene)
{
    const int size[2] = { remap_output_size(scene, 0), remap_output_size(scene, 1) };

    if (!scene->job->eyes.is_both)
        return 0;
    return check_halves(&scene->job->eyes, size, scene->plan.output.pix_fmt, "output",
                        scene->params.logctx);
}

/** @param format of the frame's samples. The planes of a CUDA frame are addressed like others. */
static int crop_to_half(AVFrame *frame, enum AVPixelFormat format, const RemapEyes *eyes, int half)
{
    const int own_format = frame->format;
    int ret;

    frame->crop_left = frame->crop_right = frame->crop_top = frame->crop_bottom = 0;
    if (eyes->packing == REMAP_PACKING_SBS)
        *(half ? &frame->crop_left : &frame->crop_right) = frame->width / 2;
    else
        *(half ? &frame->crop_top : &frame->crop_bottom) = frame->height / 2;

    frame->format = format;
    ret = av_frame_apply_cropping(frame, AV_FRAME_CROP_UNALIGNED);
    frame->format = own_format;
    return ret;
}

static int get_source(AVFrame **dst, const AVFrame *source, const RemapScene *scene, int half)
{
    const RemapSceneParams *params = &scene->params;
    const RemapEyes *eyes = &scene->job->eyes;
    const int size[2]     = { source->width, source->height };
    const int ret         = check_halves(eyes, size, params->format, "source", params->logctx);

    if (ret < 0)
        return ret;
    *dst = av_frame_clone(source);
    return *dst ? crop_to_half(*dst, params->format, eyes, half) : AVERROR(ENOMEM);
}

int ff_remap_get_eye(RemapEyeFrames *eye, const RemapScene *scene, const RemapFrames *frames,
                     const AVFrame *out, int index)
{
    const RemapEyes *eyes = &scene->job->eyes;
    int ret = 0;

    eye->in.half    = eyes->first ^ index;
    eye->in.clock   = frames->clock;
    /* Each eye moves the gains. */
    eye->in.elapsed = frames->elapsed / (1 + eyes->is_both);
    for (int i = 0; ret >= 0 && i < scene->job->nb_sources; i++)
        if (frames->sources[i])
            ret = get_source(&eye->in.sources[i], frames->sources[i], scene, eye->in.half);
    if (ret < 0)
        return ret;

    eye->out = av_frame_clone(out);
    if (!eye->out)
        return AVERROR(ENOMEM);
    return eyes->is_both ? crop_to_half(eye->out, scene->plan.output.pix_fmt, eyes, index) : 0;
}

void ff_remap_free_eye(RemapEyeFrames *eye)
{
    for (int i = 0; i < REMAP_MAX_LAYERS; i++)
        av_frame_free(&eye->in.sources[i]);
    av_frame_free(&eye->out);
}
