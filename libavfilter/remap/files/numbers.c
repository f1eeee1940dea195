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
#include "libavutil/error.h"
#include "libavutil/intfloat.h"
#include "libavutil/intreadwrite.h"
#include "libavutil/log.h"
#include "libavutil/macros.h"

#include "names.h"
#include "numbers.h"

#define SPACES " \t\r\n"
/* NumPy prints brackets, and MATLAB semicolons too. */
#define SEPARATORS SPACES ",|;[]()"

/* No number is longer, nor is the space before one. This bounds the time that a text takes. */
#define MAX_LENGTH 4096
/* Aliases can have one text counted very often, so one that is longer counts as a long list. */
#define MAX_COUNTED_LENGTH 256
/* Before a matrix's data. */
#define MAX_KEYS   64

/* What OpenCV puts before its binary data: their type, padded with spaces. */
#define BINARY_HEADER_SIZE 24

typedef struct Numbers {
    const char *name;   ///< for messages, or NULL for none
    void *logctx;
    int is_counting;    ///< the values are not needed
    double values[REMAP_MAX_NUMBERS];
    int count, visits, length;
} Numbers;

#define REFUSE(n, format, ...) \
    ((n)->name ? av_log((n)->logctx, AV_LOG_ERROR, "%s " format "\n", (n)->name, __VA_ARGS__) : (void)0, AVERROR_INVALIDDATA)

static int overflow(Numbers *n)
{
    n->count = REMAP_MAX_NUMBERS + 1;
    return REFUSE(n, "%s", "has too many numbers.");
}

static int add_value(Numbers *n, double value)
{
    if (n->count == REMAP_MAX_NUMBERS)
        return overflow(n);
    n->values[n->count++] = value;
    return 0;
}

/** Count the characters at the start of a text that are, or are not, in a set. */
static int span(const char *text, const char *set, int is_in)
{
    int length = 0;

    while (length < MAX_LENGTH && text[length] && !!strchr(set, text[length]) == is_in)
        length++;
    return length;
}

/** @return where OpenCV's base64 starts, or NULL if the text is something else */
static const char *find_base64(const char *text)
{
    text += span(text, SPACES "\"", 1);
    av_strstart(text, "$base64$", &text);
    return span(text, SPACES, 0) >= 20 && av_strstart(text + 8, "ICAgICAgICAg", NULL) ? text : NULL;
}

static int add_base64(Numbers *n, const char *text)
{
    uint8_t data[BINARY_HEADER_SIZE + 8 * REMAP_MAX_NUMBERS];
    char joined[AV_BASE64_SIZE(sizeof(data))];
    int length = 0, ret = 0, size, step;
    char type;

    for (int i = 0; text[i]; i++) {
        if (i == MAX_LENGTH)
            return overflow(n);
        if (strchr(SPACES "\"", text[i]))
            continue;
        if (length == sizeof(joined) - 1)
            return overflow(n);
        joined[length++] = text[i];
    }
    joined[length] = 0;

    size = av_base64_decode(data, joined, sizeof(data));
    type = size < BINARY_HEADER_SIZE ? 0 : data[av_isdigit(data[0])];
    step = type == 'd' ? 8 : 4;
    if ((type != 'd' && type != 'f' && type != 'i') || size % step)
        return REFUSE(n, "%s", "has base64 that is damaged, or holds neither doubles, floats nor integers.");

    for (const uint8_t *p = data + BINARY_HEADER_SIZE; ret >= 0 && p < data + size; p += step) {
        const double value = type == 'd' ? av_int2double(AV_RL64(p)) :
                             type == 'f' ? av_int2float(AV_RL32(p))  : (double)(int32_t)AV_RL32(p);

        ret = isfinite(value) ? add_value(n, value) : REFUSE(n, "%s", "has a value that is not a finite number.");
    }
    return ret;
}

/** Whether some numbers have only space between them, and others only a comma. */
static int has_decimal_commas(const char *text)
{
    int has_comma = 0, has_space = 0;

    for (int i = 0; i < MAX_LENGTH && text[i]; i++) {
        if (text[i] == '.')
            return 0;
        if (av_isdigit(text[i]) && text[i + 1]) {
            has_comma |= text[i + 1] == ',' && av_isdigit(text[i + 2]);
            has_space |= !!strchr(" ;|", text[i + 1]) && (av_isdigit(text[i + 2]) || text[i + 2] == '-');
        }
    }
    return has_comma && has_space;
}

static int add_text(Numbers *n, const char *text)
{
    int ret = 0;

    while (ret >= 0 && *(text += span(text, SEPARATORS, 1))) {
        const int length = span(text, SEPARATORS, 0);
        double value     = 0;
        int used         = 0;

        /* Unlike strtod(), this does not follow the application's locale. */
        if (!n->is_counting && (av_sscanf(text, "%lf%n", &value, &used) != 1 || used != length || !isfinite(value)))
            return REFUSE(n, "has '%.*s', which is not a finite number.", FFMIN(length, 40), text);
        ret   = add_value(n, value);
        text += length;
    }
    return ret;
}

static const RemapNode *find_data(const RemapNode *node)
{
    const RemapNode *child = node->child;

    for (int i = 0; child && child->key && i < MAX_KEYS; i++, child = child->next)
        if (!av_strcasecmp(child->key, "data") && !ff_remap_is_null(child))
            return child;
    return NULL;
}

/* A matrix is a list, a list of rows, or a mapping with the list as its data. */
static int add_node(Numbers *n, const RemapNode *node)
{
    const RemapNode *data = find_data(node);
    int ret = 0;

    if (++n->visits > 4 * REMAP_MAX_NUMBERS)
        return overflow(n);
    if (data)
        return add_node(n, data);
    if (node->text && n->is_counting && (n->length += av_strnlen(node->text, MAX_COUNTED_LENGTH)) >= MAX_COUNTED_LENGTH)
        return overflow(n);
    if (node->text && find_base64(node->text))
        return add_base64(n, find_base64(node->text));
    if (node->text && !n->is_counting && has_decimal_commas(node->text))
        return REFUSE(n, "%s", "seems to have decimal commas. Write them as points.");
    if (node->text)
        return add_text(n, node->text);

    for (const RemapNode *child = node->child; ret >= 0 && child; child = child->next) {
        if (child->key && strcmp(child->key, "_")) {
            n->count = -1;
            return REFUSE(n, "%s", "has no key 'data'.");
        }
        ret = add_node(n, child);
    }
    return ret;
}

int ff_remap_read_numbers(double values[REMAP_MAX_NUMBERS], const char *name, const char *text,
                          const RemapNode *node, void *logctx)
{
    Numbers n     = { .name = name, .logctx = logctx };
    const int ret = text ? add_text(&n, text) : add_node(&n, node);

    memcpy(values, n.values, sizeof(n.values));
    return ret < 0 ? ret : n.count;
}

int ff_remap_try_numbers(double values[REMAP_MAX_NUMBERS], const RemapNode *node)
{
    return ff_remap_read_numbers(values, NULL, NULL, node, NULL);
}

int ff_remap_count_values(const RemapNode *node)
{
    Numbers n = { .is_counting = 1 };

    /* What is damaged counts as a long list, so that reading it says why. */
    return add_node(&n, node) < 0 && n.count >= 0 ? REMAP_MAX_NUMBERS + 1 : n.count;
}
