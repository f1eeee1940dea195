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

/**
 * @file
 * Make a frame of an import, and keep the buffer until the GPU has finished with it.
 */

#include "cuda_drain.h"
#include "cuda_import.h"
#include "cuda_scope.h"
#include "macros.h"
#include "mem.h"
#include "refstruct.h"

#define CHECK_CU(x) FF_CUDA_CHECK_DL(interop->frames, interop->cu, x)

/* CU_DEVICE_ATTRIBUTE_TEXTURE_PITCH_ALIGNMENT of every GPU so far. */
#define PITCH_ALIGNMENT 32

/** What a mapped frame's two buffers hold. Its pin has only the first two fields. */
typedef struct Mapping {
    FFCUDAImport *import;
    AVBufferRef *frames_ref;
    AVFrame *source;
    AVFrame *staging;   ///< if the frame is a copy
    int store;
} Mapping;

typedef struct Release {
    FFCUDAInterop *interop;
    CUevent event;
    AVFrame *source;
} Release;

/** After these errors, no more work of the context will ever run. */
static int is_fatal(CUresult result)
{
    switch ((int)result) {
    case 4:     // the driver is shutting down
    case 214:   // an ECC error
    case 700:   // an illegal address
    case 702:   // a kernel has timed out
    case 709:   // the context has been destroyed
    case 710:   // an assertion
        return 1;
    default:    // other faults of a kernel
        return result >= 714 && result <= 719;
    }
}

/**
 * Wait for an event, or without one for the stream. If that fails, the GPU may still be
 * reading the source, and a camera must not be given it back. So the source is then taken
 * from the caller, and kept until the frames context is freed.
 */
static void wait_or_keep(FFCUDAInterop *interop, CUevent event, AVFrame **source)
{
    int ret;

    for (int tries = 0; tries < 2; tries++) {
        const CUresult waiting = event ? interop->cu->cuEventSynchronize(event)
                                       : interop->cu->cuStreamSynchronize(interop->hwctx->stream);

        if (CHECK_CU(waiting) >= 0 || is_fatal(waiting))
            return;
    }

    pthread_mutex_lock(&interop->reaper_lock);
    ret = av_dynarray_add_nofree(&interop->unsettled, &interop->nb_unsettled, *source);
    pthread_mutex_unlock(&interop->reaper_lock);
    av_log(interop->frames, AV_LOG_ERROR, "%s a buffer that the GPU may still be using.\n",
           ret < 0 ? "Leaking" : "Keeping");
    *source = NULL;
}

static int reap(void *opaque)
{
    Release *release       = opaque;
    FFCUDAInterop *interop = release->interop;
    int pushed = ff_cuda_enter(interop->frames, interop->hwctx);

    if (pushed >= 0) {
        wait_or_keep(interop, release->event, &release->source);
        CHECK_CU(interop->cu->cuEventDestroy(release->event));
    }
    ff_cuda_leave(interop->frames, interop->hwctx, pushed, 0);
    av_frame_free(&release->source);
    av_free(release);
    return 0;
}

void ff_cuda_import_release_all(FFCUDAInterop *interop)
{
    int pushed;

    ff_cuda_worker_stop(&interop->reaper);
    if (!interop->nb_unsettled)
        return;

    pushed = ff_cuda_enter(interop->frames, interop->hwctx);
    if (pushed >= 0)
        ff_cuda_drain(interop->frames, interop->hwctx);
    ff_cuda_leave(interop->frames, interop->hwctx, pushed, 0);
    while (interop->nb_unsettled)
        av_frame_free(&interop->unsettled[--interop->nb_unsettled]);
    av_freep(&interop->unsettled);
}

/*
 * Polling from later calls would not do: a camera whose buffers are all waiting
 * to be released delivers no further frame, so there would be no later call.
 */
static int release_later(FFCUDAInterop *interop, AVFrame **source)
{
    Release *release = NULL;
    int ret;

    pthread_mutex_lock(&interop->reaper_lock);
    ret = interop->reaper ? 0 : ff_cuda_worker_start(&interop->reaper, interop->hwctx);
    pthread_mutex_unlock(&interop->reaper_lock);
    if (ret < 0 || !(release = av_mallocz(sizeof(*release))))
        return AVERROR(ENOMEM);

    ret = CHECK_CU(interop->cu->cuEventCreate(&release->event,
                                              CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING));
    if (ret >= 0 && (ret = CHECK_CU(interop->cu->cuEventRecord(release->event, interop->hwctx->stream))) < 0)
        CHECK_CU(interop->cu->cuEventDestroy(release->event));
    if (ret < 0) {
        av_free(release);
        return ret;
    }

    release->interop = interop;
    FFSWAP(AVFrame *, release->source, *source);
    ff_cuda_worker_post(interop->reaper, reap, release);
    return 0;
}

