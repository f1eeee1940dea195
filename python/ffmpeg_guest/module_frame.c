/* The module's functions for frames, and for the CUDA devices that they are on. */

#include "module.h"

#include <string.h>

#include <libavutil/hwcontext.h>
#include <libavutil/imgutils.h>
#include <libavutil/pixdesc.h>

/* All that is needed of CUDA's headers, which a machine without a GPU lacks. */
#define CUDA_VERSION 7050
typedef struct CUctx_st    *CUcontext;
typedef struct CUstream_st *CUstream;

#include <libavutil/hwcontext_cuda.h>

#define POINTER(number) ((void *)(uintptr_t)(number))

static void free_buffer(void *buffer)
{
    av_buffer_unref(&(AVBufferRef *){ buffer });
}

static void free_frame(void *frame)
{
    av_frame_free(&(AVFrame *){ frame });
}

int to_device(PyObject *capsule, void *device)
{
    *(AVBufferRef **)device = capsule == Py_None ? NULL : unwrap(capsule, "device");
    return !PyErr_Occurred();
}

int to_frame(PyObject *capsule, void *frame)
{
    *(AVFrame **)frame = capsule == Py_None ? NULL : unwrap(capsule, "frame");
    return !PyErr_Occurred();
}

static PyObject *open_device(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    unsigned long long context, stream;
    AVBufferRef *device = NULL;
    int ret;

    if (!PyArg_ParseTuple(arguments, "KK", &context, &stream))
        return NULL;
    CALL(ret, av_hwdevice_ctx_set_cuda(&device, POINTER(context), POINTER(stream), 0));
    return ret < 0 ? fail(ret) : wrap(device, "device", free_buffer);
}

static enum AVPixelFormat format_of(const AVFrame *frame)
{
    if (frame->hw_frames_ctx)
        return ((const AVHWFramesContext *)frame->hw_frames_ctx->data)->sw_format;
    return frame->format;
}

static PyObject *side_data_of(const AVFrame *frame, enum AVFrameSideDataType type)
{
    const AVFrameSideData *sd = av_frame_get_side_data(frame, type);

    return PyBytes_FromStringAndSize(sd ? (const char *)sd->data : "", sd ? sd->size : 0);
}

PyObject *wrap_frame(AVFrame *frame)
{
    const AVRational aspect = frame->sample_aspect_ratio;
    const int64_t guess     = frame->best_effort_timestamp;
    const void *pool        = frame->hw_frames_ctx ? frame->hw_frames_ctx->data : NULL;
    PyObject *capsule       = wrap(frame, "frame", free_frame);

    if (!capsule)
        return NULL;
    return Py_BuildValue("NLLL(ii)(iisKii(ii))N(NN)", capsule, (long long)frame->pts,
                         (long long)guess, (long long)frame->duration,
                         frame->time_base.num, frame->time_base.den,
                         frame->width, frame->height, av_get_pix_fmt_name(format_of(frame)),
                         (unsigned long long)(uintptr_t)pool, frame->colorspace, frame->color_range,
                         aspect.num, aspect.den,
                         side_data_of(frame, AV_FRAME_DATA_DISPLAYMATRIX),
                         side_data_of(frame, AV_FRAME_DATA_SPHERICAL),
                         side_data_of(frame, AV_FRAME_DATA_STEREO3D));
}

static PyObject *clone_frame(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    AVRational time_base;
    AVFrame *frame;
    int is_rotated;
    long long pts;

    if (!PyArg_ParseTuple(arguments, "O&L(ii)p", to_frame, &frame, &pts, &time_base.num,
                          &time_base.den, &is_rotated))
        return NULL;
    frame = av_frame_clone(frame);
    if (!frame)
        return PyErr_NoMemory();
    frame->pts       = pts;
    frame->duration  = av_rescale_q(frame->duration, frame->time_base, time_base);
    frame->time_base = time_base;
    if (is_rotated)
        av_frame_remove_side_data(frame, AV_FRAME_DATA_DISPLAYMATRIX);
    return wrap(frame, "frame", free_frame);
}

/** The planes of a CUDA frame are addressed like any others, so it can be cropped on all sides. */
static int apply_cropping(AVFrame *frame)
{
    const int own_format = frame->format;
    int ret;

    frame->format = format_of(frame);
    ret = av_frame_apply_cropping(frame, AV_FRAME_CROP_UNALIGNED);
    frame->format = own_format;
    return ret;
}

static PyObject *describe_plane(const AVFrame *frame, int index)
{
    const AVPixFmtDescriptor *desc = av_pix_fmt_desc_get(format_of(frame));
    const int is_chroma            = index == 1 || index == 2;

    return Py_BuildValue("Kiiii", (unsigned long long)(uintptr_t)frame->data[index],
                         frame->linesize[index],
                         AV_CEIL_RSHIFT(frame->height, is_chroma * desc->log2_chroma_h),
                         AV_CEIL_RSHIFT(frame->width,  is_chroma * desc->log2_chroma_w),
                         av_image_get_linesize(format_of(frame), frame->width, index));
}

