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

#include "libavutil/avstring.h"
#include "libavutil/common.h"
#include "libavutil/mathematics.h"
#include "libavutil/mem.h"

#include "csv.h"
#include "motion.h"
#include "numbers.h"

#define REFUSE(...) ff_remap_csv_log(csv, AV_LOG_ERROR, __VA_ARGS__)
#define HEADER "a header such as time,yaw,pitch,roll,zoom or time,qw,qx,qy,qz, with no # before it"

#define MAX_VALUE 1e15
/* Keeps rounding from deciding on which side of a threshold a difference is. */
#define EPSILON   1e-6

typedef struct RemapMotionRow {
    double time, zoom;
    double orientation[4];  ///< yaw, pitch and roll, or a unit quaternion
} Row;

enum Field {
    FIELD_TIME,
    FIELD_ZOOM,
    FIELD_ANGLES,                           ///< yaw, pitch and roll
    FIELD_QUATERNION = FIELD_ANGLES + 3,    ///< w, x, y and z
    NB_FIELDS        = FIELD_QUATERNION + 4,
};

typedef struct Column {
    const char *name;   ///< NULL if the file does not have the field
    int index;
    double divisor;     ///< gives seconds, degrees or a factor
} Column;

typedef struct Header {
    Column fields[NB_FIELDS];
    int nb_columns;     ///< up to the last that has a title
} Header;

/* Sets of names. Those after the fields' own are the short ones of the quaternion. */
#define TIME       (1 << FIELD_TIME)
#define ZOOM       (1 << FIELD_ZOOM)
#define ANGLES     (7 << FIELD_ANGLES)
#define QUATERNION (15 << FIELD_QUATERNION)
#define SHORT      (15 << NB_FIELDS)

static const char *const names[] = {
    "time", "zoom", "yaw", "pitch", "roll", "qw", "qx", "qy", "qz", "w", "x", "y", "z",
};

static const struct {
    int fields;
    const char *names;
    double divisor;
} units[] = {
    { TIME,   "s,sec,secs,second,seconds",                1          },
    { TIME,   "ms,msec,milliseconds",                     1e3        },
    { TIME,   "us,\xc2\xb5s,\xce\xbcs,usec,microseconds", 1e6        },
    { TIME,   "ns,nsec,nanoseconds",                      1e9        },
    { ANGLES, "deg,degree,degrees,\xc2\xb0",              1          },
    { ANGLES, "rad,radian,radians",                       M_PI / 180 },
    { ZOOM,   "x,\xc3\x97,factor",                        1          },
    { ZOOM,   "%,percent",                                100        },
};

/** @return the divisor of the unit in what follows a name, or 0 */
static double find_unit(const char *p, int name)
{
    char word[16];
    size_t length;

    if (!*p)
        return 1;
    p += strspn(p, " _-/([");
    if (av_stristart(p, "in ", NULL) || av_stristart(p, "in_", NULL))
        p += 3;
    length = strcspn(p, " )],");
    if (length >= sizeof(word) || p[length + strspn(p + length, " )]")])
        return 0;
    av_strlcpy(word, p, length + 1);
    for (int i = 0; i < FF_ARRAY_ELEMS(units); i++)
        if (units[i].fields & 1 << name && av_match_name(word, units[i].names))
            return units[i].divisor;
    return 0;
}

/**
 * @param divisor is 0 for a unit in brackets that is not known
 * @return the index of the name, or -1 for a title such as yaw_rate
 */
static int find_name(const char *title, double *divisor)
{
    for (int i = 0; i < FF_ARRAY_ELEMS(names); i++) {
        const char *rest;

        if (!av_stristart(title, names[i], &rest))
            continue;
        if (av_tolower(*rest) >= 'a' && av_tolower(*rest) <= 'z')
            continue;
        *divisor = find_unit(rest, i);
        if (*divisor || strspn(rest + strspn(rest, " _"), "(["))
            return i;
    }
    return -1;
}

