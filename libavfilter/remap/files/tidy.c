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

#include "numbers.h"
#include "tidy.h"

void ff_remap_tidy_line(AVBPrint *text, unsigned start)
{
    const char *key   = text->str + start + strspn(text->str + start, " \t-");
    const char *colon = key + strcspn(key, ":#\"'[]{},");
    const size_t next = colon + 1 - text->str;

    if (*colon != ':' || colon == key || strchr("%!&|>", *key) || !av_isgraph(colon[1]))
        return;
    av_bprint_chars(text, ' ', 1);
    if (!av_bprint_is_complete(text))
        return;
    memmove(text->str + next + 1, text->str + next, text->len - 1 - next);
    text->str[next] = ' ';
}

/* OpenCV escapes an apostrophe, and writes { a:1, b:2 } with no space after a colon. */
static void tidy_opencv(char *text)
{
    char *key = NULL;   /* the space before what may be a key of a flow mapping */
    int follows_item = 0;

    for (char *p = text; *p; p++) {
        if (*p == '\\' && p[1]) {
            if (p[1] == '\'')
                *p = '_';
            p++;
        } else if (*p == ':' && key && !av_isspace(p[1])) {
            memmove(key, key + 1, p - key);
            *p = ' ';
        }

        if (follows_item && *p == ' ')
            key = p;
        else if (!av_isgraph(*p) || strchr("{}[],:\"'", *p))
            key = NULL;
        follows_item = *p == '{' || *p == ',' || (follows_item && av_isspace(*p));
    }
}

void ff_remap_tidy(char *text)
{
    char *start = text + strspn(text, REMAP_SPACES);
    /* The parameters of ROS 2 start with a node's path, which may be a slash and two stars. */
    const int has_key = start[strcspn(start, ":" REMAP_SPACES)] == ':';
    const int json    = *start == '{' || av_strstart(start, "//", NULL) ||
                        (av_strstart(start, "/*", NULL) && !has_key);

    if (!json && strstr(text, "%YAML"))
        tidy_opencv(text);
    for (char *p = strstr(text, "%YAML"); p; p = strstr(p, "%YAML"))
        memset(p, ' ', strcspn(p, "\n"));
    for (char *p = strchr(text, '\t'); p; p = strchr(p, '\t'))
        *p = ' ';

    for (int quoted = 0; json && *text; text++) {
        if (quoted && *text == '\\' && text[1]) {
            memset(text, strchr("nrt", text[1]) ? ' ' : '_', 2);
            text++;
        } else if (*text == '"') {
            quoted = !quoted;
        } else if (!quoted && av_strstart(text, "//", NULL)) {
            memset(text, ' ', strcspn(text, "\n"));
        } else if (!quoted && av_strstart(text, "/*", NULL)) {
            const char *end = strstr(text + 2, "*/");

            for (char *p = text; end ? p < end + 2 : *p; p++)
                *p = *p == '\n' ? *p : ' ';
        }
    }
}
