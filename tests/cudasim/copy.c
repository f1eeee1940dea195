/*
 * Copies and fills.
 *
 * A pageable source is read during the call, as the driver stages it. Everything
 * else is read and written only when the stream gets there.
 */

#include <limits.h>
#include <string.h>

#include "sim.h"

typedef struct Side {
    uintptr_t address;
    size_t pitch;
    enum { PAGEABLE, PINNED, DEVICE } type;
} Side;

typedef struct Copy {
    Side dst, src;
    size_t width, height;
    uint8_t staged[];
} Copy;

typedef struct Fill {
    CUdeviceptr address;
    size_t size;
    int value;
} Fill;

static Side device_side(CUdeviceptr address, size_t pitch)
{
    return (Side){ address, pitch, DEVICE };
}

static Side host_side(const void *address, size_t pitch)
{
    if (!address || sim_is_device((uintptr_t)address))
        sim_fault("%p is not host memory", address);
    return (Side){ (uintptr_t)address, pitch, sim_is_pinned(address) ? PINNED : PAGEABLE };
}

static size_t extent(const Side *side, size_t width, size_t height)
{
    return side->pitch * (height - 1) + width;
}

static uint8_t *reach(const Side *side, const Copy *copy)
{
    if (side->type == DEVICE)
        return sim_access(side->address, extent(side, copy->width, copy->height), NULL);
    if (side->type == PINNED && !sim_is_pinned((void *)side->address))
        sim_fault("pinned memory was freed with a copy pending");
    return (uint8_t *)side->address;
}

static void run_copy(void *data)
{
    const Copy *copy = data;
    const uint8_t *src = reach(&copy->src, copy);
    uint8_t *dst = reach(&copy->dst, copy);

    for (size_t y = 0; y < copy->height; y++)
        memcpy(dst + y * copy->dst.pitch, src + y * copy->src.pitch, copy->width);
}

static CUresult enqueue_copy(Stream *stream, Side dst, Side src, size_t width, size_t height)
{
    Copy *copy;

    if (!width || !height)
        return CUDA_SUCCESS;
    if (width > dst.pitch || width > src.pitch || dst.pitch > INT_MAX || src.pitch > INT_MAX)
        return CUDA_ERROR_INVALID_VALUE;
    if (dst.type == DEVICE)
        sim_check_range(dst.address, extent(&dst, width, height), NULL);
    if (src.type == DEVICE)
        sim_check_range(src.address, extent(&src, width, height), NULL);

    copy = sim_alloc(sizeof(*copy) + (src.type == PAGEABLE ? width * height : 0));
    if (src.type == PAGEABLE) {
        const Side staged = { (uintptr_t)copy->staged, width, PAGEABLE };

        run_copy(&(Copy){ staged, src, width, height });
        src = staged;
    }
    *copy = (Copy){ dst, src, width, height };
    sim_enqueue(stream, run_copy, copy);
    return CUDA_SUCCESS;
}

static Side side_2d(CUmemorytype type, const void *host, CUdeviceptr device, size_t pitch,
                    size_t x, size_t y)
{
    if (type == CU_MEMORYTYPE_DEVICE)
        return device_side(device + y * pitch + x, pitch);
    if (type == CU_MEMORYTYPE_HOST)
        return host_side((const uint8_t *)host + y * pitch + x, pitch);
    sim_fault("memory type %d is not modelled", type);
}

static Side array_side(CUarray handle, const CUDA_MEMCPY2D *c, size_t x, size_t y, int written)
{
    Array *array = sim_object(SIM_ARRAY, handle, sim_context());

    if (x + c->WidthInBytes > array->width * array->channels * array->bytes || y + c->Height > array->height)
        sim_fault("the copy is out of bounds of the array");
    if (written && array->read_only)
        sim_fault("the array was registered as read-only");
    array->written |= written;
    return device_side(array->address + y * array->pitch + x, array->pitch);
}

static CUresult enqueue_copy_2d(Stream *stream, const CUDA_MEMCPY2D *c)
{
    if (!c->WidthInBytes)
        return CUDA_SUCCESS;
    return enqueue_copy(stream,
        c->dstMemoryType == CU_MEMORYTYPE_ARRAY ? array_side(c->dstArray, c, c->dstXInBytes, c->dstY, 1) :
        side_2d(c->dstMemoryType, c->dstHost, c->dstDevice, c->dstPitch, c->dstXInBytes, c->dstY),
        c->srcMemoryType == CU_MEMORYTYPE_ARRAY ? array_side(c->srcArray, c, c->srcXInBytes, c->srcY, 0) :
        side_2d(c->srcMemoryType, c->srcHost, c->srcDevice, c->srcPitch, c->srcXInBytes, c->srcY),
        c->WidthInBytes, c->Height);
}

