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

#include <limits.h>
#include <string.h>

#include "libavutil/avstring.h"
#include "libavutil/common.h"
#include "libavutil/mathematics.h"

#include "columns.h"
#include "names.h"
#include "numbers.h"

#define REFUSE(...) ff_remap_csv_log(csv, AV_LOG_ERROR, __VA_ARGS__)
#define HEADER "a header such as time,yaw,pitch,roll,zoom or time,qw,qx,qy,qz, with no # before it"

/* Titles that are not read, and sound as if they would move the view. */
#define SUSPECTS "*zoom*,*scale*,*fov*,*focal*,*magnif*,pan,tilt,heading,azimuth,elevation"

/* Sets of names. Those after the fields' own are the short ones of the quaternion. */
#define TIME       (1 << REMAP_COLUMN_TIME)
#define ZOOM       (1 << REMAP_COLUMN_ZOOM)
#define FOV        (1 << REMAP_COLUMN_FOV)
#define ANGLES     (7 << REMAP_COLUMN_ANGLES)
#define QUATERNION (15 << REMAP_COLUMN_QUATERNION)
#define SHORT      (15 << REMAP_NB_COLUMN_TYPES)

static const char *const names[] = {
    "time", "zoom", "fov", "yaw", "pitch", "roll", "qw", "qx", "qy", "qz", "w", "x", "y", "z",
};

/** Each counts only if no column has the proper name, or an earlier one of these. */
static const struct {
    const char *title;
    enum RemapColumnType type;
} aliases[] = {
    { "timestamp",     REMAP_COLUMN_TIME },
    { "time_stamp",    REMAP_COLUMN_TIME },
    { "time stamp",    REMAP_COLUMN_TIME },
    { "t",             REMAP_COLUMN_TIME },
    { "seconds",       REMAP_COLUMN_TIME },
    { "pts_time",      REMAP_COLUMN_TIME },
    { "view_fov",      REMAP_COLUMN_FOV  },
    { "hfov",          REMAP_COLUMN_FOV  },
    { "h_fov",         REMAP_COLUMN_FOV  },
    { "field of view", REMAP_COLUMN_FOV  },
    { "field_of_view", REMAP_COLUMN_FOV  },
};

/** What a title says. */
typedef struct Title {
    int name;           ///< an index into the names, or -1 for a title such as yaw_rate
    int rank;           ///< 0 for the name itself, or the place of its alias
    double divisor;     ///< 0 for a unit in brackets that is not known
    int has_unit;
} Title;

