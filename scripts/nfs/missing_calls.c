/* Preloaded, it makes up for two requests that the gates need and User-mode Linux lacks.
   Neither concerns files. */
#define _GNU_SOURCE
#include <linux/prctl.h>
#include <linux/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

/* The cycle counter is not trapped. */
int prctl(int option, long a, long b, long c, long d) {
    return option == PR_SET_TSC ? 0 : syscall(SYS_prctl, option, a, b, c, d);
}

/* The older requests give the same registers. */
long ptrace(long request, long thread, long address, struct iovec *data) {
    if (request != PTRACE_GETREGSET && request != PTRACE_SETREGSET)
        return syscall(SYS_ptrace, request, thread, address, data);
    request = request == PTRACE_GETREGSET ? PTRACE_GETREGS : PTRACE_SETREGS;
    return syscall(SYS_ptrace, request, thread, 0, data->iov_base);
}
