/* The readers take a path, so the fuzzers put each input into a file in the working folder. */

#include <fcntl.h>
#include <stdint.h>
#include <unistd.h>

#include "libavutil/avassert.h"

static const char *as_file(const uint8_t *data, size_t size)
{
    static const char path[] = "input";
    const int fd = open(path, O_WRONLY | O_CREAT, 0644);

    av_assert0(write(fd, data, size) == size);
    av_assert0(!ftruncate(fd, size));
    close(fd);
    return path;
}
