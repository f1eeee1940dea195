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

#include "libavutil/mem.h"

#include "band.h"
#include "blend.h"
#include "resize.h"
#include "resize_dsp.h"

#define BLOCK REMAP_RESIZE_BLOCK

/** A plane of the source, as it is resized for one grid of the output. */
typedef struct Plane {
    int index;
    const RemapResizeAxis *axes;
    int step;               ///< the bytes in a pixel of the output, or of the band
    int row_size, height;   ///< of the source, in bytes and in rows
    int is_upside_down;
    int overread;           ///< the most bytes that are read after the end of a row
    RemapAcross across;
    RemapClose close;       ///< in its place, if that has its tables
    ptrdiff_t stride;       ///< of the rows that have been weighed across

    /* Where these are in a job's memory. */
    size_t rows;            ///< with a spare one, since they are written and read in pairs
    size_t band;            ///< the rows of the output that are yet to be stored
    size_t copies[2];       ///< see find_row()
} Plane;

struct RemapResizer {
    remap_across_func *across;
    remap_close_func *across_close;
    remap_down_func *down;
    RemapRounding rounding;     ///< of what is weighed down
    Plane planes[2][4];         ///< for each grid of the output
    int nb_planes[2];
    uint8_t *memory;
    size_t job_size;
};

/** A plane in one job, and which rows of the source that has weighed. */
typedef struct Progress {
    const Plane *plane;
    uint8_t *memory;
    int top, end;
} Progress;

/** The samples of a plane's rows in the picture, as the inner loops know them. */
typedef struct Samples {
    const uint8_t *data;
    const RemapResizeAxis *axis;
    int n;          ///< in a pixel
    int count;
} Samples;

/** Find which sample of the source's row the first tap of one is. Any extra repeat the last. */
static int find_first_tap(const Samples *s, int i)
{
    i = FFMIN(i, s->count - 1);
    return remap_first_tap(s->data, s->axis, s->axis->first + i / s->n) * s->n + i % s->n;
}

static const short *find_weights(const Samples *s, int i)
{
    return remap_tap_weights(s->data, s->axis, s->axis->first + i / s->n);
}

static int lay_out_blocks(Plane *p, const Samples *s, int sample_size)
{
    RemapAcross *a = &p->across;

    a->nb_blocks = ((s->axis->nb_taps - 1) * s->n + BLOCK) / BLOCK;
    a->starts    = av_calloc(a->count, sizeof(*a->starts));
    a->weights   = av_calloc(a->count, a->nb_blocks * BLOCK * sizeof(*a->weights));
    if (!a->starts || !a->weights)
        return AVERROR(ENOMEM);
    p->overread = BLOCK * sample_size;

    for (int i = 0; i < s->count; i++) {
        int16_t *blocks = a->weights + (size_t)(i / BLOCK) * a->nb_blocks * BLOCK * BLOCK;

        a->starts[i] = find_first_tap(s, i) * sample_size;
        for (int k = 0, tap = 0; k < s->axis->nb_taps; k++, tap += s->n)
            blocks[(tap / BLOCK * BLOCK + i % BLOCK) * BLOCK + tap % BLOCK] = find_weights(s, i)[k];
    }
    return 0;
}

/** Find the first of all taps of the four samples that one is among. */
static int find_first_of_four(const Samples *s, int i)
{
    int first = INT_MAX;

    for (int j = 0; j < 4; j++)
        first = FFMIN(first, find_first_tap(s, (i & ~3) + j));
    return first;
}

/** Whether so many pairs of taps of each four samples lie within REMAP_CLOSE_BYTES. */
static int are_close(const Samples *s, int nb_pairs)
{
    const int reach = (2 * nb_pairs - 1) * s->n;

    for (int i = 0; i < s->count; i++)
        if (find_first_tap(s, i) + reach - find_first_of_four(s, i) >= REMAP_CLOSE_BYTES)
            return 0;
    return 1;
}

