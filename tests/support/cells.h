/* The program that runs the cells of doc/support.md. tests/cells.py drives it. */

#ifndef SUPPORT_CELLS_H
#define SUPPORT_CELLS_H

#include "libavutil/pixfmt.h"

/** The next word of the current job, or NULL. */
const char *next_word(void);
enum AVPixelFormat next_format(void);

/* The kinds of job. Each is described where it is defined. */
void list_declared(void);
void run_filter(void);
void run_dmabuf(void);
void run_egl_image(void);
void run_textures(void);

#endif /* SUPPORT_CELLS_H */
