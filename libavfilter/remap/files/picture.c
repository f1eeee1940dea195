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

#include "libavfilter/remap/geometry/view.h"

#include "fields.h"

#define REFUSE(...) REMAP_INVALID(keys->logctx, __VA_ARGS__)
#define WARN(...)   av_log(keys->logctx, AV_LOG_WARNING, __VA_ARGS__)

#define MAX_SIZE (1 << 20)

/** A size that the keys offer. */
typedef struct Offer {
    const char *name;   ///< NULL if there is none
    double size[2];
    int is_swapped;     ///< against the layout's order
    double offset;      ///< of the principal point from its middle, as a part of it
} Offer;

/** Read numbers that may have an x between them, with no message. @return how many, or an error */
static int read_quietly(double values[REMAP_MAX_NUMBERS], const RemapNode *node)
{
    const int count = node ? ff_remap_count_values(node) : 0;

    if (count < 1 || count > 3)
        return 0;
    if (node->text && strpbrk(node->text, "xX*") &&
        av_sscanf(node->text, " %lf%*[ xX*]%lf", &values[0], &values[1]) == 2)
        return 2;
    return ff_remap_read_numbers(values, NULL, node, NULL);
}

int ff_remap_read_pair(double pair[2], const RemapNode *node)
{
    double x[REMAP_MAX_NUMBERS], y[REMAP_MAX_NUMBERS];
    const int nb_x = read_quietly(x, ff_remap_find_child(node, "width,w,x,cols"));
    const int nb_y = read_quietly(y, ff_remap_find_child(node, "height,h,y,rows"));

    if (nb_x == 1 && nb_y == 1 && !ff_remap_find_child(node, "data")) {
        x[1] = y[0];
    } else {
        const int count = read_quietly(x, node);

        /* The shape of NumPy's array ends with its number of channels. */
        if (count != 2 && !(count == 3 && x[2] <= 4))
            return 0;
    }
    memcpy(pair, x, 2 * sizeof(*pair));
    return 1;
}

static int is_size(const double size[2])
{
    return size[0] >= 1 && size[0] <= MAX_SIZE && size[1] >= 1 && size[1] <= MAX_SIZE;
}

static double find_offset(const RemapLens *lens, double width, double height)
{
    return fmax(fabs(lens->camera[REMAP_CX] / width  - 0.5),
                fabs(lens->camera[REMAP_CY] / height - 0.5));
}

/** Keep the better of two offers. */
static void compare_offers(Offer *best, Offer offer, const RemapLens *lens)
{
    if (!is_size(offer.size))
        return;
    offer.offset = find_offset(lens, offer.size[0], offer.size[1]);
    if (!best->name || offer.offset < best->offset)
        *best = offer;
}

static Offer offer_pair(const RemapKey *key, const RemapKeys *keys, const RemapLens *lens)
{
    const RemapEntry *entry = &keys->entry;
    const RemapNode *node   = key->node, *item = node->child;
    Offer offer = { .name = node->key };
    double offset, swapped;

    /* Basalt lists the sizes of all cameras beside the list of those. */
    if (key->flags & REMAP_KEY_SHARED && key->count > 2 && item && !item->key && item->child) {
        const RemapNode *camera = entry->path[entry->depth];
        const RemapNode *other  = entry->depth ? entry->path[entry->depth - 1]->child : camera;

        for (node = item; node && other != camera; other = other->next)
            node = node->next;
    }
    if (!ff_remap_read_pair(offer.size, node) || !is_size(offer.size) || key->count < 0)
        return offer;

    if (keys->layout->has_height_first || strstr(key->plain, "shape"))
        FFSWAP(double, offer.size[0], offer.size[1]);
    offset  = find_offset(lens, offer.size[0], offer.size[1]);
    swapped = find_offset(lens, offer.size[1], offer.size[0]);
    offer.is_swapped = offset > 0.1 && swapped < offset / 3;
    if (offer.is_swapped)
        FFSWAP(double, offer.size[0], offer.size[1]);
    return offer;
}