static int lay_out_pairs(Plane *p, const Samples *s)
{
    RemapClose *c = &p->close;

    c->rounding = p->across.rounding;
    c->count    = p->across.count;
    c->nb_pairs = (s->axis->nb_taps + 1) / 2;
    c->spacing  = 2 * s->n;
    c->starts   = av_calloc(c->count / 4, sizeof(*c->starts));
    c->places   = av_calloc(c->count, 2 * sizeof(*c->places));
    c->weights  = av_calloc(c->count, 2 * c->nb_pairs * sizeof(*c->weights));
    if (!c->starts || !c->places || !c->weights)
        return AVERROR(ENOMEM);
    c->is_compact = are_close(s, c->nb_pairs);
    p->overread   = REMAP_CLOSE_BYTES;

    for (int i = 0; i < s->count; i++) {
        const int index = remap_close_index(i), own = index % REMAP_RESIZE_STEP;
        const int start = find_first_of_four(s, i);
        int16_t *pairs  = c->weights + 2 * ((size_t)(index - own) * c->nb_pairs + own);

        c->starts[index / 4]     = start;
        c->places[2 * index]     = 0x8000 + find_first_tap(s, i) - start;
        c->places[2 * index + 1] = c->places[2 * index] + s->n;
        for (int k = 0; k < s->axis->nb_taps; k++)
            pairs[k / 2 * 2 * REMAP_RESIZE_STEP + k % 2] = find_weights(s, i)[k];
    }
    return 0;
}

static int lay_out_weights(Plane *p, const RemapPlan *plan)
{
    const int n = plan->format.planes[p->index].nb_samples, size = plan->format.sample_size;
    const Samples s = { plan->resize.data, p->axes, n, (p->axes->end - p->axes->first) * n };

    p->across.count = FFALIGN(s.count, REMAP_RESIZE_STEP);
    return size == 1 && are_close(&s, 1) ? lay_out_pairs(p, &s) : lay_out_blocks(p, &s, size);
}

/** The most rows of the source that a band takes. */
static int count_rows(const RemapResizeAxis *axis, const RemapPlan *plan)
{
    const uint8_t *data = plan->resize.data;
    const int height    = remap_band_height(plan);
    int most = 0;

    for (int y = axis->first; y < axis->end; y++)
        most = FFMAX(most, remap_first_tap(data, axis, FFMIN(y + height, axis->end) - 1) -
                           remap_first_tap(data, axis, y));
    return most + axis->nb_taps;
}

/** If not, rows are made in their places in the output. */
static int has_bands(const RemapPlan *plan)
{
    return plan->is_converted || plan->resize.is_transposed;
}

/** @return where that many bytes start in a job's memory */
static size_t reserve(RemapResizer *r, size_t size)
{
    const size_t start = r->job_size;

    r->job_size += FFALIGN(size, 64);
    return start;
}

static int add_plane(RemapResizer *r, const RemapPlan *plan, int pass, int index)
{
    const RemapFormat *f = &plan->format;
    const int g          = remap_pass_grid(plan, pass, f->planes[index].grid);
    const int n          = f->planes[index].nb_samples;
    Plane *p             = &r->planes[pass][r->nb_planes[pass]++];
    int ret;

    p->index    = index;
    p->axes     = plan->resize.axes[g];
    p->step     = n * f->sample_size << plan->is_widened;
    p->row_size = plan->layers->map.grids[g].src_w * n * f->sample_size;
    p->height   = plan->layers->map.grids[g].src_h;
    p->is_upside_down = plan->resize.is_upside_down;
    if (!f->is_float)
        p->across.rounding = (RemapRounding){
            .bits  = FFMIN(f->depth, REMAP_WEIGHT_BITS),
            .max   = remap_row_max(f->depth),
            .shift = f->shift,
            .mask  = (1 << f->depth) - 1,
        };
    ret = lay_out_weights(p, plan);
    if (ret < 0)
        return ret;

    p->stride = p->across.count * (f->is_float ? sizeof(float) : sizeof(uint16_t));
    p->rows   = reserve(r, p->stride * (count_rows(&p->axes[1], plan) + 1));
    if (has_bands(plan))
        p->band = reserve(r, remap_band_linesize(p->axes->size, p->step) * remap_band_height(plan));
    for (int i = 0; i < 2; i++)
        p->copies[i] = reserve(r, p->row_size + p->overread);
    return 0;
}

