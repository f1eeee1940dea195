/* host.h for Linux. */

#include <limits.h>
#include <linux/futex.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "host.h"

#define RESERVED (MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE)

/* Each waiter listens for one bit of 32, so that a release seldom wakes more than one. */
#define BIT_OF(ticket) (1u << (ticket) % 32)

__attribute__((destructor)) static void at_exit(void)
{
    sim_at_exit();
}

void host_exit(int status)
{
    _exit(status);
}

void *host_alloc_aligned(size_t size, size_t alignment)
{
    void *memory;

    return posix_memalign(&memory, alignment, size) ? NULL : memory;
}

void host_free_aligned(void *memory)
{
    free(memory);
}

uintptr_t host_reserve(size_t size)
{
    void *pages = mmap(NULL, size, PROT_NONE, RESERVED, -1, 0);

    return pages == MAP_FAILED ? 0 : (uintptr_t)pages;
}

int host_open_pages(uintptr_t start, size_t size, int writable)
{
    return !mprotect((void *)start, size, writable ? PROT_READ | PROT_WRITE : PROT_READ);
}

int host_close_pages(uintptr_t start, size_t size)
{
    return !mprotect((void *)start, size, PROT_NONE);
}

int host_discard_pages(uintptr_t start, size_t size)
{
    return mmap((void *)start, size, PROT_NONE, RESERVED | MAP_FIXED, -1, 0) != MAP_FAILED;
}

int host_map_file(uintptr_t start, size_t size, int fd)
{
    if (mmap((void *)start, size, PROT_READ, MAP_SHARED | MAP_FIXED, fd, 0) == MAP_FAILED)
        return 0;
    return host_close_pages(start, size);
}

void host_wait(atomic_uint *serving, unsigned seen, unsigned ticket)
{
    syscall(SYS_futex, serving, FUTEX_WAIT_BITSET_PRIVATE, seen, NULL, NULL, BIT_OF(ticket));
}

void host_wake(atomic_uint *serving, unsigned ticket)
{
    syscall(SYS_futex, serving, FUTEX_WAKE_BITSET_PRIVATE, INT_MAX, NULL, NULL, BIT_OF(ticket));
}
