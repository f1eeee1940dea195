/*
 * Preloaded under QEMU's user mode, which answers ENOSYS to an ioctl that it does not know.
 * The tests' dma-bufs are memfds, for which Linux answers ENOTTY to the same calls.
 */

#include <errno.h>
#include <stdarg.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

int ioctl(int fd, unsigned long request, ...)
{
    va_list arguments;
    int ret;

    va_start(arguments, request);
    ret = syscall(SYS_ioctl, fd, request, va_arg(arguments, void *));
    va_end(arguments);
    if (ret < 0 && errno == ENOSYS)
        errno = ENOTTY;
    return ret;
}
