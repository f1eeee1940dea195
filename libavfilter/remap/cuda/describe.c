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

#include "libavutil/pixdesc.h"

#include "describe.h"

/** The kernels take U and V of packed 4:2:2 as one plane. */
static int count_planes(const RemapPlan *plan)
{
    return remap_is_packed(plan) ? 2 : plan->format.nb_planes;
}

int ff_remap_cuda_source_step(const RemapPlan *plan, int plane)
{
    if (remap_is_packed(plan))
        return plane ? 4 : 2;
    return plan->format.sample_size * plan->format.planes[plane].nb_samples;
}

int ff_remap_cuda_staging_size(const RemapPlan *plan)
{
    const RemapFormat *f = &plan->format;
    const int nb_samples = remap_is_packed(plan) ? 2 : f->planes[f->nb_planes - 1].nb_samples;

    if (!plan->is_mixed && !plan->is_converted)
        return 0;
    return (count_planes(plan) + plan->is_mixed) * REMAP_TILE_W * REMAP_TILE_H *
           nb_samples * sizeof(uint16_t);
}

/** @param name of the frame, for the message */
static int check_alignment(const AVFrame *frame, int plane, int alignment, const char *name,
                           void *logctx)
{
    if (!(((uintptr_t)frame->data[plane] | frame->linesize[plane]) & (alignment - 1)))
        return 0;
    av_log(logctx, AV_LOG_ERROR, "The address and linesize of the %s's plane %d must be "
           "multiples of %d.\n", name, plane, alignment);
    return AVERROR(EINVAL);
}

/** Find the first sample of one component of packed 4:2:2, in a layer's rectangle. */
static const uint8_t *find_packed(const RemapPlan *plan, const RemapLayer *layer, const AVFrame *in,
                                  int component)
{
    return in->data[0] + (ptrdiff_t)layer->origin[1] * in->linesize[0] + 2 * layer->origin[0] +
           av_pix_fmt_desc_get(plan->stored)->comp[component].offset;
}

RemapCUDASource ff_remap_cuda_find_source(const RemapPlan *plan, const RemapLayer *layer,
                                          const AVFrame *in, int plane)
{
    const RemapGrid *grid = &layer->map.grids[plan->format.planes[plane].grid];
    const int is_packed   = remap_is_packed(plan);
    const uint8_t *data   = is_packed ? find_packed(plan, layer, in, plane)
                                      : ff_remap_layer_data(plan, layer, in, plane);

    return (RemapCUDASource){
        .address = (uintptr_t)data,
        .pitch   = in->linesize[is_packed ? 0 : plane] / ff_remap_cuda_source_step(plan, plane),
        .size    = { grid->src_w, grid->src_h },
    };
}

static int describe_layer(RemapCUDALayer *dst, const RemapPlan *plan, const RemapLayer *layer,
                          const AVFrame *in, void *logctx)
{
    const int is_packed = remap_is_packed(plan);

    if (is_packed && in->linesize[0] % 4) {
        av_log(logctx, AV_LOG_ERROR, "The linesize of packed 4:2:2 must be a multiple of 4.\n");
        return AVERROR(EINVAL);
    }
    dst->border = layer->map.geometry.border;
    dst->gain   = remap_round_gain(layer->gain);

    for (int p = 0; p < count_planes(plan); p++) {
        const int step = ff_remap_cuda_source_step(plan, p);
        const int ret  = is_packed ? 0 : check_alignment(in, p, step, "input", logctx);

        if (ret < 0)
            return ret;
        dst->planes[p] = ff_remap_cuda_find_source(plan, layer, in, p);
    }
    return 0;
}

/**
 * Let a pass render a plane of the source, unless it does already.
 *
 * @param grid of the maps, by which it does so
 */
