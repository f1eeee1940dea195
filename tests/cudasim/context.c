/* Devices, contexts and each thread's context stack. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "control.h"
#include "sim.h"

#define MAX_DEVICES 2
#define MAX_DEPTH   16

static int nb_devices = -1; /* until cuInit() */

static struct {
    CUcontext context;
    unsigned flags;
    int references;
} primary[MAX_DEVICES];

static _Thread_local CUcontext stack[MAX_DEPTH];
static _Thread_local int depth;

Context *sim_context(void)
{
    Context *context;

    if (!depth)
        sim_fault("no context is current");
    if (!(context = sim_peek(SIM_CONTEXT, stack[depth - 1])))
        sim_fault("the current context has been destroyed");
    return context;
}

/* The devices differ, so that asking the wrong one shows. */
int sim_texture_alignment(CUdevice device)
{
    return 256 << device;
}

static void check_device(CUdevice device)
{
    if (device < 0 || device >= nb_devices)
        sim_fault("there is no device %d", device);
}

static void push(CUcontext handle)
{
    if (depth == MAX_DEPTH)
        sim_fault("leak: %d contexts are pushed", depth);
    stack[depth++] = handle;
}

static CUcontext create(CUdevice device)
{
    Context *context = sim_alloc(sizeof(*context));

    ++*sim_counter(device ? "contexts_on_gpu1" : "contexts_on_gpu0");
    context->device = device;
    context->legacy = sim_new_stream(context, 1);
    context->handle = sim_open(SIM_CONTEXT, context, NULL);
    return context->handle;
}

static void destroy(CUcontext handle)
{
    const Context *context = sim_object(SIM_CONTEXT, handle, NULL);

    sim_finish_context(context);
    /* Whoever could not push it could not free what it holds. */
    if (!cudasim_failed_call() || strcmp(cudasim_failed_call(), "cuCtxPushCurrent_v2"))
        sim_check_leaks(context);
    sim_close(handle);
}

/* The GPUs are alike, so it matters only how many the list names. */
static int count_visible(int nb_present)
{
    const char *list = getenv("CUDA_VISIBLE_DEVICES");
    int count = list && *list;

    if (!list)
        return nb_present;
    while ((list = strchr(list, ',')) && *++list)
        count++;
    return count < nb_present ? count : nb_present;
}

SIM_API(cuInit)(unsigned flags)
{
    SIM_CALL;
    nb_devices = sim_setting("CUDASIM_DEVICES", MAX_DEVICES);
    if (nb_devices < 0 || nb_devices > MAX_DEVICES)
        sim_fault("CUDASIM_DEVICES must be 0 to %d", MAX_DEVICES);
    nb_devices = count_visible(nb_devices);
    return nb_devices ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE;
}

SIM_API(cuDeviceGetCount)(int *count)
{
    SIM_CALL;
    if (nb_devices < 0)
        return CUDA_ERROR_NOT_INITIALIZED;
    *count = nb_devices;
    return CUDA_SUCCESS;
}

SIM_API(cuDeviceGet)(CUdevice *device, int ordinal)
{
    SIM_CALL;
    if (nb_devices < 0)
        return CUDA_ERROR_NOT_INITIALIZED;
    if (ordinal < 0 || ordinal >= nb_devices)
        return CUDA_ERROR_INVALID_DEVICE;
    *device = ordinal;
    return CUDA_SUCCESS;
}

SIM_API(cuDeviceGetName)(char *name, int size, CUdevice device)
{
    SIM_CALL;
    check_device(device);
    snprintf(name, size, "Simulated GPU %d", device);
    return CUDA_SUCCESS;
}

SIM_API(cuDeviceGetAttribute)(int *value, CUdevice_attribute attribute, CUdevice device)
{
    SIM_CALL;
    check_device(device);
    if (attribute != CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT)
        sim_fault("attribute %d is not modelled", attribute);
    *value = sim_texture_alignment(device);
    return CUDA_SUCCESS;
}