static void choose_functions(RemapResizer *r, const RemapPlan *plan)
{
    const RemapFormat *f = &plan->format;
    const int bits       = 2 * REMAP_WEIGHT_BITS - FFMIN(f->depth, REMAP_WEIGHT_BITS);
    enum RemapSampleType type;
    RemapResizeDSPContext dsp;

    if (f->is_float)
        type = f->sample_size == 2 ? REMAP_HALVES : REMAP_FLOATS;
    else
        type = f->depth == 8 ? REMAP_BYTES : f->depth <= 14 ? REMAP_WORDS : REMAP_FULL_WORDS;

    ff_remap_resize_dsp_init(&dsp);
    r->across       = dsp.across[type];
    r->across_close = dsp.across_close;
    r->down         = dsp.down[plan->is_widened ? REMAP_WORDS : type];
    /* As remap_round_wide() and remap_round_sample(). */
    if (plan->is_widened)
        r->rounding = (RemapRounding){ .bits = bits - 8, .max = 0xffff };
    else if (!f->is_float)
        r->rounding = (RemapRounding){ bits, (1 << f->depth) - 1, f->shift };
}

int ff_remap_resizer_init(RemapResizer **resizer, const RemapPlan *plan, int nb_jobs)
{
    RemapResizer *r;
    int ret = 0;

    ff_remap_resizer_free(resizer);
    r = *resizer = av_mallocz(sizeof(*r));
    if (!r)
        return AVERROR(ENOMEM);
    choose_functions(r, plan);

    for (int pass = 0; pass <= plan->output.planes[1].grid; pass++)
        for (int i = 0; ret >= 0 && i < plan->format.nb_planes; i++)
            if (remap_needs_group(plan, pass, plan->format.planes[i].grid))
                ret = add_plane(r, plan, pass, i);
    if (ret < 0)
        return ret;
    r->memory = av_calloc(nb_jobs, r->job_size);
    return r->memory ? 0 : AVERROR(ENOMEM);
}

void ff_remap_resizer_free(RemapResizer **resizer)
{
    RemapResizer *r = *resizer;

    if (!r)
        return;
    for (int pass = 0; pass < 2; pass++) {
        for (int i = 0; i < r->nb_planes[pass]; i++) {
            av_free(r->planes[pass][i].across.starts);
            av_free(r->planes[pass][i].across.weights);
            av_free(r->planes[pass][i].close.starts);
            av_free(r->planes[pass][i].close.weights);
            av_free(r->planes[pass][i].close.places);
        }
    }
    av_free(r->memory);
    av_freep(resizer);
}

static const uint8_t *find_stored(const Plane *p, const AVFrame *in, int y)
{
    const ptrdiff_t index = p->is_upside_down ? p->height - 1 - y : y;

    return in->data[p->index] + index * in->linesize[p->index];
}

/** Find a row of the source that can be read past. @param copy where to put it if need be */
static const uint8_t *find_row(const Plane *p, const AVFrame *in, int y, uint8_t *copy)
{
    const uint8_t *row = find_stored(p, in, y);

    /* The first may be the last in memory. After any other there is a next one to read into. */
    if (!y || y == p->height - 1 || p->row_size < p->overread)
        return memcpy(copy, row, p->row_size);
    return row;
}

/** Have those rows of the source weighed across. The last band's are kept where they overlap. */
static void weigh_across(const RemapResizer *r, Progress *state, const AVFrame *in, int top,
                         int end)
{
    const Plane *p = state->plane;
    const int kept = FFMAX(state->end - top, 0);
    uint8_t *rows  = state->memory + p->rows;

    if (kept)
        memmove(rows, rows + (top - state->top) * p->stride, kept * p->stride);
    for (int y = top + kept; y < end; y++) {
        const uint8_t *src = find_row(p, in, y, state->memory + p->copies[0]);
        void *dst          = rows + (y - top) * p->stride;

        if (!p->close.starts) {
            /* The processor does not foresee rows that go up. */
            if (y + 1 < p->height)
                remap_prefetch(find_stored(p, in, y + 1), p->row_size);
            r->across(dst, src, &p->across);
            continue;
        }
        y = FFMIN(y + 1, end - 1);
        r->across_close(dst, p->stride, src, find_row(p, in, y, state->memory + p->copies[1]),
                        &p->close);
    }
    state->top = top;
    state->end = end;
}

