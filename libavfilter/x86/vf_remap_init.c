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
#include "libavutil/common.h"
#include "libavutil/cpu.h"
#include "libavutil/x86/cpu.h"
#include "libavfilter/remap/cpu/dsp.h"

/* Nearest sampling is a load and a store for each pixel, which C does as fast. */
#define INTERPOLATING(F) REMAP_PIXEL_SIZES(F, 2) REMAP_PIXEL_SIZES(F, 4) REMAP_PIXEL_SIZES(F, 8)

#define DECLARE_SAMPLE(taps, size, n) remap_sample_func ff_remap_sample##taps##_##size##x##n##_avx2;
#define SET_SAMPLE(taps, size, n) \
    dsp->sample[av_log2(taps)][size - 1][n - 1] = ff_remap_sample##taps##_##size##x##n##_avx2;

INTERPOLATING(DECLARE_SAMPLE)
remap_locate_func ff_remap_locate_smooth_avx2, ff_remap_locate_delta_avx2,
                  ff_remap_locate_raw_avx2;
remap_level_func ff_remap_level1_1_avx2, ff_remap_level1_2_avx2, ff_remap_level2_1_avx2,
                 ff_remap_level2_2_avx2, ff_remap_sloped2_1_avx2, ff_remap_sloped2_2_avx2;
remap_weigh_func ff_remap_weigh8_avx2, ff_remap_weigh16_avx2, ff_remap_weigh32_avx2;
remap_weigh_bytes_func ff_remap_weigh_bytes_avx2;
remap_decimate_func ff_remap_decimate1_avx2, ff_remap_decimate2_avx2, ff_remap_decimate4_avx2;
remap_stream_func ff_remap_stream_avx2;
remap_transpose_func ff_remap_transpose1_avx2, ff_remap_transpose2_avx2;
void ff_remap_end_streaming_avx2(void);

remap_boxed_func ff_remap_boxed1_1x1_avx512icl, ff_remap_boxed1_1x2_avx512icl,
                 ff_remap_boxed1_1x3_avx512icl, ff_remap_boxed1_1x4_avx512icl,
                 ff_remap_boxed2_1x1_avx512icl, ff_remap_boxed2_1x2_avx512icl,
                 ff_remap_boxed2_1x3_avx512icl, ff_remap_boxed2_1x4_avx512icl,
                 ff_remap_boxed2_2x1_avx512icl, ff_remap_boxed2_2x2_avx512icl;
remap_boxed_func ff_remap_boxed4_1x1_avx512icl, ff_remap_boxed4_1x2_avx512icl,
                 ff_remap_boxed4_1x3_avx512icl, ff_remap_boxed4_1x4_avx512icl;
remap_average_func ff_remap_average1_avx512icl, ff_remap_average2_avx512icl,
                   ff_remap_average3_avx512icl, ff_remap_average4_avx512icl;

av_cold void ff_remap_dsp_init_x86(RemapDSPContext *dsp)
{
#if ARCH_X86_64 && HAVE_AVX2_EXTERNAL
    if (EXTERNAL_AVX2_FAST(av_get_cpu_flags())) {
        dsp->locate[REMAP_TILE_SMOOTH] = ff_remap_locate_smooth_avx2;
        dsp->locate[REMAP_TILE_DELTA]  = ff_remap_locate_delta_avx2;
        dsp->locate[REMAP_TILE_RAW]    = ff_remap_locate_raw_avx2;

        INTERPOLATING(SET_SAMPLE)

        dsp->level[0][0] = ff_remap_level1_1_avx2;
        dsp->level[0][1] = ff_remap_level1_2_avx2;
        dsp->level[1][0] = ff_remap_level2_1_avx2;
        dsp->level[1][1] = ff_remap_level2_2_avx2;
        dsp->sloped[0]   = ff_remap_sloped2_1_avx2;
        dsp->sloped[1]   = ff_remap_sloped2_2_avx2;

        dsp->transpose[0] = ff_remap_transpose1_avx2;
        dsp->transpose[1] = ff_remap_transpose2_avx2;

        dsp->weigh[0] = ff_remap_weigh8_avx2;
        dsp->weigh[1] = ff_remap_weigh16_avx2;
        dsp->weigh[2] = ff_remap_weigh32_avx2;

        dsp->weigh_bytes = ff_remap_weigh_bytes_avx2;
        dsp->decimate[0] = ff_remap_decimate1_avx2;
        dsp->decimate[1] = ff_remap_decimate2_avx2;
        dsp->decimate[2] = ff_remap_decimate4_avx2;

        dsp->stream        = ff_remap_stream_avx2;
        dsp->end_streaming = ff_remap_end_streaming_avx2;
    }
#endif
#if ARCH_X86_64 && HAVE_AVX512ICL_EXTERNAL
    if (EXTERNAL_AVX512ICL(av_get_cpu_flags())) {
        dsp->boxed[0][0][0] = ff_remap_boxed1_1x1_avx512icl;
        dsp->boxed[0][0][1] = ff_remap_boxed1_1x2_avx512icl;
        dsp->boxed[0][0][2] = ff_remap_boxed1_1x3_avx512icl;
        dsp->boxed[0][0][3] = ff_remap_boxed1_1x4_avx512icl;
        dsp->boxed[1][0][0] = ff_remap_boxed2_1x1_avx512icl;
        dsp->boxed[1][0][1] = ff_remap_boxed2_1x2_avx512icl;
        dsp->boxed[1][0][2] = ff_remap_boxed2_1x3_avx512icl;
        dsp->boxed[1][0][3] = ff_remap_boxed2_1x4_avx512icl;
        dsp->boxed[1][1][0] = ff_remap_boxed2_2x1_avx512icl;
        dsp->boxed[1][1][1] = ff_remap_boxed2_2x2_avx512icl;
        dsp->boxed[2][0][0] = ff_remap_boxed4_1x1_avx512icl;
        dsp->boxed[2][0][1] = ff_remap_boxed4_1x2_avx512icl;
        dsp->boxed[2][0][2] = ff_remap_boxed4_1x3_avx512icl;
        dsp->boxed[2][0][3] = ff_remap_boxed4_1x4_avx512icl;

        dsp->average[0] = ff_remap_average1_avx512icl;
        dsp->average[1] = ff_remap_average2_avx512icl;
        dsp->average[2] = ff_remap_average3_avx512icl;
        dsp->average[3] = ff_remap_average4_avx512icl;
    }
#endif
}
