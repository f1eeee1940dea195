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

#include <errno.h>
#include <string.h>

#include "libavutil/avstring.h"
#include "libavutil/common.h"
#include "libavutil/file_open.h"
#include "libavutil/intreadwrite.h"

#include "numbers.h"
#include "text.h"

#define BYTE_ORDER_MARK 0xfeff

/** Have a whole character in the buffer, unless the file ends. @return whether there is a byte */
static int fill(RemapTextFile *file)
{
    const size_t left = file->size - file->position;
    size_t count;

    if (left >= 4)
        return 1;
    memmove(file->buffer, file->buffer + file->position, left);
    count = fread(file->buffer + left, 1, sizeof(file->buffer) - left, file->stream);

    file->size      = left + count;
    file->position  = 0;
    file->nb_bytes += count;
    return file->size > 0;
}

int ff_remap_text_open(RemapTextFile *file, const char *path, const char *kind, void *logctx)
{
    *file = (RemapTextFile){ .path = path, .logctx = logctx };
    file->stream = avpriv_fopen_utf8(path, "rb");
    if (!file->stream || (!fill(file) && ferror(file->stream))) {
        const int ret = AVERROR(errno);

        av_log(logctx, AV_LOG_ERROR, "Cannot read the %s '%s': %s\n", kind, path, av_err2str(ret));
        return ret;
    }
    if (!file->size && fseek(file->stream, 0, SEEK_SET) < 0)
        return REMAP_INVALID(logctx, "The %s '%s' is a pipe with nothing left in it. It is read "
                             "each time that the filter is set up, so save it as a file.\n",
                             kind, path);
    file->mark = AV_RB16(file->buffer);
    return file->size ? 0 : REMAP_INVALID(logctx, "The %s '%s' is empty.\n", kind, path);
}

void ff_remap_text_close(RemapTextFile *file)
{
    if (file->stream)
        fclose(file->stream);
}

static int get_16_bits(RemapTextFile *file)
{
    const uint8_t *bytes = file->buffer + file->position;

    if (file->size - file->position < 2)
        return 0;
    file->position += 2;
    return file->mark == BYTE_ORDER_MARK ? AV_RB16(bytes) : AV_RL16(bytes);
}

/** @return a code point, or 0 for what is not text */
static int get_character(RemapTextFile *file)
{
    const uint8_t *next = file->buffer + file->position;
    int32_t code;

    if (file->mark == BYTE_ORDER_MARK || file->mark == av_bswap16(BYTE_ORDER_MARK)) {
        GET_UTF16(code, get_16_bits(file), { return 0; });
        return code;
    }
    /* A byte that starts no character of UTF-8 is one of Latin-1. */
    if (av_utf8_decode(&code, &next, file->buffer + file->size, 0) < 0)
        return file->buffer[file->position++];
    file->position = next - file->buffer;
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

    while (!has_end && fill(file) && av_bprint_is_complete(line)) {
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
    if (ferror(file->stream))
        return AVERROR(EIO);
    if (!has_end && line->len == start)
        return 0;
    file->nb_lines++;
    return 1;
}
