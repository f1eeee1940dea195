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

#include "config.h"

#include "libavutil/attributes.h"
#include "libavutil/common.h"

#include "pixel.h"

static av_always_inline void locate(RemapTaps *restrict taps, const RemapTile *tile,
                                    const uint8_t *map, const RemapWindow *window, int h, int type)
{
    for (int y = 0; y < h; y++) {
        uint32_t moved = 0;

        for (int x = 0; x < REMAP_TILE_W; x++) {
            int pos[2], offset = 0;

            remap_position(pos, tile, type, map, x, y, window->bits);
            for (int c = 0; c < 2; c++) {
                const unsigned first = tile->origin[c] - window->margin + (pos[c] >> window->bits);
                const unsigned last  = window->last[c];
                const int fraction   = pos[c] & (REMAP_FRAC_ONE - 1);

                moved  |= (uint32_t)(first > last) << x;
                offset += (int)FFMIN(first, last) * window->step[c];
                if (window->bits) {
                    taps[y].fractions[x][2 * c]     = REMAP_FRAC_ONE - fraction;
                    taps[y].fractions[x][2 * c + 1] = fraction;
                }
            }
            taps[y].offsets[x] = offset;
        }
        taps[y].moved = moved;
    }
}

#define DEFINE_LOCATE(name, type)                                                           \
static void locate_##name##_c(RemapTaps *taps, const RemapTile *tile, const uint8_t *map,   \
                              const RemapWindow *window, int h)                             \
{                                                                                           \
    locate(taps, tile, map, window, h, type);                                               \
}

DEFINE_LOCATE(smooth, REMAP_TILE_SMOOTH)
DEFINE_LOCATE(delta,  REMAP_TILE_DELTA)
DEFINE_LOCATE(raw,    REMAP_TILE_RAW)

#define DEFINE_SAMPLE(nb_taps, size, n)                                                         \
static void sample##nb_taps##_##size##x##n##_c(uint8_t *restrict dst, ptrdiff_t dst_linesize,   \
                                               const uint8_t *src, ptrdiff_t src_linesize,      \
                                               const RemapTaps *taps, const RemapSampling *s,   \
                                               int h)                                           \
{                                                                                               \
    for (int y = 0; y < h; y++, dst += dst_linesize)                                            \
        for (int x = 0; x < REMAP_TILE_W; x++)                                                  \
            remap_pixel(dst + x * size * n, src + taps[y].offsets[x], src_linesize,             \
                        taps[y].fractions[x][1], taps[y].fractions[x][3], s, size, n, nb_taps); \
}

REMAP_VARIANTS(DEFINE_SAMPLE)

/* Storing each byte by itself is slower. */
static void gather_bytes_c(uint8_t *restrict dst, ptrdiff_t dst_linesize,
                           const uint8_t *src, ptrdiff_t src_linesize,
                           const RemapTaps *taps, const RemapSampling *s, int h)
{
    for (int y = 0; y < h; y++, dst += dst_linesize) {
        for (int x = 0; x < REMAP_TILE_W; x += 4) {
            const int *offsets = taps[y].offsets + x;

            AV_WL32(dst + x, src[offsets[0]] | src[offsets[1]] << 8 | src[offsets[2]] << 16 |
                             (unsigned)src[offsets[3]] << 24);
        }
    }
}

#define DEFINE_LEVEL(taps, n)                                                                   \
static void level##taps##_##n##_c(uint8_t *restrict dst, ptrdiff_t dst_linesize,                \
                                  const uint8_t *src, const RemapTile *tile,                    \
                                  const RemapWindow *window, int h)                             \
{                                                                                               \
    const ptrdiff_t linesize = window->step[1];                                                 \
                                                                                                \
    src += tile->origin[1] * linesize + tile->origin[0] * n;                                    \
    for (int y = 0; y < h; y++, dst += dst_linesize) {                                          \
        for (int x = 0; x < REMAP_TILE_W; x++) {                                                \
            const int u = remap_poly(tile->poly[0], x, y, REMAP_FRAC_BITS);                     \
            const int v = remap_poly(tile->poly[1], x, y, REMAP_FRAC_BITS);                     \
            const ptrdiff_t at = (v >> REMAP_FRAC_BITS) * linesize + (u >> REMAP_FRAC_BITS) * n; \
                                                                                                \
            remap_pixel(dst + x * n, src + at, linesize, u, v, NULL, 1, n, taps);               \
        }                                                                                       \
    }                                                                                           \
}

DEFINE_LEVEL(1, 1)
DEFINE_LEVEL(1, 2)
DEFINE_LEVEL(2, 1)
DEFINE_LEVEL(2, 2)

