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

#include <dlfcn.h>
#include <string.h>

#include "cuda_egl.h"
#include "macros.h"
#include "mem.h"
#include "pixdesc.h"
#include "refstruct.h"

/** CUeglFrame, which ffnvcodec lacks in part. */
typedef struct MappedFrame {
    void *planes[3];
    unsigned width, height, depth, pitch, nb_planes, nb_channels;
    int pitched, color_format, array_format;
} MappedFrame;

typedef struct Registration {
    FFEGL *egl;
    FFEGLImages images;
    CUgraphicsResource resources[FF_CUDA_MAX_PLANES];
} Registration;

int ff_egl_has_extension(const FFEGL *egl, EGLDisplay display, const char *name)
{
    const char *list = egl->QueryString(display, EGL_EXTENSIONS);
    const size_t length = strlen(name);

    for (const char *p = list; p && (p = strstr(p, name)); p += length)
        if ((p == list || p[-1] == ' ') && (!p[length] || p[length] == ' '))
            return 1;
    return 0;
}

static EGLDisplay find_display(const FFEGL *egl, CUdevice gpu)
{
    PFNEGLGETPLATFORMDISPLAYEXTPROC get_display =
        (void *)egl->GetProcAddress("eglGetPlatformDisplayEXT");
    PFNEGLQUERYDEVICESEXTPROC list_devices =
        (void *)egl->GetProcAddress("eglQueryDevicesEXT");
    PFNEGLQUERYDEVICEATTRIBEXTPROC query_device =
        (void *)egl->GetProcAddress("eglQueryDeviceAttribEXT");
    EGLDeviceEXT devices[32];
    EGLint nb_devices = 0;

    if (!get_display)
        return EGL_NO_DISPLAY;

    if (list_devices && query_device)
        list_devices(FF_ARRAY_ELEMS(devices), devices, &nb_devices);
    for (int i = 0; i < nb_devices; i++) {
        EGLAttrib index;

        if (query_device(devices[i], EGL_CUDA_DEVICE_NV, &index) && index == gpu)
            return get_display(EGL_PLATFORM_DEVICE_EXT, devices[i], NULL);
    }

    /* Whether CUDA can use this one shows when something is registered. */
    if (ff_egl_has_extension(egl, EGL_NO_DISPLAY, "EGL_MESA_platform_surfaceless"))
        return get_display(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, NULL);
    return EGL_NO_DISPLAY;
}