/** @param names for a width, for a height and for both */
static Offer find_offer(const RemapKeys *keys, const char *const names[3], const RemapLens *lens)
{
    Offer best = { .name = NULL }, apart = { .name = NULL };

    /* The camera's own keys come first, and leave the shared ones nothing to say. */
    for (const RemapKey *key = keys->keys; key < keys->keys + keys->count; key++) {
        const int is_own = !(key->flags & REMAP_KEY_SHARED);
        double v[REMAP_MAX_NUMBERS];

        if (ff_remap_match_names(key->plain, keys->names[REMAP_FIELD_OTHER_SIZE]))
            continue;
        for (int c = 0; c < 2; c++) {
            const double fitting = 2 * lens->camera[3 * c + 2], before = apart.size[c];

            if (!ff_remap_match_names(key->plain, names[c]) || read_quietly(v, key->node) != 1)
                continue;
            if (!before || (is_own && fabs(v[0] - fitting) < fabs(before - fitting))) {
                apart.size[c] = v[0];
                apart.name    = c && apart.name ? apart.name : key->node->key;
            }
        }
        if (!is_own && (best.name || is_size(apart.size)))
            continue;
        if (ff_remap_match_names(key->plain, names[2]))
            compare_offers(&best, offer_pair(key, keys, lens), lens);
    }

    /* A width and a height count first, unless they are a chessboard's. */
    if (is_size(apart.size) && find_offset(lens, apart.size[0], apart.size[1]) < 0.5)
        best.name = NULL;
    compare_offers(&best, apart, lens);
    return best;
}

/** Whether it could be a chessboard's, in squares, or a sensor's, in millimeters. */
static int is_small(const Offer *offer)
{
    return fmax(offer->size[0], offer->size[1]) < 64;
}

int ff_remap_read_size(RemapLens *lens, RemapKeys *keys)
{
    const Offer sure   = find_offer(keys, keys->names + REMAP_FIELD_WIDTH,        lens);
    const Offer likely = find_offer(keys, keys->names + REMAP_FIELD_LIKELY_WIDTH, lens);
    const Offer any    = find_offer(keys, keys->names + REMAP_FIELD_ANY_WIDTH,    lens);
    const Offer *offer = sure.name   && sure.offset   < 0.5  ? &sure   :
                         likely.name && likely.offset < 0.25 ? &likely :
                         sure.name   && !is_small(&sure)     ? &sure   : NULL;
    const Offer *doubtful = sure.name ? &sure : likely.name ? &likely : &any;

    if (any.name && any.offset < 0.05 && (!offer || offer->offset > 0.15)) {
        if (offer)
            WARN("The calibration's size is taken from %s and not from %s, since only that has "
                 "the principal point near its middle.\n", any.name, offer->name);
        offer = &any;
    }
    if (offer) {
        if (offer->is_swapped)
            WARN("The calibration's %s is taken as %gx%g, the other way round, since only that "
                 "has the principal point near its middle.\n",
                 offer->name, offer->size[0], offer->size[1]);
        lens->size[0] = offer->size[0];
        lens->size[1] = offer->size[1];
        return 0;
    }

    for (int field = REMAP_FIELD_WIDTH; field <= REMAP_FIELD_SIZE && !sure.name; field++) {
        const RemapNode *node = ff_remap_take_field(keys, field, REMAP_KEY_ANY);

        if (node)
            return REFUSE("The calibration's size, at %s, must be a positive width and height.\n",
                          node->key);
    }
    if (sure.name || !is_small(doubtful))
        WARN("The calibration's %s, %gx%g, is not taken as its size, since the principal point "
             "is not in the middle of that. If it is, give the option calibration_size.\n",
             doubtful->name, doubtful->size[0], doubtful->size[1]);
    return 0;
}

int ff_remap_read_view_size(RemapLens *lens, RemapKeys *keys)
{
    const RemapNode *node = ff_remap_take_field(keys, REMAP_FIELD_VIEW_SIZE, REMAP_KEY_ALL);
    double size[2];

    if (!node)
        return 0;
    if (!lens->size[0] || !ff_remap_read_pair(size, node) || !is_size(size))
        return REFUSE("%s must be a positive width and height, and needs the calibration's size.\n",
                      node->key);
    lens->view_size[0] = size[0];
    lens->view_size[1] = size[1];
    return 0;
}

