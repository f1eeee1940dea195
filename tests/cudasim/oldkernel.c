/*
 * With LD_PRELOAD, makes the kernel look like one before Linux 5.3, where all
 * dma-bufs share an inode. With OLDKERNEL_NO_KCMP set, it lacks kcmp() too.
 * With OLDKERNEL_BUSY set to poll events, no buffer is ever ready for those.
 */

#include <dlfcn.h>
#include <errno.h>
#include <poll.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <linux/magic.h>

static int is_buffer(const struct statfs64 *filesystem)
{
    return filesystem->f_type == DMA_BUF_MAGIC || filesystem->f_type == TMPFS_MAGIC;
}

long syscall(long number, ...)
{
    long (*next)(long, ...) = dlsym(RTLD_NEXT, "syscall");
    va_list list;
    long a[6];

    if (number == SYS_kcmp && getenv("OLDKERNEL_NO_KCMP")) {
        errno = ENOSYS;
        return -1;
    }
    va_start(list, number);
    for (int i = 0; i < 6; i++)
        a[i] = va_arg(list, long);
    va_end(list);
    return next(number, a[0], a[1], a[2], a[3], a[4], a[5]);
}

int fstatfs64(int fd, struct statfs64 *filesystem)
{
    const int ret = syscall(SYS_fstatfs, fd, filesystem);

    if (!ret && is_buffer(filesystem))
        filesystem->f_type = ANON_INODE_FS_MAGIC;
    return ret;
}

int fstat64(int fd, struct stat64 *status)
{
    const int ret = syscall(SYS_fstat, fd, status);
    struct statfs64 filesystem;

    if (!ret && !syscall(SYS_fstatfs, fd, &filesystem) && is_buffer(&filesystem)) {
        status->st_ino  = 1;
        status->st_size = 0;
    }
    return ret;
}

int poll(struct pollfd *fds, nfds_t count, int timeout)
{
    int (*next)(struct pollfd *, nfds_t, int) = dlsym(RTLD_NEXT, "poll");
    const char *busy = getenv("OLDKERNEL_BUSY");
    struct statfs64 filesystem;

    if (busy && count == 1 && fds->events & atoi(busy) &&
        !syscall(SYS_fstatfs, fds->fd, &filesystem) && is_buffer(&filesystem))
        count = 0;
    return next(fds, count, timeout);
}
