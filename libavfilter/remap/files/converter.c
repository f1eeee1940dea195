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

#include <string.h>

#include "libavutil/avstring.h"
#include "libavutil/bprint.h"
#include "libavutil/log.h"

#include "converter.h"

/** @param kind what the file may be */
static void suggest(const char *kind, const char *path, const char *output, void *logctx)
{
    AVBPrint quoted;

    av_bprint_init(&quoted, 0, AV_BPRINT_SIZE_UNLIMITED);
    av_bprint_escape(&quoted, path, NULL, AV_ESCAPE_MODE_QUOTE, 0);
    av_log(logctx, AV_LOG_ERROR, "If it is %s, convert it first:\n    remap-calibration %s -o %s\n",
           kind, quoted.str, output);
    av_bprint_finalize(&quoted, NULL);
}

/** @param budget how many more nodes may be looked at */
static int has_key(const RemapNode *parent, const char *key, int *budget)
{
    for (const RemapNode *node = parent->child; node && --*budget > 0; node = node->next)
        if ((node->key && !strcmp(node->key, key)) || has_key(node, key, budget))
            return 1;
    return 0;
}

void ff_remap_suggest_converter(const char *path, const RemapNode *root, void *logctx)
{
    const char *dot  = strrchr(path, '.'), *suffix = dot ? dot + 1 : "";
    const char *kind = NULL;
    int budget       = 1000;

    /* A whole project may be too large to be read, and then only its name is known. */
    if (av_match_name(suffix, "xml") && (!root || has_key(root, "f", &budget)))
        kind = "a file of Metashape";
    if (av_match_name(suffix, "json") && (!root || has_key(root, "projection_type", &budget)))
        kind = "a file of OpenSfM or OpenDroneMap";
    if (!av_match_name(suffix, "json,xml,yaml,yml"))
        kind = "a file of NumPy, COLMAP, KITTI or Hugin, or an INI file";
    if (kind)
        suggest(kind, path, "converted.json", logctx);
}

void ff_remap_suggest_log_converter(const char *path, void *logctx)
{
    suggest("a log of Gyroflow, EuRoC, TUM, phyphox or Sensor Logger", path, "converted.csv",
            logctx);
}
