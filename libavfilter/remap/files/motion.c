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
#include "libavutil/file_open.h"
#include "libavutil/mem.h"

#include "columns.h"
#include "csv.h"
#include "motion.h"

#define REFUSE(...) REMAP_CSV_REFUSE(csv, __VA_ARGS__)

#define MAX_VALUE 1e15
/* Keeps rounding from deciding on which side of a threshold a difference is. */
#define EPSILON   1e-6

typedef struct RemapMotionRow {
    double time, zoom;
    double orientation[4];  ///< yaw, pitch and roll, or a unit quaternion
} Row;

/** Rows this close are from a sensor, and nothing turns half way round between them. */
static int are_close(const Row *a, const Row *b)
{
    return b->time - a->time < 0.25 - EPSILON;
}

/** Whether an angle has wrapped around, as from 179 to -179, rather than turned that far. */
static int wraps(const Row *a, const Row *b, int i)
{
    const double change = fabs(b->orientation[i] - a->orientation[i]);

    return are_close(a, b) ? change > 180 + EPSILON : change > 300 + EPSILON && change < 360 - EPSILON;
}

static double angle_change(const Row *a, const Row *b, int i)
{
    const double change = b->orientation[i] - a->orientation[i];

    return wraps(a, b, i) ? remainder(change, 360) : change;
}

static int warn_of_wrap(const RemapCSV *csv, const RemapColumns *columns, const Row *a, const Row *b)
{
    for (int i = 0; i < 3 && !are_close(a, b); i++) {
        if (wraps(a, b, i)) {
            ff_remap_csv_log(csv, AV_LOG_WARNING, "takes %s from %g to %g, which is read as a turn of %g "
                             "degrees. Add a row between them to go the long way.",
                             columns->fields[REMAP_FIELD_ANGLES + i].name, a->orientation[i], b->orientation[i],
                             angle_change(a, b, i));
            return 1;
        }
    }
    return 0;
}

static int read_row(Row *row, RemapCSV *csv, const RemapColumns *columns, int has_quaternions)
{
    double values[REMAP_NB_FIELDS] = { [REMAP_FIELD_ZOOM] = 1 };
    const double *q = values + REMAP_FIELD_QUATERNION;
    double largest = 0, sum = 0;
    int ret;

    /* A stray separator has moved the cells after it into the wrong columns. */
    for (int i = columns->count; i < csv->nb_cells; i++)
        if (*csv->cells[i])
            return REFUSE("has '%.40s' in column %d, which has no title.%s", csv->cells[i], i + 1,
                          csv->separators[0] == ',' ? " A number with a decimal comma must be in quotes." : "");

    for (int i = 0; i < REMAP_NB_FIELDS; i++) {
        const RemapColumn *column = &columns->fields[i];

        if (!column->name)
            continue;
        if ((ret = ff_remap_csv_number(csv, column->index, column->name, &values[i])) < 0)
            return ret;
        values[i] /= column->divisor;
        if (!(fabs(values[i]) <= MAX_VALUE))
            return REFUSE("has '%.40s' as %s, in column %d, which is not between %g and %g.",
                          csv->cells[column->index], column->name, column->index + 1, -MAX_VALUE, MAX_VALUE);
    }
    *row = (Row){ values[REMAP_FIELD_TIME], values[REMAP_FIELD_ZOOM] };
    if (row->zoom < 0.01 || row->zoom > 100)
        return REFUSE("has a zoom of %g, which is not between 0.01 and 100.", row->zoom);
    if (!has_quaternions) {
        memcpy(row->orientation, values + REMAP_FIELD_ANGLES, 3 * sizeof(*values));
        return 0;
    }

    /* Scale first, since the squares of small components would be 0. */
    for (int i = 0; i < 4; i++)
        largest = FFMAX(largest, fabs(q[i]));
    if (!largest)
        return REFUSE("has a quaternion of length 0. No rotation is qw = 1.");
    for (int i = 0; i < 4; i++)
        sum += (q[i] / largest) * (q[i] / largest);
    for (int i = 0; i < 4; i++)
        row->orientation[i] = q[i] / largest / sqrt(sum);
    return 0;
}

