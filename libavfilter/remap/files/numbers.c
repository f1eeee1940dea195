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
#include "libavutil/macros.h"

#include "numbers.h"

#define REFUSE(...) (name ? REMAP_INVALID(logctx, __VA_ARGS__) : AVERROR_INVALIDDATA)

int ff_remap_parse_number(double *value, const char *text, int length)
{
    int used = 0;

    /* av_strtod() would follow the application's locale, and take 5k for 5000. */
    return av_sscanf(text, "%lf%n", value, &used) == 1 && used == length && isfinite(*value);
}

int ff_remap_parse_list(double *values, int capacity, const char *name, const char *text,
                        void *logctx)
{
    for (int count = 0; ; count++) {
        const char *word = text + strspn(text, REMAP_SEPARATORS);
        const int length = strcspn(word, REMAP_SEPARATORS);

        if (!length)
            return count;
        if (count == capacity)
            return REFUSE("%s has too many numbers: over %d.\n", name, capacity);
        if (!ff_remap_parse_number(&values[count], word, length))
            return REFUSE("%s has '%.*s', which is not a finite number.\n",
                          name, FFMIN(length, 40), word);
        text = word + length;
    }
}
