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

#include "libavutil/aarch64/cpu.h"
#include "libavutil/attributes.h"
#include "libavutil/cpu.h"
#include "libavfilter/remap/cpu/resize_dsp.h"

static_assert(offsetof(RemapAcross, starts) == 24 && offsetof(RemapClose, spacing) == 48,
              "see vf_remap_resize_neon.S");

remap_across_func ff_remap_across_bytes_neon, ff_remap_across_words_neon;
remap_close_func ff_remap_across_close_neon;
remap_down_func ff_remap_down_bytes_neon, ff_remap_down_words_neon;

av_cold void ff_remap_resize_dsp_init_aarch64(RemapResizeDSPContext *dsp)
{
    if (have_neon(av_get_cpu_flags())) {
        dsp->across[REMAP_BYTES] = ff_remap_across_bytes_neon;
        dsp->across[REMAP_WORDS] = ff_remap_across_words_neon;
        dsp->across_close        = ff_remap_across_close_neon;
        dsp->down[REMAP_BYTES]   = ff_remap_down_bytes_neon;
        dsp->down[REMAP_WORDS]   = ff_remap_down_words_neon;
    }
}
