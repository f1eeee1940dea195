/* usage: cells FILE, which has a job on each line. */

#include <stdio.h>
#include <string.h>

#include "libavutil/avstring.h"
#include "libavutil/macros.h"
#include "libavutil/pixdesc.h"
#include "tests/cuda/app.h"

#include "cells.h"

static char *rest;

const char *next_word(void)
{
    return av_strtok(NULL, "\t\n", &rest);
}

enum AVPixelFormat next_format(void)
{
    const char *name = next_word();

    return name ? av_get_pix_fmt(name) : AV_PIX_FMT_NONE;
}

int main(int argc, char **argv)
{
    static const AppCase kinds[] = {
        { "declared",  list_declared },
        { "filter",    run_filter    },
        { "dmabuf",    run_dmabuf    },
        { "egl-image", run_egl_image },
        { "textures",  run_textures  },
    };
    FILE *jobs = fopen(argv[argc - 1], "r");
    char line[4096];

    EXPECT(jobs);
    app_open();
    while (fgets(line, sizeof(line), jobs)) {
        const char *kind;

        fputs(line, stderr);
        rest = line;
        kind = next_word();
        for (int i = 0; i < FF_ARRAY_ELEMS(kinds); i++)
            if (!strcmp(kind, kinds[i].name))
                kinds[i].run();
    }
    app_close();
    fclose(jobs);
    return 0;
}
