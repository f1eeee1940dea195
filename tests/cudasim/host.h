/* What the simulated driver needs of the system. host_linux.c and host_windows.c give it. */

#ifndef CUDASIM_HOST_H
#define CUDASIM_HOST_H

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

/** The host calls this, in calls.c, when the process exits. */
void sim_at_exit(void);

/** End the process at once, even if it is already exiting. */
void host_exit(int status) __attribute__((noreturn));

/** @return NULL if there is no memory */
void *host_alloc_aligned(size_t size, size_t alignment);
void  host_free_aligned(void *memory);

/** Reserve pages that cannot be touched. Returns 0 if it fails. */
uintptr_t host_reserve(size_t size);

/* Each of these takes pages that were reserved, and returns whether it succeeded. */

int host_open_pages(uintptr_t start, size_t size, int writable);
int host_close_pages(uintptr_t start, size_t size);
/** Close them and drop their contents. */
int host_discard_pages(uintptr_t start, size_t size);
/** Give them the contents of a file, and leave them closed. */
int host_map_file(uintptr_t start, size_t size, int fd);

/** Sleep while *serving is seen, until host_wake() names the ticket. It may return early. */
void host_wait(atomic_uint *serving, unsigned seen, unsigned ticket);
void host_wake(atomic_uint *serving, unsigned ticket);

#endif /* CUDASIM_HOST_H */
