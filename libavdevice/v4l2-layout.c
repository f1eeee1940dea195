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

#include <errno.h>

#include "libavutil/avstring.h"
#include "libavutil/imgutils.h"
#include "libavutil/pixdesc.h"

#include "v4l2-layout.h"

#define FOURCC(name) MKTAG(name[0], name[1], name[2], name[3])

typedef struct Format {
    enum AVPixelFormat pix_fmt;
    /* By name, since older headers do not define them all. */
    char v4l2[5], drm[5];
} Format;

/* In order of preference, with the formats of one AVPixelFormat side by side. */
static const Format formats[] = {
    { AV_PIX_FMT_NV12,    "NV12", "NV12" },
    { AV_PIX_FMT_NV12,    "NM12", "NV12" },
    { AV_PIX_FMT_YUYV422, "YUYV", "YUYV" },
    { AV_PIX_FMT_UYVY422, "UYVY", "UYVY" },
    { AV_PIX_FMT_YUV420P, "YU12", "YU12" },
    { AV_PIX_FMT_YUV420P, "YM12", "YU12" },
    { AV_PIX_FMT_BGR0,    "XR24", "XR24" },
    { AV_PIX_FMT_BGR0,    "BGR4", "XR24" },
    { AV_PIX_FMT_RGB0,    "XB24", "XB24" },
    { AV_PIX_FMT_0RGB,    "BX24", "BX24" },
    { AV_PIX_FMT_0RGB,    "RGB4", "BX24" },
    { AV_PIX_FMT_BGRA,    "AR24", "AR24" },
    { AV_PIX_FMT_RGBA,    "AB24", "AB24" },
    { AV_PIX_FMT_ARGB,    "BA24", "BA24" },
    { AV_PIX_FMT_GRAY8,   "GREY", "R8  " },
};

/* These fields have the same names in both kinds of format. */
#define FIELD(f, name) \
    (V4L2_TYPE_IS_MULTIPLANAR((f)->type) ? (f)->fmt.pix_mp.name : (f)->fmt.pix.name)

/** @return 1 if the device has taken the format, 0 if not, or an error */
static int try_format(struct v4l2_format *fmt, void *logctx, int fd, const Format *format,
                      int width, int height)
{
    const uint32_t fourcc = FOURCC(format->v4l2);
    int ret;

    *fmt = (struct v4l2_format){ .type = fmt->type };
    if (V4L2_TYPE_IS_MULTIPLANAR(fmt->type))
        fmt->fmt.pix_mp = (struct v4l2_pix_format_mplane){
            .width = width, .height = height, .pixelformat = fourcc,
        };
    else
        fmt->fmt.pix = (struct v4l2_pix_format){
            .width = width, .height = height, .pixelformat = fourcc,
        };

    if (ioctl(fd, VIDIOC_S_FMT, fmt) >= 0)
        return FIELD(fmt, pixelformat) == fourcc;
    if ((ret = AVERROR(errno)) == AVERROR(EINVAL))
        return 0;
    av_log(logctx, AV_LOG_ERROR, "ioctl(VIDIOC_S_FMT): %s\n", av_err2str(ret));
    return ret;
}

static int refuse_format(void *logctx, enum AVPixelFormat pix_fmt)
{
    char names[128] = "";
    int is_known    = 0;

    for (int i = 0; i < FF_ARRAY_ELEMS(formats); i++) {
        is_known |= formats[i].pix_fmt == pix_fmt;
        if (!i || formats[i].pix_fmt != formats[i - 1].pix_fmt)
            av_strlcatf(names, sizeof(names), "%s%s", i ? ", " : "",
                        av_get_pix_fmt_name(formats[i].pix_fmt));
    }
    if (is_known)
        av_log(logctx, AV_LOG_ERROR,
               "The device does not give %s. -list_formats raw shows what it does.\n",
               av_get_pix_fmt_name(pix_fmt));
    else if (pix_fmt != AV_PIX_FMT_NONE)
        av_log(logctx, AV_LOG_ERROR, "%s cannot be exported as dma-bufs. These can: %s.\n",
               av_get_pix_fmt_name(pix_fmt), names);
    else
        av_log(logctx, AV_LOG_ERROR,
               "The device has no format that can be exported as dma-bufs: %s.\n", names);
    return AVERROR(EINVAL);
}

/** @return an index into formats */
static int set_format(struct v4l2_format *fmt, void *logctx, int fd, enum AVPixelFormat pix_fmt,
                      int width, int height)
{
    const uint32_t current = ioctl(fd, VIDIOC_G_FMT, fmt) < 0 ? 0 : FIELD(fmt, pixelformat);

    for (int is_current = 1; is_current >= 0; is_current--) {
        for (int i = 0; i < FF_ARRAY_ELEMS(formats); i++) {
            int ret;

            if ((FOURCC(formats[i].v4l2) == current) != is_current ||
                (pix_fmt != AV_PIX_FMT_NONE && pix_fmt != formats[i].pix_fmt))
                continue;
            if ((ret = try_format(fmt, logctx, fd, &formats[i], width, height)))
                return ret < 0 ? ret : i;
        }
    }
    return refuse_format(logctx, pix_fmt);
}

