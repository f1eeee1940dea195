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

#include <inttypes.h>

#include <drm_fourcc.h>

#include "config.h"

#include "avutil.h"
#include "cuda_dmabuf_external.h"
#include "cuda_dmabuf_routes.h"
#if CONFIG_CUDA_EGL
#include "cuda_egl.h"
#endif

static int open_external(FFCUDAImport *import, const FFDmabufLayout *layout, const int *fds,
                         struct FFEGL **egl)
{
    return ff_dmabuf_import_external(import, layout, fds);
}

#if CONFIG_CUDA_EGL

static int knows_modifier(const FFEGL *egl, uint32_t fourcc, uint64_t modifier)
{
    PFNEGLQUERYDMABUFMODIFIERSEXTPROC query = (void *)egl->GetProcAddress("eglQueryDmaBufModifiersEXT");
    EGLuint64KHR modifiers[256];
    EGLint count = 0;

    if (query)
        query(egl->display, fourcc, FF_ARRAY_ELEMS(modifiers), modifiers, NULL, &count);
    while (count--)
        if (modifiers[count] == modifier)
            return 1;
    return modifier == DRM_FORMAT_MOD_LINEAR;
}

/** Add an image of nb_planes planes from first. */
static int add_image(FFEGLImages *images, FFCUDAImport *import, const FFEGL *egl,
                     const FFDmabufLayout *layout, const int *fds,
                     int first, int nb_planes, uint32_t fourcc, int width)
{
    const int has_modifiers = ff_egl_has_extension(egl, egl->display,
                                                   "EGL_EXT_image_dma_buf_import_modifiers");
    EGLint attributes[7 + 10 * FF_CUDA_MAX_PLANES], *a = attributes;

#define ADD(name, value) (*a++ = name, *a++ = value)
    ADD(EGL_WIDTH,  width);
    ADD(EGL_HEIGHT, import->rows[first]);
    ADD(EGL_LINUX_DRM_FOURCC_EXT, fourcc);
    for (int i = 0; i < nb_planes; i++) {
        const uint64_t modifier = layout->planes[first + i].modifier;

        /* The names for the first three planes follow one another. */
        ADD(EGL_DMA_BUF_PLANE0_FD_EXT     + 3 * i, fds[first + i]);
        ADD(EGL_DMA_BUF_PLANE0_OFFSET_EXT + 3 * i, layout->planes[first + i].offset);
        ADD(EGL_DMA_BUF_PLANE0_PITCH_EXT  + 3 * i, layout->planes[first + i].pitch);
        if (modifier == DRM_FORMAT_MOD_INVALID || (modifier == DRM_FORMAT_MOD_LINEAR && !has_modifiers))
            continue;
        if (!has_modifiers || !knows_modifier(egl, fourcc, modifier))
            return ff_cuda_import_refuse(import, "EGL does not know the modifier 0x%"PRIx64, modifier);
        ADD(EGL_DMA_BUF_PLANE0_MODIFIER_LO_EXT + 2 * i, modifier & UINT32_MAX);
        ADD(EGL_DMA_BUF_PLANE0_MODIFIER_HI_EXT + 2 * i, modifier >> 32);
    }
    *a = EGL_NONE;

    images->images[images->nb_images] = egl->CreateImageKHR(egl->display, EGL_NO_CONTEXT,
                                                            EGL_LINUX_DMA_BUF_EXT, NULL, attributes);
    if (!images->images[images->nb_images])
        return ff_cuda_import_refuse(import, "eglCreateImage() gave error 0x%x for '%s'",
                                     egl->GetError(), av_fourcc2str(fourcc));
    images->nb_images++;
    return 0;
}

/*
 * Describe each plane as plain bytes. Drivers disagree on the order of two
 * channels and on which 16-bit formats exist, and here no channel gets swapped.
 */
static int add_planes(FFEGLImages *images, FFCUDAImport *import, const FFEGL *egl,
                      const FFDmabufLayout *layout, const int *fds)
{
    int ret = 0;

    if (layout->nb_planes == 1)
        return add_image(images, import, egl, layout, fds, 0, 1, DRM_FORMAT_ABGR8888, layout->width);

    for (int i = 0; ret >= 0 && i < layout->nb_planes; i++)
        ret = add_image(images, import, egl, layout, fds, i, 1, DRM_FORMAT_R8, import->row_size[i]);
    if (ret < 0)
        ff_egl_destroy_images(egl, images);
    return ret;
}

static int need_egl(FFCUDAImport *import, FFEGL **egl)
{
    int ret = *egl ? 0 : ff_egl_open(egl, import, EGL_NO_DISPLAY);

    if (ret >= 0 && !ff_egl_has_extension(*egl, (*egl)->display, "EGL_EXT_image_dma_buf_import"))
        return ff_cuda_import_refuse(import, "the display has no EGL_EXT_image_dma_buf_import");
    return ret;
}

static int open_egl(FFCUDAImport *import, const FFDmabufLayout *layout, const int *fds, FFEGL **egl)
{
    FFEGLImages images = { .owned = 1 };
    int ret = need_egl(import, egl);

    if (ret < 0)
        return ret;
    for (int i = 0; i < layout->nb_planes; i++)
        import->linesize[i] = layout->planes[i].pitch;

    /* Tegra documents whole images. Others advertise them and then fail. */
    ret = add_image(&images, import, *egl, layout, fds, 0, layout->nb_planes, layout->fourcc, layout->width);
    if (ret < 0)
        ret = add_planes(&images, import, *egl, layout, fds);
    return ret < 0 ? ret : ff_cuda_import_egl(import, *egl, &images);
}

static int open_gl(FFCUDAImport *import, const FFDmabufLayout *layout, const int *fds, FFEGL **egl)
{
    FFEGLImages images = { .owned = 1 };
    int ret;

    if ((ret = need_egl(import, egl)) < 0 || (ret = add_planes(&images, import, *egl, layout, fds)) < 0)
        return ret;
    return ff_cuda_import_gl(import, *egl, &images);
}

#else

static int open_egl(FFCUDAImport *import, const FFDmabufLayout *layout, const int *fds,
                    struct FFEGL **egl)
{
    return ff_cuda_import_refuse(import, "this build has no EGL");
}
#define open_gl open_egl

#endif /* CONFIG_CUDA_EGL */

const FFDmabufRoute ff_dmabuf_routes[FF_DMABUF_NB_ROUTES] = {
    { "external", 0, open_external },
    { "egl",      0, open_egl      },
    { "gl",       1, open_gl       },
};
