/* Preloaded, it gives a client a date of its own, and makes up for two requests that the gates
   need and User-mode Linux lacks. None of it concerns files. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <linux/prctl.h>
#include <linux/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

/* The clients share a kernel, whose date no namespace shifts. */
int clock_gettime(clockid_t clock, struct timespec *now) {
    static int (*real)(clockid_t, struct timespec *), ahead_s;
    if (!real) {
        ahead_s = access("/run/clock-is-ahead", F_OK) ? 0 : 200;
        real = dlsym(RTLD_NEXT, "clock_gettime");
    }
    int result = real(clock, now);
    if (!result && clock == CLOCK_REALTIME)
        now->tv_sec += ahead_s;
    return result;
}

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
