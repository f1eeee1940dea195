/*
 * A stand-in for a CUDA build of libvmaf, with just enough to run libvmaf_cuda.
 *
 * It reads the pictures on a stream of its own as soon as it is given them. The
 * score is the mean absolute difference of their 8-bit luma.
 */

#ifndef CUDASIM_LIBVMAF_H
#define CUDASIM_LIBVMAF_H

#include <stdlib.h>

#include <ffnvcodec/dynlink_loader.h>
/* FFmpeg defines these for itself afterwards. */
#undef FFNV_LOG_FUNC
#undef FFNV_DEBUG_LOG_FUNC

void av_log(void *avcl, int level, const char *format, ...);

enum VmafLogLevel {
    VMAF_LOG_LEVEL_NONE, VMAF_LOG_LEVEL_ERROR, VMAF_LOG_LEVEL_WARNING, VMAF_LOG_LEVEL_INFO,
    VMAF_LOG_LEVEL_DEBUG,
};
enum VmafOutputFormat {
    VMAF_OUTPUT_FORMAT_XML, VMAF_OUTPUT_FORMAT_JSON, VMAF_OUTPUT_FORMAT_CSV, VMAF_OUTPUT_FORMAT_SUB,
};
enum VmafPixelFormat {
    VMAF_PIX_FMT_UNKNOWN, VMAF_PIX_FMT_YUV420P, VMAF_PIX_FMT_YUV422P, VMAF_PIX_FMT_YUV444P,
};
enum VmafPoolingMethod { VMAF_POOL_METHOD_MIN, VMAF_POOL_METHOD_MEAN, VMAF_POOL_METHOD_HARMONIC_MEAN };
enum { VMAF_MODEL_FLAG_DISABLE_CLIP = 1, VMAF_MODEL_FLAG_ENABLE_TRANSFORM };
enum { VMAF_CUDA_PICTURE_PREALLOCATION_METHOD_DEVICE };

typedef struct { int log_level, n_subsample, n_threads; } VmafConfiguration;
typedef struct { const char *name; int flags; } VmafModelConfig;
typedef struct { CUcontext cu_ctx; } VmafCudaConfiguration;
typedef struct {
    struct { unsigned w, h, bpc, pix_fmt; } pic_params;
    int pic_prealloc_method;
} VmafCudaPictureConfiguration;
typedef struct { unsigned bpc, w[3], h[3], stride[3]; void *data[3]; } VmafPicture;
typedef void VmafModel, VmafFeatureDictionary, VmafCudaState;

typedef struct VmafContext {
    CudaFunctions *cu;
    CUcontext context;
    CUstream stream;
    CUdeviceptr memory;     /* two pictures */
    unsigned w, h, nb_fetched;
    double sum;
} VmafContext;

static inline int vmaf_ignore(const void *first, ...)
{
    return 0;
}
#define vmaf_feature_dictionary_set  vmaf_ignore
#define vmaf_model_destroy           vmaf_ignore
#define vmaf_model_feature_overload  vmaf_ignore
#define vmaf_model_load_from_path    vmaf_ignore
#define vmaf_picture_unref           vmaf_ignore
#define vmaf_use_feature             vmaf_ignore
#define vmaf_use_features_from_model vmaf_ignore
#define vmaf_write_output            vmaf_ignore
#define vmaf_picture_alloc(...)      -1

static inline int vmaf_model_load(VmafModel **model, const VmafModelConfig *config, const char *version)
{
    *model = model;
    return 0;
}

static inline int vmaf_init(VmafContext **vmaf, VmafConfiguration config)
{
    *vmaf = calloc(1, sizeof(**vmaf));
    return *vmaf ? cuda_load_functions(&(*vmaf)->cu, NULL) : -1;
}

static inline int vmaf_cuda_state_init(VmafCudaState **state, VmafCudaConfiguration config)
{
    *state = config.cu_ctx;
    return 0;
}

static inline int vmaf_cuda_import_state(VmafContext *vmaf, VmafCudaState *state)
{
    vmaf->context = state;
    return 0;
}

static inline int vmaf_cuda_preallocate_pictures(VmafContext *vmaf, VmafCudaPictureConfiguration config)
{
    int failed;

    vmaf->w = config.pic_params.w;
    vmaf->h = config.pic_params.h;
    if (vmaf->cu->cuCtxPushCurrent(vmaf->context))
        return -1;
    failed = vmaf->cu->cuStreamCreate(&vmaf->stream, CU_STREAM_NON_BLOCKING) ||
             vmaf->cu->cuMemAlloc(&vmaf->memory, 2 * vmaf->w * vmaf->h);
    return vmaf->cu->cuCtxPopCurrent(NULL) || failed ? -1 : 0;
}

static inline int vmaf_cuda_fetch_preallocated_picture(VmafContext *vmaf, VmafPicture *picture)
{
    *picture = (VmafPicture){
        .bpc = 8, .w = { vmaf->w }, .h = { vmaf->h }, .stride = { vmaf->w },
        .data = { (void *)(vmaf->memory + vmaf->nb_fetched++ % 2 * vmaf->w * vmaf->h) },
    };
    return 0;
}

static inline int vmaf_read_pictures(VmafContext *vmaf, const VmafPicture *ref,
                                     const VmafPicture *dist, unsigned index)
{
    const size_t size = vmaf->w * vmaf->h;
    unsigned char *host;
    int failed;

    if (!ref)
        return 0;
    if (!(host = calloc(2, size)) || vmaf->cu->cuCtxPushCurrent(vmaf->context)) {
        free(host);
        return -1;
    }
    failed  = vmaf->cu->cuMemcpyDtoHAsync(host, vmaf->memory, 2 * size, vmaf->stream);
    failed |= vmaf->cu->cuStreamSynchronize(vmaf->stream);
    for (size_t i = 0; i < size; i++)
        vmaf->sum += abs(host[i] - host[size + i]) / (double)size;
    free(host);
    return vmaf->cu->cuCtxPopCurrent(NULL) || failed ? -1 : 0;
}

static inline int vmaf_score_pooled(const VmafContext *vmaf, const VmafModel *model, int method,
                                    double *score, unsigned first, unsigned last)
{
    *score = vmaf->sum / (last - first + 1);
    return 0;
}

static inline void vmaf_close(VmafContext *vmaf)
{
    int failed = vmaf->stream && vmaf->cu->cuCtxPushCurrent(vmaf->context);

    if (vmaf->stream && !failed) {
        failed  = vmaf->memory && vmaf->cu->cuMemFree(vmaf->memory);
        failed |= vmaf->cu->cuStreamDestroy(vmaf->stream);
        failed |= vmaf->cu->cuCtxPopCurrent(NULL);
    }
    if (failed)
        av_log(NULL, 16 /* AV_LOG_ERROR */, "libvmaf could not clean up\n");
    cuda_free_functions(&vmaf->cu);
    free(vmaf);
}

#endif /* CUDASIM_LIBVMAF_H */
