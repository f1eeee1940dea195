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
 * The formats of cameras in remap and remap_cuda. Packed 4:2:2 must give what yuv422p does.
 */

#include <stdio.h>

#include "libavutil/pixdesc.h"

#include "remap_graph.h"

static AVBufferRef *device;

static AVFrame *upload(const AVFrame *sw)
{
    AVBufferRef *frames = app_frames(device, sw->format, sw->width, sw->height);
    AVFrame *hw         = app_upload(frames, sw);

    av_buffer_unref(&frames);
    hw->chroma_location = sw->chroma_location;
    return hw;
}

static AVFrame *to_planar(const AVFrame *packed)
{
    AVFrame *planar = app_noise(AV_PIX_FMT_YUV422P, packed->width, packed->height, 0);

    for (int c = 0; c < 3; c++) {
        const AVComponentDescriptor *comp = &av_pix_fmt_desc_get(packed->format)->comp[c];

        for (int y = 0; y < packed->height; y++)
            for (int x = 0; x < AV_CEIL_RSHIFT(packed->width, !!c); x++)
                planar->data[c][y * planar->linesize[c] + x] =
                    packed->data[0][y * packed->linesize[0] + x * comp->step + comp->offset];
    }
    planar->chroma_location = packed->chroma_location;
    return planar;
}

/** Filter two frames. This frees the inputs. */
static void capture(Capture *result, const char *name, const char *options, AVFrame *inputs[3])
{
    Graph g;

    *result = (Capture){ 0 };
    EXPECT_OK(open_graph(&g, name, options, inputs));
    for (int n = 0; n < 2; n++)
        feed(&g, inputs, n, result);
    feed(&g, NULL, 0, result);
    avfilter_graph_free(&g.graph);
    capture_finish(result, app.stream);
    EXPECT(result->nb_frames == 2);
    for (int i = 0; i < 3; i++)
        av_frame_free(&inputs[i]);
}

static void trial(enum AVPixelFormat format, int number, const char *out_format)
{
    static const char *const geometries[] = {
        "camera_matrix=60|60|40|30:distortion=-0.3|0|0|0|0:calibration_size=80x60:zoom=0.7",
        "model=dfisheye:fov=200:inputs=2:view=equirect:match_exposure=1",
        "model=c3x2:yaw_expr=50*n",
    };
    const int geometry = number % FF_ARRAY_ELEMS(geometries);
    const int interp = number / FF_ARRAY_ELEMS(geometries) % 4;
    const int is_packed = format != AV_PIX_FMT_GRAY8;
    AVFrame *sw[3] = { NULL }, *hw[3] = { NULL }, *planar[3] = { NULL };
    static Capture expected, actual;
    char options[256];

    snprintf(options, sizeof(options), "%s:size=%dx%d:interp=%d:antialias=%d:fill=%s:out_format=%s",
             geometries[geometry], 20 + below(40), 8 + below(12), interp,
             interp == 1 || (interp == 2 && !geometry),
             is_packed ? "teal" : "0x303030", out_format);
    for (int i = 0; i < (geometry == 1 ? 2 : 1); i++) {
        sw[i] = app_noise(format, 70 + below(30), 50 + below(20), av_lfg_get(&lfg));
        sw[i]->chroma_location = number % 2 ? AVCHROMA_LOC_LEFT : AVCHROMA_LOC_UNSPECIFIED;
        sw[i]->color_range     = is_packed ? AVCOL_RANGE_UNSPECIFIED : AVCOL_RANGE_JPEG;
        hw[i]     = upload(sw[i]);
        planar[i] = is_packed ? to_planar(sw[i]) : NULL;
    }
    fprintf(stderr, "%s %dx%d %s\n",
            av_get_pix_fmt_name(format), sw[0]->width, sw[0]->height, options);

    capture(&expected, "remap",      options, sw);
    capture(&actual,   "remap_cuda", options, hw);
    capture_compare(&actual, &expected);
    if (is_packed) {
        capture(&actual, "remap", options, planar);
        capture_compare(&actual, &expected);
    }
}

static void packed(void)
{
    device = app_device(app.ctx, app.stream);
    av_lfg_init(&lfg, 1);
    for (int i = 0; i < 24; i++)
        trial((i + i / 12) % 2 ? AV_PIX_FMT_YUYV422 : AV_PIX_FMT_UYVY422, i,
              i < 12 ? "none" : i & 2 ? "nv12" : "gbrp");
    av_buffer_unref(&device);
}

static void gray(void)
{
    device = app_device(app.ctx, app.stream);
    av_lfg_init(&lfg, 2);
    for (int i = 0; i < 18; i++)
        trial(AV_PIX_FMT_GRAY8, i, i < 12 ? "none" : i % 2 ? "nv12" : "gbrp");
    av_buffer_unref(&device);
}

static void expect_refusal(enum AVPixelFormat format, const char *options, int crop_left)
{
    AVFrame *sw = app_noise(format, 32, 16, 0), *hw = upload(sw);
    const int nb_errors = app.nb_errors;
    Graph g;
    int ret = open_graph(&g, "remap_cuda", options, &hw);

    hw->pts       = 0;
    hw->crop_left = crop_left;
    av_frame_unref(sw);
    if (ret >= 0 && (ret = av_buffersrc_write_frame(g.sources[0], hw)) >= 0)
        ret = av_buffersink_get_frame(g.sink, sw);
    EXPECT(ret < 0 && app.nb_errors > nb_errors);
    avfilter_graph_free(&g.graph);
    av_frame_free(&sw);
    av_frame_free(&hw);
}

static void refuse(void)
{
    device = app_device(app.ctx, app.stream);
    expect_refusal(AV_PIX_FMT_YUYV422, "fit=crop", 1);
    expect_refusal(AV_PIX_FMT_YUYV422, "fit=crop:enable=0", 0);
    expect_refusal(AV_PIX_FMT_GRAY8,   "fit=crop:fill=red", 0);
    av_buffer_unref(&device);
}

int main(int argc, char **argv)
{
    static const AppCase cases[] = {
        { "packed", packed },
        { "gray",   gray   },
        { "refuse", refuse },
    };

    return app_run_case(cases, FF_ARRAY_ELEMS(cases), argc, argv);
}
