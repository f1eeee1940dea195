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
 * The kernels that render with one method, for each layout of the planes.
 */

#ifndef AVFILTER_REMAP_CUDA_KERNELS_CUH
#define AVFILTER_REMAP_CUDA_KERNELS_CUH

#include "render.cuh"

/* For the usual formats. */
#define FUSED(name, LumaLayout, ChromaLayout, chroma_planes, taps)          \
REMAP_KERNEL(name)                                                          \
{                                                                           \
    render_fused<LumaLayout, ChromaLayout, chroma_planes, taps>(map, a, b); \
}

template <typename Plane>
REMAP_INLINE void render_plane(const unsigned char *map, const RemapCUDAGrid &grid)
{
    Plane::render(grid, map, Plane::first_row());
}

template <typename T>
REMAP_INLINE T pick(T a, T b, T c, T d)
{
    return blockIdx.z == 0 ? a : blockIdx.z == 1 ? b : blockIdx.z == 2 ? c : d;
}

/* Field by field, since picking a whole parameter would put it on the stack. */
#define PICK(field) grid.field = pick(a.field, b.field, c.field, d.field)

/** Whether the pixels of all planes have the same size. */
enum Steps { SAME_STEPS, OWN_STEPS };

/** Each grid is one plane, which blockIdx.z picks. */
template <Steps steps>
REMAP_INLINE RemapCUDAGrid pick_grid(const RemapCUDAGrid &a, const RemapCUDAGrid &b,
                                     const RemapCUDAGrid &c, const RemapCUDAGrid &d)
{
    RemapCUDAGrid grid = a;

    PICK(planes[0].src.base);
    PICK(planes[0].src.first);
    PICK(planes[0].src.pitch);
    PICK(planes[0].dst.base);
    PICK(planes[0].dst.first);
    PICK(planes[0].dst.pitch);
    if (steps == OWN_STEPS) {
        PICK(planes[0].src.step);
        PICK(planes[0].dst.step);
    }
    PICK(planes[0].fill);
    PICK(w);
    PICK(h);
    PICK(src_w);
    PICK(src_h);
    PICK(tiles_x);
    PICK(tiles_y);
    PICK(first_tile);
    return grid;
}

/* For all the rest. */
#define PLANAR(name, Layout, steps, taps)                                               \
REMAP_KERNEL(name)                                                                      \
{                                                                                       \
    const RemapCUDAGrid grid = pick_grid<steps>(a, b, c, d);                            \
                                                                                        \
    render_plane<Renderer<Layout, ONE_PLANE, taps>>(map, grid);                         \
}

#define SEMIPLANAR(name, LumaLayout, ChromaLayout, taps)                                \
REMAP_KERNEL(name)                                                                      \
{                                                                                       \
    if (!blockIdx.z)                                                                    \
        render_plane<Renderer<LumaLayout, ONE_PLANE, taps>>(map, a);                    \
    else                                                                                \
        render_plane<Renderer<ChromaLayout, ONE_PLANE, taps>>(map, b);                  \
}

#define COMMON_KERNELS(method, taps)                                    \
    FUSED(method##_rgb32, FourBytes, FourBytes, NO_PLANE, taps)         \
    PLANAR(method##_planar8,  OneByte, SAME_STEPS, taps)                \
    PLANAR(method##_planar16, OneWord, SAME_STEPS, taps)                \
    SEMIPLANAR(method##_semiplanar16, OneWord, TwoWords, taps)

/* For one or two taps. */
#define NARROW_KERNELS(method, taps)                                    \
    COMMON_KERNELS(method, taps)                                        \
    FUSED(method##_yuv420p, OneByte,  OneByte,    TWO_PLANES, taps)     \
    FUSED(method##_nv12,    OneByte,  TwoBytes,   ONE_PLANE,  taps)     \
    FUSED(method##_p010,    P010Luma, P010Chroma, ONE_PLANE,  taps)     \
    FUSED(method##_packed, OneSpacedByte, OneSpacedByte, TWO_PLANES, taps)

#define WIDE_KERNELS(method, taps)                                      \
    COMMON_KERNELS(method, taps)                                        \
    SEMIPLANAR(method##_semiplanar8, OneByte, TwoBytes, taps)           \
    PLANAR(method##_packed, OneSpacedByte, OWN_STEPS, taps)

#endif /* AVFILTER_REMAP_CUDA_KERNELS_CUH */
