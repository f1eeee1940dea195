/*
 * A block's shared memory, and the races on it.
 *
 * Each byte has a stamp for its last write and one for its last read. A stamp is the time, which
 * goes on at each barrier, plus who made the access. Lanes of one warp need a barrier like any
 * other threads, since GPUs from Volta on do not keep them in step.
 */

#include <stdlib.h>
#include <string.h>

#include "machine.h"

/* Who made an access, if not one thread. */
#define SEVERAL PTX_MAX_THREADS
#define ATOMICS (SEVERAL + 1)
#define TICK    (2 * PTX_MAX_THREADS)

/* The stamp of the bytes between variables. */
#define GAP UINT32_MAX

static void clear_history(Machine *machine)
{
    const Kernel *kernel = machine->kernel;
    History *history = &machine->history;

    memset(history->read, 0, machine->shared.size * sizeof(uint32_t));
    for (size_t i = 0; i < machine->shared.size; i++)
        history->written[i] = i < kernel->dynamic_shared_start ? GAP : 0;
    for (int i = 0; i < kernel->shared_variables.count; i++) {
        const Extent *variable = &kernel->shared_variables.items[i];

        memset(history->written + variable->start, 0, variable->size * sizeof(uint32_t));
    }
    history->now = 0;
}

void ptx_open_shared(Machine *machine)
{
    const size_t size = machine->kernel->dynamic_shared_start + machine->launch->dynamic_shared;

    machine->shared = (Region){ window_of(SHARED), size, sim_alloc_aligned(size, 64), SHARED };
    if (size && sim_setting("CUDASIM_RACES", 1)) {
        machine->history.written = sim_alloc_aligned(size * sizeof(uint32_t), 64);
        machine->history.read    = sim_alloc_aligned(size * sizeof(uint32_t), 64);
        clear_history(machine);
    }
}

void ptx_close_shared(Machine *machine)
{
    host_free_aligned(machine->shared.memory);
    host_free_aligned(machine->history.written);
    host_free_aligned(machine->history.read);
}

void ptx_shared_begin_block(Machine *machine)
{
    History *history = &machine->history;

    memset(machine->shared.memory, SIM_POISON, machine->shared.size);
    if (history->written && history->now > UINT32_MAX / 2)
        clear_history(machine);
    history->block_began = history->now += TICK;
}

void ptx_shared_pass_barrier(Machine *machine)
{
    if ((machine->history.now += TICK) >= GAP - TICK && machine->history.written)
        sim_fault("a block of %s passes more barriers than are modelled", machine->kernel->name);
}

static __attribute__((noreturn)) void report(const Warp *warp, const Step *step, int lane,
                                             size_t offset, uint32_t stamp, const char *verb)
{
    const unsigned who = stamp % TICK;

    if (stamp == GAP)
        ptx_fault(warp, lane, step->line, "offset %zu is out of bounds of every shared variable",
                  offset);
    if (stamp < warp->machine->history.block_began)
        ptx_fault(warp, lane, step->line, "offset %zu of shared memory has not been written",
                  offset);
    if (who >= SEVERAL)
        ptx_fault(warp, lane, step->line, "a race: other threads have %s offset %zu of shared "
                  "memory since the last barrier", verb, offset);
    ptx_fault(warp, lane, step->line, "a race: thread %u has %s offset %zu of shared memory "
              "since the last barrier", who, verb, offset);
}

/* The stamps of up to four bytes. Those of a narrower access are repeated. */
typedef uint32_t Stamps __attribute__((vector_size(16), aligned(4)));

#define INLINE static inline __attribute__((always_inline))

INLINE Stamps load_stamps(const uint32_t *at, unsigned size)
{
    if (size == 1)
        return (Stamps){ at[0], at[0], at[0], at[0] };
    if (size == 2)
        return (Stamps){ at[0], at[1], at[0], at[1] };
    return *(const Stamps *)at;
}

INLINE void store_stamps(uint32_t *at, Stamps stamps, unsigned size)
{
    memcpy(at, &stamps, MIN(size, 4) * sizeof(*at));
}

INLINE int all_hold(Stamps truths)
{
    uint64_t halves[2];

    memcpy(halves, &truths, sizeof(halves));
    return (halves[0] & halves[1]) == UINT64_MAX;
}

/* Several threads that have written the same value may each read it back. */
INLINE Stamps may_read(Stamps written, const History *history, uint32_t own)
{
    const uint32_t began = history->block_began, now = history->now;

    return (Stamps)((written - began < now - began) | (written == own) |
                    (written == now + SEVERAL));
}

/** Whether no other thread has left these stamps since the last barrier. */
INLINE Stamps is_uncontested(Stamps stamps, const History *history, uint32_t own)
{
    return (Stamps)((stamps < history->now) | (stamps == own));
}