SIM_API(cuMemcpy2DAsync_v2)(const CUDA_MEMCPY2D *copy, CUstream stream)
{
    SIM_CALL;
    return enqueue_copy_2d(sim_stream(stream), copy);
}

SIM_API(cuMemcpy2D_v2)(const CUDA_MEMCPY2D *copy)
{
    SIM_CALL;
    Stream *legacy  = sim_stream(NULL);
    CUresult result = enqueue_copy_2d(legacy, copy);

    /* Even this call does not wait for a copy from device to device. */
    if (copy->srcMemoryType == CU_MEMORYTYPE_HOST || copy->dstMemoryType == CU_MEMORYTYPE_HOST) {
        ++*sim_counter("host_waits");
        sim_finish_stream(legacy);
    }
    return result;
}

/* CUDA_MEMCPY3D, which ffnvcodec does not have. */
typedef struct Copy3D {
    struct {
        size_t x, y, z, level;
        CUmemorytype type;
        void *host;
        CUdeviceptr device;
        CUarray array;
        void *reserved;
        size_t pitch, height;
    } src, dst;
    size_t width, height, depth;
} Copy3D;

typedef CUresult tcuMemcpy3DAsync_v2(const Copy3D *c, CUstream stream);

SIM_API(cuMemcpy3DAsync_v2)(const Copy3D *c, CUstream stream)
{
    SIM_CALL;
    CUresult result = CUDA_SUCCESS;

    if (c->src.level || c->dst.level || c->src.reserved || c->dst.reserved ||
        c->src.y + c->height > c->src.height || c->dst.y + c->height > c->dst.height)
        return CUDA_ERROR_INVALID_VALUE;
    for (size_t z = 0; z < c->depth && result == CUDA_SUCCESS; z++)
        result = enqueue_copy(sim_stream(stream),
            side_2d(c->dst.type, c->dst.host, c->dst.device, c->dst.pitch, c->dst.x,
                    (c->dst.z + z) * c->dst.height + c->dst.y),
            side_2d(c->src.type, c->src.host, c->src.device, c->src.pitch, c->src.x,
                    (c->src.z + z) * c->src.height + c->src.y),
            c->width, c->height);
    return result;
}

/* It waits for what came before, but returns once a pageable source is staged. */
SIM_API(cuMemcpyHtoD_v2)(CUdeviceptr dst, const void *src, size_t size)
{
    SIM_CALL;
    Stream *legacy = sim_stream(NULL);

    if (sim_is_pinned(src))
        sim_fault("a pinned source is not modelled");
    ++*sim_counter("host_waits");
    sim_finish_stream(legacy);
    return enqueue_copy(legacy, device_side(dst, size), host_side(src, size), size, 1);
}

SIM_API(cuMemcpyHtoDAsync_v2)(CUdeviceptr dst, const void *src, size_t size, CUstream stream)
{
    SIM_CALL;
    return enqueue_copy(sim_stream(stream), device_side(dst, size), host_side(src, size), size, 1);
}

SIM_API(cuMemcpyDtoHAsync_v2)(void *dst, CUdeviceptr src, size_t size, CUstream stream)
{
    SIM_CALL;
    return enqueue_copy(sim_stream(stream), host_side(dst, size), device_side(src, size), size, 1);
}

SIM_API(cuMemcpyDtoDAsync_v2)(CUdeviceptr dst, CUdeviceptr src, size_t size, CUstream stream)
{
    SIM_CALL;
    return enqueue_copy(sim_stream(stream), device_side(dst, size), device_side(src, size), size, 1);
}

static void run_fill(void *data)
{
    const Fill *fill = data;

    memset(sim_access(fill->address, fill->size, NULL), fill->value, fill->size);
}

SIM_API(cuMemsetD8Async)(CUdeviceptr address, unsigned char value, size_t size, CUstream stream)
{
    SIM_CALL;
    Fill *fill = sim_alloc(sizeof(*fill));

    sim_check_range(address, size, sim_context());
    *fill = (Fill){ address, size, value };
    sim_enqueue(sim_stream(stream), run_fill, fill);
    return CUDA_SUCCESS;
}
