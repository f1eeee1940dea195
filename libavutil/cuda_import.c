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

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "common.h"
#include "cuda_drain.h"
#include "cuda_import.h"
#include "cuda_scope.h"
#include "imgutils.h"
#include "mem.h"
#include "pixdesc.h"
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

av_cold int ff_cuda_interop_init(AVHWFramesContext *frames, int address_alignment)
{
    FFCUDAInterop *interop = frames->hwctx;
    int ret;

    if (interop->frames)
        return 0;
    if ((ret = pthread_mutex_init(&interop->lock, NULL)))
        return AVERROR(ret);
    if ((ret = pthread_mutex_init(&interop->reaper_lock, NULL))) {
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
    ff_cuda_worker_stop(&interop->reaper);
    pthread_mutex_destroy(&interop->reaper_lock);
    pthread_mutex_destroy(&interop->lock);
}

static void free_import(AVRefStructOpaque unused, void *object)
{
    FFCUDAImport *import   = object;
    FFCUDAInterop *interop = import->interop;
    int pushed;

    if (!import->close)
        return;
    pushed = ff_cuda_enter(interop->frames, interop->hwctx);
    if (pushed >= 0)
        ff_cuda_drain(interop->frames, interop->hwctx);
    import->close(import, pushed < 0);
    ff_cuda_leave(interop->frames, interop->hwctx, pushed, 0);
}

int ff_cuda_import_alloc(FFCUDAImport **out, AVHWFramesContext *frames,
                         int width, int height, int writable)
{
    const AVPixFmtDescriptor *desc = av_pix_fmt_desc_get(frames->sw_format);
    FFCUDAInterop *interop = frames->hwctx;
    FFCUDAImport *import;

    if (!interop->frames) {
        av_log(frames, AV_LOG_ERROR, "The frames context is not initialized.\n");
        return AVERROR(EINVAL);
    }
    if (av_pix_fmt_count_planes(frames->sw_format) > FF_CUDA_MAX_PLANES) {
        av_log(frames, AV_LOG_ERROR, "Buffers in %s cannot be mapped.\n", desc->name);
        return AVERROR(EINVAL);
    }
    if (width < 1 || height < 1 || width > frames->width || height > frames->height) {
        av_log(frames, AV_LOG_ERROR, "A %dx%d picture does not fit the %dx%d frames context.\n",
               width, height, frames->width, frames->height);
        return AVERROR(EINVAL);
    }

    *out = import = av_refstruct_alloc_ext(sizeof(*import), 0, NULL, free_import);
    if (!import)
        return AVERROR(ENOMEM);
    import->interop   = interop;
    import->width     = width;
    import->height    = height;
    import->writable  = writable;
    import->nb_planes = av_pix_fmt_count_planes(frames->sw_format);
    for (int i = 0; i < import->nb_planes; i++) {
        import->row_size[i] = av_image_get_linesize(frames->sw_format, width, i);
        import->rows[i]     = AV_CEIL_RSHIFT(height, i ? desc->log2_chroma_h : 0);
    }
    return 0;
}

int ff_cuda_import_refuse(FFCUDAImport *import, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    vsnprintf(import->refusal, sizeof(import->refusal), format, args);
    va_end(args);
    return AVERROR(ENOSYS);
}

int ff_cuda_import_probe(FFCUDAImport *import, CUresult result, const char *call)
{
    const char *name = NULL;

    if (result == CUDA_SUCCESS)
        return 0;
    import->interop->cu->cuGetErrorName(result, &name);
    return ff_cuda_import_refuse(import, "%s() gave %s", call, name ? name : "an unknown error");
}

int ff_cuda_import_check_array(FFCUDAImport *import, CUarray array, int plane)
{
    CUresult (CUDAAPI *describe)(CUDA_ARRAY3D_DESCRIPTOR *, CUarray) =
        (void *)FFNV_SYM_FUNC(import->interop->cu->lib, "cuArray3DGetDescriptor_v2");
    CUDA_ARRAY3D_DESCRIPTOR desc;
    size_t row_size;
    int ret = ff_cuda_import_probe(import, describe ? describe(&desc, array) : CUDA_ERROR_UNKNOWN,
                                   "cuArray3DGetDescriptor");
    if (ret < 0)
        return ret;

    row_size = desc.Width * desc.NumChannels * (desc.Format == CU_AD_FORMAT_UNSIGNED_INT8  ? 1 :
                                                desc.Format == CU_AD_FORMAT_UNSIGNED_INT16 ? 2 : 0);
    if (row_size != import->row_size[plane] || desc.Height != import->rows[plane])
        return ff_cuda_import_refuse(import, "plane %d must have %d rows of %d bytes of unsigned "
                                     "samples, not %zu of %zu", plane, import->rows[plane],
                                     import->row_size[plane], desc.Height, row_size);
    return 0;
}

void ff_cuda_import_unregister(FFCUDAImport *import, CUgraphicsResource *resources)
{
    FFCUDAInterop *interop = import->interop;

    for (int i = 0; i < FF_CUDA_MAX_PLANES; i++) {
        if (resources[i])
            CHECK_CU(interop->cu->cuGraphicsUnregisterResource(resources[i]));
        resources[i] = NULL;
    }
}

/** @param array NULL for the import's own addresses */
static int copy_plane(FFCUDAImport *import, CUarray array, AVFrame *frame, int plane, int store)
{
    FFCUDAInterop *interop  = import->interop;
    const CUmemorytype type = array ? CU_MEMORYTYPE_ARRAY : CU_MEMORYTYPE_DEVICE;
    const CUDA_MEMCPY2D copy = {
        .srcMemoryType = store ? CU_MEMORYTYPE_DEVICE : type,
        .dstMemoryType = store ? type : CU_MEMORYTYPE_DEVICE,
        .srcArray      = store ? NULL : array,
        .dstArray      = store ? array : NULL,
        .srcDevice     = (CUdeviceptr)(store ? frame->data[plane] : import->data[plane]),
        .dstDevice     = (CUdeviceptr)(store ? import->data[plane] : frame->data[plane]),
        .srcPitch      = store ? frame->linesize[plane] : import->linesize[plane],
        .dstPitch      = store ? import->linesize[plane] : frame->linesize[plane],
        .WidthInBytes  = import->row_size[plane],
        .Height        = import->rows[plane],
    };

    return CHECK_CU(interop->cu->cuMemcpy2DAsync(&copy, interop->hwctx->stream));
}

int ff_cuda_import_copy_textures(FFCUDAImport *import, CUgraphicsResource *resources,
                                 AVFrame *frame, int store)
{
    FFCUDAInterop *interop = import->interop;
    CudaFunctions *cu      = interop->cu;
    int ret, err, pushed   = ff_cuda_enter(interop->frames, interop->hwctx);

    if (pushed < 0)
        return pushed;

    /* Mapping orders the stream after GL, and unmapping GL after the stream. */
    ret = CHECK_CU(cu->cuGraphicsMapResources(import->nb_planes, resources, interop->hwctx->stream));
    if (ret >= 0) {
        for (int i = 0; ret >= 0 && i < import->nb_planes; i++) {
            CUarray array;

            /* It may be another one each time. */
            ret = CHECK_CU(cu->cuGraphicsSubResourceGetMappedArray(&array, resources[i], 0, 0));
            if (ret >= 0)
                ret = frame ? copy_plane(import, array, frame, i, store)
                            : ff_cuda_import_check_array(import, array, i);
        }
        err = CHECK_CU(cu->cuGraphicsUnmapResources(import->nb_planes, resources,
                                                    interop->hwctx->stream));
        ret = ret < 0 ? ret : err;
    }
    return ff_cuda_leave(interop->frames, interop->hwctx, pushed, ret);
}

static int copy_picture(FFCUDAImport *import, AVFrame *frame, int store)
{
    FFCUDAInterop *interop = import->interop;
    int ret, pushed;

    if (import->copy)
        return import->copy(import, frame, store);

    ret = pushed = ff_cuda_enter(interop->frames, interop->hwctx);
    for (int i = 0; ret >= 0 && i < import->nb_planes; i++)
        ret = copy_plane(import, import->arrays[i], frame, i, store);
    return ff_cuda_leave(interop->frames, interop->hwctx, pushed, ret);
}

static int reap(void *opaque)
{
    Release *release       = opaque;
    FFCUDAInterop *interop = release->interop;
    int pushed = ff_cuda_enter(interop->frames, interop->hwctx);

    if (pushed >= 0) {
        CHECK_CU(interop->cu->cuEventSynchronize(release->event));
        CHECK_CU(interop->cu->cuEventDestroy(release->event));
    }
    ff_cuda_leave(interop->frames, interop->hwctx, pushed, 0);
    av_frame_free(&release->source);
    av_free(release);
    return 0;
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
        CHECK_CU(interop->cu->cuStreamSynchronize(interop->hwctx->stream));
    ff_cuda_leave(interop->frames, interop->hwctx, pushed, 0);
    av_frame_free(source);
}

static void unmap(void *opaque, uint8_t *data)
{
    Mapping *mapping = opaque;

    if (mapping->store && mapping->staging && copy_picture(mapping->import, mapping->staging, 1) < 0)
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
            (load && (ret = copy_picture(import, mapping->staging, 0)) < 0))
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
