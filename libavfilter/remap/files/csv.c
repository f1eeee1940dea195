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
#include <string.h>

#include "libavutil/avstring.h"
#include "libavutil/common.h"
#include "libavutil/intreadwrite.h"
#include "libavutil/mem.h"

#include "csv.h"

#define REFUSE(...) REMAP_CSV_REFUSE(csv, __VA_ARGS__)

void ff_remap_csv_log(const RemapCSV *csv, int level, const char *format, ...)
{
    char message[512];
    va_list args;

    va_start(args, format);
    vsnprintf(message, sizeof(message), format, args);
    va_end(args);
    av_log(csv->logctx, level, "Line %d of the motion file %s\n", csv->line, message);
}

static void refill(RemapCSV *csv)
{
    const int left = csv->input_size - csv->input_pos;

    memmove(csv->input, csv->input + csv->input_pos, left);
    csv->input_pos  = 0;
    csv->input_size = left + fread(csv->input + left, 1, sizeof(csv->input) - left, csv->file);
}

RemapCSV *ff_remap_csv_alloc(FILE *file, void *logctx)
{
    RemapCSV *csv = av_mallocz(sizeof(*csv));

    if (!csv)
        return NULL;
    csv->file   = file;
    csv->logctx = logctx;
    strcpy(csv->separators, ",;\t");
    refill(csv);
    csv->big_endian = AV_RB16(csv->input) == 0xfeff;
    csv->utf16      = AV_RL16(csv->input) == 0xfeff || csv->big_endian;
    return csv;
}

static int get_16_bits(RemapCSV *csv)
{
    const uint8_t *p = csv->input + csv->input_pos;

    if (csv->input_size - csv->input_pos < 2)
        return 0;
    csv->input_pos += 2;
    return csv->big_endian ? AV_RB16(p) : AV_RL16(p);
}

/** @return a code point, 0 for what is not text, or EOF */
static av_always_inline int get_character(RemapCSV *csv)
{
    const uint8_t *p;
    int32_t code;

    if (csv->input_size - csv->input_pos < 4 && !feof(csv->file) && !ferror(csv->file))
        refill(csv);
    if (csv->input_pos == csv->input_size)
        return EOF;
    if (csv->utf16) {
        GET_UTF16(code, get_16_bits(csv), { return 0; });
        return code;
    }
    /* A byte that starts no character of UTF-8 is one of Latin-1. */
    p = csv->input + csv->input_pos;
    if (*p < 0x80 || av_utf8_decode(&code, &p, csv->input + csv->input_size, 0) < 0)
        return csv->input[csv->input_pos++];
    csv->input_pos = p - csv->input;
    return code;
}

static int plain_form(int code)
{
    switch (code) {
    case 0x00a0:                    /* no-break spaces */
    case 0x202f:
    case 0xfeff: return ' ';        /* also the byte order mark */
    case 0x2212: return '-';
    case 0x03bc: return 0xb5;       /* mu, for the micro sign */
    default:     return code;
    }
}

static av_always_inline int append(RemapCSV *csv, int code)
{
    uint8_t byte;

    if (++csv->length > REMAP_CSV_MAX_LENGTH)
        return REFUSE("%s %d characters.", csv->nb_lines < csv->line ? "has more than" :
                      "has a quote that is not closed within", REMAP_CSV_MAX_LENGTH);
    PUT_UTF8(code, byte, { csv->text[csv->size++] = byte; });
    return 0;
}

/** Add a line to the row's text. @return 1, 0 at the end of the file, or an error */
static int read_line(RemapCSV *csv)
{
    const int start = csv->size;
    int code, ret;

    while ((code = get_character(csv)) != EOF) {
        const int ends_crlf = csv->after_cr && code == '\n';

        csv->after_cr = code == '\r';
        if (ends_crlf)
            continue;
        if (code == '\r' || code == '\n')
            break;
        if (!code)
            return REFUSE("is not text. Save it as CSV in UTF-8.");
        if ((ret = append(csv, plain_form(code))) < 0)
            return ret;
    }
    csv->text[csv->size] = 0;
    if (code == EOF && ferror(csv->file)) {
        ret = AVERROR(errno ? errno : EIO);
        ff_remap_csv_log(csv, AV_LOG_ERROR, "cannot be read: %s.", av_err2str(ret));
        return ret;
    }
    if (code == EOF && csv->size == start)
        return 0;
    if (++csv->nb_lines > REMAP_CSV_MAX_LINES)
        return REFUSE("is beyond the limit of %d lines.", REMAP_CSV_MAX_LINES);
    return 1;
}

