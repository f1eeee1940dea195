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

#include "libavutil/avstring.h"
#include "libavutil/common.h"
#include "libavutil/file.h"
#include "libavutil/intreadwrite.h"

#include "numbers.h"
#include "text.h"

#define BYTE_ORDER_MARK 0xfeff

int ff_remap_text_open(RemapTextFile *file, const char *path, void *logctx)
{
    int ret;

    *file = (RemapTextFile){ .path = path, .logctx = logctx };
    ret   = av_file_map(path, &file->data, &file->size, 0, logctx);
    if (ret < 0)
        av_log(logctx, AV_LOG_ERROR, "Cannot read '%s'.\n", path);
    else if (file->size < 2)
        return REMAP_INVALID(logctx, "'%s' is empty, or is not a regular file.\n", path);
    return ret;
}

void ff_remap_text_close(RemapTextFile *file)
{
    av_file_unmap(file->data, file->size);
}

static int get_16_bits(RemapTextFile *file)
{
    const size_t start = file->position;

    file->position += 2;
    if (file->position > file->size)
        return 0;
    return AV_RB16(file->data) == BYTE_ORDER_MARK ? AV_RB16(file->data + start) :
                                                    AV_RL16(file->data + start);
}

/** @return a code point, or 0 for what is not text */
static int get_character(RemapTextFile *file)
{
    const uint8_t *next = file->data + file->position;
    int32_t code;

    if (AV_RB16(file->data) == BYTE_ORDER_MARK || AV_RL16(file->data) == BYTE_ORDER_MARK) {
        GET_UTF16(code, get_16_bits(file), { return 0; });
        return code;
    }
    /* A byte that starts no character of UTF-8 is one of Latin-1. */
    if (av_utf8_decode(&code, &next, file->data + file->size, 0) < 0)
        return file->data[file->position++];
    file->position = next - file->data;
    return code;
}

/** Undo what editors and spreadsheets put in, and replace what YAML and XML do not allow. */
static int plain_form(int code)
{
    if ((code < ' ' && code != '\t') || code == 0x7f || code == 0xa0 || code == 0x202f)
        return ' ';
    if ((code >= 0x80 && code < 0xa0) || code == 0x2028 || code == 0x2029)
        return 0xfffd;
    return code == 0x2212 ? '-' : code;
}

int ff_remap_text_read_line(RemapTextFile *file, AVBPrint *line)
{
    const unsigned start = line->len;
    int has_end = 0;

    while (!has_end && file->position < file->size && av_bprint_is_complete(line)) {
        const int code = get_character(file);
        uint8_t byte;

        if (!code)
            return REMAP_INVALID(file->logctx, "Line %d of '%s' is not text. Save it in UTF-8.\n",
                                 file->nb_lines + 1, file->path);
        if (code == '\r' || code == '\n')
            has_end = code == '\r' || !file->is_after_cr;
        else if (code != BYTE_ORDER_MARK)
            PUT_UTF8(plain_form(code), byte, { av_bprint_chars(line, byte, 1); });
        file->is_after_cr = code == '\r';
    }
    if (!has_end && line->len == start)
        return 0;
    file->nb_lines++;
    return 1;
}