/** @return the set of names in the row that count, which is empty unless it is a header */
static int find_names(const RemapCSV *csv)
{
    double divisor;
    int found = 0;

    for (int i = 0; i < csv->nb_cells; i++) {
        const int name = find_name(csv->cells[i], &divisor);

        if (name >= 0)
            found |= 1 << name;
    }
    /* x, y and z alone are a position. */
    if ((found & SHORT) != SHORT || found & QUATERNION)
        found &= ~SHORT;
    return found & TIME && found != TIME ? found : 0;
}

/** Settle on the separator that gives the most names, if any makes the row a header. */
static int try_separators(RemapCSV *csv)
{
    char best = 0;
    int found = 0;

    if (csv->separator)
        return find_names(csv);
    for (const char *p = REMAP_CSV_SEPARATORS; *p; p++) {
        int set;

        ff_remap_csv_set_separator(csv, *p);
        set = find_names(csv);
        if (av_popcount(set) > av_popcount(found)) {
            found = set;
            best  = *p;
        }
    }
    ff_remap_csv_set_separator(csv, best);
    return found;
}

static int read_header(Header *header, const RemapCSV *csv, int found)
{
    const int nb_components = av_popcount(found & (QUATERNION | SHORT));

    if (nb_components && found & ANGLES)
        return REFUSE("has both angles and a quaternion. Remove or rename one of them.");
    if (nb_components % 4)
        return REFUSE("has only %d of a quaternion's columns qw, qx, qy and qz.", nb_components);

    for (int i = 0; i < csv->nb_cells; i++) {
        const char *title = csv->cells[i];
        double divisor    = 0;
        const int name    = find_name(title, &divisor);

        if (*title)
            header->nb_columns = i + 1;
        if (name >= 0 && found & 1 << name) {
            Column *column = &header->fields[name < NB_FIELDS ? name : name - 4];

            if (!divisor)
                return REFUSE("has '%.60s', which is not %s in a known unit. These are s, ms, us "
                              "and ns for time, deg and rad for angles, and x and %% for zoom.",
                              title, names[name]);
            if (column->name)
                return REFUSE("has %s twice, in columns %d and %d.",
                              names[name], column->index + 1, i + 1);
            *column = (Column){ .name = names[name], .index = i, .divisor = divisor };
        } else if (*title && !nb_components && (found & ANGLES) != ANGLES) {
            /* It may be a misspelling of the angle that is missing. */
            av_log(csv->file.logctx, AV_LOG_WARNING,
                   "The motion file's column '%.60s' is ignored.\n", title);
        }
    }
    return 0;
}

/** Read up to and including the header, which also settles the separator. */
static int find_header(Header *header, RemapCSV *csv)
{
    int ret;

    while ((ret = ff_remap_csv_next(csv)) > 0) {
        int found;

        if (ff_remap_csv_has_only_numbers(csv))
            return REFUSE("does not come after " HEADER ".");
        found = try_separators(csv);
        if (found)
            return read_header(header, csv, found);
    }
    if (ret < 0)
        return ret;
    return REMAP_INVALID(csv->file.logctx, "The motion file needs " HEADER ". Its columns must be "
                         "separated by commas, semicolons or tabs.\n");
}

/** Rows this close are from a sensor, and nothing turns half way round between them. */
static int are_close(const Row *a, const Row *b)
{
    return b->time - a->time < 0.25 - EPSILON;
}

/** Whether an angle has wrapped around, as from 179 to -179, rather than turned that far. */
static int wraps(const Row *a, const Row *b, int i)
{
    const double change = fabs(b->orientation[i] - a->orientation[i]);

    if (are_close(a, b))
        return change > 180 + EPSILON;
    return change > 300 + EPSILON && change < 360 - EPSILON;
}

static double angle_change(const Row *a, const Row *b, int i)
{
    const double change = b->orientation[i] - a->orientation[i];

    return wraps(a, b, i) ? remainder(change, 360) : change;
}