static int find_planes(V4L2Layout *layout, void *logctx, const struct v4l2_format *fmt)
{
    const int is_multiplanar       = V4L2_TYPE_IS_MULTIPLANAR(fmt->type);
    const AVPixFmtDescriptor *desc = av_pix_fmt_desc_get(layout->pix_fmt);
    AVDRMLayerDescriptor *layer    = &layout->layer;
    int64_t end = 0;

    layer->nb_planes   = av_pix_fmt_count_planes(layout->pix_fmt);
    layout->nb_objects = is_multiplanar ? fmt->fmt.pix_mp.num_planes : 1;
    if (layout->nb_objects != 1 && layout->nb_objects != layer->nb_planes) {
        av_log(logctx, AV_LOG_ERROR, "The driver gives %s in %d planes.\n",
               desc->name, layout->nb_objects);
        return AVERROR_INVALIDDATA;
    }

    for (int i = 0; i < layer->nb_planes; i++) {
        const int object     = layout->nb_objects > 1 ? i : 0;
        const int row_size   = av_image_get_linesize(layout->pix_fmt, layout->width, i);
        const int rows       = AV_CEIL_RSHIFT(layout->height, i ? desc->log2_chroma_h : 0);
        const int64_t offset = object ? 0 : end;
        int64_t pitch        = is_multiplanar ? fmt->fmt.pix_mp.plane_fmt[object].bytesperline
                                              : fmt->fmt.pix.bytesperline;

        /* A plane that follows another is padded in proportion. */
        if (i != object)
            pitch = pitch * desc->comp[i].step >> desc->log2_chroma_w;
        end = offset + pitch * rows;
        if (pitch < row_size || end > INT_MAX) {
            av_log(logctx, AV_LOG_ERROR,
                   "The driver gives plane %d a pitch of %"PRId64" for rows of %d bytes.\n",
                   i, pitch, row_size);
            return AVERROR_INVALIDDATA;
        }
        layer->planes[i]      = (AVDRMPlaneDescriptor){ object, offset, pitch };
        layout->sizes[object] = end - pitch + row_size;
    }
    return 0;
}

static int find_field_order(AVCodecParameters *par, void *logctx, int fd,
                            const struct v4l2_format *fmt)
{
    v4l2_std_id std = 0;

    switch (FIELD(fmt, field)) {
    case V4L2_FIELD_NONE:          par->field_order = AV_FIELD_PROGRESSIVE; break;
    case V4L2_FIELD_INTERLACED_TB: par->field_order = AV_FIELD_TT;          break;
    case V4L2_FIELD_INTERLACED_BT: par->field_order = AV_FIELD_BB;          break;
    case V4L2_FIELD_INTERLACED:
        ioctl(fd, VIDIOC_G_STD, &std);
        par->field_order = std & V4L2_STD_NTSC ? AV_FIELD_BB : AV_FIELD_TT;
        break;
    case V4L2_FIELD_SEQ_TB:
    case V4L2_FIELD_SEQ_BT:
        av_log(logctx, AV_LOG_ERROR,
               "The driver stores one field after the other, which DRM cannot describe.\n");
        return AVERROR(ENOSYS);
    }
    return 0;
}

static void find_colors(AVCodecParameters *par, const AVPixFmtDescriptor *desc,
                        const struct v4l2_format *fmt)
{
#ifdef V4L2_MAP_YCBCR_ENC_DEFAULT
    const int space = FIELD(fmt, colorspace);
    int encoding = FIELD(fmt, ycbcr_enc), range = FIELD(fmt, quantization);

    /* FFmpeg knows only one kind of each of these. */
    if (desc->flags & AV_PIX_FMT_FLAG_RGB || desc->nb_components < 3 || !space)
        return;

    if (encoding == V4L2_YCBCR_ENC_DEFAULT)
        encoding = V4L2_MAP_YCBCR_ENC_DEFAULT(space);
    if (range == V4L2_QUANTIZATION_DEFAULT)
        range = V4L2_MAP_QUANTIZATION_DEFAULT(0, space, encoding);

    par->color_range = range == V4L2_QUANTIZATION_FULL_RANGE ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
    switch (encoding) {
    case V4L2_YCBCR_ENC_601:
    case V4L2_YCBCR_ENC_XV601:            par->color_space = AVCOL_SPC_SMPTE170M;  break;
    case V4L2_YCBCR_ENC_709:
    case V4L2_YCBCR_ENC_XV709:            par->color_space = AVCOL_SPC_BT709;      break;
    case V4L2_YCBCR_ENC_BT2020:           par->color_space = AVCOL_SPC_BT2020_NCL; break;
    case V4L2_YCBCR_ENC_BT2020_CONST_LUM: par->color_space = AVCOL_SPC_BT2020_CL;  break;
    case V4L2_YCBCR_ENC_SMPTE240M:        par->color_space = AVCOL_SPC_SMPTE240M;  break;
    }
#endif
}

int ff_v4l2_negotiate_layout(V4L2Layout *layout, AVCodecParameters *par, void *logctx, int fd,
                             enum v4l2_buf_type type, enum AVPixelFormat pix_fmt,
                             int width, int height)
{
    struct v4l2_format fmt = { .type = type };
    const int index = set_format(&fmt, logctx, fd, pix_fmt, width, height);
    int ret;

    if (index < 0)
        return index;
    *layout = (V4L2Layout){
        .pix_fmt      = formats[index].pix_fmt,
        .width        = FIELD(&fmt, width),
        .height       = FIELD(&fmt, height),
        .layer.format = FOURCC(formats[index].drm),
    };
    if (layout->width != width || layout->height != height)
        av_log(logctx, AV_LOG_INFO, "The V4L2 driver changed the video from %dx%d to %dx%d\n",
               width, height, layout->width, layout->height);

    if ((ret = av_image_check_size(layout->width, layout->height, 0, logctx)) < 0 ||
        (ret = find_planes(layout, logctx, &fmt)) < 0 ||
        (ret = find_field_order(par, logctx, fd, &fmt)) < 0)
        return ret;
    find_colors(par, av_pix_fmt_desc_get(layout->pix_fmt), &fmt);
    par->width  = layout->width;
    par->height = layout->height;
    return 0;
}
