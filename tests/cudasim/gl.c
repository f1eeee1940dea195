/* Reads and writes the textures of the real GL. */

#include <dlfcn.h>

#include <GLES3/gl31.h>

#include "graphics.h"

static void *lookup(const char *name)
{
    static void *(*get)(const char *name);

    if (!get && !(get = dlsym(dlopen("libEGL.so.1", RTLD_NOW), "eglGetProcAddress")))
        sim_fault("there is no libEGL");
    return get(name);
}

#define GL(name) ((__typeof__(gl##name) *)lookup("gl" #name))

void *sim_gl_context(void)
{
    return ((void *(*)(void))lookup("eglGetCurrentContext"))();
}

static GLint get(GLenum name)
{
    GLint value;

    GL(GetIntegerv)(name, &value);
    return value;
}

static GLint level_parameter(GLenum name)
{
    GLint value = 0;

    GL(GetTexLevelParameteriv)(GL_TEXTURE_2D, 0, name, &value);
    return value;
}

int sim_gl_describe(unsigned texture, Array *array)
{
    const GLint bound = get(GL_TEXTURE_BINDING_2D);

    if (!GL(IsTexture)(texture))
        return 0;
    GL(BindTexture)(GL_TEXTURE_2D, texture);
    array->width    = level_parameter(GL_TEXTURE_WIDTH);
    array->height   = level_parameter(GL_TEXTURE_HEIGHT);
    array->bytes    = level_parameter(GL_TEXTURE_RED_SIZE) / 8;
    array->channels = 1 + !!level_parameter(GL_TEXTURE_GREEN_SIZE) +
                      !!level_parameter(GL_TEXTURE_BLUE_SIZE) + !!level_parameter(GL_TEXTURE_ALPHA_SIZE);
    array->pitch    = array->width * array->channels * array->bytes;
    GL(BindTexture)(GL_TEXTURE_2D, bound);
    return array->pitch && array->channels != 3 && array->bytes <= 2;
}

void sim_gl_transfer(unsigned texture, const Array *array, void *pixels, int store)
{
    const GLenum format    = array->channels == 1 ? GL_RED : array->channels == 2 ? GL_RG : GL_RGBA;
    const GLenum type      = array->bytes == 1 ? GL_UNSIGNED_BYTE : GL_UNSIGNED_SHORT;
    const GLenum alignment = store ? GL_UNPACK_ALIGNMENT : GL_PACK_ALIGNMENT;
    const GLint saved      = get(alignment);
    const GLint bound      = get(store ? GL_TEXTURE_BINDING_2D : GL_READ_FRAMEBUFFER_BINDING);

    GL(PixelStorei)(alignment, 1);
    if (store) {
        GL(BindTexture)(GL_TEXTURE_2D, texture);
        GL(TexSubImage2D)(GL_TEXTURE_2D, 0, 0, 0, array->width, array->height, format, type, pixels);
        GL(BindTexture)(GL_TEXTURE_2D, bound);
    } else {
        GLuint framebuffer;

        GL(GenFramebuffers)(1, &framebuffer);
        GL(BindFramebuffer)(GL_READ_FRAMEBUFFER, framebuffer);
        GL(FramebufferTexture2D)(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);
        GL(ReadPixels)(0, 0, array->width, array->height, format, type, pixels);
        GL(BindFramebuffer)(GL_READ_FRAMEBUFFER, bound);
        GL(DeleteFramebuffers)(1, &framebuffer);
    }
    GL(PixelStorei)(alignment, saved);
}
