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
#include "libavutil/base64.h"
#include "libavutil/intfloat.h"
#include "libavutil/intreadwrite.h"

#include "libavfilter/remap/geometry/matrix.h"

#include "document.h"

/* Aliases can have one text read very often, so one that is longer counts as a long list. */
#define MAX_READ_LENGTH    4096
#define MAX_COUNTED_LENGTH 256
/* Before a matrix's data. */
#define MAX_KEYS 64

/* What OpenCV puts before its binary data: their type, padded with spaces. */
#define BINARY_HEADER_SIZE 24

typedef struct Numbers {
    double *values;     ///< NULL if they are only counted
    const char *name;   ///< for messages, or NULL for none
    void *logctx;
    int count, nb_visits, length;
    int has_mapping;    ///< that is no matrix
} Numbers;

int ff_remap_is_null(const RemapNode *node)
{
    return node->text && (!strcmp(node->text, "null") || !strcmp(node->text, "~"));
}

const RemapNode *ff_remap_find_child(const RemapNode *parent, const char *names)
{
    const RemapNode *node = parent ? parent->child : NULL;

    while (node && (!ff_remap_is_named(node->key, names) || ff_remap_is_null(node)))
        node = node->next;
    return node;
}

static int refuse(const Numbers *n, const char *reason)
{
    return n->name ? REMAP_INVALID(n->logctx, "%s %s\n", n->name, reason) : AVERROR_INVALIDDATA;
}

static int add_value(Numbers *n, double value)
{
    if (n->count == REMAP_MAX_NUMBERS)
        return refuse(n, "has too many numbers.");
    if (!isfinite(value))
        return refuse(n, "has a value that is not a finite number.");
    if (n->values)
        n->values[n->count] = value;
    n->count++;
    return 0;
}

static int add_base64(Numbers *n, const char *text)
{
    uint8_t data[BINARY_HEADER_SIZE + 8 * REMAP_MAX_NUMBERS];
    char joined[AV_BASE64_SIZE(sizeof(data))];
    int length = 0, ret = 0, size, step;
    char type;

    for (; *text; text++) {
        if (strchr(REMAP_SPACES "\"", *text))
            continue;
        if (length == sizeof(joined) - 1)
            return refuse(n, "has too many numbers.");
        joined[length++] = *text;
    }
    joined[length] = 0;

    size = av_base64_decode(data, joined, sizeof(data));
    type = size < BINARY_HEADER_SIZE ? 0 : data[av_isdigit(data[0])];
    step = type == 'd' ? 8 : 4;
    if ((type != 'd' && type != 'f' && type != 'i') || size % step)
        return refuse(n, "has base64 that is damaged, or has no doubles, floats or integers.");

    for (const uint8_t *p = data + BINARY_HEADER_SIZE; ret >= 0 && p < data + size; p += step)
        ret = add_value(n, type == 'd' ? av_int2double(AV_RL64(p)) :
                           type == 'f' ? av_int2float(AV_RL32(p))  : (double)(int32_t)AV_RL32(p));
    return ret;
}

/** Whether some numbers have only space between them, and others only a comma. */
static int has_decimal_commas(const char *text)
{
    int has_comma = 0, has_space = 0;

    for (const char *p = text; *p; p++) {
        if (av_isdigit(*p) && p[1]) {
            has_comma |= p[1] == ',' && av_isdigit(p[2]);
            has_space |= strchr(" ;|", p[1]) && (av_isdigit(p[2]) || p[2] == '-');
        }
    }
    return has_comma && has_space && !strchr(text, '.');
}

static int add_text(Numbers *n, const char *text)
{
    const int max_length = n->values ? MAX_READ_LENGTH : MAX_COUNTED_LENGTH;
    double values[REMAP_MAX_NUMBERS];
    const char *start;
    int count, ret = 0;

    n->length += av_strnlen(text, max_length);
    if (n->length >= max_length)
        return refuse(n, "has too many numbers.");

    start = text + strspn(text, REMAP_SPACES "\"");
    av_strstart(start, "$base64$", &start);
    if (strcspn(start, REMAP_SPACES) >= 20 && av_strstart(start + 8, "ICAgICAgICAg", NULL))
        return add_base64(n, start);

    if (!n->values) {
        /* Count the last character of each word. strchr() finds the end of a text too. */
        for (; *text; text++)
            n->count += !strchr(REMAP_SEPARATORS, *text) && strchr(REMAP_SEPARATORS, text[1]);
        return n->count > REMAP_MAX_NUMBERS ? AVERROR_INVALIDDATA : 0;
    }
    if (has_decimal_commas(text))
        return refuse(n, "seems to have decimal commas. Write them as points.");
    count = ff_remap_parse_numbers(values, n->name, text, n->logctx);
    for (int i = 0; ret >= 0 && i < count; i++)
        ret = add_value(n, values[i]);
    return count < 0 ? count : ret;
}

/* A matrix is a list, a list of rows, or a mapping with the list as its data. */
static int add_node(Numbers *n, const RemapNode *node)
{
    const RemapNode *child = node->child;
    int ret = 0;

    if (++n->nb_visits > 4 * REMAP_MAX_NUMBERS)
        return refuse(n, "has too many numbers.");
    if (node->text)
        return add_text(n, node->text);
    for (int i = 0; child && child->key && i < MAX_KEYS; i++, child = child->next)
        if (!av_strcasecmp(child->key, "data") && !ff_remap_is_null(child))
            return add_node(n, child);

    for (child = node->child; ret >= 0 && child; child = child->next) {
        n->has_mapping = child->key && strcmp(child->key, "_");
        ret = n->has_mapping ? refuse(n, "has no key 'data'.") : add_node(n, child);
    }
    return ret;
}

int ff_remap_read_numbers(double values[REMAP_MAX_NUMBERS], const char *name,
                          const RemapNode *node, void *logctx)
{
    Numbers n     = { .values = values, .name = name, .logctx = logctx };
    const int ret = node ? add_node(&n, node) : 0;

    return ret < 0 ? ret : n.count;
}

int ff_remap_count_values(const RemapNode *node)
{
    Numbers n = { 0 };

    if (add_node(&n, node) >= 0)
        return n.count;
    /* What is damaged counts as a long list, so that reading it says why. */
    return n.has_mapping ? -1 : REMAP_MAX_NUMBERS + 1;
}

int ff_remap_read_rotation(double matrix[9], const char *name, const RemapNode *node, void *logctx)
{
    double values[REMAP_MAX_NUMBERS];
    const int count = ff_remap_read_numbers(values, name, node, logctx);

    if (count < 0)
        return count;
    remap_matrix_identity(matrix);
    if (count == 3)
        remap_matrix_rotate_about(matrix, values, remap_vector_length(values));
    if (count == 9)
        memcpy(matrix, values, 9 * sizeof(*values));
    if ((count == 3 || count == 9) && remap_matrix_is_rotation(matrix))
        return 0;
    return REMAP_INVALID(logctx, "%s must be a rotation: a 3x3 matrix or a vector of 3.\n", name);
}
