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
#include <string.h>

#include "libavutil/common.h"

#include "canvas.h"
#include "matrix.h"

void ff_remap_canvas_init(RemapCanvas *canvas, const RemapProjection *projection, const int size[2], double fov)
{
    RemapPlacedFace *sheet = canvas->sheets;

    *canvas = (RemapCanvas){ REMAP_CANVAS_SHEETS, { size[0], size[1] }, .nb_sheets = projection->nb_faces };
    for (int i = 0; i < projection->nb_faces; i++) {
        ff_remap_place_face(&canvas->sheets[i], projection, i, size, fov);
        /* The corners of a cap are not needed, but taps at its rim reach into them. */
        canvas->sheets[i].radius = 0;
    }

    if (projection == &ff_remap_projections[REMAP_PROJECTION_FLAT]) {
        canvas->type = REMAP_CANVAS_FLAT;
        remap_matrix_invert(canvas->matrix, (double[9]){ sheet->scale[0], 0, sheet->center[0],
                                                         0, sheet->scale[1], sheet->center[1], 0, 0, 1 });
    }
    if (projection == &ff_remap_projections[REMAP_PROJECTION_FISHEYE] || projection == &ff_remap_projections[REMAP_PROJECTION_EQUISOLID])
        sheet->radius = size[0] / 2.0 / sheet->scale[0];
}

int ff_remap_canvas_init_corners(RemapCanvas *canvas, const double rays[4][3], const int size[2])
{
    double three[9], inverse[9], shares[3];

    /* A plane's bottom right is its top right and bottom left, less its top left. So scale
     * those three rays until they add up like that. */
    for (int c = 0; c < 3; c++) {
        three[3 * c]     = -rays[0][c];
        three[3 * c + 1] =  rays[1][c];
        three[3 * c + 2] =  rays[3][c];
    }
    remap_matrix_invert(inverse, three);
    memcpy(shares, rays[2], sizeof(shares));
    remap_matrix_transform(shares, inverse);

    *canvas = (RemapCanvas){ REMAP_CANVAS_CORNERS, { size[0], size[1] } };
    for (int c = 0; c < 3; c++) {
        const double origin = shares[0] * rays[0][c];

        if (!(shares[c] > 1e-6 && shares[c] < 1e6))
            return 0;
        canvas->matrix[3 * c]     = (shares[1] * rays[1][c] - origin) / FFMAX(size[0] - 1, 1);
        canvas->matrix[3 * c + 1] = (shares[2] * rays[3][c] - origin) / FFMAX(size[1] - 1, 1);
        canvas->matrix[3 * c + 2] = origin;
    }
    return 1;
}

void ff_remap_canvas_shift(RemapCanvas *canvas, double latitude, double y)
{
    RemapPlacedFace *sheet = canvas->sheets;
    double point[2];

    sheet->chart->to_point((double[3]){ 0, sin(latitude), cos(latitude) }, point, sheet->half_fov);
    sheet->scale[1]  = sheet->scale[0];
    sheet->center[1] = y - sheet->scale[1] * point[1];
}

const RemapPlacedFace *ff_remap_canvas_find_sheet(const RemapCanvas *canvas, double x, double y)
{
    const RemapPlacedFace *sheet = canvas->sheets;

    x = av_clipd(x, 0, canvas->size[0] - 1);
    y = av_clipd(y, 0, canvas->size[1] - 1);
    while (sheet < canvas->sheets + canvas->nb_sheets - 1 &&
           !(x >= sheet->min[0] && y >= sheet->min[1] && x < sheet->max[0] && y < sheet->max[1]))
        sheet++;
    return sheet;
}
