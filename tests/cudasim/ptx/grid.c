/*
 * Runs a launch, one block after the other, and a block's warps each as far as the next barrier.
 * Every other block takes its warps backwards, so that no order can be relied on.
 */

#include <fenv.h>
#include <stdlib.h>
#include <string.h>

#include "machine.h"

#define MAX_WARPS (PTX_MAX_THREADS / LANES)

typedef struct Grid {
    Machine machine;
    int nb_warps;
    /* A warp that has exited leaves its place to the next, so one serves if there is no barrier. */
    Warp warps[MAX_WARPS];
    uint32_t thread_index[MAX_WARPS][3][LANES];
} Grid;

static uint32_t *special(const Warp *warp, int number)
{
    return register_at(warp, number * LANES * sizeof(uint32_t));
}

static void fill(uint32_t *lanes, uint32_t value)
{
    FOR_EACH_LANE(i)
        lanes[i] = value;
}

static void set_constants(Warp *warp)
{
    const Kernel *kernel = warp->machine->kernel;
    const Launch *launch = warp->machine->launch;

    for (int n = 0; n < kernel->registers.count; n++) {
        const Register *reg = &kernel->registers.items[n];

        if (reg->is_constant && reg->wide)
            FOR_EACH_LANE(i)
                ((uint64_t *)register_at(warp, reg->offset))[i] = reg->value;
        else if (reg->is_constant)
            fill(register_at(warp, reg->offset), reg->value);
    }
    for (int axis = 0; axis < 3; axis++) {
        fill(special(warp, NTID   + axis), launch->block[axis]);
        fill(special(warp, NCTAID + axis), launch->grid[axis]);
    }
    fill(special(warp, DYNAMIC_SHARED_SIZE), launch->dynamic_shared);
    FOR_EACH_LANE(i) {
        const uint32_t own = lane_bits[i], below = own - 1;

        special(warp, LANEID)[i]      = i;
        special(warp, LANEMASK_EQ)[i] = own;
        special(warp, LANEMASK_LT)[i] = below;
        special(warp, LANEMASK_LE)[i] = below | own;
        special(warp, LANEMASK_GT)[i] = ~(below | own);
        special(warp, LANEMASK_GE)[i] = ~below;
    }
}

static void start_warp(Grid *grid, Warp *warp, int index)
{
    Machine *machine = &grid->machine;
    const Kernel *kernel = machine->kernel;
    const unsigned nb_lanes = MIN(machine->nb_threads - index * LANES, LANES);

    if (!warp->machine) {
        warp->machine   = machine;
        warp->registers = sim_alloc_aligned(kernel->register_bytes, 64);
        warp->local     = sim_alloc_aligned(LANES * kernel->local_bytes, 64);
        set_constants(warp);
    }
    memset(warp->local, SIM_POISON, LANES * kernel->local_bytes);
    memcpy(special(warp, TID), grid->thread_index[index], sizeof(*grid->thread_index));
    for (int axis = 0; axis < 3; axis++)
        fill(special(warp, CTAID + axis), machine->block_index[axis]);
    fill(special(warp, WARPID), index);

    warp->first_thread = index * LANES;
    warp->alive        = ALL_LANES >> (LANES - nb_lanes);
    warp->waiting[0]   = (Group){ .lanes = warp->alive };
    warp->nb_waiting   = 1;
    warp->stopped      = 0;
}

/** @return whether the warps wait at a barrier. If any thread does, all must. */
static int at_barrier(const Grid *grid, int nb_warps)
{
    const Warp *first = NULL;
    unsigned nb_there = 0;

    for (const Warp *warp = grid->warps; warp < grid->warps + nb_warps; warp++) {
        if (!first && warp->stopped)
            first = warp;
        if (first && warp->barrier == first->barrier)
            nb_there += __builtin_popcount(warp->stopped);
    }
    if (first && nb_there != grid->machine.nb_threads)
        ptx_fault(first, __builtin_ctz(first->stopped), first->barrier->line,
                  "the threads of a block do not come to the same barrier");
    return !!first;
}

static void run_block(Grid *grid)
{
    Machine *machine = &grid->machine;
    const unsigned *index = machine->block_index;
    const int backwards = (index[0] + index[1] + index[2]) % 2;
    int nb_stopped = 0;

    ptx_shared_begin_block(machine);
    for (int n = 0; n < grid->nb_warps; n++) {
        Warp *warp = &grid->warps[nb_stopped];

        start_warp(grid, warp, backwards ? grid->nb_warps - 1 - n : n);
        ptx_run_warp(warp);
        nb_stopped += !!warp->stopped;
    }

    while (at_barrier(grid, nb_stopped)) {
        ptx_shared_pass_barrier(machine);
        machine->votes      = machine->votes_cast;
        machine->votes_cast = 0;
        for (Warp *warp = grid->warps; warp < grid->warps + nb_stopped; warp++) {
            warp->waiting[0] = (Group){ warp->barrier->edges[0], warp->stopped };
            warp->nb_waiting = 1;
            warp->stopped    = 0;
            ptx_run_warp(warp);
        }
    }
}

static void number_threads(Grid *grid, const unsigned size[3])
{
    grid->machine.nb_threads = size[0] * size[1] * size[2];
    grid->nb_warps = (grid->machine.nb_threads + LANES - 1) / LANES;
    for (unsigned n = 0; n < grid->machine.nb_threads; n++) {
        grid->thread_index[n / LANES][0][n % LANES] = n % size[0];
        grid->thread_index[n / LANES][1][n % LANES] = n / size[0] % size[1];
        grid->thread_index[n / LANES][2][n % LANES] = n / size[0] / size[1];
    }
}

void ptx_run(Kernel *kernel, const Launch *launch)
{
    Grid *grid = sim_alloc(sizeof(*grid));
    Machine *machine = &grid->machine;
    unsigned *index = machine->block_index;
    fenv_t callers;

    machine->kernel         = kernel;
    machine->launch         = launch;
    machine->counts_sectors = ptx_reports_launches();
    machine->params = (Region){
        window_of(PARAM), kernel->signature.param_bytes, (uint8_t *)launch->params, PARAM,
    };
    number_threads(grid, launch->block);
    ptx_open_shared(machine);
    for (int i = 0; i < kernel->blocks.count; i++)
        kernel->blocks.items[i].launch = (Tally){ 0 };

    /* The thread belongs to the application, which may round otherwise or flush to zero. */
    fegetenv(&callers);
    fesetenv(FE_DFL_ENV);
    for (index[2] = 0; index[2] < launch->grid[2]; index[2]++)
        for (index[1] = 0; index[1] < launch->grid[1]; index[1]++)
            for (index[0] = 0; index[0] < launch->grid[0]; index[0]++)
                run_block(grid);
    fesetenv(&callers);

    ptx_report_launch(machine);
    ptx_close_shared(machine);
    for (int i = 0; i < grid->nb_warps; i++) {
        host_free_aligned(grid->warps[i].registers);
        host_free_aligned(grid->warps[i].local);
    }
    free(machine->regions.items);
    free(grid);
}
