/*
 * The one lock around all calls. It is recursive, and fair in two ways: threads get it in the
 * order in which they ask, and one that has kept others waiting then leaves them as much time.
 * Work is done under the lock, so a thread that keeps the GPU busy would otherwise starve the rest.
 *
 * It uses nothing that TSan can see, to which it would put all threads in order.
 */

#include <stdatomic.h>
#include <time.h>

#include "sim.h"

/* In nanoseconds: a turn that counts as long, and how long the lock must be idle to be so. */
#define LONG_TURN 2000000
#define IDLE      200000

static atomic_uint next_ticket, now_serving;

static _Thread_local int depth;
static _Thread_local int64_t turn_began, others_until;

static int64_t now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

static void leave_time_to_others(void)
{
    while (now() < others_until) {
        const unsigned before = now_serving;

        nanosleep(&(struct timespec){ .tv_nsec = IDLE }, NULL);
        if (next_ticket == before)
            break;
    }
    others_until = 0;
}

void sim_lock(void)
{
    unsigned ticket, served;

    if (depth++)
        return;
    if (others_until)
        leave_time_to_others();
    ticket = next_ticket++;
    while ((served = now_serving) != ticket)
        host_wait(&now_serving, served, ticket);
    turn_began = now();
}

void sim_unlock(void)
{
    unsigned served;
    int64_t turn;

    if (--depth)
        return;
    served = ++now_serving;
    if (served == next_ticket)
        return;
    turn = now() - turn_began;
    if (turn > LONG_TURN)
        others_until = turn_began + 2 * turn;
    host_wake(&now_serving, served);
}
