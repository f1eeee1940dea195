/* Gives every handle a kind, an owner and a lifetime. */

#include "control.h"
#include "sim.h"

#define NB_SLOTS 65536

static const char *const kind_names[] = {
    [SIM_CONTEXT]       = "context",
    [SIM_STREAM]        = "stream",
    [SIM_EVENT]         = "event",
    [SIM_MEMORY]        = "device allocation",
    [SIM_PINNED]        = "pinned allocation",
    [SIM_MODULE]        = "module",
    [SIM_FUNCTION]      = "function",
    [SIM_TEXTURE]       = "texture",
    [SIM_DECODER]       = "decoder",
    [SIM_PARSER]        = "parser",
    [SIM_ENCODER]       = "encoder",
    [SIM_ENCODER_INPUT] = "registered encoder input",
    [SIM_BITSTREAM]     = "bitstream buffer",
    [SIM_EXTERNAL]      = "external memory",
    [SIM_IMAGE]         = "EGL image",
    [SIM_RESOURCE]      = "graphics resource",
    [SIM_ARRAY]         = "array",
    [SIM_GRAPH]         = "graph",
};

/* A handle is a serial number times NB_SLOTS, plus its slot. */
static struct Slot {
    uintptr_t handle;
    Kind kind;
    void *object;
    const Context *owner;
} slots[NB_SLOTS];

static uintptr_t serial, marked_serial;

void *sim_open(Kind kind, void *object, const Context *owner)
{
    long *peak = sim_counter("peak_handles");

    for (long i = 0; i < NB_SLOTS; i++) {
        if (slots[i].handle)
            continue;
        if (*peak <= i)
            *peak = i + 1;
        slots[i] = (struct Slot){ ++serial * NB_SLOTS + i, kind, object, owner };
        return (void *)slots[i].handle;
    }
    sim_fault("leak: %d handles are open", NB_SLOTS);
}

static struct Slot *slot_of(const void *handle)
{
    return &slots[(uintptr_t)handle % NB_SLOTS];
}

void *sim_peek(Kind kind, const void *handle)
{
    const struct Slot *slot = slot_of(handle);

    return handle && slot->handle == (uintptr_t)handle && slot->kind == kind ? slot->object : NULL;
}

void *sim_object(Kind kind, const void *handle, const Context *owner)
{
    void *object = sim_peek(kind, handle);

    if (!object)
        sim_fault("%p is not a live %s", handle, kind_names[kind]);
    if (owner && slot_of(handle)->owner != owner)
        sim_fault("the %s belongs to another context", kind_names[kind]);
    return object;
}

void sim_close(const void *handle)
{
    *slot_of(handle) = (struct Slot){ 0 };
}

void sim_check_leaks(const Context *owner)
{
    /* Last first: a context is less telling than what it holds. */
    for (long i = *sim_counter("peak_handles") - 1; i >= 0; i--)
        if (slots[i].handle && (!owner || slots[i].owner == owner))
            sim_fault("leak: a %s was never released", kind_names[slots[i].kind]);
}

void sim_mark_handles(void)
{
    marked_serial = serial;
}

long cudasim_open_handles(void)
{
    long count = 0;

    for (long i = *sim_counter("peak_handles") - 1; i >= 0; i--)
        count += !!slots[i].handle;
    return count;
}

void cudasim_reclaim(void)
{
    for (long i = *sim_counter("peak_handles") - 1; i >= 0; i--)
        if (slots[i].handle / NB_SLOTS > marked_serial)
            sim_close((void *)slots[i].handle);
}
