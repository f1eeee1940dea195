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

#include "names.h"

/** Whether a byte is a letter, a digit or part of a character beyond ASCII. */
static int counts(unsigned char c)
{
    return c >= 0x80 || av_isdigit(c) || (av_tolower(c) >= 'a' && av_tolower(c) <= 'z');
}

void ff_remap_plain_key(char plain[REMAP_KEY_SIZE], const char *key)
{
    int length = 0;

    for (int i = 0; key && key[i]; i++) {
        if (length == REMAP_KEY_SIZE - 1 || i == 4 * REMAP_KEY_SIZE) {
            length = 0;
            break;
        }
        if (counts(key[i]))
            plain[length++] = av_tolower(key[i]);
    }
    plain[length] = 0;
}

static int matches(const char *plain, const char *name)
{
    for (; *name && *name != ','; name++) {
        if (*name == '*') {
            while (!matches(plain, name + 1))
                if (!*plain++)
                    return 0;
            return 1;
        }
        if (counts(*name) && (char)av_tolower(*name) != *plain++)
            return 0;
    }
    return !*plain;
}

int ff_remap_match_names(const char *plain, const char *names)
{
    for (int place = 1; *plain && names; place++) {
        if (matches(plain, names))
            return place;
        if ((names = strchr(names, ',')))
            names++;
    }
    return 0;
}

int ff_remap_is_named(const char *text, const char *names)
{
    char plain[REMAP_KEY_SIZE];

    ff_remap_plain_key(plain, text);
    return ff_remap_match_names(plain, names);
}
