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
 * The modules that the engine chooses from.
 *
 * The driver compiles all of a module when it is loaded. So each has one kernel, for one kind
 * of source and one method.
 */

#ifndef AVFILTER_REMAP_CUDA_MODULES_H
#define AVFILTER_REMAP_CUDA_MODULES_H

#include "libavfilter/remap/plan/plan.h"

enum RemapCUDAKernel {
    REMAP_KERNEL_PLAIN,     ///< direct.cu, or staged.cu for a plan that is mixed or converted
    REMAP_KERNEL_AVERAGED,
    REMAP_KERNEL_SURVEY,
    REMAP_KERNEL_METER,
    REMAP_NB_KERNELS
};

typedef struct RemapCUDAModule {
    const char *name;       ///< of its kernel
    const unsigned char *ptx;
    const unsigned *size;
} RemapCUDAModule;

/** Declare the PTX that the build makes under a name. */
#define REMAP_DECLARE_MODULE(name)                           \
    extern const unsigned char ff_remap_##name##_ptx_data[]; \
    extern const unsigned int  ff_remap_##name##_ptx_len;

#define REMAP_MODULE(name) \
    { "remap_" #name, ff_remap_##name##_ptx_data, &ff_remap_##name##_ptx_len }

/** @return NULL if the plan never needs such a kernel */
const RemapCUDAModule *ff_remap_cuda_find_module(const RemapPlan *plan,
                                                 enum RemapCUDAKernel kernel);

#endif /* AVFILTER_REMAP_CUDA_MODULES_H */