static int ends_cell(const RemapCSV *csv, char c)
{
    return !c || c == csv->separators[0] || c == csv->separators[1] || c == csv->separators[2];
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
    const int nb_lines = csv->nb_lines;
    const char *p = *in + 1;
    char *q = *out;

    while (*p != '"' || p[1] == '"') {
        if (!*p) {
            int ret;

            if (!may_read)
                return 0;
            if ((ret = append(csv, ' ')) < 0 || (ret = read_line(csv)) < 0)
                return ret;
            if (!ret)
                return REFUSE("has a quote that is not closed.");
        }
        p   += *p == '"';
        *q++ = *p++;
    }
    p = skip_space(csv, p + 1);
    if (ends_cell(csv, *p)) {
        *in  = p;
        *out = q;
    } else if (csv->nb_lines > nb_lines) {
        return REFUSE("has a quote that is not closed at the end of a cell.");
    }
    return 0;
}

/** @return the number of cells that are not empty, or an error */
static int split(RemapCSV *csv, int may_read)
{
    const char *p = csv->text;
    char *q = csv->cell_text;
    int ret, count = 0;

    csv->nb_cells = 0;
    do {
        char *cell = q;

        p = skip_space(csv, p);
        if (*p == '"' && (ret = unquote(csv, &p, &q, may_read)) < 0)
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
    memcpy(csv->separators, (char[sizeof(csv->separators)]){ separator }, sizeof(csv->separators));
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

        csv->size = csv->length = 0;
        csv->line = csv->nb_lines + 1;
        if ((ret = read_line(csv)) <= 0)
            return ret;

        p = skip_space(csv, csv->text);
        if (csv->line == 1 && av_stristart(p + (*p == '"'), "sep=", &p) && *p > 0 && *p < 0x7f && *p != '"') {
            ff_remap_csv_set_separator(csv, *p);
        } else if (!is_comment(csv, p)) {
            if ((ret = split(csv, 1)) < 0)
                return ret;
            if (ret && !is_comment(csv, csv->cells[0]))
                return 1;
        }
    }
}

typedef struct Number {
    uint64_t digits;    ///< without the mark, and valid if there are at most 19
    int nb_digits, nb_decimals, has_exponent, may_be_grouped;
    const char *mark;
} Number;

static int scan_number(Number *n, const char *p)
{
    const char *first = p += *p == '-' || *p == '+';

    *n = (Number){ 0 };
    for (; av_isdigit(*p) || (!n->mark && (*p == '.' || *p == ',')); p++) {
        if (av_isdigit(*p)) {
            n->digits = n->digits * 10 + (*p - '0');
            n->nb_digits++;
            n->nb_decimals += !!n->mark;
        } else {
            n->mark = p;
        }
    }
    n->may_be_grouped = !*p && n->nb_decimals == 3 && n->nb_digits > 3 && n->nb_digits <= 6 && *first != '0';
    n->has_exponent   = av_tolower(*p) == 'e';
    if (n->has_exponent) {
        p += 1 + (p[1] == '-' || p[1] == '+');
        if (!av_isdigit(*p))
            return 0;
        p += strspn(p, "0123456789");
    }
    return n->nb_digits && !*p;
}

int ff_remap_csv_is_number(const char *cell)
{
    Number n;

    return scan_number(&n, cell);
}

int ff_remap_csv_number(RemapCSV *csv, int column, const char *name, double *value)
{
    static const double tens[] = { 1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                   1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15 };
    char *cell = column < csv->nb_cells ? csv->cells[column] : NULL;
    Number n;

    if (!cell || !*cell)
        return REFUSE("has no %s, in column %d.", name, column + 1);
    if (!scan_number(&n, cell))
        return REFUSE("has '%.40s' as %s, in column %d. That must be a plain number, such as -1234.5.",
                      cell, name, column + 1);
    if (n.mark) {
        if (!csv->mark) {
            csv->mark      = *n.mark;
            csv->mark_line = csv->line;
            av_strlcpy(csv->marked, cell, sizeof(csv->marked));
        }
        if (*n.mark != csv->mark)
            return REFUSE("has '%.40s' in column %d, but line %d has '%s'. Use one decimal mark, "
                          "and do not group digits.", cell, column + 1, csv->mark_line, csv->marked);
        /* Where a point groups digits, a comma does not separate cells. */
        csv->mark_is_certain |= !n.may_be_grouped || (csv->mark == '.' && csv->separators[0] == ',');
    }

    /* Dividing two exact doubles rounds as av_sscanf() does, and is much faster. */
    if (n.nb_digits < FF_ARRAY_ELEMS(tens) && !n.has_exponent) {
        *value = (*cell == '-' ? -1.0 : 1.0) * n.digits / tens[n.nb_decimals];
        return 0;
    }
    if (n.mark)
        cell[n.mark - cell] = '.';
    return av_sscanf(cell, "%lf", value) == 1 ? 0 : AVERROR_BUG;
}

int ff_remap_csv_check_mark(const RemapCSV *csv)
{
    if (!csv->mark || csv->mark_is_certain)
        return 0;
    av_log(csv->logctx, AV_LOG_ERROR, "Line %d of the motion file has '%s', which may mean decimals or "
           "thousands. Add a 0 to it for decimals, or do not group digits.\n", csv->mark_line, csv->marked);
    return AVERROR_INVALIDDATA;
}