/* Compilers load a structure with its padding, so a vector need only be written in part. */
static void judge_reads(const Warp *warp, const Step *step, const Places *places)
{
    const History *history = &warp->machine->history;

    FOR_EACH_OF(lane, places->shared) {
        const size_t offset = places->at[lane] - warp->machine->shared.memory;
        const uint32_t own = history->now + warp->first_thread + lane;
        unsigned nb_unwritten = 0;

        for (size_t i = offset; i < offset + access_size(step); i++) {
            if (step->count > 1 && history->written[i] < history->block_began &&
                ++nb_unwritten < access_size(step))
                continue;
            if (!all_hold(may_read(load_stamps(history->written + i, 1), history, own)))
                report(warp, step, lane, i, history->written[i], "written");
        }
    }
}

/** @return whether all of them are plainly allowed */
INLINE int note_reads(const Warp *warp, const Places *places, unsigned size)
{
    const History history = warp->machine->history;
    const uint8_t *memory = warp->machine->shared.memory;
    const uint32_t first = history.now + warp->first_thread;
    uint32_t lanes = places->shared;
    Stamps allowed = ~(Stamps){ 0 };

    /* Two readers of the same bytes leave the same stamps as any more. */
    if (places->all_same)
        lanes = lane_bits[__builtin_ctz(lanes)] | lane_bits[31 - __builtin_clz(lanes)];
    FOR_EACH_OF(lane, lanes) {
        const size_t offset = places->at[lane] - memory;
        const uint32_t own = first + lane;

        for (unsigned i = 0; i < size; i += 4) {
            uint32_t *read = history.read + offset + i;
            const Stamps alone = is_uncontested(load_stamps(read, size), &history, own);

            allowed &= may_read(load_stamps(history.written + offset + i, size), &history, own);
            store_stamps(read, (alone & own) | (~alone & (history.now + SEVERAL)), size);
        }
    }
    return all_hold(allowed);
}

INLINE uint32_t note_writes(const Warp *warp, const Places *places, unsigned size)
{
    const History history = warp->machine->history;
    const uint8_t *memory = warp->machine->shared.memory;
    const uint32_t first = history.now + warp->first_thread;
    uint32_t contested = 0;

    FOR_EACH_OF(lane, places->shared) {
        const size_t offset = places->at[lane] - memory;
        const uint32_t own = first + lane;
        Stamps alone = ~(Stamps){ 0 };

        for (unsigned i = 0; i < size; i += 4) {
            alone &= is_uncontested(load_stamps(history.written + offset + i, size), &history, own);
            alone &= is_uncontested(load_stamps(history.read + offset + i, size), &history, own);
        }
        if (!all_hold(alone))
            contested |= lane_bits[lane];
        else
            for (unsigned i = 0; i < size; i += 4)
                store_stamps(history.written + offset + i, (Stamps){ 0 } + own, size);
    }
    return contested;
}

/* Makes the size a constant. */
#define BY_SIZE(note, size)                \
    ((size) == 1 ? note(warp, places, 1) : \
     (size) == 2 ? note(warp, places, 2) : \
     (size) == 4 ? note(warp, places, 4) : \
     (size) == 8 ? note(warp, places, 8) : note(warp, places, 16))

VECTORISED void ptx_shared_read(Warp *warp, const Step *step, const Places *places)
{
    if (warp->machine->history.written && !BY_SIZE(note_reads, access_size(step)))
        judge_reads(warp, step, places);
}

VECTORISED uint32_t ptx_shared_write(Warp *warp, const Step *step, const Places *places)
{
    return warp->machine->history.written ? BY_SIZE(note_writes, access_size(step)) : 0;
}

void ptx_shared_contest(Warp *warp, const Step *step, int lane, const uint8_t *at,
                        const void *bytes)
{
    const History history = warp->machine->history;
    const size_t offset = at - warp->machine->shared.memory;
    const uint32_t own = history.now + warp->first_thread + lane;

    for (unsigned i = 0; i < access_size(step); i++) {
        const uint32_t written = history.written[offset + i], read = history.read[offset + i];

        if (written >= history.now && written != own) {
            if (written > history.now + SEVERAL || at[i] != ((const uint8_t *)bytes)[i])
                report(warp, step, lane, offset + i, written, "written");
            history.written[offset + i] = history.now + SEVERAL;
        } else {
            if (read >= history.now && read != own)
                report(warp, step, lane, offset + i, read, "read");
            history.written[offset + i] = own;
        }
    }
}

void ptx_shared_update(Warp *warp, const Step *step, int lane, const uint8_t *at)
{
    const History history = warp->machine->history;
    const size_t offset = at - warp->machine->shared.memory;
    const uint32_t own = history.now + warp->first_thread + lane, atomics = history.now + ATOMICS;
    const unsigned size = history.written ? access_size(step) : 0;

    for (size_t i = offset; i < offset + size; i++) {
        const uint32_t written = history.written[i], read = history.read[i];

        if (written < history.block_began || (written >= history.now && written != atomics &&
                                              written != own))
            report(warp, step, lane, i, written, "written");
        if (read >= history.now && read != own)
            report(warp, step, lane, i, read, "read");
        /* What one thread has written plainly stays its own, so that another's update is a race. */
        if (written != own)
            history.written[i] = atomics;
    }
}
