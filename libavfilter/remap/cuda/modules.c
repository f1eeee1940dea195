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

#include "libavutil/attributes.h"

#include "modules.h"

/* As in formats.cuh. */
enum Format { PLANAR8, PLANAR16, SEMIPLANAR8, SEMIPLANAR16, PACKED422, RGB32, NB_FORMATS };

#define FOR_FORMATS(X, kernel, method)      \
    X(kernel##_planar8_##method)            \
    X(kernel##_planar16_##method)           \
    X(kernel##_semiplanar8_##method)        \
    X(kernel##_semiplanar16_##method)       \
    X(kernel##_packed422_##method)          \
    X(kernel##_rgb32_##method)

#define FOR_INTERPOLATING(X, kernel)        \
    FOR_FORMATS(X, kernel, linear)          \
    FOR_FORMATS(X, kernel, cubic)           \
    FOR_FORMATS(X, kernel, lanczos)

#define FOR_METHODS(X, kernel)              \
    FOR_FORMATS(X, kernel, near)            \
    FOR_INTERPOLATING(X, kernel)

FOR_METHODS(REMAP_DECLARE_MODULE, direct)
FOR_METHODS(REMAP_DECLARE_MODULE, staged)
FOR_INTERPOLATING(REMAP_DECLARE_MODULE, averaged)

#define ENTRY(name) REMAP_MODULE(name),

static const RemapCUDAModule direct[]   = { FOR_METHODS(ENTRY, direct) };
static const RemapCUDAModule staged[]   = { FOR_METHODS(ENTRY, staged) };
static const RemapCUDAModule averaged[] = { FOR_INTERPOLATING(ENTRY, averaged) };

static av_cold enum Format find_format(const RemapPlan *plan)
{
    const RemapFormat *f = &plan->format;

    if (remap_is_packed(plan))
        return PACKED422;
    if (f->planes[0].nb_samples == 4)
        return RGB32;
    if (f->nb_planes == 2)
        return f->sample_size == 1 ? SEMIPLANAR8 : SEMIPLANAR16;
    return f->sample_size == 1 ? PLANAR8 : PLANAR16;
}

av_cold const RemapCUDAModule *ff_remap_cuda_plain_module(const RemapPlan *plan)
{
    const RemapCUDAModule *modules = plan->is_mixed || plan->is_converted ? staged : direct;

    return &modules[plan->method * NB_FORMATS + find_format(plan)];
}

av_cold const RemapCUDAModule *ff_remap_cuda_averaged_module(const RemapPlan *plan)
{
    return &averaged[(plan->method - REMAP_INTERP_LINEAR) * NB_FORMATS + find_format(plan)];
}
