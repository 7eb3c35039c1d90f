/* A tool that tells the time, and waits with a limit, in each of the ways that Linux has.
 *
 *   timed clock CLOCK FILE    says whether opening FILE took under $LIMIT seconds
 *   timed thread WAIT FILE    waits $LIMIT seconds for a thread that opens FILE
 *   timed child WAIT FILE     the same for a child process
 *   timed pause WAIT FILE     opens FILE, then says whether a wait of 50 ms takes that long
 *   timed agree FILE          opens FILE, then says whether the wall clocks agree
 *   timed copy FILE           copies FILE to a buffered stdout
 *   timed lock FILE           says whether FILE can be locked for writing
 */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <sys/times.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define IS(word) (!strcmp(kind, word))
#define NS 1000000000L

/* The reader ends a wait in all of these ways at once, and with SIGUSR1. */
static struct {
    int sockets[2], done;
    pid_t waiter;
    sem_t semaphore;
} *news;

static double seconds(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec + now.tv_nsec / 1e9;
}

static double tell(const char *kind) {
    struct timespec spec;
    struct timeval value;
    struct sysinfo system;
    struct tms used;
    if (IS("realtime")) return seconds(CLOCK_REALTIME);
    if (IS("monotonic")) return seconds(CLOCK_MONOTONIC);
    if (IS("raw")) return seconds(CLOCK_MONOTONIC_RAW);
    if (IS("coarse")) return seconds(CLOCK_REALTIME_COARSE);
    if (IS("boottime")) return seconds(CLOCK_BOOTTIME);
    if (IS("tai")) return seconds(CLOCK_TAI);
    if (IS("time")) return time(NULL);
    if (IS("times")) return (double)times(&used) / sysconf(_SC_CLK_TCK);
    if (IS("gettimeofday")) return gettimeofday(&value, NULL), value.tv_sec + value.tv_usec / 1e6;
    if (IS("sysinfo")) return sysinfo(&system), system.uptime;
    if (IS("syscall")) return syscall(SYS_clock_gettime, CLOCK_REALTIME, &spec), spec.tv_sec;
#ifdef __x86_64__
    if (IS("cycles")) return __builtin_ia32_rdtsc() / 2e9; /* Right to within a factor of two. */
#else
    if (IS("cycles")) return seconds(CLOCK_MONOTONIC_RAW);
#endif
    abort();
}

static struct timespec after(clockid_t clock, long ns) {
    struct timespec now;
    clock_gettime(clock, &now);
    ns += now.tv_nsec;
    return (struct timespec){now.tv_sec + ns / NS, ns % NS};
}

static sigset_t signals(void) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGUSR1);
    sigaddset(&set, SIGALRM);
    return set;
}

