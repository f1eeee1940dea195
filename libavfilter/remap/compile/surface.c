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

#include "libavutil/macros.h"
#include "libavutil/mathematics.h"

#include "surface.h"

#define DEGREE   REMAP_PATCH_DEGREE
#define NB_NODES REMAP_SURFACE_NODES

/* Rounding to floats loses this part of a polynomial's range. */
#define FLOAT_ERROR (1.0 / (1 << 22))

void ff_remap_nodes_init(RemapNodes *n)
{
    const int last = NB_NODES - 1;

    for (int k = 0; k <= last; k++) {
        n->places[k] = cos(M_PI * k / last);
        for (int i = 0; i < NB_NODES / 2; i++)
            n->weights[k][i] = cos(M_PI * i * k / last) * 2 / last /
                               (i ? 1 : 2) / (k % last ? 1 : 2);
    }
}

/** Turn each row of values into a Chebyshev series, and transpose. Twice, that does both axes. */
static void to_series(double out[][NB_NODES], const double in[][NB_NODES], const RemapNodes *n)
{
    for (int row = 0; row < NB_NODES; row++) {
        /* The nodes are symmetric, and each term is even or odd. */
        double parts[2][NB_NODES / 2];

        for (int i = 0; i < NB_NODES / 2; i++) {
            parts[0][i] = in[row][i] + in[row][NB_NODES - 1 - i];
            parts[1][i] = in[row][i] - in[row][NB_NODES - 1 - i];
        }
        for (int k = 0; k < NB_NODES; k++) {
            const double *w = n->weights[k], *part = parts[k % 2];

            out[k][row] = w[0] * part[0] + w[1] * part[1] + (w[2] * part[2] + w[3] * part[3]);
        }
    }
}

/** The same from series to polynomials, with the terms up to the degree. */
static void to_powers(double out[][NB_NODES], const double in[][NB_NODES])
{
    /* [k][i] is the coefficient of x^i in the Chebyshev polynomial of degree k. */
    static const double chebyshev[DEGREE + 1][DEGREE + 1] = {
        { 1 }, { 0, 1 }, { -1, 0, 2 }, { 0, -3, 0, 4 }, { 1, 0, -8, 0, 8 }, { 0, 5, 0, -20, 0, 16 },
        { -1, 0, 18, 0, -48, 0, 32 },
    };

    REMAP_UNROLL
    for (int row = 0; row <= DEGREE; row++) {
        REMAP_UNROLL
        for (int i = 0; row + i <= DEGREE; i++) {
            out[i][row] = 0;
            for (int k = i; row + k <= DEGREE; k += 2)
                out[i][row] += chebyshev[k][i] * in[row][k];
        }
    }
}

double ff_remap_fit_surface(RemapSurface *surface, double *range, const RemapNodes *n,
                            double values[][NB_NODES], const int half[2])
{
    /* How many ways there are to choose 4 of a term's factors. */
    static const int fourths[DEGREE + 1] = { 0, 0, 0, 0, 1, 5, 15 };
    double spare[NB_NODES][NB_NODES], scales[2][DEGREE + 1] = { { 1 }, { 1 } };
    double error = 0, rest = 0;

    to_series(spare, values, n);
    to_series(values, spare, n);
    for (int i = 0; i < NB_NODES; i++)
        for (int j = DEGREE + 1 - i; j < NB_NODES; j++)
            error += fabs(values[i][j]);
    to_powers(spare, values);
    to_powers(values, spare);

    for (int c = 0; c < 2; c++)
        for (int i = 1; i <= DEGREE; i++)
            scales[c][i] = scales[c][i - 1] * (1.0 / half[c]);
    *range = 0;
    for (int i = 0; i <= DEGREE; i++) {
        for (int j = !i; i + j <= DEGREE; j++) {
            const double size = fabs(values[i][j]), scale = scales[0][i] * scales[1][j];

            /* Mere noise would end as subnormal floats, which are slow. */
            surface->terms[i][j] = size > 1e-9 && size < 1e9 ? values[i][j] * scale : 0;
            *range += size;
            rest   += size * fourths[i + j];
        }
    }
    /* This also takes the place of NaN. */
    surface->error = fmin(error + *range * FLOAT_ERROR, 1);
    surface->rest  = fmin(rest, 1e9) * FFMAX(scales[0][4], scales[1][4]);
    return values[0][0];
}
