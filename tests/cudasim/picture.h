/*
 * The file from which the simulated NVDEC takes its output. It holds a video's
 * pictures as decoded in software, then a Picture for each in decoding order,
 * then their number as a uint64_t.
 */

#ifndef CUDASIM_PICTURE_H
#define CUDASIM_PICTURE_H

#include <stddef.h>
#include <stdint.h>

typedef struct Picture {
    uint64_t key;
    uint64_t offset;         /**< of the uncropped NV12 or P010 image, without padding */
    int32_t  width, height;  /**< uncropped */
    int32_t  crop_right, crop_bottom;
    int32_t  depth;
    int32_t  intra;
    int32_t  display_order;
    int32_t  reserved;
} Picture;

/** Hash the slices in an Annex B buffer. Returns 0 if it has none. */
uint64_t picture_key(const uint8_t *data, size_t size, int hevc);

#endif /* CUDASIM_PICTURE_H */
