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
 * Take rays through each lens model to a pixel, and back.
 */

#include <math.h>
#include <stdio.h>

#include "libavutil/mathematics.h"

#include "libavfilter/remap/geometry/lens.h"
#include "libavfilter/remap/geometry/matrix.h"

/* The first coefficients of the models that cannot have any small ones there. */
static const double leading[REMAP_NB_MODELS][2] = {
    [REMAP_MODEL_MEI]           = {  1.6, -0.1 },
    [REMAP_MODEL_DOUBLE_SPHERE] = { -0.2,  0.6 },
    [REMAP_MODEL_EUCM]          = {  0.6,  1.1 },
    [REMAP_MODEL_THETA_POLY]    = {  1,   -0.1 },
};

static int test(enum RemapModel id, int nb_coeffs)
{
    const RemapLensModel *model = &ff_remap_lens_models[id];
    const double widest         = id == REMAP_MODEL_PINHOLE ? 1.3 : M_PI;
    RemapLens lens = { .model = id, .camera = { 500, 3, 320, 0, 490, 240, 0, 0, 1 } };

    for (int i = 0; i < nb_coeffs; i++)
        lens.coeffs[i] = i < 2 && leading[id][i] ? leading[id][i]
                                                 : (i % 2 ? 0.05 : -0.1) / (1 + i * i);
    ff_remap_lens_prepare(&lens);

    for (int i = 0; i < 100; i++) {
        const double angle  = fmin(lens.max_angle, widest) * i / 100;
        const double ray[3] = { sin(angle) * cos(i), sin(angle) * sin(i), cos(angle) };
        double pixel[2], back[3];
        int is_found;

        ff_remap_lens_to_pixel(&lens, ray, pixel);
        is_found = ff_remap_lens_find_ray(&lens, pixel, back);
        for (int c = 0; c < 3; c++) {
            if (!is_found || !(fabs(back[c] / remap_vector_length(back) - ray[c]) < 1e-6)) {
                printf("%s with %d coefficients misses the ray at %g radians.\n",
                       model->name, nb_coeffs, angle);
                return 1;
            }
        }
    }
    return 0;
}

int main(void)
{
    int failed = 0;

    for (int id = REMAP_MODEL_AUTO + 1; id < REMAP_NB_MODELS; id++)
        for (const int *count = ff_remap_lens_models[id].nb_coeffs; *count; count++)
            failed |= test(id, *count);
    return failed;
}
