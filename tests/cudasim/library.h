/* The pictures of the videos that CUDASIM_VIDEO lists. */

#ifndef CUDASIM_LIBRARY_H
#define CUDASIM_LIBRARY_H

#include "picture.h"

typedef struct Entry {
    Picture picture;
    const uint8_t *image;
} Entry;

/**
 * Find a picture or fault. A still scene repeats the same bytes for different
 * pictures, so the search starts after the previous one, which may be NULL.
 */
const Entry *library_find(uint64_t key, const Entry *previous);

#endif /* CUDASIM_LIBRARY_H */