static int warn_of_wrap(const RemapCSV *csv, const Row *a, const Row *b)
{
    for (int i = 0; i < 3 && !are_close(a, b); i++) {
        if (wraps(a, b, i)) {
            ff_remap_csv_log(csv, AV_LOG_WARNING, "takes %s from %g to %g, which is read as a "
                             "turn of %g degrees. Add a row between them to go the long way.",
                             names[FIELD_ANGLES + i], a->orientation[i], b->orientation[i],
                             angle_change(a, b, i));
            return 1;
        }
    }
    return 0;
}

static int read_row(Row *row, RemapCSV *csv, const Header *header)
{
    const char *hint = csv->separator == ',' ? " A number with a decimal comma must be in quotes." :
                                               "";
    double values[NB_FIELDS] = { [FIELD_ZOOM] = 1 };
    const double *q = values + FIELD_QUATERNION;
    double largest = 0, sum = 0;

    /* A stray separator has moved the cells after it into the wrong columns. */
    for (int i = header->nb_columns; i < csv->nb_cells; i++)
        if (*csv->cells[i])
            return REFUSE("has '%.40s' in column %d, which has no title.%s",
                          csv->cells[i], i + 1, hint);

    for (int i = 0; i < NB_FIELDS; i++) {
        const Column *column = &header->fields[i];

        if (!column->name)
            continue;
        if (ff_remap_csv_number(csv, column->index, column->name, &values[i]) < 0)
            return AVERROR_INVALIDDATA;
        values[i] /= column->divisor;
        if (fabs(values[i]) > MAX_VALUE)
            return REFUSE("has '%.40s' as %s, in column %d, which is not between %g and %g.",
                          csv->cells[column->index], column->name, column->index + 1,
                          -MAX_VALUE, MAX_VALUE);
    }
    *row = (Row){ .time = values[FIELD_TIME], .zoom = values[FIELD_ZOOM] };
    if (row->zoom < 0.01 || row->zoom > 100)
        return REFUSE("has a zoom of %g, which is not between 0.01 and 100.", row->zoom);
    if (!header->fields[FIELD_QUATERNION].name) {
        memcpy(row->orientation, values + FIELD_ANGLES, 3 * sizeof(*values));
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
    Header header = { 0 };
    int ret = find_header(&header, csv), has_warned = 0;

    if (ret < 0)
        return ret;
    m->has_quaternions = !!header.fields[FIELD_QUATERNION].name;

    while ((ret = ff_remap_csv_next(csv)) > 0) {
        Row *rows = av_fast_realloc(m->rows, &m->rows_size, (m->nb_rows + 1) * sizeof(*rows));
        Row *row;

        if (!rows)
            return AVERROR(ENOMEM);
        m->rows = rows;
        row     = &rows[m->nb_rows];
        ret     = read_row(row, csv, &header);
        if (ret < 0)
            return ret;
        if (m->nb_rows && row->time <= m->end) {
            const char *cell = csv->cells[header.fields[FIELD_TIME].index];

            /* Grouped digits are the cause when 1,000 follows 999. */
            if (strpbrk(cell, ".,") && ff_remap_csv_check_mark(csv) < 0)
                return AVERROR_INVALIDDATA;
            return REFUSE("has the time %.16g s, which is not after the %.16g s before it.",
                          row->time, m->end);
        }
        if (m->nb_rows && !has_warned)
            has_warned = warn_of_wrap(csv, row - 1, row);
        m->start     = rows->time;
        m->end       = row->time;
        m->has_zoom |= row->zoom != 1;
        m->nb_rows++;
    }
    if (ret < 0)
        return ret;
    if (!m->nb_rows)
        return REMAP_INVALID(csv->file.logctx, "The motion file has no rows after its header.\n");
    return ff_remap_csv_check_mark(csv);
}

int ff_remap_motion_read(RemapMotion *m, const char *path, void *logctx)
{
    RemapCSV *csv = av_mallocz(sizeof(*csv));
    int ret;

    if (!csv)
        return AVERROR(ENOMEM);
    ret = ff_remap_text_open(&csv->file, path, "motion file", logctx);
    if (ret >= 0)
        ret = read_rows(m, csv);
    if (ret < 0)
        ff_remap_motion_free(m);
    ff_remap_text_close(&csv->file);
    av_free(csv);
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
