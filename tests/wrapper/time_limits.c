/* Arms every kind of time limit in a thread or child of its own, and then opens the file "b".
 * Prints which limits had run out by then, and which ended before their time in the end.
 * In a plain run the open is immediate, so there are none of either. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <linux/futex.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <sys/time.h>
#include <sys/times.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#ifdef __x86_64__
#include <x86intrin.h>
#endif

#define LIMIT_S 3
static const struct timespec limit = {LIMIT_S, 0};
static int quiet[2];

static double on(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec + now.tv_nsec / 1e9;
}
static struct timespec date(clockid_t clock) {
    struct timespec end;
    clock_gettime(clock, &end);
    end.tv_sec += LIMIT_S;
    return end;
}
static void await_signal(int number, const struct timespec *within) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    sigtimedwait(&set, NULL, within);
}

static void by_nanosleep(void) { syscall(SYS_nanosleep, &limit, NULL); }
static void by_sleep(void) { sleep(LIMIT_S); }
static void by_date(void) {
    struct timespec end = date(CLOCK_MONOTONIC);
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &end, NULL);
}
static void by_poll(void) { poll(NULL, 0, LIMIT_S * 1000); }
static void by_ppoll(void) { ppoll(NULL, 0, &limit, NULL); }
static void by_select(void) {
    struct timeval within = {LIMIT_S, 0};
    fd_set set;
    FD_ZERO(&set);
    FD_SET(quiet[0], &set);
    select(quiet[0] + 1, &set, NULL, NULL, &within);
}
static void by_epoll(void) {
    struct epoll_event event;
    epoll_wait(epoll_create1(0), &event, 1, LIMIT_S * 1000);
}
static void by_futex(void) {
    int word = 0;
    syscall(SYS_futex, &word, FUTEX_WAIT, 0, &limit);
}
static void by_semaphore(void) {
    sem_t never;
    struct timespec end = date(CLOCK_REALTIME);
    sem_init(&never, 0, 0);
    sem_timedwait(&never, &end);
}
static void by_sigtimedwait(void) { await_signal(SIGUSR2, &limit); }
static void by_alarm(void) {
    alarm(LIMIT_S);
    await_signal(SIGALRM, NULL);
}
static void by_timer(void) {
    timer_t timer;
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGUSR1};
    struct itimerspec end = {.it_value = date(CLOCK_REALTIME)};
    timer_create(CLOCK_REALTIME, &event, &timer);
    timer_settime(timer, TIMER_ABSTIME, &end, NULL);
    await_signal(SIGUSR1, NULL);
}
static void by_child(void) {
    pid_t child = fork();
    if (!child) {
        struct itimerval end = {.it_value = {LIMIT_S, 0}};
        setitimer(ITIMER_REAL, &end, NULL);
        await_signal(SIGALRM, NULL);
        _exit(0);
    }
    waitpid(child, NULL, 0);
}
static void by_spinning(void) {
    for (double end = on(CLOCK_MONOTONIC) + LIMIT_S; on(CLOCK_MONOTONIC) < end;) sched_yield();
}

#define WAIT(how) {#how, by_##how, 0}
static struct wait {
    const char *name;
    void (*wait)(void);
    volatile double lasted;
} waits[] = {WAIT(nanosleep), WAIT(sleep), WAIT(date), WAIT(poll), WAIT(ppoll), WAIT(select),
             WAIT(epoll), WAIT(futex), WAIT(semaphore), WAIT(sigtimedwait), WAIT(alarm),
             WAIT(timer), WAIT(child), WAIT(spinning)};
#define WAITS (sizeof waits / sizeof *waits)

static void *run(void *each) {
    struct wait *wait = each;
    double began = on(CLOCK_MONOTONIC);
    wait->wait();
    wait->lasted = on(CLOCK_MONOTONIC) - began;
    return NULL;
}

#define CLOCKS 11
static void read_clocks(double *seconds) {
    static const clockid_t ids[] = {CLOCK_REALTIME, CLOCK_MONOTONIC, CLOCK_MONOTONIC_RAW,
                                    CLOCK_MONOTONIC_COARSE, CLOCK_BOOTTIME};
    struct timespec direct;
    struct timeval day;
    struct sysinfo node;
    struct tms spent;
    for (int i = 0; i < 5; i++) seconds[i] = on(ids[i]);
    syscall(SYS_clock_gettime, CLOCK_REALTIME, &direct);
    gettimeofday(&day, NULL);
    sysinfo(&node);
    seconds[5] = direct.tv_sec, seconds[6] = day.tv_sec + day.tv_usec / 1e6;
    seconds[7] = time(NULL), seconds[8] = node.uptime, seconds[9] = times(&spent) / 100.0;
    seconds[10] = 0;
#ifdef __x86_64__
    seconds[10] = __rdtsc() / 2e9;
#endif
}

int main(void) {
    pthread_t threads[WAITS];
    double before[CLOCKS], after[CLOCKS];
    sigset_t all;
    sigemptyset(&all);
    sigaddset(&all, SIGALRM), sigaddset(&all, SIGUSR1), sigaddset(&all, SIGUSR2);
    sigprocmask(SIG_BLOCK, &all, NULL);
    pipe(quiet);
    for (unsigned i = 0; i < WAITS; i++) pthread_create(&threads[i], NULL, run, &waits[i]);
    usleep(200000);
    read_clocks(before);
    open("b", O_RDONLY);
    read_clocks(after);
    usleep(200000);
    for (unsigned i = 0; i < WAITS; i++)
        if (waits[i].lasted) printf("%s ran out\n", waits[i].name);
    for (int i = 0; i < CLOCKS; i++)
        if (after[i] < before[i] || after[i] - before[i] >= LIMIT_S) printf("clock %d jumped\n", i);
    for (unsigned i = 0; i < WAITS; i++) {
        pthread_join(threads[i], NULL);
        if (waits[i].lasted < LIMIT_S - 0.01) printf("%s ended too soon\n", waits[i].name);
    }
    puts("done");
}
