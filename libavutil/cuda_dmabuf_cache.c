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

#define _DEFAULT_SOURCE
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "cuda_dmabuf_cache.h"
#include "mem.h"
#include "refstruct.h"

#define DMA_BUF_MAGIC 0x444d4142
#define KCMP_FILE     0

/** What shows that an fd is the same buffer as before. Its number alone never does. */
enum Proof {
    PROOF_NONE,
    PROOF_INODE,    ///< before Linux 5.3, all dma-bufs shared one
    PROOF_KCMP,     ///< which kernels may lack and containers may block
    PROOF_PROMISE,  ///< AVCUDADeviceContext.dmabuf_stable_fds
};

typedef struct Identity {
    enum Proof proof;
    int fd;         ///< the caller's
    int own_fd;     ///< keeps the inode from being reused
    dev_t device;
    ino_t inode;
} Identity;

typedef struct FFDmabufEntry {
    struct FFDmabufEntry *next;
    FFDmabufLayout layout;
    Identity planes[FF_CUDA_MAX_PLANES];
    AVBufferRef *fd_owner;
    FFCUDAImport *import;
} Entry;

static int same_file(int a, int b)
{
#ifdef SYS_kcmp
    return !syscall(SYS_kcmp, getpid(), getpid(), KCMP_FILE, a, b);
#else
    return 0;
#endif
}

static Identity identify(const FFDmabufKey *key, int plane)
{
    Identity id = { .fd = key->fds[plane], .own_fd = -1 };
    struct statfs filesystem;
    struct stat status;

    if (!fstatfs(id.fd, &filesystem) && filesystem.f_type == DMA_BUF_MAGIC &&
        !fstat(id.fd, &status)) {
        id.proof  = PROOF_INODE;
        id.device = status.st_dev;
        id.inode  = status.st_ino;
    } else if (same_file(id.fd, id.fd)) {
        id.proof = PROOF_KCMP;
    } else {
        id.proof = key->fd_owner ? PROOF_PROMISE : PROOF_NONE;
    }
    return id;
}

static int same_buffer(const Entry *entry, const FFDmabufKey *key, const Identity *known,
                       const Identity *id)
{
    if (known->proof != id->proof)
        return 0;
    switch (id->proof) {
    case PROOF_INODE:   return known->device == id->device && known->inode == id->inode;
    case PROOF_KCMP:    return same_file(known->own_fd, id->fd);
    case PROOF_PROMISE: return known->fd == id->fd && entry->fd_owner->data == key->fd_owner->data;
    default:            return 0;
    }
}

static int matches(const Entry *entry, const FFDmabufKey *key, const Identity *ids)
{
    if (entry->import->writable < key->writable || (key->direct && !entry->import->data[0]) ||
        memcmp(&entry->layout, &key->layout, sizeof(key->layout)))
        return 0;

    for (int i = 0; i < key->layout.nb_planes; i++)
        if (!same_buffer(entry, key, &entry->planes[i], &ids[i]))
            return 0;
    return 1;
}

FFCUDAImport *ff_dmabuf_cache_find(FFDmabufCache *cache, const FFDmabufKey *key)
{
    Identity ids[FF_CUDA_MAX_PLANES];

    for (int i = 0; i < key->layout.nb_planes; i++)
        ids[i] = i && key->fds[i] == key->fds[i - 1] ? ids[i - 1] : identify(key, i);

    for (Entry **link = &cache->entries, *entry; (entry = *link); link = &entry->next) {
        if (!matches(entry, key, ids))
            continue;
        *link          = entry->next;
        entry->next    = cache->entries;
        cache->entries = entry;
        cache->hits++;
        return av_refstruct_ref(entry->import);
    }
    cache->misses++;
    return NULL;
}

static void remove_entry(Entry **link)
{
    Entry *entry = *link;

    *link = entry->next;
    av_refstruct_unref(&entry->import);
    for (int i = 0; i < entry->layout.nb_planes; i++)
        if (entry->planes[i].own_fd >= 0)
            close(entry->planes[i].own_fd);
    av_buffer_unref(&entry->fd_owner);
    av_free(entry);
}

int ff_dmabuf_cache_add(FFDmabufCache *cache, const FFDmabufKey *key, FFCUDAImport *import)
{
    Entry *entry, **link = &cache->entries;
    int ret = 0, identified = 1;

    if (cache->capacity <= 0)
        return 0;
    if (!(entry = av_mallocz(sizeof(*entry))))
        return AVERROR(ENOMEM);
    entry->layout = key->layout;
    entry->import = av_refstruct_ref(import);

    for (int i = 0; i < key->layout.nb_planes; i++) {
        Identity *id = &entry->planes[i];

        *id = identify(key, i);
        identified &= id->proof != PROOF_NONE;
        id->own_fd = fcntl(id->fd, F_DUPFD_CLOEXEC, 0);
        if (id->own_fd < 0)
            ret = AVERROR(errno);
        else if (id->proof == PROOF_PROMISE)
            ret = av_buffer_replace(&entry->fd_owner, key->fd_owner);
    }
    if (ret < 0 || !identified) {
        cache->unidentified += !identified;
        remove_entry(&entry);
        return ret;
    }

    entry->next    = cache->entries;
    cache->entries = entry;
    for (int i = 0; i < cache->capacity && *link; i++)
        link = &(*link)->next;
    if (*link) {
        remove_entry(link);
        cache->evictions++;
    }
    return 0;
}

void ff_dmabuf_cache_clear(FFDmabufCache *cache)
{
    while (cache->entries)
        remove_entry(&cache->entries);
}
