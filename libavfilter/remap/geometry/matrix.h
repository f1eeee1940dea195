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
 * 3x3 matrices, stored row by row.
 */

#ifndef AVFILTER_REMAP_GEOMETRY_MATRIX_H
#define AVFILTER_REMAP_GEOMETRY_MATRIX_H

#include <math.h>
#include <string.h>

/** The initializer of a matrix that scales x and y, and then adds cx and cy. */
#define REMAP_CAMERA_MATRIX(fx, fy, cx, cy) { fx, 0, cx, 0, fy, cy, 0, 0, 1 }

static inline void remap_matrix_identity(double m[9])
{
    for (int i = 0; i < 9; i++)
        m[i] = i % 4 == 0;
}

static inline double remap_matrix_determinant(const double m[9])
{
    return m[0] * (m[4] * m[8] - m[5] * m[7]) - m[1] * (m[3] * m[8] - m[5] * m[6]) +
           m[2] * (m[3] * m[7] - m[4] * m[6]);
}

static inline void remap_matrix_invert(double out[9], const double m[9])
{
    const double determinant = remap_matrix_determinant(m);

    for (int i = 0; i < 9; i++) {
        const int r1 = (i + 1) % 3 * 3, r2 = (i + 2) % 3 * 3;
        const int c1 = (i / 3 + 1) % 3, c2 = (i / 3 + 2) % 3;

        out[i] = (m[r1 + c1] * m[r2 + c2] - m[r1 + c2] * m[r2 + c1]) / determinant;
    }
}

/** Whether a matrix keeps lengths and angles, as far as a few decimals tell. */
static inline int remap_matrix_is_rotation(const double m[9])
{
    double inverse[9];

    remap_matrix_invert(inverse, m);
    for (int i = 0; i < 9; i++)
        if (!(fabs(inverse[i] - m[i % 3 * 3 + i / 3]) < 0.01))
            return 0;
    return remap_matrix_determinant(m) > 0;
}

/** m = a * m */
static inline void remap_matrix_apply(double m[9], const double a[9])
{
    double product[9];

    for (int i = 0; i < 9; i += 3)
        for (int j = 0; j < 3; j++)
            product[i + j] = a[i] * m[j] + a[i + 1] * m[3 + j] + a[i + 2] * m[6 + j];
    memcpy(m, product, sizeof(product));
}

/** v = m * v */
static inline void remap_matrix_transform(double v[3], const double m[9])
{
    const double x = v[0], y = v[1], z = v[2];

    for (int i = 0; i < 3; i++)
        v[i] = m[3 * i] * x + m[3 * i + 1] * y + m[3 * i + 2] * z;
}

/** Follow m by a rotation about the x (0), y (1) or z (2) axis. */
static inline void remap_matrix_rotate(double m[9], int axis, double radians)
{
    const int a = (axis + 1) % 3, b = (axis + 2) % 3;
    double r[9] = { 0 };

    r[4 * axis]  = 1;
    r[4 * a]     = r[4 * b] = cos(radians);
    r[3 * b + a] = sin(radians);
    r[3 * a + b] = -sin(radians);
    remap_matrix_apply(m, r);
}

static inline double remap_vector_length(const double v[3])
{
    return sqrt(v[0] * v[0] + v[1] * v[1] + v[2] * v[2]);
}

/** Follow m by a rotation about a vector of any length. One of no length does nothing. */
static inline void remap_matrix_rotate_about(double m[9], const double axis[3], double radians)
{
    const double length = remap_vector_length(axis);
    double r[9];

    if (!length)
        return;
    for (int i = 0; i < 3; i++) {
        const int j = (i + 1) % 3, k = (i + 2) % 3;
        const double x = axis[i] / length, y = axis[j] / length, z = axis[k] / length;

        r[3 * i + i] = x * x * (1 - cos(radians)) + cos(radians);
        r[3 * i + j] = x * y * (1 - cos(radians)) - z * sin(radians);
        r[3 * j + i] = x * y * (1 - cos(radians)) + z * sin(radians);
    }
    remap_matrix_apply(m, r);
}

#endif /* AVFILTER_REMAP_GEOMETRY_MATRIX_H */