static void add_plane(RemapCUDAPass *pass, const RemapPlan *plan, int index, int grid)
{
    const RemapPlane *planes = plan->format.planes;
    const RemapGrid *tiles   = &plan->layers->map.grids[grid];
    RemapCUDAPlane *plane    = &pass->planes[pass->nb_planes];
    const int is_pair = remap_is_packed(plan) && index, size = plan->format.sample_size;

    for (int i = 0; i < pass->nb_planes; i++)
        if (pass->planes[i].index == index)
            return;

    pass->nb_planes++;
    pass->w          = tiles->w;
    pass->h          = ff_remap_cell_grid(plan, grid, 0).h;
    pass->tiles_x    = tiles->tiles_x;
    pass->cell_tiles = tiles->tiles_x * tiles->tiles_y / remap_count_cells(plan);

    plane->index           = index;
    plane->grid            = grid;
    plane->first_tile      = tiles->first_tile;
    plane->first_mix_tile  = plan->mix.first_tiles[grid];
    plane->first_findings  = tiles->first_tile - plan->layers->map.grids[0].first_tile;

    for (int i = 0; i < (is_pair ? 2 : planes[index].nb_samples); i++) {
        const int from = is_pair ? index + i : index, sample = is_pair ? 0 : i;
        const unsigned fill = size == 1 ? planes[from].fill.u8[sample]
                                        : planes[from].fill.u16[sample];

        plane->fill          |= fill << 8 * size * i;
        plane->staged_fill[i] = fill << 8 * plan->is_widened;
        if (planes[from].unblended >> sample & 1)
            plane->unblended |= ((1U << 8 * size) - 1) << 8 * size * i;
        plane->blacks[i]      = plan->work.planes[from].blacks[sample];
        plane->components[i]  = plan->work.planes[from].components[sample];
    }
}

/** @param index of its sample in a pixel of the plane */
static void set_target(RemapCUDATarget *target, const RemapFormat *f, const AVFrame *out,
                       int plane, int index)
{
    target->address  = (uintptr_t)(out->data[plane] + index * f->sample_size);
    target->linesize = out->linesize[plane];
    target->step     = f->planes[plane].nb_samples * f->sample_size;
}

static void describe_unconverted(RemapCUDAPass *pass, const RemapPlan *plan, const AVFrame *out,
                                 int plane)
{
    add_plane(pass, plan, plane, plan->format.planes[plane].grid);
    pass->output = REMAP_OUT_SOURCE;
    set_target(&pass->targets[0], &plan->output, out, plane, 0);
    if (remap_is_packed(plan) && plane)
        set_target(&pass->targets[1], &plan->output, out, 2, 0);
}

static enum RemapCUDAOutput pick_output(const RemapFormat *f)
{
    if (f->planes[1].grid)
        return f->sample_size == 1 ? REMAP_OUT_YUV_BYTES : REMAP_OUT_YUV_WORDS;
    if (f->is_float)
        return REMAP_OUT_RGB_FLOATS;
    return f->planes[0].nb_samples == 4 ? REMAP_OUT_RGBA_BYTES : REMAP_OUT_RGB_BYTES;
}

/**
 * Make a component of the source the next input of a pass.
 *
 * @param grid of the output, that the pass writes
 */
static void set_input(RemapCUDAPass *pass, int input, const RemapPlan *plan, int component,
                      int grid)
{
    RemapComponent source = plan->conversion.sources[component];

    /* What the source lacks has a factor of 0, so any sample will do. */
    if (source.plane < 0)
        source = plan->conversion.sources[0];
    if (remap_is_packed(plan) && source.plane)
        source = (RemapComponent){ 1, source.plane - 1 };

    add_plane(pass, plan, source.plane,
              remap_pass_grid(plan, grid, plan->format.planes[source.plane].grid));
    pass->inputs[input] = (RemapCUDAStagedSample){ source.plane, source.index };
}

/** For a target of YUV, whose formula is set, from a source of RGB. */
static void set_fixed_formula(RemapCUDATarget *target, const RemapPlan *plan)
{
    const int unit = 1 << (REMAP_FACTOR_BITS - (plan->output.depth - 8));

    target->fixed.offset = (int)(target->formula.offset * unit) + unit / 2;
    for (int c = 0; c < 3; c++) {
        const int byte = plan->conversion.sources[c].index;

        target->fixed.factors[byte] = target->formula.factors[c] * unit;
    }
}

/** @param grid of the output */
static void describe_converted(RemapCUDAPass *pass, const RemapPlan *plan, const AVFrame *out,
                               int grid)
{
    const RemapConversion *conversion = &plan->conversion;
    const int stays_yuv = conversion->is_plain && plan->output.planes[1].grid;
    int count = 0;

    pass->output = pick_output(&plan->output);
    for (int c = 0; c < 3 && !stays_yuv; c++)
        set_input(pass, c, plan, c, grid);

    for (int c = 0; c < 4; c++) {
        const RemapComponent *to = &conversion->targets[c];
        RemapCUDATarget *target;

        if (to->plane < 0 || plan->output.planes[to->plane].grid != grid)
            continue;
        target          = &pass->targets[pass->output == REMAP_OUT_RGBA_BYTES ? to->index : count];
        target->formula = conversion->formulas[c];
        set_target(target, &plan->output, out, to->plane, to->index);

        if (stays_yuv || c == 3)
            set_input(pass, count, plan, c, grid);
        else if (conversion->is_plain)
            FFSWAP(float, target->formula.factors[0], target->formula.factors[c]);
        else if (plan->format.planes[0].nb_samples == 4)
            set_fixed_formula(target, plan);
        count++;
    }
}