/* Whether the reader was done within `ns`. An interrupted call counts as a failure. */
static int in_time(const char *kind, long ns) {
    struct timespec span = {ns / NS, ns % NS};
    struct timespec wall = after(CLOCK_REALTIME, ns), steady = after(CLOCK_MONOTONIC, ns);
    struct timeval value = {span.tv_sec, span.tv_nsec / 1000};
    int fd = news->sockets[0], ms = ns / 1000000;
    struct pollfd polled[2] = {{.fd = fd, .events = POLLIN}, {.events = POLLIN}};
    sigset_t set = signals();
    char byte;
    if (IS("poll")) return poll(polled, 1, ms) == 1;
    if (IS("ppoll")) return ppoll(polled, 1, &span, NULL) == 1;
    if (IS("select")) {
        fd_set readable;
        FD_ZERO(&readable);
        FD_SET(fd, &readable);
        return select(fd + 1, &readable, NULL, NULL, &value) == 1;
    }
    if (IS("epoll")) {
        struct epoll_event event = {.events = EPOLLIN};
        int epoll = epoll_create1(0);
        epoll_ctl(epoll, EPOLL_CTL_ADD, fd, &event);
        return epoll_wait(epoll, &event, 1, ms) == 1;
    }
    if (IS("socket")) {
        setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &value, sizeof value);
        return read(fd, &byte, 1) == 1;
    }
    if (IS("semaphore")) return !sem_timedwait(&news->semaphore, &wall);
    if (IS("steady-semaphore")) return !sem_clockwait(&news->semaphore, CLOCK_MONOTONIC, &steady);
    if (IS("futex"))
        return !syscall(SYS_futex, &news->done, FUTEX_WAIT, 0, &span, NULL, 0) || errno == EAGAIN;
    if (IS("sigtimedwait")) return sigtimedwait(&set, NULL, &span) == SIGUSR1;
    if (IS("itimer")) {
        setitimer(ITIMER_REAL, &(struct itimerval){.it_value = value}, NULL);
        return sigwaitinfo(&set, NULL) == SIGUSR1;
    }
    if (IS("timer") || IS("timer-until")) {
        timer_t timer;
        struct itimerspec setting = {.it_value = IS("timer") ? span : wall};
        timer_create(CLOCK_REALTIME, NULL, &timer);
        timer_settime(timer, IS("timer") ? 0 : TIMER_ABSTIME, &setting, NULL);
        return sigwaitinfo(&set, NULL) == SIGUSR1;
    }
    if (IS("timerfd") || IS("timerfd-until")) {
        struct itimerspec setting = {.it_value = IS("timerfd") ? span : steady};
        polled[1].fd = timerfd_create(CLOCK_MONOTONIC, 0);
        timerfd_settime(polled[1].fd, IS("timerfd") ? 0 : TFD_TIMER_ABSTIME, &setting, NULL);
        return poll(polled, 2, -1) == 1 && polled[0].revents;
    }
    if (IS("sleep") || IS("sleep-until")) {
        /* In slices, since nothing but a signal ends a sleep. */
        for (long slept = 0; slept < ns && !news->done; slept += NS / 20) {
            wall = after(CLOCK_REALTIME, NS / 20);
            if (IS("sleep") && usleep(50000)) return 0;
            if (clock_nanosleep(CLOCK_REALTIME, TIMER_ABSTIME, &wall, NULL)) return 0;
        }
        return __atomic_load_n(&news->done, __ATOMIC_SEQ_CST);
    }
    abort();
}

static void touch(const char *path) {
    if (close(open(path, O_RDONLY))) perror(path);
}

static void *reader(void *path) {
    usleep(20000); /* So that the wait has usually begun. */
    touch(path);
    __atomic_store_n(&news->done, 1, __ATOMIC_SEQ_CST);
    syscall(SYS_futex, &news->done, FUTEX_WAKE, 1, NULL, NULL, 0);
    sem_post(&news->semaphore);
    if (write(news->sockets[1], "!", 1) != 1) abort();
    kill(news->waiter, SIGUSR1);
    return NULL;
}

int main(int count, char **words) {
    const char *kind = words[1];
    char *path = words[count - 1];
    int limit_s = atoi(getenv("LIMIT")), good = 0;
    sigset_t set = signals();
    sigprocmask(SIG_BLOCK, &set, NULL);
    news = mmap(NULL, sizeof *news, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    news->waiter = getpid();
    sem_init(&news->semaphore, 1, 0);
    socketpair(AF_UNIX, SOCK_STREAM, 0, news->sockets);
    if (IS("clock")) {
        double began = tell(words[2]);
        touch(path);
        double took = tell(words[2]) - began;
        good = 0 <= took && took <= limit_s;
    } else if (IS("thread")) {
        pthread_t thread;
        pthread_create(&thread, NULL, reader, path);
        good = in_time(words[2], limit_s * NS);
        pthread_join(thread, NULL);
    } else if (IS("child")) {
        if (!fork()) return reader(path), 0;
        good = in_time(words[2], limit_s * NS);
        wait(NULL);
    } else if (IS("pause")) {
        touch(path);
        double began = tell("monotonic");
        good = !in_time(words[2], NS / 20);
        double took = tell("monotonic") - began;
        good &= 0.035 < took && took < 20; /* A socket's limit counts in ticks of up to 10 ms. */
    } else if (IS("agree")) {
        touch(path);
        double first = tell("coarse"), second = tell("gettimeofday"), third = tell("realtime");
        good = first <= second + 1e-5 && second <= third + 1e-5 && third < tell("syscall") + 1.001;
        good &= tell("time") > third - 2;
    } else if (IS("copy")) {
        FILE *file = fopen(path, "r");
        for (int byte; (byte = getc(file)) != EOF;) putchar(byte);
        good = !fclose(file);
    } else if (IS("lock")) {
        good = !lockf(open(path, O_RDWR), F_TLOCK, 0);
    }
    printf("%s: %s\n", kind, good ? "yes" : "no");
    return 0;
}
