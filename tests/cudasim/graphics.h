/* What the simulated driver knows of EGL images and GL textures. */

#ifndef CUDASIM_GRAPHICS_H
#define CUDASIM_GRAPHICS_H

#include "sim.h"

/** A dma-buf that the real EGL has made an image of. */
typedef struct Image {
    struct Image *next;
    void *image, *handle;
    uint32_t fourcc;
    int width, height, nb_planes;
    struct { int fd, offset, pitch; } planes[3];
} Image;

/* graphics.c, for egl.c. Both take the lock. */
void sim_note_image(const Image *image);
void sim_forget_image(const void *image);

/* gl.c. These work on the current GL context, and leave its state alone. */
void *sim_gl_context(void);
/** Fill in all but the address. Returns 0 for a format that CUDA does not take. */
int   sim_gl_describe(unsigned texture, Array *array);
void  sim_gl_transfer(unsigned texture, const Array *array, void *pixels, int store);

#endif /* CUDASIM_GRAPHICS_H */
