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

#include "libavutil/common.h"
#include "libavutil/log.h"
#include "libavutil/mem.h"
#include "libavutil/pixdesc.h"

#include "plan.h"

av_cold void ff_remap_plan_uninit(RemapPlan *plan)
{
    for (int i = 0; i < REMAP_MAX_LAYERS; i++) {
        av_freep(&plan->layers[i].mesh.patches);
        av_freep(&plan->layers[i].mesh.lists);
        av_freep(&plan->layers[i].map.data);
    }
    av_freep(&plan->mix.data);
    av_freep(&plan->resize.data);
    av_freep(&plan->exposure.meter);
}

uint8_t *ff_remap_layer_data(const RemapPlan *plan, const RemapLayer *layer, const AVFrame *frame,
                             int p)
{
    const RemapPlane *plane = &plan->format.planes[p];
    const int *log2_chroma  = layer->map.geometry.log2_chroma;
    const ptrdiff_t x = layer->origin[0] >> (plane->grid ? log2_chroma[0] : 0);
    const ptrdiff_t y = layer->origin[1] >> (plane->grid ? log2_chroma[1] : 0);

    return frame->data[p] + y * frame->linesize[p] +
           x * plane->nb_samples * plan->format.sample_size;
}

RemapGrid ff_remap_cell_grid(const RemapPlan *plan, int grid, int cell)
{
    RemapGrid part = plan->layers->map.grids[grid];

    if (!part.w)
        return part;
    part.first_tile += cell * part.tiles_x * (part.tiles_y / remap_count_cells(plan));
    part.h           = AV_CEIL_RSHIFT(plan->size[1], grid ? plan->log2_chroma_h : 0);
    part.tiles_y     = (part.h + REMAP_TILE_H - 1) / REMAP_TILE_H;
    return part;
}

void ff_remap_cell_plan(RemapPlan *part, const RemapPlan *plan, int cell)
{
    *part = *plan;
    part->cells[0] = part->cells[1] = 1;

    for (int g = 0; g < 2; g++) {
        const RemapGrid grid = ff_remap_cell_grid(plan, g, cell);

        part->mix.first_tiles[g] += grid.first_tile - plan->layers->map.grids[g].first_tile;
        for (int i = 0; i < plan->nb_layers; i++) {
            RemapGrid *own = &part->layers[i].map.grids[g];

            own->first_tile = grid.first_tile;
            own->h          = grid.h;
            own->tiles_y    = grid.tiles_y;
        }
    }
}

static int is_yuv(const AVPixFmtDescriptor *desc)
{
    return desc->nb_components >= 3 && !(desc->flags & AV_PIX_FMT_FLAG_RGB);
}

int ff_remap_is_tinted(const RemapPlan *plan)
{
    return plan->exposure.has_color && is_yuv(av_pix_fmt_desc_get(plan->format.pix_fmt));
}

/** Find a layer's rectangle in one component of a frame. */
static RemapChannel find_component(const RemapPlan *plan, const RemapLayer *layer,
                                   const AVFrame *frame, const AVPixFmtDescriptor *desc, int index)
{
    const AVComponentDescriptor *comp = &desc->comp[index];
    const RemapGeometry *g = &layer->map.geometry;
    const int log2[2]      = { index ? desc->log2_chroma_w : 0, index ? desc->log2_chroma_h : 0 };
    RemapChannel channel   = {
        .data     = frame->data[comp->plane] + comp->offset,
        .linesize = frame->linesize[comp->plane],
        .size     = { AV_CEIL_RSHIFT(g->src_size[0], log2[0]),
                      AV_CEIL_RSHIFT(g->src_size[1], log2[1]) },
        .step     = comp->step,
        .depth    = comp->depth,
        .shift    = comp->shift,
        .is_float = plan->format.is_float,
        .divisor  = 1,
    };

    channel.data = remap_channel_address(&channel, layer->origin[0] >> log2[0],
                                                   layer->origin[1] >> log2[1]);
    return channel;
}

void ff_remap_describe_metering(RemapMetering *m, const RemapPlan *plan, AVFrame *const *inputs,
                                enum AVPixelFormat format)
{
    const AVPixFmtDescriptor *desc = av_pix_fmt_desc_get(format);
    const RemapFormat *f    = &plan->format;
    const int is_rgb        = !!(desc->flags & AV_PIX_FMT_FLAG_RGB);
    const int nb_components = desc->nb_components >= 3 ? 3 : 1;
    const int black         = is_rgb ? 0 : f->planes[0].blacks[0];

