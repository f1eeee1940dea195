/* The state of a launch while it runs. */

#ifndef CUDASIM_PTX_MACHINE_H
#define CUDASIM_PTX_MACHINE_H

#include "lanes.h"

/** Generic addresses that a kernel may reach, and where the host has them. */
typedef struct Region {
    uint64_t start, size;
    uint8_t *memory;
    Space space;
} Region;

/** For each byte of shared memory, who last wrote it and who last read it, and when. */
typedef struct History {
    uint32_t *written, *read;
    uint32_t block_began, now;
} History;

typedef struct Machine {
    Kernel *kernel;
    const Launch *launch;
    unsigned block_index[3];
    unsigned nb_threads;

    LIST(Region) regions;       /**< of global and constant memory, as they are met */
    Region shared, params;
    History history;            /**< has no arrays if races are not looked for */

    unsigned votes_cast, votes; /**< for bar.red: before the barrier, and after it */

    int counts_sectors;
    uint64_t locals, accesses, sectors;
} Machine;

/** Lanes that wait to take the same edge. */
typedef struct Group {
    Edge edge;
    uint32_t lanes;
} Group;

struct Warp {
    Machine *machine;
    uint8_t *registers;
    uint8_t *local;             /**< one thread's memory after the other's */
    unsigned first_thread;

    uint32_t alive, active;
    Group waiting[LANES];       /**< the one to go first is last */
    int nb_waiting;
    const BasicBlock *barrier;  /**< where lanes have stopped */
    uint32_t stopped;
};

/** A register's worth of values. */
typedef union Lanes {
    _Alignas(32) uint32_t narrow[LANES];
    uint64_t wide[LANES];
} Lanes;

#define FOUR_BITS(n) 1u << (n), 2u << (n), 4u << (n), 8u << (n)
static const uint32_t lane_bits[LANES] = {
    FOUR_BITS(0),  FOUR_BITS(4),  FOUR_BITS(8),  FOUR_BITS(12),
    FOUR_BITS(16), FOUR_BITS(20), FOUR_BITS(24), FOUR_BITS(28),
};

#define FOR_EACH_OF(i, lanes) \
    for (uint32_t rest = lanes, i; rest && (i = __builtin_ctz(rest), 1); rest &= rest - 1)

static inline void *register_at(const Warp *warp, uint32_t offset)
{
    return warp->registers + offset;
}

/** Whether a step must leave the idle lanes of its outputs as they are. */
static inline int must_merge(const Warp *warp, const Step *step)
{
    return warp->active != warp->alive && !step->transient;
}

/* warp.c */

/** Run until every lane has exited or come to a barrier. */
void     ptx_run_warp(Warp *warp);
/** Give the active lanes of one of the step's outputs these values. */
void     ptx_write(Warp *warp, const Step *step, int output, const Lanes *values);
/** The lanes where a predicate holds, active or not. */
uint32_t ptx_lanes_where(const uint32_t *predicate);
/** Report a broken rule, with the thread and the line that broke it. */
void     ptx_fault(const Warp *warp, int lane, int line, const char *format, ...)
    __attribute__((noreturn)) __attribute__((format(gnu_printf, 4, 5)));

/* address.c */

typedef enum Intent { READ, WRITE, UPDATE } Intent;

typedef struct Places {
    _Alignas(32) uint8_t *at[LANES];    /**< an idle lane has one that is safe to read */
    int all_same;
    uint32_t shared;                    /**< the active lanes that reach shared memory */
} Places;

/** Check and count the accesses of a step, and find them in the host's memory. */
void ptx_locate(Warp *warp, const Step *step, Intent intent, Places *places);

static inline unsigned access_size(const Step *step)
{
    return step->count * type_bits(step->type) / 8;
}

/* shared.c */

void ptx_open_shared(Machine *machine);
void ptx_close_shared(Machine *machine);
void ptx_shared_begin_block(Machine *machine);
void ptx_shared_pass_barrier(Machine *machine);
void ptx_shared_read(Warp *warp, const Step *step, const Places *places);
/** @return the lanes whose bytes another thread has used, which must call ptx_shared_contest() */
uint32_t ptx_shared_write(Warp *warp, const Step *step, const Places *places);
/** Fault unless the lane writes what others have written. Call it before the bytes change. */
void ptx_shared_contest(Warp *warp, const Step *step, int lane, const uint8_t *at,
                        const void *bytes);
void ptx_shared_update(Warp *warp, const Step *step, int lane, const uint8_t *at);

/* report.c */

int  ptx_reports_launches(void);
/** Write what CUDASIM_LAUNCHES and CUDASIM_PROFILE ask for. */
void ptx_report_launch(const Machine *machine);

#endif /* CUDASIM_PTX_MACHINE_H */