SIM_API(cuDeviceComputeCapability)(int *major, int *minor, CUdevice device)
{
    SIM_CALL;
    check_device(device);
    *major = 7;
    *minor = 5;
    return CUDA_SUCCESS;
}

typedef CUresult tcuDeviceGetByPCIBusId(CUdevice *device, const char *address);
SIM_API(cuDeviceGetByPCIBusId)(CUdevice *device, const char *address)
{
    SIM_CALL;
    const char *last = getenv("CUDASIM_PCI");

    if (!last || strcmp(last, address))
        return CUDA_ERROR_INVALID_DEVICE;
    *device = nb_devices - 1;
    return CUDA_SUCCESS;
}

SIM_API(cuDeviceGetUuid)(CUuuid *uuid, CUdevice device)
{
    SIM_CALL;
    check_device(device);
    memset(uuid->bytes, device + 1, sizeof(uuid->bytes));
    return CUDA_SUCCESS;
}

SIM_API(cuCtxCreate_v2)(CUcontext *handle, unsigned flags, CUdevice device)
{
    SIM_CALL;
    check_device(device);
    push(*handle = create(device));
    return CUDA_SUCCESS;
}

SIM_API(cuCtxDestroy_v2)(CUcontext handle)
{
    SIM_CALL_ANYWAY;
    for (int i = 0; i < MAX_DEVICES; i++)
        if (handle == primary[i].context)
            sim_fault("a primary context is released, not destroyed");
    destroy(handle);
    if (depth && stack[depth - 1] == handle)
        depth--;
    return verdict;
}

SIM_API(cuCtxPushCurrent_v2)(CUcontext handle)
{
    SIM_CALL;
    sim_object(SIM_CONTEXT, handle, NULL);
    push(handle);
    return CUDA_SUCCESS;
}

SIM_API(cuCtxPopCurrent_v2)(CUcontext *handle)
{
    SIM_CALL_ANYWAY;
    if (!depth)
        sim_fault("no context is current");
    depth--;
    if (handle)
        *handle = stack[depth];
    return verdict;
}

SIM_API(cuCtxGetCurrent)(CUcontext *handle)
{
    SIM_CALL;
    if (nb_devices < 0)
        return CUDA_ERROR_NOT_INITIALIZED;
    *handle = depth ? stack[depth - 1] : NULL;
    return CUDA_SUCCESS;
}

SIM_API(cuCtxGetDevice)(CUdevice *device)
{
    SIM_CALL;
    *device = sim_context()->device;
    return CUDA_SUCCESS;
}

typedef CUresult tcuCtxSynchronize(void);
SIM_API(cuCtxSynchronize)(void)
{
    SIM_CALL_ANYWAY;
    ++*sim_counter("host_waits");
    sim_finish_context(sim_context());
    return verdict;
}

SIM_API(cuDevicePrimaryCtxRetain)(CUcontext *handle, CUdevice device)
{
    SIM_CALL;
    check_device(device);
    if (!primary[device].references++)
        primary[device].context = create(device);
    *handle = primary[device].context;
    return CUDA_SUCCESS;
}

SIM_API(cuDevicePrimaryCtxRelease)(CUdevice device)
{
    SIM_CALL_ANYWAY;
    check_device(device);
    if (!primary[device].references)
        sim_fault("the primary context is not retained");
    if (!--primary[device].references)
        destroy(primary[device].context);
    return verdict;
}

SIM_API(cuDevicePrimaryCtxGetState)(CUdevice device, unsigned *flags, int *active)
{
    SIM_CALL;
    check_device(device);
    *flags  = primary[device].flags;
    *active = primary[device].references > 0;
    return CUDA_SUCCESS;
}

SIM_API(cuDevicePrimaryCtxSetFlags)(CUdevice device, unsigned flags)
{
    SIM_CALL;
    check_device(device);
    if (primary[device].references)
        return CUDA_ERROR_PRIMARY_CONTEXT_ACTIVE;
    primary[device].flags = flags;
    return CUDA_SUCCESS;
}
