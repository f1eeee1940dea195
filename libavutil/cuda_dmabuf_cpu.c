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

#include <errno.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include <linux/dma-buf.h>

#include "cuda_dmabuf_cpu.h"
#include "error.h"

int ff_dmabuf_cpu_open(FFDmabufCPU *cpu, const FFDmabufLayout *layout, const int *fds,
                       int writable)
{
    const int protection = writable ? PROT_READ | PROT_WRITE : PROT_READ;

    cpu->layout = *layout;
    for (int i = 0; i < layout->nb_planes; i++) {
        uint8_t *object;

        if (layout->planes[i].object_size > SIZE_MAX)
            return AVERROR(EOVERFLOW);
        object = mmap(NULL, layout->planes[i].object_size, protection, MAP_SHARED, fds[i], 0);
        if (object == MAP_FAILED)
            return AVERROR(errno);
        cpu->data[i] = object + layout->planes[i].offset;
    }
    return 0;
}

static int sync_object(int fd, uint64_t flags)
{
    struct dma_buf_sync request = { .flags = flags };
    int ret;

    do {
        ret = ioctl(fd, DMA_BUF_IOCTL_SYNC, &request);
    } while (ret < 0 && (errno == EINTR || errno == EAGAIN));

    /* Linux has the call from 4.6 on. */
    return ret < 0 && errno != ENOTTY ? AVERROR(errno) : 0;
}

static int sync_objects(const FFDmabufCPU *cpu, const int *fds, uint64_t flags, int writes)
{
    int ret = 0;

    /* The padding of rows is not written, so it has to be read as well. */
    flags |= writes ? DMA_BUF_SYNC_RW : DMA_BUF_SYNC_READ;
    for (int i = 0; ret >= 0 && i < cpu->layout.nb_planes; i++)
        if (!i || fds[i] != fds[i - 1])
            ret = sync_object(fds[i], flags);
    return ret;
}

int ff_dmabuf_cpu_begin(const FFDmabufCPU *cpu, const int *fds, int writes)
{
    return sync_objects(cpu, fds, DMA_BUF_SYNC_START, writes);
}

int ff_dmabuf_cpu_end(const FFDmabufCPU *cpu, const int *fds, int writes)
{
    return sync_objects(cpu, fds, DMA_BUF_SYNC_END, writes);
}

void ff_dmabuf_cpu_close(FFDmabufCPU *cpu)
{
    for (int i = 0; i < cpu->layout.nb_planes; i++) {
        if (cpu->data[i])
            munmap(cpu->data[i] - cpu->layout.planes[i].offset, cpu->layout.planes[i].object_size);
        cpu->data[i] = NULL;
    }
}
