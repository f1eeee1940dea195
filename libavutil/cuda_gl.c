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

#include "cuda_gl.h"

#include <GLES3/gl3.h>
#include <GLES2/gl2ext.h>

#include "cuda_scope.h"
#include "mem.h"
#include "refstruct.h"

#define GL_FUNCTIONS(X)                                                                     \
    X(AttachShader)   X(BindFramebuffer) X(BindTexture)     X(CompileShader)                \
    X(CopyTexSubImage2D) X(CreateProgram) X(CreateShader)   X(DeleteTextures)               \
    X(Disable)        X(DrawArrays)      X(Finish)          X(FramebufferTexture2D)         \
    X(GenFramebuffers) X(GenTextures)    X(GetError)        X(LinkProgram)                  \
    X(ShaderSource)   X(TexParameteri)   X(TexStorage2D)    X(UseProgram)    X(Viewport)    \
    X(GetFramebufferAttachmentParameteriv) X(ReadPixels)

struct FFCUDAGL {
#define DECLARE(name) __typeof__(gl##name) *name;
    GL_FUNCTIONS(DECLARE)
    PFNGLEGLIMAGETARGETTEXTURE2DOESPROC EGLImageTargetTexture2DOES;

    FFEGL *egl;
    FFCUDAWorker *worker;
    EGLContext context;
    GLuint copying;         ///< a program
    GLuint measuring[2];    ///< programs for an external texture, and for a 2D one
    int ready;
};

/** The textures of a plane. */
enum {
    TEXTURE_REGISTERED,     ///< our own, which CUDA copies to and from
    TEXTURE_SAMPLED,        ///< the image, as it is drawn into that
    TEXTURE_WRITTEN,        ///< the image, as that is copied to it
    NB_TEXTURES,
};

typedef struct Textures {
    FFCUDAGL *gl;
    FFEGLImages images;
    GLuint names[NB_TEXTURES][FF_CUDA_MAX_PLANES];
    CUgraphicsResource resources[FF_CUDA_MAX_PLANES];
    int context_lost;
} Textures;

typedef struct Copy {
    FFCUDAImport *import;
    AVFrame *frame;
    enum FFCUDACopyDirection direction;
} Copy;

static const char vertex_shader[] =
    "#version 300 es\n"
    "void main() { gl_Position = vec4(gl_VertexID == 1 ? 3.0 : -1.0,\n"
    "                                 gl_VertexID == 2 ? 3.0 : -1.0, 0.0, 1.0); }\n";

/* Some images can be nothing but external textures, and all can be those. */
#define FRAGMENT_SHADER(sampler, body)                          \
    "#version 300 es\n"                                         \
    "#extension GL_OES_EGL_image_external_essl3 : require\n"    \
    "precision highp float;\n"                                  \
    "precision highp int;\n"                                    \
    "uniform highp " sampler " image;\n"                        \
    "out vec4 color;\n"                                         \
    "void main() { " body " }\n"

static const char copying_shader[] =
    FRAGMENT_SHADER("samplerExternalOES", "color = texelFetch(image, ivec2(gl_FragCoord.xy), 0);");

/* Only a shader can ask an external texture for its size. Mesa's llvmpipe then gives a
 * height of 0, so an ordinary texture is asked where the image can be one. */
#define MEASURE "ivec2 size = textureSize(image, 0); color = vec4(size & 255, size >> 8) / 255.0;"
static const char *const measuring_shaders[2] = {
    FRAGMENT_SHADER("samplerExternalOES", MEASURE),
    FRAGMENT_SHADER("sampler2D",          MEASURE),
};

static void add_shader(const FFCUDAGL *gl, GLuint program, GLenum type, const char *source)
{
    const GLuint shader = gl->CreateShader(type);

    gl->ShaderSource(shader, 1, &source, NULL);
    gl->CompileShader(shader);
    gl->AttachShader(program, shader);
}

