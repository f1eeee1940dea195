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
#include "libavutil/macros.h"

#include "affixes.h"

/* A key that has more is a sentence. */
#define MAX_WORDS 8

#define SIDES "left,right"

/* Words that may be in the keys of any camera. One that starts another comes after that. */
static const char *const fillers[] = {
    "camera", "cam", "lens", "calibration", "calib", "intrinsics", "intrinsic", "distortion",
    "dist", "coefficients", "coeffs", "coeff", "radial", "tangential", "stereorectifier",
};

static int remove_filler(char *text)
{
    for (int i = 0; i < FF_ARRAY_ELEMS(fillers); i++) {
        const int length = strlen(fillers[i]), rest = (int)strlen(text) - length;

        if (rest < 0)
            continue;
        if (!strncmp(text, fillers[i], length))
            memmove(text, text + length, rest);
        else if (strcmp(text + rest, fillers[i]))
            continue;
        text[rest] = 0;
        return 1;
    }
    return 0;
}

void ff_remap_find_owner(char owner[REMAP_KEY_SIZE], const char *affix)
{
    ff_remap_plain_key(owner, affix);
    while (remove_filler(owner))
        continue;
    while (remap_is_number(owner) && owner[0] == '0' && owner[1])
        memmove(owner, owner + 1, strlen(owner));
    if (!strcmp(owner, "l") || !strcmp(owner, "r"))
        av_strlcpy(owner, *owner == 'l' ? "left" : "right", REMAP_KEY_SIZE);
}

static int is_capital(char c)
{
    return c != av_tolower(c);
}

/** @param p follows a letter or a digit */
static int starts_word(const char *p)
{
    if (av_isdigit(*p) != av_isdigit(p[-1]))
        return 1;
    return is_capital(*p) && (!is_capital(p[-1]) || p[1] != av_toupper(p[1]));
}

/** Find where the words start in the plain key, and where the last ends. @return their number */
static int find_words(int starts[MAX_WORDS + 1], const char *key)
{
    int count = 0, length = 0, is_in_word = 0;

    for (const char *p = key; *p; p++) {
        char plain[REMAP_KEY_SIZE];

        ff_remap_plain_key(plain, (char[2]){ *p });
        if (*plain && (!is_in_word || starts_word(p))) {
            if (count == MAX_WORDS)
                return 0;
            starts[count++] = length;
        }
        is_in_word = !!*plain;
        length    += is_in_word;
    }
    starts[count] = length;
    return count;
}

/** @return the field that a name is known for with so many values, or -1 */
static int find_field(const char *name, int count)
{
    static const uint8_t lists[] = {
        REMAP_FIELD_MATRIX, REMAP_FIELD_DISTORTION, REMAP_FIELD_RADIAL, REMAP_FIELD_TANGENTIAL,
        REMAP_FIELD_RECTIFICATION, REMAP_FIELD_PROJECTION, REMAP_FIELD_FOCAL, REMAP_FIELD_CENTER,
        REMAP_FIELD_SIZE, REMAP_FIELD_LIKELY_SIZE, REMAP_FIELD_VIEW_SIZE, REMAP_FIELD_REGION,
    };
    static const uint8_t singles[] = {
        REMAP_FIELD_FX, REMAP_FIELD_FY, REMAP_FIELD_FOCAL, REMAP_FIELD_CX, REMAP_FIELD_CY,
        REMAP_FIELD_SKEW, REMAP_FIELD_PIXEL_ASPECT, REMAP_FIELD_COEFFICIENT, REMAP_FIELD_MODEL,
        REMAP_FIELD_MAYBE_MODEL, REMAP_FIELD_DESCRIPTION, REMAP_FIELD_IS_FISHEYE,
        REMAP_FIELD_MAX_TANGENT, REMAP_FIELD_BINNING_X, REMAP_FIELD_BINNING_Y, REMAP_FIELD_TURN,
        REMAP_FIELD_WIDTH, REMAP_FIELD_HEIGHT, REMAP_FIELD_LIKELY_WIDTH, REMAP_FIELD_LIKELY_HEIGHT,
    };
    const uint8_t *fields = count > 1 ? lists : singles;
    const int nb_fields   = count > 1 ? sizeof(lists) : sizeof(singles);

    for (int i = 0; i < nb_fields; i++)
        if (ff_remap_match_names(name, ff_remap_usual_names[fields[i]]))
            return fields[i];
    if (count > 1)
        return ff_remap_match_names(name, "R,P,T") ? REMAP_NB_FIELDS : -1;
    return !strcmp(name, "xi") ? REMAP_FIELD_COEFFICIENT : -1;
}

