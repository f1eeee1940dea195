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
 * Consume frames the way that an application may: queue work on the stream and
 * let go of the frame at once, without waiting.
 */

#ifndef TESTS_CUDA_CAPTURE_H
#define TESTS_CUDA_CAPTURE_H

#include "app.h"

#define CAPTURE_MAX_FRAMES 128

typedef struct Capture {
    int nb_frames;
    struct CaptureFrame {
        CUcontext ctx;
        CUdeviceptr copy;   ///< 0 once checksum is known
        enum AVPixelFormat format;
        int w, h;
        uint32_t checksum;
    } frames[CAPTURE_MAX_FRAMES];
} Capture;

/** Of a software frame's sample values, however the format lays them out. */
uint32_t capture_checksum(const AVFrame *frame);

/** Add a software frame, or queue a copy of a CUDA frame on its device's stream. */
void capture_add(Capture *capture, const AVFrame *frame);

/** Fill in the checksums. stream must be ordered after the copies. */
void capture_finish(Capture *capture, CUstream stream);

/** Fail unless two finished captures hold the same frames, and some. */
void capture_compare(const Capture *actual, const Capture *expected);

#endif /* TESTS_CUDA_CAPTURE_H */
