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

#include <assert.h>
#include <stddef.h>

#include "libavutil/aarch64/cpu.h"
#include "libavutil/attributes.h"
#include "libavutil/cpu.h"
#include "libavfilter/remap/cpu/dsp.h"

static_assert(offsetof(RemapTile, poly) == 8 && offsetof(RemapTile, offset) == 56,
              "see remap_tile.S");
static_assert(offsetof(RemapTaps, moved) == 256 && sizeof(RemapTaps) == 288,
              "see vf_remap_neon.S");
static_assert(offsetof(RemapWindow, margin) == 16 && offsetof(RemapWindow, dip) == 24,
              "see vf_remap_neon.S");

remap_locate_func ff_remap_locate_smooth_neon, ff_remap_locate_delta_neon,
                  ff_remap_locate_raw_neon;
remap_sample_func ff_remap_sample2_1x1_neon, ff_remap_sample2_1x2_neon, ff_remap_sample2_1x4_neon;
remap_level_func ff_remap_level2_1_neon, ff_remap_level2_2_neon;

av_cold void ff_remap_dsp_init_aarch64(RemapDSPContext *dsp)
{
    if (have_neon(av_get_cpu_flags())) {
        dsp->locate[REMAP_TILE_SMOOTH] = ff_remap_locate_smooth_neon;
        dsp->locate[REMAP_TILE_DELTA]  = ff_remap_locate_delta_neon;
        dsp->locate[REMAP_TILE_RAW]    = ff_remap_locate_raw_neon;

        dsp->sample[1][0][0] = ff_remap_sample2_1x1_neon;
        dsp->sample[1][0][1] = ff_remap_sample2_1x2_neon;
        dsp->sample[1][0][3] = ff_remap_sample2_1x4_neon;

        dsp->level[1][0] = ff_remap_level2_1_neon;
        dsp->level[1][1] = ff_remap_level2_2_neon;
    }
}
