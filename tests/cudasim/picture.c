/* Recognises a picture by the bytes of its slices. */

#include <string.h>

#include "picture.h"

uint64_t picture_key(const uint8_t *data, size_t size, int hevc)
{
    const uint8_t *end = data + size, *start = memmem(data, size, "\0\0\1", 3);
    uint64_t key = 0;

    while (start && end - start > 3) {
        const uint8_t *nal = start + 3, *nal_end;
        int type = hevc ? nal[0] >> 1 & 63 : nal[0] & 31;

        start   = memmem(nal, end - nal, "\0\0\1", 3);
        nal_end = start ? start : end;
        while (nal_end > nal && !nal_end[-1])
            nal_end--;
        if (hevc ? type < 32 : type == 1 || type == 5)
            for (; nal < nal_end; nal++)
                key = (key ^ *nal) * 0x100000001b3 + 1;
    }
    return key;
}
