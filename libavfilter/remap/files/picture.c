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

#include "picture.h"

#define MAX_SIZE (1 << 20)
#define ANY_KEY  (REMAP_KEY_ANY | REMAP_KEY_SHARED)

/** A size that the keys offer. */
typedef struct Offer {
    const char *name;   ///< NULL if there is none
    double size[2];
    int is_swapped;     ///< against the layout's order
    double offset;      ///< of the principal point from its middle, as a part of it
} Offer;

/** Read up to three numbers, with no message if there are none. @return how many */
static int read_quietly(double values[3], const RemapNode *node)
{
    double numbers[REMAP_MAX_NUMBERS];
    int count = node ? ff_remap_count_values(node) : 0;

    if (count < 1 || count > 3)
        return 0;
    if (node->text && av_sscanf(node->text, " %lf%*[ xX*]%lf", &values[0], &values[1]) == 2 && strpbrk(node->text, "xX*"))
        return 2;
    count = ff_remap_try_numbers(numbers, node);
    memcpy(values, numbers, 3 * sizeof(*values));
    return FFMAX(count, 0);
}

int ff_remap_read_pair(double pair[2], const RemapNode *node)
{
    double first[3], second[3];

    if (read_quietly(first,  ff_remap_find_child(node, "width,w,x,cols")) == 1 &&
        read_quietly(second, ff_remap_find_child(node, "height,h,y,rows")) == 1 && !ff_remap_find_child(node, "data")) {
        first[1] = second[0];
    } else {
        const int count = read_quietly(first, node);

        /* The shape of NumPy's array ends with its number of channels. */
        if (count != 2 && !(count == 3 && first[2] <= 4))
            return 0;
    }
    pair[0] = first[0];
    pair[1] = first[1];
    return 1;
}

int ff_remap_is_size(const double size[2])
{
    return size[0] >= 1 && size[0] <= MAX_SIZE && size[1] >= 1 && size[1] <= MAX_SIZE;
}

static double find_offset(const RemapLens *lens, double width, double height)
{
    return fmax(fabs(lens->camera[REMAP_CX] / width - 0.5), fabs(lens->camera[REMAP_CY] / height - 0.5));
}

/** Keep the better of two offers. */
static void compare_offers(Offer *best, Offer offer, const RemapLens *lens)
{
    if (!ff_remap_is_size(offer.size))
        return;
    offer.offset = find_offset(lens, offer.size[0], offer.size[1]);
    if (!best->name || offer.offset < best->offset)
        *best = offer;
}

static void offer_pair(Offer *best, const RemapKey *key, const RemapKeys *keys, const RemapLens *lens)
{
    const RemapNode *node = key->node;
    Offer offer = { .name = node->key };
    double offset, swapped;

    /* Basalt lists the sizes of all cameras beside the list of those. */
    if (key->is_shared && key->count > 2 && node->child && !node->child->key && node->child->child) {
        node = node->child;
        for (int i = 0; node && i < keys->entry->item; i++)
            node = node->next;
    }
    if (!node || !ff_remap_read_pair(offer.size, node) || !ff_remap_is_size(offer.size))
        return;

    if (key->count >= 0) {
        if (keys->layout->has_height_first || strstr(key->plain, "shape"))
            FFSWAP(double, offer.size[0], offer.size[1]);
        offset  = find_offset(lens, offer.size[0], offer.size[1]);
        swapped = find_offset(lens, offer.size[1], offer.size[0]);
        if ((offer.is_swapped = offset > 0.1 && swapped < offset / 3))
            FFSWAP(double, offer.size[0], offer.size[1]);
    }
    compare_offers(best, offer, lens);
}

