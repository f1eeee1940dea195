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

/**
 * @file
 * Decode small uncompressed files with windows and channels that the encoder
 * does not write, and print their samples.
 */

#include <stdio.h>
#include <string.h>

#include "libavutil/intfloat.h"
#include "libavutil/opt.h"
#include "libavutil/pixdesc.h"

#include "libavcodec/avcodec.h"
#include "libavcodec/bytestream.h"

#define WIDTH  4
#define HEIGHT 3
#define PIXEL_TYPE_FLOAT 2

typedef struct File {
    const char *test;
    const char *channels[4];    ///< in alphabetical order
    int data[2], display[2];    ///< the top left of each window; both have the same size
    const char *layer;
} File;

static const File files[] = {
    { "origin", { "B", "G", "R" }, {  0,  0 }, {  1,  1 } },
    { "origin", { "B", "G", "R" }, { -4, -6 }, { -5, -7 } },
    { "origin", { "B", "G", "R" }, {  7,  9 }, {  7,  9 } },
    { "aside",  { "B", "G", "R" }, {  WIDTH, 0 } },
    { "aside",  { "B", "G", "R" }, { -WIDTH, 0 } },
    { "pair",   { "G", "R" } },
    { "pair",   { "u", "v" } },
    { "pair",   { "X", "Y" } },
    { "pair",   { "forward.u", "forward.v" }, .layer = "forward" },
    { "layers", { "forward.u", "forward.v" } },
};

static void put_string(PutByteContext *pb, const char *string)
{
    bytestream2_put_buffer(pb, string, strlen(string) + 1);
}

static void begin_attribute(PutByteContext *pb, const char *name, const char *type, int size)
{
    put_string(pb, name);
    put_string(pb, type);
    bytestream2_put_le32(pb, size);
}

static void put_window(PutByteContext *pb, const char *name, const int *origin)
{
    begin_attribute(pb, name, "box2i", 16);
    bytestream2_put_le32(pb, origin[0]);
    bytestream2_put_le32(pb, origin[1]);
    bytestream2_put_le32(pb, origin[0] + WIDTH  - 1);
    bytestream2_put_le32(pb, origin[1] + HEIGHT - 1);
}

/* The digits of a sample are its channel, row and column, each counted from 1. */
static void put_file(PutByteContext *pb, const File *file)
{
    int nb_channels, list_size = 1, row_size, first_row;

    for (nb_channels = 0; file->channels[nb_channels]; nb_channels++)
        list_size += strlen(file->channels[nb_channels]) + 1 + 16;
    row_size = nb_channels * WIDTH * 4;

    bytestream2_put_le32(pb, 20000630); // magic number
    bytestream2_put_le32(pb, 2);        // version
    begin_attribute(pb, "channels", "chlist", list_size);
    for (int c = 0; c < nb_channels; c++) {
        put_string(pb, file->channels[c]);
        bytestream2_put_le32(pb, PIXEL_TYPE_FLOAT);
        bytestream2_put_le32(pb, 0);    // flags
        bytestream2_put_le32(pb, 1);    // subsampling
        bytestream2_put_le32(pb, 1);
    }
    bytestream2_put_byte(pb, 0);
    begin_attribute(pb, "compression", "compression", 1);
    bytestream2_put_byte(pb, 0);
    put_window(pb, "dataWindow",    file->data);
    put_window(pb, "displayWindow", file->display);
    bytestream2_put_byte(pb, 0);

    first_row = bytestream2_tell_p(pb) + HEIGHT * 8;
    for (int y = 0; y < HEIGHT; y++)
        bytestream2_put_le64(pb, first_row + y * (8 + row_size));
    for (int y = 0; y < HEIGHT; y++) {
        bytestream2_put_le32(pb, file->data[1] + y);
        bytestream2_put_le32(pb, row_size);
        for (int c = 0; c < nb_channels; c++)
            for (int x = 0; x < WIDTH; x++)
                bytestream2_put_le32(pb, av_float2int(100 * c + 10 * y + x + 111));
    }
}

/* A sample that the decoder leaves alone must not happen to be 0. */
static int get_dirty_buffer(AVCodecContext *avctx, AVFrame *frame, int flags)
{
    int ret = avcodec_default_get_buffer2(avctx, frame, flags);

    for (int i = 0; ret >= 0 && frame->buf[i]; i++)
        memset(frame->buf[i]->data, 0x42, frame->buf[i]->size);
    return ret;
}

static void print_frame(const AVFrame *frame)
{
    const AVPixFmtDescriptor *desc = av_pix_fmt_desc_get(frame->format);

    for (int y = 0; y < frame->height; y++) {
        for (int c = 0; c < desc->nb_components; c++) {
            const int plane  = desc->comp[c].plane;
            const float *row = (const float *)(frame->data[plane] + y * frame->linesize[plane]);

            printf("%s%c:", c ? "   " : "", "RGBA"[c]);
            for (int x = 0; x < frame->width; x++)
                printf(" %3g", row[x]);
        }
        printf("\n");
    }
}

static void print_error(void *avcl, int level, const char *format, va_list args)
{
    if (level <= AV_LOG_ERROR)
        vprintf(format, args);
}

static int decode(const File *file)
{
    AVCodecContext *avctx = avcodec_alloc_context3(avcodec_find_decoder(AV_CODEC_ID_EXR));
    AVPacket *packet = av_packet_alloc();
    AVFrame *frame = av_frame_alloc();
    PutByteContext pb;
    int ret = AVERROR(ENOMEM);

    if (!avctx || !packet || !frame || av_new_packet(packet, 1024) < 0)
        goto end;
    bytestream2_init_writer(&pb, packet->data, packet->size);
    put_file(&pb, file);
    av_shrink_packet(packet, bytestream2_tell_p(&pb));

    avctx->get_buffer2 = get_dirty_buffer;
    if (file->layer && (ret = av_opt_set(avctx->priv_data, "layer", file->layer, 0)) < 0)
        goto end;
    if ((ret = avcodec_open2(avctx, NULL, NULL)) < 0)
        goto end;

    if (avcodec_send_packet(avctx, packet) < 0 || avcodec_receive_frame(avctx, frame) < 0)
        printf("refused\n");
    else
        print_frame(frame);

end:
    av_frame_free(&frame);
    av_packet_free(&packet);
    avcodec_free_context(&avctx);
    return ret;
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fprintf(stderr, "Usage: %s origin|aside|pair|layers\n", argv[0]);
        return 1;
    }
    av_log_set_callback(print_error);

    for (int i = 0; i < FF_ARRAY_ELEMS(files); i++) {
        const File *file = &files[i];

        if (strcmp(file->test, argv[1]))
            continue;
        for (int c = 0; file->channels[c]; c++)
            printf("%s ", file->channels[c]);
        printf("at %d,%d, shown from %d,%d\n",
               file->data[0], file->data[1], file->display[0], file->display[1]);
        if (decode(file) < 0)
            return 1;
    }
    return 0;
}
