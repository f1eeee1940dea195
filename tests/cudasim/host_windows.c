/* host.h for Windows. */

#include <malloc.h>
#include <stdio.h>
#include <windows.h>

#include "host.h"

/*
 * State and the leak check must survive FFmpeg's FreeLibrary(). A DLL's destructors and its own
 * atexit() run too late for the check, so it is left with the C library of the program.
 */
__attribute__((constructor)) static void stay_until_exit(void)
{
    int (*at_exit)(void (*)(void)) = (void *)GetProcAddress(GetModuleHandleA("msvcrt"), "atexit");
    HMODULE module;

    GetModuleHandleExA(GET_MODULE_HANDLE_EX_FLAG_PIN, "nvcuda", &module);
    at_exit(sim_at_exit);
}

void host_exit(int status)
{
    fflush(stderr);
    for (;;)
        TerminateProcess(GetCurrentProcess(), status);
}

void *host_alloc_aligned(size_t size, size_t alignment)
{
    return _aligned_malloc(size, alignment);
}

void host_free_aligned(void *memory)
{
    _aligned_free(memory);
}

uintptr_t host_reserve(size_t size)
{
    return (uintptr_t)VirtualAlloc(NULL, size, MEM_RESERVE, PAGE_NOACCESS);
}

/* Committing a page again keeps its contents. */
static int commit(uintptr_t start, size_t size, DWORD protection)
{
    DWORD before;

    if (!VirtualAlloc((void *)start, size, MEM_COMMIT, protection))
        return 0;
    return VirtualProtect((void *)start, size, protection, &before);
}

int host_open_pages(uintptr_t start, size_t size, int writable)
{
    return commit(start, size, writable ? PAGE_READWRITE : PAGE_READONLY);
}

int host_close_pages(uintptr_t start, size_t size)
{
    return commit(start, size, PAGE_NOACCESS);
}

int host_discard_pages(uintptr_t start, size_t size)
{
    return VirtualFree((void *)start, size, MEM_DECOMMIT);
}

/* Only dma-bufs are mapped, and Windows has none. */
int host_map_file(uintptr_t start, size_t size, int fd)
{
    return 0;
}

void host_wait(atomic_uint *serving, unsigned seen, unsigned ticket)
{
    WaitOnAddress((void *)serving, &seen, sizeof(seen), INFINITE);
}

void host_wake(atomic_uint *serving, unsigned ticket)
{
    WakeByAddressAll((void *)serving);
}
