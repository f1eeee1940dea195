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

#include <string.h>

#include "libavutil/common.h"

#include "libavfilter/remap/plan/grids.h"

#include "compiler.h"
#include "fit_params.h"

int ff_remap_cuda_send(RemapCUDACompiler *c, CUdeviceptr dst, const void *src, size_t size)
{
    RemapCUDAChunk chunk = { { 0 } };
    int ret = 0;

    for (size_t done = 0; ret >= 0 && done < size; done += sizeof(chunk)) {
        const int part             = FFMIN(size - done, sizeof(chunk));
        const RemapCUDAShape shape = { .blocks = { 1, 1, 1 }, .threads = { part / 4, 1 } };
        CUdeviceptr place          = dst + done;

        memcpy(&chunk, (const uint8_t *)src + done, part);
        ret = ff_remap_cuda_launch(c->device, c->unpack, &shape, (void *[]){ &place, &chunk });
    }
    return ret;
}

int ff_remap_cuda_prepare_map(RemapCUDACompiler *c, int layer, const RemapMap *map)
{
    const size_t weights_size = map->grids[0].first_tile * sizeof(RemapTile);
    const int ret = ff_remap_cuda_allocate(c->device, &c->maps[layer], ff_remap_map_max_size(map));

    return ret < 0 ? ret : ff_remap_cuda_send(c, c->maps[layer], map->data, weights_size);
}