int ff_remap_move_origin(RemapLens *lens, RemapKeys *keys)
{
    const RemapNode *centers = ff_remap_take_field(keys, REMAP_FIELD_CENTERS,      REMAP_KEY_ALL);
    const RemapNode *keeps   = ff_remap_take_field(keys, REMAP_FIELD_KEEPS_CENTER, REMAP_KEY_ALL);
    const enum RemapOrigin origin = keys->layout->origin;

    if (origin == REMAP_ORIGIN_MIDDLE && !lens->size[0])
        return REFUSE("The calibration counts from the middle of the picture, but has no size.\n");
    for (int c = 0; c < 2; c++) {
        double *center = &lens->camera[3 * c + 2];

        if (lens->size[0] && centers && !ff_remap_is_true(keeps))
            *center = lens->size[c] / 2.0;
        else if (origin == REMAP_ORIGIN_MIDDLE)
            *center += (lens->size[c] - 1) / 2.0;
        else
            *center -= origin == REMAP_ORIGIN_ONE ? 1 : origin == REMAP_ORIGIN_CORNER ? 0.5 : 0;
        lens->projection[3 * c + 2] = *center;
    }
    return 0;
}

/** Read a factor. One that is missing or 0 is 1. On failure, the keys' error is set. */
static double read_factor(RemapKeys *keys, enum RemapField field)
{
    const RemapNode *node = ff_remap_take_field(keys, field, REMAP_KEY_ALL);
    const double factor   = ff_remap_read_single(keys, node, 0);

    if (factor && (factor <= 0.01 || factor >= 100))
        keys->error = REFUSE("%s is %g, which is not between 0.01 and 100.\n", node->key, factor);
    return factor ? factor : 1;
}

/** Cut the picture to ROS's region of interest. */
static int apply_region(RemapLens *lens, RemapKeys *keys)
{
    static const char *const origin_names[2] = { "x_offset,offset_x", "y_offset,offset_y" };
    static const char *const size_names[2]   = { "width", "height" };
    const RemapNode *region = NULL;
    double origin[2], size[2];

    for (RemapKey *key = keys->keys; key < keys->keys + keys->count && !region; key++) {
        if (!ff_remap_key_matches(key, keys->names[REMAP_FIELD_REGION], REMAP_KEY_ANY))
            continue;
        if (ff_remap_find_child(key->node, origin_names[0]))
            region = key->node;
        /* Beside a new camera matrix, OpenCV's roi only tells which of its pixels are valid. */
        if (region || memcmp(lens->camera, lens->projection, sizeof(lens->camera)))
            key->flags &= ~REMAP_KEY_UNUSED;
    }
    for (int c = 0; c < 2; c++) {
        origin[c] = ff_remap_read_single(keys, ff_remap_find_child(region, origin_names[c]), 0);
        size[c]   = ff_remap_read_single(keys, ff_remap_find_child(region, size_names[c]),   0);
    }
    if (keys->error || (!origin[0] && !origin[1] && !size[0] && !size[1]))
        return keys->error;

    for (int c = 0; c < 2; c++) {
        const int sticks_out = lens->size[c] && origin[c] + size[c] > lens->size[c];

        if (!is_size(size) || origin[c] < 0 || sticks_out)
            return REFUSE("The calibration's %s, %gx%g at %g, %g, is not a part of its picture.\n",
                          region->key, size[0], size[1], origin[0], origin[1]);
        lens->camera[3 * c + 2]     -= origin[c];
        lens->projection[3 * c + 2] -= origin[c];
        lens->size[c]                = size[c];
    }
    return 0;
}

int ff_remap_read_changes(RemapLens *lens, RemapKeys *keys)
{
    const double crop      = read_factor(keys, REMAP_FIELD_CROP_FACTOR);
    const double binning_x = read_factor(keys, REMAP_FIELD_BINNING_X);
    const double binning_y = read_factor(keys, REMAP_FIELD_BINNING_Y);
    const double stretch_x = read_factor(keys, REMAP_FIELD_STRETCH_X);
    const double stretch_y = read_factor(keys, REMAP_FIELD_STRETCH_Y);
    const int ret          = keys->error ? keys->error : apply_region(lens, keys);

    if (ret < 0)
        return ret;
    for (int c = 0; c < 2; c++) {
        lens->camera[4 * c]     /= crop;
        lens->projection[4 * c] /= crop;
    }
    if (binning_x == 1 && binning_y == 1 && stretch_x == stretch_y)
        return 0;
    if (!lens->size[0])
        return REFUSE("The calibration has a binning or a stretch, but no size.\n");

    if (stretch_x == stretch_y) {
        ff_remap_resize_lens(lens, (int[2]){ fmax(lens->size[0] / binning_x, 1),
                                             fmax(lens->size[1] / binning_y, 1) });
    } else {
        /* Scaling the video to the calibration's size stretches it, and the view stays so. */
        lens->stretch = stretch_x / stretch_y;
        memcpy(lens->view_size, lens->size, sizeof(lens->size));
    }
    return 0;
}
