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
#include "libavutil/common.h"
#include "libavutil/mathematics.h"

#include "columns.h"

#define REFUSE(...) REMAP_CSV_REFUSE(csv, __VA_ARGS__)
#define HEADER "a header such as time,yaw,pitch,roll,zoom or time,qw,qx,qy,qz, with no # before it"

/* Sets of names. Those after the fields' own are the short ones of the quaternion. */
#define TIME       (1 << REMAP_FIELD_TIME)
#define ZOOM       (1 << REMAP_FIELD_ZOOM)
#define ANGLES     (7 << REMAP_FIELD_ANGLES)
#define QUATERNION (15 << REMAP_FIELD_QUATERNION)
#define SHORT      (15 << REMAP_NB_FIELDS)

static const char *const names[] = {
    "time", "zoom", "yaw", "pitch", "roll", "qw", "qx", "qy", "qz", "w", "x", "y", "z",
};

static const struct {
    int fields;
    const char *names;
    double divisor;
} units[] = {
    { TIME,   "s,sec,secs,second,seconds",      1          },
    { TIME,   "ms,msec,milliseconds",           1e3        },
    { TIME,   "us,\xc2\xb5s,usec,microseconds", 1e6        },
    { TIME,   "ns,nsec,nanoseconds",            1e9        },
    { ANGLES, "deg,degree,degrees,\xc2\xb0",    1          },
    { ANGLES, "rad,radian,radians",             M_PI / 180 },
    { ZOOM,   "x,\xc3\x97,factor",              1          },
    { ZOOM,   "%,percent",                      100        },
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

        if (av_stristart(title, names[i], &rest) && !(av_tolower(*rest) >= 'a' && av_tolower(*rest) <= 'z') &&
            ((*divisor = find_unit(rest, i)) || strspn(rest + strspn(rest, " _"), "([")))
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
    char separators[sizeof(csv->separators)], best = 0;
    int found = 0;

    strcpy(separators, csv->separators);
    for (const char *p = separators; *p; p++) {
        int set;

        ff_remap_csv_set_separator(csv, *p);
        set = find_names(csv);
        if (av_popcount(set) > av_popcount(found)) {
            found = set;
            best  = *p;
        }
    }
    if (found)
        ff_remap_csv_set_separator(csv, best);
    else
        strcpy(csv->separators, separators);
    return found;
}

static int has_only_numbers(const RemapCSV *csv)
{
    int count = 0;

    for (int i = 0; i < csv->nb_cells; i++) {
        if (*csv->cells[i] && !ff_remap_csv_is_number(csv->cells[i]))
            return 0;
        count += !!*csv->cells[i];
    }
    return count > 1;
}

static int read_header(RemapColumns *columns, const RemapCSV *csv, int found)
{
    const int nb_components = av_popcount(found & (QUATERNION | SHORT));

    if (nb_components && found & ANGLES)
        return REFUSE("has both angles and a quaternion. Remove or rename one of them.");
    if (nb_components % 4)
        return REFUSE("has only %d of a quaternion's columns qw, qx, qy and qz.", nb_components);

    *columns = (RemapColumns){ 0 };
    for (int i = 0; i < csv->nb_cells; i++) {
        const char *title = csv->cells[i];
        double divisor    = 0;
        const int name    = find_name(title, &divisor);

        if (*title)
            columns->count = i + 1;
        if (name >= 0 && found & 1 << name) {
            RemapColumn *column = &columns->fields[name < REMAP_NB_FIELDS ? name : name - 4];

            if (!divisor)
                return REFUSE("has '%.60s', which is not %s in a known unit. These are s, ms, us and ns for "
                              "time, deg and rad for angles, and x and %% for zoom.", title, names[name]);
            if (column->name)
                return REFUSE("has %s twice, in columns %d and %d.", names[name], column->index + 1, i + 1);
            *column = (RemapColumn){ names[name], i, divisor };
        } else if (*title && !nb_components && (found & ANGLES) != ANGLES) {
            /* It may be a misspelling of the angle that is missing. */
            av_log(csv->logctx, AV_LOG_WARNING, "The motion file's column '%.60s' is ignored.\n", title);
        }
    }
    return 0;
}

int ff_remap_columns_read(RemapColumns *columns, RemapCSV *csv)
{
    int ret;

    while ((ret = ff_remap_csv_next(csv)) > 0) {
        int found;

        if (has_only_numbers(csv))
            return REFUSE("does not come after " HEADER ".");
        if ((found = try_separators(csv)))
            return read_header(columns, csv, found);
    }
    if (!ret)
        av_log(csv->logctx, AV_LOG_ERROR, "The motion file needs " HEADER ". Its columns must be "
               "separated by commas, semicolons or tabs.\n");
    return ret ? ret : AVERROR_INVALIDDATA;
}