static GLuint make_program(const FFCUDAGL *gl, const char *fragment_shader)
{
    const GLuint program = gl->CreateProgram();

    add_shader(gl, program, GL_VERTEX_SHADER,   vertex_shader);
    add_shader(gl, program, GL_FRAGMENT_SHADER, fragment_shader);
    gl->LinkProgram(program);
    return program;
}

static int set_up(FFCUDAGL *gl, FFCUDAImport *import)
{
    static const EGLint attributes[] = { EGL_CONTEXT_CLIENT_VERSION, 3, EGL_NONE };
    const FFEGL *egl = gl->egl;
    GLuint framebuffer;

    if (!gl->context)
        gl->context = egl->CreateContext(egl->display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT,
                                         attributes);
    if (!gl->context ||
        !egl->MakeCurrent(egl->display, EGL_NO_SURFACE, EGL_NO_SURFACE, gl->context))
        return ff_cuda_import_refuse(import, "there is no OpenGL ES 3 with "
                                     "EGL_KHR_no_config_context and EGL_KHR_surfaceless_context");

#define LOAD(name)                                                  \
    if (!(gl->name = (void *)egl->GetProcAddress("gl" #name)))      \
        return ff_cuda_import_refuse(import, "there is no gl" #name "()");
    GL_FUNCTIONS(LOAD)
    LOAD(EGLImageTargetTexture2DOES)

    gl->copying = make_program(gl, copying_shader);
    gl->UseProgram(gl->copying);
    if (gl->GetError())
        return ff_cuda_import_refuse(import, "there is no GL_OES_EGL_image_external_essl3");

    gl->GenFramebuffers(1, &framebuffer);
    gl->BindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    gl->Disable(GL_DITHER);
    gl->ready = 1;
    return 0;
}

static int tear_down(void *opaque)
{
    FFCUDAGL *gl = opaque;

    gl->egl->ReleaseThread();
    if (gl->context)
        gl->egl->DestroyContext(gl->egl->display, gl->context);
    gl->egl->ReleaseThread();
    return 0;
}

static void free_gl(AVRefStructOpaque unused, void *object)
{
    FFCUDAGL *gl = object;

    if (gl->worker)
        ff_cuda_worker_post(gl->worker, tear_down, gl);
    ff_cuda_worker_stop(&gl->worker);
    av_refstruct_unref(&gl->egl);
}

/** The context is made on the new thread, by its first job. */
static FFCUDAGL *alloc_gl(FFEGL *egl, const AVCUDADeviceContext *hwctx)
{
    FFCUDAGL *gl = av_refstruct_alloc_ext(sizeof(*gl), 0, NULL, free_gl);

    if (!gl)
        return NULL;
    gl->egl = av_refstruct_ref(egl);
    if (ff_cuda_worker_start(&gl->worker, hwctx) < 0)
        av_refstruct_unref(&gl);
    return gl;
}

static int texture_width(const FFCUDAImport *import, int plane)
{
    return import->row_size[plane] / import->texel_size;
}

static void new_texture(const FFCUDAGL *gl, GLuint *name, GLenum target)
{
    gl->GenTextures(1, name);
    gl->BindTexture(target, *name);
    gl->TexParameteri(target, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    gl->TexParameteri(target, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
}

static void attach(const FFCUDAGL *gl, GLuint texture)
{
    gl->FramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);
}

static int is_srgb(const FFCUDAGL *gl, GLuint texture)
{
    GLint encoding = GL_LINEAR;

    attach(gl, texture);
    gl->GetFramebufferAttachmentParameteriv(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0,
                                            GL_FRAMEBUFFER_ATTACHMENT_COLOR_ENCODING, &encoding);
    attach(gl, 0);
    return encoding == GL_SRGB;
}

/** Get the size of the bound texture, by drawing it into a pixel of another. */
static void measure(FFCUDAGL *gl, int size[2], int is_2d, GLuint canvas)
{
    uint8_t pixel[4] = { 0 };

    if (!gl->measuring[is_2d])
        gl->measuring[is_2d] = make_program(gl, measuring_shaders[is_2d]);
    gl->UseProgram(gl->measuring[is_2d]);
    attach(gl, canvas);
    gl->Viewport(0, 0, 1, 1);
    gl->DrawArrays(GL_TRIANGLES, 0, 3);
    gl->ReadPixels(0, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, pixel);
    attach(gl, 0);
    gl->UseProgram(gl->copying);

    for (int c = 0; c < 2; c++)
        size[c] = pixel[c] | pixel[c + 2] << 8;
}

/** The caller's image may be anything, and drawing would change or pad it without an error. */
static int check_image(FFCUDAImport *import)
{
    const Textures *t = import->priv;
    FFCUDAGL *gl      = t->gl;
    int is_2d, srgb, size[2];
    GLuint texture;

    new_texture(gl, &texture, GL_TEXTURE_2D);
    gl->EGLImageTargetTexture2DOES(GL_TEXTURE_2D, t->images.images[0]);
    is_2d = !gl->GetError();
    srgb  = is_2d && is_srgb(gl, texture);
    measure(gl, size, is_2d, t->names[TEXTURE_REGISTERED][0]);
    gl->DeleteTextures(1, &texture);
    gl->GetError();

    if (srgb)
        return ff_cuda_import_refuse(import, "the image is sRGB, which drawing would decode; "
                                     "make it of a GL_RGBA8 texture");
    /* A size of 0 is one that GL has not told. */
    if ((size[0] && size[0] < import->width) || (size[1] && size[1] < import->height))
        return ff_cuda_import_refuse(import, "the image is %dx%d, which is too small",
                                     size[0], size[1]);
    return 0;
}

static int open_plane(FFCUDAImport *import, int i)
{
    Textures *t        = import->priv;
    const FFCUDAGL *gl = t->gl;
    GLenum error;
    int ret;

    new_texture(gl, &t->names[TEXTURE_SAMPLED][i], GL_TEXTURE_EXTERNAL_OES);
    gl->EGLImageTargetTexture2DOES(GL_TEXTURE_EXTERNAL_OES, t->images.images[i]);
    new_texture(gl, &t->names[TEXTURE_REGISTERED][i], GL_TEXTURE_2D);
    gl->TexStorage2D(GL_TEXTURE_2D, 1, import->texel_size == 4 ? GL_RGBA8 : GL_R8,
                     texture_width(import, i), import->rows[i]);
    if ((error = gl->GetError()) == GL_OUT_OF_MEMORY)
        return AVERROR(ENOMEM);
    if (error)
        return ff_cuda_import_refuse(import, "GL cannot sample the image");
    if (!t->images.owned && (ret = check_image(import)) < 0)
        return ret;

    if (import->writable) {
        new_texture(gl, &t->names[TEXTURE_WRITTEN][i], GL_TEXTURE_2D);
        gl->EGLImageTargetTexture2DOES(GL_TEXTURE_2D, t->images.images[i]);
        if (gl->GetError())
            return ff_cuda_import_refuse(import, "GL cannot write to an image with this modifier");
    }

    return ff_cuda_import_check(import, import->interop->cu->cuGraphicsGLRegisterImage(
                                &t->resources[i], t->names[TEXTURE_REGISTERED][i],
                                GL_TEXTURE_2D, 0),
                                "cuGraphicsGLRegisterImage");
}

static int open_job(void *opaque)
{
    FFCUDAImport *import   = opaque;
    FFCUDAInterop *interop = import->interop;
    FFCUDAGL *gl = ((Textures *)import->priv)->gl;
    int pushed, ret = gl->ready ? 0 : set_up(gl, import);

    if (ret < 0)
        return ret;
    ret = pushed = ff_cuda_enter(interop->frames, interop->hwctx);
    for (int i = 0; ret >= 0 && i < import->nb_planes; i++)
        ret = open_plane(import, i);
    return ff_cuda_leave(interop->frames, interop->hwctx, pushed, ret);
}

static int close_job(void *opaque)
{
    FFCUDAImport *import   = opaque;
    FFCUDAInterop *interop = import->interop;
    Textures *t            = import->priv;
    int pushed;

    if (!t->gl->ready)
        return 0;
    pushed = t->context_lost ? AVERROR_EXTERNAL : ff_cuda_enter(interop->frames, interop->hwctx);
    if (pushed >= 0)
        ff_cuda_import_unregister(import, t->resources);
    for (int role = 0; role < NB_TEXTURES; role++)
        t->gl->DeleteTextures(FF_CUDA_MAX_PLANES, t->names[role]);
    return ff_cuda_leave(interop->frames, interop->hwctx, pushed, 0);
}

static int draw(FFCUDAImport *import, enum FFCUDACopyDirection direction)
{
    const Textures *t  = import->priv;
    const FFCUDAGL *gl = t->gl;
    GLenum error;

    for (int i = 0; i < import->nb_planes; i++) {
        const int w = texture_width(import, i), h = import->rows[i];

        attach(gl, t->names[TEXTURE_REGISTERED][i]);
        if (direction == FF_CUDA_COPY_FROM_FRAME) {
            gl->BindTexture(GL_TEXTURE_2D, t->names[TEXTURE_WRITTEN][i]);
            gl->CopyTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 0, 0, w, h);
        } else {
            gl->BindTexture(GL_TEXTURE_EXTERNAL_OES, t->names[TEXTURE_SAMPLED][i]);
            gl->Viewport(0, 0, w, h);
            gl->DrawArrays(GL_TRIANGLES, 0, 3);
        }
    }
    attach(gl, 0);

    /* Nothing on the CUDA stream comes after this, so nothing else can wait for it. */
    if (direction == FF_CUDA_COPY_FROM_FRAME)
        gl->Finish();

    if (!(error = gl->GetError()))
        return 0;
    av_log(import->interop->frames, AV_LOG_ERROR, "Copying the image gave GL error 0x%x.\n", error);
    return AVERROR_EXTERNAL;
}

static int copy_job(void *opaque)
{
    const Copy *c = opaque;
    Textures *t   = c->import->priv;
    int ret;

    if (c->direction == FF_CUDA_COPY_TO_FRAME && (ret = draw(c->import, c->direction)) < 0)
        return ret;
    ret = ff_cuda_import_copy_textures(c->import, t->resources, c->frame, c->direction);
    if (ret >= 0 && c->direction == FF_CUDA_COPY_FROM_FRAME)
        ret = draw(c->import, c->direction);
    return ret;
}

static int copy_through_gl(FFCUDAImport *import, AVFrame *frame, enum FFCUDACopyDirection direction)
{
    const Textures *t = import->priv;
    Copy copy = { .import = import, .frame = frame, .direction = direction };

    return ff_cuda_worker_call(t->gl->worker, copy_job, &copy);
}

static void close_textures(FFCUDAImport *import, int context_lost)
{
    Textures *t = import->priv;

    t->context_lost = context_lost;
    ff_cuda_worker_call(t->gl->worker, close_job, import);
    ff_egl_destroy_images(t->gl->egl, &t->images);
    av_refstruct_unref(&t->gl);
    av_freep(&import->priv);
}

int ff_cuda_import_gl(FFCUDAImport *import, FFCUDAGL **gl, FFEGL *egl, FFEGLImages *images)
{
    Textures *t;

    if (!*gl)
        *gl = alloc_gl(egl, import->interop->hwctx);
    if (!*gl || !(t = av_mallocz(sizeof(*t)))) {
        ff_egl_destroy_images(egl, images);
        return AVERROR(ENOMEM);
    }

    t->gl         = av_refstruct_ref(*gl);
    t->images     = *images;
    import->priv  = t;
    import->copy  = copy_through_gl;
    import->close = close_textures;
    return ff_cuda_worker_call(t->gl->worker, open_job, import);
}