/** The less is left that is not understood, and the longer the name, the higher. */
static int rate_parts(const RemapKeyParts *parts)
{
    const int is_plain = remap_is_number(parts->owner) || ff_remap_match_names(parts->owner, SIDES);
    const int rest     = is_plain ? 1 : 2 * strlen(parts->owner);

    return (2 * REMAP_KEY_SIZE - rest) * REMAP_KEY_SIZE + strlen(parts->name);
}

int ff_remap_split_key(RemapKeyParts *best, const RemapNode *node)
{
    const int count = ff_remap_is_null(node) ? 0 : ff_remap_count_values(node);
    int starts[MAX_WORDS + 1], nb_words, best_rating = 0;
    char plain[REMAP_KEY_SIZE];

    ff_remap_plain_key(plain, node->key);
    nb_words = *plain && count > 0 ? find_words(starts, node->key) : 0;
    for (int first = 0; first < nb_words; first++) {
        for (int end = first + 1; end <= nb_words; end++) {
            char affix[REMAP_KEY_SIZE];
            RemapKeyParts parts;
            int field;

            av_strlcpy(parts.name, plain + starts[first], starts[end] - starts[first] + 1);
            field = find_field(parts.name, count);
            if (field < 0)
                continue;
            parts.field = field;
            av_strlcpy(affix, plain, starts[first] + 1);
            av_strlcat(affix, plain + starts[end], sizeof(affix));
            ff_remap_find_owner(parts.owner, affix);
            if (rate_parts(&parts) > best_rating) {
                best_rating = rate_parts(&parts);
                *best       = parts;
            }
        }
    }
    return best_rating > 0;
}

int ff_remap_is_owner(const RemapEntry *entry, const char *owner)
{
    char own[REMAP_KEY_SIZE];

    if (!*entry->affix && !*owner)
        return 1;
    ff_remap_find_owner(own, *entry->affix ? entry->affix : entry->name);
    /* The first of two numbered cameras is the left one. */
    if (remap_is_number(own) && entry->number >= 0 && ff_remap_match_names(owner, SIDES))
        return ff_remap_match_names(owner, SIDES) == entry->number + 1;
    return !strcmp(own, owner);
}

/** Whether a name is too common to be the camera's unless the affix says so. */
static int needs_owner(enum RemapField field)
{
    return field == REMAP_FIELD_DESCRIPTION || field == REMAP_FIELD_REGION ||
           (field >= REMAP_FIELD_WIDTH && field <= REMAP_FIELD_LIKELY_SIZE);
}

int ff_remap_adopt_key(RemapKey *key, const RemapEntry *entry, const RemapEntries *found)
{
    const int is_shared = key->flags & REMAP_KEY_SHARED;
    int is_alone = 1, is_foreign = 0, is_own;
    RemapKeyParts parts;

    if (!is_shared && find_field(key->plain, key->count) >= 0)
        return 0;
    if (!ff_remap_split_key(&parts, key->node) || (!*parts.owner && needs_owner(parts.field)))
        return 0;
    /* The 1 of R1 need not count as the cameras do. */
    if (parts.field == REMAP_NB_FIELDS && !ff_remap_match_names(parts.owner, SIDES))
        return 0;

    for (const RemapEntry *e = found->entries; e < found->entries + found->count; e++) {
        const int is_beside = e->path[e->depth] == entry->path[entry->depth];

        if (is_beside && !strcmp(e->affix, entry->affix))
            continue;
        is_alone   &= !is_beside;
        is_foreign |= (is_beside || *parts.owner) && ff_remap_is_owner(e, parts.owner);
    }
    is_own = ff_remap_is_owner(entry, parts.owner) || (is_alone && !*parts.owner);

    /* A model that is named once holds for all. */
    if (is_own || (!*parts.owner && parts.field == REMAP_FIELD_MAYBE_MODEL))
        av_strlcpy(key->plain, parts.name, sizeof(key->plain));
    else if (!is_foreign)
        key->flags |= REMAP_KEY_STRAY;
    return is_own;
}
