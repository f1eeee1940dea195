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
 * Compile a map on a filter's slice threads.
 */

#ifndef AVFILTER_REMAP_COMPILE_COMPILER_H
#define AVFILTER_REMAP_COMPILE_COMPILER_H

#include "libavfilter/avfilter.h"

#include "mesh.h"

/** Starts zeroed, but for dsp. */
typedef struct RemapCompiler {
    RemapMeshDSPContext dsp;
    /** A band is the rows of the output that one thread compiles. Its memory is kept for the next map. */
    struct RemapBand *bands;
    int nb_bands;
} RemapCompiler;

/**
 * The result does not depend on the number of threads.
 *
 * @param ctx    whose threads to use
 * @param map    has just been laid out
 * @param mapper may be NULL if the mesh has patches, which then take its place
 */
int ff_remap_compile(RemapCompiler *compiler, AVFilterContext *ctx, RemapMap *map,
                     const RemapMapper *mapper, const RemapMesh *mesh);

void ff_remap_compiler_uninit(RemapCompiler *compiler);

#endif /* AVFILTER_REMAP_COMPILE_COMPILER_H */
