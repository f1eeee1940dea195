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
 * Open, run and close a pipeline while another thread captures a CUDA graph.
 */

#include <stdio.h>
#include <string.h>

#include "config.h"

#include "libavutil/cuda_scope.h"

#include "capture.h"
#include "pipeline.h"

/** @return a checksum of the pictures */
static uint32_t run(char **argv)
{
    Pipeline p = {
        .input        = argv[1],
        .decoder_name = strcmp(argv[2], "hwaccel") ? argv[2] : NULL,
        .filters      = argv[3],
        .encoder_name = argv[4],
    };
    AVFrame *frame = av_frame_alloc(), *host = av_frame_alloc();
    uint32_t checksum = 0;
    int ret, mode = 0;

    EXPECT(frame && host);
    EXPECT_OK(av_hwdevice_ctx_set_cuda(&p.device, app.ctx, app.stream, 0));
    EXPECT_OK(pipeline_open(&p));
    while ((ret = pipeline_read(&p, frame)) >= 0) {
        EXPECT_OK(av_hwframe_transfer_data(host, frame, 0));
        checksum = 31 * checksum + capture_checksum(host);
        av_frame_unref(frame);
        av_frame_unref(host);
    }
    EXPECT(ret == AVERROR_EOF);
    av_frame_free(&frame);
    av_frame_free(&host);
    av_buffer_unref(&p.device);
    pipeline_close(&p);

    /* The thread is left in the default mode. */
    EXPECT(ff_cuda_load_exchange_mode(app.cu)(&mode) == CUDA_SUCCESS && !mode);
    return checksum;
}

int main(int argc, char **argv)
{
    uint32_t alone;

    if (argc < 4) {
        fprintf(stderr, "Usage: %s INPUT hwaccel|DECODER FILTERS [ENCODER]\n", argv[0]);
        return 1;
    }
    app_open();
    alone = run(argv);
#if HAVE_THREADS
    app_begin_graph();
    EXPECT(run(argv) == alone);
    app_end_graph();
#endif
    EXPECT(!app.nb_errors);
    app_close();
    return 0;
}