static int load(FFEGL *egl, FFCUDAImport *import, EGLDisplay display)
{
    void *library = dlopen("libEGL.so.1", RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);

    if (!library)
        return ff_cuda_import_refuse(import, "libEGL.so.1 cannot be loaded");
    egl->GetProcAddress = dlsym(library, "eglGetProcAddress");
    dlclose(library);

#define LOAD(name, type)                                                                 \
    if (!egl->GetProcAddress || !(egl->name = (type)egl->GetProcAddress("egl" #name)))   \
        return ff_cuda_import_refuse(import, "libEGL has no driver, or none with egl" #name "()");
    FF_EGL_FUNCTIONS(LOAD)

    egl->display = display;
    if (display)
        return 0;
    egl->display = find_display(egl, import->interop->hwctx->internal->cuda_device);
    if (!egl->display || !egl->Initialize(egl->display, NULL, NULL))
        return ff_cuda_import_refuse(import, "EGL has no display for this GPU");
    return 0;
}

int ff_egl_open(FFEGL **egl, FFCUDAImport *import, EGLDisplay display)
{
    int ret;

    *egl = av_refstruct_allocz(sizeof(**egl));
    ret  = *egl ? load(*egl, import, display) : AVERROR(ENOMEM);
    if (ret < 0)
        av_refstruct_unref(egl);
    return ret;
}

void ff_egl_destroy_images(const FFEGL *egl, FFEGLImages *images)
{
    while (images->owned && images->nb_images)
        egl->DestroyImageKHR(egl->display, images->images[--images->nb_images]);
}

static void close_registration(FFCUDAImport *import, int context_lost)
{
    Registration *r = import->priv;

    if (!context_lost)
        ff_cuda_import_unregister(import, r->resources);
    ff_egl_destroy_images(r->egl, &r->images);
    av_refstruct_unref(&r->egl);
    av_freep(&import->priv);
}

/** Set a plane of the import from the one with that index in a mapped frame. */
static int take_plane(FFCUDAImport *import, int plane, const MappedFrame *frame, int index)
{
    const int width = FFMIN(import->width, import->row_size[0] / import->texel_size);

    if (!frame->pitched) {
        import->arrays[plane] = frame->planes[index];
        return ff_cuda_import_check_array(import, import->arrays[plane], plane);
    }

    /* The frame describes only its first plane. */
    if (!index && ((!plane && frame->width < width) || frame->height < import->rows[plane]))
        return ff_cuda_import_refuse(import, "the image is %ux%u, which is too small",
                                     frame->width, frame->height);
    if (import->texel_size == 4 && frame->nb_channels < 3)
        return ff_cuda_import_refuse(import, "the image has only %u channels", frame->nb_channels);
    if (import->nb_planes == 1 && import->texel_size == 1 && frame->nb_channels > 1)
        return ff_cuda_import_refuse(import, "the image has %u channels, not 1",
                                     frame->nb_channels);

    /* Interleaved chroma shares the luma's pitch. Planar chroma could have any. */
    if (!index || (!import->linesize[plane] && import->nb_planes == 2))
        import->linesize[plane] = frame->pitch;
    if (import->linesize[plane] < import->row_size[plane])
        return ff_cuda_import_refuse(import, "plane %d is too small, or its pitch is unknown",
                                     plane);
    import->data[plane] = frame->planes[index];
    return 0;
}

int ff_cuda_import_egl(FFCUDAImport *import, FFEGL *egl, FFEGLImages *images)
{
    void *driver = import->interop->cu->lib;
    CUresult (CUDAAPI *register_image)(CUgraphicsResource *, EGLImageKHR, unsigned) =
        dlsym(driver, "cuGraphicsEGLRegisterImage");
    CUresult (CUDAAPI *get_frame)(MappedFrame *, CUgraphicsResource, unsigned, unsigned) =
        dlsym(driver, "cuGraphicsResourceGetMappedEglFrame");
    const int planes_each = import->nb_planes / images->nb_images;
    const unsigned flags  = import->writable ? 0 : CU_GRAPHICS_REGISTER_FLAGS_READ_ONLY;
    Registration *r = av_mallocz(sizeof(*r));
    int ret = 0;

    if (!r) {
        ff_egl_destroy_images(egl, images);
        return AVERROR(ENOMEM);
    }
    r->egl        = av_refstruct_ref(egl);
    r->images     = *images;
    import->priv  = r;
    import->close = close_registration;

    if (!register_image || !get_frame)
        return ff_cuda_import_refuse(import, "the driver has no cuGraphicsEGLRegisterImage()");

    for (int i = 0; ret >= 0 && i < images->nb_images; i++) {
        MappedFrame frame;

        ret = ff_cuda_import_check(import,
                                   register_image(&r->resources[i], images->images[i], flags),
                                   "cuGraphicsEGLRegisterImage");
        if (ret < 0)
            return ret;
        ret = ff_cuda_import_check(import, get_frame(&frame, r->resources[i], 0, 0),
                                   "cuGraphicsResourceGetMappedEglFrame");
        if (ret < 0)
            return ret;
        if (frame.nb_planes != planes_each)
            return ff_cuda_import_refuse(import, "the image has %u planes, not %d",
                                         frame.nb_planes, planes_each);
        for (int j = 0; ret >= 0 && j < planes_each; j++)
            ret = take_plane(import, i + j, &frame, j);
    }

    for (int i = 1; ret >= 0 && i < import->nb_planes; i++)
        if (!import->data[i] != !import->data[0])
            ret = ff_cuda_import_refuse(import, "only some of the planes are arrays");
    return ret;
}
