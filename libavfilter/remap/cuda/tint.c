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

#include "libavutil/common.h"

#include "describe.h"
#include "fields.h"
#include "tint.h"

#define BLOCK_W 64
#define BLOCK_H 4

int ff_remap_cuda_tint(RemapCUDATinter *t, RemapCUDADevice *d, RemapCUDAFrame *frame,
                       const RemapPlan *plan, AVFrame *const *sources)
{
    RemapCUDAShape shape = { .blocks = { 1, 1, plan->nb_layers }, .threads = { BLOCK_W, BLOCK_H } };
    RemapTinting tinting = { 0 };
    RemapMetering metering;

    ff_remap_describe_metering(&metering, plan, sources, plan->stored);
    for (int i = 0; i < plan->nb_layers; i++) {
        const RemapLayer *layer = &plan->layers[i];
        const int *size         = metering.pictures[i][1].size;
        int ret;

        if (!(plan->present >> i & 1))
            continue;
        ret = ff_remap_cuda_match_frame(d, &t->frames[i], sources[layer->input], plan->stored);
        if (ret < 0)
            return ret;
        for (int p = 1; p < frame->nb_planes; p++)
            frame->layers[i].planes[p] = ff_remap_cuda_find_source(plan, layer, t->frames[i], p);
        for (int c = 0; c < 2; c++)
            shape.blocks[c] = FFMAX(shape.blocks[c], (size[c] - 1) / shape.threads[c] + 1);
    }
    ff_remap_describe_tinting(&tinting, plan, t->frames, plan->stored);
    return ff_remap_cuda_launch(d, t->kernel, &shape,
                                (void *[]){ &metering, &tinting, &frame->meter });
}