static int read_rows(RemapMotion *m, RemapCSV *csv)
{
    RemapColumns columns;
    int ret, warned = 0;

    if ((ret = ff_remap_columns_read(&columns, csv)) < 0)
        return ret;
    m->has_quaternions = !!columns.fields[REMAP_FIELD_QUATERNION].name;

    while ((ret = ff_remap_csv_next(csv)) > 0) {
        Row *row, *rows = av_fast_realloc(m->rows, &m->rows_size, (m->nb_rows + 1) * sizeof(*rows));

        if (!rows)
            return AVERROR(ENOMEM);
        m->rows = rows;
        row     = &rows[m->nb_rows];
        if ((ret = read_row(row, csv, &columns, m->has_quaternions)) < 0)
            return ret;
        if (m->nb_rows && row->time <= m->end) {
            /* Grouped digits are the cause when 1,000 follows 999. */
            if (strpbrk(csv->cells[columns.fields[REMAP_FIELD_TIME].index], ".,") &&
                (ret = ff_remap_csv_check_mark(csv)) < 0)
                return ret;
            return REFUSE("has the time %.16g s, which is not after the %.16g s before it.", row->time, m->end);
        }
        if (m->nb_rows && !warned)
            warned = warn_of_wrap(csv, &columns, row - 1, row);
        m->start = rows->time;
        m->end   = row->time;
        m->has_zoom |= row->zoom != 1;
        m->nb_rows++;
    }
    if (ret < 0)
        return ret;
    if (!m->nb_rows) {
        av_log(csv->logctx, AV_LOG_ERROR, "The motion file has no rows after its header.\n");
        return AVERROR_INVALIDDATA;
    }
    return ff_remap_csv_check_mark(csv);
}

int ff_remap_motion_parse(RemapMotion *m, FILE *file, void *logctx)
{
    RemapCSV *csv = ff_remap_csv_alloc(file, logctx);
    const int ret = csv ? read_rows(m, csv) : AVERROR(ENOMEM);

    av_free(csv);
    if (ret < 0)
        ff_remap_motion_free(m);
    return ret;
}

int ff_remap_motion_read(RemapMotion *m, const char *path, void *logctx)
{
    FILE *file = avpriv_fopen_utf8(path, "rb");
    int ret;

    if (!file) {
        ret = AVERROR(errno ? errno : EIO);
        av_log(logctx, AV_LOG_ERROR, "Cannot read the motion file '%s': %s.\n", path, av_err2str(ret));
        return ret;
    }
    ret = ff_remap_motion_parse(m, file, logctx);
    fclose(file);
    return ret;
}

void ff_remap_motion_free(RemapMotion *m)
{
    av_free(m->rows);
    *m = (RemapMotion){ 0 };
}

/** Turn at an even rate, the short way. Between equal rows the result is exactly theirs. */
static void slerp(double q[4], const double a[4], const double b[4], double part)
{
    const double dot   = a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3];
    const double angle = acos(FFMIN(fabs(dot), 1));

    for (int i = 0; i < 4; i++) {
        const double to = dot < 0 ? -b[i] : b[i];

        q[i] = angle < EPSILON || !part ? a[i] + (to - a[i]) * part :
               (a[i] * sin(angle * (1 - part)) + to * sin(angle * part)) / sin(angle);
    }
}

RemapPose ff_remap_motion_at(const RemapMotion *m, double t)
{
    RemapPose pose = { .rotation = { 1 }, .zoom = 1 };
    int low = 0, high = m->nb_rows;
    const Row *a, *b;
    double part;

    if (!m->nb_rows)
        return pose;
    while (high - low > 1) {
        const int middle = (low + high) / 2;

        if (m->rows[middle].time <= t)
            low  = middle;
        else
            high = middle;
    }
    a    = &m->rows[low];
    b    = t > a->time && high < m->nb_rows ? a + 1 : a;
    part = b == a ? 0 : (t - a->time) / (b->time - a->time);

    pose.zoom = a->zoom + (b->zoom - a->zoom) * part;
    if (m->has_quaternions) {
        slerp(pose.rotation, a->orientation, b->orientation, part);
    } else {
        pose.yaw   = a->orientation[0] + angle_change(a, b, 0) * part;
        pose.pitch = a->orientation[1] + angle_change(a, b, 1) * part;
        pose.roll  = a->orientation[2] + angle_change(a, b, 2) * part;
    }
    return pose;
}
