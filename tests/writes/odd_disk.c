/* Loaded with LD_PRELOAD, it takes from the disk what ODD_DISK names: sync, link, flags (of
 * renameat2), chmod, tmpfile and lease. The errors are those of SMB and exFAT mounts.
 *
 * Some of these calls bypass the C library, so the kernel is asked to refuse them. */

#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, field)
#define RETURN(verdict) BPF_STMT(BPF_RET | BPF_K, verdict)

/* Refuses a call, if its argument passes a test. */
static void refuse_if(const char *name, int call, int argument, int test, int value, int error) {
    const char *missing = getenv("ODD_DISK");
    struct sock_filter filter[] = {
        LOAD(offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 3),
        LOAD(offsetof(struct seccomp_data, args) + 8 * argument),
        BPF_JUMP(BPF_JMP | test | BPF_K, value, 0, 1),
        RETURN(SECCOMP_RET_ERRNO | error),
        RETURN(SECCOMP_RET_ALLOW),
    };
    struct sock_fprog program = {sizeof filter / sizeof *filter, filter};
    if (missing && strstr(missing, name) && prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program))
        abort();
}

static void refuse(const char *name, int call, int error) {
    refuse_if(name, call, 0, BPF_JGE, 0, error);
}

__attribute__((constructor)) static void start(void) {
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    refuse("sync", SYS_fsync, EINVAL);
    refuse("sync", SYS_fdatasync, ENOTSUP);
    refuse("link", SYS_linkat, EPERM);
    refuse("chmod", SYS_fchmod, EPERM);
    refuse("chmod", SYS_fchmodat, EPERM);
#ifdef SYS_link
    refuse("link", SYS_link, EPERM);
    refuse("chmod", SYS_chmod, EPERM);
#endif
    refuse_if("flags", SYS_renameat2, 4, BPF_JGT, 0, EINVAL);
    refuse_if("tmpfile", SYS_openat, 2, BPF_JSET, O_TMPFILE & ~O_DIRECTORY, ENOTSUP);
    refuse_if("lease", SYS_fcntl, 1, BPF_JEQ, F_SETLEASE, EINVAL);
}
