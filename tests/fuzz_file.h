/* The readers take a path, so the fuzzers put each input into a file in memory. */

#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "libavutil/avassert.h"

static const char *as_file(const uint8_t *data, size_t size)
{
    static char path[32];
    static int fd = -1;

    if (fd < 0) {
        fd = memfd_create("input", 0);
        snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
    }
    av_assert0(pwrite(fd, data, size, 0) == size);
    av_assert0(!ftruncate(fd, size));
    return path;
}