/** @param dst the picture's first pixel in the output's row y */
static void weigh_down(const RemapResizer *r, const Progress *state, const RemapPlan *plan,
                       uint8_t *dst, int y)
{
    const Plane *p              = state->plane;
    const RemapResizeAxis *axis = &p->axes[1];
    const int size  = plan->format.sample_size << plan->is_widened;
    const int count = (p->axes[0].end - p->axes[0].first) * p->step / size;
    const int whole = count & ~(REMAP_RESIZE_STEP - 1);
    const int row   = remap_first_tap(plan->resize.data, axis, y) - state->top;
    const short *weights = remap_tap_weights(plan->resize.data, axis, y);
    const uint8_t *src   = state->memory + p->rows + row * p->stride;
    float rest[REMAP_RESIZE_STEP];

    if (whole)
        r->down(dst, src, p->stride, weights, axis->nb_taps, whole, &r->rounding);
    if (whole == count)
        return;
    r->down((uint8_t *)rest, src + whole * (p->stride / p->across.count), p->stride, weights,
            axis->nb_taps, REMAP_RESIZE_STEP, &r->rounding);
    memcpy(dst + whole * size, rest, (count - whole) * size);
}

static void fill(uint8_t *dst, const RemapPlan *plan, const Plane *p, int count)
{
    const RemapPlane *own = &plan->format.planes[p->index];

    if (!count)
        return;
    if (plan->is_widened)
        for (int i = 0; i < own->nb_samples; i++)
            remap_put_sample(dst, i, 2, own->fill.u8[i] << 8);
    else
        memcpy(dst, &own->fill, p->step);
    av_memcpy_backptr(dst + p->step, p->step, (count - 1) * p->step);
}

/** Render the output's rows from y to end, in the source's format or widened. */
static void render_band(const RemapResizer *r, Progress *state, const RemapCPUFrame *frame,
                        uint8_t *dst, ptrdiff_t linesize, int y, int end)
{
    const RemapPlan *plan = frame->plan;
    const Plane *p        = state->plane;
    const RemapResizeAxis *across = &p->axes[0], *down = &p->axes[1];
    const int first = FFMAX(y, down->first), last = FFMIN(end, down->end) - 1;

    if (first <= last)
        weigh_across(r, state, frame->inputs[0], remap_first_tap(plan->resize.data, down, first),
                     remap_first_tap(plan->resize.data, down, last) + down->nb_taps);

    for (; y < end; y++, dst += linesize) {
        if (y < first || y > last) {
            fill(dst, plan, p, across->size);
            continue;
        }
        fill(dst, plan, p, across->first);
        weigh_down(r, state, plan, dst + across->first * p->step, y);
        fill(dst + across->end * p->step, plan, p, across->size - across->end);
    }
}

/** @param y where the band starts */
static void render_planes(const RemapResizer *r, Progress *states, const RemapCPUFrame *frame,
                          int pass, int y)
{
    const RemapPlan *plan         = frame->plan;
    const RemapResizeAxis *across = &states->plane->axes[0], *down = &states->plane->axes[1];
    const int end  = FFMIN(y + remap_band_height(plan), down->size);
    RemapBand band = {
        .grid = pass, .y = y, .w = across->size, .h = end - y,
        .is_fill = end <= down->first || y >= down->end,
    };

    for (int i = 0; i < r->nb_planes[pass]; i++) {
        const Plane *p = states[i].plane;

        if (has_bands(plan)) {
            uint8_t *data = states->memory + p->band;

            band.data[p->index]  = data;
            band.steps[p->index] = p->step;
            render_band(r, &states[i], frame, data, remap_band_linesize(band.w, p->step),
                        y, band.is_fill ? y + 1 : end);
        } else {
            const ptrdiff_t linesize = frame->out->linesize[p->index];

            render_band(r, &states[i], frame, frame->out->data[p->index] + y * linesize, linesize,
                        y, end);
        }
    }
    if (has_bands(plan))
        ff_remap_store_band(frame, &band);
}

void ff_remap_resize_slice(const RemapResizer *r, const RemapCPUFrame *frame,
                           int jobnr, int nb_jobs)
{
    const int height = remap_band_height(frame->plan);

    for (int pass = 0; pass < 2 && r->nb_planes[pass]; pass++) {
        const int nb_bands = (r->planes[pass]->axes[1].size - 1) / height + 1;
        const int end      = remap_slice_start(nb_bands, jobnr + 1, nb_jobs);
        Progress states[4];

        for (int i = 0; i < FF_ARRAY_ELEMS(states); i++)
            states[i] = (Progress){ &r->planes[pass][i], r->memory + jobnr * r->job_size };
        for (int band = remap_slice_start(nb_bands, jobnr, nb_jobs); band < end; band++)
            render_planes(r, states, frame, pass, band * height);
    }
}