/** Transpose a square of pixels whose rows have 8 bytes, by swapping ever smaller corners. */
static av_always_inline void transpose_square(uint8_t *dst, ptrdiff_t dst_linesize,
                                              const uint8_t *src, ptrdiff_t src_linesize, int side)
{
    uint64_t rows[8];

    for (int y = 0; y < side; y++)
        rows[y] = AV_RL64(src + y * src_linesize);
    REMAP_UNROLL
    for (int half = side / 2; half; half /= 2) {
        const int bits      = 64 / side * half;
        const uint64_t left = UINT64_MAX / ((1ULL << bits) + 1);

        REMAP_UNROLL
        for (int y = 0; y < side; y++) {
            if (!(y & half)) {
                const uint64_t change = (rows[y] >> bits ^ rows[y + half]) & left;

                rows[y]        ^= change << bits;
                rows[y + half] ^= change;
            }
        }
    }
    for (int y = 0; y < side; y++)
        AV_WL64(dst + y * dst_linesize, rows[y]);
}

#define DEFINE_TRANSPOSE(step)                                                                  \
static void transpose##step##_c(uint8_t *restrict dst, ptrdiff_t dst_linesize,                  \
                                const uint8_t *src, ptrdiff_t src_linesize, int w, int h)       \
{                                                                                               \
    for (int y = 0; y < h; y += 8 / step)                                                       \
        for (int x = 0; x < w; x += 8 / step)                                                   \
            transpose_square(dst + x * dst_linesize + y * step, dst_linesize,                   \
                             src + y * src_linesize + x * step, src_linesize, 8 / step);        \
}

DEFINE_TRANSPOSE(1)
DEFINE_TRANSPOSE(2)

#define DEFINE_WEIGH(bits)                                                                      \
static void weigh##bits##_c(uint32_t *restrict dst, const uint8_t *src, ptrdiff_t stride,       \
                            const int *weights, int count, int n)                               \
{                                                                                               \
    for (int i = 0; i < n; i++) {                                                               \
        uint32_t sum = 0;                                                                       \
                                                                                                \
        for (int j = 0; j < count; j++)                                                         \
            sum += (uint32_t)weights[j] * ((const uint##bits##_t *)(src + j * stride))[i];      \
        dst[i] = sum;                                                                           \
    }                                                                                           \
}

DEFINE_WEIGH(8)
DEFINE_WEIGH(16)
DEFINE_WEIGH(32)

static void weigh_bytes_c(int16_t *restrict dst, const uint8_t *src, ptrdiff_t stride,
                          const int *weights, int count, int n)
{
    for (int i = 0; i < n; i++) {
        int sum = INT16_MIN;

        for (int j = 0; j < count; j++)
            sum += weights[j] * src[j * stride + i];
        dst[i] = sum;
    }
}

#define DEFINE_DECIMATE(samples)                                                                \
static void decimate##samples##_c(uint8_t *restrict dst, const int16_t *src, ptrdiff_t stride,  \
                                  const int16_t *weights, int count, int n)                     \
{                                                                                               \
    for (int i = 0; i < n; i++) {                                                               \
        const int16_t *first = src + i / samples * (stride >> 1) + i % samples;                 \
        int sum = 257 * 32768;                                                                  \
                                                                                                \
        for (int j = 0; j < count; j++)                                                         \
            sum += weights[j] * first[j * samples];                                             \
        dst[i] = sum >> 16;                                                                     \
    }                                                                                           \
}

DEFINE_DECIMATE(1)
DEFINE_DECIMATE(2)
DEFINE_DECIMATE(4)

#define SET_SAMPLE(taps, size, n) \
    dsp->sample[av_log2(taps)][size - 1][n - 1] = sample##taps##_##size##x##n##_c;

av_cold void ff_remap_dsp_init(RemapDSPContext *dsp)
{
    *dsp = (RemapDSPContext){
        .locate      = { NULL, locate_smooth_c, locate_delta_c, locate_raw_c },
        .level       = { { level1_1_c, level1_2_c }, { level2_1_c, level2_2_c } },
        .transpose   = { transpose1_c, transpose2_c },
        .weigh       = { weigh8_c, weigh16_c, weigh32_c },
        .weigh_bytes = weigh_bytes_c,
        .decimate    = { decimate1_c, decimate2_c, decimate4_c },
    };
    REMAP_VARIANTS(SET_SAMPLE)
    dsp->sample[0][0][0] = gather_bytes_c;

#if ARCH_AARCH64
    ff_remap_dsp_init_aarch64(dsp);
#endif
#if ARCH_X86 && HAVE_X86ASM
    ff_remap_dsp_init_x86(dsp);
#endif
}