int ff_remap_cuda_describe(RemapCUDAFrame *frame, const RemapPlan *plan, const AVFrame *out,
                           AVFrame *const *inputs, void *logctx)
{
    const RemapFormat *f = &plan->output;
    const int nb_passes  = plan->is_converted ? 1 + f->planes[1].grid : count_planes(plan);
    int ret;

    for (int i = 0; i < plan->nb_layers; i++) {
        const RemapLayer *layer = &plan->layers[i];

        if (!(plan->present >> i & 1))
            continue;
        ret = describe_layer(&frame->layers[i], plan, layer, inputs[layer->input], logctx);
        if (ret < 0)
            return ret;
    }

    for (int p = 0; p < f->nb_planes; p++) {
        const int at_once = plan->is_converted ? 1 : f->planes[p].nb_samples;

        ret = check_alignment(out, p, at_once * f->sample_size, "output", logctx);
        if (ret < 0)
            return ret;
    }

    for (int i = 0; i < nb_passes; i++) {
        RemapCUDAPass *pass = &frame->passes[i];

        if (plan->is_converted)
            describe_converted(pass, plan, out, i);
        else
            describe_unconverted(pass, plan, out, i);
    }

    frame->cell_rows = remap_count_cells(plan) > 1 ? ff_remap_cell_grid(plan, 0, 0).tiles_y : 0;
    frame->columns   = plan->cells[0];
    frame->nb_planes = count_planes(plan);
    frame->depth     = plan->format.depth;
    frame->shift     = plan->format.shift;
    frame->widening  = plan->is_widened ? 8 : 0;
    frame->out_size  = f->sample_size;
    frame->out_shift = f->shift;
    return nb_passes;
}

static RemapCUDAResizeAxis describe_axis(const RemapResizeAxis *axis, const RemapCUDAFrame *frame,
                                         const RemapPlan *plan)
{
    const uintptr_t tables = (uintptr_t)frame->layers->map, first = axis->first;
    const int stride       = axis->stride * sizeof(int16_t);

    return (RemapCUDAResizeAxis){
        .starts    = (const int *)(tables + axis->starts - first * sizeof(int)),
        .weights   = (const short *)(tables + axis->weights - first * stride),
        .first     = axis->first,
        .end       = axis->end,
        .nb_taps   = axis->nb_taps,
        .stride    = stride,
        .nb_linear = plan->method == REMAP_INTERP_LINEAR ? axis->nb_taps : 0,
    };
}

void ff_remap_cuda_describe_resize(RemapCUDAResize *resize, RemapCUDAFrame *frame,
                                   const RemapPlan *plan, int nb_warps)
{
    const RemapResize *own = &plan->resize;

    *resize = (RemapCUDAResize){
        .rows          = REMAP_TILE_H / nb_warps,
        .is_transposed = own->is_transposed,
    };
    for (int g = 0; g < 2 && own->axes[g]->size; g++) {
        const RemapResizeAxis *across = &own->axes[g][0], *down = &own->axes[g][1];
        RemapCUDAResizeGrid *grid     = &resize->grids[g];

        grid->across   = describe_axis(across, frame, plan);
        grid->down     = describe_axis(down,   frame, plan);
        grid->has_bars = across->end - across->first < across->size ||
                         down->end   - down->first   < down->size;
        if (down->nb_taps <= REMAP_CHUNK_ROWS)
            grid->chunk_pixels = (REMAP_CHUNK_ROWS - down->nb_taps) / down->advance + 1;
    }
    for (int p = 0; own->is_upside_down && p < count_planes(plan); p++) {
        RemapCUDASource *source = &frame->layers->planes[p];
        const int64_t linesize  = (int64_t)source->pitch * ff_remap_cuda_source_step(plan, p);

        source->address += (source->size[1] - 1) * linesize;
        source->pitch    = -source->pitch;
    }
}
