/*
 * Sits in front of the real libEGL and passes everything on.
 *
 * NVIDIA's EGL tells its CUDA where an image's memory is. Mesa cannot, so this
 * notes the dma-bufs that images are made of.
 */

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>

#include "graphics.h"

#define FOURCC_R8 0x20203852

static void *real(const char *name)
{
    /* A link to the system's libEGL: see the Makefile. */
    PFNEGLGETPROCADDRESSPROC get = dlsym(dlopen("libEGL-real.so.1", RTLD_NOW), "eglGetProcAddress");

    return get(name);
}

static EGLImageKHR create_image(EGLDisplay display, EGLContext context, EGLenum target,
                                EGLClientBuffer buffer, const EGLint *attributes)
{
    const PFNEGLCREATEIMAGEKHRPROC create = real("eglCreateImageKHR");
    Image image = { 0 };

    if (target != EGL_LINUX_DMA_BUF_EXT)
        return create(display, context, target, buffer, attributes);

    for (const EGLint *a = attributes; *a != EGL_NONE; a += 2) {
        const unsigned field = *a - EGL_DMA_BUF_PLANE0_FD_EXT;

        if (*a == EGL_WIDTH)
            image.width = a[1];
        else if (*a == EGL_HEIGHT)
            image.height = a[1];
        else if (*a == EGL_LINUX_DRM_FOURCC_EXT)
            image.fourcc = a[1];
        else if (field < 9 && field % 3 == 0)
            image.planes[image.nb_planes++].fd = a[1];
        else if (field < 9 && field % 3 == 1)
            image.planes[field / 3].offset = a[1];
        else if (field < 9)
            image.planes[field / 3].pitch = a[1];
    }

    /* Mesa cannot make such an image without a GPU. One of its luma stands in. */
    if (image.nb_planes > 1 && sim_setting("CUDASIM_EGL_YUV", 0))
        image.image = create(display, context, target, buffer, (EGLint[]){
            EGL_WIDTH, image.width, EGL_HEIGHT, image.height, EGL_LINUX_DRM_FOURCC_EXT, FOURCC_R8,
            EGL_DMA_BUF_PLANE0_FD_EXT,     image.planes[0].fd,
            EGL_DMA_BUF_PLANE0_OFFSET_EXT, image.planes[0].offset,
            EGL_DMA_BUF_PLANE0_PITCH_EXT,  image.planes[0].pitch, EGL_NONE });
    else
        image.image = create(display, context, target, buffer, attributes);

    if (image.image)
        sim_note_image(&image);
    return image.image;
}

static EGLBoolean destroy_image(EGLDisplay display, EGLImageKHR image)
{
    sim_forget_image(image);
    return ((PFNEGLDESTROYIMAGEKHRPROC)real("eglDestroyImageKHR"))(display, image);
}

static const char *query_string(EGLDisplay display, EGLint name)
{
    const char *text = ((PFNEGLQUERYSTRINGPROC)real("eglQueryString"))(display, name);
    const char *hidden = getenv("CUDASIM_EGL_HIDE");
    static _Thread_local char copy[8192];
    char *found;

    if (!text || !hidden)
        return text;
    snprintf(copy, sizeof(copy), "%s", text);
    while ((found = strstr(copy, hidden)))
        *found = '_';
    return copy;
}

__eglMustCastToProperFunctionPointerType eglGetProcAddress(const char *name)
{
    void *function = real(name);

    if (function && !strcmp(name, "eglCreateImageKHR"))
        function = create_image;
    if (function && !strcmp(name, "eglDestroyImageKHR"))
        function = destroy_image;
    if (function && !strcmp(name, "eglQueryString"))
        function = query_string;
    return function;
}
