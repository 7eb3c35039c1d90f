/* Reads the file "a", which holds numbers of eight bytes, in the manner that its argument names. */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static int fd;
static unsigned long *sums;

static unsigned long next(int from) {
    unsigned long number;
    return read(from, &number, sizeof number) == sizeof number ? number + 1 : 0;
}

/* The sums show a number that is lost or read twice, whoever gets which. */
static void *drain(void *unused) {
    for (unsigned long number; (number = next(fd));) {
        __sync_fetch_and_add(sums, number);
        __sync_fetch_and_add(sums + 1, number * number);
        if (number % 499 == 0) lseek(fd, 0, SEEK_CUR);
    }
    return unused;
}

static void leave(int number) { _exit(!number); }

int main(int count, char **words) {
    fd = open("a", O_RDONLY);
    sums = mmap(0, 16, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (!strcmp(words[1], "stops")) {
        struct rusage usage;
        while (next(fd)) {}
        getrusage(RUSAGE_SELF, &usage);
        printf("%ld\n", usage.ru_nvcsw);
    } else if (!strcmp(words[1], "together")) {
        pthread_t thread;
        int child = fork();
        pthread_create(&thread, 0, drain, 0);
        drain(0);
        pthread_join(thread, 0);
        if (child) wait(0), printf("%lu %lu\n", sums[0], sums[1]);
    } else if (!strcmp(words[1], "seeking")) {
        for (int turn = 0; next(fd); turn++) {
            unsigned long number = 0;
            int copy = dup(fd);
            pread(copy, &number, sizeof number, turn * 800);
            printf("%lu %lu", number, next(copy));
            printf(" %lu", next(fd));
            printf(" %ld\n", lseek(copy, turn % 3 ? 40000 : -8, SEEK_CUR));
            dup2(0, copy); /* The same descriptor is now another file. */
            printf("%lu\n", next(copy));
            close(copy);
        }
    } else if (!strcmp(words[1], "many")) {
        int all[20];
        for (int each = 0; each < 20; each++) all[each] = open("a", O_RDONLY);
        for (int turn = 0; turn < 200; turn++)
            for (int again = 0; again <= turn % 7; again++) printf("%lu\n", next(all[turn % 20]));
        while (next(fd)) {}
    } else {
        signal(SIGSEGV, leave);
        next(fd);
        printf("%zd\n", read(fd, (void *)(long)count, 8));
    }
}