static const struct {
    int fields;
    const char *names;
    double divisor;
} units[] = {
    { TIME,         "s,sec,secs,second,seconds",                1          },
    { TIME,         "ms,msec,milliseconds",                     1e3        },
    { TIME,         "us,\xc2\xb5s,\xce\xbcs,usec,microseconds", 1e6        },
    { TIME,         "ns,nsec,nanoseconds",                      1e9        },
    { ANGLES | FOV, "deg,degree,degrees,\xc2\xb0",              1          },
    { ANGLES | FOV, "rad,radian,radians",                       M_PI / 180 },
    { ZOOM,         "x,\xc3\x97,factor",                        1          },
    { ZOOM,         "%,percent",                                100        },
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

/** @return whether a text is that word, and perhaps a unit */
static int match_title(Title *title, const char *text, const char *word)
{
    const char *rest;

    if (!av_stristart(text, word, &rest) || (av_tolower(*rest) >= 'a' && av_tolower(*rest) <= 'z'))
        return 0;
    title->divisor  = find_unit(rest, title->name);
    title->has_unit = !!*rest;
    return title->divisor || strspn(rest + strspn(rest, " _"), "([");
}

static Title read_title(const char *text)
{
    Title title = { 0 };

    for (title.name = 0; title.name < FF_ARRAY_ELEMS(names); title.name++)
        if (match_title(&title, text, names[title.name]))
            return title;
    for (int i = 0; i < FF_ARRAY_ELEMS(aliases); i++) {
        title = (Title){ .name = aliases[i].type, .rank = i + 1 };
        if (match_title(&title, text, aliases[i].title))
            return title;
    }
    return (Title){ .name = -1 };
}

static int is_header(int found)
{
    return found & TIME && found != TIME;
}

/** @return the set of names in the row that count */
static int find_names(const RemapCSV *csv)
{
    int found = 0;

    for (int i = 0; i < csv->nb_cells; i++) {
        const int name = read_title(csv->cells[i]).name;

        if (name >= 0)
            found |= 1 << name;
    }
    /* x, y and z alone are a position. */
    if ((found & SHORT) != SHORT || found & QUATERNION)
        found &= ~SHORT;
    return found;
}

/** Settle on the separator that gives the most names, if any makes the row a header. */
static int try_separators(RemapCSV *csv)
{
    char best = 0;
    int found = 0;

    if (csv->separator)
        return is_header(find_names(csv)) ? find_names(csv) : 0;
    for (const char *p = REMAP_CSV_SEPARATORS; *p; p++) {
        int set;

        ff_remap_csv_set_separator(csv, *p);
        set = find_names(csv);
        if (is_header(set) && av_popcount(set) > av_popcount(found)) {
            found = set;
            best  = *p;
        }
    }
    ff_remap_csv_set_separator(csv, best);
    return found;
}

static int read_header(RemapHeader *header, const RemapCSV *csv, int found)
{
    const int nb_components = av_popcount(found & (QUATERNION | SHORT));
    /* Any other title may be a misspelling of the angle that is missing. */
    const int lacks_angle = !nb_components && (found & ANGLES) != ANGLES;
    int ranks[FF_ARRAY_ELEMS(names)];

    if (nb_components && found & ANGLES)
        return REFUSE("has both angles and a quaternion. Remove or rename one of them.");
    if (nb_components % 4)
        return REFUSE("has only %d of a quaternion's columns qw, qx, qy and qz.", nb_components);

    for (int i = 0; i < FF_ARRAY_ELEMS(names); i++)
        ranks[i] = INT_MAX;
    for (int i = 0; i < csv->nb_cells; i++) {
        const Title title = read_title(csv->cells[i]);

        if (title.name >= 0)
            ranks[title.name] = FFMIN(ranks[title.name], title.rank);
    }

    for (int i = 0; i < csv->nb_cells; i++) {
        const char *text  = csv->cells[i];
        const Title title = read_title(text);
        const int name    = title.name;

        if (*text)
            header->nb_columns = i + 1;
        if (name >= 0 && found & 1 << name && title.rank == ranks[name]) {
            RemapColumn *column = &header->fields[name < REMAP_NB_COLUMN_TYPES ? name : name - 4];

            if (!title.divisor)
                return REFUSE("has '%.60s', which is not %s in a known unit. These are s, ms, us "
                              "and ns for time, deg and rad for angles, and x and %% for zoom.",
                              text, names[name]);
            if (column->name)
                return REFUSE("has %s twice, in columns %d and %d.",
                              names[name], column->index + 1, i + 1);
            *column = (RemapColumn){
                .name     = names[name],
                .index    = i,
                .divisor  = title.divisor,
                .has_unit = title.has_unit,
            };
        } else if (*text && (lacks_angle || ff_remap_is_named(text, SUSPECTS))) {
            av_log(csv->file.logctx, AV_LOG_WARNING, "The motion file's column '%.60s' is ignored. "
                   "Those that move the view are yaw, pitch, roll, zoom and fov.\n", text);
        }
    }
    return 0;
}

/** A row that is the most like a header, of those that are none. */
typedef struct Candidate {
    char text[128];
    int line, found;
} Candidate;

static int refuse_candidate(RemapCSV *csv, const Candidate *c)
{
    csv->line = c->line;
    if (c->found & TIME)
        return REFUSE("has the columns '%s', but none is yaw, pitch, roll, zoom, fov or a "
                      "quaternion's qw, qx, qy and qz.", c->text);
    return REFUSE("has the columns '%s', but none is time, timestamp or t. Columns are separated "
                  "by commas, semicolons or tabs.", c->text);
}

int ff_remap_find_header(RemapHeader *header, RemapCSV *csv)
{
    Candidate best = { 0 };
    int ret;

    while ((ret = ff_remap_csv_next(csv)) > 0 && !ff_remap_csv_has_only_numbers(csv)) {
        const int found = try_separators(csv);
        const int known = find_names(csv);

        if (found)
            return read_header(header, csv, found);
        if (!best.found && csv->nb_cells > 1) {
            best = (Candidate){ .line = csv->line, .found = known };
            av_strlcpy(best.text, csv->row_text, sizeof(best.text));
        }
    }
    if (ret < 0)
        return ret;
    if (best.found || (ret && best.line))
        return refuse_candidate(csv, &best);
    if (ret)
        return REFUSE("does not come after " HEADER ".");
    return REMAP_INVALID(csv->file.logctx, "The motion file needs " HEADER ". Its columns must be "
                         "separated by commas, semicolons or tabs.\n");
}
