/* Modules: matches the entry points of the PTX with the kernels compiled for the host. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernel.h"
#include "sim.h"

typedef struct Module {
    char *ptx;
    void *functions[64];
    size_t nb_functions;
} Module;

static const Kernel *kernels;

void sim_register_kernel(Kernel *kernel)
{
    kernel->next = kernels;
    kernels      = kernel;
}

/** The size of a declaration such as ".param .u32 a" or ".param .align 8 .b8 b[24]". */
static size_t param_size(const char *text)
{
    const char *end = text + strcspn(text, ",)");
    size_t bits = 0, count = 1;

    for (const char *p = text; p < end; p++) {
        if (!bits && p[0] == '.' && strchr("bsuf", p[1]))
            bits = strtoul(p + 2, NULL, 10);
        if (*p == '[')
            count = strtoul(p + 1, NULL, 10);
    }
    return bits / 8 * count;
}

static int count_params(const char *entry)
{
    const char *end = strchr(entry, ')');
    int n = 0;

    while ((entry = strstr(entry + 1, ".param")) && entry < end)
        n++;
    return n;
}

static void check_params(const Kernel *kernel, const char *entry)
{
    for (int n = 0; n < kernel->nb_params; n++) {
        const size_t size = param_size(entry = strstr(entry + 1, ".param"));

        if (size != kernel->param_sizes[n])
            sim_fault("parameter %d of %s has %zu bytes in the PTX and %zu in the source",
                      n, kernel->name, size, kernel->param_sizes[n]);
    }
}

SIM_API(cuModuleLoadData)(CUmodule *handle, const void *image)
{
    SIM_CALL;
    Module *module;

    if (!strstr(image, ".version") || !strstr(image, ".target"))
        sim_fault("modules other than PTX are not modelled");
    module      = sim_alloc(sizeof(*module));
    module->ptx = strcpy(sim_alloc(strlen(image) + 1), image);
    *handle     = sim_open(SIM_MODULE, module, sim_context());
    return CUDA_SUCCESS;
}

SIM_API(cuModuleUnload)(CUmodule handle)
{
    SIM_CALL_ANYWAY;
    Module *module = sim_object(SIM_MODULE, handle, sim_context());

    for (size_t i = 0; i < module->nb_functions; i++)
        sim_close(module->functions[i]);
    sim_close(handle);
    free(module->ptx);
    free(module);
    return verdict;
}

SIM_API(cuModuleGetFunction)(CUfunction *function, CUmodule handle, const char *name)
{
    SIM_CALL;
    Module *module = sim_object(SIM_MODULE, handle, sim_context());
    const Kernel *kernel = kernels;
    const char *entry;
    char pattern[256];

    snprintf(pattern, sizeof(pattern), ".entry %s(", name);
    if (!(entry = strstr(module->ptx, pattern)))
        return CUDA_ERROR_NOT_FOUND;

    /* Two modules use the same names, with different parameters. */
    while (kernel && (strcmp(kernel->name, name) || kernel->nb_params != count_params(entry)))
        kernel = kernel->next;
    if (!kernel)
        sim_fault("no kernel %s with %d parameters is modelled: see the Makefile",
                  name, count_params(entry));
    check_params(kernel, entry);

    if (module->nb_functions == SIM_COUNT(module->functions))
        sim_fault("so many functions from one module are not modelled");
    *function = sim_open(SIM_FUNCTION, (void *)kernel, sim_context());
    module->functions[module->nb_functions++] = *function;
    return CUDA_SUCCESS;
}