/** @param width the first of the three fields for a width, a height and both */
static Offer find_offer(RemapKeys *keys, enum RemapField width, const RemapLens *lens)
{
    const char *others = ff_remap_field_names(keys->layout, REMAP_FIELD_OTHER_SIZE);
    Offer best = { .name = NULL }, apart = { .name = NULL };

    /* The camera's own keys come first, and leave the shared ones nothing to say. */
    for (const RemapKey *key = keys->keys; key < keys->keys + keys->count; key++) {
        double values[3];

        if (ff_remap_match_names(key->plain, others))
            continue;
        for (int c = 0; c < 2; c++) {
            const double middle = lens->camera[3 * c + 2];

            if (!ff_remap_key_matches(key, ff_remap_field_names(keys->layout, width + c), ANY_KEY) ||
                read_quietly(values, key->node) != 1)
                continue;
            if (!apart.size[c] || (!key->is_shared && fabs(values[0] / 2 - middle) < fabs(apart.size[c] / 2 - middle))) {
                apart.size[c] = values[0];
                apart.name    = c && apart.name ? apart.name : key->node->key;
            }
        }
        if (!(key->is_shared && (best.name || ff_remap_is_size(apart.size))) &&
            ff_remap_key_matches(key, ff_remap_field_names(keys->layout, width + 2), ANY_KEY))
            offer_pair(&best, key, keys, lens);
    }

    /* A width and a height count first, unless they are a chessboard's. */
    if (ff_remap_is_size(apart.size) && find_offset(lens, apart.size[0], apart.size[1]) < 0.5)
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
    const Offer sure   = find_offer(keys, REMAP_FIELD_WIDTH,        lens);
    const Offer likely = find_offer(keys, REMAP_FIELD_LIKELY_WIDTH, lens);
    const Offer any    = find_offer(keys, REMAP_FIELD_ANY_WIDTH,    lens);
    const Offer *offer = sure.name   && sure.offset   < 0.5  ? &sure   :
                         likely.name && likely.offset < 0.25 ? &likely :
                         sure.name   && !is_small(&sure)     ? &sure   : NULL;
    const Offer *doubtful = likely.name ? &likely : &any;

    if (any.name && any.offset < 0.05 && (!offer || offer->offset > 0.15)) {
        if (offer)
            av_log(keys->logctx, AV_LOG_WARNING, "The calibration's size is taken from %s and not from %s, since only "
                   "that has the principal point near its middle.\n", any.name, offer->name);
        offer = &any;
    }
    if (offer) {
        if (offer->is_swapped)
            av_log(keys->logctx, AV_LOG_WARNING, "The calibration's %s is taken as %gx%g, the other way round, "
                   "since only that has the principal point near its middle.\n", offer->name, offer->size[0], offer->size[1]);
        lens->size[0] = offer->size[0];
        lens->size[1] = offer->size[1];
        return 0;
    }

    for (enum RemapField field = REMAP_FIELD_WIDTH; field <= REMAP_FIELD_SIZE && !sure.name; field++) {
        const RemapNode *node = ff_remap_take_field(keys, field, REMAP_KEY_ANY);

        if (node)
            return REMAP_REFUSE(keys, "The calibration's size, at %s, must be a positive width and height.\n", node->key);
    }
    if (sure.name)
        doubtful = &sure;
    if (sure.name || (doubtful->name && !is_small(doubtful)))
        av_log(keys->logctx, AV_LOG_WARNING, "The calibration's %s, %gx%g, is not taken as its size, since the principal "
               "point is not in the middle of that. If it is, give the option calibration_size.\n",
               doubtful->name, doubtful->size[0], doubtful->size[1]);
    return 0;
}

int ff_remap_move_origin(double matrix[9], const RemapLens *lens, RemapKeys *keys)
{
    const enum RemapOrigin origin = keys->layout->origin;
    const int is_centered = lens->size[0] && ff_remap_take_field(keys, REMAP_FIELD_CENTERS, ANY_KEY) &&
                            !ff_remap_is_true(ff_remap_take_field(keys, REMAP_FIELD_KEEPS_CENTER, ANY_KEY));

    if (origin == REMAP_ORIGIN_MIDDLE && !lens->size[0])
        return REMAP_REFUSE(keys, "The calibration counts from the middle of the picture, but has no size.\n");
    for (int c = 0; c < 2; c++) {
        double *center = &matrix[3 * c + 2];

        if (is_centered)
            *center = lens->size[c] / 2.0;
        else if (origin == REMAP_ORIGIN_MIDDLE)
            *center += (lens->size[c] - 1) / 2.0;
        else
            *center -= origin == REMAP_ORIGIN_ONE ? 1 : origin == REMAP_ORIGIN_CORNER ? 0.5 : 0;
    }
    return 0;
}