static PyObject *describe_frame(PyObject *Py_UNUSED(module), PyObject *capsule)
{
    AVFrame *frame = unwrap(capsule, "frame");
    const AVDictionaryEntry *entry = NULL;
    PyObject *planes, *metadata;
    int ret;

    if (!frame)
        return NULL;
    planes   = PyList_New(0);
    metadata = PyList_New(0);
    ret      = planes && metadata ? apply_cropping(frame) : AVERROR(ENOMEM);
    for (int i = 0; ret >= 0 && i < av_pix_fmt_count_planes(format_of(frame)); i++)
        ret = append(planes, describe_plane(frame, i));
    while (ret >= 0 && (entry = av_dict_iterate(frame->metadata, entry)))
        ret = append(metadata, Py_BuildValue("yy", entry->key, entry->value));

    if (ret >= 0)
        return Py_BuildValue("iNN", av_pix_fmt_desc_get(format_of(frame))->comp[0].depth, planes,
                             metadata);
    Py_XDECREF(planes);
    Py_XDECREF(metadata);
    return fail(ret);
}

static int make_pool(AVBufferRef **pool, AVBufferRef *device, const char *format, int w, int h)
{
    AVHWFramesContext *frames;

    *pool = av_hwframe_ctx_alloc(device);
    if (!*pool)
        return AVERROR(ENOMEM);
    frames = (AVHWFramesContext *)(*pool)->data;
    frames->format    = AV_PIX_FMT_CUDA;
    frames->sw_format = av_get_pix_fmt(format);
    frames->width     = w;
    frames->height    = h;
    return av_hwframe_ctx_init(*pool);
}

static PyObject *open_targets(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    AVBufferRef *device, *pool;
    const char *format;
    int w, h, ret;

    if (!PyArg_ParseTuple(arguments, "O&sii", to_device, &device, &format, &w, &h))
        return NULL;
    CALL(ret, make_pool(&pool, device, format, w, h));
    if (ret >= 0)
        return wrap(pool, "targets", free_buffer);
    av_buffer_unref(&pool);
    return fail(ret);
}

static void keep_memory(void *Py_UNUSED(opaque), uint8_t *Py_UNUSED(data))
{
}

/** Point a frame that has its size at dense planes of R, G and B. @param pool may be NULL */
static int fill_target(AVFrame *frame, const AVBufferRef *pool, enum AVPixelFormat format,
                       uint8_t *start)
{
    const AVPixFmtDescriptor *desc = av_pix_fmt_desc_get(format);
    const int linesize             = frame->width * desc->comp[0].step;
    const size_t plane_size        = (size_t)linesize * frame->height;

    frame->format    = pool ? AV_PIX_FMT_CUDA : format;
    frame->time_base = AV_TIME_BASE_Q;
    for (int c = 0; c < 3; c++) {
        frame->data[desc->comp[c].plane]     = start + c * plane_size;
        frame->linesize[desc->comp[c].plane] = linesize;
    }
    frame->buf[0] = av_buffer_create(start, 3 * plane_size, keep_memory, NULL, 0);
    return frame->buf[0] ? av_buffer_replace(&frame->hw_frames_ctx, pool) : AVERROR(ENOMEM);
}

static PyObject *make_target(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const AVBufferRef *pool = NULL;
    unsigned long long address;
    const char *format;
    PyObject *capsule;
    AVFrame *frame;
    int w, h;

    if (!PyArg_ParseTuple(arguments, "OsiiK", &capsule, &format, &w, &h, &address))
        return NULL;
    if (capsule != Py_None && !(pool = unwrap(capsule, "targets")))
        return NULL;
    if (av_get_pix_fmt(format) < 0 || av_image_check_size(w, h, 0, NULL) < 0)
        return fail(AVERROR(EINVAL));
    frame = av_frame_alloc();
    if (!frame)
        return PyErr_NoMemory();
    frame->width  = w;
    frame->height = h;
    if (fill_target(frame, pool, av_get_pix_fmt(format), POINTER(address)) >= 0)
        return wrap(frame, "frame", free_frame);
    av_frame_free(&frame);
    return PyErr_NoMemory();
}

static PyObject *copy_rows(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    Py_ssize_t step, pitch, row_size, nb_rows, nb_cells;
    unsigned long long dst, src;

    if (!PyArg_ParseTuple(arguments, "KnKnnnn", &dst, &step, &src, &pitch, &row_size, &nb_rows,
                          &nb_cells))
        return NULL;
    for (Py_ssize_t cell = 0; cell < nb_cells; cell++, dst += step)
        for (Py_ssize_t y = 0; y < nb_rows; y++, src += pitch)
            memcpy(POINTER(dst + y * row_size), POINTER(src), row_size);
    return conclude(0);
}

PyMethodDef frame_functions[] = {
    { "open_device",    open_device,    METH_VARARGS, NULL },
    { "clone_frame",    clone_frame,    METH_VARARGS, NULL },
    { "describe_frame", describe_frame, METH_O,       NULL },
    { "open_targets",   open_targets,   METH_VARARGS, NULL },
    { "make_target",    make_target,    METH_VARARGS, NULL },
    { "copy_rows",      copy_rows,      METH_VARARGS, NULL },
    { 0 },
};
