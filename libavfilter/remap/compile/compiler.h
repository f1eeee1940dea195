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
 * Compile a map on several threads. Each takes a band, which is a range of the output's rows.
 */

#ifndef AVFILTER_REMAP_COMPILE_COMPILER_H
#define AVFILTER_REMAP_COMPILE_COMPILER_H

#include "libavfilter/remap/plan/engine.h"

/** Starts zeroed, but for threads. */
typedef struct RemapCompiler {
    RemapThreads threads;
    struct RemapBand *bands;    ///< their memory is kept for the next map
    int nb_bands;
} RemapCompiler;

/** Make the tiles of a band that has just been laid out, and that starts at the output's row y. */
typedef int (*RemapMakeTiles)(const void *opaque, RemapMap *band, int y);

/**
 * The result does not depend on the number of threads.
 *
 * @param map has just been laid out
 */
int ff_remap_compile(RemapCompiler *compiler, RemapMap *map, RemapMakeTiles make_tiles,
                     const void *opaque);

void ff_remap_compiler_uninit(RemapCompiler *compiler);

#endif /* AVFILTER_REMAP_COMPILE_COMPILER_H */
