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

#include <math.h>

#include "libavfilter/remap/geometry/matrix.h"

#include "rig_view.h"

/** Find how many pixels the view has along each axis. */
static void find_lengths(double lengths[2], const RemapCanvas *canvas, const RemapRigView *view)
{
    const double period = canvas->faces->chart->period;
    const double sx     = canvas->size[0] / remap_edges_length(&view->edges, 0);
    const double sy     = canvas->size[1] / remap_edges_length(&view->edges, 1);
    double scale        = view->fit == REMAP_FIT_CROP ? fmax(sx, sy) : fmin(sx, sy);

    /* What lies beside the view must not be that view again. */
    if (!view->fit && period)
        scale = fmax(scale, canvas->size[0] / period);
    for (int c = 0; c < 2; c++)
        lengths[c] = view->fit == REMAP_FIT_STRETCH ? canvas->size[c]
                                                    : remap_edges_length(&view->edges, c) * scale;
}

RemapEdges ff_remap_find_shown(const RemapCanvas *canvas, const RemapRigView *view)
{
    RemapEdges shown = { { -0.5, -0.5 }, { canvas->size[0] - 0.5, canvas->size[1] - 0.5 } };
    double lengths[2];

    if (!view->is_used || view->fit != REMAP_FIT_LETTERBOX)
        return shown;
    find_lengths(lengths, canvas, view);
    for (int c = 0; c < 2; c++) {
        shown.min[c] += ff_remap_round_letterbox(&lengths[c], canvas->size[c], view->unit[c]);
        shown.max[c]  = shown.min[c] + lengths[c];
    }
    return shown;
}

void ff_remap_use_rig_view(RemapCanvas *canvas, const RemapRigView *view)
{
    const RemapEdges *edges = &view->edges;
    const RemapEdges shown  = ff_remap_find_shown(canvas, view);
    RemapPlacedFace *face   = canvas->faces;
    double lengths[2];

    find_lengths(lengths, canvas, view);
    for (int c = 0; c < 2; c++) {
        if (view->fit == REMAP_FIT_LETTERBOX)
            lengths[c] = remap_edges_length(&shown, c);
        face->scale[c]  = lengths[c] / remap_edges_length(edges, c);
        face->center[c] = (shown.min[c] + shown.max[c] -
                           (edges->min[c] + edges->max[c]) * face->scale[c]) / 2;
    }
    remap_matrix_invert(canvas->matrix,
                        (double[9])REMAP_CAMERA_MATRIX(face->scale[0],  face->scale[1],
                                                       face->center[0], face->center[1]));
}