/** Let go of the source once the work that is queued now has run. */
static void release_source(FFCUDAInterop *interop, AVFrame **source, int written)
{
    int pushed;

    if (!*source)
        return;

    /* Whoever else has the frame expects to find the new picture on our return. */
    pushed = ff_cuda_enter(interop->frames, interop->hwctx);
    if (pushed >= 0 && ((written && av_buffer_get_ref_count((*source)->buf[0]) > 1) ||
                        release_later(interop, source) < 0))
        wait_or_keep(interop, NULL, source);
    ff_cuda_leave(interop->frames, interop->hwctx, pushed, 0);
    av_frame_free(source);
}

static void unmap(void *opaque, uint8_t *data)
{
    Mapping *mapping = opaque;

    if (mapping->store && mapping->staging && ff_cuda_import_copy(mapping->import, mapping->staging, 1) < 0)
        av_log(mapping->import->interop->frames, AV_LOG_ERROR, "The frame was not written back.\n");
    release_source(mapping->import->interop, &mapping->source, mapping->store);
    av_frame_free(&mapping->staging);
    av_refstruct_unref(&mapping->import);
    av_buffer_unref(&mapping->frames_ref);
    av_free(mapping);
}

static Mapping *add_buffer(AVFrame *frame, int index, FFCUDAImport *import, uint8_t *data, int flags)
{
    Mapping *mapping = av_mallocz(sizeof(*mapping));

    if (!mapping)
        return NULL;
    mapping->import = av_refstruct_ref(import);
    if (!(mapping->frames_ref = av_buffer_ref(frame->hw_frames_ctx)) ||
        !(frame->buf[index] = av_buffer_create(data, 0, unmap, mapping, flags))) {
        unmap(mapping, NULL);
        return NULL;
    }
    return mapping;
}

/* Many filters read frames as textures. */
static int suits_textures(const FFCUDAImport *import)
{
    for (int i = 0; i < import->nb_planes; i++)
        if ((uintptr_t)import->data[i] % import->interop->address_alignment ||
            import->linesize[i] % PITCH_ALIGNMENT)
            return 0;
    return 1;
}

int ff_cuda_import_map(FFCUDAImport *import, AVFrame *dst, const AVFrame *source, int flags)
{
    const int store    = flags & (AV_HWFRAME_MAP_WRITE | AV_HWFRAME_MAP_OVERWRITE);
    const int load     = !(flags & AV_HWFRAME_MAP_OVERWRITE);
    const int in_place = import->data[0] && (flags & AV_HWFRAME_MAP_DIRECT || suits_textures(import));
    Mapping *mapping;
    int ret = AVERROR(ENOMEM);

    if (!in_place && flags & AV_HWFRAME_MAP_DIRECT) {
        av_log(import->interop->frames, AV_LOG_ERROR,
               "A direct mapping was asked for, but this buffer has to be copied.\n");
        return AVERROR(ENOSYS);
    }

    /* A copy that is not written back is the caller's to change. */
    mapping = add_buffer(dst, 0, import, NULL, in_place && !store ? AV_BUFFER_FLAG_READONLY : 0);
    if (!mapping || (source && !(mapping->source = av_frame_clone(source))))
        goto fail;

    if (in_place) {
        if (!add_buffer(dst, 1, import, import->data[0], 0))
            goto fail;
    } else {
        if (!(mapping->staging = av_frame_alloc()) ||
            (ret = av_hwframe_get_buffer(dst->hw_frames_ctx, mapping->staging, 0)) < 0 ||
            (load && (ret = ff_cuda_import_copy(import, mapping->staging, 0)) < 0))
            goto fail;
        if (!store)
            release_source(import->interop, &mapping->source, 0);
    }

    mapping->store = store;
    for (int i = 0; i < import->nb_planes; i++) {
        dst->data[i]     = in_place ? import->data[i]     : mapping->staging->data[i];
        dst->linesize[i] = in_place ? import->linesize[i] : mapping->staging->linesize[i];
    }
    dst->width  = import->width;
    dst->height = import->height;
    return 0;

fail:
    av_buffer_unref(&dst->buf[0]);
    return ret;
}