/** Read a factor. One that is missing or 0 is 1. */
static int read_factor(double *factor, RemapKeys *keys, enum RemapField field)
{
    const RemapNode *node = ff_remap_take_field(keys, field, ANY_KEY);
    int ret;

    *factor = 0;
    if ((ret = ff_remap_read_single(factor, keys, node)) < 0)
        return ret;
    if (!*factor)
        *factor = 1;
    return *factor > 0.01 && *factor < 100 ? 0 :
           REMAP_REFUSE(keys, "%s is %g, which is not between 0.01 and 100.\n", node->key, *factor);
}

/** Cut the picture to ROS's region of interest. */
static int apply_region(RemapLens *lens, RemapKeys *keys)
{
    static const char *const origin_names[2] = { "x_offset,offset_x", "y_offset,offset_y" };
    static const char *const size_names[2]   = { "width", "height" };
    const RemapNode *region = NULL;
    double origin[2] = { 0 }, size[2] = { 0 };
    int ret;

    for (RemapKey *key = keys->keys; key < keys->keys + keys->count && !region; key++) {
        if (!ff_remap_key_matches(key, ff_remap_field_names(keys->layout, REMAP_FIELD_REGION), REMAP_KEY_ANY))
            continue;
        if (ff_remap_find_child(key->node, origin_names[0]))
            region = key->node;
        /* Beside a new camera matrix, OpenCV's roi only tells which pixels of the result are valid. */
        key->is_used = region || memcmp(lens->camera, lens->projection, sizeof(lens->camera));
    }
    for (int c = 0; c < 2; c++)
        if ((ret = ff_remap_read_single(&origin[c], keys, ff_remap_find_child(region, origin_names[c]))) < 0 ||
            (ret = ff_remap_read_single(&size[c],   keys, ff_remap_find_child(region, size_names[c])))   < 0)
            return ret;
    if (!origin[0] && !origin[1] && !size[0] && !size[1])
        return 0;

    for (int c = 0; c < 2; c++) {
        if (!ff_remap_is_size(size) || origin[c] < 0 || (lens->size[c] && origin[c] + size[c] > lens->size[c]))
            return REMAP_REFUSE(keys, "The calibration's %s, %gx%g at %g, %g, is not a part of its picture.\n",
                                region->key, size[0], size[1], origin[0], origin[1]);
        lens->camera[3 * c + 2]     -= origin[c];
        lens->projection[3 * c + 2] -= origin[c];
        lens->size[c]                = size[c];
    }
    return 0;
}

int ff_remap_read_changes(RemapLens *lens, RemapKeys *keys)
{
    double crop, binning[2], stretch[2];
    int ret;

    if ((ret = apply_region(lens, keys)) < 0 || (ret = read_factor(&crop, keys, REMAP_FIELD_CROP_FACTOR)) < 0)
        return ret;
    for (int c = 0; c < 2; c++) {
        if ((ret = read_factor(&binning[c], keys, REMAP_FIELD_BINNING_X + c)) < 0 ||
            (ret = read_factor(&stretch[c], keys, REMAP_FIELD_STRETCH_X + c)) < 0)
            return ret;
        lens->camera[4 * c]     /= crop;
        lens->projection[4 * c] /= crop;
    }
    if (binning[0] == 1 && binning[1] == 1 && stretch[0] == stretch[1])
        return 0;
    if (!lens->size[0])
        return REMAP_REFUSE(keys, "The calibration has a binning or a stretch, but no size.\n");

    if (stretch[0] == stretch[1]) {
        ff_remap_resize_lens(lens, (int[2]){ fmax(lens->size[0] / binning[0], 1), fmax(lens->size[1] / binning[1], 1) });
    } else {
        /* Scaling the video to the calibration's size stretches it, and the view stays stretched. */
        lens->stretch = stretch[0] / stretch[1];
        memcpy(lens->view_size, lens->size, sizeof(lens->size));
    }
    return 0;
}
