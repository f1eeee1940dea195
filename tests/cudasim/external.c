/* dma-bufs as external memory, which only some drivers take: see CUDASIM_DMABUF. */

#include <stdlib.h>
#include <unistd.h>

#include "sim.h"

#define HANDLE_TYPE_DMABUF_FD 9

typedef struct External {
    int fd;
    size_t size;
} External;

SIM_API(cuImportExternalMemory)(CUexternalMemory *handle, const CUDA_EXTERNAL_MEMORY_HANDLE_DESC *desc)
{
    SIM_CALL;
    const Context *context = sim_context();
    External *external;

    if (desc->type != HANDLE_TYPE_DMABUF_FD || desc->flags || !sim_setting("CUDASIM_DMABUF", 1) ||
        lseek(desc->handle.fd, 0, SEEK_END) < (off_t)desc->size)
        return CUDA_ERROR_INVALID_VALUE;

    external  = sim_alloc(sizeof(*external));
    *external = (External){ desc->handle.fd, desc->size };
    *handle   = sim_open(SIM_EXTERNAL, external, context);
    return CUDA_SUCCESS;
}

SIM_API(cuExternalMemoryGetMappedBuffer)(CUdeviceptr *address, CUexternalMemory handle,
                                         const CUDA_EXTERNAL_MEMORY_BUFFER_DESC *desc)
{
    SIM_CALL;
    const External *external = sim_object(SIM_EXTERNAL, handle, sim_context());

    if (desc->offset || desc->size != external->size)
        sim_fault("mapping a part of the memory is not modelled");
    *address = sim_device_map(external->fd, external->size);
    return CUDA_SUCCESS;
}

SIM_API(cuDestroyExternalMemory)(CUexternalMemory handle)
{
    SIM_CALL_ANYWAY;
    External *external = sim_object(SIM_EXTERNAL, handle, sim_context());

    if (close(external->fd))
        sim_fault("the fd was closed although the driver had taken it over");
    free(external);
    sim_close(handle);
    return verdict;
}