    *m = (RemapMetering){
        .nb_layers   = plan->nb_layers,
        .nb_pairs    = plan->exposure.nb_pairs,
        .present     = plan->present,
        .nb_levels   = plan->exposure.has_color ? nb_components + is_rgb : 1,
        .is_rgb      = is_rgb,
        .is_yuv      = is_yuv(desc),
        .is_float    = f->is_float,
        .log2_chroma = { desc->log2_chroma_w, desc->log2_chroma_h },
        .black       = black,
        .gray        = f->is_float ? 0 : 1 << (f->depth - 1),
        .range       = f->is_float ? 1 : f->white - black,
        .widening    = plan->is_widened ? 8 : 0,
        .rate        = plan->exposure.rate,
    };
    for (int i = 0; i < plan->nb_layers; i++) {
        const RemapLayer *layer = &plan->layers[i];

        for (int c = 0; plan->present >> i & 1 && c < nb_components; c++)
            m->pictures[i][c] = find_component(plan, layer, inputs[layer->input], desc, c);
    }
}

void ff_remap_describe_tinting(RemapTinting *tinting, const RemapPlan *plan,
                               AVFrame *const *tinted, enum AVPixelFormat format)
{
    for (int i = 0; i < plan->nb_layers; i++) {
        for (int c = 0; plan->present >> i & 1 && c < 2; c++) {
            const RemapChannel channel = find_component(plan, &plan->layers[i], tinted[i],
                                                        av_pix_fmt_desc_get(format), 1 + c);

            tinting->layers[i].data[c]      = (uint8_t *)channel.data;
            tinting->layers[i].linesizes[c] = channel.linesize;
        }
    }
}

static void log_mesh(void *logctx, int level, const RemapMesh *mesh)
{
    int counts[REMAP_PATCH_LISTED + 1] = { 0 };

    for (int i = 0; i < mesh->nb_patches; i++)
        counts[mesh->patches[i].type]++;
    av_log(logctx, level, "Mesh of %zu bytes. Patches: %d blind, %d whole, %d edged, "
           "%d listed.\n", mesh->nb_patches * sizeof(RemapPatch) + mesh->lists_size,
           counts[REMAP_PATCH_BLIND], counts[REMAP_PATCH_WHOLE], counts[REMAP_PATCH_EDGED],
           counts[REMAP_PATCH_LISTED]);
}

static void log_map(void *logctx, int level, const RemapMap *map)
{
    av_log(logctx, level, "Compiled the map to %zu bytes, %.3f a pixel.\n",
           map->size, (double)map->size / map->grids[0].w / map->grids[0].h);

    for (const RemapGrid *grid = map->grids; grid < map->grids + 2 && grid->w; grid++) {
        const RemapTile *tiles = (const RemapTile *)map->data + grid->first_tile;
        int counts[REMAP_TILE_RAW + 1] = { 0 };

        for (int i = 0; i < grid->tiles_x * grid->tiles_y; i++)
            counts[tiles[i].type]++;
        av_log(logctx, level, "%dx%d to %dx%d. Tiles: %d fill, %d smooth, %d corrected, "
               "%d raw.\n", grid->src_w, grid->src_h, grid->w, grid->h, counts[REMAP_TILE_FILL],
               counts[REMAP_TILE_SMOOTH], counts[REMAP_TILE_DELTA], counts[REMAP_TILE_RAW]);
    }
}

void ff_remap_log_plan(void *logctx, int level, const RemapPlan *plan)
{
    static const char *const methods[] = { "near", "linear", "cubic", "lanczos" };
    static const char *const borders[] = {
        "fill", "clamp", "reflect", "mirror", "wrap", "ring", "sphere"
    };
    const RemapMap *map = &plan->layers->map;

    if (level > av_log_get_level())
        return;
    av_log(logctx, level, "Plan: %s, interp %s, border %s%s.\n",
           av_get_pix_fmt_name(plan->stored), methods[plan->method], borders[map->geometry.border],
           plan->may_shrink ? ", averaged where it shrinks" : "");
    if (plan->is_converted)
        av_log(logctx, level, "It is converted to %s.\n",
               av_get_pix_fmt_name(plan->output.pix_fmt));
    if (plan->is_separable) {
        av_log(logctx, level, "Resizing with %d taps across and %d down.\n",
               plan->resize.axes[0][0].nb_taps, plan->resize.axes[0][1].nb_taps);
        return;
    }
    for (int i = 0; i < plan->nb_layers && plan->layers[i].mesh.nb_patches; i++)
        log_mesh(logctx, level, &plan->layers[i].mesh);
    if (plan->is_deferred) {
        av_log(logctx, level, "The GPU compiles the map.\n");
        return;
    }
    for (int i = 0; i < plan->nb_layers; i++)
        log_map(logctx, level, &plan->layers[i].map);
    if (plan->is_mixed)
        av_log(logctx, level, "Mix of %d layers in %zu bytes. %d tiles are blended.\n",
               av_popcount(plan->present), plan->mix.size, plan->mix.nb_blended);
}
