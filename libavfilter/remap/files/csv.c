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

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "libavutil/avstring.h"

#include "csv.h"
#include "numbers.h"

#define REFUSE(...) ff_remap_csv_log(csv, AV_LOG_ERROR, __VA_ARGS__)

#define MAX_LINES 40000000
#define DIGITS    "0123456789"

int ff_remap_csv_log(const RemapCSV *csv, int level, const char *format, ...)
{
    char message[512];
    va_list args;

    va_start(args, format);
    vsnprintf(message, sizeof(message), format, args);
    va_end(args);
    av_log(csv->file.logctx, level, "Line %d of the motion file %s\n", csv->line, message);
    return AVERROR_INVALIDDATA;
}

/** Add a line to the row. @return 1, 0 at the end of the file, or an error */
static int read_line(RemapCSV *csv)
{
    const int ret = ff_remap_text_read_line(&csv->file, &csv->row);

    if (!av_bprint_is_complete(&csv->row))
        return REFUSE("is longer than %d bytes, or has a quote that is not closed.",
                      REMAP_CSV_MAX_SIZE);
    if (csv->file.nb_lines > MAX_LINES)
        return REFUSE("is beyond the limit of %d lines.", MAX_LINES);
    return ret;
}

static int ends_cell(const RemapCSV *csv, char c)
{
    return !c || (csv->separator ? c == csv->separator : !!strchr(REMAP_CSV_SEPARATORS, c));
}

static const char *skip_space(const RemapCSV *csv, const char *p)
{
    while (av_isspace(*p) && !ends_cell(csv, *p))
        p++;
    return p;
}

/**
 * Copy a cell that is in quotes, and move both pointers past it. If it is not
 * one after all, as with "A" side, they stay. A line break becomes a space.
 */
static int unquote(RemapCSV *csv, const char **in, char **out, int may_read)
{
    const int nb_lines = csv->file.nb_lines;
    const char *p = *in + 1;
    char *q = *out;

    while (*p != '"' || p[1] == '"') {
        if (!*p) {
            int ret;

            if (!may_read)
                return 0;
            av_bprint_chars(&csv->row, ' ', 1);
            ret = read_line(csv);
            if (ret <= 0)
                return ret ? ret : REFUSE("has a quote that is not closed.");
        }
        p   += *p == '"';
        *q++ = *p++;
    }
    p = skip_space(csv, p + 1);
    if (ends_cell(csv, *p)) {
        *in  = p;
        *out = q;
    } else if (csv->file.nb_lines > nb_lines) {
        return REFUSE("has a quote that is not closed at the end of a cell.");
    }
    return 0;
}

/**
 * @param may_read whether an open quote goes on in the next line
 * @return the number of cells that are not empty, or an error
 */
static int split(RemapCSV *csv, int may_read)
{
    const char *p = csv->row_text;
    char *q = csv->cell_text;
    int count = 0;

    csv->nb_cells = 0;
    do {
        char *cell = q;
        int ret;

        p   = skip_space(csv, p);
        ret = *p == '"' ? unquote(csv, &p, &q, may_read) : 0;
        if (ret < 0)
            return ret;
        while (!ends_cell(csv, *p))
            *q++ = *p++;
        while (q > cell && av_isspace(q[-1]))
            q--;
        *q++ = 0;
        while (av_isspace(*cell))
            cell++;
        csv->cells[csv->nb_cells++] = cell;
        count += !!*cell;
    } while (*p++);
    return count;
}

void ff_remap_csv_set_separator(RemapCSV *csv, char separator)
{
    csv->separator = separator;
    split(csv, 0);
}

/* What a spreadsheet writes for a failed formula, such as #N/A or #DIV/0!, is no comment. */
static int is_comment(const RemapCSV *csv, const char *p)
{
    const char *end;

    if (*p++ != '#')
        return 0;
    /* The last three bytes are those of the Spanish marks in front of a word. */
    end = p + strspn(p, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0\xc2\xa1\xbf");
    if (end > p && (*end == '!' || *end == '?'))
        end++;
    else if (*p != 'N' || end != p + 2 + (p[1] == '/'))
        return 1;
    return !ends_cell(csv, *skip_space(csv, end + (*end == '"')));
}

int ff_remap_csv_next(RemapCSV *csv)
{
    for (;;) {
        const char *p;
        int ret;

        av_bprint_init_for_buffer(&csv->row, csv->row_text, sizeof(csv->row_text));
        csv->line = csv->file.nb_lines + 1;
        ret       = read_line(csv);
        if (ret <= 0)
            return ret;

        p = skip_space(csv, csv->row_text);
        if (csv->line == 1 && av_stristart(p + (*p == '"'), "sep=", &p) &&
            *p > 0 && *p < 0x7f && *p != '"') {
            csv->separator = *p;
        } else if (!is_comment(csv, p)) {
            ret = split(csv, 1);
            if (ret < 0)
                return ret;
            if (ret && !is_comment(csv, csv->cells[0]))
                return 1;
        }
    }
}

/** @return whether a cell is a number, with either decimal mark */
static int parse_cell(double *value, char *cell)
{
    char *comma = strchr(cell, ',');
    int is_number;

    if (comma)
        *comma = '.';
    is_number = ff_remap_parse_number(value, cell, strlen(cell));
    if (comma)
        *comma = ',';
    return is_number;
}

int ff_remap_csv_has_only_numbers(RemapCSV *csv)
{
    int count = 0;
    double value;

    for (int i = 0; i < csv->nb_cells; i++) {
        if (*csv->cells[i] && !parse_cell(&value, csv->cells[i]))
            return 0;
        count += !!*csv->cells[i];
    }
    return count > 1;
}

/** Whether the mark in a number may as well set off thousands. */
static int may_be_grouped(const RemapCSV *csv, const char *cell, const char *mark)
{
    const char *first = cell + strspn(cell, "+-");

    /* Where a point groups digits, a comma does not separate cells. */
    if (*mark == '.' && csv->separator == ',')
        return 0;
    return *first != '0' && mark > first && mark <= first + 3 &&
           strspn(mark + 1, DIGITS) == 3 && !mark[4];
}

int ff_remap_csv_number(RemapCSV *csv, int column, const char *name, double *value)
{
    char *cell = column < csv->nb_cells ? csv->cells[column] : NULL;
    const char *mark;

    if (!cell || !*cell)
        return REFUSE("has no %s, in column %d.", name, column + 1);
    if (!parse_cell(value, cell))
        return REFUSE("has '%.40s' as %s, in column %d. That must be a plain number, "
                      "such as -1234.5.", cell, name, column + 1);

    mark = strpbrk(cell, ".,");
    if (!mark)
        return 0;
    if (!csv->mark) {
        csv->mark      = *mark;
        csv->mark_line = csv->line;
        av_strlcpy(csv->marked, cell, sizeof(csv->marked));
    }
    if (*mark != csv->mark)
        return REFUSE("has '%.40s' in column %d, but line %d has '%s'. Use one decimal mark, "
                      "and do not group digits.", cell, column + 1, csv->mark_line, csv->marked);
    csv->mark_is_certain |= !may_be_grouped(csv, cell, mark);
    return 0;
}

int ff_remap_csv_check_mark(const RemapCSV *csv)
{
    if (!csv->mark || csv->mark_is_certain)
        return 0;
    return REMAP_INVALID(csv->file.logctx, "Line %d of the motion file has '%s', which may mean "
                         "decimals or thousands. Add a 0 to it for decimals, or do not group "
                         "digits.\n", csv->mark_line, csv->marked);
}
