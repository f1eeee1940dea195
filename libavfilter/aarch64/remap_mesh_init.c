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
#include "libavfilter/remap/compile/mesh.h"

static_assert(REMAP_PATCH_DEGREE == 6 && REMAP_PATCH_TILES == 16, "see remap_mesh_neon.S");

void ff_remap_quadratics_neon(RemapQuadratics *dst, const float *row, const RemapTileScale *scale,
                              const float *xs, int count);
void ff_remap_evaluate_neon(float *dst, const RemapSurface *surface, const RemapEvaluation *at);

av_cold void ff_remap_mesh_dsp_init_aarch64(RemapMeshDSPContext *dsp)
{
    if (have_neon(av_get_cpu_flags())) {
        dsp->quadratics = ff_remap_quadratics_neon;
        dsp->evaluate   = ff_remap_evaluate_neon;
    }
}
