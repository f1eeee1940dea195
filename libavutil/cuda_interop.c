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

#include "cuda_drain.h"
#include "cuda_interop.h"
#include "cuda_scope.h"
#include "macros.h"
#include "mem.h"

#define CHECK_CU(x) FF_CUDA_CHECK_DL(interop->frames, interop->cu, x)

/* The values of CUresult that ffnvcodec has no name for. */
enum {
    RESULT_DEINITIALIZED        = 4,
    RESULT_ECC_UNCORRECTABLE    = 214,
    RESULT_ILLEGAL_ADDRESS      = 700,
    RESULT_LAUNCH_TIMEOUT       = 702,
    RESULT_CONTEXT_IS_DESTROYED = 709,
    RESULT_ASSERT               = 710,
    /* These two and all between them are faults of a kernel. */
    RESULT_HARDWARE_STACK_ERROR = 714,
    RESULT_LAUNCH_FAILED        = 719,
};

typedef struct Release {
    FFCUDAInterop *interop;
    CUevent event;
    AVFrame *source;
} Release;

/** After these errors, no more work of the context will ever run. */
static int is_fatal(CUresult result)
{
    switch ((int)result) {
    case RESULT_DEINITIALIZED:
    case RESULT_ECC_UNCORRECTABLE:
    case RESULT_ILLEGAL_ADDRESS:
    case RESULT_LAUNCH_TIMEOUT:
    case RESULT_CONTEXT_IS_DESTROYED:
    case RESULT_ASSERT:
        return 1;
    default:
        return (int)result >= RESULT_HARDWARE_STACK_ERROR && (int)result <= RESULT_LAUNCH_FAILED;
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

    pthread_mutex_lock(&interop->release_lock);
    ret = av_dynarray_add_nofree(&interop->kept_sources, &interop->nb_kept_sources, *source);
    pthread_mutex_unlock(&interop->release_lock);
    av_log(interop->frames, AV_LOG_ERROR, "%s a buffer that the GPU may still be using.\n",
           ret < 0 ? "Leaking" : "Keeping");
    *source = NULL;
}

static int release_job(void *opaque)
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

/** Release the source frames that are left, once no more can come. */
static void release_all(FFCUDAInterop *interop)
{
    int pushed;

    ff_cuda_worker_stop(&interop->releaser);
    if (!interop->nb_kept_sources)
        return;

    pushed = ff_cuda_enter(interop->frames, interop->hwctx);
    if (pushed >= 0)
        ff_cuda_drain(interop->frames, interop->hwctx);
    ff_cuda_leave(interop->frames, interop->hwctx, pushed, 0);
    while (interop->nb_kept_sources)
        av_frame_free(&interop->kept_sources[--interop->nb_kept_sources]);
    av_freep(&interop->kept_sources);
}

/*
 * Polling from later calls would not do: a camera whose buffers are all waiting
 * to be released delivers no further frame, so there would be no later call.
 */
static int release_later(FFCUDAInterop *interop, AVFrame **source)
{
    Release *release = NULL;
    int ret;

    pthread_mutex_lock(&interop->release_lock);
    ret = interop->releaser ? 0 : ff_cuda_worker_start(&interop->releaser, interop->hwctx);
    pthread_mutex_unlock(&interop->release_lock);
    if (ret < 0 || !(release = av_mallocz(sizeof(*release))))
        return AVERROR(ENOMEM);

    ret = CHECK_CU(interop->cu->cuEventCreate(&release->event,
                                              CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING));
    if (ret >= 0) {
        ret = CHECK_CU(interop->cu->cuEventRecord(release->event, interop->hwctx->stream));
        if (ret < 0)
            CHECK_CU(interop->cu->cuEventDestroy(release->event));
    }
    if (ret < 0) {
        av_free(release);
        return ret;
    }

    release->interop = interop;
    FFSWAP(AVFrame *, release->source, *source);
    ff_cuda_worker_post(interop->releaser, release_job, release);
    return 0;
}

void ff_cuda_interop_release(FFCUDAInterop *interop, AVFrame **source, int written)
{
    int pushed;

    if (!*source)
        return;

    pushed = ff_cuda_enter(interop->frames, interop->hwctx);
    if (pushed >= 0) {
        /* Whoever else has the frame expects to find the new picture on our return. */
        const int is_awaited = written && av_buffer_get_ref_count((*source)->buf[0]) > 1;

        if (is_awaited || release_later(interop, source) < 0)
            wait_or_keep(interop, NULL, source);
    }
    ff_cuda_leave(interop->frames, interop->hwctx, pushed, 0);
    av_frame_free(source);
}

av_cold int ff_cuda_interop_init(AVHWFramesContext *frames, int address_alignment)
{
    FFCUDAInterop *interop = frames->hwctx;
    int ret;

    if (interop->frames)
        return 0;
    if ((ret = pthread_mutex_init(&interop->lock, NULL)))
        return AVERROR(ret);
    if ((ret = pthread_mutex_init(&interop->release_lock, NULL))) {
        pthread_mutex_destroy(&interop->lock);
        return AVERROR(ret);
    }
    interop->frames            = frames;
    interop->hwctx             = frames->device_ctx->hwctx;
    interop->cu                = interop->hwctx->internal->cuda_dl;
    interop->address_alignment = address_alignment;
    return 0;
}

av_cold void ff_cuda_interop_uninit(FFCUDAInterop *interop)
{
    if (!interop->frames)
        return;
    release_all(interop);
    pthread_mutex_destroy(&interop->release_lock);
    pthread_mutex_destroy(&interop->lock);
}
