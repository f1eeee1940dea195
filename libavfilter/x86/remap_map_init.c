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

#include "config.h"

#include "libavutil/attributes.h"
#include "libavutil/cpu.h"
#include "libavutil/x86/cpu.h"
#include "libavfilter/remap/compile/dsp.h"

void ff_remap_quantize_avx2(RemapPoint *dst, const float *xs, const float *ys,
                            const RemapLimits *limits, int n);
void ff_remap_widen_avx2(RemapPoint *dst, const uint16_t *xs, const uint16_t *ys,
                         const int ends[2], int n);
int  ff_remap_halve_avx2(RemapPoint *dst, const RemapPoint *src, const RemapSiting *siting, int n);
void ff_remap_bounds_avx2(RemapBounds *bounds, const RemapPoint *points, int h);
void ff_remap_errors_avx2(RemapRange *errors, const RemapPoint *points, const RemapTile *tile,
                          int h);
int  ff_remap_deltas_avx2(int8_t *dst, const RemapPoint *points, const RemapTile *tile,
                          int h, int bits);
void ff_remap_raw_avx2(int *dst, const RemapPoint *points, int h, int bits);
int  ff_remap_whole_deltas_avx2(int8_t *dst, const RemapWholeAxis axes[2]);

av_cold void ff_remap_map_dsp_init_x86(RemapMapDSPContext *dsp)
{
#if ARCH_X86_64 && HAVE_AVX2_EXTERNAL
    if (EXTERNAL_AVX2_FAST(av_get_cpu_flags())) {
        dsp->quantize = ff_remap_quantize_avx2;
        dsp->widen    = ff_remap_widen_avx2;
        dsp->halve    = ff_remap_halve_avx2;
        dsp->bounds   = ff_remap_bounds_avx2;
        dsp->errors   = ff_remap_errors_avx2;
        dsp->deltas   = ff_remap_deltas_avx2;
        dsp->raw      = ff_remap_raw_avx2;

        dsp->whole_deltas = ff_remap_whole_deltas_avx2;
    }
#endif
}
